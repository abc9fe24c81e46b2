"""The instructor's notebook: what in it is secret, and what the marker needs from it."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from traitlets.config import Config

CellJson = dict[str, Any]

# Shorter lines, such as `return w, b`, turn up by chance and give nothing away.
SHORTEST_SECRET = 12
# Less a closing remark in brackets, such as "(2 marks)".
HEADING = re.compile(r"^#{1,6} +(.{1,80}?)(?: \([^()]*\))? *$", re.MULTILINE)


def read_cells(path: Path) -> list[CellJson]:
    """A notebook's cells. nbformat would validate them too, which takes longer than the page."""
    cells: list[CellJson] = json.loads(path.read_bytes())["cells"]
    return [cell | {"source": joined(cell["source"])} for cell in cells]


def joined(text: str | list[str]) -> str:
    return text if isinstance(text, str) else "".join(text)


def flags(cell: CellJson) -> dict[str, Any]:
    """The cell's nbgrader metadata."""
    return dict(cell.get("metadata", {}).get("nbgrader", {}))


class Original:
    """One notebook of source/, with its regions marked as the course's configuration says."""

    def __init__(self, path: Path, config: Config) -> None:
        def region(section: str, option: str, words: str) -> tuple[str, str]:
            return (
                config[section].get(f"begin_{option}_delimeter", f"BEGIN {words}"),
                config[section].get(f"end_{option}_delimeter", f"END {words}"),
            )

        self.path = path
        self._hidden = region("ClearHiddenTests", "test", "HIDDEN TESTS")
        self._scheme = region("ClearMarkScheme", "mark_scheme", "MARK SCHEME")
        self._solution = region("ClearSolutions", "solution", "SOLUTION")
        cells = read_cells(path) if path.is_file() else []
        self._cells = {flags(cell).get("grade_id"): cell for cell in cells if flags(cell)}
        self._prose = {
            self.public(cell): cell
            for cell in cells
            if cell["cell_type"] == "markdown" and not flags(cell).get("solution")
        }
        self.titles = self._titles(cells)
        opening = next(iter(self._prose), "")
        self.heading = found[1] if opening[:2] == "# " and (found := HEADING.match(opening)) else ""
        lines = {line.strip() for cell in cells for line in self._secret(cell).split("\n")}
        self.secrets = {line for line in lines if len(line) >= SHORTEST_SECRET}
        self.secrets |= {self._hidden[0], self._hidden[1], self._scheme[0]}

    def public(self, cell: CellJson) -> str:
        """The source of a cell, graded or original, less all that a student may not see."""
        source = _split(_split(cell["source"], self._hidden)[0], self._scheme)[0]
        # In an answer cell, whatever stands in a solution region is the student's own.
        return source if flags(cell).get("solution") else _split(source, self._solution)[0]

    def prose(self, cell: CellJson) -> CellJson | None:
        """The instructor's Markdown cell with this very text, if there is one."""
        return None if flags(cell).get("solution") else self._prose.get(self.public(cell))

    def lines_before_hidden_tests(self, cell: CellJson) -> list[str] | None:
        """None if the cell hides no test, and hid none when it was graded."""
        original = self._cells.get(flags(cell).get("grade_id"), cell)
        for source in (cell["source"], original["source"]):
            if self._hidden[0] in source:
                return list(source.partition(self._hidden[0])[0].split("\n")[:-1])
        return None

    def mark_scheme(self, cell: CellJson) -> CellJson | None:
        """For a cell that a person marks: a cell that holds the model answer and the scheme."""
        original = self._cells.get(flags(cell).get("grade_id"))
        if original is None or not _is_written(original):
            return None
        text = original["source"] if flags(original).get("solution") else self._secret(original)
        delimiters = (*self._solution, *self._scheme)
        lines = ("" if any(d in line for d in delimiters) else line for line in text.split("\n"))
        return original | {"source": "\n".join(lines)} if text.strip() else None

    def _titles(self, cells: list[CellJson]) -> dict[str, str]:
        """By grade_id, the heading of each written answer that has one to itself."""
        titles, heading = {}, ""
        for cell in cells:
            if cell["cell_type"] == "markdown" and not flags(cell).get("solution"):
                heading = [heading, *HEADING.findall(self.public(cell))][-1]
            if heading and _is_written(cell):
                titles[flags(cell).get("grade_id", "")] = heading
        uses = Counter(titles.values())
        return {name: title for name, title in titles.items() if uses[title] == 1}

    def _secret(self, cell: CellJson) -> str:
        source: str = cell["source"]
        if flags(cell).get("solution") and self._solution[0] not in source:
            return source
        regions = (self._hidden, self._scheme, self._solution)
        return "\n".join(_split(source, region)[1] for region in regions)


def _is_written(cell: CellJson) -> bool:
    kind = flags(cell)
    return bool(kind.get("task") or (kind.get("solution") and kind.get("grade")))


def _split(source: str, region: tuple[str, str]) -> tuple[str, str]:
    """What lies outside the regions, and what lies inside. One that never ends takes the rest."""
    begin, end = region
    if begin not in source:
        return source.strip("\n"), ""
    outside: list[str] = []
    inside: list[str] = []
    lines = outside
    for line in source.split("\n"):
        if begin in line or end in line:
            lines = inside if begin in line else outside
        else:
            lines.append(line)
    return "\n".join(outside).strip("\n"), "\n".join(inside)
