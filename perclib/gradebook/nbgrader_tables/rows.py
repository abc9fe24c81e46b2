"""Finds one assignment's rows in nbgrader's tables, each beside what we last wrote into it.

Statements go to the tables directly: nbgrader's objects total a whole class as they load.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy.orm import Session

from perclib.gradebook.facts import grouped
from perclib.gradebook.rules import SetInNbgrader
from perclib.gradebook.store import TABLES

GRADE, COMMENT, CELL = api.Grade.__table__, api.Comment.__table__, api.BaseCell.__table__
ASSIGNMENT, NOTEBOOK = api.Assignment.__table__, api.Notebook.__table__
SUBMISSION, SUBMITTED = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
STUDENT = api.Student.__table__

# Where a row differs from this, somebody has edited it. It holds no fact of its own.
WRITTEN = sql.Table(
    "perclib_written",
    TABLES,
    sql.Column("id", sql.String(32), primary_key=True),  # of nbgrader's grade or comment
    *(sql.Column(name, sql.Float) for name in ("auto_score", "manual_score", "extra_credit")),
    sql.Column("needs_manual_grade", sql.Boolean),
    sql.Column("manual_comment", sql.Text),
    sql.Column("reviews", sql.JSON(none_as_null=True)),  # that the row is flagged for
)
WATCHED = {
    GRADE: ("auto_score", "manual_score", "extra_credit", "needs_manual_grade"),
    COMMENT: ("manual_comment",),
}
CELL_TYPES = {GRADE: ("GradeCell", "TaskCell"), COMMENT: ("SolutionCell", "TaskCell")}
MOST_NAMED = 500  # students in one statement

Students = Collection[str] | None  # None is the whole class
RowsByStudent = dict[str, list[Any]]

# Each submission with each notebook of its assignment, and then with its copy of that notebook.
NAMES = SUBMISSION.c.student_id.label("student"), NOTEBOOK.c.name.label("notebook")
WANTED_COPIES = sql.select(*NAMES).where(
    SUBMISSION.c.assignment_id == ASSIGNMENT.c.id, NOTEBOOK.c.assignment_id == ASSIGNMENT.c.id
)
COPIES = WANTED_COPIES.where(
    SUBMITTED.c.assignment_id == SUBMISSION.c.id, SUBMITTED.c.notebook_id == NOTEBOOK.c.id
)
CELL_IDS = sql.select(CELL.c.id).select_from(CELL.join(NOTEBOOK).join(ASSIGNMENT))


def submitted_notebooks(assignment: str, students: Students, query: Any = COPIES) -> Any:
    """A query for each student's copy of each notebook. For many students it finds everyone's."""
    query = query.where(ASSIGNMENT.c.name == assignment)
    if students is None or len(students) > MOST_NAMED:
        return query
    return query.where(SUBMISSION.c.student_id.in_(list(students)))


def add_missing_rows(db: Session, assignment: str, students: Students) -> None:
    """Give each submission a copy of every notebook, and each copy its grades and comments."""

    def add(table: Any, query: Any, **columns: Any) -> None:
        exists = sql.exists().where(*(table.c[name] == each for name, each in columns.items()))
        missing = db.execute(query.with_only_columns(*columns.values()).where(~exists))
        if new := [dict(zip(columns, row, strict=True)) for row in missing]:
            db.execute(sql.insert(table), new)

    wanted = submitted_notebooks(assignment, students, WANTED_COPIES)
    add(SUBMITTED, wanted, assignment_id=SUBMISSION.c.id, notebook_id=NOTEBOOK.c.id)
    cells = submitted_notebooks(assignment, students).where(CELL.c.notebook_id == NOTEBOOK.c.id)
    for table, types in CELL_TYPES.items():
        of_these_types = cells.where(CELL.c.type.in_(types))
        add(table, of_these_types, cell_id=CELL.c.id, notebook_id=SUBMITTED.c.id)


def cell_rows(
    db: Session, table: Any, assignment: str, students: Students, edited: bool = False
) -> RowsByStudent:
    """The rows of GRADE or COMMENT, or only the `edited`. `was_X` is what we last wrote into X."""
    query = submitted_notebooks(assignment, students, _beside_written(table, edited))
    cell_ids = db.scalars(CELL_IDS.where(ASSIGNMENT.c.name == assignment)).all()
    if students is None or len(students) > MOST_NAMED:
        # `concat` keeps SQLite off the index: with random ids, reading straight through is quicker.
        query = query.where(table.c.cell_id.concat("").in_(cell_ids))
    else:
        # Both columns of nbgrader's index, or SQLite searches the whole table for each student.
        copies = submitted_notebooks(assignment, students).with_only_columns(SUBMITTED.c.id)
        copy_ids = db.scalars(copies).all()
        query = query.where(table.c.notebook_id.in_(copy_ids), table.c.cell_id.in_(cell_ids))
    found = (row for row in db.execute(query) if students is None or row.student in students)
    return grouped((row.student, row) for row in found)


@cache
def _beside_written(table: Any, edited: bool) -> Any:
    was = [WRITTEN.c[name].label(f"was_{name}") for name in ("id", *WATCHED[table], "reviews")]
    query = (
        COPIES.add_columns(CELL.c.name.label("cell"), table, *was)
        .select_from(table.outerjoin(WRITTEN, WRITTEN.c.id == table.c.id))
        .where(table.c.notebook_id == SUBMITTED.c.id, table.c.cell_id == CELL.c.id)
    )
    differs = (table.c[name].is_distinct_from(WRITTEN.c[name]) for name in WATCHED[table])
    return query.where(sql.or_(*differs)) if edited else query


def remember(db: Session, table: Any, rows: Sequence[Mapping[str, Any]]) -> None:
    """Note that the facts hold all that these rows do, so that they do not pass for edited."""
    if rows:
        forget = sql.delete(WRITTEN).where(WRITTEN.c.id == sql.bindparam("row"))
        db.execute(forget, [{"row": row["id"]} for row in rows])
        names = ("id", "reviews", *WATCHED[table])
        db.execute(sql.insert(WRITTEN), [{name: row.get(name) for name in names} for row in rows])


def assignments_with_work(db: Session) -> set[str]:
    with_work = ASSIGNMENT.c.id.in_(sql.select(SUBMISSION.c.assignment_id))
    return set(db.scalars(sql.select(ASSIGNMENT.c.name).where(with_work)))


def data_version(db: Session) -> int | None:
    """A number that changes whenever another connection commits. Only SQLite has one."""
    is_sqlite = db.get_bind().dialect.name == "sqlite"
    return db.scalar(sql.text("PRAGMA data_version")) if is_sqlite else None


def set_in_nbgrader(db: Session, assignment: str) -> SetInNbgrader:
    due = db.scalar(sql.select(ASSIGNMENT.c.duedate).filter_by(name=assignment))
    query = submitted_notebooks(assignment, None).add_columns(
        SUBMISSION.c.extension, SUBMITTED.c.flagged
    )
    rows = db.execute(query.where(SUBMITTED.c.flagged | SUBMISSION.c.extension.is_not(None))).all()
    extensions = {row.student: row.extension for row in rows if row.extension}
    return SetInNbgrader(due, extensions, {row.student for row in rows if row.flagged})


def unflag(db: Session, assignment: str, student: str) -> None:
    theirs = db.execute(submitted_notebooks(assignment, [student]).add_columns(SUBMITTED.c.id))
    ids = [row.id for row in theirs]
    db.execute(sql.update(SUBMITTED).where(SUBMITTED.c.id.in_(ids)).values(flagged=False))
