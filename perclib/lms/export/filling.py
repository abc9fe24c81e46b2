"""Fills marks and comments into the file that the LMS gave the instructor."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from perclib.errors import CourseError
from perclib.lms.interface import Lms, Sheet, read_roster
from perclib.lms.outgoing import IN_ALL, Outgoing, Students, matched
from perclib.lms.spreadsheet_text import as_html_text, as_text
from perclib.students.identity import label
from perclib.students.table import Row, Table

# Three figures after the only mark may be thousands.
FRACTION = re.compile(r"-?\d+(?:[.,]\d{3})*([.,])(?:\d\d?|\d{4,})")
# By its first and last words, our part of a comment is known again in the LMS's next file.
OPENING = "Comments on your work:"
_SHARE = r"\s[\d.-]+\sof\s[\d.]+\."
OUR_PART = re.compile(
    rf"(?:<p>)?{OPENING}.*{IN_ALL}{_SHARE}(?:\sThat\smakes{_SHARE})?(?:</p>)?", re.DOTALL
)


class Template:
    """The LMS's own file of marks, with the row of each of our `students` that it has."""

    def __init__(
        self, path: Path, lms: Lms, assignment: str, column: str | None, students: Students
    ) -> None:
        self._table, self._listed = read_roster(path)
        self._sheet = lms.sheet(self._table, assignment, column)
        self._decimal_mark = _decimal_mark(self._table, self._sheet)
        self.rows = matched(students, self._listed)
        if not self.rows:
            raise CourseError(
                f"Nobody in {path.name} can be matched to a student here. If it is the right "
                "file, run `perclib collect` again with it as --roster."
            )
        self.marks: dict[str, float] = {}  # that are filled in, by student, on the LMS's scale
        self.named: dict[str, list[str]] = defaultdict(list)  # whom to tell of, by heading

    def fill(self, going: Sequence[Outgoing]) -> bytes:
        """A copy of the file with these marks."""
        sheet, name = self._sheet, self._table.path.name
        values = {row.line: _made_harmless(row, sheet) for row in self._table.rows}
        for student in going:
            who = label(student.student, student.name)
            if not (listed := self.rows.get(student.student)):
                self.named[f"Marked, but not matched in {name}"].append(who)
            elif (row := listed.row)[sheet.marks].casefold() in sheet.untouchable:
                self.named[f"Marked, but left as {row[sheet.marks]}"].append(who)
            else:
                mark = student.scaled(maximum := self._maximum(row))
                if sheet.capped and mark > maximum:
                    self.named["Held to the maximum, as the LMS takes no more"].append(who)
                    mark = maximum
                self.marks[student.student] = float(mark)
                values[row.line][sheet.marks] = f"{mark:.2f}".replace(".", self._decimal_mark)
                values[row.line] |= _comment(student, mark, maximum, sheet, row)

        lines = {listed.row.line for listed in self.rows.values()}
        if unknown := [each.describe() for each in self._listed if each.row.line not in lines]:
            self.named[f"In {name}, but not matched to any student here"] = unknown
        unmarked = {s.row.line for s in self._listed if sheet.marks not in values[s.row.line]}
        return self._table.filled(values, sheet.kept, unmarked if sheet.only_marked_rows else ())

    def _maximum(self, row: Row) -> Decimal:
        written, thousands = self._sheet.maximum(row), "," if self._decimal_mark == "." else "."
        text = re.sub(rf"[\s'{thousands}](?=\d{{3}}\b)", "", written)
        text = text.replace(self._decimal_mark, ".")
        if not re.fullmatch(r"\d{1,9}(\.\d+)?(E\+0\d)?", text) or not Decimal(text):
            raise self._table.error(
                row,
                f"the maximum for {self._table.headings[self._sheet.marks]!r} is {written!r}, "
                "not a number above 0 that marks can be scaled to.",
            )
        return Decimal(text)


def _made_harmless(row: Row, sheet: Sheet) -> dict[int, str]:
    """The cells that a spreadsheet would run, such as a name that a student chose, as text."""
    others = ((i, t) for i, t in enumerate(row.texts) if i not in (sheet.marks, sheet.comments))
    return {column: safe for column, text in others if (safe := as_text(text)) != text}


def _comment(
    student: Outgoing, mark: Decimal, maximum: Decimal, sheet: Sheet, row: Row
) -> dict[int, str]:
    """The cells to change: our part of the comment is replaced, and a person's words are kept."""
    before = row[sheet.comments]
    if sheet.comments is None or not (student.remarks or OUR_PART.search(before)):
        return {}
    text = "\n".join([OPENING, *student.remarks, student.closing_line(mark, maximum)])
    ours = f"<p>{' <br>'.join(html.escape(text, quote=False).splitlines())}</p>"
    above, *below = (
        part if sheet.comments_come_as_html else html.escape(part, quote=False)
        for part in OUR_PART.split(before)
    )
    comment = as_html_text("".join([above, ours if student.remarks else "", *below]))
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
