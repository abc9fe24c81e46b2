"""The instructor's notebook: what in it is secret, and what the marker needs from it."""

from pathlib import Path

from traitlets.config import Config

from perclib.course import markup
from perclib.course.regions import CellJson, Regions, flags, is_written, read_cells, split
from perclib.exercises.cell_titles import HEADING
from perclib.gradebook.mark_scheme import Scheme, scheme_of

# Shorter lines, such as `return w, b`, turn up by chance and give nothing away.
SHORTEST_SECRET = 12


class InstructorNotebook:
    """One notebook of source/, with its regions marked as the course's configuration says."""

    def __init__(self, path: Path, config: Config) -> None:
        self.path = path
        self._regions = regions = Regions(config)
        self.public = regions.public
        cells = read_cells(path) if path.is_file() else []
        cells = [cell | {"source": markup.without_markup(cell["source"])} for cell in cells]
        self._cells = {flags(cell).get("grade_id"): cell for cell in cells if flags(cell)}
        self._prose = {
            self.public(cell): cell
            for cell in cells
            if cell["cell_type"] == "markdown" and not flags(cell).get("solution")
        }
        opening = next(iter(self._prose), "")
        self.heading = found[1] if opening[:2] == "# " and (found := HEADING.match(opening)) else ""
        lines = {line.strip() for cell in cells for line in self._secret(cell).split("\n")}
        self.secrets = {line for line in lines if len(line) >= SHORTEST_SECRET}
        self.secrets |= {*regions.hidden, regions.scheme[0]}

    def prose(self, cell: CellJson) -> CellJson | None:
        """The instructor's Markdown cell with this very text, if there is one."""
        return None if flags(cell).get("solution") else self._prose.get(self.public(cell))

    def lines_before_hidden_tests(self, cell: CellJson) -> list[str] | None:
        """None if the cell hides no test, and hid none when it was graded."""
        original = self._cells.get(flags(cell).get("grade_id"), cell)
        for source in (cell["source"], original["source"]):
            if (begin := self._regions.hidden[0]) in source:
                return list(source.partition(begin)[0].split("\n")[:-1])
        return None

    def question(self, grade_id: str) -> tuple[CellJson, Scheme] | None:
        """The instructor's cell and its mark scheme, if a person marks it."""
        if not is_written(cell := self._cells.get(grade_id, {})):
            return None
        return cell, scheme_of(cell, float(flags(cell).get("points", 0)), self._regions)

    def _secret(self, cell: CellJson) -> str:
        source: str = cell["source"]
        if flags(cell).get("solution") and self._regions.solution[0] not in source:
            return source
        regions = self._regions.hidden, self._regions.scheme, self._regions.solution
        return "\n".join(split(source, region)[1] for region in regions)
