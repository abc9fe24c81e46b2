"""Measures how much of a right answer's dataflow a student's code has, less what was supplied."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from perckit.checking.expectations.key import Key
from perckit.checking.reading.statements import defined
from perclib.credit.dataflow import Node, operations
from perclib.credit.typos import mended

Edges = set[tuple[str, str]]

NEARLY_ALL = 5 / 6  # of a right answer: about what one slip leaves
LONGEST = 4  # times a right answer. Beyond it, more code is only more guesses.
COMPARISONS = dict.fromkeys(("Lt", "LtE", "Eq", "NotEq"), "compare")


@dataclass(frozen=True)
class Overlap:
    """What an answer has in common with the nearest right answer."""

    quarters: int = 0  # of that answer, from 0 to 4: the measure is no finer
    lines: tuple[int, ...] = ()  # those that have a whole operation of a right answer
    # How many operations on the inputs are the student's own, right or not. A non-answer has none.
    size: int = 0
    slips: tuple[str, ...] = ()  # in words: those that leave the operations as they should be
    lacks_parts: bool = False

    @property
    def earned(self) -> int:
        """In quarters. Each slip after the first costs one, and what it lacks counts as a slip."""
        return min(self.quarters, max(1, 5 - len(self.slips) - self.lacks_parts))


def overlap(
    key: Key,
    cell: str,
    right_answers: Sequence[str],
    others: Sequence[str] = (),
    earlier: Sequence[str] = (),
) -> Overlap:
    """Compare the answer in `cell`, which may call the student's `others`. Nothing is run.

    Where a right answer calls one of the `earlier` model answers, this one may write that out.
    """
    names, as_typed, cell = (*key.defines,), cell, mended(cell)
    found, given = operations(cell, names, (*others,)), key.stub.split("\n")
    written = _edges(found) - _edges(operations(key.stub, names))
    rights = [_wanted(a, key.stub, names, c) for a in right_answers for c in {(), (*earlier,)}]
    part = max(_part(written, edges) for edges, _ in rights)
    typed = ["", *(line.rstrip() for line in cell.splitlines())]
    own = [node for node in found if node.is_data and typed[node.line] not in given]
    whole = set().union(*(spelt for _, spelt in rights))
    lines = sorted({node.line for node in own if _spelt(node) in whole})
    size = sum(not _is_negated_input(node) for node in own) * bool(written)
    # Scraps in common, such as a `+ b`, can be chance.
    if size and (lines or part >= 1 / 2):
        slips = _typos(as_typed, cell) + _lost_results(cell, names, right_answers)
        quarters = min(4, round(4 * part / NEARLY_ALL))
        return Overlap(quarters, tuple(lines), size, tuple(slips), lacks_parts=part < 1)
    return Overlap(size=0 if size == 1 and _throws_together(own[-1]) else size)


@lru_cache(maxsize=1024)  # the right answers are read for every student
def _wanted(
    right_answer: str, stub: str, names: tuple[str, ...], callees: tuple[str, ...]
) -> tuple[Edges, set[tuple[str, ...]]]:
    """The edges that a right answer adds to the stub, and each of its whole operations."""
    right = operations(right_answer, names, callees)
    return _edges(right) - _edges(operations(stub, names, callees)), set(map(_spelt, right))


def _typos(as_typed: str, cell: str) -> list[str]:
    """One slip, if the cell was mended. Not for a bracket: a misplaced one already costs parts."""
    is_sure = all(as_typed.count(bracket) == cell.count(bracket) for bracket in ")]")
    return ["a typing error"] * (cell != as_typed and is_sure)


def _lost_results(cell: str, names: Sequence[str], right_answers: Sequence[str]) -> list[str]:
    """Each slip by which something is worked out and then goes nowhere."""
    functions = [node for name, node in defined(cell).items() if name in names]
    unkept = [
        "a result that is not kept"
        for function in functions
        for node in ast.walk(function)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.BinOp | ast.Compare)
    ]
    is_due = all(_returns(answer, names) for answer in right_answers)
    return unkept + ["a missing `return`"] * bool(
        functions and is_due and not _returns(cell, names)
    )


def _returns(cell: str, names: Sequence[str]) -> bool:
    nodes = (n for name, each in defined(cell).items() if name in names for n in ast.walk(each))
    return any(isinstance(node, ast.Return) and node.value for node in nodes)


def _throws_together(node: Node) -> bool:
    """Whether it does no more than combine several inputs, as in `a + b - c`."""
    return len(node.operands) > 2 and all(
        _is_input(o) or _is_negated_input(o) for o in node.operands
    )


def _is_input(node: Node) -> bool:
    return node.is_data and not node.operands


def _is_negated_input(node: Node) -> bool:
    return (
        node.label == "Mult"
        and [o.label for o in node.operands if not _is_input(o)] == ["-1"]
        and len(node.operands) == 2
    )


def _part(written: Edges, wanted: Edges) -> float:
    return len(written & wanted) / max(1, len(wanted), len(written) / LONGEST)


def _edges(nodes: Iterable[Node]) -> Edges:
    """Each operation paired with each operand. A slip spoils only the pairs that touch it.

    A pair counts once, or a slip that splits one operation into two would add to them.
    """
    pairs = {(_kind(node), _kind(operand)) for node in nodes for operand in node.operands}
    return pairs - {("Add", "0")}  # a total's start is no work, and any `+ 0` would match it


def _spelt(node: Node) -> tuple[str, ...]:
    return _kind(node), *sorted(map(_kind, node.operands))


def _kind(node: Node) -> str:
    """Any comparison can be written as another, with the branches exchanged."""
    return COMPARISONS.get(node.label, node.label)
