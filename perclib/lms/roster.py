"""The students in a table: a simple roster, or Canvas's, Moodle's or Blackboard's own export."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from perclib.errors import CourseError
from perclib.lms.canvas import grades_export
from perclib.lms.moodle.worksheet import Worksheet, participants
from perclib.lms.uploads import HandIn
from perclib.students.identity import Kind, Person
from perclib.students.table import Row, Table, read_table, simplified
from perclib.terminal import warn

Column = Kind | Literal["student", "name", "first", "last"]

HEADINGS: dict[Column, str] = {
    "id": "id, identifier, user id, roster id",
    "canvas": "canvas id, canvas user id",
    "login": "login, login id, sis login id, username, user, netid, lms user id",
    "sis": "sis id, sis user id, id number, student id, student number, student no, matrikelnummer",
    "email": "email, email address, mail, student email, e-mail-adresse",
    "student": "student",
    "name": "name, full name, student name",
    "first": "first name, first, given name, given names, forename, vorname",
    "last": "last name, last, family name, surname, nachname",
}
MEANINGS = {simplified(h): column for column, text in HEADINGS.items() for h in text.split(",")}
# In the order in which they serve as a student's id.
LASTING: tuple[Kind, ...] = ("canvas", "id", "login", "sis", "email")
GROUP = ("group", "group name", "team", "team name", "project group", "pair", "gruppe")
NOTHING = ("", "-", "n/a", "#n/a")
ALONE = (*NOTHING, "none", "no group", "individual", "solo", "alone")


@dataclass
class Listed(Person):
    row: Row = field(default_factory=lambda: Row(0, [], []))
    group: str | None = None  # None if the list does not speak of groups
    hand_in: HandIn | None = None


@dataclass(frozen=True)
class Roster:
    table: Table
    students: list[Listed]


def read_roster(path: Path) -> Roster:
    table = read_table(path, MEANINGS.__contains__)
    numbers = participants(table)
    columns = _columns(table, worksheet=bool(numbers))
    worksheet = Worksheet(table) if numbers else None
    groups = _groups(table)
    students: dict[tuple[str, str], Listed] = {}
    for row in table.rows:
        if any(row.texts[len(table.headings.texts) :]):
            raise table.error(
                row,
                f"it has more cells than there are headings. Put quotes round a cell that holds "
                f"{table.separator!r}.",
            )
        listed = _listed(table, row, columns)
        listed.group = groups.get(row.line)
        if worksheet and row.line in numbers:
            listed.ids["moodle"] = numbers[row.line]
            listed.hand_in, listed.group = worksheet.hand_in(row), worksheet.group_of(row)
        if not (listed.ids or listed.name) or _is_canvass_own(listed):
            continue
        if _is_remark(row, columns) or (numbers and row.line not in numbers):
            warn(f"{path.name}, line {row.line} is not read as a student: {' '.join(row.texts)}")
            continue
        kind, text = next(iter(listed.ids.items()), ("name", listed.name))
        key = ("moodle", numbers[row.line]) if numbers else (kind, text.casefold())
        first = students.setdefault(key, listed)
        if first is not listed and (
            not listed.ids or (first.name, first.ids) != (listed.name, listed.ids)
        ):
            raise table.error(
                row, f"{key[1]!r} is also on line {first.row.line}. Give each student their own id."
            )
        if first.group != listed.group:
            # A list by sections repeats a student. Such groups do not hand in work together.
            first.group = ""
    if not students:
        raise CourseError(f"{path.name} lists no students.")
    if table.encoding == "windows-1252":
        warn(f"{path.name} is read as Windows-1252. If names look wrong, save it as CSV UTF-8.")
    return Roster(table, list(students.values()))


def _columns(table: Table, *, worksheet: bool) -> dict[Column, int]:
    headings = [simplified(text) for text in table.headings.texts]
    columns: dict[Column, int] = {}
    for index, heading in enumerate(headings):
        if heading in MEANINGS:
            columns.setdefault(MEANINGS[heading], index)
    if "student" in columns:
        index = columns.pop("student")
        named = any(" " in row[index] for row in table.rows) or "id" in columns
        columns.setdefault("name" if named and "name" not in columns else "id", index)
    if "name" in columns and ("first" in columns) != ("last" in columns):
        columns.setdefault("last" if "first" in columns else "first", columns.pop("name"))
    if "id" in columns and grades_export.is_one(table):
        columns["canvas"] = columns.pop("id")
    if worksheet:
        columns = _worksheet_columns(table, columns)
    elif not columns:
        raise CourseError(
            f"{table.path.name} has no heading that says who a student is, such as id, username, "
            f"email or name. Line {table.headings.line} has: {', '.join(table.headings.texts)}."
        )
    return columns


def _worksheet_columns(table: Table, known: dict[Column, int]) -> dict[Column, int]:
    """Moodle translates the headings, but the name always follows the participant's number."""
    columns = dict(known)
    columns.pop("id", None)
    first = next(index for index, text in enumerate(table.headings.texts) if text)
    # In blind marking the status stands there instead, and is the same for many.
    seconds = Counter(row[first + 1] for row in table.rows)
    if simplified(table.headings[first + 1]) != "status" and 2 * len(seconds) >= len(table.rows):
        columns.setdefault("name", first + 1)
    for index in range(len(table.headings.texts)):
        if all(re.fullmatch(r"\S+@\S+", row[index]) for row in table.rows):
            columns.setdefault("email", index)
    if columns.get("name") == columns.get("email"):
        columns.pop("name", None)
    return columns


def _groups(table: Table) -> dict[int, str]:
    """By line. However a group's name is typed, it keeps its first spelling."""
    if (column := table.column(*GROUP)) is None:
        return {}
    spelt = dict.fromkeys(ALONE, "")
    names = {row.line: _plain(row[column]) for row in table.rows}
    return {line: spelt.setdefault(name.casefold(), name) for line, name in names.items()}


def _is_canvass_own(listed: Listed) -> bool:
    return simplified(listed.name) == grades_export.POINTS_POSSIBLE or (
        "canvas" in listed.ids and grades_export.is_the_test_student(listed)
    )


def _listed(table: Table, row: Row, columns: dict[Column, int]) -> Listed:
    cells = {column: _plain(row[index]) for column, index in columns.items()}
    name = cells.get("name") or f"{cells.get('first', '')} {cells.get('last', '')}".strip()
    ids = {}
    for kind in LASTING:
        if (text := cells.get(kind, "")).casefold() in NOTHING:
            continue
        if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
            raise table.error(
                row, f"a spreadsheet has rounded the id {text}. Use the file as it was downloaded."
            )
        ids[kind] = re.sub(r"^(\d+)[.,]00?$", r"\1", text)
    return Listed(name, ids, enrolled=True, row=row)


def _plain(text: str) -> str:
    """Without the quoting by which a spreadsheet is made to keep a cell as text."""
    text = re.sub(r"""^="(.*)"$|^'(?=[\d=+@-])""", r"\1", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def _is_remark(row: Row, columns: dict[Column, int]) -> bool:
    """A total or a note below the list."""
    first, *others = filter(None, row.texts)
    if not simplified("".join(row.texts)) or re.match(
        r"#(?!\d)|(grand |sub)?totals?\b(?![\w.@-])", first, re.IGNORECASE
    ):
        return True
    in_ids = any(row[index] == first for column, index in columns.items() if column in LASTING)
    return not others and len(columns) > 1 and " " in first and (in_ids or ":" in first)
