"""Migrates every assignment of a course."""

from sqlalchemy.orm import Session

from perclib.course.folder import Course
from perclib.gradebook.migration.ledgers import collected_facts
from perclib.gradebook.store import append_facts


def to_facts(course: Course, db: Session, is_copy: bool) -> None:
    for assignment in course.assignments():
        append_facts(db, assignment, list(collected_facts(course, assignment)))
