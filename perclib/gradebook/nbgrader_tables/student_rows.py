"""Reads nbgrader's own list of students, and enters the class into it."""

from collections.abc import Iterable, Iterator

import sqlalchemy as sql
from sqlalchemy.orm import Session

from perclib.gradebook.facts import Enrolment
from perclib.gradebook.nbgrader_tables.rows import STUDENT
from perclib.students.identity import Kind


def listed_students(db: Session) -> Iterator[Enrolment]:
    for row in db.execute(sql.select(STUDENT)):
        given: dict[Kind, str] = {"id": row.id, "email": row.email, "login": row.lms_user_id}
        name = " ".join(filter(None, (row.first_name, row.last_name)))
        ids = {kind: text for kind, text in given.items() if text}
        yield Enrolment(name, ids, enrolled=bool(name), student=row.id)


def enter_students(db: Session, entries: Iterable[Enrolment]) -> None:
    """Add students, so that the formgrader shows names. A name that the instructor gave stays."""
    for entry in entries:
        row = db.execute(sql.select(STUDENT).filter_by(id=entry.student)).mappings().first()
        old = dict(row or dict.fromkeys(STUDENT.c.keys()))
        new = old | {
            "id": entry.student,
            "email": old["email"] or entry.ids.get("email"),
            "lms_user_id": old["lms_user_id"] or entry.ids.get("lms_user"),
        }
        # A name from a download is often squashed, and gives way to a roster's.
        unnamed = not old["first_name"] and (entry.enrolled or not old["last_name"])
        if unnamed and entry.name not in ("", entry.student):
            first, last = _split(entry)
            new |= {"first_name": first.strip() or None, "last_name": last.strip()}
        if new != old:
            change = sql.update(STUDENT).filter_by(id=entry.student) if row else sql.insert(STUDENT)
            db.execute(change.values(new))


def _split(entry: Enrolment) -> tuple[str, str]:
    if entry.is_group:
        return "", entry.name
    if "," in entry.name:
        last, _, first = entry.name.partition(",")
    else:
        first, _, last = entry.name.rpartition(" ")
    return first, last
