"""The one table of facts. It lies in nbgrader's database, which ignores it.

So a fact and nbgrader's copy of the mark change in one transaction, and are backed up together.
Rows go by names and have no foreign keys: nbgrader must stay free to delete and remake its own.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

import sqlalchemy as sql
from pydantic import TypeAdapter, ValidationError
from sqlalchemy.orm import Session

from perclib.errors import CourseError
from perclib.gradebook.facts import Entry, Fact

TABLES = sql.MetaData()
NAME = sql.String(128)  # as in nbgrader's tables
FACT = sql.Table(
    "perclib_fact",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("assignment", NAME, nullable=False),
    sql.Column("student", NAME, nullable=False),
    sql.Column("kind", NAME, nullable=False),
    sql.Column("at", sql.DateTime),
    sql.Column("fields", sql.Text, nullable=False),
    sql.Index("perclib_fact_of", "assignment", "id"),
)
KINDS = {kind.__name__: kind for kind in Fact.__subclasses__()}
IN_COLUMNS = {"id", "student", "at"}


def read_facts(db: Session, *which: Any) -> Iterator[tuple[str, Entry]]:
    """The facts that meet the conditions `which`, each with its assignment, the oldest first."""
    rows = db.execute(sql.select(FACT).where(*which).order_by(FACT.c.id))
    for number, assignment, student, kind, at, fields in rows:
        read = partial(_read, number, student, kind, at, fields)
        yield assignment, Entry(KINDS.get(kind) or type(read()), student, read)


def _read(number: int, student: str, kind: str, at: datetime | None, fields: str) -> Fact:
    try:
        fact = _adapter(kind).validate_json(fields)
    except (KeyError, ValidationError) as error:
        raise CourseError(
            f"Entry {number} of the gradebook cannot be read. If a newer perclib wrote it, "
            "upgrade; otherwise restore a copy from .perclib/backups/."
        ) from error
    fact.id, fact.student, fact.at = number, student, at
    return fact


def append_facts(db: Session, assignment: str, facts: Sequence[Fact]) -> None:
    """Store facts. The caller commits."""
    rows = [
        {
            "assignment": assignment,
            "student": fact.student,
            "kind": type(fact).__name__,
            "at": fact.at,
            "fields": _adapter(type(fact).__name__)
            .dump_json(fact, exclude=IN_COLUMNS, exclude_defaults=True)
            .decode(),
        }
        for fact in facts
    ]
    if rows:
        db.execute(sql.insert(FACT), rows)


def now() -> datetime:
    """The time in UTC and with no zone, as nbgrader keeps its times."""
    return datetime.now(UTC).replace(tzinfo=None)


@cache
def _adapter(kind: str) -> TypeAdapter[Fact]:
    return TypeAdapter(KINDS[kind])
