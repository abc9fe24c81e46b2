"""Moodle's grading worksheet. Its headings are translated, but its columns keep their order."""

import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

from perclib.errors import CourseError
from perclib.gradebook.due_dates import in_utc
from perclib.lms.interface import Sheet, only_column
from perclib.lms.moodle.dates import has_a_time, read_duration, read_time
from perclib.lms.moodle.folders import NAME
from perclib.lms.roster import Column, HandIn, Listed, columns_of, student_in, warn_of_other_row
from perclib.students.table import Row, Table, simplified

TEMPLATE_MENU = "Download grading worksheet"
PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")
MAXIMUM = re.compile(r"\d+(?:[.,]\d+)*")
DASH = "[-–—]"  # a word processor lengthens Moodle's
NEVER = re.compile(f"'?{DASH}")
BETWEEN_PARTS = re.compile(rf"\s{DASH}\s")  # of a status
MODIFIED = re.compile(rf"{NEVER.pattern}|.*\d:\d\d.*|.*\d{{4}}.* \d\d?\.\d\d")
# By its place alone, this column cannot be told from that of a department or a marker.
GROUP = (
    "Group Gruppe Groupe Grupo Gruppo Grup Groep Grupp Grupė Taldea Ομάδα Группа Группы Група "
    "グループ 그룹 小组 المجموعة"
)
DRAFT = re.compile(
    r"\b(draft|entwurf|brouillon|borrador|rascunho|bozza|concept|utkast|esborrany)\b|下書き|草稿"
)
# A teacher has allowed another attempt. The row then has the time of that, and no work.
REOPENED = re.compile(r"reopened|erneut geöffnet|r[ée]?ouvert|reabiert|reabert|riapert|heropend")
LATENESS = re.compile(rf"{BETWEEN_PARTS.pattern}.*\d")
IN_NO_GROUP = re.compile(r"(not a )?member of (any|more than one) group.*", re.IGNORECASE)


class Worksheet:
    """Finds the columns by their English headings, or else by their place and content."""

    def __init__(self, table: Table) -> None:
        self._saved = in_utc(datetime.fromtimestamp(table.path.stat().st_mtime, UTC))
        rows, columns = _full_rows(table), range(len(table.headings.texts))
        split = _first(table.column("Grade"), *_grade_columns(table)) or 0

        # Left of the grade: the status; with overrides, the opening, due and cut-off dates.
        dated = [all(not r[i] or _is_only_a_time(r[i]) for r in rows) for i in columns[:split]]
        middles = [i for i in range(1, split - 1) if all(dated[i - 1 : i + 2])]
        self._due = _first(table.column("Due date"), *reversed(middles))
        status = table.column("Status")
        self._status = [i for i in columns[:split] if not dated[i]] if status is None else [status]
        self.group = table.column(*GROUP.split())

        # Right of it: when the work changed; when the grade did; the comments.
        changed = [i for i in columns[split + 2 :] if all(MODIFIED.fullmatch(r[i]) for r in rows)]
        self._time = table.column("Last modified (submission)")
        if self._time is None and table.column("Last modified (grade)") is None:
            self._time = _first(*changed)
        following = [i + 1 for i in changed[1:2] if i + 1 in columns]
        self.comments = _first(table.column("Feedback comments"), *following)

    def hand_in(self, row: Row) -> HandIn:
        # No other part of a status holds a date. An extension overrules an override.
        due = next(filter(has_a_time, self._status_of(row)), row[self._due])
        unread = "" if read_time(due) or NEVER.fullmatch(due) else due
        time = read_time(row[self._time])
        said = HandIn(NAME, None, time, due=read_time(due), unread=unread, saved=self._saved)
        status = " ".join(self._status_of(row)).casefold()
        if NEVER.fullmatch(row[self._time]):
            return replace(said, state="withdrawn")
        if REOPENED.search(status):
            return said
        # Unless it has overrides, Moodle tells its due date only by how late the work is.
        lateness = self._lateness(row)
        return replace(
            said,
            state="draft" if DRAFT.search(status) else "handed-in",
            late=bool(lateness),
            late_by=None if said.due else read_duration(lateness),
        )

    def _status_of(self, row: Row) -> list[str]:
        return [part for i in self._status for part in BETWEEN_PARTS.split(row[i])]

    def _lateness(self, row: Row) -> str:
        """The part of a status such as "Submitted for grading - 2 hours late" that has a number."""
        parts = [part for i in self._status for part in BETWEEN_PARTS.split(row[i])[1:2]]
        return next((p for p in parts if re.search(r"\d", p) and not has_a_time(p)), "")

    def group_of(self, row: Row) -> str | None:
        if self.group is None:
            return None
        return "" if IN_NO_GROUP.fullmatch(row[self.group]) else row[self.group]


