"""Reads the students in a table. An LMS's module adds what is particular to its own file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from perclib.errors import CourseError
from perclib.students.identity import Kind, Person, words
from perclib.students.table import Row, Table, read_table, simplified
from perclib.terminal import warn

Column = Kind | Literal["student", "name", "first", "last"]

HEADINGS: dict[Column, str] = {
    "id": "id, identifier, user id, roster id",
    "lms_user": "canvas id, canvas user id",
    "download": "brightspace id",
    "login": "login, login id, sis login id, username, user, netid, lms user id",
    "sis": "sis id, sis user id, sid, id number, student id, student number, student no, "
    "matrikelnummer, org defined id",
    "email": "email, email address, mail, student email, e-mail-adresse",
    "student": "student",
    "name": "name, full name, student name",
    "first": "first name, first, given name, given names, forename, vorname",
    "last": "last name, last, family name, surname, nachname",
}
MEANINGS = {simplified(h): column for column, text in HEADINGS.items() for h in text.split(",")}
# In the order in which they serve as a student's id.
LASTING: tuple[Kind, ...] = ("lms_user", "id", "login", "sis", "email", "download")
NOTHING = ("", "-", "–", "—", "n/a", "#n/a")
NO_TEAM = "na, none, no, no group, no team, individual, solo, alone, tbd, tba, unassigned, 0"


@dataclass(frozen=True)
class HandIn:
    """What the LMS's list for one assignment says of a student's work."""

    source: str  # the name of the LMS
    state: Literal["handed-in", "draft", "withdrawn"] | None  # withdrawn if the LMS has nothing
    time: str | None = None
    late: bool = False
    due: str | None = None  # with any extension or override
    late_by: float | None = None  # in seconds, where the LMS says so in place of its due date
    unread: str = ""  # a due date or extension that cannot be understood
    saved: datetime | None = None  # when the list was, in UTC; None if it is fetched just now


@dataclass
class Listed(Person):
    """A student as one row of a roster, or of an LMS's own list, has them."""

    row: Row = field(default_factory=lambda: Row(0, [], []))
    group: str | None = None  # None if the list does not speak of teams
    lms_group: bool = False  # the LMS itself takes one submission a group
    hand_in: HandIn | None = None


def roster_table(path: Path) -> Table:
    table = read_table(path, MEANINGS.__contains__)
    for row in table.rows:
        if any(row.texts[len(table.headings.texts) :]):
            raise table.error(
                row,
                f"it has more cells than there are headings. Put quotes round a cell that holds "
                f"{table.separator!r}.",
            )
    if table.encoding == "windows-1252":
        warn(f"{path.name} is read as Windows-1252. If names look wrong, save it as CSV UTF-8.")
    return table


def columns_of(table: Table) -> dict[Column, int]:
    """Finds the columns whose headings say who a student is."""
    columns: dict[Column, int] = {}
    for index, heading in enumerate(map(simplified, table.headings.texts)):
        if heading in MEANINGS:
            columns.setdefault(MEANINGS[heading], index)
    if "student" in columns:
        index = columns.pop("student")
        named = any(" " in row[index] for row in table.rows) or "id" in columns
        columns.setdefault("name" if named and "name" not in columns else "id", index)
    if "name" in columns and ("first" in columns) != ("last" in columns):
        columns.setdefault("last" if "first" in columns else "first", columns.pop("name"))
    return columns


def students_in(table: Table, id_is: Kind = "id") -> list[Listed]:
    """`id_is` says which kind of id an LMS means by the heading ID."""
    columns = {id_is if each == "id" else each: i for each, i in columns_of(table).items()}
    if not columns:
        raise CourseError(
            f"{table.path.name} has no heading that says who a student is, such as id, username, "
            f"email or name. Line {table.headings.line} has: {', '.join(table.headings.texts)}."
        )
    students = []
    for row in table.rows:
        student = student_in(table, row, columns)
        if (student.ids or student.name) and _is_remark(row, columns):
            warn_of_other_row(table, row)
        elif student.ids or student.name:
            students.append(student)
    return students


def warn_of_other_row(table: Table, row: Row) -> None:
    warn(f"{table.path.name}, line {row.line} is not read as a student: {' '.join(row.texts)}")


def student_in(table: Table, row: Row, columns: dict[Column, int]) -> Listed:
    cells = {column: _unquoted(row[index]) for column, index in columns.items()}
    name = cells.get("name") or f"{cells.get('first', '')} {cells.get('last', '')}".strip()
    ids = {}
    for kind in LASTING:
        if (text := cells.get(kind, "")).casefold() in NOTHING:
            continue
        if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
            raise table.error(
                row, f"a spreadsheet has rounded the id {text}. Use the file as it was downloaded."
            )
        ids[kind] = _whole(text)
    return Listed(name, ids, enrolled=True, row=row)


def each_once(table: Table, students: Iterable[Listed], groups: str | None) -> list[Listed]:
    """Each student once, with their team from the column headed `groups`."""
    teams = _teams(table, groups) if groups else {}
    once: dict[tuple[str, str], Listed] = {}
    for student in students:
        if teams and not student.lms_group:
            student.group = teams[student.row.line]
        kind, text = next(iter(student.ids.items()), ("name", student.name))
        first = once.setdefault((kind, text.casefold()), student)
        is_repeat = student.ids and (first.name, first.ids) == (student.name, student.ids)
        if first is not student and not (is_repeat and first.group == student.group):
            advice = "Put each student in one team" if is_repeat else "Give each their own id"
            raise table.error(student.row, f"{text!r} is also on line {first.row.line}. {advice}.")
    if not once:
        raise CourseError(f"{table.path.name} lists no students.")
    return list(once.values())


def _teams(table: Table, heading: str) -> dict[int, str]:
    """By line. However a team's name is typed, it keeps its first spelling."""
    if (column := table.column(heading)) is None:
        raise CourseError(
            f"{table.path.name} has no column {heading!r} for --groups. "
            f"Line {table.headings.line} has: {', '.join(table.headings.texts)}."
        )
    alone = {"", *map(simplified, NO_TEAM.split(","))}
    spelt: dict[tuple[str, ...], str] = {}
    names = {row.line: _whole(_unquoted(row[column])) for row in table.rows}
    return {
        line: "" if simplified(name) in alone else spelt.setdefault(tuple(words(name)), name)
        for line, name in names.items()
    }


def _unquoted(text: str) -> str:
    """Without the quoting by which a spreadsheet is made to keep a cell as text."""
    text = re.sub(r"""^="(.*)"$|^'(?=[\d=+@-])""", r"\1", text)
    return " ".join(text.split())


def _whole(text: str) -> str:
    """Without the decimals that a spreadsheet gives a whole number."""
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text)


def _is_remark(row: Row, columns: dict[Column, int]) -> bool:
    """Whether a row is a total or a note below the list."""
    first, *others = filter(None, row.texts)
    if not simplified("".join(row.texts)) or re.match(
        r"#(?!\d)|(grand |sub)?totals?\b(?![\w.@-])", first, re.IGNORECASE
    ):
        return True
    in_ids = any(row[index] == first for column, index in columns.items() if column in LASTING)
    return not others and len(columns) > 1 and " " in first and (in_ids or ":" in first)
