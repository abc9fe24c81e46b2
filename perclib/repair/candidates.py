"""Find each coded answer by what it defines, wherever it was written, and choose among rivals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from perckit.checking.reading.statements import Statement, is_python, seems_to_define, statements
from perclib.repair.findings import Findings, listed
from perclib.repair.matching import added_text, beside, copies
from perclib.repair.reading import Cell
from perclib.repair.template import Place, Template


@dataclass(frozen=True)
class Candidate:
    """The statements with which one cell defines one name."""

    cell: Cell
    binders: tuple[Statement, ...]

    @property
    def meaning(self) -> tuple[str, ...]:
        return tuple(statement.meaning for statement in self.binders)


class Candidates:
    """Changes no cell, but gathers the statements that should not be run."""

    def __init__(self, cells: list[Cell], template: Template, findings: Findings) -> None:
        self._cells, self._template, self._findings = cells, template, findings
        self.unwanted: dict[Cell, set[Statement]] = defaultdict(set)
        self.rivals: set[Cell] = set()  # cells with a different answer, which was passed over
        self.position = {cell: position for position, cell in enumerate(cells)}

    def choose_all(self, place: Place) -> dict[str, Candidate]:
        chosen = {name: found for name in place.names if (found := self._choose(place, name))}
        if moved := [name for name, found in chosen.items() if found.cell.place != place.index]:
            self._findings.notes.append(f"Found {listed(moved)} outside {place.label}.")
        for name in place.names:
            if name not in chosen and any(self._hides(c, place, name) for c in self._cells):
                self._findings.review.append(
                    f"{name} seems to be answered in a cell that is text or not valid Python."
                )
        return chosen

    def _choose(self, place: Place, name: str) -> Candidate | None:
        """Of several, the one that its test would have met in a run from top to bottom."""
        candidates = self._candidates(place, name)
        if not candidates:
            return None
        test = self._template.last_test_of(place)
        tests = copies(self._cells, test) if test else []
        limit = self.position[tests[-1]] if tests else -1
        own = [candidate for candidate in candidates if candidate.cell.place == place.index]
        winner = ([a for a in candidates if self.position[a.cell] <= limit] or own or candidates)[
            -1
        ]
        winner = next((a for a in own if a.meaning == winner.meaning), winner)
        for candidate in candidates:
            if candidate is not winner:
                self.unwanted[candidate.cell].update(candidate.binders)
        if rivals := {
            candidate.cell for candidate in candidates if candidate.meaning != winner.meaning
        }:
            self.rivals |= rivals
            self._findings.review.append(
                f"{name} has {len(rivals) + 1} versions that differ. Marked the one in cell "
                f"{self.position[winner.cell] + 1} of the file; the rest were not run."
            )
        return winner

    def _candidates(self, place: Place, name: str) -> list[Candidate]:
        cells = self._cells
        if self._template.names.count(name) > 1:
            near = beside(cells, place)
            cells = [cell for cell in cells if cell.place == place.index or cell in near]
        sure: list[Candidate] = []
        possible: list[Candidate] = []
        for cell in cells:
            binders = [s for s in self.typed(cell) if name in s.binds]
            blanks = [s for s in binders if s.is_placeholder or place.gave(s)]
            if cell.place != place.index:
                self.unwanted[cell].update(s for s in blanks if s.is_definition or s.is_placeholder)
            written = tuple(s for s in binders if s not in blanks)
            if not any(place.is_answered_by(s, name) for s in written):
                continue
            if cell.place == place.index:
                self._drop_stubs_below(written[0], name, cell, place)
            # Elsewhere, an assignment or an import is more likely scratch work than an answer.
            afresh = any(s.is_definition and name not in s.uses_now for s in written)
            (sure if afresh or cell.place == place.index else possible).append(
                Candidate(cell, written)
            )
        # Another answer may have a helper of this name, and must keep it in order to work.
        if own := {candidate.meaning for candidate in sure if candidate.cell.place == place.index}:
            answers = {other.index for other in self._template.code_answers}
            helpers = [a for a in sure if a.cell.place in answers and a.meaning not in own]
            sure, possible = [a for a in sure if a not in helpers], helpers + possible
        if sure and name not in self._template.variables:
            self._point_out(name, possible, {candidate.meaning for candidate in sure})
        return sure or possible

    def _drop_stubs_below(self, answer: Statement, name: str, cell: Cell, place: Place) -> None:
        found = statements(cell.source)
        below = [s for s in found if name in s.binds and s.lines.start >= answer.lines.stop]
        if stubs := [s for s in below if s.is_placeholder or (s.is_definition and place.gave(s))]:
            self.unwanted[cell].update(stubs)
            self._findings.notes.append(f"Left out the stub below the answer in {place.label}.")

    def _point_out(self, name: str, others: list[Candidate], known: set[tuple[str, ...]]) -> None:
        """A definition that owes nothing to the answer may be a second one, or may spoil it."""
        for candidate in others:
            first = candidate.binders[0]
            if candidate.meaning not in known and not first.is_import and name not in first.uses:
                number = self.position[candidate.cell] + 1
                self._findings.review.append(
                    f"{name} is defined anew in cell {number} of the file."
                )
                return

    def typed(self, cell: Cell) -> Sequence[Statement]:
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
        if cell.place is not None:
            text = added_text(cell, self._template.places[cell.place])
        return seems_to_define(text, name) and (cell.kind != "code" or not is_python(cell.source))
