"""Reads extensions.csv and adjustments.csv, the tables that treat single students apart."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeVar

from dateutil import parser

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.students.table import Row, Table, read_table, simplified

Value = TypeVar("Value")
Extension = datetime | timedelta  # a later due date, or a length of time

WHOLE_TERM = "*"
# Three decimals could be thousands. A spreadsheet may write 2 as 2.00E+00.
NUMBER = r"\d{1,6}(?:[.,]\d\d?)?(?:[Ee][+-]0[0-2])?"
LENGTH = re.compile(rf"\+?\s*({NUMBER})\s*(d|h)(?:ays?|ours?)?", re.IGNORECASE)
# Spreadsheets rewrite a date in their user's way.
RESPELT = re.compile(
    r"(?=.*\d{4})(?!\d{4}-)(?:\w+\W+){3,4}\d\d?(?::\d\d){1,2}\s*(?:[AP]M)?", re.IGNORECASE
)
# The headings that each column may have.
UNTIL = ("until", "due", "due date", "new due date", "deadline", "extension")
POINTS = ("points", "adjustment", "marks")
WHO = (
    *("id", "student id", "login", "username", "sis user id", "sis login id", "student number"),
    *("email", "email address", "student", "name", "full name", "group"),
)
WHICH = ("assignment", "assignment name", "lesson", "homework", "hw", "lab", "task", "problem set")
REMARKS = ("reason", "note", "notes", "comment", "comments", "remark", "granted by", "approved by")
SAVED_TOGETHER = 60  # seconds; a workbook that is newer by more has changes that its CSV lacks
TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def read_adjustments(course: Course) -> list[tuple[str, str, float | None]]:
    """Each row's assignment, whom it names, and the points to add. None excuses them."""

    def points(table: Table, row: Row, assignment: str) -> float | None:
        text = re.sub("[−–—]", "-", row[table.column(*POINTS)].removeprefix("'"))
        if assignment == WHOLE_TERM:
            raise ValueError("an adjustment needs its assignment")
        if text.casefold() in ("excused", "ex"):
            return None
        if re.fullmatch(f"[+-]?{NUMBER}", text):
            return float(text.replace(",", "."))
        raise ValueError(f"{text!r} is not a number of points such as -2.5, or the word excused")

    return _read(course, "adjustments.csv", POINTS, points)


def read_extensions(
    course: Course, read_date: Callable[[str], datetime]
) -> list[tuple[str, str, Extension]]:
    """Each row's assignment or WHOLE_TERM, whom it names, and their extension."""

    def extension(table: Table, row: Row, assignment: str) -> Extension:
        until = row[table.column(*UNTIL)]
        lengths = [
            text if LENGTH.fullmatch(text) else f"{text} {unit}"
            for unit in ("days", "hours")
            if (text := row[table.column(unit)])
        ]
        if bool(until) == bool(lengths):
            raise ValueError("give either a date or a number of days")
        if lengths or LENGTH.fullmatch(until):
            return sum(map(_length, lengths or [until]), timedelta())
        date = read_date(_in_iso(until))
        if assignment == WHOLE_TERM:
            raise ValueError("a date needs its assignment. For the whole term, give days")
        return date

    return _read(course, "extensions.csv", (*UNTIL, "days", "hours"), extension)


def _length(text: str) -> timedelta:
    if not (parts := LENGTH.fullmatch(text)):
        raise ValueError(f"{text!r} is not a length of time such as 2 days")
    unit = timedelta(days=1) if parts[2].lower() == "d" else timedelta(hours=1)
    return float(parts[1].replace(",", ".")) * unit


def _in_iso(text: str) -> str:
    """A spreadsheet's date in ISO form. One that can be read in two ways is left as it is."""
    if RESPELT.fullmatch(text):
        orders = {True} if re.match(r"\d\d?\.", text) else {False, not text[:4].isdecimal()}
        with suppress(ValueError, OverflowError):
            (only,) = {parser.parse(text, dayfirst=order) for order in orders}
            return str(only)
    return text


def _read(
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
    """Find the table, in any letter case. A workbook in its place is refused, not passed over."""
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
    """Find the column of assignments. Without one all rows hold for the term, so doubt raises."""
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
