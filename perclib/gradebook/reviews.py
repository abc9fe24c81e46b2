"""Reasons why a person should look at a submission. Each stays open until somebody clears it.

An open review sets nbgrader's `needs_manual_grade` on one of the submission's marks. The formgrader
therefore lists the submission, and its Resolve button, which unsets that flag, clears the review.
"""

from collections.abc import Iterable
from typing import Any

from nbgrader import api
from sqlalchemy import delete, exists, insert, select, update

from perclib.gradebook.marks import Review, ReviewKind
from perclib.gradebook.tables import REVIEW, now

GRADE = api.Grade.__table__
IS_OPEN = REVIEW.c.cleared_at.is_(None)
IN_THE_FORMGRADER = "a marker in the formgrader"


def work_changed(title: str) -> str:
    return f"The work for {title} changed after it was marked by hand."


class Reviews:
    """Those of one assignment. Nothing here commits: a review goes with the caller's marks."""

    def __init__(self, gradebook: api.Gradebook, assignment: str) -> None:
        self._db, self._assignment = gradebook.db, assignment

    def open(self, student: str | None = None) -> list[Review]:
        """The oldest first. `notice_resolved` brings them up to date with the formgrader."""
        return self._listed(IS_OPEN, *self._of(student))

    def cleared(self, student: str | None = None) -> list[Review]:
        return self._listed(~IS_OPEN, *self._of(student))

    def add(
        self,
        student: str,
        reason: str,
        notebook: str = "",
        cell: str = "",
        kind: ReviewKind = "asked",
        about: str = "",
    ) -> None:
        """Raise a review of the submission, or of one cell's mark, unless it is open already."""
        fields = {"kind": kind, "reason": reason, "notebook": notebook, "cell": cell}
        same = select(REVIEW.c.id).where(IS_OPEN, *self._of(student)).filter_by(**fields)
        if not self._db.scalar(same):
            whose = {"assignment": self._assignment, "student": student}
            self._db.execute(insert(REVIEW), whose | fields | {"about": about, "raised_at": now()})
            self.flag(student)

    def found(self, student: str, kind: ReviewKind, reasons: Iterable[str], about: str) -> None:
        """Say all that is now found in the work `about`. What is no longer true is withdrawn."""
        reasons = list(reasons)
        theirs = (*self._of(student), REVIEW.c.kind == kind)
        self.withdraw(*theirs, REVIEW.c.reason.not_in(reasons) | (REVIEW.c.about != about))
        known = select(REVIEW.c.reason).where(*theirs, REVIEW.c.about == about)
        raised = set(self._db.scalars(known))
        for reason in reasons:
            if reason not in raised:
                self.add(student, reason, kind=kind, about=about)

    def clear(self, review: int, who: str) -> None:
        self._clear(who, REVIEW.c.id == review)

    def marked(self, student: str, notebook: str, cell: str, who: str) -> None:
        """Call after saving a mark by hand: it settles the doubts about that mark, and no other."""
        that_mark = REVIEW.c.notebook == notebook, REVIEW.c.cell == cell
        self._clear(who, *self._of(student), *that_mark, REVIEW.c.kind != "asked")
        self.flag(student)

    def notice_resolved(self, student: str | None = None) -> None:
        """Call first in a transaction: a write that follows may set or unset the flags."""
        resolved = exists().where(
            GRADE.c.id == REVIEW.c.grade,
            ~GRADE.c.needs_manual_grade | GRADE.c.manual_score.is_distinct_from(REVIEW.c.mark),
        )
        self._db.execute(
            update(REVIEW)
            .where(IS_OPEN, *self._of(student), resolved)
            .values(cleared_at=now(), cleared_by=IN_THE_FORMGRADER)
        )

    def flag(self, student: str) -> None:
        """Flag a mark for each open review: its own cell's, or else a test's."""
        reviews = self._db.execute(select(REVIEW).where(IS_OPEN, *self._of(student))).all()
        if not reviews or not (rows := self._db.execute(self.grades(student)).all()):
            return
        by_place = {(row.notebook, row.cell): row for row in rows}
        answer = api.BaseCell.__table__
        written = set(self._db.scalars(select(answer.c.name).where(answer.c.type != "GradeCell")))
        first = min(rows, key=lambda row: (row.cell in written, row.notebook, row.cell))
        for review in reviews:
            row = by_place.get((review.notebook, review.cell), first)
            if (review.grade, review.mark) != (row.id, row.manual_score):
                flagged = update(REVIEW).values(grade=row.id, mark=row.manual_score)
                self._db.execute(flagged.filter_by(id=review.id))
                self._unflag([review.grade])
            unflagged = update(GRADE).filter_by(id=row.id, needs_manual_grade=False)
            self._db.execute(unflagged.values(needs_manual_grade=True))

    def flag_the_unflagged(self, student: str | None = None) -> None:
        """For reviews whose row has gone with its cell, or did not exist when they were raised."""
        unflagged = ~exists().where(GRADE.c.id == REVIEW.c.grade)
        whose = select(REVIEW.c.student).where(IS_OPEN, *self._of(student), unflagged).distinct()
        for each in self._db.scalars(whose).all():
            self.flag(each)

    def withdraw(self, *which: Any) -> bool:
        """Drop open reviews whose reason has ceased to be true. Returns whether there were any."""
        which = (IS_OPEN, *self._of(None), *which)
        if flagged := self._db.scalars(select(REVIEW.c.grade).where(*which)).all():
            self._db.execute(delete(REVIEW).where(*which))
            self._unflag(flagged)
        return bool(flagged)

    def grades(self, student: str | None = None) -> Any:
        """A query for nbgrader's rows of marks, each with its student, notebook and cell."""
        work, copy = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
        cell, notebook = api.BaseCell.__table__, api.Notebook.__table__
        assignment = api.Assignment.__table__
        names = notebook.c.name.label("notebook"), cell.c.name.label("cell")
        return select(GRADE, work.c.student_id.label("student"), *names).where(
            assignment.c.name == self._assignment,
            work.c.assignment_id == assignment.c.id,
            notebook.c.assignment_id == assignment.c.id,
            copy.c.assignment_id == work.c.id,
            copy.c.notebook_id == notebook.c.id,
            cell.c.notebook_id == notebook.c.id,
            GRADE.c.notebook_id == copy.c.id,
            GRADE.c.cell_id == cell.c.id,
            *([work.c.student_id == student] if student else []),
        )

    def _clear(self, who: str, *which: Any) -> None:
        which = (IS_OPEN, *self._of(None), *which)
        if flagged := self._db.scalars(select(REVIEW.c.grade).where(*which)).all():
            self._db.execute(update(REVIEW).where(*which).values(cleared_at=now(), cleared_by=who))
            self._unflag(flagged)

    def _unflag(self, rows: Iterable[str | None]) -> None:
        """Unless the mark is still missing, or another review needs the flag."""
        self._db.execute(
            update(GRADE)
            .where(GRADE.c.id.in_(list(rows)))
            .where(~exists().where(IS_OPEN, REVIEW.c.grade == GRADE.c.id))
            .values(
                needs_manual_grade=GRADE.c.manual_score.is_(None) & GRADE.c.auto_score.is_(None)
            )
        )

    def _of(self, student: str | None) -> list[Any]:
        theirs = [REVIEW.c.student == student] if student else []
        return [REVIEW.c.assignment == self._assignment, *theirs]

    def _listed(self, *which: Any) -> list[Review]:
        columns = (REVIEW.c[name] for name in Review.__dataclass_fields__)
        rows = self._db.execute(select(*columns).where(*which).order_by(REVIEW.c.id))
        return [Review(*row) for row in rows]
