"""What the module of each LMS provides, and how the commands find those modules."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol

from perclib.errors import CourseError
from perclib.gradebook.facts import Enrolment
from perclib.gradebook.marks import StudentMarks
from perclib.lms import LMS_MODULES
from perclib.lms.roster import Listed, each_once, roster_table, students_in
from perclib.lms.uploads import Download, Upload
from perclib.students.table import Row, Table, simplified


@dataclass(frozen=True)
class Sheet:
    """Where marks and comments go in the LMS's own file, and what it lets us write there."""

    marks: int  # the column
    maximum: Callable[[Row], str]  # a student's, as it is written
    untouchable: tuple[str, ...] = ()  # cells that a mark must not replace
    capped: bool = False  # the LMS takes no mark above the maximum
    comments: int | None = None  # the column, which the LMS reads as HTML
    comments_come_as_html: bool = True  # else it strips the tags when it writes them
    comment_format: tuple[int, str] | None = None  # a cell that must be filled beside a comment
    kept: Sequence[int] | None = None  # the only columns to write back
    only_marked_rows: bool = False  # the LMS takes any other's stale or empty cell as a change


@dataclass(frozen=True)
class Recipient:
    """A student whose feedback is to go into a zip for the LMS."""

    marks: StudentMarks
    row: Listed | None  # in the file that is filled in
    author: Enrolment | None  # the student or group who handed in the work
    names: Sequence[str]  # of the author's latest files in this LMS's download, and their folders
    pages: Callable[[StudentMarks], dict[str, bytes]]  # writes the pages for any marks, by name


class Lms(Protocol):
    NAME: str  # also the `source` of the attempts that come from it
    TEMPLATE_MENU: str  # where it offers the file to fill in

    def uploads(self, download: Download) -> list[Upload]:
        """The files that are named as this LMS names them, each with whose it is."""

    def roster(self, table: Table) -> list[Listed] | None:
        """The students, or None if the table needs nothing that an ordinary roster does not."""

    def sheet(self, table: Table, assignment: str, heading: str | None) -> Sheet:
        """For the column that the instructor names by its `heading`, or else the assignment's."""

    def feedback(self, recipient: Recipient) -> dict[str, bytes]:
        """Their files in the zip, by path. Empty if the LMS cannot take any for them."""


def every_lms() -> dict[str, Lms]:
    """By the name that `--format` takes."""
    return {name: import_module(f"perclib.lms.{name}") for name in LMS_MODULES}


def read_roster(path: Path, groups: str | None = None) -> tuple[Table, list[Listed]]:
    """An LMS's own list of the class, or any other. `groups` heads a column that names teams."""
    table = roster_table(path)
    for lms in every_lms().values():
        if (students := lms.roster(table)) is not None:
            return table, each_once(table, students, groups)
    return table, each_once(table, students_in(table), groups)


def assignments_column(table: Table, titles: Mapping[int, re.Match[str]], wanted: str) -> int:
    """Finds one among the headings that name an assignment, by its title, its id or both."""
    found = [i for i, parts in titles.items() if parts[0] == wanted] or [
        i
        for i, parts in titles.items()
        if simplified(wanted)
        in map(simplified, (parts[0], parts["title"], parts.groupdict().get("id", "")))
    ]
    return only_column(table, wanted, found, [parts[0] for parts in titles.values()])


def only_column(table: Table, wanted: str, found: list[int], choices: list[str]) -> int:
    if len(found) == 1:
        return found[0]
    raise CourseError(
        f"{table.path.name} has {'several columns' if found else 'no column'} for {wanted!r}. "
        f"Choose one with --column: {', '.join(map(repr, choices)) or 'there is none'}."
    )


def in_own_folder(recipient: Recipient) -> dict[str, bytes]:
    """The feedback zip of an LMS that has no layout of its own."""
    pages = recipient.pages(recipient.marks)
    return {f"{recipient.marks.student}/{name}": page for name, page in pages.items()}
