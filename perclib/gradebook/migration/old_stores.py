"""Reads where formats 1 and 2 kept marks: five tables, a record a submission, a set-aside file."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sql
from pydantic import TypeAdapter
from sqlalchemy.orm import Session

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.cells import cell_path
from perclib.gradebook.facts import NotebookResult, TestResult, grouped

TABLES = [f"perclib_{name}" for name in ("review", "history", "basis", "hand_mark", "rubric")]


@dataclass(frozen=True)
class Record:
    """What grading-record.json held for one submission."""

    status: str
    notes: list[str]
    review: list[str]
    tests: list[TestResult]
    runs: dict[str, NotebookResult]
    fingerprints: dict[str, str] = field(default_factory=dict)


def read_record(course: Course, assignment: str, student: str) -> Record | None:
    """The record, or None if plain nbgrader graded the work. A damaged one costs no mark."""
    with suppress(OSError, ValueError):
        file = course.path("autograded", student, assignment, "grading-record.json")
        return TypeAdapter(Record).validate_json(file.read_bytes())
    return None


def old_tables(db: Session) -> dict[str, sql.Table]:
    """Format 2's tables, by name. Format 1 has none."""
    found = sql.MetaData()
    found.reflect(db.connection(), only=lambda name, _: name in TABLES)
    return {name.removeprefix("perclib_"): table for name, table in found.tables.items()}


def rows_by_student(db: Session, table: sql.Table | None, assignment: str) -> dict[str, list[Any]]:
    """One assignment's rows, the oldest first. Rubrics belong to the student ""."""
    if table is None:
        return grouped([])
    query = sql.select(table).filter_by(assignment=assignment).order_by(*table.primary_key)
    return grouped((getattr(row, "student", ""), row) for row in db.execute(query))


def set_aside(course: Course, assignment: str) -> dict[str, dict[str, dict[str, Any]]]:
    """By student and cell, nbgrader's columns for the cells that had left source/."""
    found: dict[str, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    if (file := course.private / f"set-aside-{assignment}.json").is_file():
        try:
            cells = json.loads(file.read_bytes())["cells"]
        except (ValueError, KeyError) as error:
            raise CourseError(f"{file} is damaged. Restore it from a backup.") from error
        for key, students in cells.items():
            for student, columns in students.items():
                found[student][cell_path(*key.split("/")[:2])] |= columns
    return found
