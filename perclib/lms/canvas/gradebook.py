"""The file that Canvas's gradebook exports, and imports again."""

import re

from perclib.errors import CourseError
from perclib.lms.roster import Listed, columns_of, students_in
from perclib.lms.sheets import Sheet, assignments_column
from perclib.students.identity import Person, words
from perclib.students.table import Row, Table, simplified

TEMPLATE_MENU = "Grades > Export"
POINTS_POSSIBLE = "pointspossible"
ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*[(（](?P<id>\d+)[)）]", re.DOTALL)
WHO = "student lastname firstname id sisuserid sisloginid integrationid rootaccount section"
# Excused, or not set this work. A mark in their place would change what Canvas counts.
UNTOUCHABLE = ("ex", "n/a")


def roster(table: Table) -> list[Listed] | None:
    maxima = _points_possible(table)
    if table.column("SIS Login ID") is None and maxima is None:
        return None
    columns = columns_of(table)
    if "id" in columns:
        columns["lms_user"] = columns.pop("id")
    return [
        student
        for student in students_in(table, columns)
        if student.row is not maxima and not _is_the_test_student(student)
    ]


def _is_the_test_student(person: Person) -> bool:
    """Whether Student View made this row: it has no SIS id, and a hash for a login."""
    hashed = re.fullmatch(r"[0-9a-f]{40}", person.ids.get("login", ""))
    return sorted(words(person.name)) == ["student", "test"] or bool(
        hashed and "sis" not in person.ids
    )


def sheet(table: Table, assignment: str, heading: str | None) -> Sheet:
    """Where the marks go. Only new ones are kept: Canvas takes any stale cell as a change."""
    if (maxima := _points_possible(table)) is None:
        raise CourseError(f"{table.path.name} has no Points Possible row, as Canvas's export has.")
    headings = table.headings.texts
    titles = {i: parts for i, text in enumerate(headings) if (parts := ASSIGNMENT.fullmatch(text))}
    marks = assignments_column(table, titles, heading or assignment)
    who = [i for i, text in enumerate(headings) if simplified(text) in WHO.split()]
    kept = sorted({*who, marks, [*map(simplified, maxima.texts)].index(POINTS_POSSIBLE)})
    return Sheet(marks, lambda _: maxima[marks], UNTOUCHABLE, kept=kept, only_marked_rows=True)


def _points_possible(table: Table) -> Row | None:
    rows = (row for row in table.rows if POINTS_POSSIBLE in map(simplified, row.texts))
    return next(rows, None)
