"""Fill the marks and comments into the file that the LMS gave the instructor."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from perclib.errors import CourseError
from perclib.gradebook.marks import StudentMarks
from perclib.lms.comments import in_a_cell, total
from perclib.lms.matching import matched, scaled
from perclib.lms.roster import Listed, Roster
from perclib.lms.sheets import Sheet
from perclib.students.identity import label
from perclib.students.table import Row, Table

# Canvas itself makes a name harmless by writing it as ="name".
FORMULA = re.compile(r'(?!="[^"]*"$)[=@]|[+-].*[(|!]')
# Three figures after the only mark may be thousands.
FRACTION = re.compile(r"-?\d+(?:[.,]\d{3})*([.,])(?:\d\d?|\d{4,})")


@dataclass(frozen=True)
class Filled:
    content: bytes
    marks: int
    warnings: list[str]
    rows: dict[str, Listed]  # by student


def fill(students: Sequence[StudentMarks], roster: Roster, sheet: Sheet) -> Filled:
    table, name = roster.table, roster.table.path.name
    if not (rows := matched(students, roster.students)):
        raise CourseError(
            f"Nobody in {name} can be matched to a student of this assignment. If it is the "
            "right file, run `perclib collect` again with it as --roster."
        )
    decimal_mark = _decimal_mark(table, sheet)
    values: dict[int, dict[int, str]] = {}
    named = defaultdict(list)
    for student in students:
        who = label(student.student, student.name)
        if student.score is None:
            continue
        if student.student not in rows:
            named[f"Marked, but not matched in {name}"].append(who)
            continue
        row = rows[student.student].row
        if row[sheet.marks].casefold() in sheet.untouchable:
            named[f"Marked, but left as {row[sheet.marks]}"].append(who)
            continue
        maximum = _maximum(table, sheet, row, decimal_mark)
        mark = scaled(student, maximum)
        if sheet.capped and mark > maximum:
            named["Held to the maximum, as the LMS takes no more"].append(who)
            mark = maximum
        cells = {sheet.marks: f"{mark:.2f}".replace(".", decimal_mark)}
        values[row.line] = cells | _comment(student, total(student, mark, maximum), sheet, row)

    lines = {listed.row.line for listed in rows.values()}
    if unknown := [each.describe() for each in roster.students if each.row.line not in lines]:
        named[f"In {name}, but not matched to any work, so left as they were"] = unknown
    if risky := [str(row.line) for row in table.rows if any(map(FORMULA.match, row.texts))]:
        named[f"Lines of {name} that a spreadsheet would run, so upload it unopened"] = risky
    warnings = [f"{what} ({len(who)}): {'; '.join(who)}" for what, who in named.items()]
    return Filled(table.filled(values, sheet.kept), len(values), warnings, rows)


def _comment(student: StudentMarks, closing: str, sheet: Sheet, row: Row) -> dict[int, str]:
    comment = in_a_cell(student, closing, row[sheet.comments], is_html=sheet.comments_come_as_html)
    if sheet.comments is None or comment == row[sheet.comments]:
        return {}
    column, format = sheet.comment_format or (sheet.comments, "")
    return {column: row[column] or format} | {sheet.comments: comment}


def _decimal_mark(table: Table, sheet: Sheet) -> str:
    """That of the marks and their maximum; else of other numbers; else the separator's usual."""
    near = (text for row in table.rows for text in (row[sheet.marks], sheet.maximum(row)))
    anywhere = (text for row in table.rows for text in row.texts)
    for cells in (near, anywhere):
        if marks := Counter(parts[1] for text in cells if (parts := FRACTION.fullmatch(text))):
            return marks.most_common(1)[0][0]
    return "," if table.separator == ";" else "."


def _maximum(table: Table, sheet: Sheet, row: Row, decimal_mark: str) -> Decimal:
    thousands = "[\\s'" + ("," if decimal_mark == "." else ".") + r"](?=\d{3}\b)"
    text = re.sub(thousands, "", sheet.maximum(row)).replace(decimal_mark, ".")
    if not re.fullmatch(r"\d{1,9}(\.\d+)?(E\+0\d)?", text) or not Decimal(text):
        raise table.error(
            row,
            f"the maximum for {table.headings[sheet.marks]!r} is {sheet.maximum(row)!r}, "
            "not a number above 0 that marks can be scaled to.",
        )
    return Decimal(text)
