"""What a build starts from: each notebook in four editions, and the files beside it."""

import re
from copy import deepcopy
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests
from nbgrader.utils import is_solution

from perclib.course.folder import Course
from perclib.course.source_notebooks import cell_place, read_source_notebooks

BEGINS = re.compile(r"^=+ BEGIN SOLUTION =+$", re.MULTILINE)
ENDS = re.compile(r"\n+=+ END SOLUTION =+$", re.MULTILINE)


@dataclass(frozen=True)
class Editions:
    """The same cells, with and without answers and hidden tests."""

    name: str  # assignment/notebook.ipynb
    release: NotebookNode  # neither
    blank: NotebookNode  # hidden tests only
    solution: NotebookNode  # answers only
    model: NotebookNode  # both

    def place(self, index: int) -> str:
        return cell_place(self.name, self.model.cells[index], index)


def editions(course: Course, assignment: str) -> list[Editions]:
    hide_tests = ClearHiddenTests(config=course.config)
    return [
        Editions(
            name=f"{assignment}/{source.id}.ipynb",
            release=source.released,
            blank=source.blank,
            solution=_tidied(hide_tests.preprocess(deepcopy(source.solved), {})[0]),
            model=source.solved,
        )
        for source in read_source_notebooks(course, assignment)
    ]


def _tidied(solution: NotebookNode) -> NotebookNode:
    """In a text cell, nbgrader's markers would be shown as they are typed."""
    for cell in solution.cells:
        if cell.cell_type == "markdown" and is_solution(cell):
            cell.source = BEGINS.sub("**Model answer.**", ENDS.sub("", cell.source))
    return solution
