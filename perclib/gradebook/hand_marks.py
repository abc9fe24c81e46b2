"""Marks given by people: who gave each, when, and with which items of the rubric.

nbgrader's own columns hold the mark and the comment, and have the last word. Two tables of ours,
which nbgrader ignores, keep every version of each mark and rubric. Writes are short transactions
outside `sole_writer`, so that marking goes on while `perclib grade` runs.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import sqlalchemy as sql
from nbgrader import api

from perclib.errors import CourseError
from perclib.gradebook.grade_rows import COMMENT, GRADE, SUBMISSION, SUBMITTED
from perclib.gradebook.reviews import Reviews
from perclib.gradebook.rubrics import Item, Rubric
from perclib.gradebook.tables import ENTRIES, REVIEW, RUBRICS, now

ELSEWHERE = "the formgrader"  # stands for the marker of a mark that has no entry of ours
CHANGED = "This work has changed since it was marked by hand."


class MarkedCell(NamedTuple):
    notebook: str
    cell: str  # the grade_id that has the mark
    commented: str  # the grade_id that has the comment: for a test, the answer above it


class Choice(NamedTuple):
    """What a marker enters."""

    items: tuple[int, ...] = ()
    typed: float | None = None  # wins over the items
    comment: str = ""
    query: str = ""  # a question for the instructor, which is kept as a review
    again: bool = False  # the work, or its points, have changed since the mark was given


class Save(NamedTuple):
    """Who saves. A browser tab numbers its saves, so that none clashes with its own earlier one."""

    marker: str
    tab: str = ""
    step: int = 0


class HandMark(NamedTuple):
    submission: str  # nbgrader's id, which does not tell who the student is
    auto_score: float | None
    score: float | None
    choice: Choice
    edit: Save  # with no marker, if nobody has entered anything
    at: datetime | None  # UTC
    work: str  # a digest of the answer that was marked, if known
    version: str
    entry: int | None  # its row of ENTRIES, unless the formgrader has changed the mark since
    rows: tuple[str, str | None]  # of GRADE and COMMENT
    in_review: bool


class Clash(CourseError):
    """Somebody else has changed these marks since the marker last saw them."""

    def __init__(self, theirs: dict[str, HandMark]) -> None:
        super().__init__("This mark was changed while you had it open.")
        self.theirs = theirs


class HandMarks:
    """One assignment's. Every call reads the database, so a change made elsewhere shows at once."""

    def __init__(self, gradebook: api.Gradebook, assignment: str) -> None:
        self._db, self._assignment = gradebook.db, assignment
        self._reviews = Reviews(gradebook, assignment)
        self._marks_query = cache(self._build_marks_query)

    def students(self) -> dict[str, str]:
        """By the id of their submission."""
        return dict(self._db.execute(self._submissions(*SUBMISSION.c["id", "student_id"])).all())

    def name(self, student: str) -> str:
        names = sql.select(*api.Student.__table__.c["first_name", "last_name"]).filter_by(
            id=student
        )
        return " ".join(filter(None, self._db.execute(names).one()))

    def is_flagged(self, student: str) -> bool:
        """With the formgrader's flag."""
        return bool(self._db.scalars(sql.select(SUBMITTED.c.id).where(*self._flags(student))).all())

    def unflag(self, student: str) -> None:
        with self.writing():
            self._db.execute(sql.update(SUBMITTED).where(*self._flags(student)), {"flagged": False})

    def marks(
        self, place: MarkedCell, students: Collection[str] | None = None
    ) -> dict[str, HandMark]:
        """By student: everyone who has a submission in the gradebook, or those named."""
        query = self._marks_query(place)
        if students is not None:
            query = query.where(SUBMISSION.c.student_id.in_(list(students)))
        reviews, rows = self._open_reviews(place), self._db.execute(query).all()
        own_comment = place.cell == place.commented
        return {
            row[0]: _hand_mark(row[1:], tuple(reviews.get(row[0], ())), own_comment) for row in rows
        }

    def rubric(self, place: MarkedCell) -> Rubric:
        versions = sql.select(RUBRICS.c.rubric).filter_by(**self._key(place))
        text = self._db.scalar(versions.order_by(RUBRICS.c.id.desc()).limit(1))
        return Rubric.from_json(text) if text else Rubric(0.0, from_full=True)

    def save(
        self,
        place: MarkedCell,
        seen: Mapping[str, tuple[str, str]],
        choice: Choice,
        edit: Save,
        changed: Collection[str] = (),
    ) -> None:
        """Mark all of `seen` or none. For each student it gives the version and the work seen.

        Those whose work has `changed` since then get the mark, and wait to be marked again.
        """
        with self.writing():
            rubric, marks = self.rubric(place), self.marks(place, seen)
            if len(rubric.chosen(choice.items)) != len(choice.items):
                raise CourseError("An item that you chose has been taken out of the rubric.")
            if len(marks) != len(seen):
                raise CourseError("This answer is no longer in the gradebook.")
            for mark in marks.values():
                _refuse_unfit(choice, mark, rubric.max_score)
            own = {s for s, mark in marks.items() if edit.tab and mark.edit.tab == edit.tab}
            if theirs := {
                s: m for s, m in marks.items() if s not in own and m.version != seen[s][0]
            }:
                raise Clash(theirs)
            score = rubric.score(choice.items) if choice.typed is None else choice.typed
            for student, mark in marks.items():
                # Otherwise it was sent twice, or overtaken by a later save.
                if student not in own or mark.edit.step < edit.step:
                    self._write(place, student, mark, choice, score, seen[student][1], edit)
                    again = score is not None and (choice.again or student in changed)
                    settled = choice._replace(again=again)
                    self._settle(place, student, mark, settled, score, edit.marker)

    def declare(self, place: MarkedCell, source: Rubric) -> int:
        """Bring the rubric up to date with the source. Returns how many marks that changes."""
        with self.writing():
            old = self.rubric(place)
            if old.is_up_to_date(source):
                return 0
            if old.from_full != source.from_full:
                # Items that counted one way mean nothing the other way, so their marks are fixed.
                for mark in self.marks(place).values():
                    if mark.choice.items:
                        entry = sql.update(ENTRIES).filter_by(id=mark.entry)
                        self._db.execute(entry.values(item_ids="[]", typed=mark.score))
                old = replace(old, items=(), declared=())
            marks = self.marks(place)
            new = old.following(source, {i for m in marks.values() for i in m.choice.items})
            return self._put_rubric(place, new, marks, "the source")

    def change_rubric(
        self, place: MarkedCell, change: Callable[[Rubric], Rubric], marker: str
    ) -> int:
        """Returns how many marks change with it."""
        with self.writing():
            new, marks = change(self.rubric(place)), self.marks(place)
            if lost := sum(
                len(new.chosen(mark.choice.items)) != len(mark.choice.items)
                for mark in marks.values()
            ):
                raise CourseError(f"This item cannot go while marks use it (now: {lost}).")
            return self._put_rubric(place, new, marks, marker)

    @contextmanager
    def writing(self) -> Iterator[Reviews]:
        """One transaction."""
        try:
            # As a write, this also takes the database's lock before anything is compared.
            self._reviews.notice_resolved()
            yield self._reviews
            self._db.commit()
        finally:
            self._db.rollback()

    def _build_marks_query(self, place: MarkedCell) -> Any:
        earlier = ENTRIES.alias()
        latest = (
            sql.select(sql.func.max(earlier.c.id))
            .filter_by(**self._key(place), student=SUBMISSION.c.student_id)
            .correlate(SUBMISSION)
        )
        commented = COMMENT.c.cell_id.in_(self._ids(place, place.commented))
        return (
            sql.select(
                *SUBMISSION.c["student_id", "id"],
                *GRADE.c["id", "auto_score", "manual_score"],
                *COMMENT.c["id", "manual_comment"],
                *ENTRIES.c["id", "score", "comment", "item_ids", "typed", "work", "at"],
                *ENTRIES.c["marker", "tab", "step"],
            )
            .select_from(GRADE)
            .join(SUBMITTED, SUBMITTED.c.id == GRADE.c.notebook_id)
            .join(SUBMISSION, SUBMISSION.c.id == SUBMITTED.c.assignment_id)
            .outerjoin(COMMENT, commented & (COMMENT.c.notebook_id == SUBMITTED.c.id))
            .outerjoin(ENTRIES, ENTRIES.c.id == latest.scalar_subquery())
            .where(GRADE.c.cell_id.in_(self._ids(place, place.cell)))
        )

    def _submissions(self, *columns: Any) -> Any:
        ours = sql.select(api.Assignment.__table__.c.id).filter_by(name=self._assignment)
        return sql.select(*columns).where(SUBMISSION.c.assignment_id.in_(ours))

    def _flags(self, student: str) -> tuple[Any, ...]:
        theirs = self._submissions(SUBMISSION.c.id).filter_by(student_id=student)
        return SUBMITTED.c.assignment_id.in_(theirs), SUBMITTED.c.flagged

    def _ids(self, place: MarkedCell, name: str) -> Any:
        cell, notebook = api.BaseCell.__table__, api.Notebook.__table__
        assignment = api.Assignment.__table__
        return sql.select(cell.c.id).where(
            cell.c.name == name,
            cell.c.notebook_id == notebook.c.id,
            notebook.c.name == place.notebook,
            notebook.c.assignment_id == assignment.c.id,
            assignment.c.name == self._assignment,
        )

    def _key(self, place: MarkedCell) -> dict[str, str]:
        return {"assignment": self._assignment, "notebook": place.notebook, "cell": place.cell}

    def _open_reviews(self, place: MarkedCell) -> dict[str, list[Any]]:
        found = defaultdict(list)
        query = sql.select(*REVIEW.c["student", "id", "kind", "reason"])
        for review in self._db.execute(query.filter_by(**self._key(place), cleared_at=None)):
            found[review.student].append(review)
        return found

    def _write(
        self,
        place: MarkedCell,
        student: str,
        old: HandMark,
        choice: Choice,
        score: float | None,
        work: str,
        edit: Save,
    ) -> None:
        grade, comment = old.rows
        waits = score is None and old.auto_score is None
        self._db.execute(
            sql.update(GRADE).filter_by(id=grade),
            {"manual_score": score, "needs_manual_grade": waits},
        )
        self._db.execute(
            sql.update(COMMENT).filter_by(id=comment), {"manual_comment": choice.comment or None}
        )
        entry = self._key(place) | {"student": student, "at": now()}
        if old.edit.marker and not old.edit.tab:
            # What the formgrader held is kept too, so that no version of a mark is ever lost.
            replaced = {"marker": ELSEWHERE, "score": old.score, "comment": old.choice.comment}
            self._db.execute(sql.insert(ENTRIES), entry | replaced)
        entered = {"typed": choice.typed, "comment": choice.comment}
        marked = {"item_ids": json.dumps(choice.items), "score": score, "work": work}
        self._db.execute(sql.insert(ENTRIES), entry | edit._asdict() | entered | marked)

    def _settle(
        self,
        place: MarkedCell,
        student: str,
        old: HandMark,
        new: Choice,
        score: float | None,
        by: str,
    ) -> None:
        """Keep the reviews of this mark in step with it."""
        where = place.notebook, place.cell
        if new.query != old.choice.query:
            for review in self._open_reviews(place)[student]:
                if review.kind == "asked":
                    self._reviews.clear(review.id, by)
            if new.query:
                self._reviews.add(student, new.query, *where, kind="asked")
        if new.again and not old.choice.again:
            self._reviews.add(student, CHANGED, *where, kind="work")
        if old.in_review and not new.again and (old.choice.again or score is not None):
            self._reviews.marked(student, *where, by)
        # A review of the whole submission may have its flag on this very mark.
        self._reviews.flag(student)

    def _put_rubric(
        self, place: MarkedCell, new: Rubric, marks: dict[str, HandMark], by: str
    ) -> int:
        version = {"marker": by, "at": now(), "rubric": new.to_json()}
        self._db.execute(sql.insert(RUBRICS), self._key(place) | version)
        reviewed, changed = {review.student for review in self._reviews.open()}, 0
        for student, mark in marks.items():
            if mark.choice.typed is None and (score := new.score(mark.choice.items)) != mark.score:
                grade, entry = sql.update(GRADE), sql.update(ENTRIES)
                self._db.execute(grade.filter_by(id=mark.rows[0]), {"manual_score": score})
                self._db.execute(entry.filter_by(id=mark.entry), {"score": score})
                changed += 1
                if student in reviewed:
                    self._reviews.flag(student)  # or the new mark would pass for a resolution
        return changed


