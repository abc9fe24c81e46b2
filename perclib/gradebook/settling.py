"""Bring what follows from the marks up to date: late penalties, reviews and the history.

Markers, deadlines and nbgrader's own commands change things without telling us, so every command
that reads or writes marks settles first. With nothing new, nothing is written.
"""

import re
from dataclasses import replace

from nbgrader import api

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.deadlines import Deadline
from perclib.gradebook.history import Basis, CellMarks, History, Snapshot
from perclib.gradebook.penalties import apply_late_penalties
from perclib.gradebook.records import read_record
from perclib.gradebook.reviews import Reviews, work_changed
from perclib.gradebook.scores import Grade, GradedCell, graded_cells, submissions, was_graded
from perclib.gradebook.tables import REVIEW, now
from perclib.students.ledger import read_ledger

FORMAT_1_REASON = re.compile(r"The work for (.+) changed after it was marked by hand\.")


def settle(
    course: Course, gradebook: api.Gradebook, assignment: str, only: str | None = None
) -> None:
    """For the class, or `only` one student. It commits, and is safe beside a grader at work."""
    reviews, history = Reviews(gradebook, assignment), History(gradebook, assignment)
    if not gradebook.db.execute(reviews.grades(only).limit(1)).first():
        return
    apply_late_penalties(course, gradebook, assignment, only)
    cells = graded_cells(course, gradebook, assignment)
    deadline = Deadline.of(course, assignment)
    attempts = {
        e.student: e.attempts[-1] for e in read_ledger(course, assignment).entries if e.attempts
    }

    reviews.notice_resolved(only)  # takes the lock, so that what is read below stays true
    bases, latest = history.bases(only), history.latest(only)
    collected = {review.student for review in reviews.open(only) if review.kind == "collect"}
    for student, work in submissions(gradebook, assignment, only).items():
        if not was_graded(work, cells):
            continue
        basis = bases.get(student) or _adopt_record(course, gradebook, assignment, student, cells)
        grades = ((cell, work.grades.get((cell.notebook, cell.cell), Grade())) for cell in cells)
        marks = {c.path: CellMarks(g.auto, g.by_hand, g.extra, c.max_score) for c, g in grades}
        late = deadline.seconds_late(student, work.timestamp, work.due, work.extension)
        handed_in = str(deadline.handed_in(student) or work.timestamp or "")
        new = Snapshot(marks, basis, round(work.penalty, 6), handed_in, late, now())
        if new != (old := latest.get(student)):
            history.add(student, _placed(new, old, adopted=student not in bases))
            for cell in cells:
                _review_points(reviews, student, cell, old, marks[cell.path])
        if (attempt := attempts.get(student)) and (attempt.notes or student in collected):
            # A file that was left out may have held an answer.
            reviews.found(student, "collect", attempt.notes, attempt.digest)
    reviews.flag_the_unflagged(only)
    gradebook.db.commit()


def _placed(new: Snapshot, old: Snapshot | None, adopted: bool) -> Snapshot:
    """A first mark is no change, and what a marker enters is no news."""
    if old is None:
        return replace(new, at=None) if adopted else new
    by_hand = {path: cell[1:3] for path, cell in new.cells.items()}
    marked = {
        path: CellMarks(cell.auto, *by_hand.get(path, cell[1:3]), cell.points)
        for path, cell in old.cells.items()
    }
    penalty = old.penalty if marked == old.cells else new.penalty
    return replace(
        new, announced=old.announced and new == replace(old, cells=marked, penalty=penalty)
    )


def _review_points(
    reviews: Reviews, student: str, cell: GradedCell, old: Snapshot | None, marks: CellMarks
) -> None:
    """A mark by hand is never scaled, so a person must say what it is worth out of other points."""
    before = old.cells.get(cell.path) if old else None
    mark, points = marks.by_hand, marks.points
    if not mark or (before and (before.by_hand, before.points) == (mark, points)):
        return
    about = REVIEW.c.about
    place = {"student": student, "notebook": cell.notebook, "cell": cell.cell, "kind": "points"}
    that_mark = [REVIEW.c[column] == value for column, value in place.items()]
    if reviews.withdraw(*that_mark, about == f"{points:g}"):
        return  # the points are again those that the mark was given out of
    if before and before.by_hand == mark:
        given = f"{before.points:g}"
        reason = (
            f"{cell.title} was marked {mark:g} of {given} by hand, and is now out of {points:g}."
        )
    elif not 0 <= mark <= points:
        given, reason = "", f"{cell.title} is marked {mark:g} by hand, but is out of {points:g}."
    else:
        return
    if not any(
        r.kind == "points" and (r.notebook, r.cell) == (cell.notebook, cell.cell)
        for r in reviews.open(student)
    ):
        reviews.add(student, reason, cell.notebook, cell.cell, "points", given)


def _adopt_record(
    course: Course, gradebook: api.Gradebook, assignment: str, student: str, cells: list[GradedCell]
) -> Basis:
    """Take over the reviews and fingerprints of format 1, which kept them in its records alone."""
    try:
        record = read_record(course, assignment, student)
    except CourseError:
        record = None  # grading again mends it
    if not record:
        return Basis()
    reviews, prints = Reviews(gradebook, assignment), record.fingerprints
    basis = Basis(
        submission=prints.get("submission", ""),
        assignment=prints.get("assignment", ""),
        work={cell.path: prints[cell.path] for cell in cells if cell.path in prints},
        points={cell.path: cell.max_score for cell in cells},
    )
    History(gradebook, assignment).set_basis(student, basis)
    changed = {found[1] for r in record.review if (found := FORMAT_1_REASON.fullmatch(r))}
    flagged = {
        (row.notebook, row.cell): row.auto_score
        for row in gradebook.db.execute(reviews.grades(student))
        if row.needs_manual_grade and row.manual_score is not None
    }
    for cell in cells:
        place = cell.notebook, cell.cell
        # Format 1 forgot the reason at the next regrade. A test's flag can have no other.
        if place in flagged and (cell.cell in changed or not cell.written):
            reviews.add(student, work_changed(cell.title), *place, "work")
    reasons = [reason for reason in record.review if not FORMAT_1_REASON.fullmatch(reason)]
    reviews.found(student, "grader", reasons, basis.submission)
    return basis
