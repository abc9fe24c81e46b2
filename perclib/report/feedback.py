"""A student's page: their marks, what to look at again, and their notebook as it was graded."""

from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from perclib.course.folder import Course
from perclib.course.regions import CellJson, flags, read_cells
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.report.instructor_notebook import InstructorNotebook
from perclib.report.output_filter import OutputFilter
from perclib.report.outputs import outputs_html
from perclib.report.pages import render
from perclib.report.replays import replay_of


@dataclass(frozen=True)
class ShownCell:
    kind: str  # code, markdown or raw
    source: Markup
    outputs: Markup
    answer: bool
    mark: Mark | None
    replay: Markup


class Feedback:
    """Makes the pages of one assignment: one for each student and notebook."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self._assignment = course, assignment
        self.notebooks = {
            path.stem: InstructorNotebook(path, course.config)
            for path in course.notebooks(assignment)
        }
        first, *others = self.notebooks.values()
        self.heading = first.heading if first.heading and not others else assignment

    def page(self, student: StudentMarks, notebook: str) -> str:
        original = self.notebooks[notebook]
        folder = self._course.path("autograded", student.work, self._assignment)
        cells = [] if student.status == "unreadable" else _cells(folder / original.path.name)
        output_filter = OutputFilter(original, cells)
        marks = {mark.cell: mark for mark in student.marks if mark.notebook == notebook}

        def shown(cell: CellJson) -> ShownCell:
            mark = marks.get(flags(cell).get("grade_id", ""))
            # A verdict says in full, and safely, what the outputs of an exercise's test say.
            is_exercise = mark and mark.verdict and not mark.verdict.by_asserts
            return ShownCell(
                kind=cell["cell_type"],
                source=original.html(cell | {"source": original.public(cell)}, folder),
                outputs=outputs_html([] if is_exercise else output_filter.outputs(cell)),
                answer=bool(flags(cell).get("solution")),
                mark=mark,
                replay=replay_of(cell, mark),
            )

        return render(
            "feedback.html.j2",
            assignment=self._assignment,
            heading=self.heading,
            notebook=notebook,
            student=student,
            notes=[output_filter.text(note) for note in student.for_student],
            cells=[shown(cell) for cell in cells if cell["source"].strip() or flags(cell)],
        )


def _cells(path: Path) -> list[CellJson]:
    """A graded notebook's cells. There are none if it is absent or damaged."""
    try:
        return read_cells(path)
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []
