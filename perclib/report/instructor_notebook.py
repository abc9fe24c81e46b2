"""The instructor's notebook: what in it is secret, and which cells of a student's copy it wrote."""

from functools import partial
from pathlib import Path

from markupsafe import Markup
from traitlets.config import Config

from perckit.saved_cell import HEADING
from perclib.course.markup import without_markup
from perclib.course.regions import CellJson, Regions, flags, read_cells, split
from perclib.report.outputs import picture_url, text_html
from perclib.report.prose import code_html, instructor_html, student_html

# Shorter lines, such as `return w, b`, turn up by chance and give nothing away.
SHORTEST_SECRET = 12


class InstructorNotebook:
    """One notebook of source/, with its regions marked as the course's configuration says."""

    def __init__(self, path: Path, config: Config) -> None:
        self.path, self.regions = path, Regions(config)
        self.public = self.regions.public
        cells = read_cells(path) if path.is_file() else []
        cells = [cell | {"source": without_markup(cell["source"])} for cell in cells]
        self.cells = {flags(cell).get("grade_id"): cell for cell in cells if flags(cell)}
        self._prose = {self.public(cell): cell for cell in cells if _is_prose(cell)}
        self._prose_html: dict[str, Markup] = {}  # it is the same for the whole class
        opening = next(iter(self._prose), "")
        self.heading = found[1] if opening[:2] == "# " and (found := HEADING.match(opening)) else ""
        lines = {line.strip() for cell in cells for line in self._secret(cell).split("\n")}
        self.secrets = {line for line in lines if len(line) >= SHORTEST_SECRET}
        self.secrets |= {*self.regions.hidden, self.regions.scheme[0]}

    def html(self, cell: CellJson, folder: Path) -> Markup:
        """The source of a cell of a student's copy, which lies in `folder` with its pictures."""
        if _is_prose(cell) and (text := self.public(cell)) in self._prose:
            if text not in self._prose_html:
                self._prose_html[text] = self.own_html(self._prose[text] | {"source": text})
            return self._prose_html[text]
        if cell["cell_type"] == "markdown":
            return student_html(cell["source"], partial(picture_url, cell, folder))
        return (code_html if cell["cell_type"] == "code" else text_html)(cell["source"])

    def own_html(self, *cells: CellJson) -> Markup:
        """The sources of cells that are known to be the instructor's."""
        return Markup().join(
            code_html(cell["source"])
            if cell["cell_type"] == "code"
            else instructor_html(cell["source"], partial(picture_url, cell, self.path.parent))
            for cell in cells
        )

    def lines_before_hidden_tests(self, cell: CellJson) -> list[str] | None:
        """A test cell's visible lines. None if it hides no test, and hid none when graded."""
        original = self.cells.get(flags(cell).get("grade_id"), cell)
        for source in (cell["source"], original["source"]):
            if (begin := self.regions.hidden[0]) in source:
                return list(source.partition(begin)[0].split("\n")[:-1])
        return None

    def _secret(self, cell: CellJson) -> str:
        source: str = cell["source"]
        if flags(cell).get("solution") and self.regions.solution[0] not in source:
            return source
        regions = self.regions.hidden, self.regions.scheme, self.regions.solution
        return "\n".join(split(source, region)[1] for region in regions)


def _is_prose(cell: CellJson) -> bool:
    return cell["cell_type"] == "markdown" and not flags(cell).get("solution")
