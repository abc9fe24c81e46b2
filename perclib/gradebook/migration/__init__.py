"""Turns what formats 1 and 2 stored into facts, once. Nothing else knows those formats."""

import sqlalchemy as sql
from sqlalchemy.orm import Session

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.store import TABLES

FORMAT = 3
STORED_FORMAT = sql.Table("perclib_format", TABLES, sql.Column("format", sql.Integer))


def migrate(course: Course, db: Session, is_copy: bool) -> None:
    """Upgrade the gradebook if need be: in one transaction, after a backup. Old files stay."""
    if db.scalar(sql.select(STORED_FORMAT)) is None:
        db.execute(sql.delete(STORED_FORMAT).where(sql.false()))  # waits for another at it
        if db.scalar(sql.select(STORED_FORMAT)) is None:
            from perclib.gradebook.migration.to_facts import to_facts

            to_facts(course, db, is_copy)
            db.execute(sql.insert(STORED_FORMAT).values(format=FORMAT))
        db.commit()
    if db.scalar(sql.select(STORED_FORMAT)) != FORMAT:
        raise CourseError("This gradebook was written by a newer perclib. Upgrade to read it.")
