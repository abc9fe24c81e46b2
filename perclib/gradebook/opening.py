"""Opens the gradebook: for a command that changes it, for one that reads it, or beside both."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from perclib.course.folder import Course
from perclib.course.source_notebooks import read_source_notebooks
from perclib.errors import CourseError
from perclib.exercises.migration.steps import migrate as migrate_course
from perclib.gradebook.book import Gradebook
from perclib.gradebook.database import CannotWrite, open_database, sole_writer
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.migration import migrate
from perclib.gradebook.store import now
from perclib.gradebook.term import Term, term


@contextmanager
def open_gradebook(course: Course, assignment: str, *, copy: bool = False) -> Iterator[Gradebook]:
    """Open it without waiting for a grader, and without a look at submitted/ or the formgrader."""
    migrate_course(course)  # first, or it would seem that the tests had changed
    with open_database(course, copy=copy) as db:
        migrate(course, db, is_copy=copy)
        yield Gradebook(course, db, assignment)


@contextmanager
def for_writing(
    course: Course, assignment: str, dry_run: bool = False, *, rewrite: bool = True
) -> Iterator[Gradebook]:
    """Open it up to date, once no other command is writing. A dry run gets a copy in memory."""
    with ExitStack() as stack:
        if not dry_run:
            stack.enter_context(sole_writer(course))
        gradebook = stack.enter_context(open_gradebook(course, assignment, copy=dry_run))
        gradebook.catch_up(rewrite=rewrite)
        yield gradebook


@contextmanager
def for_reading(course: Course, assignment: str, *, rewrite: bool = True) -> Iterator[Gradebook]:
    """Open it up to date. In a read-only archive, or on a full disk, that is a copy in memory."""
    with ExitStack() as stack:
        try:
            gradebook = stack.enter_context(for_writing(course, assignment, rewrite=rewrite))
        except CannotWrite:
            gradebook = stack.enter_context(for_writing(course, assignment, dry_run=True))
        yield gradebook


def class_marks(course: Course, assignment: str) -> list[StudentMarks]:
    """The marks of everyone on the roster or with work, by id. It waits for a grader at work."""
    with for_reading(course, assignment) as gradebook:
        return gradebook.results()


def read_term(course: Course) -> Term:
    """Every assignment, up to date, with each student's total."""
    if not (names := course.assignments()):
        raise CourseError("This course has no assignment yet.")
    # Writing nbgrader's tables anew would double the time.
    with for_reading(course, names[0], rewrite=False) as first:
        books = [first, *(Gradebook(course, first.db, name) for name in names[1:])]
        for book in books[1:]:
            book.catch_up(rewrite=False)
        everyone = first.everyone()
        return term([book.by_itself(everyone) for book in books], everyone, now())


def sync_assignment(course: Course, assignment: str) -> None:
    """Leave the gradebook as generate_assignment would. If it is so already, write nothing."""
    notebooks = read_source_notebooks(course, assignment)
    with for_writing(course, assignment) as gradebook:
        gradebook.follow_source(notebooks)
