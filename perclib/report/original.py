"""The instructor's notebook: what in it is secret, and what the marker needs from it."""

from pathlib import Path

from traitlets.config import Config

from perclib.course import markup
from perclib.course.regions import CellJson, Regions, flags, is_written, read_cells, split
from perclib.exercises.cell_titles import HEADING

# Shorter lines, such as `return w, b`, turn up by chance and give nothing away.
SHORTEST_SECRET = 12


class Original:
    """One notebook of source/, with its regions marked as the course's configuration says."""

    def __init__(self, path: Path, config: Config) -> None:
        self.path = path
        regions = Regions(config)
        self.public = regions.public
        self._hidden, self._scheme, self._solution = (
            regions.hidden,
            regions.scheme,
            regions.solution,
        )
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
        self.secrets |= {self._hidden[0], self._hidden[1], self._scheme[0]}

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
        if original is None or not is_written(original):
            return None
        text = original["source"] if flags(original).get("solution") else self._secret(original)
        delimiters = (*self._solution, *self._scheme)
        lines = ("" if any(d in line for d in delimiters) else line for line in text.split("\n"))
        return original | {"source": "\n".join(lines)} if text.strip() else None

    def _secret(self, cell: CellJson) -> str:
        source: str = cell["source"]
        if flags(cell).get("solution") and self._solution[0] not in source:
            return source
        regions = (self._hidden, self._scheme, self._solution)
        return "\n".join(split(source, region)[1] for region in regions)
