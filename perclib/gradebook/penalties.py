"""Late penalties, from the plugin that nbgrader's AssignLatePenalties is configured with."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import func, select, update

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.deadlines import Deadline

Submitted, Submission = api.SubmittedNotebook, api.SubmittedAssignment


class _NotebookPenalty(NamedTuple):
    row: str
    student: str
    stored: float | None
    owed: float | None


def late_penalties(course: Course, gradebook: api.Gradebook, assignment: str) -> dict[str, float]:
    """Each student's, by the marks, due dates and extensions as they are now. Writes nothing."""
    totals: dict[str, float] = defaultdict(float)
    for notebook in _reckoned(course, gradebook, assignment, None):
        totals[notebook.student] += notebook.owed or 0.0
    return dict(totals)


def apply_late_penalties(
    course: Course, gradebook: api.Gradebook, assignment: str, only: str | None = None
) -> None:
    """Store them where nbgrader looks, for one student or the whole class."""
    for notebook in _reckoned(course, gradebook, assignment, only):
        if notebook.owed != notebook.stored:
            row = update(Submitted.__table__).filter_by(id=notebook.row)
            gradebook.db.execute(row.values(late_submission_penalty=notebook.owed))
    gradebook.db.commit()


def _reckoned(
    course: Course, gradebook: api.Gradebook, assignment: str, only: str | None
) -> Iterator[_NotebookPenalty]:
    db = gradebook.db
    entry = gradebook.find_assignment(assignment)
    deadline = Deadline.of(course, assignment)
    handed_in = [Submitted.assignment_id == Submission.id, Submission.assignment_id == entry.id]
    handed_in += [Submission.student_id == only] if only else []
    totals = select(Submitted.id, func.sum(api.Grade.score)).group_by(Submitted.id)
    scores = dict(db.execute(totals.where(api.Grade.notebook_id == Submitted.id, *handed_in)).all())
    notebooks = select(
        Submitted.id,
        Submitted.late_submission_penalty,
        Submission.student_id,
        Submission.timestamp,
        Submission.extension,
    ).where(*handed_in)
    for row, stored, student, timestamp, extension in db.execute(notebooks).all():
        late = deadline.seconds_late(student, timestamp, entry.duedate, extension)
        owed = _penalty(course, student, scores.get(row, 0.0), late) if late else None
        yield _NotebookPenalty(row, student, stored, owed)


def _penalty(course: Course, student: str, score: float, seconds_late: float) -> float | None:
    try:
        policy = AssignLatePenalties(config=course.config)
        policy.init_plugin()
        penalty = policy.plugin_inst.late_submission_penalty(student, score, seconds_late)
        return None if penalty is None else max(0.0, min(float(penalty), score))
    except Exception as error:
        raise CourseError(f"The late policy failed for {student}: {error!r}.") from error
