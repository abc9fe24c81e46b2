"""What a marker reads for each graded cell, taken from a graded notebook."""

import json
import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from traitlets.config import Config

from perclib.course.answer_modules import module_cell, text_of
from perclib.course.markup import without_markup
from perclib.course.regions import CellJson, Regions, flags, joined
from perclib.gradebook.cells import GradedCell
from perclib.gradebook.facts import Answer
from perclib.repair.rebuild_notebook import ADDED
from perclib.repair.submission import fingerprint

LONGEST_TEXT = 4_000  # characters; the rest of an answer is not compared with others
PICTURE = re.compile(r"!\[|<img", re.IGNORECASE)


def answers_in(
    notebook: Sequence[CellJson], graded: Sequence[GradedCell], blank: set[str], work: str
) -> dict[str, Answer]:
    """The answers to one notebook's `graded` cells, by path. `blank` has the unanswered paths.

    Whoever marks a blank or unreadable answer has found it somewhere else, so that mark is about
    the whole of the `work`.
    """
    found: dict[str, Answer] = {}
    for cell in graded:
        cells = answer_cells(notebook, cell)
        answer = _answer(cells, cell) if cells and cell.path not in blank else Answer(work)
        found |= dict.fromkeys((cell.path, *cell.comment_paths.values()), answer)
    return found


def module_cells(graded: Sequence[GradedCell], read: Callable[[str], bytes]) -> list[CellJson]:
    """The .py files that hold answers, as cells to go above the notebook's own."""
    names = {name for cell in graded for name in cell.answers if name.endswith(".py")}
    return [module_cell(name, text_of(read(name))) for name in sorted(names)]


def answer_cells(notebook: Sequence[CellJson], graded: GradedCell) -> list[CellJson]:
    """The cells of one answer. A written one includes those that the student added below it."""
    places = [i for i, cell in enumerate(notebook) if flags(cell).get("grade_id") in graded.answers]
    own = [notebook[place] for place in places]
    if not graded.written or not own:
        return own
    below = notebook[places[0] + 1 :]
    if not flags(own[0]).get("task"):
        return [*own, *takewhile(is_added, below)]
    section = takewhile(lambda cell: not flags(cell).get("task"), below)
    return [cell for cell in section if is_added(cell) or flags(cell).get("solution")]


def with_added(
    notebook: list[CellJson], source: Sequence[CellJson], config: Config
) -> list[CellJson]:
    """Label the cells that a student added, in a notebook that plain nbgrader has graded."""
    public = Regions(config).public

    def words(cell: CellJson) -> tuple[str, ...]:
        return tuple(without_markup(public(cell)).split())

    given = {each for cell in source for each in (cell.get("id", ""), words(cell))} - {""} | {()}
    return [
        cell | {"id": ADDED} if given.isdisjoint((cell.get("id"), words(cell))) else cell
        for cell in notebook
    ]


def is_added(cell: CellJson) -> bool:
    """Whether the student added this cell."""
    return str(cell.get("id", "")).startswith(ADDED) and not flags(cell)


def _answer(cells: list[CellJson], graded: GradedCell) -> Answer:
    text = "\n\n".join(map(_tidied, cells))
    digest = alike = _digest(text, [cell.get("attachments") or None for cell in cells])
    if not graded.written:
        return Answer(digest, alike=alike)
    # The same code may draw another picture from another student's variables.
    if outputs := [output for cell in cells for output in cell.get("outputs", [])]:
        alike = _digest(digest, [output | {"execution_count": None} for output in outputs])
    # The work for a task may lie anywhere, and a picture may be a file of the student's own.
    is_task = flags(cells[0]).get("grade_id") != graded.cell
    return Answer(digest, text[:LONGEST_TEXT], "" if is_task or PICTURE.search(text) else alike)


def _tidied(cell: CellJson) -> str:
    """A cell's text without the white space that means nothing."""
    text = joined(cell["source"])
    if cell["cell_type"] != "code":
        return " ".join(text.split())
    return "\n".join(line.rstrip() for line in text.split("\n") if line.strip())


def _digest(*parts: object) -> str:
    return fingerprint({}, json.dumps(parts, sort_keys=True))[:16]
