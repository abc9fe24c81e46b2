"""Open the gradebook: as its one writer, beside a writer, or as a copy that is thrown away."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout
from nbgrader import api
from sqlalchemy import URL, select
from sqlalchemy.exc import DatabaseError

from perclib.course.folder import Course, put_scripts_on_path
from perclib.course.source_notebooks import SourceNotebook, read_source_notebooks
from perclib.errors import CourseError
from perclib.gradebook.backups import back_up, copy_database, how_to_restore
from perclib.gradebook.cell_rows import sync_notebooks
from perclib.gradebook.location import database_file, database_url, sqlite_url
from perclib.gradebook.records import RECORD_FILE
from perclib.gradebook.settling import settle
from perclib.gradebook.tables import TABLES
from perclib.terminal import warn


@contextmanager
def sole_writer(course: Course) -> Iterator[api.Gradebook]:
    """The gradebook, once no other perclib is writing. The lock dies with its process."""
    _refuse_read_only(course)
    course.private.mkdir(exist_ok=True)
    lock = FileLock(course.private / "gradebook.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        warn("Another perclib is writing to this course's gradebook. Waiting for it to finish.")
        lock.acquire()
    try:
        with open_gradebook(course) as gradebook:
            yield gradebook
    finally:
        lock.release()


@contextmanager
def open_gradebook(course: Course) -> Iterator[api.Gradebook]:
    """The gradebook, even while a grader is at work. Keep each transaction short."""
    _refuse_read_only(course)
    with _explained(course):
        _refuse_lost_file(course)
        with _opened(course, database_url(course)) as gradebook:
            back_up(course)
            yield gradebook
        back_up(course)


@contextmanager
def scratch_copy(course: Course) -> Iterator[api.Gradebook]:
    """A copy to work on, which leaves the course as it is."""
    if not (file := database_file(course)):
        raise CourseError("A dry run needs a gradebook that is an SQLite file.")
    with _explained(course), TemporaryDirectory() as folder:
        _refuse_lost_file(course)
        copy = Path(folder, file.name)
        if file.exists():
            copy_database(file, copy)
        with _opened(course, sqlite_url(copy)) as gradebook:
            yield gradebook


def for_reading(course: Course) -> AbstractContextManager[api.Gradebook]:
    """A reader too brings penalties and reviews up to date: in an archive, on a copy."""
    return scratch_copy(course) if _read_only(course) else sole_writer(course)


def sync_assignment(course: Course, assignment: str) -> None:
    """Leave the gradebook as generate_assignment would. If it is so already, write nothing."""
    notebooks = read_source_notebooks(course, assignment)
    with sole_writer(course) as gradebook:
        follow_source(course, gradebook, assignment, notebooks)
        settle(course, gradebook, assignment)


def follow_source(
    course: Course,
    gradebook: api.Gradebook,
    assignment: str,
    notebooks: Sequence[SourceNotebook],
    only: str | None = None,
    dry_run: bool = False,
) -> None:
    """The marks first go into the history with the points that they were given out of."""
    settle(course, gradebook, assignment, only)
    sync_notebooks(course, gradebook, assignment, notebooks, dry_run)


@contextmanager
def _opened(course: Course, url: URL) -> Iterator[api.Gradebook]:
    put_scripts_on_path()
    with api.Gradebook(url, course.directory.course_id or "default_course") as gradebook:
        _refuse_lost_marks(course, gradebook)
        TABLES.create_all(gradebook.engine)
        yield gradebook


@contextmanager
def _explained(course: Course) -> Iterator[None]:
    try:
        yield
    except (DatabaseError, sqlite3.DatabaseError) as error:
        cause = getattr(error, "orig", error)
        said = f"The gradebook {database_file(course) or 'database'} cannot be used: {cause}."
        code = getattr(cause, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            said += f" {how_to_restore(course)}"
        elif code.startswith("SQLITE_BUSY"):
            said += " Close the program that is writing to it, and try again."
        raise CourseError(said) from error


def _refuse_lost_file(course: Course) -> None:
    file = database_file(course)
    if not file or (file.exists() and file.stat().st_size):
        return
    if _was_graded(course, "*"):
        raise _lost(course, f"{file} is {'empty' if file.exists() else 'missing'}", "*")


def _refuse_lost_marks(course: Course, gradebook: api.Gradebook) -> None:
    """nbgrader makes a new gradebook in silence, as soon as anyone opens the formgrader."""
    work = api.SubmittedAssignment
    held = select(api.Assignment.name).where(api.Assignment.id.in_(select(work.assignment_id)))
    for assignment in sorted(set(course.assignments()) - set(gradebook.db.scalars(held))):
        if _was_graded(course, assignment):
            state = f"{database_file(course) or 'database'} has no marks for {assignment}"
            raise _lost(course, state, assignment)
    gradebook.db.rollback()


def _was_graded(course: Course, assignment: str) -> bool:
    return any(course.path("autograded").glob(f"[!.]*/{assignment}/{RECORD_FILE}"))


def _lost(course: Course, state: str, assignment: str) -> CourseError:
    folder = course.directory.autograded_directory
    return CourseError(
        f"The gradebook {state}, although {folder}/ shows that work has been graded. "
        f"Going on would lose every mark entered by hand. {how_to_restore(course)}\n"
        f"To do without those marks, delete {folder}/*/{assignment} and grade again."
    )


def _read_only(course: Course) -> Path | None:
    """What stands in the way of writing. The mode counts too, since root may write anywhere."""
    file = database_file(course)
    for path in (file, file.parent, course.private) if file else ():
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            return path
    return None


def _refuse_read_only(course: Course) -> None:
    if path := _read_only(course):
        raise CourseError(
            f"{path} is read-only, so the gradebook cannot change. "
            "`perclib export`, `perclib history` and `perclib grade --dry-run` still work."
        )
