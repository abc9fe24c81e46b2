"""What nbgrader's gradebook holds on one assignment, read in a few queries for the whole class."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import select

from perclib.course.folder import Course
from perclib.course.regions import CellJson, flags, joined
from perclib.errors import CourseError
from perclib.exercises.cell_titles import cell_titles
from perclib.exercises.cells import named_in
from perclib.gradebook.grade_rows import CellKey
from perclib.gradebook.records import cell_path


@dataclass(frozen=True)
class GradedCell:
    notebook: str
    cell: str
    name: str
    written: bool
    max_score: float
    answers: list[str]  # the cells whose comments belong to this mark
    title: str  # with its notebook, if the assignment has several

    @property
    def path(self) -> str:
        return cell_path(self.notebook, self.cell)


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
class SubmissionScores:
    timestamp: datetime | None
    due: datetime | None
    extension: timedelta | None
    penalty: float = 0.0
    flagged: bool = False
    grades: dict[CellKey, Grade] = field(default_factory=dict)
    comments: dict[CellKey, str] = field(default_factory=dict)


def graded_cells(course: Course, gradebook: api.Gradebook, assignment: str) -> list[GradedCell]:
    """With the points that the marks were given out of, in the order of the source."""
    try:
        notebooks = gradebook.find_assignment(assignment).notebooks
    except api.MissingEntry:
        notebooks = []
    if not notebooks:
        raise CourseError(f"The gradebook has no {assignment} yet. Run `perclib build` first.")
    cells = []
    for notebook in sorted(notebooks, key=lambda notebook: notebook.name):
        written_out = _source_cells(course, assignment, notebook.name)
        source = {flags(cell).get("grade_id"): cell["source"] for cell in written_out}
        titles = cell_titles(written_out, course.config)
        prefix = f"{notebook.name}: " if len(notebooks) > 1 else ""
        order = {name: position for position, name in enumerate(source)}
        graded = {cell.name: cell for cell in (*notebook.grade_cells, *notebook.task_cells)}
        answered = {cell.name for cell in (*notebook.solution_cells, *notebook.task_cells)}
        above: list[str] = []
        for name in sorted(graded.keys() | answered, key=lambda n: (order.get(n, len(order)), n)):
            if name not in graded:
                above.append(name)
                continue
            exercises = named_in(source.get(name, ""))
            written = name in answered
            answers, above = ([name], above) if written else (above, [])
            known_as, points = (
                exercises[0] if len(exercises) == 1 and not written else name,
                graded[name].max_score,
            )
            title = prefix + titles.get(name, name)
            cells.append(GradedCell(notebook.name, name, known_as, written, points, answers, title))
        if cells and cells[-1].notebook == notebook.name:
            cells[-1].answers.extend(above)
    return cells


def _source_cells(course: Course, assignment: str, notebook: str) -> list[CellJson]:
    """Empty for a notebook that has left the source since the last build."""
    path = course.path("source", assignment, f"{notebook}.ipynb")
    try:
        cells = json.loads(path.read_bytes())["cells"] if path.is_file() else []
        return [cell | {"source": joined(cell["source"])} for cell in cells]
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is not a readable notebook: {error}") from error


def was_graded(work: SubmissionScores, cells: list[GradedCell]) -> bool:
    """nbgrader makes a submission's rows before it grades, and leaves them if it fails."""
    marked = any(grade.score is not None for grade in work.grades.values())
    return marked or all(cell.written for cell in cells)


def submissions(
    gradebook: api.Gradebook, assignment: str, only: str | None = None
) -> dict[str, SubmissionScores]:
    """By student: the whole class, or `only` that one."""
    work, notebook = api.SubmittedAssignment, api.SubmittedNotebook
    of_the_class = (
        select(work.student_id)
        .join(api.Assignment, api.Assignment.id == work.assignment_id)
        .where(api.Assignment.name == assignment, *([work.student_id == only] if only else []))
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
    found = {student: SubmissionScores(*columns) for student, *columns in times}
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