def _refuse_unfit(choice: Choice, old: HandMark, max_score: float) -> None:
    """The formgrader takes any number, and what it has stored may stay."""
    if choice.typed not in (None, old.choice.typed) and not 0 <= (choice.typed or 0) <= max_score:
        raise CourseError(f"A mark must be a number from 0 to {max_score:g}.")
    if choice.comment and not old.rows[1]:
        raise CourseError("This test has no answer cell, so nbgrader has no place for a comment.")


@lru_cache(maxsize=2**13)  # every next answer reads the whole class, of which little has changed
def _hand_mark(row: tuple[Any, ...], reviews: tuple[Any, ...], own_comment: bool) -> HandMark:
    submission, grade_row, auto, score, comment_row, comment = row[:6]
    entry, our_score, our_comment, items, typed, work, at, marker, tab, step = row[6:]
    comment = comment or ""
    query = next((review.reason for review in reviews if review.kind == "asked"), "")
    again = score is not None and any(review.kind in ("work", "points") for review in reviews)
    is_ours = entry is not None and our_score == score
    version = f"{entry}-{'' if is_ours else score}-{crc32(comment.encode())}"
    if is_ours:
        choice = Choice(tuple(json.loads(items)), typed, comment, query, again)
        edit = Save(marker, tab, step) if comment == our_comment else Save(marker)
    else:
        choice = Choice((), score, comment, query, again)
        # Tests that follow one answer share its comment, which may have come with another's mark.
        edit = Save(ELSEWHERE if entry or (comment and own_comment) or score is not None else "")
        entry, work, at = None, "", None
    rows = grade_row, comment_row
    return HandMark(
        submission, auto, score, choice, edit, at, work, version, entry, rows, bool(reviews)
    )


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
    store, found = HandMarks(gradebook, assignment), {}
    cells = sql.select(*ENTRIES.c["notebook", "cell"]).filter_by(assignment=assignment).distinct()
    for notebook, cell in gradebook.db.execute(cells).all():
        place = MarkedCell(notebook, cell, cell)
        rubric = store.rubric(place)
        for student, mark in store.marks(place).items():
            if mark.entry and mark.score is not None:
                items = mark.choice.items
                found[student, notebook, cell] = RubricMark(
                    rubric.chosen(items), rubric.costly(items), mark.edit.marker, mark.at
                )
    return found
