"""`perclib report`: write the pages where nbgrader and the instructor look for them."""

import os
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from perclib.course.folder import Course, write_whole
from perclib.errors import CourseError
from perclib.gradebook.cautions import cautions
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.opening import for_reading, read_term
from perclib.gradebook.store import now
from perclib.repair.submission import RECEIPTS
from perclib.report.class_summary import ClassSummary
from perclib.report.feedback import Feedback
from perclib.report.pages import render
from perclib.report.term_summary import TermSummary
from perclib.terminal import progress, say, warn

REPORTS = "reports"
TERM_PAGE = "whole-term.html"


def report(course: Course, assignment: str) -> Path:
    """Write each student's feedback and the class report, and return the path of the report."""
    course.private.mkdir(exist_ok=True)
    with FileLock(course.private / "report.lock"):
        return _report(course, assignment)


def report_term(course: Course) -> Path:
    """Write the term's page, and return its path."""
    summary, path = TermSummary(read_term(course)), course.root / REPORTS / TERM_PAGE
    if not summary.students:
        raise CourseError("Nobody is in the class yet. Run `perclib collect` first.")
    names = (each.name for each in summary.assignments)
    links = {
        name: quote(f"{name}.html") for name in names if (path.parent / f"{name}.html").exists()
    }
    page = render("term.html.j2", course=course.root.name, term=summary, links=links, now=now())
    write_whole(path, page.encode())
    say(f"The term's page is {path}")
    return path


def _report(course: Course, assignment: str) -> Path:
    with for_reading(course, assignment) as gradebook:
        summary, rules = ClassSummary(gradebook.results()), gradebook.rules
    students = [each for each in summary.everyone if each.run]
    if not students:
        raise CourseError(
            f"Nothing has been graded for {assignment}. Run `perclib grade {assignment}` first."
        )
    feedback = Feedback(course, assignment)
    path = course.root / REPORTS / f"{assignment}.html"
    links = {}
    for student in progress(students, "Writing feedback", len(students)):
        first_page = _write_feedback(course, assignment, student, feedback)
        links[student.student] = quote(Path(os.path.relpath(first_page, path.parent)).as_posix())
    for student in (each for each in summary.everyone if each.student not in links):
        # Their work has been withdrawn, or is no longer theirs.
        for name in feedback.notebooks:
            course.path("feedback", student.student, assignment, f"{name}.html").unlink(True)
    page = render(
        "class.html.j2",
        assignment=assignment,
        heading=feedback.heading,
        summary=summary,
        links=links,
        has_roster=gradebook.facts.class_list.has_roster,
    )
    write_whole(path, page.encode())

    folder = course.path("feedback")
    say(f"Feedback for {len(students)} of {len(summary.everyone)} students is in {folder}")
    say(f"The class report is {path}")
    for caution in cautions(rules, summary.everyone):
        warn(caution)
    return path


def pages_of(student: StudentMarks, feedback: Feedback) -> dict[str, bytes]:
    """A student's feedback pages, one for each notebook, by file name."""
    return {f"{name}.html": feedback.page(student, name).encode() for name in feedback.notebooks}


def _write_feedback(
    course: Course, assignment: str, student: StudentMarks, feedback: Feedback
) -> Path:
    folder = course.path("feedback", student.student, assignment)
    pages = pages_of(student, feedback)
    for name, page in pages.items():
        write_whole(folder / name, page)
    graded = course.path("autograded", student.student, assignment)
    submitted = course.path("submitted", student.student, assignment)
    places = (graded, submitted) if student.work == student.student else (submitted,)
    for name in RECEIPTS:
        if found := [place / name for place in places if (place / name).is_file()]:
            write_whole(folder / name, found[0].read_bytes())
    return folder / min(pages)
