"""The files of a download, each with whose it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from perclib.lms.file_names import Parts
from perclib.students.identity import Person


@dataclass(frozen=True)
class File:
    parts: Parts  # its path in the download, where a zip counts as a folder
    digest: str = ""  # its name in the store
    left_out: str = ""  # the reason, if it is not in the store


@dataclass(frozen=True)
class Upload:
    file: File
    sender: str  # the same for all of one student's or group's files, in any download of this kind
    person: Person
    parts: Parts  # its path as the student had it
    order: int | None = None
    time: str | None = None
    late: bool = False
    group: str = ""  # its name, if the sender is a group


@dataclass(frozen=True)
class HandIn:
    """What the LMS's list for one assignment says of a student's work."""

    time: str | None = None
    due: str | None = None  # with any extension or override
    late: bool = False
    draft: bool = False
    unread: str = ""  # a due date or extension that cannot be understood


def labelled(
    files: Sequence[File], label: re.Pattern[str]
) -> Iterator[tuple[File, re.Match[str], Parts]]:
    """Any folders, or zips, may stand above the one that the LMS named."""
    for file in files:
        for depth, part in enumerate(file.parts):
            if found := label.fullmatch(part):
                own = (found["file"],) if found["file"] else ()
                yield file, found, (*own, *file.parts[depth + 1 :])
                break
