"""Fill the marks into the file that Canvas or Moodle gave the instructor."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from perclib.errors import CourseError
from perclib.gradebook.marks import StudentMarks
from perclib.lms.roster import worksheet
from perclib.lms.roster.listing import Roster, points_possible, read_roster
from perclib.students.identity import Person, label, pair
from perclib.students.table import Row, Table, simplified

CANVAS_ASSIGNMENT = re.compile(r"(.*?)\s*[(（](\d+)[)）]", re.DOTALL)
# Excused, or not set this work. A mark in their place would change what Canvas counts.
CANVAS_KEEPS = ("ex", "n/a")
# Canvas itself makes a name harmless by writing it as ="name".
FORMULA = re.compile(r'(?!="[^"]*"$)[=@]|[+-].*[(|!]')
# Three figures after the only mark may be thousands.
FRACTION = re.compile(r"-?\d+(?:[.,]\d{3})*([.,])(?:\d\d?|\d{4,})")


@dataclass(frozen=True)
class Filled:
    content: bytes
    marks: int
    warnings: list[str]


def fill(
    students: Sequence[StudentMarks], assignment: str, lms: str, template: Path, heading: str | None
) -> Filled:
    roster = read_roster(template)
    table = roster.table
    if lms == "canvas":
        column, maximum_row = _canvas_column(table, assignment, heading)
        maximum_column = column
    else:
        column, maximum_column = _moodle_columns(roster, heading)
    decimal_mark = _decimal_mark(table, column, maximum_column)

    people = [Person(s.name, {"id": s.student, **s.ids}) for s in students]
    # A name alone is a guess. `collect --roster` makes such matches, and shows them.
    rows = {i: m.index for i, m in pair(people, roster.students).items() if not m.by_name}
    values: dict[int, str] = {}
    named: dict[str, list[str]] = {}
    for i, student in enumerate(students):
        if student.score is None:
            continue
        who = label(student.student, student.name)
        if i not in rows:
            named.setdefault(f"Marked, but not matched in {template.name}", []).append(who)
            continue
        row = roster.students[rows[i]].row
        if row[column].casefold() in CANVAS_KEEPS:
            named.setdefault(f"Marked, but left as {row[column]}", []).append(who)
            continue
        maximum = _maximum(
            table, maximum_row if lms == "canvas" else row, maximum_column, decimal_mark
        )
        mark = _scaled(student, maximum)
        if lms == "moodle" and mark > maximum:
            named.setdefault("Held to the maximum, as Moodle takes no more", []).append(who)
            mark = maximum
        values[row.line] = f"{mark:.2f}".replace(".", decimal_mark)

    if not rows:
        raise CourseError(
            f"Nobody in {template.name} can be matched to a student of {assignment}. If it is the "
            "right file, run `perclib collect` again with it as --roster."
        )
    matched = set(rows.values())
    for j, listed in enumerate(roster.students):
        if j not in matched:
            unknown = f"In {template.name}, but not matched to any work, so left as they were"
            named.setdefault(unknown, []).append(listed.describe())
    if lines := [str(row.line) for row in table.rows if any(map(FORMULA.match, row.texts))]:
        named[f"Lines of {template.name} that a spreadsheet would run, so upload it unopened"] = (
            lines
        )
    warnings = [f"{what} ({len(who)}): {'; '.join(who)}" for what, who in named.items()]
    return Filled(table.filled(column, values), len(values), warnings)


def _canvas_column(table: Table, assignment: str, heading: str | None) -> tuple[int, Row]:
    if (maxima := points_possible(table)) is None:
        raise CourseError(f"{table.path.name} has no Points Possible row, as Canvas's export has.")
    headings = table.headings.texts
    titles = {i: parts for i, h in enumerate(headings) if (parts := CANVAS_ASSIGNMENT.fullmatch(h))}
    wanted = simplified(heading or assignment)
    found = [i for i, parts in titles.items() if parts[0] == heading] or [
        i for i, parts in titles.items() if wanted in map(simplified, (parts[0], *parts.groups()))
    ]
    if len(found) != 1:
        raise _no_column(table, heading or assignment, found, [headings[i] for i in titles])
    return found[0], maxima


def _moodle_columns(roster: Roster, heading: str | None) -> tuple[int, int]:
    """That of the grades, and that of their maximum."""
    table = roster.table
    if "moodle" not in roster.students[0].ids:
        raise CourseError(
            f"{table.path.name} is not a Moodle grading worksheet: no row starts like "
            '"Participant 501". In the assignment, choose Download grading worksheet.'
        )
    if worksheet.column(table, "Scale") is not None:
        raise CourseError(f"{table.path.name} is graded on a scale. In Moodle, choose points.")
    column = worksheet.column(table, heading or "Grade")
    if column is None:
        found = [] if heading else worksheet.grade_columns(table)
        if len(found) != 1:
            raise _no_column(table, heading or "Grade", found, table.headings.texts)
        column = found[0]
    maximum = worksheet.column(table, "Maximum Grade")
    return column, column + 1 if maximum is None else maximum


def _no_column(table: Table, wanted: str, found: list[int], choices: list[str]) -> CourseError:
    return CourseError(
        f"{table.path.name} has {'several columns' if found else 'no column'} for {wanted!r}. "
        f"Choose one with --column: {', '.join(map(repr, choices)) or 'there is none'}."
    )


def _decimal_mark(table: Table, *columns: int) -> str:
    """That of the marks and their maximum; else of other numbers; else the separator's usual."""
    near = (row[column] for row in table.rows for column in columns)
    anywhere = (text for row in table.rows for text in row.texts)
    for cells in (near, anywhere):
        if marks := Counter(parts[1] for text in cells if (parts := FRACTION.fullmatch(text))):
            return marks.most_common(1)[0][0]
    return "," if table.separator == ";" else "."


def _maximum(table: Table, row: Row, column: int, decimal_mark: str) -> Decimal:
    thousands = "[\\s'" + ("," if decimal_mark == "." else ".") + r"](?=\d{3}\b)"
    text = re.sub(thousands, "", row[column]).replace(decimal_mark, ".")
    if not re.fullmatch(r"\d{1,9}(\.\d+)?(E\+0\d)?", text) or not Decimal(text):
        raise table.error(
            row,
            f"the maximum under {table.headings[column]!r} is {row[column]!r}, "
            "not a number above 0 that marks can be scaled to.",
        )
    return Decimal(text)


def _scaled(student: StudentMarks, maximum: Decimal) -> Decimal:
    if not student.max_score:
        raise CourseError("This assignment is worth no points, so its marks cannot be scaled.")
    mark = Decimal(str(student.score)) * maximum / Decimal(str(student.max_score))
    return mark.quantize(Decimal("0.01"), ROUND_HALF_UP)
