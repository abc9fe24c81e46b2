"""Other places for a statement that stands too early, too late or in the wrong block."""

import ast
from collections.abc import Iterator

from perckit.checking.editing.edits import altered

Move = tuple[list[ast.stmt], int]  # the statements in their new order, and the line that moved

BLOCKS = (ast.For, ast.While, ast.If, ast.With)
JUMPS = (ast.Break, ast.Continue, ast.Return)


def moved_out(block: ast.AST) -> Iterator[Move]:
    """A statement at either end of a block, taken out of it."""
    if not isinstance(block, BLOCKS):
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
        yield [altered(block, body=[*start, inner]), *moved], moved[0].lineno
    if len(orelse := getattr(block, "orelse", [])) > 1:
        yield [altered(block, orelse=orelse[:-1]), orelse[-1]], orelse[-1].lineno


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


def rearranged(one: ast.stmt, following: list[ast.stmt]) -> Iterator[Move]:
    """A statement exchanged with the next, or one of them taken into the other's block."""
    if not following or is_docstring(one):
        return
    other, *rest = following
    is_early = isinstance(other, BLOCKS) or isinstance(one, JUMPS)
    yield [other, one, *rest], (one if is_early else other).lineno
    if isinstance(one, BLOCKS):
        # One line, or several, may have lost a level of indentation.
        for count in range(1, len(following) + 1):
            grown = altered(one, body=[*one.body, *following[:count]])
            yield [grown, *following[count:]], other.lineno
    if isinstance(other, BLOCKS):
        yield [altered(other, body=[one, *other.body]), *rest], one.lineno
    if isinstance(one, ast.If) and not one.orelse:
        yield [altered(one, orelse=[other]), *rest], other.lineno


def is_docstring(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
