"""extensions.csv: for a student and an assignment, a later due date or a length of time."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from dateutil import parser

from perclib.course.folder import Course
from perclib.gradebook.special_cases import NUMBER, WHOLE_TERM, special_cases
from perclib.students.table import Row, Table

UNTIL = ("until", "due", "due date", "new due date", "deadline", "extension")
LENGTH = re.compile(rf"\+?\s*({NUMBER})\s*(d|h)(?:ays?|ours?)?", re.IGNORECASE)
# Spreadsheets rewrite a date in their user's way.
RESPELT = re.compile(
    r"(?=.*\d{4})(?!\d{4}-)(?:\w+\W+){3,4}\d\d?(?::\d\d){1,2}\s*(?:[AP]M)?", re.IGNORECASE
)

Extension = datetime | timedelta


def read_extensions(
    course: Course, moment: Callable[[str], datetime]
) -> list[tuple[str, str, Extension]]:
    def value(table: Table, row: Row, assignment: str) -> Extension:
        extension = _extension(table, row, moment)
        if assignment == WHOLE_TERM and isinstance(extension, datetime):
            raise ValueError("a date needs its assignment. For the whole term, give days")
        return extension

    return special_cases(course, "extensions.csv", (*UNTIL, "days", "hours"), value)


def _extension(table: Table, row: Row, moment: Callable[[str], datetime]) -> Extension:
    until = row[table.column(*UNTIL)]
    lengths = [
        text if LENGTH.fullmatch(text) else f"{text} {unit}"
        for unit in ("days", "hours")
        if (text := row[table.column(unit)])
    ]
    if bool(until) == bool(lengths):
        raise ValueError("give either a date or a number of days")
    if until and not LENGTH.fullmatch(until):
        return moment(_in_iso(until))
    total = timedelta()
    for text in lengths or [until]:
        if not (parts := LENGTH.fullmatch(text)):
            raise ValueError(f"{text!r} is not a length of time such as 2 days")
        unit = timedelta(days=1) if parts[2].lower() == "d" else timedelta(hours=1)
        total += float(parts[1].replace(",", ".")) * unit
    return total


def _in_iso(text: str) -> str:
    """As it is, unless it can be read in just one way."""
    if RESPELT.fullmatch(text):
        orders = {True} if re.match(r"\d\d?\.", text) else {False, not text[:4].isdecimal()}
        with suppress(ValueError, OverflowError):
            (only,) = {parser.parse(text, dayfirst=order) for order in orders}
            return str(only)
    return text
