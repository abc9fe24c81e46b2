"""Writes the results into nbgrader's tables, so that its formgrader shows the same marks.

An open review sets `needs_manual_grade` on one of the submission's marks. The formgrader then lists
the submission, and its Resolve button, which unsets that flag, clears the review.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict
from itertools import chain
from typing import Any

import sqlalchemy as sql
from sqlalchemy.orm import Session

from perclib.gradebook.cells import GradedCell, cell_path
from perclib.gradebook.facts import Enrolment, grouped
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.gradebook.nbgrader_tables import rows
from perclib.gradebook.nbgrader_tables.rows import COMMENT, GRADE, SUBMISSION, SUBMITTED, WATCHED
from perclib.gradebook.nbgrader_tables.student_rows import enter_students
from perclib.gradebook.rules import Rules
from perclib.gradebook.work import WorkFacts

NO_RESPONSE = "No response."  # nbgrader's own words
NO_GRADE = dict.fromkeys((*WATCHED[GRADE], "reviews")) | {"needs_manual_grade": False}
NO_COMMENT = {"manual_comment": None, "auto_comment": None}

Values = tuple[str, dict[str, Any]]  # a cell's path, and the columns of its row


def write_results(
    db: Session, rules: Rules, works: Mapping[str, WorkFacts], marks: Mapping[str, StudentMarks]
) -> None:
    """Write the rows of `works`. One that is not among `marks` no longer counts, and is blanked."""
    _add_submissions(db, rules.assignment, works)
    counting = [student for student in works if student in marks and marks[student].cells]
    grades = {student: dict(_grades(marks[student])) for student in counting}
    comments = {s: dict(_comments(marks[s], rules.cells, works[s])) for s in counting}
    for table, wanted, blank in ((GRADE, grades, NO_GRADE), (COMMENT, comments, NO_COMMENT)):
        changed, unnoted = [], []
        for row in chain(*rows.cell_rows(db, table, rules.assignment, works).values()):
            held = row._mapping
            new = blank | wanted.get(row.student, {}).get(cell_path(row.notebook, row.cell), {})
            values = {name: value for name, value in new.items() if name != "reviews"}
            if any(held[name] != value for name, value in values.items()):
                changed.append(values | {"row": row.id})
            if any(held[f"was_{name}"] != new.get(name) for name in (*WATCHED[table], "reviews")):
                unnoted.append(new | {"id": row.id})
        if changed:
            db.execute(sql.update(table).where(table.c.id == sql.bindparam("row")), changed)
        rows.remember(db, table, unnoted)
    _write_lateness(db, rules.assignment, works, marks)


def _grades(marks: StudentMarks) -> Iterator[Values]:
    paths = {mark.path for mark in marks.cells}
    first = min(marks.cells, key=lambda mark: (mark.written, mark.path)).path
    # The formgrader has a flag of its own for "flagged".
    shown = (reason for reason in marks.reviews if reason.kind != "flagged")
    reviews = grouped((r.cell if r.cell in paths else first, asdict(r)) for r in shown)
    for mark in marks.cells:
        values = {
            "auto_score": mark.auto_score,
            "manual_score": mark.by_hand,
            "extra_credit": mark.hand.extra if mark.hand else None,
            "needs_manual_grade": mark.score is None or mark.path in reviews,
            "reviews": reviews.get(mark.path),
        }
        yield mark.path, values


def _comments(marks: StudentMarks, cells: list[GradedCell], work: WorkFacts) -> Iterator[Values]:
    for cell, mark in zip(cells, marks.cells, strict=True):
        is_blank = mark.auto_score == 0 if cell.written else _is_blank(mark)
        for name, path in cell.comment_paths.items():
            hand = work.hand_mark(path)
            values = {
                "manual_comment": (hand and hand.comment) or None,
                "auto_comment": NO_RESPONSE if is_blank else None,
            }
            yield cell_path(cell.notebook, name), values


def _is_blank(mark: Mark) -> bool:
    return bool(mark.unread or (mark.verdict and mark.verdict.status == "not-attempted"))


def _write_lateness(
    db: Session, assignment: str, works: Collection[str], marks: Mapping[str, StudentMarks]
) -> None:
    """Write times and penalties. nbgrader has no column for an adjustment, so these carry it."""
    query = rows.submitted_notebooks(assignment, works).add_columns(
        *SUBMITTED.c["id", "assignment_id", "late_submission_penalty"], SUBMISSION.c.timestamp
    )
    adjusted = set()
    for row in db.execute(query.order_by(rows.NOTEBOOK.c.name)).all():
        if row.student not in works:
            continue
        found, penalty = marks.get(row.student), 0.0
        if found:
            penalty = found.lateness.penalties.get(row.notebook, 0.0)
            penalty -= 0.0 if row.student in adjusted else found.adjustment
            adjusted.add(row.student)
        if penalty != (row.late_submission_penalty or 0.0):
            db.execute(
                sql.update(SUBMITTED).filter_by(id=row.id), {"late_submission_penalty": penalty}
            )
        if found and found.lateness.handed_in not in (None, row.timestamp):
            stamp = {"timestamp": found.lateness.handed_in}
            db.execute(sql.update(SUBMISSION).filter_by(id=row.assignment_id), stamp)


def _add_submissions(db: Session, assignment: str, students: Collection[str]) -> None:
    """Make a submission, with all its rows, for those who have none."""
    new = set(students) - set(db.scalars(rows.submitted_notebooks(assignment, students)))
    if new and (owner := db.scalar(sql.select(rows.ASSIGNMENT.c.id).filter_by(name=assignment))):
        enter_students(db, [Enrolment(student=student) for student in new])
        for student in sorted(new):
            theirs = {"assignment_id": owner, "student_id": student}
            if not db.scalar(sql.select(SUBMISSION.c.id).filter_by(**theirs)):
                db.execute(sql.insert(SUBMISSION), theirs)
        rows.add_missing_rows(db, assignment, new)
