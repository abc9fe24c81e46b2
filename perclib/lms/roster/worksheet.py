"""What is particular to Moodle's grading worksheet. Its headings are in the teacher's language."""

import re
from contextlib import suppress

from dateutil import parser

from perclib.students.table import Row, Table, simplified

PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")
MAXIMUM = re.compile(r"\d+(?:[.,]\d+)*")
MODIFIED = re.compile(r"'?-|.*\d:\d\d.*")
# As in "Friday, 5 March 2027, 4:59 PM". A month in figures could be the day.
ENGLISH_TIME = re.compile(r"(?=.*[A-Za-z]{3}|\d{4}-)(?=.*\b\d{4}\b).*\d:\d\d.*")


def participants(table: Table) -> dict[int, str]:
    """Each row's participant number, by line. Empty if this is no grading worksheet."""
    identifier = column(table, "identifier")
    if identifier is None:
        identifier = next((i for i, text in enumerate(table.headings.texts) if text), 0)
    found = {r.line: parts for r in table.rows if (parts := PARTICIPANT.fullmatch(r[identifier]))}
    words = {parts[1].casefold() for parts in found.values()}
    # A roster's own ids may look alike (s001, s002), but it has no maximum and no "last modified".
    dated = all(any(map(MODIFIED.fullmatch, r.texts)) for r in table.rows if r.line in found)
    if words == {"participant"} or (len(words) == 1 and dated and grade_columns(table)):
        return {line: parts[2] for line, parts in found.items()}
    return {}


def grade_columns(table: Table) -> list[int]:
    """Each column of numbers or blanks that is followed by one number all the way down."""
    rows = [row for row in table.rows if sum(map(bool, row.texts)) > 2]
    found = []
    for index in range(1, len(table.headings.cells) - 1):
        following = {row[index + 1] for row in rows}
        grades = all(not row[index] or MAXIMUM.fullmatch(row[index]) for row in rows)
        if grades and len(following) == 1 and MAXIMUM.fullmatch(min(following)):
            found.append(index)
    return found


def column(table: Table, heading: str) -> int | None:
    headings = [simplified(text) for text in table.headings.texts]
    return headings.index(simplified(heading)) if simplified(heading) in headings else None


def submission_time(table: Table, row: Row) -> str | None:
    """In the zone of whoever downloaded the worksheet, which it does not name."""
    text = row[column(table, "Last modified (submission)")]
    with suppress(ValueError, OverflowError):
        if ENGLISH_TIME.fullmatch(text):
            return str(parser.parse(text))
    return None


def status_words(table: Table, row: Row) -> list[str]:
    return re.findall(r"\w+", row[column(table, "Status")].casefold())
