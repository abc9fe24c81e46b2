"""The tables in a course folder that treat single students apart. They are kept out of git."""

from collections.abc import Callable, Sequence
from pathlib import Path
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
WHICH = ("assignment", "assignment name", "lesson", "homework", "hw", "lab", "task", "problem set")
REMARKS = ("reason", "note", "notes", "comment", "comments", "remark", "granted by", "approved by")
SAVED_TOGETHER = 60  # seconds; a workbook that is newer by more has changes that its CSV lacks
TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def special_cases(
    course: Course, name: str, headings: Sequence[str], value: Callable[[Table, Row, str], Value]
) -> list[tuple[str, str, Value]]:
    """For each row: its assignment or WHOLE_TERM, whom it names, and what `value` reads in it."""
    if not (path := _the_file(course, name)):
        return []
    known = set(map(simplified, (*WHO, *WHICH, *REMARKS, *headings)))
    table = read_table(path, known.__contains__, may_be_empty=True)
    who = [column for heading in WHO if (column := table.column(heading)) is not None]
    if table.headings.texts and (not who or table.column(*headings) is None):
        raise CourseError(
            f"{path.name} needs the headings student, assignment and {headings[0]}. "
            f"Line {table.headings.line} has: {', '.join(table.headings.texts)}."
        )
    assignments = dict.fromkeys(("", "all", WHOLE_TERM), WHOLE_TERM)
    assignments |= {assignment.casefold(): assignment for assignment in course.assignments()}
    column, cases = _assignments_column(table, known, course.assignments()), []
    for row in table.rows:
        which, student = row[column], next(filter(None, (row[i] for i in who)), "")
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


def _the_file(course: Course, name: str) -> Path | None:
    """In any letter case. One that a spreadsheet has saved in its own format is not passed over."""
    names = {f"{stem}{suffix}" for stem in (name, Path(name).stem) for suffix in TABLES}
    found = sorted(path for path in course.root.iterdir() if path.name.casefold() in names)
    texts = [path for path in found if path.suffix.casefold() in (".csv", ".tsv")]
    if texts[1:]:
        raise CourseError(f"There are both {texts[0].name} and {texts[1].name}. Keep one.")
    for workbook in (path for path in found if path not in texts):
        if not texts or workbook.stat().st_mtime > texts[0].stat().st_mtime + SAVED_TOGETHER:
            raise CourseError(
                f"{workbook.name} is a workbook, which is not read. Save it as {name} (CSV UTF-8)."
            )
    return texts[0] if texts else None


def _assignments_column(table: Table, known: set[str], assignments: list[str]) -> int | None:
    """Without one each row holds for the whole term, so no column that may be one is ignored."""
    if (column := table.column(*WHICH)) is not None:
        return column
    names = set(map(str.casefold, assignments))
    unknown = [
        i
        for i, heading in enumerate(table.headings.texts)
        if simplified(heading) not in known and any(row[i] for row in table.rows)
    ]
    for column in unknown:
        if any(row[column].casefold() in names for row in table.rows):
            return column
    if unknown:
        raise table.error(
            table.headings,
            f"it is not clear whether the column {table.headings[unknown[0]]!r} names assignments. "
            "Head one column assignment; an empty cell in it means the whole term.",
        )
    return None
