"""Copies above an answer the imports and helpers that it needs, and that come too late."""

import builtins
import re
import sys
from collections.abc import Iterable, Sequence
from importlib.util import find_spec

from perckit.checking.reading.statements import Statement, binds, statements
from perclib.repair.draft import Cell, Draft, code_of
from perclib.repair.findings import listed

ALWAYS_THERE = frozenset([*dir(builtins), "display", "get_ipython", "In", "Out", "_"])
BORROWED = "# Copied here by the grader, because the next cell needs it.\n"


def supply_dependencies(draft: Draft, donors: Sequence[Sequence[Statement]]) -> None:
    """`donors` are the statements that may be borrowed, cell by cell, as handed in."""
    scope = _Scope(donors)
    supplied = []
    for cell in draft.cells:
        place = cell.place
        is_attempt = place and place.is_code_answer and cell.source != place.cell.source
        if place and is_attempt and (missing := scope.missing_for(cell.source)):
            supplied += [Cell("code", BORROWED + code) for code in dict.fromkeys(missing.values())]
            draft.note(f"Copied {listed(missing)} above {place.label}, which needs it.")
        # A test of ours is not run as it is written, so nothing may rely on what it defines.
        if cell.kind == "code" and not (place and "perclib.exercises" in cell.source):
            scope.run(cell.source, is_own=not place)
        supplied.append(cell)
    draft.cells = supplied


def report_missing_modules(draft: Draft) -> None:
    """Point out an import that would have given an answer, or something that an answer uses."""
    template = draft.template
    code = [cell for cell in draft.cells if cell.kind == "code" and cell.is_students]
    answers = [s for cell in code if cell.place for s in statements(cell.source)]
    written = [s for cell in code for s in statements(cell.source) if template.is_written(s)]
    defined = {name for s in written if not s.is_import for name in s.binds}
    wanted = {*template.names, *(name for s in answers if s.binds for name in s.uses)}
    wanted -= defined | ALWAYS_THERE | template.variables
    modules = {m for s in written if wanted and s.binds & {*wanted, "*"} for m in s.modules}
    modules -= {re.split("[/.]", name)[0] for name in (*draft.files, *template.files)}
    saved = "".join(cell.source.partition("\n")[0] for cell in draft.cells if "%%" in cell.source)
    missing = (m for m in sorted(modules) if m not in sys.modules and not find_spec(m))
    if absent := listed(module for module in missing if f"{module}.py" not in saved):
        draft.review(f"The answers import {absent}, which is neither handed in nor installed.")


class _Scope:
    """Follows the restored notebook from the top, keeping track of which names exist."""

    def __init__(self, donors: Sequence[Sequence[Statement]]) -> None:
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
        seen = binds(answer) | ALWAYS_THERE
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
                found[name] = code_of(needed)
            elif name != "*":
                self._supply(["*"], seen, found)  # perhaps `from math import *` provides it

    def _defining(self, name: str) -> list[Statement]:
        for donor in self._donors:
            if any(name in statement.binds for statement in donor):
                imports = [s for s in donor if s.is_import and name in s.binds]
                return imports or [statement for statement in donor if statement.touches(name)]
        return []
