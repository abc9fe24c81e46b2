"""Find each coded answer by what it defines, wherever it was written, and put it in its cell."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import dedent

from perclib.grading.restoring.findings import Findings, listed
from perclib.grading.restoring.matching import added_text, beside, copies
from perclib.grading.restoring.reading import Cell
from perclib.grading.restoring.statements import (
    Statement,
    commented_out,
    is_python,
    seems_to_define,
    statements,
)
from perclib.grading.restoring.template import Place, Template


@dataclass(frozen=True)
class Attempt:
    """The statements with which one cell defines one name."""

    cell: Cell
    binders: tuple[Statement, ...]

    @property
    def meaning(self) -> tuple[str, ...]:
        return tuple(statement.meaning for statement in self.binders)


class CodeAnswers:
    """Leaves exactly one cell in each answer's place; other copies become the student's own."""

    def __init__(self, cells: list[Cell], template: Template, findings: Findings) -> None:
        self._cells, self._template, self._findings = cells, template, findings
        self._unwanted: dict[Cell, set[Statement]] = defaultdict(set)
        self._rivals: set[Cell] = set()
        self._position = {cell: position for position, cell in enumerate(cells)}

    def settle(self) -> None:
        # Every choice is made on the notebook as it was handed in, before any cell changes.
        places = self._template.code_answers
        chosen = {place: self._choose_all(place) for place in places}
        mains = {place: self._main(place, chosen[place]) for place in places}
        brought = {p: self._bring(p, mains[p], chosen[p], list(mains.values())) for p in places}
        for place, main in mains.items():
            for copy in copies(self._cells, place):
                if copy is not main:
                    self._demote(copy, place, main)
            main.source = self._compose(main, chosen[place], brought[place])
            main.place = place.index
        self._cells += [main for main in mains.values() if main not in self._cells]
        for cell, unwanted in self._unwanted.items():
            if unwanted and cell in self._cells and cell.place is None:
                if cell not in self._rivals and unwanted >= set(statements(cell.source)):
                    self._cells.remove(cell)
                cell.source = commented_out(cell.source, unwanted)

    def _choose_all(self, place: Place) -> dict[str, Attempt]:
        chosen = {name: found for name in place.names if (found := self._choose(place, name))}
        if moved := [name for name, found in chosen.items() if found.cell.place != place.index]:
            self._findings.notes.append(f"Found {listed(moved)} outside {place.label}.")
        for name in place.names:
            if name not in chosen and any(self._hides(c, place, name) for c in self._cells):
                self._findings.review.append(
                    f"{name} seems to be answered in a cell that is text or not valid Python."
                )
        return chosen

    def _choose(self, place: Place, name: str) -> Attempt | None:
        """Of several, the one that its test would have met in a run from top to bottom."""
        attempts = self._attempts(place, name)
        if not attempts:
            return None
        test = self._template.test_after(place)
        tests = copies(self._cells, test) if test else []
        limit = self._position[tests[-1]] if tests else -1
        own = [attempt for attempt in attempts if attempt.cell.place == place.index]
        winner = ([a for a in attempts if self._position[a.cell] <= limit] or own or attempts)[-1]
        winner = next((a for a in own if a.meaning == winner.meaning), winner)
        for attempt in attempts:
            if attempt is not winner:
                self._unwanted[attempt.cell].update(attempt.binders)
        if rivals := {attempt.cell for attempt in attempts if attempt.meaning != winner.meaning}:
            self._rivals |= rivals
            self._findings.review.append(
                f"{name} has {len(rivals) + 1} versions that differ. Marked the one in cell "
                f"{self._position[winner.cell] + 1} of the file; the rest were not run."
            )
        return winner

    def _attempts(self, place: Place, name: str) -> list[Attempt]:
        cells = self._cells
        if self._template.names.count(name) > 1:
            cells = [c for c in cells if c.place == place.index or c in beside(self._cells, place)]
        sure: list[Attempt] = []
        possible: list[Attempt] = []
        for cell in cells:
            binders = [s for s in self._typed(cell) if name in s.binds]
            blanks = [s for s in binders if s.is_placeholder or place.gave(s)]
            if cell.place != place.index:
                self._unwanted[cell].update(s for s in blanks if s.is_definition)
            if not (written := tuple(s for s in binders if s not in blanks)):
                continue
            # Elsewhere, an assignment or an import is more likely scratch work than an answer.
            afresh = any(s.is_definition and name not in s.uses_now for s in written)
            (sure if afresh or cell.place == place.index else possible).append(
                Attempt(cell, written)
            )
        return sure or possible

    def _typed(self, cell: Cell) -> Sequence[Statement]:
        if cell.kind != "code":
            return ()
        if cell.place is None:
            return statements(cell.source)
        place = self._template.places[cell.place]
        if not place.is_answer and not added_text(cell, place):
            return ()
        return [statement for statement in statements(cell.source) if not place.gave(statement)]

    def _hides(self, cell: Cell, place: Place, name: str) -> bool:
        if cell.place == place.index or not seems_to_define(cell.source, name):
            return False
        text = cell.source
        if cell.place is not None and place.is_untouched(text):
            return False
        if cell.place is not None:
            text = added_text(cell, self._template.places[cell.place])
        return seems_to_define(text, name) and (cell.kind != "code" or not is_python(cell.source))

    def _main(self, place: Place, chosen: dict[str, Attempt]) -> Cell:
        found = [c for c in copies(self._cells, place) if is_python(c.source) or not chosen]
        holders = [attempt.cell for attempt in chosen.values()]
        return max(
            reversed(found),
            key=lambda cell: (holders.count(cell), not place.is_untouched(cell.source)),
            default=Cell("code", place.released),
        )

    def _bring(
        self, place: Place, main: Cell, chosen: dict[str, Attempt], mains: list[Cell]
    ) -> dict[Cell, list[Statement]]:
        """From each other cell, the statements that belong in this answer."""
        brought: dict[Cell, list[Statement]] = {}
        for donor in self._cells:
            names = [name for name, attempt in chosen.items() if attempt.cell is donor]
            if donor is main or not names:
                continue
            typed = self._typed(donor)
            wanted = [s for s in typed if any(map(s.touches, names)) and not s.is_placeholder]
            is_spare = donor not in mains and donor.place in (None, place.index)
            if is_spare and not all(s.is_definition for s in wanted):
                # A value depends on all that ran before it, so its whole working comes along.
                others = set(self._template.names).difference(names)
                working = [s for s in statements(donor.source) if not s.is_placeholder]
                working = [s for s in working if s.lines.start <= wanted[-1].lines.start]
                wanted = [s for s in working if s in wanted or s.binds.isdisjoint(others)]
            brought[donor] = wanted
            self._unwanted[donor].update(wanted)
        return brought

    def _compose(
        self, main: Cell, chosen: dict[str, Attempt], brought: dict[Cell, list[Statement]]
    ) -> str:
        if not brought:
            return commented_out(main.source, self._unwanted[main])
        elsewhere = {name for name, attempt in chosen.items() if attempt.cell is not main}
        replaced = [s for s in statements(main.source) if s.is_raise or s.binds & elsewhere]
        source = commented_out(dedent(main.source), self._unwanted[main].union(replaced))
        lines = source.split("\n")
        holds_some = len(elsewhere) < len(chosen)
        gap = replaced[-1].lines.stop if replaced and not holds_some else len(lines)
        first: list[str] = []
        then: list[str] = []
        for donor, wanted in brought.items():
            earlier = holds_some and self._position[donor] < self._position[main]
            (first if earlier else then).extend({s.lines: s.text for s in wanted}.values())
        # What the student wrote stays to be seen, as a comment; the stub need not.
        stub = {n for s in replaced if s not in self._unwanted[main] for n in s.lines}
        above = [line for n, line in enumerate(lines[:gap]) if n not in stub]
        return "\n".join([*first, *above, *then, *lines[gap:]]).strip("\n")

    def _demote(self, copy: Cell, place: Place, main: Cell) -> None:
        copy.place = None
        found = statements(copy.source)
        self._unwanted[copy].update(s for s in found if s.is_raise or s.binds & {*place.names})
        kept = {statement.meaning for statement in statements(main.source)}
        own = [s for s in found if s not in self._unwanted[copy] and s.meaning not in kept]
        adds_nothing = not own if is_python(copy.source) else copy.source == main.source
        if adds_nothing and copy not in self._rivals:
            self._cells.remove(copy)
