"""Works out which names the statements of a code cell bind and read, without running them."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache
from textwrap import dedent

DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
# Magics, shell escapes and requests for help. They are blanked in place to keep line numbers.
MAGIC = re.compile(r"^([ \t]*)(?:(?:%+[A-Za-z]|![^=]|\?|\w+ *= *[%!]).*|[\w.]+\?+ *)$", re.M)
NOT_PYTHON = re.compile(r"\s*%%(?!time\b|capture\b|prun\b)")
MOST_STATEMENTS = 1_000  # a longer cell is run where it stands, unexamined
UNPARSED = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    """One top-level statement of a cell."""

    node: ast.stmt = field(compare=False)  # shared between callers, so never to be changed
    lines: range  # counted from 0
    text: str
    meaning: str  # equal for statements that differ only in comments, docstrings or layout
    binds: frozenset[str]
    declares: frozenset[str]  # those that it binds by def, class or import
    changes: frozenset[str]  # as in `x[0] = 1`, `x.y = 1` or `x.append(1)`
    uses_now: frozenset[str]  # read as it runs, before it has bound them itself
    uses: frozenset[str]  # read now, or when a function that it defines is called
    modules: frozenset[str]  # the top-level packages that an import statement loads
    methods: Mapping[str, str] = field(compare=False)  # of a class: the code of each
    is_definition: bool
    is_import: bool
    is_raise: bool
    is_placeholder: bool  # `x = ...`, or a function that does nothing yet

    def touches(self, name: str) -> bool:
        return name in self.binds or name in self.changes


def statements(source: str) -> tuple[Statement, ...]:
    """The top-level statements of a cell, or none if it is not valid Python."""
    return _parse(source) or ()


def is_python(source: str) -> bool:
    return _parse(source) is not None


def defined(source: str) -> dict[str, ast.stmt]:
    """The last statement that binds each name of a cell, and each "Class.method"."""
    found: dict[str, ast.stmt] = {}
    for statement in statements(source):
        found |= dict.fromkeys(sorted(statement.binds), node := statement.node)
        if isinstance(node, ast.ClassDef):
            found |= {f"{node.name}.{m.name}": m for m in node.body if isinstance(m, DEFINITIONS)}
    return found


def binds(source: str) -> set[str]:
    """The names that a cell sets, defines or imports."""
    return {name for statement in statements(source) for name in statement.binds}


@lru_cache(maxsize=512)
def reads(source: str) -> frozenset[str]:
    """The names that a cell, or a function that it defines, needs from the cells above it."""
    bound: set[str] = set()
    now: set[str] = set()
    for statement in statements(source):
        now |= statement.uses_now - bound
        bound |= statement.binds
    return frozenset(now.union(*(statement.uses - bound for statement in statements(source))))


def seems_to_define(source: str, name: str) -> bool:
    """Whether a cell defines `name`, by its text alone: for one that cannot be parsed."""
    return bool(re.search(rf"^[ \t]*(def|class) +{name}\b|^{name} *=[^=]", source, re.MULTILINE))


def commented_out(source: str, unwanted: Iterable[Statement]) -> str:
    numbers = {number for statement in unwanted for number in statement.lines}
    if not numbers:
        return source
    lines = dedent(source).split("\n")
    return "\n".join(f"# {line}" if n in numbers else line for n, line in enumerate(lines))


def line_numbers(node: ast.stmt) -> set[int]:
    """The numbers of the statement's lines, counted from 1."""
    return set(range(node.lineno, (node.end_lineno or node.lineno) + 1))


def parse(source: str) -> ast.Module:
    """A new syntax tree of the cell, which is empty if the cell is not valid Python."""
    return syntax_tree(source) or ast.Module([], [])


def syntax_tree(source: str) -> ast.Module | None:
    """The tree of the cell without its margin, and with `pass` for each magic."""
    if NOT_PYTHON.match(source):
        return None
    source = dedent(source)
    with warnings.catch_warnings(action="ignore"):
        with suppress(*UNPARSED):
            return ast.parse(source)
        with suppress(*UNPARSED):
            return ast.parse(MAGIC.sub(r"\1pass", source))
    return None


