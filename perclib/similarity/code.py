"""Fingerprints of code that ignore its names, comments, layout and order of statements.

Winnowed token runs, as in MOSS, need longer programs than an exercise's answer, and a moved line
breaks them. These are of the syntax tree: each expression, statement and pair of statements.
"""

import ast
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, pairwise

from pygments.lexers import PythonLexer
from pygments.token import Comment, Name, String

from perckit.checking.editing.moves import is_docstring
from perckit.checking.reading.statements import DEFINITIONS, syntax_tree
from perclib.similarity.words import Fingerprint, Span

SMALLEST_EXPRESSION = 4  # nodes
LONGEST_NAME_IN_QUOTES = 12
BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
UNSEEN = {*BLOCKS, "ctx", "kind", "annotation", "returns", "type_comment", "type_params"}
NOWHERE: Span = (0, 0)

Roles = Mapping[str, int]


@lru_cache(maxsize=4096)
def code_fingerprints(source: str) -> list[Fingerprint]:
    """The fingerprints of one answer. The last stands for all of it, and has no span."""
    with suppress(RecursionError):
        if tree := syntax_tree(source):
            return _Tree(source, tree).fingerprints
    lines = list(_by_line(source))
    return [*lines, (hash(tuple(value for value, _ in lines)), NOWHERE)]


class _Tree:
    def __init__(self, source: str, tree: ast.Module) -> None:
        self._starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self.fingerprints: list[Fingerprint] = []
        self._statements: set[int] = set()
        self._block(tree.body, _roles(tree, {}), 0)
        self.fingerprints.append((hash(frozenset(self._statements)), NOWHERE))

    def _block(self, statements: list[ast.AST] | list[ast.stmt], roles: Roles, above: int) -> None:
        siblings = []
        for statement in _normalised(statements):
            if isinstance(statement, ast.Pass | ast.Import | ast.ImportFrom) or is_docstring(
                statement
            ):
                continue
            inner = _roles(statement, roles) if isinstance(statement, DEFINITIONS) else roles
            parts: list[int] = []
            shape, span = _shape(statement, inner, parts)[0], self._span(statement)
            self.fingerprints += [(value, span) for value in (*parts, shape, hash((above, shape)))]
            self._statements.add(hash((above, shape)))
            siblings.append((shape, span))
            for name in BLOCKS:
                self._block(getattr(statement, name, []), inner, hash((shape, name)))
        for (first, span), (second, _) in pairwise(siblings):
            self.fingerprints.append((hash(frozenset((first, second))), span))

    def _span(self, statement: ast.AST) -> Span:
        """Whole lines; of a compound statement, its first."""
        first = getattr(statement, "lineno", 0)
        last = first if hasattr(statement, "body") else getattr(statement, "end_lineno", 0)
        if not 0 < first <= last < len(self._starts):
            return NOWHERE
        return self._starts[first - 1], self._starts[last] - 1


def _normalised(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes, with `a, b = 1, 2` as two statements, and `a += 1` as `a = a + 1`."""
    for node in nodes:
        match node:
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                for name, value in zip(names, values, strict=True):
                    yield ast.copy_location(ast.Assign([name], value), node)
            case ast.AugAssign(name, operator, value):
                yield ast.copy_location(ast.Assign([name], ast.BinOp(name, operator, value)), node)
            case _:
                yield node


def _roles(scope: ast.AST, outer: Roles) -> Roles:
    """What stands for each name: how a variable first gets a value, or a parameter's place."""
    bound: dict[str, ast.AST | int] = {}
    waiting = [(node, scope) for node in _last_first(scope)]
    while waiting:
        node, binder = waiting.pop()
        if isinstance(node, ast.arg):
            bound.setdefault(node.arg, len(bound))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.setdefault(node.id, binder)
        elif isinstance(node, DEFINITIONS):
            bound.setdefault(node.name, -2)
        else:
            binder = node if isinstance(node, ast.stmt | ast.comprehension) else binder
            waiting += [(child, binder) for child in _last_first(node)]
    blind = dict.fromkeys([*outer, *bound], 0)
    own = {
        name: how if isinstance(how, int) else _shape(how, blind, [])[0]
        for name, how in bound.items()
    }
    return {**outer, **own}


def _last_first(node: ast.AST) -> list[ast.AST]:
    return list(_normalised(ast.iter_child_nodes(node)))[::-1]


def _shape(node: object, roles: Roles, parts: list[int]) -> tuple[int, int]:
    """A node's hash and size. The hashes of its larger expressions are added to `parts`."""
    if isinstance(node, ast.Name | ast.arg):
        name = node.id if isinstance(node, ast.Name) else node.arg
        return hash(("name", roles.get(name, name))), 1
    if isinstance(node, list):
        inner = [_shape(each, roles, parts) for each in node]
    elif isinstance(node, ast.AST):
        skipped = {*UNSEEN, "name"} if isinstance(node, ast.stmt) else UNSEEN
        if isinstance(node, ast.expr):
            skipped = UNSEEN - {"body", "orelse"}
        inner = [_shape(v, roles, parts) for k, v in ast.iter_fields(node) if k not in skipped]
    else:
        is_message = isinstance(node, str) and " " in node and len(node) > LONGEST_NAME_IN_QUOTES
        return hash("message" if is_message else repr(node)), 0
    shape = hash((type(node).__name__, *(value for value, _ in inner)))
    size = sum(size for _, size in inner) + isinstance(node, ast.expr)
    if isinstance(node, ast.expr) and size >= SMALLEST_EXPRESSION:
        parts.append(shape)
    return shape, size


def _by_line(source: str) -> Iterator[Fingerprint]:
    """For code that is not valid Python: the tokens of each line, and of each two."""
    lexer, start, previous = PythonLexer(), 0, 0
    for line in source.split("\n"):
        tokens = [
            "name" if kind in (Name, Name.Function) else text
            for _, kind, text in lexer.get_tokens_unprocessed(line)
            if text.strip() and kind not in Comment and kind not in String
        ]
        if tokens:
            shape, span = hash(tuple(tokens)), (start, start + len(line))
            yield from ((shape, span), (hash((previous, shape)), span))
            previous = shape
        start += len(line) + 1
