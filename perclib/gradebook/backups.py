"""Automatic copies of the gradebook, each named after the time of the last change that it holds."""

import os
import shlex
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from perclib.course.folder import Course
from perclib.gradebook.location import database_file

LATEST, DAYS = 3, 5  # kept: the latest so many, and the last of each of so many days
NAME = "gradebook-%Y-%m-%d-%H%M%S.db"


def back_up(course: Course, unless_within: float = 0.0) -> None:
    """Copy the gradebook, if it has changed more than so many seconds after the latest copy."""
    if not (file := database_file(course)):
        return
    folder = _folder(course)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        changed = file.stat().st_mtime_ns
        ages = (changed - copy.stat().st_mtime_ns for copy in _copies(course))
        if any(0 <= age <= unless_within * 1e9 for age in ages):
            return
        (draft := folder / ".draft").unlink(missing_ok=True)
        copy_database(file, draft)
        draft.chmod(file.stat().st_mode)
        os.utime(draft, ns=(changed, changed))
        draft.replace(folder / datetime.fromtimestamp(changed / 1e9, UTC).strftime(NAME))
        copies = _copies(course)
        last_of_day = {copy.name.rpartition("-")[0]: copy for copy in copies}
        for old in set(copies[:-LATEST]) - set(list(last_of_day.values())[-DAYS:]):
            old.unlink()


def copy_database(file: Path, copy: Path) -> None:
    """Whole, even while a marker writes. A damaged file raises, and so displaces no sound copy."""
    with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
        if target.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            error = sqlite3.DatabaseError("database disk image is malformed")
            error.sqlite_errorname = "SQLITE_CORRUPT"
            raise error


def how_to_restore(course: Course) -> str:
    if not (file := database_file(course)):
        return "Restore the database from its backup."
    # nbgrader on its own reads a `?` in the course's path as the end of the file's name.
    astray = Path(str(file).partition("?")[0])
    if copies := _copies(course):
        found, source = f"the latest of the automatic copies in {_folder(course)}", copies[-1]
    elif astray != file and astray.is_file():
        found, source = "the file that the `?` in this course's path has put outside it", astray
    else:
        return f"Restore it from a backup of yours: there is no copy in {_folder(course)} yet."
    command = shlex.join(["cp", str(source), str(file)])
    return f"Close the formgrader, and restore it from {found}:\n  {command}"


def _folder(course: Course) -> Path:
    return course.private / "backups"


def _copies(course: Course) -> list[Path]:
    """The oldest first."""
    return sorted(_folder(course).glob("gradebook-????-??-??-??????.db"))
