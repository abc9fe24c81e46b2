"""What the module of each LMS provides, and how the commands find those modules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol

from perclib.gradebook.facts import Enrolment
from perclib.gradebook.marks import StudentMarks
from perclib.lms import LMS_MODULES
from perclib.lms.roster import Listed, Roster, checked, columns_of, roster_table, students_in
from perclib.lms.sheets import Sheet
from perclib.lms.uploads import Download, Upload
from perclib.students.table import Table


@dataclass(frozen=True)
class Recipient:
    """A student whose feedback is to go into a zip for the LMS."""

    marks: StudentMarks
    row: Listed | None  # in the file that is filled in
    author: Enrolment | None  # the student or group who handed in the work
    paths: Sequence[str]  # in this LMS's download, of the author's latest files
    pages: Callable[[StudentMarks], dict[str, bytes]]  # writes the pages for any marks, by name


class Lms(Protocol):
    NAME: str  # also the `source` of the attempts that come from it
    TEMPLATE_MENU: str  # where it offers the file to fill in

    def uploads(self, download: Download) -> list[Upload]:
        """The files that are named as this LMS names them, each with whose it is."""

    def roster(self, table: Table) -> list[Listed] | None:
        """The students, or None if the table needs nothing that an ordinary roster does not."""

    def sheet(self, table: Table, assignment: str, heading: str | None) -> Sheet:
        """Where marks and comments go in the LMS's own file."""

    def feedback(self, recipient: Recipient) -> dict[str, bytes]:
        """Their files in the zip, by path. Empty if the LMS cannot take any for them."""


def every_lms() -> dict[str, Lms]:
    """By the name that `--format` takes."""
    return {name: import_module(f"perclib.lms.{name}") for name in LMS_MODULES}


def read_roster(path: Path, groups: str | None = None) -> Roster:
    """An LMS's own list of the class, or any other. `groups` heads a column that names teams."""
    table = roster_table(path)
    for lms in every_lms().values():
        if (students := lms.roster(table)) is not None:
            return Roster(table, checked(table, students, groups), lms.NAME)
    return Roster(table, checked(table, students_in(table, columns_of(table)), groups))


def in_own_folder(recipient: Recipient) -> dict[str, bytes]:
    """The feedback zip of an LMS that has no layout of its own."""
    pages = recipient.pages(recipient.marks)
    return {f"{recipient.marks.student}/{name}": page for name, page in pages.items()}
