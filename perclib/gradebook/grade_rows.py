"""One assignment's marks in nbgrader's gradebook.

Statements go to nbgrader's tables by their indexes: its objects total a whole class as they load.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import bindparam, insert, select, update

CellKey = tuple[str, str]  # a notebook's id and a grade_id

GRADE, COMMENT = api.Grade.__table__, api.Comment.__table__
SUBMISSION, SUBMITTED = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
NO_RESPONSE = "No response."  # nbgrader's own words


@dataclass(frozen=True)
class Stored:
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None


class GradeRows:
    def __init__(self, gradebook: api.Gradebook, name: str) -> None:
        self._db = gradebook.db
        assignment = gradebook.find_assignment(name)
        self._assignment = assignment.id
        self._notebooks = {notebook.name: notebook.id for notebook in assignment.notebooks}
        self._graded: dict[str, CellKey] = {}
        self._commented: dict[str, CellKey] = {}
        for notebook in assignment.notebooks:
            for cell in (*notebook.grade_cells, *notebook.task_cells):
                self._graded[cell.id] = notebook.name, cell.name
            for cell in (*notebook.solution_cells, *notebook.task_cells):
                self._commented[cell.id] = notebook.name, cell.name

    def grades(self, student: str) -> dict[CellKey, Stored]:
        """Empty if the gradebook has no such submission."""
        if not (submission := self._submission(student)):
            return {}
        submitted = self._submitted(submission)
        columns = GRADE.c.auto_score, GRADE.c.manual_score, GRADE.c.extra_credit
        rows = self._rows(GRADE, self._graded, submitted.values(), *columns)
        return {self._graded[cell]: Stored(*values) for cell, *values in rows}

    def write(
        self,
        student: str,
        timestamp: datetime | None,
        scores: Mapping[CellKey, float],
        unanswered: Collection[CellKey],
    ) -> None:
        """Touches nothing entered by hand. A cell with no score waits. The caller commits."""
        submitted = self._ensure_submission(student, timestamp)
        grades = self._ensure_rows(GRADE, self._graded, submitted)
        comments = self._ensure_rows(COMMENT, self._commented, submitted)
        # Decided by the database, since a marker may be saving a mark at this very moment.
        unmarked = GRADE.c.manual_score.is_(None)
        waits = (unmarked & bindparam("waits")) | (~unmarked & GRADE.c.needs_manual_grade)
        grade = update(GRADE).values(needs_manual_grade=waits)
        self._for_each(
            grade.where(GRADE.c.id == bindparam("row")),
            [
                {"row": row, "auto_score": scores.get(key), "waits": key not in scores}
                for key, row in grades.items()
            ],
        )
        self._for_each(
            update(COMMENT).where(COMMENT.c.id == bindparam("row")),
            [
                {"row": row, "auto_comment": NO_RESPONSE if key in unanswered else None}
                for key, row in comments.items()
            ],
        )

    def _for_each(self, statement: Any, rows: list[dict[str, Any]]) -> None:
        if rows:
            self._db.execute(statement, rows)

    def _submission(self, student: str) -> str | None:
        query = select(SUBMISSION.c.id).filter_by(
            assignment_id=self._assignment, student_id=student
        )
        found: str | None = self._db.scalar(query)
        return found

    def _submitted(self, submission: str) -> dict[str, str]:
        """For each notebook's row, the row of this student's copy."""
        query = select(SUBMITTED.c.notebook_id, SUBMITTED.c.id).where(
            SUBMITTED.c.notebook_id.in_(self._notebooks.values()),
            SUBMITTED.c.assignment_id == submission,
        )
        return dict(self._db.execute(query).all())

    def _rows(
        self, table: Any, cells: Collection[str], submitted: Collection[str], *columns: Any
    ) -> Any:
        query = select(table.c.cell_id, *columns).where(
            table.c.cell_id.in_(list(cells)), table.c.notebook_id.in_(list(submitted))
        )
        return self._db.execute(query).all()

    def _insert(self, table: Any, **values: object) -> str:
        row: str = api.new_uuid()
        self._db.execute(insert(table), {"id": row, **values})
        return row

    def _ensure_submission(self, student: str, timestamp: datetime | None) -> dict[str, str]:
        if not self._db.scalar(select(api.Student.id).filter_by(id=student)):
            self._insert(api.Student.__table__, id=student)
        submission = self._submission(student) or self._insert(
            SUBMISSION, assignment_id=self._assignment, student_id=student
        )
        self._db.execute(update(SUBMISSION).filter_by(id=submission).values(timestamp=timestamp))
        known = self._submitted(submission)
        return {
            name: known.get(row)
            or self._insert(SUBMITTED, assignment_id=submission, notebook_id=row)
            for name, row in self._notebooks.items()
        }

    def _ensure_rows(
        self, table: Any, cells: dict[str, CellKey], submitted: dict[str, str]
    ) -> dict[CellKey, str]:
        known = dict(self._rows(table, cells, submitted.values(), table.c.id))
        new = [
            {"id": api.new_uuid(), "cell_id": cell, "notebook_id": submitted[notebook]}
            for cell, (notebook, _) in cells.items()
            if cell not in known
        ]
        self._for_each(insert(table), new)
        known |= {row["cell_id"]: row["id"] for row in new}
        return {key: known[cell] for cell, key in cells.items()}
