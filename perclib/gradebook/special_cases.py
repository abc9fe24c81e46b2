"""The tables in a course folder that treat single students apart. They are kept out of git."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.students.table import Row, Table, read_table, simplified

Value = TypeVar("Value")

WHOLE_TERM = "*"
# Three decimals could be thousands. A spreadsheet may write 2 as 2.00E+00.
NUMBER = r"\d{1,6}(?:[.,]\d\d?)?(?:[Ee][+-]0[0-2])?"
WHO = (
    *("id", "student id", "login", "username", "sis user id", "sis login id", "student number"),
    *("email", "email address", "student", "name", "full name", "group"),
)
WHICH = ("assignment", "lesson", "homework")


def special_cases(
    course: Course, name: str, headings: Sequence[str], value: Callable[[Table, Row, str], Value]
) -> list[tuple[str, str, Value]]:
    """For each row: its assignment or WHOLE_TERM, whom it names, and what `value` reads in it."""
    if not (course.root / name).is_file():
        return []
    known = set(map(simplified, (*WHO, *WHICH, *headings)))
    table = read_table(course.root / name, known.__contains__, may_be_empty=True)
    who = [column for heading in WHO if (column := table.column(heading)) is not None]
    if table.headings.texts and (not who or table.column(*headings) is None):
        raise CourseError(
            f"{name} needs the headings student, assignment and {headings[0]}, or another name. "
            f"Line {table.headings.line} has: {', '.join(table.headings.texts)}."
        )
    assignments = dict.fromkeys(("", "all", WHOLE_TERM), WHOLE_TERM)
    assignments |= {assignment.casefold(): assignment for assignment in course.assignments()}
    cases = []
    for row in table.rows:
        which, student = row[table.column(*WHICH)], next(filter(None, (row[i] for i in who)), "")
        try:
            if any(row.texts[len(table.headings.texts) :]):
                raise ValueError("it has more cells than there are headings")
            if not student:
                raise ValueError("it names no student")
            if not (assignment := assignments.get(which.casefold())):
                raise ValueError(f"this course has no assignment {which!r}")
            cases.append((assignment, student, value(table, row, assignment)))
        except ValueError as error:
            raise table.error(row, f"{error}.") from error
    return cases
