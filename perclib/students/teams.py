"""Whose folder in submitted/ holds the work that counts for each member of a group."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from perclib.course.folder import TIMESTAMP_FILE, Course
from perclib.students.ledger import Entry, Ledger, read_ledger

# By these, `nbgrader release_feedback` and `fetch_feedback` match a page to its submission.
RECEIPTS = (TIMESTAMP_FILE, "submission_secret.txt")


@dataclass(frozen=True)
class Team:
    name: str
    members: list[str]
    versions: list[str]  # a folder for each different piece of work that may be the group's

    @property
    def work(self) -> str | None:
        """Between different versions there is no guessing."""
        return self.versions[0] if len(self.versions) == 1 else None


def teams(course: Course, assignment: str, ledger: Ledger, only: str | None = None) -> list[Team]:
    """Work under the group's own name counts. Failing that, what its members handed in does."""
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in ledger.entries:
        if entry.group and only in (None, entry.group):
            groups[entry.group].append(entry)
    found = []
    for name, entries in sorted(groups.items()):
        if not (members := sorted(entry.student for entry in entries if not entry.is_group)):
            continue
        own = [entry.student for entry in entries if entry.is_group]
        candidates = own or ([] if ledger.lms_groups else members)
        found.append(Team(name, members, _versions(course, assignment, candidates)))
    return found


def covered(course: Course, assignment: str) -> set[str]:
    """The members whose own folder, if they have one, needs no grading: their group's counts."""
    found = teams(course, assignment, read_ledger(course, assignment))
    return {member for t in found if t.work for member in t.members if member != t.work}


def _versions(course: Course, assignment: str, students: list[str]) -> list[str]:
    folders = {s: f for s in students if (f := course.path("submitted", s, assignment)).is_dir()}
    if len(folders) < 2:
        return list(folders)
    # Of equal copies, the one that was graded stays, as it has the marks entered by hand.
    first: dict[frozenset[tuple[Path, bytes]], str] = {}
    for student in sorted(
        folders, key=lambda s: not course.path("autograded", s, assignment).exists()
    ):
        first.setdefault(_contents(folders[student]), student)
    return sorted(first.values())


def _contents(folder: Path) -> frozenset[tuple[Path, bytes]]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name not in RECEIPTS)
    return frozenset(
        (f.relative_to(folder), hashlib.sha256(f.read_bytes()).digest()) for f in files
    )
