"""Follow a notebook's imports through perckit, to the libraries that it loads only when called."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import perckit

KIT, SUBJECT = Path(perckit.__file__).parent, perckit.SUBJECT


def reached(names: Iterable[str]) -> set[str]:
    """These dotted names, and all that perckit imports in order to provide them."""
    found, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            for file, member in in_kit(name):
                waiting += _used(file, member)
    return found


def in_kit(name: str) -> Iterator[tuple[Path, str]]:
    """Each file of perckit that importing `name` runs, and the member that is taken from it."""
    package, *parts = name.split(".")
    for depth in range(1, len(parts) + 1 if package == KIT.name else 0):
        for path in (folder.joinpath(*parts[:depth]) for folder in (KIT, SUBJECT)):
            file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
            if file.is_file():
                yield file, parts[depth] if parts[depth:] else "*"


def place_in_bundle(file: Path) -> Path:
    """Where a file of perckit lies for a student, which is also the name it is imported by."""
    return KIT.name / file.relative_to(SUBJECT if file.is_relative_to(SUBJECT) else KIT)


@cache
def _used(file: Path, member: str) -> list[str]:
    """What a file imports. An import in a function counts only if `member` leads to it."""
    body = _parsed(file).body
    defined = {node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    nodes = [node for node in body if node not in defined.values() and not _is_for_mypy(node)]
    nodes += [defined.pop(name) for name in list(defined) if member in ("*", name)]
    for node in nodes:  # the list grows as it is read
        called = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        nodes += [defined.pop(name) for name in called & defined.keys()]
    package = ".".join(place_in_bundle(file).parent.parts)
    return [name for node in nodes for name in imports_in(node, package)]


@cache
def _parsed(file: Path) -> ast.Module:
    return ast.parse(file.read_bytes())


def _is_for_mypy(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"


def imports_in(tree: ast.AST, package: str = "") -> Iterator[str]:
    """The dotted names that code imports. Relative imports count only if `package` is given."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
