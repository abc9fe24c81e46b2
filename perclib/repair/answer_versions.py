"""Finds each coded answer by what it defines, wherever it was written, and picks one version."""

from collections import defaultdict
from dataclasses import dataclass

from perckit.checking.reading.statements import Statement, is_python, seems_to_define, statements
from perclib.repair.draft import Cell, Draft
from perclib.repair.findings import listed
from perclib.repair.template import Place


@dataclass(frozen=True)
class Version:
    """The statements with which one cell defines one name."""

    cell: Cell
    code: tuple[Statement, ...]

    @property
    def meaning(self) -> tuple[str, ...]:
        return tuple(statement.meaning for statement in self.code)


class Chooser:
    """Picks the versions to mark. It changes no cell, but gathers the statements not to run."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._template = draft, draft.template
        self.unwanted: dict[Cell, set[Statement]] = defaultdict(set)
        self.rivals: set[Cell] = set()  # cells with a different answer, which was passed over
        self.number = {cell: number for number, cell in enumerate(draft.cells, start=1)}

    def choose(self, place: Place) -> dict[str, Version]:
        """The version of each name that the answer at `place` has to define, if it has any."""
        chosen = {
            name: self._best(versions, place, name)
            for name in place.names
            if (versions := self._versions(place, name))
        }
        if moved := [name for name, version in chosen.items() if version.cell.place is not place]:
            self._draft.note(f"Found {listed(moved)} outside {place.label}.")
        for name in place.names:
            if name not in chosen and any(_hides(c, place, name) for c in self._draft.cells):
                self._draft.review(
                    f"{name} seems to be answered in a cell that is text or not valid Python."
                )
        return chosen

    def _best(self, versions: list[Version], place: Place, name: str) -> Version:
        """The one that its test would have met in a run from top to bottom."""
        test = self._template.last_test_of(place)
        limit = max((self.number[cell] for cell in self._draft.copies(test) if test), default=0)
        own = [version for version in versions if version.cell.place is place]
        best = ([v for v in versions if self.number[v.cell] <= limit] or own or versions)[-1]
        best = next((version for version in own if version.meaning == best.meaning), best)
        for version in versions:
            if version is not best:
                self.unwanted[version.cell].update(version.code)
        if rivals := {version.cell for version in versions if version.meaning != best.meaning}:
            self.rivals |= rivals
            self._draft.review(
                f"{name} has {len(rivals) + 1} versions that differ. Marked the one in cell "
                f"{self.number[best.cell]} of the file; the rest were not run."
            )
        return best

    def _versions(self, place: Place, name: str) -> list[Version]:
        cells = self._draft.cells
        if self._template.names.count(name) > 1:
            near = self._draft.beside(place)
            cells = [cell for cell in cells if cell.place is place or cell in near]
        sure: list[Version] = []
        possible: list[Version] = []
        for cell in cells:
            is_in_place = cell.place is place
            defining = [s for s in cell.typed_code if name in s.binds]
            if not is_in_place:
                self.unwanted[cell].update(filter(place.is_stub, defining))
            written = tuple(s for s in defining if not (s.is_placeholder or place.gave(s)))
            if not any(place.is_answered_by(s, name) for s in written):
                continue
            if is_in_place:
                self._drop_stubs_below(written[0], name, cell, place)
            # Elsewhere, an assignment or an import is more likely scratch work than an answer.
            afresh = any(s.is_definition and name not in s.uses_now for s in written)
            (sure if afresh or is_in_place else possible).append(Version(cell, written))
        # Another answer may have a helper of this name, and must keep it in order to work.
        if own := {version.meaning for version in sure if version.cell.place is place}:
            answers = self._template.code_answers
            helpers = [v for v in sure if v.cell.place in answers and v.meaning not in own]
            sure, possible = [v for v in sure if v not in helpers], helpers + possible
        if sure and name not in self._template.variables:
            self._point_out(name, possible, {version.meaning for version in sure})
        return sure or possible

    def _drop_stubs_below(self, answer: Statement, name: str, cell: Cell, place: Place) -> None:
        below = [s for s in statements(cell.source) if s.lines.start >= answer.lines.stop]
        if stubs := [s for s in below if name in s.binds and place.is_stub(s)]:
            self.unwanted[cell].update(stubs)
            self._draft.note(f"Left out the stub below the answer in {place.label}.")

    def _point_out(self, name: str, others: list[Version], known: set[tuple[str, ...]]) -> None:
        """A definition that owes nothing to the answer may be a second one, or may spoil it."""
        for version in others:
            first, number = version.code[0], self.number[version.cell]
            if version.meaning not in known and not first.is_import and name not in first.uses:
                self._draft.review(f"{name} is defined anew in cell {number} of the file.")
                return


def _hides(cell: Cell, place: Place, name: str) -> bool:
    """Whether another cell, which does not run, seems to hold the answer."""
    runs = cell.kind == "code" and is_python(cell.source)
    return cell.place is not place and not runs and seems_to_define(cell.typed_text, name)
