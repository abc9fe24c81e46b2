"""What `collect` has learnt about one assignment: who is in the class, and what each handed in.

It lies in collected/, beside a copy of every attempt, where no student's file name can reach.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.students.identity import Person

FORMAT = 2  # only adds to format 1: groups, due dates and the address in Canvas
LEDGER_FILE = "ledger.json"


@dataclass
class Attempt:
    digest: str  # of the files and their names; also the name of the folder that keeps them
    source: str  # the kind of download
    order: int | None = None  # greater for a later attempt, where the LMS tells
    time: str | None = None  # as the LMS gives it, which in a download is without a zone
    late: bool = False  # the LMS's own flag
    files: dict[str, str] = field(default_factory=dict)  # each one's name in the download
    notes: list[str] = field(default_factory=list)


@dataclass
class Entry(Person):
    """One student of the class, or a group that has handed in work under its own name."""

    student: str = ""  # nbgrader's id: once given, it never changes
    senders: list[str] = field(default_factory=list)  # how downloads have labelled their work
    by_name: bool = False  # only the name ties their work to the roster
    attempts: list[Attempt] = field(default_factory=list)  # the latest last
    placed: str = ""  # the digest of the attempt that went to submitted/
    stamped: str | None = None  # the time that went with it
    due: str | None = None  # this student's own due date or extension, as the LMS gives it
    unread_due: str = ""  # the same, if it cannot be understood
    group: str = ""  # the name of their group
    is_group: bool = False


@dataclass
class Ledger:
    entries: list[Entry] = field(default_factory=list)
    has_roster: bool = False  # else the class is taken over from the other assignments
    retired: list[str] = field(default_factory=list)  # ids that proved to be a second for someone
    lms_groups: bool = False  # the LMS takes one submission a group; else a roster named them
    canvas: str = ""  # the assignment's address, once it has been collected through the API

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1)


def collected(course: Course, *parts: str) -> Path:
    return course.root.joinpath("collected", *parts)


def read_ledgers(course: Course) -> dict[str, Ledger]:
    """By assignment, for each that has been collected."""
    paths = sorted(collected(course).glob(f"*/{LEDGER_FILE}"))
    return {path.parent.name: _read(path) for path in paths}


def read_ledger(course: Course, assignment: str) -> Ledger:
    path = collected(course, assignment, LEDGER_FILE)
    return _read(path) if path.is_file() else Ledger()


def _read(path: Path) -> Ledger:
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") > FORMAT:
            raise CourseError(f"{path} was written by a newer perclib. Upgrade to read it.")
        return Ledger(**fields | {"entries": [_entry(entry) for entry in fields["entries"]]})
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"{path} is damaged. Restore it from a backup.") from error


def _entry(fields: dict[str, Any]) -> Entry:
    attempts = [Attempt(**attempt) for attempt in fields.pop("attempts")]
    return Entry(**fields, attempts=attempts)
