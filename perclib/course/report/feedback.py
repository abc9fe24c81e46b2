"""A student's page: their marks, what to look at again, and their notebook as it was graded."""

from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from perclib.course.marks import Mark, StudentMarks
from perclib.course.report.cells import Sources, is_picture, outputs_html
from perclib.course.report.original import Cell, Original, flags, read_cells
from perclib.course.report.pages import render
from perclib.course.report.screen import Screen, ran_after_model_answer
from perclib.folder import Course


@dataclass(frozen=True)
class ShownCell:
    kind: str  # code, markdown or raw
    source: Markup
    outputs: Markup
    answer: bool
    mark: Mark | None
    borrowed: bool  # its pictures were drawn after a model answer had stood in


class Feedback:
    """Makes the pages for one notebook of an assignment."""

    def __init__(self, course: Course, assignment: str, notebook: str) -> None:
        self.notebook = notebook
        self._course = course
        self._assignment = assignment
        self._original = Original(
            course.path("source", assignment, f"{notebook}.ipynb"), course.config
        )
        self._sources = Sources(self._original)

    def page(self, student: StudentMarks) -> str:
        folder = self._course.path("autograded", student.student, self._assignment)
        cells = [] if student.status == "unreadable" else _cells(folder / self._original.path.name)
        screen = Screen(self._original, cells)
        marks = {mark.cell: mark for mark in student.marks if mark.notebook == self.notebook}
        shown = [
            self._shown(cell, folder, screen, marks.get(flags(cell).get("grade_id", "")))
            for cell in cells
            if cell["source"].strip() or flags(cell)
        ]
        return render(
            "feedback.html.j2",
            assignment=self._assignment,
            notebook=self.notebook,
            student=student,
            notes=[screen.text(note) for note in student.notes],
            cells=shown,
            placed=[cell.mark for cell in shown if cell.mark],
        )

    def _shown(self, cell: Cell, folder: Path, screen: Screen, mark: Mark | None) -> ShownCell:
        # The verdict says in full, and safely, what the outputs of an exercise's test say.
        told = mark and mark.verdict
        outputs = [] if told else screen.outputs(cell)
        return ShownCell(
            kind=cell["cell_type"],
            source=self._sources.of(cell, self._original.public(cell), folder),
            outputs=outputs_html(outputs),
            answer=bool(flags(cell).get("solution")),
            mark=mark,
            borrowed=ran_after_model_answer(cell) and any(map(is_picture, outputs)),
        )


def _cells(path: Path) -> list[Cell]:
    """None of a notebook that is absent or damaged: the page then says that it is not shown."""
    try:
        return read_cells(path)
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []
