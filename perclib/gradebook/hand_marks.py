"""Marks given by people: who gave each, when, and with which items of the rubric.

nbgrader's own columns hold the mark and the comment, and have the last word. Two tables of ours,
which nbgrader ignores, keep every version of each mark and rubric. Writes are short transactions
outside `sole_writer`, so that marking goes on while `perclib grade` runs.
"""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple
from zlib import crc32

import sqlalchemy as sql
from nbgrader import api

from perclib.errors import CourseError
from perclib.gradebook.grade_rows import COMMENT, GRADE, SUBMISSION, SUBMITTED
from perclib.gradebook.rubrics import Item, Rubric

ELSEWHERE = "the formgrader"  # stands for the marker of a mark that has no entry of ours
TABLES = sql.MetaData()


def _history(name: str, *columns: sql.Column[Any]) -> sql.Table:
    """A table that grows by a row for each change. Names, not ids: those change with the source."""
    return sql.Table(
        name,
        TABLES,
        sql.Column("id", sql.Integer, primary_key=True),
        *(sql.Column(key, sql.String(128)) for key in ("assignment", "notebook", "cell", "marker")),
        sql.Column("at", sql.DateTime),
        *columns,
    )


RUBRICS = _history("perclib_rubric", sql.Column("rubric", sql.Text))
ENTRIES = _history(
    "perclib_hand_mark",
    *(sql.Column(key, sql.String(128)) for key in ("student", "work", "tab")),
    *(sql.Column(key, sql.Text) for key in ("item_ids", "comment", "query")),
    *(sql.Column(key, sql.Float) for key in ("typed", "score")),
    sql.Column("step", sql.Integer),
)
sql.Index("perclib_latest", *ENTRIES.c["assignment", "notebook", "cell", "student"])


class Place(NamedTuple):
    notebook: str
    cell: str  # the grade_id that has the mark
    commented: str  # the grade_id that has the comment: for a test, the answer above it


class Choice(NamedTuple):
    """What a marker enters."""

    items: tuple[int, ...] = ()
    typed: float | None = None  # wins over the items
    comment: str = ""
    query: str = ""  # a question for the instructor
    again: bool = False  # the work has changed since the mark was given


class Edit(NamedTuple):
    """Who saves. A browser tab numbers its saves, so that none clashes with its own earlier one."""

    marker: str
    tab: str = ""
    step: int = 0


class HandMark(NamedTuple):
    submission: str  # nbgrader's id, which does not tell who the student is
    auto_score: float | None
    score: float | None
    choice: Choice
    edit: Edit  # with no marker, if nobody has entered anything
    at: datetime | None  # UTC
    work: str  # a digest of the answer that was marked, if known
    version: str
    entry: int | None  # its row of ENTRIES, unless the formgrader has changed the mark since
    rows: tuple[str, str | None]  # of GRADE and COMMENT


class Clash(CourseError):
    """Somebody else has changed this since the marker last saw it."""


