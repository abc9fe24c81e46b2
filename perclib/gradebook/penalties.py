"""Late penalties, from the plugin that nbgrader's AssignLatePenalties is configured with."""

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import func, select, update

from perclib.errors import CourseError
from perclib.folder import Course
from perclib.gradebook.deadlines import Deadline

Submitted, Submission = api.SubmittedNotebook, api.SubmittedAssignment


def apply_late_penalties(
    course: Course, gradebook: api.Gradebook, assignment: str, only: str | None = None
) -> None:
    """For one student, or the whole class: a new mark, due date or extension changes a penalty."""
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
    for row, old, student, timestamp, extension in db.execute(notebooks).all():
        late = deadline.seconds_late(student, timestamp, entry.duedate, extension)
        penalty = _penalty(course, student, scores.get(row, 0.0), late) if late else None
        if penalty != old:
            table = Submitted.__table__
            db.execute(update(table).filter_by(id=row).values(late_submission_penalty=penalty))
    db.commit()


def _penalty(course: Course, student: str, score: float, seconds_late: float) -> float | None:
    try:
        policy = AssignLatePenalties(config=course.config)
        policy.init_plugin()
        penalty = policy.plugin_inst.late_submission_penalty(student, score, seconds_late)
        return None if penalty is None else max(0.0, min(float(penalty), score))
    except Exception as error:
        raise CourseError(f"The late policy failed for {student}: {error!r}.") from error
