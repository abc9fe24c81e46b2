"""perclib's own tables. They lie in nbgrader's database, which ignores them.

So a mark and what we know about it change in one transaction, and are backed up together. Rows go
by names and have no foreign keys: nbgrader must stay free to delete and remake its own.
"""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Float,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
)

TABLES = MetaData()
NAME = String(128)  # as in nbgrader's tables

REVIEW = Table(
    "perclib_review",
    TABLES,
    Column("id", Integer, primary_key=True),
    Column("assignment", NAME, nullable=False),
    Column("student", NAME, nullable=False),
    Column("kind", NAME, nullable=False),
    Column("reason", Text, nullable=False),
    Column("notebook", NAME, nullable=False),
    Column("cell", NAME, nullable=False),
    Column("about", NAME, nullable=False),  # what the reason was found in: once cleared, for good
    Column("grade", String(32)),  # the row of nbgrader's that is flagged for it
    Column("mark", Float),  # that row's mark by hand, when it was flagged
    Column("raised_at", DateTime, nullable=False),
    Column("cleared_at", DateTime),
    Column("cleared_by", NAME),
    Index("perclib_review_of", "assignment", "student"),
    sqlite_autoincrement=True,  # or a page left open could clear a newer review of the same id
)

# What the automatic marks were made from. The grading record will not do: nbgrader deletes it
# before it grades again.
BASIS = Table(
    "perclib_basis",
    TABLES,
    Column("assignment", NAME, primary_key=True),
    Column("student", NAME, primary_key=True),
    Column("fingerprints", JSON, nullable=False),
)

HISTORY = Table(
    "perclib_history",
    TABLES,
    Column("id", Integer, primary_key=True),
    Column("assignment", NAME, nullable=False),
    Column("student", NAME, nullable=False),
    Column("at", DateTime),  # unknown for marks that were there before any history
    Column("marks", JSON, nullable=False),
    Column("announced", Boolean, nullable=False),
    Index("perclib_history_of", "assignment", "student"),
)


def _versions(name: str, *columns: Column[Any]) -> Table:
    """A table that grows by a row for each change that a marker makes."""
    return Table(
        name,
        TABLES,
        Column("id", Integer, primary_key=True),
        *(Column(key, NAME) for key in ("assignment", "notebook", "cell", "marker")),
        Column("at", DateTime),
        *columns,
    )


RUBRICS = _versions("perclib_rubric", Column("rubric", Text))
ENTRIES = _versions(
    "perclib_hand_mark",
    *(Column(key, NAME) for key in ("student", "work", "tab")),
    *(Column(key, Text) for key in ("item_ids", "comment")),
    *(Column(key, Float) for key in ("typed", "score")),
    Column("step", Integer),
)
Index("perclib_hand_mark_of", *ENTRIES.c["assignment", "notebook", "cell", "student"])


def now() -> datetime:
    """In UTC and with no zone, as nbgrader keeps its times."""
    return datetime.now(UTC).replace(tzinfo=None)