class HandMarks:
    """One assignment's. Nothing is kept in memory, so a change made elsewhere shows at once."""

    def __init__(self, gradebook: api.Gradebook, assignment: str) -> None:
        self._engine, self._assignment = gradebook.engine, assignment

    def create_tables(self) -> None:
        TABLES.create_all(self._engine)

    def marks(self, place: Place, student: str | None = None) -> dict[str, HandMark]:
        """By student: everyone who has a submission in the gradebook, or that one."""
        with self._engine.connect() as db:
            return self._marks(db, place, None if student is None else [student])

    def rubric(self, place: Place) -> Rubric:
        with self._engine.connect() as db:
            return self._rubric(db, place)

    def save(
        self, place: Place, seen: Mapping[str, tuple[str, str]], choice: Choice, edit: Edit
    ) -> None:
        """Mark all of `seen` or none. For each student it gives the version and the work seen."""
        with self._writing(place) as db:
            rubric, marks = self._rubric(db, place), self._marks(db, place, seen)
            if len(rubric.chosen(choice.items)) != len(choice.items):
                raise Clash("An item that you chose has been taken out of the rubric.")
            score = rubric.score(choice.items) if choice.typed is None else choice.typed
            for student, (version, work) in seen.items():
                if not (mark := marks.get(student)):
                    raise Clash("This answer is no longer in the gradebook.")
                is_own = bool(edit.tab) and mark.edit.tab == edit.tab
                if is_own and mark.edit.step >= edit.step:
                    continue  # sent twice, or overtaken by a later save
                if not is_own and mark.version != version:
                    raise Clash("This mark was changed while you had it open.")
                self._write(db, place, student, mark, choice, score, work, edit)

    def declare(self, place: Place, source: Rubric) -> int:
        """Bring the rubric up to date with the source. Returns how many marks that changes."""
        with self._writing(place) as db:
            old, marks = self._rubric(db, place), self._marks(db, place)
            if old.from_full != source.from_full:
                # Items that counted one way mean nothing the other way, so their marks are fixed.
                for mark in marks.values():
                    if mark.choice.items:
                        entry = sql.update(ENTRIES).filter_by(id=mark.entry)
                        db.execute(entry.values(item_ids="[]", typed=mark.score))
                marks = self._marks(db, place)
                new = replace(old, items=(), declared=()).following(source, ())
            else:
                new = old.following(source, {i for m in marks.values() for i in m.choice.items})
            return self._put_rubric(db, place, new, marks, "the source") if new != old else 0

    def change_rubric(self, place: Place, change: Callable[[Rubric], Rubric], marker: str) -> int:
        """Returns how many marks change with it."""
        with self._writing(place) as db:
            new, marks = change(self._rubric(db, place)), self._marks(db, place)
            if lost := sum(
                len(new.chosen(mark.choice.items)) != len(mark.choice.items)
                for mark in marks.values()
            ):
                raise CourseError(f"This item cannot go while marks use it, and {lost} still do.")
            return self._put_rubric(db, place, new, marks, marker)

    @contextmanager
    def _writing(self, place: Place) -> Iterator[sql.Connection]:
        with self._engine.begin() as db:
            # Changes nothing, but takes the lock before anything is read and compared.
            grades = sql.update(GRADE).where(GRADE.c.cell_id.in_(self._ids(place, place.cell)))
            db.execute(grades.values(auto_score=GRADE.c.auto_score))
            yield db

    def _ids(self, place: Place, name: str) -> Any:
        cell, notebook = api.BaseCell.__table__, api.Notebook.__table__
        assignment = api.Assignment.__table__
        return sql.select(cell.c.id).where(
            cell.c.name == name,
            cell.c.notebook_id == notebook.c.id,
            notebook.c.name == place.notebook,
            notebook.c.assignment_id == assignment.c.id,
            assignment.c.name == self._assignment,
        )

    def _key(self, place: Place) -> dict[str, str]:
        return {"assignment": self._assignment, "notebook": place.notebook, "cell": place.cell}

    def _rubric(self, db: sql.Connection, place: Place) -> Rubric:
        versions = sql.select(RUBRICS.c.rubric).filter_by(**self._key(place))
        text = db.scalar(versions.order_by(RUBRICS.c.id.desc()).limit(1))
        return Rubric.from_json(text) if text else Rubric(0.0, from_full=True)

    def _marks(
        self, db: sql.Connection, place: Place, students: Collection[str] | None = None
    ) -> dict[str, HandMark]:
        earlier = ENTRIES.alias()
        latest = (
            sql.select(sql.func.max(earlier.c.id))
            .filter_by(**self._key(place), student=SUBMISSION.c.student_id)
            .correlate(SUBMISSION)
        )
        commented = COMMENT.c.cell_id.in_(self._ids(place, place.commented))
        query = (
            sql.select(
                *SUBMISSION.c["student_id", "id"],
                *GRADE.c["id", "auto_score", "manual_score", "needs_manual_grade"],
                *COMMENT.c["id", "manual_comment"],
                *ENTRIES.c["id", "score", "comment", "item_ids", "typed", "query", "work", "at"],
                *ENTRIES.c["marker", "tab", "step"],
            )
            .select_from(GRADE)
            .join(SUBMITTED, SUBMITTED.c.id == GRADE.c.notebook_id)
            .join(SUBMISSION, SUBMISSION.c.id == SUBMITTED.c.assignment_id)
            .outerjoin(COMMENT, commented & (COMMENT.c.notebook_id == SUBMITTED.c.id))
            .outerjoin(ENTRIES, ENTRIES.c.id == latest.scalar_subquery())
            .where(GRADE.c.cell_id.in_(self._ids(place, place.cell)))
        )
        if students is not None:
            query = query.where(SUBMISSION.c.student_id.in_(list(students)))
        return {student: _hand_mark(*row) for student, *row in db.execute(query)}

    def _write(
        self,
        db: sql.Connection,
        place: Place,
        student: str,
        old: HandMark,
        choice: Choice,
        score: float | None,
        work: str,
        edit: Edit,
    ) -> None:
        grade, comment = old.rows
        waits = old.auto_score is None if score is None else choice.again
        db.execute(
            sql.update(GRADE).filter_by(id=grade),
            {"manual_score": score, "needs_manual_grade": waits},
        )
        db.execute(
            sql.update(COMMENT).filter_by(id=comment), {"manual_comment": choice.comment or None}
        )
        entry = self._key(place) | {"student": student, "at": _now()}
        if old.entry is None and old.edit.marker:
            # What the formgrader held is kept too, so that no version of a mark is ever lost.
            replaced = {"marker": ELSEWHERE, "typed": old.score, "score": old.score}
            db.execute(sql.insert(ENTRIES), entry | replaced | {"comment": old.choice.comment})
        entered = {"typed": choice.typed, "comment": choice.comment, "query": choice.query}
        marked = {"item_ids": json.dumps(choice.items), "score": score, "work": work}
        db.execute(sql.insert(ENTRIES), entry | edit._asdict() | entered | marked)

    def _put_rubric(
        self, db: sql.Connection, place: Place, new: Rubric, marks: dict[str, HandMark], by: str
    ) -> int:
        version = {"marker": by, "at": _now(), "rubric": new.to_json()}
        db.execute(sql.insert(RUBRICS), self._key(place) | version)
        changed = 0
        for mark in marks.values():
            if mark.choice.typed is None and (score := new.score(mark.choice.items)) != mark.score:
                db.execute(sql.update(GRADE).filter_by(id=mark.rows[0]), {"manual_score": score})
                db.execute(sql.update(ENTRIES).filter_by(id=mark.entry), {"score": score})
                changed += 1
        return changed


