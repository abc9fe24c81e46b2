"""Connects to nbgrader's database, and explains what is wrong when that fails."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sql
from filelock import FileLock, Timeout
from nbgrader import api, dbutil
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.backups import PATIENCE, back_up, copy_into, how_to_restore
from perclib.gradebook.location import database_file, database_url
from perclib.gradebook.nbgrader_tables.rows import assignments_with_work
from perclib.gradebook.store import FACT, TABLES
from perclib.terminal import warn

NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")


class CannotWrite(CourseError):
    """The course is read-only, or its disk is full."""


@contextmanager
def sole_writer(course: Course) -> Iterator[None]:
    """Waits until no other command is changing the course. The lock dies with its process."""
    _refuse_read_only(course)
    lock = FileLock(course.private / "gradebook.lock")
    try:
        course.private.mkdir(exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        warn("Another perclib is writing to this course's gradebook. Waiting for it to finish.")
        lock.acquire()
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
            raise CannotWrite(f"{course.private} cannot be written: {error.strerror}.") from error
        raise
    try:
        yield
    finally:
        lock.release()


@contextmanager
def open_database(course: Course, *, copy: bool = False) -> Iterator[Session]:
    """Open the database, backed up before and after, or a `copy` of it that is thrown away."""
    with _explained(course):
        _refuse_lost_file(course)
        engine = _in_memory(course) if copy else _engine(course)
        try:
            with Session(engine) as db:
                TABLES.create_all(engine)
                _refuse_lost_marks(course, db)  # first, so that the latest copy is one with them
                if not copy:
                    back_up(course)
                yield db
        finally:
            engine.dispose()
        if not copy:
            back_up(course)


def _engine(course: Course) -> sql.Engine:
    _refuse_read_only(course)
    url, file = database_url(course), database_file(course)
    engine = sql.create_engine(url, connect_args={"timeout": PATIENCE} if file else {})
    if not (tables := sql.inspect(engine).get_table_names()):
        _stamp_version(engine)
    if FACT.name not in tables:  # nbgrader makes its own tables
        api.Gradebook(url, course.directory.course_id or "default_course").close()
    return engine


def _stamp_version(engine: sql.Engine) -> None:
    """Say which schema a new gradebook has. nbgrader would start a process for it, in seconds."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    with engine.begin() as connection:
        MigrationContext.configure(connection).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")


def _in_memory(course: Course) -> sql.Engine:
    if not (file := database_file(course)):
        raise CourseError("A dry run needs a gradebook that is an SQLite file.")
    memory = sqlite3.connect(":memory:", check_same_thread=False)
    if file.exists():
        copy_into(memory, file)
    engine = sql.create_engine("sqlite://", creator=lambda: memory, poolclass=sql.StaticPool)
    api.Base.metadata.create_all(engine)
    return engine


@contextmanager
def _explained(course: Course) -> Iterator[None]:
    try:
        yield
    except (DatabaseError, sqlite3.DatabaseError) as error:
        cause = getattr(error, "orig", error)
        said = f"The gradebook {database_file(course) or 'database'} cannot be used: {cause}."
        code = getattr(cause, "sqlite_errorname", "")
        if code.startswith(NO_ROOM):
            raise CannotWrite(f"{said} Nothing is lost. Make room, and try again.") from error
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            said += f" {how_to_restore(course)}"
        elif code.startswith("SQLITE_BUSY"):
            said += " Close the program that is writing to it, and try again."
        raise CourseError(said) from error


def _refuse_lost_file(course: Course) -> None:
    file = database_file(course)
    if not file or (file.exists() and file.stat().st_size):
        return
    if any(_was_graded(course, assignment) for assignment in course.assignments()):
        raise _lost(course, f"{file} is {'empty' if file.exists() else 'missing'}", "*")


def _refuse_lost_marks(course: Course, db: Session) -> None:
    """nbgrader makes a new gradebook in silence, as soon as anyone opens the formgrader."""
    for assignment in sorted(set(course.assignments()) - assignments_with_work(db)):
        has_facts = db.scalar(sql.select(FACT.c.id).filter_by(assignment=assignment).limit(1))
        if not has_facts and _was_graded(course, assignment):
            state = f"{database_file(course) or 'database'} has no marks for {assignment}"
            raise _lost(course, state, assignment)


def _was_graded(course: Course, assignment: str) -> bool:
    """Every command asks this of each ungraded assignment, and a glob would take far longer."""
    top = course.path("autograded")
    students = list(os.scandir(top)) if top.is_dir() else []
    folders = (f"{each.path}/{assignment}" for each in students)
    return any(any(Path(f).glob("*.ipynb")) for f in folders if os.access(f, os.F_OK))


def _lost(course: Course, state: str, assignment: str) -> CourseError:
    folder = course.directory.autograded_directory
    return CourseError(
        f"The gradebook {state}, although {folder}/ shows that work has been graded. "
        f"Going on would lose every mark entered by hand. {how_to_restore(course)}\n"
        f"To do without those marks, delete {folder}/*/{assignment}, then collect and grade again."
    )


def _refuse_read_only(course: Course) -> None:
    """The mode counts too, since root may write anywhere."""
    file = database_file(course)
    for path in (file, file.parent, course.private) if file else ():
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise CannotWrite(
                f"{path} is read-only, so the gradebook cannot change. "
                "`perclib export`, `perclib history` and `perclib grade --dry-run` still work."
            )
