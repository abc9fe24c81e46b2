"""Writes the results into nbgrader's tables, so that its formgrader shows the same marks.

An open review sets `needs_manual_grade` on one of the submission's marks. The formgrader then lists
the submission, and its Resolve button, which unsets that flag, clears the review.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy.orm import Session

from perclib.gradebook.cells import GradedCell, cell_path
from perclib.gradebook.facts import Enrolment
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.gradebook.nbgrader_tables.rows import (
    ASSIGNMENT,
    CELL,
    COMMENT,
    GRADE,
    NOTEBOOK,
    SUBMISSION,
    SUBMITTED,
    WATCHED,
    cell_rows,
    remember,
    submitted_notebooks,
)
from perclib.gradebook.nbgrader_tables.student_rows import enter_students
from perclib.gradebook.work import Work

NO_RESPONSE = "No response."  # nbgrader's own words
NO_GRADE = dict.fromkeys((*WATCHED[GRADE], "reviews")) | {"needs_manual_grade": False}
NO_COMMENT = {"manual_comment": None, "auto_comment": None}
KINDS = {GRADE: ("GradeCell", "TaskCell"), COMMENT: ("SolutionCell", "TaskCell")}

Values = dict[tuple[str, str], dict[str, Any]]  # by student and cell


def write_results(
    db: Session,
    assignment: str,
    cells: list[GradedCell],
    works: Mapping[str, Work],
    marks: Mapping[str, StudentMarks],
) -> None:
    """For each of `works`. One that is not among `marks` no longer counts, and is left blank."""
    _add_submissions(db, assignment, works)
    grades: Values = {}
    comments: Values = {}
    for student in works.keys() & marks.keys():
        grades |= _grades(marks[student])
        comments |= _comments(marks[student], cells, works[student])
    for table, wanted, blank in ((GRADE, grades, NO_GRADE), (COMMENT, comments, NO_COMMENT)):
        changed, unnoted = [], []
        for row in cell_rows(db, table, assignment, works):
            held = row._mapping
            new = blank | wanted.get((row.student, cell_path(row.notebook, row.cell)), {})
            values = {name: value for name, value in new.items() if name != "reviews"}
            if any(held[name] != value for name, value in values.items()):
                changed.append(values | {"row": row.id})
            if any(held[f"was_{name}"] != new.get(name) for name in (*WATCHED[table], "reviews")):
                unnoted.append(new | {"id": row.id})
        if changed:
            db.execute(sql.update(table).where(table.c.id == sql.bindparam("row")), changed)
        remember(db, table, unnoted)
    _write_lateness(db, assignment, works, marks)


def _grades(marks: StudentMarks) -> Values:
    if not marks.cells:
        return {}
    paths = {mark.path for mark in marks.cells}
    first = min(marks.cells, key=lambda mark: (mark.written, mark.path)).path
    reviews = defaultdict(list)
    for reason in marks.reviews:
        if reason.kind != "flagged":  # the formgrader has a flag of its own for that
            reviews[reason.cell if reason.cell in paths else first].append(asdict(reason))
    return {
        (marks.student, mark.path): {
            "auto_score": mark.auto_score,
            "manual_score": mark.by_hand,
            "extra_credit": mark.hand.extra if mark.hand else None,
            "needs_manual_grade": mark.score is None or mark.path in reviews,
            "reviews": reviews.get(mark.path),
        }
        for mark in marks.cells
    }


def _comments(
    marks: StudentMarks, cells: list[GradedCell], work: Work
) -> Iterator[tuple[tuple[str, str], dict[str, Any]]]:
    for cell, mark in zip(cells, marks.cells, strict=False):
        is_blank = mark.auto_score == 0 if cell.written else _is_blank(mark)
        for name, path in cell.comment_paths.items():
            hand = work.hand_mark(path)
            yield (
                (marks.student, cell_path(cell.notebook, name)),
                {
                    "manual_comment": (hand and hand.comment) or None,
                    "auto_comment": NO_RESPONSE if is_blank else None,
                },
            )


def _is_blank(mark: Mark) -> bool:
    return bool(mark.unread or (mark.verdict and mark.verdict.status == "not-attempted"))


def _write_lateness(
    db: Session, assignment: str, works: Mapping[str, Work], marks: Mapping[str, StudentMarks]
) -> None:
    """nbgrader has no column for an adjustment, so the penalty carries it, and the totals agree."""
    query = submitted_notebooks(assignment, works).add_columns(
        *SUBMITTED.c["id", "assignment_id", "late_submission_penalty"], SUBMISSION.c.timestamp
    )
    adjusted = set()
    for row in db.execute(query.order_by(NOTEBOOK.c.name)).all():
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


def _add_submissions(db: Session, assignment: str, works: Mapping[str, Work]) -> None:
    """With all their rows, for those who have none."""
    new = works.keys() - set(db.scalars(submitted_notebooks(assignment, works)))
    owner = db.scalar(sql.select(ASSIGNMENT.c.id).filter_by(name=assignment))
    notebooks = db.scalars(sql.select(NOTEBOOK.c.id).filter_by(assignment_id=owner)).all()
    if not new or not notebooks:
        return
    enter_students(db, [Enrolment(student=student) for student in new])
    cells = db.execute(sql.select(CELL).where(CELL.c.notebook_id.in_(notebooks))).all()
    rows: dict[Any, list[dict[str, Any]]] = {SUBMISSION: [], SUBMITTED: [], GRADE: [], COMMENT: []}

    def add(table: Any, **values: object) -> str:
        row: str = api.new_uuid()
        rows[table].append({"id": row, **values})
        return row

    for student in sorted(new):
        theirs = {"assignment_id": owner, "student_id": student}
        submission = db.scalar(sql.select(SUBMISSION.c.id).filter_by(**theirs))
        submission = submission or add(SUBMISSION, **theirs)
        copies = {n: add(SUBMITTED, assignment_id=submission, notebook_id=n) for n in notebooks}
        for table, kinds in KINDS.items():
            for cell in (cell for cell in cells if cell.type in kinds):
                add(table, cell_id=cell.id, notebook_id=copies[cell.notebook_id])
    for table, values in rows.items():
        if values:
            db.execute(sql.insert(table), values)
