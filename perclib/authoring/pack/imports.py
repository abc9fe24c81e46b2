"""Which libraries an assignment needs, found by following its imports through perckit."""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager
from nbgrader.utils import is_solution
from packaging.utils import canonicalize_name

import perckit
from perclib.folder import Course
from perclib.source_notebooks import read_source_notebooks
from perclib.terminal import warn

KIT = Path(perckit.__file__).parent
# These come with a notebook's kernel, or belong to one kind of it.
GIVEN = {"perckit", "perclib", "IPython", "traitlets", "google", *sys.stdlib_module_names}

_distributions = cache(packages_distributions)


def imported_by(course: Course, assignment: str, hidden_tests: bool = False) -> set[str]:
    """The dotted names that its notebooks, model answers included, and its modules import."""
    folder = course.path("source", assignment)
    modules = sorted(folder.rglob("*.py"))
    code: list[str | bytes] = [module.read_bytes() for module in modules]
    for source in read_source_notebooks(course, assignment):
        cells = [*source.released.cells]
        cells += [cell for cell in source.solved.cells if hidden_tests or is_solution(cell)]
        as_python = TransformerManager().transform_cell
        code += [as_python(cell.source) for cell in cells if cell.cell_type == "code"]
    own = {path.stem for path in (*folder.iterdir(), *modules)}
    names: set[str] = set()
    for text in code:
        with suppress(SyntaxError):  # a cell may be a deliberate example of one
            names |= set(_imports(ast.parse(text)))
    return {name for name in names if name.partition(".")[0] not in own}


def libraries(names: Iterable[str]) -> list[str]:
    """What pip must install so that these imports, and calls of what they import, work."""
    needed = set()
    for module in sorted({name.partition(".")[0] for name in _reached(names)} - GIVEN):
        if found := _distributions().get(module):
            needed.add(canonicalize_name(found[0]))
        else:
            warn(f"`{module}` is imported but not installed here, so it was left out.")
    return sorted(needed)


def kit_files(names: Iterable[str]) -> list[Path]:
    """The modules of perckit that these imports can reach."""
    return sorted({file for name in _reached(names, whole=True) for file, _ in _in_kit(name)})


def _reached(names: Iterable[str], whole: bool = False) -> set[str]:
    found, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            for file, member in _in_kit(name):
                waiting += _used(file, "*" if whole else member)
    return found


def _in_kit(name: str) -> Iterator[tuple[Path, str]]:
    """Each file of perckit that importing `name` runs, and the member that is taken from it."""
    parts = name.split(".")
    for depth in range(1, len(parts) + 1 if parts[0] == KIT.name else 0):
        path = KIT.parent.joinpath(*parts[:depth])
        file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        if file.is_file():
            yield file, parts[depth] if parts[depth:] else "*"


def _used(file: Path, member: str) -> list[str]:
    """An import within a function counts only if `member` leads to it: torch loads that way."""
    body = _parsed(file).body
    defined = {node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    nodes = [node for node in body if node not in defined.values() and not _is_for_mypy(node)]
    nodes += [defined.pop(name) for name in list(defined) if member in ("*", name)]
    for node in nodes:  # the list grows as it is read
        called = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        nodes += [defined.pop(name) for name in called & defined.keys()]
    return [name for node in nodes for name in _imports(node)]


@cache
def _parsed(file: Path) -> ast.Module:
    return ast.parse(file.read_bytes())


def _is_for_mypy(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