def _is_only_a_time(text: str) -> bool:
    return has_a_time(text) and not BETWEEN_PARTS.search(text)


def _full_rows(table: Table) -> list[Row]:
    return [row for row in table.rows if sum(map(bool, row.texts)) > 2]


def _first(*columns: int | None) -> int | None:
    return next((column for column in columns if column is not None), None)


def roster(table: Table) -> list[Listed] | None:
    if not (numbers := participants(table)):
        return None
    own = replace(table, rows=[row for row in table.rows if row.line in numbers])
    worksheet, columns, students = Worksheet(own), _who_columns(own), []
    for row in table.rows:
        if row.line not in numbers:
            warn_of_other_row(table, row)
            continue
        student = student_in(table, row, columns)
        student.ids = {"participant": numbers[row.line], **student.ids}
        student.hand_in, student.group = worksheet.hand_in(row), worksheet.group_of(row)
        student.lms_group = student.group is not None
        students.append(student)
    return students


def _who_columns(table: Table) -> dict[Column, int]:
    """The columns that say who a student is. In any language, the name follows the number."""
    columns = columns_of(table)
    columns.pop("id", None)
    first = next(index for index, text in enumerate(table.headings.texts) if text)
    # In blind marking the status stands there instead. It is the same for many, or has parts.
    seconds = Counter(row[first + 1] for row in table.rows)
    is_a_status = 2 * len(seconds) < len(table.rows) or any(map(LATENESS.search, seconds))
    if simplified(table.headings[first + 1]) != "status" and not is_a_status:
        columns.setdefault("name", first + 1)
    for index in range(len(table.headings.texts)):
        if all(re.fullmatch(r"\S+@\S+", row[index]) for row in table.rows):
            columns.setdefault("email", index)
    if columns.get("name") == columns.get("email"):
        columns.pop("name", None)
    return columns


def sheet(table: Table, assignment: str, heading: str | None) -> Sheet:
    if not participants(table):
        raise CourseError(
            f"{table.path.name} is not a Moodle grading worksheet: no row starts like "
            f'"Participant 501". In the assignment, choose {TEMPLATE_MENU}.'
        )
    if table.column("Scale") is not None:
        raise CourseError(f"{table.path.name} is graded on a scale. In Moodle, choose points.")
    if (marks := table.column(heading or "Grade")) is None:
        found = [] if heading else _grade_columns(table)
        marks = only_column(table, heading or "Grade", found, table.headings.texts)
    maximum = _first(table.column("Maximum Grade"), marks + 1)
    return Sheet(
        marks,
        lambda row: row[maximum],
        capped=True,
        comments=Worksheet(table).comments,
        comments_come_as_html=False,
    )


def participants(table: Table) -> dict[int, str]:
    """Each row's participant number, by line. Empty if this is no grading worksheet."""
    identifier = table.column("identifier")
    if identifier is None:
        identifier = next((i for i, text in enumerate(table.headings.texts) if text), 0)
    found = {r.line: parts for r in table.rows if (parts := PARTICIPANT.fullmatch(r[identifier]))}
    titles = {parts[1].casefold() for parts in found.values()}
    # A roster's own ids may look alike (s001, s002), but it has no maximum and no "last modified".
    dated = all(any(map(MODIFIED.fullmatch, r.texts)) for r in table.rows if r.line in found)
    if titles == {"participant"} or (len(titles) == 1 and dated and _grade_columns(table)):
        return {line: parts[2] for line, parts in found.items()}
    return {}


def _grade_columns(table: Table) -> list[int]:
    """Each column of numbers or blanks that is followed by one number all the way down."""
    rows, found = _full_rows(table), []
    for index in range(1, len(table.headings.texts) - 1):
        following = {row[index + 1] for row in rows}
        grades = all(not row[index] or MAXIMUM.fullmatch(row[index]) for row in rows)
        if grades and len(following) == 1 and MAXIMUM.fullmatch(min(following)):
            found.append(index)
    return found
