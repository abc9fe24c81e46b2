"""Automatic copies of the gradebook, each named after the time of the last change that it holds."""

import os
import shlex
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from perclib.course.folder import Course
from perclib.gradebook.facts import grouped
from perclib.gradebook.location import database_file
from perclib.terminal import some_of, warn

LATEST, DAYS = 3, 5  # kept: the latest so many, and the last of each of so many days
PATIENCE = 60  # seconds to wait for another's transaction
NAME = "gradebook-%Y-%m-%d-%H%M%S.db"
LOSSES = {
    "HandMark": "marks or comments entered by hand",
    "RubricVersion": "changes to a rubric",
    "Decision": "reviews cleared or questions asked",
    "Enrolment": "rosters (collect again)",
    "Attempt": "work collected (collect again)",
    "Run": "automatic marks (grade again)",
    "Delivery": "what went to the LMS",
}


def back_up(course: Course) -> None:
    """Copy the gradebook, if it has changed since the latest copy. A full disk only warns."""
    if not (file := database_file(course)):
        return
    try:
        backup_folder(course).mkdir(parents=True, exist_ok=True)
        with FileLock(backup_folder(course) / ".lock"):
            changed = file.stat().st_mtime_ns
            if all(copy.stat().st_mtime_ns != changed for copy in _copies(course)[-1:]):
                for latest in _copies(course)[-1:]:
                    _keep_what_a_restore_lost(latest, file)
                name = datetime.fromtimestamp(changed / 1e9, UTC).strftime(NAME)
                copy_database(file, backup_folder(course) / name)
                _thin_out(_copies(course))
    except (OSError, sqlite3.OperationalError) as error:
        warn(f"The gradebook could not be backed up: {error}.")


def copy_database(file: Path, copy: Path) -> None:
    """Copy it whole, even while a marker writes. A damaged file raises, and replaces no copy."""
    status, draft = file.stat(), copy.with_name(".draft")
    try:
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as target:
            copy_into(target, file)
            if target.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                error = sqlite3.DatabaseError("database disk image is malformed")
                error.sqlite_errorname = "SQLITE_CORRUPT"
                raise error
        draft.chmod(status.st_mode)
        os.utime(draft, ns=(status.st_mtime_ns, status.st_mtime_ns))
        draft.replace(copy)
    finally:
        draft.unlink(missing_ok=True)


def copy_into(target: sqlite3.Connection, file: Path) -> None:
    with closing(sqlite3.connect(file, timeout=PATIENCE)) as source:
        # Take the read lock first: `backup` by itself would wait for it for ever.
        source.executescript("BEGIN; SELECT 1 FROM sqlite_master")
        source.backup(target)


def how_to_restore(course: Course) -> str:
    if not (file := database_file(course)):
        return "Restore the database from its backup."
    if not (copies := _copies(course)):
        return f"Restore it from a backup of yours: {backup_folder(course)} has no copy yet."
    return (
        "Close the formgrader, and restore it from the latest automatic copy. Whatever was entered "
        f"after {datetime.strptime(copies[-1].name, NAME):%Y-%m-%d %H:%M} UTC, on the marking page "
        f"or in the formgrader, is not in it:\n  {shlex.join(['cp', str(copies[-1]), str(file)])}"
    )


def backup_folder(course: Course) -> Path:
    return course.private / "backups"


def _keep_what_a_restore_lost(copy: Path, file: Path) -> None:
    """Warn if an older gradebook was put back: the last copy then has facts that it lacks."""
    lost = grouped(
        (f"{assignment}: {LOSSES.get(kind, LOSSES['Enrolment'])}", student or "the class")
        for _, _, assignment, kind, student in sorted(_entries(copy) - _entries(file))
    )
    if lost:
        kept = copy.rename(copy.with_name(f"before-restore-{copy.name}"))
        warn(f"An older gradebook has been restored. It lacks what only {kept} has:")
        for what, students in sorted(lost.items()):
            warn(f"  {what}, for {some_of(list(dict.fromkeys(students)))}")


def _entries(file: Path) -> set[tuple[int, str, str, str, str]]:
    with closing(sqlite3.connect(file)) as db, suppress(sqlite3.DatabaseError):
        return set(db.execute("SELECT id, at, assignment, kind, student FROM perclib_fact"))
    return set()


def _thin_out(copies: list[Path]) -> None:
    last_of_day = {copy.name.rpartition("-")[0]: copy for copy in copies}
    for old in set(copies[:-LATEST]) - set(list(last_of_day.values())[-DAYS:]):
        old.unlink()


def _copies(course: Course) -> list[Path]:
    """The automatic copies, the oldest first."""
    return sorted(backup_folder(course).glob("gradebook-????-??-??-??????.db"))
