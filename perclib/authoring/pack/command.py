"""`perclib pack`: the students' bundle, or a Gradescope autograder."""

from pathlib import Path

from perclib.authoring.pack.archive import write_zip
from perclib.authoring.pack.bundle import BUNDLE, bundle
from perclib.authoring.pack.gradescope import autograder
from perclib.errors import CourseError
from perclib.folder import Course
from perclib.terminal import say


def pack(
    course: Course,
    assignment: str | None = None,
    output: Path | None = None,
    gradescope: bool = False,
) -> None:
    if not gradescope:
        output = output or Path(f"{BUNDLE}.zip")
        write_zip(output, bundle(course, [assignment] if assignment else course.assignments()))
        say(f"Wrote {output}, for students.")
    elif assignment:
        output = output or Path(f"{assignment}-autograder.zip")
        write_zip(output, autograder(course, assignment))
        say(f"Wrote {output}, for Gradescope. It holds the answers: do not hand it out.")
    else:
        choices = ", ".join(course.assignments())
        raise CourseError(f"A Gradescope autograder grades one assignment. Name one of: {choices}.")
