"""A CSV file as people save it. Each cell is also kept as written, to be written back the same."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from perclib.errors import CourseError

MAX_BYTES = 20 * 2**20
MAX_CELLS = 1_000_000
SEPARATORS = ",;\t|"
ROWS_ABOVE_HEADINGS = 50
MAX_STRAY_QUOTES = 20  # in a row; any more are read as opening a quoted cell
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Row:
    line: int
    texts: list[str]
    written: list[str]  # with their quotes and spaces
    ending: str = ""

    def __getitem__(self, column: int | None) -> str:
        """Empty past the row's end: spreadsheets leave empty last cells out."""
        return self.texts[column] if column is not None and column < len(self.texts) else ""


@dataclass(frozen=True)
class Table:
    path: Path
    byte_order_mark: bytes
    encoding: str
    separator: str
    every_row: list[Row]
    headings: Row
    rows: list[Row]  # those below the headings that hold anything

    def error(self, row: Row, problem: str) -> CourseError:
        return CourseError(f"{self.path.name}, line {row.line}: {problem}")

    def column(self, *headings: str) -> int | None:
        """The index of the first column that has one of these headings."""
        wanted = set(map(simplified, headings))
        found = (i for i, text in enumerate(self.headings.texts) if simplified(text) in wanted)
        return next(found, None)

    def matching(self, pattern: re.Pattern[str]) -> dict[int, re.Match[str]]:
        """The headings that fit `pattern`, by column."""
        fits = enumerate(map(pattern.fullmatch, self.headings.texts))
        return {column: fit for column, fit in fits if fit}

    def filled(
        self,
        values: Mapping[int, Mapping[int, str]],
        columns: Sequence[int] | None = None,
        without: Collection[int] = (),
    ) -> bytes:
        """The file with `values`, by line and column; only `columns`, and `without` some lines."""
        lines = []
        for row in (row for row in self.every_row if row.line not in without):
            cells = list(row.written)
            for column, value in values.get(row.line, {}).items():
                cells += [""] * (column + 1 - len(cells))
                special = not {self.separator, *'"\r\n'}.isdisjoint(value)
                quoted = special or cells[column].startswith('"')
                cells[column] = '"' + value.replace('"', '""') + '"' if quoted else value
            if columns is not None and row.line >= self.headings.line:
                cells = [cells[column] for column in columns if column < len(cells)]
            lines.append(self.separator.join(cells) + row.ending)
        return self.byte_order_mark + "".join(lines).encode(self.encoding, "xmlcharrefreplace")


def simplified(heading: str) -> str:
    """Without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, heading.casefold()))


def read_table(path: Path, is_heading: Callable[[str], bool], may_be_empty: bool = False) -> Table:
    """Reads a CSV file, with the separator and top row that give the most known headings."""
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
        every_row = list(_rows(text, separator))
        rows = [row for row in every_row if any(row.texts)] or [Row(1, [], [])]
        top = max(rows[:ROWS_ABOVE_HEADINGS], key=lambda row: _likeness(row, is_heading))
        below = [row for row in rows if row.line > top.line and row.texts != top.texts]
        regular = Counter(len(row.texts) for row in below)[len(top.texts)]
        table = Table(path, data.removesuffix(body), encoding, separator, every_row, top, below)
        return (*_likeness(top, is_heading), regular), table

    table = max(map(reading, SEPARATORS), key=lambda scored: scored[0])[1]
    if not table.rows and not may_be_empty:
        raise CourseError(f"{path.name} needs a row of headings, and below it a row a student.")
    return table


def _likeness(row: Row, is_heading: Callable[[str], bool]) -> tuple[int, int]:
    """How much like headings a row is. In any language they fill it, and none is a number."""
    known = {text for text in map(simplified, row.texts) if is_heading(text)}
    words = [text for text in row.texts if text and not text[0].isdigit()]
    return len(known), len(words)


def _rows(text: str, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    stream = io.StringIO(text, newline="")
    start, line, strays = 0, 1, 0
    for cells in csv.reader(stream, delimiter=separator, skipinitialspace=True):
        record = text[start : stream.tell()]
        body = record.rstrip("\r\n")
        # A cell was written as one piece, and one more for each separator within its quotes.
        pieces = iter(body.split(separator))
        spans = [cell.count(separator) + 1 for cell in cells or [""]]
        written = [separator.join(islice(pieces, span)) for span in spans]
        unread = (i for i, cell in enumerate(cells) if not cell.startswith("\0"))
        stray = next((i for i in unread if _has_a_stray_quote(written[i].strip(" "))), None)
        if stray is not None and strays < MAX_STRAY_QUOTES:
            # It would swallow the rows below. Hide it from the reader, and read this row again.
            stream.seek(text.index('"', start + sum(map(len, written[:stray])) + stray))
            stream.write("\0")
            stream.seek(start)
            strays += 1
            continue
        texts = [unicodedata.normalize("NFC", cell.replace("\0", '"').strip()) for cell in cells]
        yield Row(line, texts, written, record[len(body) :])
        start, line, strays = stream.tell(), line + body.count("\n") + 1, 0


def _has_a_stray_quote(cell: str) -> bool:
    """As in `"Bud" Smith`, where the first quote does not enclose the cell."""
    encloses = cell[1:].endswith('"') and '"' not in cell[1:-1].replace('""', "")
    return cell.startswith('"') and not encloses
