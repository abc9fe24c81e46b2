"""Opens the gradebook: for a command that changes it, for one that reads it, or beside both."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext

from perclib.course.folder import Course
from perclib.course.source_notebooks import read_source_notebooks
from perclib.errors import CourseError
from perclib.exercises.migration.steps import migrate as migrate_course
from perclib.gradebook.book import Gradebook
from perclib.gradebook.database import CannotWrite, open_database, sole_writer
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.migration import migrate
from perclib.gradebook.rules import TermSettings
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
def for_writing(course: Course, assignment: str, dry_run: bool = False) -> Iterator[Gradebook]:
    """Open it up to date, once no other command is writing. A dry run gets a copy in memory."""
    lock = nullcontext() if dry_run else sole_writer(course)
    with lock, open_gradebook(course, assignment, copy=dry_run) as gradebook:
        if TermSettings.of(course.config).slip_days:  # what is left of them depends on the others
            for other in gradebook.other_assignments():
                other.catch_up(rewrite=False)
        gradebook.catch_up()
        yield gradebook


@contextmanager
def for_reading(course: Course, assignment: str) -> Iterator[Gradebook]:
    """Open it up to date. In a read-only archive, or on a full disk, that is a copy in memory."""
    with ExitStack() as stack:
        try:
            gradebook = stack.enter_context(for_writing(course, assignment))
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
    try:
        with sole_writer(course), open_gradebook(course, names[0]) as gradebook:
            return _term(gradebook)
    except CannotWrite:
        with open_gradebook(course, names[0], copy=True) as gradebook:
            return _term(gradebook)


def _term(first: Gradebook) -> Term:
    books = [first, *first.other_assignments()]
    for book in books:
        book.catch_up(rewrite=False)  # writing nbgrader's tables anew would double the time
    everyone = first.everyone()
    return term([book.by_itself(everyone) for book in books], everyone, now())


def sync_assignment(course: Course, assignment: str) -> None:
    """Leave the gradebook as generate_assignment would. If it is so already, write nothing."""
    notebooks = read_source_notebooks(course, assignment)
    with for_writing(course, assignment) as gradebook:
        gradebook.follow_source(notebooks)