@lru_cache(maxsize=512)  # most cells are the same in every submission
def _parse(source: str) -> tuple[Statement, ...] | None:
    if not (tree := syntax_tree(source)):
        return None
    if len(tree.body) > MOST_STATEMENTS:
        return ()
    typed = dedent(source).split("\n")
    with warnings.catch_warnings(action="ignore"), suppress(*UNPARSED):
        return tuple(_statement(node, typed) for node in tree.body)
    return None


def _statement(node: ast.stmt, typed: list[str]) -> Statement:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
    last = node.end_lineno or node.lineno
    scope = symtable.symtable(ast.unparse(node), "cell", "exec")
    symbols = scope.get_symbols()
    uses = {s.get_name() for s in symbols if s.is_referenced()} | _globals_within(scope)
    binds = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds = {"*"}
    now = _read_first(node) & (uses | binds)  # less the variables of comprehensions
    is_definition = isinstance(node, DEFINITIONS)
    _drop_docstrings(bare := deepcopy(node) if is_definition else node)
    members = bare.body if isinstance(bare, ast.ClassDef) else []
    return Statement(
        node=node,
        lines=range(first, last),
        text="\n".join(typed[first:last]),
        meaning=ast.unparse(bare),
        binds=frozenset(binds),
        declares=frozenset(s.get_name() for s in symbols if s.is_imported() or s.is_namespace()),
        changes=frozenset(() if is_definition else _changed(node)),
        uses_now=frozenset(now),
        uses=frozenset(uses | now),
        modules=frozenset(name.partition(".")[0] for name in _imported(node)),
        methods={m.name: ast.unparse(m) for m in members if isinstance(m, ast.FunctionDef)},
        is_definition=is_definition,
        is_import=isinstance(node, ast.Import | ast.ImportFrom),
        is_raise=isinstance(node, ast.Raise),
        is_placeholder=_is_placeholder(bare),
    )


def _read_first(statement: ast.stmt) -> set[str]:
    is_read: dict[str, bool] = {}
    for name in _names_in_order(statement):
        is_read.setdefault(name.id, not isinstance(name.ctx, ast.Store))
    return {name for name in is_read if is_read[name]}


def _names_in_order(node: ast.AST) -> Iterator[ast.Name]:
    """In the order in which Python meets them, less those in the body of a definition."""
    if isinstance(node, ast.Name):
        yield node
    elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        yield ast.Name(node.target.id, ast.Load())
    first = [getattr(node, "value", None), getattr(node, "iter", None)]
    later = node.body if isinstance(node, DEFINITIONS | ast.Lambda) else []
    for child in sorted(ast.iter_child_nodes(node), key=lambda child: child not in first):
        if child not in (later if isinstance(later, list) else [later]):
            yield from _names_in_order(child)


def _imported(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return [node.module] if node.module else []
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


def _globals_within(scope: symtable.SymbolTable) -> set[str]:
    found: set[str] = set()
    for inner in scope.get_children():
        found |= {s.get_name() for s in inner.get_symbols() if s.is_global()}
        found |= _globals_within(inner)
    return found


def _changed(statement: ast.stmt) -> set[str]:
    found = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func
        elif isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            target = node
        else:
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            if isinstance(target := target.value, ast.Name):
                found.add(target.id)
    return found


def _drop_docstrings(node: ast.stmt) -> None:
    if isinstance(node, DEFINITIONS):
        if ast.get_docstring(node, clean=False) is not None:
            node.body = node.body[1:] or [ast.Pass()]
        for inner in node.body:
            _drop_docstrings(inner)


def _is_placeholder(node: ast.stmt) -> bool:
    if isinstance(node, DEFINITIONS):
        return all(map(_is_placeholder, node.body))
    value = getattr(node, "value", None)
    dots = isinstance(value, ast.Constant) and value.value is Ellipsis
    return dots or isinstance(node, ast.Pass | ast.Raise)
