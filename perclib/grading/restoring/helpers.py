"""Imports and helpers that an answer uses, but that a run from the top would not have met yet."""

import builtins
from collections.abc import Iterable, Sequence

from perclib.grading.restoring.statements import Statement, statements

ALWAYS_THERE = frozenset([*dir(builtins), "display", "get_ipython", "In", "Out", "_"])


class Helpers:
    """Follows the restored notebook from the top, keeping track of which names exist."""

    def __init__(self, donors: Sequence[Sequence[Statement]]) -> None:
        """`donors` are the statements that may be borrowed, cell by cell, as handed in."""
        self._donors = donors
        self._bound: dict[str, frozenset[str]] = {}  # each name, with those that it relies on

    def run(self, source: str, *, is_own: bool) -> None:
        """A student's own cell gets no further than a statement that is sure to fail."""
        for statement in statements(source):
            unknown = statement.uses_now - statement.binds - ALWAYS_THERE - self._bound.keys()
            if statement.is_raise or (is_own and unknown and "*" not in self._bound):
                return
            self._bound |= dict.fromkeys(statement.binds, statement.uses)

    def missing_for(self, answer: str) -> dict[str, str]:
        """The code that defines each name which `answer` would lack, in an order that runs."""
        own = statements(answer)
        seen = {name for statement in own for name in statement.binds} | ALWAYS_THERE
        found: dict[str, str] = {}
        self._supply((name for statement in own for name in statement.uses), seen, found)
        for code in found.values():
            self.run(code, is_own=False)
        return found

    def _supply(self, names: Iterable[str], seen: set[str], found: dict[str, str]) -> None:
        for name in sorted(set(names)):
            if name in seen:
                continue
            seen.add(name)
            if name in self._bound:
                self._supply(self._bound[name], seen, found)
            elif needed := self._defining(name):
                self._supply((used for s in needed for used in s.uses), seen, found)
                found[name] = "\n".join({s.lines: s.text for s in needed}.values())
            elif name != "*":
                self._supply(["*"], seen, found)  # perhaps `from math import *` provides it

    def _defining(self, name: str) -> list[Statement]:
        for donor in self._donors:
            if any(name in statement.binds for statement in donor):
                imports = [s for s in donor if s.is_import and name in s.binds]
                return imports or [statement for statement in donor if statement.touches(name)]
        return []
