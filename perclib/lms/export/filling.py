"""Fills marks and comments into the file that the LMS gave the instructor."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from perclib.errors import CourseError
from perclib.lms.comments import closing_line, in_a_cell
from perclib.lms.outgoing import Outgoing
from perclib.lms.roster import Listed, Roster
from perclib.lms.sheets import Sheet
from perclib.lms.spreadsheet_text import as_text
from perclib.students.identity import label
from perclib.students.table import Row, Table

# Three figures after the only mark may be thousands.
FRACTION = re.compile(r"-?\d+(?:[.,]\d{3})*([.,])(?:\d\d?|\d{4,})")


@dataclass(frozen=True)
class Filled:
    content: bytes
    marks: dict[str, float]  # those that it holds, by student, on the LMS's scale
    named: dict[str, list[str]]  # whom the instructor should hear of, by heading


def fill(
    going: Sequence[Outgoing], rows: Mapping[str, Listed], roster: Roster, sheet: Sheet
) -> Filled:
    """The LMS's file with the marks that are `going`. `rows` come from `outgoing.matched`."""
    table, name = roster.table, roster.table.path.name
    if not rows:
        raise CourseError(
            f"Nobody in {name} can be matched to a student here. If it is the right file, run "
            "`perclib collect` again with it as --roster."
        )
    decimal_mark = _decimal_mark(table, sheet)
    # A name that a student chose must not run when the instructor looks the file over.
    ours = sheet.marks, sheet.comments
    values = {
        row.line: {
            column: safe
            for column, text in enumerate(row.texts)
            if column not in ours and (safe := as_text(text)) != text
        }
        for row in table.rows
    }
    marks, named = {}, defaultdict(list)
    for student in going:
        who = label(student.student, student.name)
        if student.student not in rows:
            named[f"Marked, but not matched in {name}"].append(who)
            continue
        row = rows[student.student].row
        if row[sheet.marks].casefold() in sheet.untouchable:
            named[f"Marked, but left as {row[sheet.marks]}"].append(who)
            continue
        maximum = _maximum(table, sheet, row, decimal_mark)
        mark = student.scaled(maximum)
        if sheet.capped and mark > maximum:
            named["Held to the maximum, as the LMS takes no more"].append(who)
            mark = maximum
        marks[student.student] = float(mark)
        values[row.line][sheet.marks] = f"{mark:.2f}".replace(".", decimal_mark)
        values[row.line] |= _comment(student, closing_line(student, mark, maximum), sheet, row)

    lines = {listed.row.line for listed in rows.values()}
    if unknown := [each.describe() for each in roster.students if each.row.line not in lines]:
        named[f"In {name}, but not matched to any student here"] = unknown
    unmarked = {s.row.line for s in roster.students if sheet.marks not in values[s.row.line]}
    content = table.filled(values, sheet.kept, unmarked if sheet.only_marked_rows else ())
    return Filled(content, marks, named)


def _comment(student: Outgoing, closing: str, sheet: Sheet, row: Row) -> dict[int, str]:
    before = row[sheet.comments]
    comment = in_a_cell(student.remarks, closing, before, is_html=sheet.comments_come_as_html)
    if sheet.comments is None or comment == before:
        return {}
    column, format = sheet.comment_format or (sheet.comments, "")
    return {column: row[column] or format} | {sheet.comments: comment}


def _decimal_mark(table: Table, sheet: Sheet) -> str:
    """A point or a comma: as in the marks, else in other numbers, else by the separator."""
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
