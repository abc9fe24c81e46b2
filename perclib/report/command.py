"""`perclib report`: write the pages where nbgrader and the instructor look for them."""

import os
from pathlib import Path
from urllib.parse import quote

from perclib.errors import CourseError
from perclib.folder import Course
from perclib.gradebook.cautions import cautions
from perclib.gradebook.marks import StudentMarks, class_marks
from perclib.report.feedback import Feedback
from perclib.report.pages import render
from perclib.report.summary import Summary
from perclib.terminal import progress, say, warn

REPORTS = "reports"
# By these, `nbgrader release_feedback` and `fetch_feedback` match a page to its submission.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")


def report(course: Course, assignment: str) -> Path:
    """Write each student's feedback and the class report, and return the path of the report."""
    summary = Summary(class_marks(course, assignment))
    unreadable = [each for each in summary.review if each.status == "unreadable"]
    students = [*summary.marked, *unreadable]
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
    page = render(
        "class.html.j2",
        assignment=assignment,
        heading=feedback.heading,
        summary=summary,
        links=links,
        title=feedback.title,
    )
    _write(path, page.encode())

    folder = course.path("feedback")
    say(f"Feedback for {len(students)} of {len(summary.everyone)} students is in {folder}")
    say(f"The class report is {path}")
    for caution in cautions(course, assignment, summary.everyone):
        warn(caution)
    return path


def _write_feedback(
    course: Course, assignment: str, student: StudentMarks, feedback: Feedback
) -> Path:
    folder = course.path("feedback", student.student, assignment)
    pages = {notebook: folder / f"{notebook}.html" for notebook in feedback.notebooks}
    for notebook, path in pages.items():
        _write(path, feedback.page(student, notebook).encode())
    graded = course.path("autograded", student.student, assignment)
    submitted = course.path("submitted", student.student, assignment)
    for name in RECEIPTS:
        if found := [place / name for place in (graded, submitted) if (place / name).is_file()]:
            _write(folder / name, found[0].read_bytes())
    return min(pages.values())


def _write(path: Path, content: bytes) -> None:
    """All at once, so that half a page is never released."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    unfinished.write_bytes(content)
    unfinished.replace(path)
