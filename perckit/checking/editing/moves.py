"""Other places for a statement that stands too early, too late or in the wrong block."""

import ast
from collections.abc import Iterator

from perckit.checking.editing.edits import altered

Move = tuple[list[ast.stmt], int]  # the statements in their new order, and the line that moved

JUMPS = (ast.Break, ast.Continue, ast.Return)


def moved_out(block: ast.AST) -> Iterator[Move]:
    """A statement at either end of a block, taken out of it."""
    if not isinstance(block, ast.For | ast.While | ast.If | ast.With):
        return
    *start, last = block.body
    for count in range(1, len(block.body)):
        kept, moved = block.body[:-count], block.body[-count:]
        yield [altered(block, body=kept), *moved], moved[0].lineno
    if start:
        first, *rest = block.body
        yield [first, altered(block, body=rest)], first.lineno
    # The last branch, or its last statement, belongs after the loop and not in each round.
    for inner, moved in _last_branches(last):
        new = [altered(block, body=[*start, inner]), *moved]
        yield new, moved[0].lineno
    if rest := getattr(block, "orelse", [])[1:]:
        new = [altered(block, orelse=getattr(block, "orelse", [])[:-1]), rest[-1]]
        yield new, rest[-1].lineno


def _last_branches(node: ast.stmt) -> Iterator[tuple[ast.stmt, list[ast.stmt]]]:
    match node:
        case ast.If(orelse=[ast.If() as branch]):
            for inner, moved in _last_branches(branch):
                yield altered(node, orelse=[inner]), moved
            if not branch.orelse:
                yield altered(node, orelse=[]), branch.body
        case ast.If(orelse=[*kept, last]):
            yield altered(node, orelse=kept), [last]
        case ast.If(body=[*kept, last]) | ast.For(body=[*kept, last]) if kept:
            yield altered(node, body=kept), [last]


def moved_past_next(one: ast.stmt, other: ast.stmt) -> Iterator[Move]:
    """Two neighbours exchanged, or one of them taken into the other's block."""
    if is_docstring(one):
        return
    blocks = (ast.For, ast.While, ast.If, ast.With)
    is_early = isinstance(other, blocks) or isinstance(one, JUMPS)
    yield [other, one], (one if is_early else other).lineno
    if isinstance(one, blocks):
        yield [altered(one, body=[*one.body, other])], other.lineno
    if isinstance(other, blocks):
        yield [altered(other, body=[one, *other.body])], one.lineno
    if isinstance(one, ast.If) and not one.orelse:
        yield [altered(one, orelse=[other])], other.lineno


def is_docstring(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
