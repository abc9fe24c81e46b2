"""Migrates every assignment of a course. The caller commits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sql
from pydantic import TypeAdapter
from sqlalchemy.orm import Session

from perclib.course.folder import Course
from perclib.gradebook.backups import backup_folder, copy_database
from perclib.gradebook.book import Gradebook
from perclib.gradebook.cells import cell_path
from perclib.gradebook.database import CannotWrite
from perclib.gradebook.facts import Fact, RubricVersion, Run
from perclib.gradebook.location import database_file
from perclib.gradebook.marks import by_work
from perclib.gradebook.migration import old_marks, old_runs, old_stores
from perclib.gradebook.migration.ledgers import collected_facts
from perclib.gradebook.nbgrader_tables import rows
from perclib.gradebook.rubrics import Rubric
from perclib.gradebook.store import append_facts
from perclib.terminal import warn


def to_facts(course: Course, db: Session, is_copy: bool) -> None:
    graded = sorted(rows.assignments_with_work(db))
    if graded and not is_copy:
        _back_up(course)
    for assignment in sorted({*course.assignments(), *graded}):
        append_facts(db, assignment, list(collected_facts(course, assignment)))
    tables = old_stores.old_tables(db)
    for assignment in graded:
        _migrate_marks(Gradebook(course, db, assignment), tables)
    for table in tables.values():
        table.drop(db.connection())


def _back_up(course: Course) -> None:
    if not (file := database_file(course)):
        return
    copy = backup_folder(course) / "before-format-3" / file.name
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy_database(file, copy)
    except OSError as error:
        raise CannotWrite(f"The gradebook needs a backup before its upgrade: {error}.") from error
    warn(f"Upgrading the gradebook. It is kept as it was in {copy}.")


def _migrate_marks(book: Gradebook, tables: dict[str, sql.Table]) -> None:
    course, db, assignment = book.course, book.db, book.assignment
    reviews, history, entries, rubrics, bases = (
        old_stores.rows_by_student(db, tables.get(name), assignment)
        for name in ("review", "history", "hand_mark", "rubric", "basis")
    )
    grades, comments = (
        rows.cell_rows(db, table, assignment, None) for table in (rows.GRADE, rows.COMMENT)
    )
    book.take_in_folders(book.in_folders(None), graded=grades.keys())
    set_aside = old_stores.set_aside(course, assignment)
    records = {student: old_stores.read_record(course, assignment, student) for student in grades}
    facts: list[Fact] = [*_rubric_versions(rubrics[""])]
    columns = {}
    for student, record in sorted(records.items()):
        if not (latest := old_runs.latest_runs(book, grades[student], record)):
            continue
        runs = [*old_runs.with_earlier_runs(latest[0], history[student], book.rules.never_lower)]
        now = _columns([*grades[student], *comments[student]], history[student], reviews[student])
        for path in set_aside[student].keys() - now.keys():
            now[path] = set_aside[student][path] | {
                "work": _last_with(path, runs, history[student])
            }
        columns[student] = now
        marks = list(old_marks.hand_marks(runs, book.rules.cells, entries[student], now))
        dated = [*runs, *(mark for mark in marks if mark.at)]
        facts += sorted(dated, key=lambda fact: fact.at or datetime.min)
        facts += [*(mark for mark in marks if not mark.at), *latest[1:]]
    append_facts(db, assignment, facts)
    book.read_new_facts()

    for student, found in by_work(book.results()).items():
        now, record = columns.get(student, {}), records.get(student)
        decided = [*old_marks.decisions(found, reviews[student], now)]
        if record and student not in bases:
            decided += old_marks.format_1_reviews(found, record, now)
        append_facts(db, assignment, decided)
    book.read_new_facts()
    for student, now in columns.items():
        append_facts(db, assignment, [*old_marks.earlier_marks(book.work(student), now)])
    book.read_new_facts()
    book.write_tables(None)


def _rubric_versions(found: Sequence[Any]) -> Iterator[RubricVersion]:
    adapter = TypeAdapter(Rubric)
    for row in found:
        path, rubric = cell_path(row.notebook, row.cell), adapter.validate_json(row.rubric)
        yield RubricVersion(cell=path, rubric=rubric, by=row.marker, at=row.at)


def _columns(
    in_nbgrader: Sequence[Any], history: Sequence[Any], reviews: Sequence[Any]
) -> dict[str, dict[str, Any]]:
    """nbgrader's columns by cell, with the points that each mark by hand was given out of."""
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in in_nbgrader:
        path = cell_path(row.notebook, row.cell)
        found[path] = {**row._mapping} | found[path]
    for row in history[-1:]:
        for path in row.marks["cells"].keys() & found.keys():
            found[path]["points"] = row.marks["cells"][path][-1]
    for row in reviews:
        if row.kind == "points" and row.about and not row.cleared_at:
            found[cell_path(row.notebook, row.cell)]["points"] = float(row.about)
    return found


def _last_with(path: str, runs: Sequence[Run], history: Sequence[Any]) -> str:
    """The work that was there when this cell was last in the assignment."""
    had = [row.marks["basis"]["submission"] for row in history if path in row.marks["cells"]]
    is_earlier = had and had[-1] != history[-1].marks["basis"]["submission"]
    return had[-1] if is_earlier else runs[-1].work
