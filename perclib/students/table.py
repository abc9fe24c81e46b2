"""A CSV file as people save it. Each cell knows its place, so that it alone can be rewritten."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from perclib.errors import CourseError

MAX_BYTES = 20 * 2**20
MAX_CELLS = 1_000_000
SEPARATORS = ",;\t|"
ROWS_ABOVE_HEADINGS = 50
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Field(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[Field]

    def __getitem__(self, column: int | None) -> str:
        """Empty past the row's end: spreadsheets leave empty last cells out."""
        return self.cells[column].text if column is not None and column < len(self.cells) else ""

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]


@dataclass(frozen=True)
class Table:
    path: Path
    mark: bytes  # the byte order mark, if any
    encoding: str
    text: str
    separator: str
    headings: Row
    rows: list[Row]  # those below the headings that hold anything

    def error(self, row: Row, problem: str) -> CourseError:
        return CourseError(f"{self.path.name}, line {row.line}: {problem}")

    def filled(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file with `values`, given by line, in one column. No other byte changes."""
        pieces, done = [], 0
        for row in self.rows:
            if (value := values.get(row.line)) is None:
                continue
            _, start, end = row.cells[min(column, len(row.cells) - 1)]
            gap = self.separator * (column + 1 - len(row.cells))
            if self.separator in value or self.text.startswith('"', start, end):
                value = f'"{value}"'
            pieces += [self.text[done : end if gap else start], gap, value]
            done = end
        return self.mark + "".join([*pieces, self.text[done:]]).encode(self.encoding)


def simplified(heading: str) -> str:
    """Without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, heading.casefold()))


def read_table(path: Path, is_heading: Callable[[str], bool]) -> Table:
    """The separator and the row of headings are those that give the most known headings."""
    if not path.is_file():
        raise CourseError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path.name} is larger than the limit of {MAX_BYTES >> 20} MB.")
    data = path.read_bytes()
    if data.startswith(WORKBOOKS):
        raise CourseError(f"{path.name} is a workbook or a zip. Save the table as CSV UTF-8.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    body = text.encode(encoding, "replace")
    if "\0" in text or not data.endswith(body):
        raise CourseError(f"{path.name} is not text that can be read. Save it as CSV UTF-8.")
    if max(map(text.count, SEPARATORS)) + text.count("\n") + text.count("\r") > MAX_CELLS:
        raise CourseError(f"{path.name} has more than the limit of {MAX_CELLS:,} cells.")

    def reading(separator: str) -> tuple[tuple[int, int, int], Table]:
        rows = [row for row in _rows(text, separator) if any(row.texts)]
        if not rows:
            return (-1, 0, 0), Table(path, b"", encoding, text, separator, Row(1, []), [])
        top = max(rows[:ROWS_ABOVE_HEADINGS], key=lambda row: _likeness(row, is_heading))
        below = [row for row in rows if row.line > top.line and row.texts != top.texts]
        regular = Counter(len(row.cells) for row in below)[len(top.cells)]
        table = Table(path, data.removesuffix(body), encoding, text, separator, top, below)
        return (*_likeness(top, is_heading), regular), table

    table = max(map(reading, SEPARATORS), key=lambda scored: scored[0])[1]
    if not table.rows:
        raise CourseError(f"{path.name} needs a row of headings, and below it a row a student.")
    return table


def _likeness(row: Row, is_heading: Callable[[str], bool]) -> tuple[int, int]:
    """How much like headings a row is. In any language they fill it, and none is a number."""
    known = {text for text in map(simplified, row.texts) if is_heading(text)}
    words = [text for text in row.texts if text and not text[0].isdigit()]
    return len(known), len(words)


def _rows(text: str, separator: str) -> Iterator[Row]:
    # The csv module does not say where a cell lies, or whether it was quoted.
    end = f"[{separator}\r\n]"
    cell = re.compile(
        rf'( *"(?P<quoted>(?:[^"]++|"")*+)" *(?={end}|\Z)|[^{end[1:]}*)(?P<end>\r\n|{end}|\Z)'
    )
    line, breaks, cells = 1, 0, []
    for found in cell.finditer(text):
        content = found[1] if found["quoted"] is None else found["quoted"].replace('""', '"')
        cells.append(Field(content.strip(), *found.span(1)))
        breaks += content.count("\n")
        if found["end"] != separator:
            yield Row(line, cells)
            line, breaks, cells = line + breaks + 1, 0, []
