"""The file that Canvas's gradebook exports, and imports again."""

import re

from perclib.errors import CourseError
from perclib.lms.sheets import Sheet, assignments_column
from perclib.students.identity import Person, words
from perclib.students.table import Row, Table, simplified

POINTS_POSSIBLE = "pointspossible"
ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*[(（](?P<id>\d+)[)）]", re.DOTALL)
WHO = "student lastname firstname id sisuserid sisloginid integrationid rootaccount section"
# Excused, or not set this work. A mark in their place would change what Canvas counts.
UNTOUCHABLE = ("ex", "n/a")


def is_one(table: Table) -> bool:
    return table.column("SIS Login ID") is not None or _points_possible(table) is not None


def is_the_test_student(person: Person) -> bool:
    """Student View makes one. In any language it has no SIS id, and a hash for a login."""
    hashed = re.fullmatch(r"[0-9a-f]{40}", person.ids.get("login", ""))
    return sorted(words(person.name)) == ["student", "test"] or bool(
        hashed and "sis" not in person.ids
    )


def sheet(table: Table, assignment: str, heading: str | None) -> Sheet:
    """Only one assignment is kept, since Canvas takes each stale cell of another as a change."""
    if (maxima := _points_possible(table)) is None:
        raise CourseError(f"{table.path.name} has no Points Possible row, as Canvas's export has.")
    headings = table.headings.texts
    titles = {i: parts for i, text in enumerate(headings) if (parts := ASSIGNMENT.fullmatch(text))}
    marks = assignments_column(table, titles, heading or assignment)
    who = [i for i, text in enumerate(headings) if simplified(text) in WHO.split()]
    kept = sorted({*who, marks, [*map(simplified, maxima.texts)].index(POINTS_POSSIBLE)})
    return Sheet(marks, lambda _: maxima[marks], UNTOUCHABLE, kept=kept)


def _points_possible(table: Table) -> Row | None:
    rows = (row for row in table.rows if POINTS_POSSIBLE in map(simplified, row.texts))
    return next(rows, None)
