"""What nbgrader's gradebook holds on one assignment, read in a few queries for the whole class."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import select

from perclib.errors import CourseError
from perclib.exercises.cells import HIDDEN_CALL
from perclib.folder import Course

Place = tuple[str, str]  # a notebook, and a grade_id in it


@dataclass(frozen=True)
class GradedCell:
    notebook: str
    cell: str
    name: str
    written: bool
    max_score: float
    answers: list[str]  # the cells whose comments belong to this mark


@dataclass(frozen=True)
class Grade:
    auto: float | None = None
    by_hand: float | None = None
    extra: float | None = None

    @property
    def score(self) -> float | None:
        earned = self.auto if self.by_hand is None else self.by_hand
        return None if earned is None else earned + (self.extra or 0.0)


@dataclass
class Submission:
    timestamp: datetime | None
    due: datetime | None
    extension: timedelta | None
    penalty: float = 0.0
    flagged: bool = False
    grades: dict[Place, Grade] = field(default_factory=dict)
    comments: dict[Place, str] = field(default_factory=dict)


def graded_cells(course: Course, gradebook: api.Gradebook, assignment: str) -> list[GradedCell]:
    """With the points that the marks were given out of, in the order of the source."""
    try:
        notebooks = gradebook.find_assignment(assignment).notebooks
    except api.MissingEntry:
        notebooks = []
    if not notebooks:
        raise CourseError(f"The gradebook has no {assignment} yet. Run `perclib build` first.")
    cells = []
    for notebook in notebooks:
        source = _source_cells(course, assignment, notebook.name)
        order = {name: position for position, name in enumerate(source)}
        graded = {cell.name: cell for cell in (*notebook.grade_cells, *notebook.task_cells)}
        answered = {cell.name for cell in (*notebook.solution_cells, *notebook.task_cells)}
        above: list[str] = []
        for name in sorted(graded.keys() | answered, key=lambda n: (order.get(n, len(order)), n)):
            if name not in graded:
                above.append(name)
                continue
            call = HIDDEN_CALL.search(source.get(name, ""))
            written = name in answered
            answers, above = ([name], above) if written else (above, [])
            points = graded[name].max_score
            cells.append(
                GradedCell(notebook.name, name, call[1] if call else name, written, points, answers)
            )
        if cells and cells[-1].notebook == notebook.name:
            cells[-1].answers.extend(above)
    return cells


def _source_cells(course: Course, assignment: str, notebook: str) -> dict[str, str]:
    """Empty for a notebook that has left the source since the last build."""
    path = course.path("source", assignment, f"{notebook}.ipynb")
    try:
        cells = json.loads(path.read_bytes())["cells"] if path.is_file() else []
        return {
            cell["metadata"].get("nbgrader", {}).get("grade_id"): "".join(cell["source"])
            for cell in cells
        }
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is not a readable notebook: {error}") from error


def submissions(gradebook: api.Gradebook, assignment: str) -> dict[str, Submission]:
    """By student."""
    work, notebook = api.SubmittedAssignment, api.SubmittedNotebook
    of_the_class = (
        select(work.student_id)
        .join(api.Assignment, api.Assignment.id == work.assignment_id)
        .where(api.Assignment.name == assignment)
    )
    notebooks = of_the_class.join(notebook, notebook.assignment_id == work.id)

    def rows(query: Any, *columns: Any) -> Any:
        return gradebook.db.execute(query.add_columns(*columns))

    def by_cell(table: Any, *columns: Any) -> Any:
        query = (
            notebooks.join(table, table.notebook_id == notebook.id)
            .join(api.Notebook, api.Notebook.id == notebook.notebook_id)
            .join(api.BaseCell, api.BaseCell.id == table.cell_id)
        )
        return rows(query, api.Notebook.name, api.BaseCell.name, *columns)

    times = rows(of_the_class, work.timestamp, api.Assignment.duedate, work.extension)
    found = {student: Submission(*columns) for student, *columns in times}
    for student, penalty, flag in rows(
        notebooks, notebook.late_submission_penalty, notebook.flagged
    ):
        found[student].penalty += penalty or 0.0
        found[student].flagged |= bool(flag)
    scores = api.Grade.auto_score, api.Grade.manual_score, api.Grade.extra_credit
    for student, name, cell, *columns in by_cell(api.Grade, *scores):
        found[student].grades[name, cell] = Grade(*columns)
    for student, name, cell, comment in by_cell(api.Comment, api.Comment.manual_comment):
        if comment:
            found[student].comments[name, cell] = comment
    return found
