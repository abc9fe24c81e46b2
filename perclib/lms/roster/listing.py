"""The students in a table: a simple roster, or Canvas's, Moodle's or Blackboard's own export."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from perclib.errors import CourseError
from perclib.lms.roster.worksheet import participants, status_words, submission_time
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
POINTS_POSSIBLE = "pointspossible"
NOTHING = ("", "-", "n/a", "#n/a")


@dataclass
class Listed(Person):
    row: Row = field(default_factory=lambda: Row(0, []))
    time: str | None = None  # of handing in, which only Moodle's worksheet tells
    late: bool = False
    draft: bool = False


@dataclass(frozen=True)
class Roster:
    table: Table
    students: list[Listed]


def read_roster(path: Path) -> Roster:
    table = read_table(path, MEANINGS.__contains__)
    numbers = participants(table)
    columns = _columns(table, worksheet=bool(numbers))
    students: dict[tuple[str, str], Listed] = {}
    for row in table.rows:
        if any(row.texts[len(table.headings.cells) :]):
            raise table.error(
                row,
                f"it has more cells than there are headings. Put quotes round a cell that holds "
                f"{table.separator!r}.",
            )
        listed = _listed(table, row, columns)
        if row.line in numbers:
            listed.ids["moodle"] = numbers[row.line]
            listed.time, status = submission_time(table, row), status_words(table, row)
            listed.late, listed.draft = "late" in status, "draft" in status
        if not (listed.ids or listed.name) or simplified(listed.name) == POINTS_POSSIBLE:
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
    from_canvas = "sisloginid" in headings or points_possible(table) is not None
    if from_canvas and "id" in columns:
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
    for index in range(len(table.headings.cells)):
        if all(re.fullmatch(r"\S+@\S+", row[index]) for row in table.rows):
            columns.setdefault("email", index)
    if columns.get("name") == columns.get("email"):
        columns.pop("name", None)
    return columns


def points_possible(table: Table) -> Row | None:
    """The row in which Canvas gives each assignment's maximum."""
    rows = (row for row in table.rows if POINTS_POSSIBLE in map(simplified, row.texts))
    return next(rows, None)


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
