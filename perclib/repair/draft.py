"""A student's notebook while it is being repaired. Each step of the repair changes it in place."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile

from perckit.checking.reading.statements import Statement, statements
from perckit.saved_cell import SavedCell
from perclib.repair.findings import Findings
from perclib.repair.template import Place, Template


@dataclass(eq=False)
class Cell(SavedCell):
    is_as_packed: bool = False  # by the notebook's record of its release, which may be an old one
    place: Place | None = None  # the instructor's cell that it stands for, once matched

    def is_as_released(self) -> bool:
        """If it is, it differs from today's cell only by being older."""
        return self.is_as_packed or super().is_as_released()

    @property
    def is_students(self) -> bool:
        """Whether it is the student's to write in: an answer, or a cell that they added."""
        return not self.place or self.place.is_answer

    @property
    def typed_text(self) -> str:
        """The lines that the student typed."""
        if not self.place:
            return self.source
        if self.source == self.place.released or self.is_as_released():
            return ""
        lines = self.source.split("\n")
        return "\n".join(line for line in lines if not self.place.is_untouched(line))

    @property
    def typed_code(self) -> list[Statement]:
        """The statements that the student typed."""
        if self.kind != "code" or not (self.is_students or self.typed_text):
            return []
        return [s for s in statements(self.source) if not (self.place and self.place.gave(s))]

    @property
    def unfenced(self) -> str:
        """Its source, without the ``` lines that stand around code in a text."""
        return re.sub(r"(?m)^[ \t]*```\w*[ \t]*$", "", self.source).strip("\n")


class Draft:
    def __init__(self, cells: list[Cell], template: Template, files: Mapping[str, bytes]) -> None:
        self.cells, self.template = cells, template
        self.files = files  # the student's others, as they stand beside the notebook
        self.findings = Findings()

    def note(self, repair: str) -> None:
        """Tell of a repair that needed no guess."""
        if repair not in self.findings.notes:
            self.findings.notes.append(repair)

    def review(self, reason: str) -> None:
        """Ask for a person to look."""
        if reason not in self.findings.review:
            self.findings.review.append(reason)

    def copies(self, place: Place | None) -> list[Cell]:
        """The cells that stand for `place` or, with None, those that the student added."""
        return [cell for cell in self.cells if cell.place is place]

    def remove(self, unwanted: list[Cell]) -> None:
        self.cells = [cell for cell in self.cells if cell not in unwanted]

    def beside(self, place: Place) -> list[Cell]:
        """The student's own cells that stand where this place should, or next to it."""
        found: set[Cell] = set()
        for position, cell in enumerate(self.cells):
            if cell.place and cell.place.index in (place.index - 1, place.index):
                found.update(takewhile(lambda other: not other.place, self.cells[position + 1 :]))
            if cell.place and cell.place.index in (place.index, place.index + 1):
                found.update(takewhile(lambda other: not other.place, self.cells[:position][::-1]))
        return [cell for cell in self.cells if cell in found and cell.source.strip()]

    def unmoved(self) -> set[Cell]:
        """The most cells that stand in the instructor's order. Other matched ones were moved."""
        # The longest rising subsequence: of each length, keep the run that ends lowest.
        runs: list[list[Cell]] = [[]]
        ends: list[int] = []
        for cell in self.cells:
            if cell.place:
                length = bisect_right(ends, cell.place.index)
                ends[length : length + 1] = [cell.place.index]
                runs[length + 1 : length + 2] = [[*runs[length], cell]]
        return set(runs[-1])


def code_of(wanted: Iterable[Statement]) -> str:
    """Their text. Statements that share a line, with a semicolon, give it once."""
    return "\n".join({statement.lines: statement.text for statement in wanted}.values())