def _hand_mark(*row: Any) -> HandMark:
    submission, grade_row, auto, score, waits, comment_row, comment = row[:7]
    entry, our_score, our_comment, items, typed, query, work, at, marker, tab, step = row[7:]
    comment, again = comment or "", bool(waits and score is not None)
    is_ours = entry is not None and our_score == score
    version = f"{entry}-{'' if is_ours else score}-{crc32(comment.encode())}"
    if is_ours:
        choice = Choice(tuple(json.loads(items)), typed, comment, query, again)
        edit = Edit(marker, tab, step) if comment == our_comment else Edit(marker)
    else:
        choice = Choice((), score, comment, "", again)
        edit = Edit(ELSEWHERE if entry or comment or score is not None else "")
        entry, work, at = None, "", None
    rows = grade_row, comment_row
    return HandMark(submission, auto, score, choice, edit, at, work, version, entry, rows)


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class RubricMark:
    applied: list[Item]
    costly: list[Item]
    marker: str
    at: datetime | None


def rubric_marks(
    gradebook: api.Gradebook, assignment: str
) -> dict[tuple[str, str, str], RubricMark]:
    """By student, notebook and grade_id: the marks that were given with `perclib mark`."""
    if not sql.inspect(gradebook.engine).has_table(RUBRICS.name):
        return {}
    store, found = HandMarks(gradebook, assignment), {}
    cells = sql.select(*RUBRICS.c["notebook", "cell"]).filter_by(assignment=assignment).distinct()
    for notebook, cell in gradebook.db.execute(cells).all():
        place = Place(notebook, cell, cell)
        rubric = store.rubric(place)
        for student, mark in store.marks(place).items():
            if mark.entry and mark.score is not None:
                items = mark.choice.items
                found[student, notebook, cell] = RubricMark(
                    rubric.chosen(items), rubric.costly(items), mark.edit.marker, mark.at
                )
    return found
