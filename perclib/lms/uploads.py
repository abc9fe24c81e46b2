"""The files of a download, each with whose it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from perclib.gradebook.facts import Enrolment
from perclib.lms.file_names import Parts
from perclib.students.identity import Person

NO_LMS = "plain"  # the source of files that are simply named after students
BY_FILE_NAME = "folder"  # what their senders start with
# Why a file is left out that holds nothing of the student's work.
LITTER = "litter of an operating system or a tool"
RECEIPT = "a receipt, read for who handed in and when"
EXCHANGE_TIME = "nbgrader's timestamp, read for the time"
OTHER_ASSIGNMENT = "part of another assignment"
NO_LOSS = (LITTER, RECEIPT, EXCHANGE_TIME, OTHER_ASSIGNMENT)


@dataclass(frozen=True)
class File:
    parts: Parts  # its path in the download, where a zip counts as a folder
    digest: str = ""  # its name in the store
    left_out: str = ""  # the reason, if it is not to be placed
    saved: str = ""  # its date, then a | and its zip's: greater in a later download


@dataclass(frozen=True)
class Download:
    files: Sequence[File]
    store: Path  # has their contents
    people: Sequence[Person]  # all who are known so far
    enrolled: Sequence[Enrolment]  # the students and groups of this assignment

    def first_line(self, file: File) -> str:
        with (self.store / file.digest).open(encoding="utf-8-sig", errors="replace") as text:
            return text.readline(500).strip()


@dataclass(frozen=True)
class Upload:
    """A file that a student or a group has handed in."""

    file: File
    # The source's name, a space, and what is the same for all of one student's or group's files.
    sender: str
    person: Person
    parts: Parts  # its path as the student had it
    order: int | None = None  # greater for a later one
    time: str | None = None
    late: bool = False
    group: str = ""  # its name, if the sender is a group
    by_file: bool = False  # `order` numbers single files, and not attempts

    def leave_out(self, reason: str) -> "Upload":
        return replace(self, file=replace(self.file, left_out=reason))


def labelled(
    files: Sequence[File], label: re.Pattern[str]
) -> Iterator[tuple[File, re.Match[str], Parts]]:
    """The files whose path holds `label`, each with its path below. Any folders may be above."""
    for file in files:
        for depth, part in enumerate(file.parts):
            if found := label.fullmatch(part):
                own = (found["file"],) if found["file"] else ()
                yield file, found, (*own, *file.parts[depth + 1 :])
                break
