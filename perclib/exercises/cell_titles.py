"""What people call a cell: one title for it in every note, table and page."""

from collections import Counter
from collections.abc import Sequence

from traitlets.config import Config

from perckit.saved_cell import last_heading
from perclib.course.regions import CellJson, Regions, flags, is_written, joined
from perclib.exercises.cells import named_in


def cell_titles(cells: Sequence[CellJson], config: Config | None = None) -> dict[str, str]:
    """By grade_id, for the instructor's cells with their hidden tests.

    A written answer goes by its heading, a test and the answers above it by their exercise, and a
    cell that carries no marks by where it stands. The grade_id serves where these do not.
    """
    regions = Regions(config or Config())
    headings, heading = {}, ""
    for cell in cells:
        if cell["cell_type"] == "markdown" and not flags(cell).get("solution"):
            heading = last_heading(regions.public(cell), heading)
        if name := flags(cell).get("grade_id"):
            headings[name] = heading
    named = {flags(cell)["grade_id"]: cell for cell in cells if flags(cell).get("grade_id")}
    questions = Counter(headings[name] for name, cell in named.items() if is_written(cell))

    titles, test = {}, ""
    for name, cell in reversed(named.items()):
        heading = headings[name]
        if is_written(cell):
            titles[name] = heading if heading and questions[heading] == 1 else name
        elif flags(cell).get("grade"):
            exercises = named_in(joined(cell["source"]))
            titles[name] = test = exercises[0] if len(exercises) == 1 else name
        elif flags(cell).get("solution"):
            titles[name] = test or name
        else:
            titles[name] = f'a cell under "{heading}"' if heading else f"the cell {name}"
    return titles
