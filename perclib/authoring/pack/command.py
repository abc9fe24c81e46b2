"""`perclib pack`: the students' bundle, or a Gradescope autograder."""

from collections.abc import Sequence
from pathlib import Path

from perclib.authoring.pack.archive import refuse_to_overwrite, write_zip
from perclib.authoring.pack.bundle import bundle, bundle_name
from perclib.authoring.pack.gradescope import autograder
from perclib.authoring.pack.trial import try_bundle
from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.terminal import say


def pack(
    course: Course,
    assignment: str | Sequence[str] | None = None,
    output: Path | None = None,
    gradescope: bool = False,
    url: str | None = None,
) -> None:
    """One assignment, several, or by default all. `url` is where the bundle will be posted."""
    given = [assignment] if isinstance(assignment, str) else assignment or []
    named = sorted({course.assignment(name) for name in given})
    if not course.assignments():
        raise CourseError("This course has no assignment to pack. Start one with `perclib new`.")
    if not gradescope:
        output = output or Path(f"{bundle_name(course)}.zip")
        named = named or course.assignments()
        refuse_to_overwrite(output)
        files = bundle(course, named, output.name, url)
        try_bundle(course, named, files)
        write_zip(output, {f"{bundle_name(course)}/{name}": file for name, file in files.items()})
        say(f"Wrote {output}, for students." + (f" Post it at {url}" if url else ""))
    elif url:
        raise CourseError("--url is for the students' bundle. An autograder must not be posted.")
    elif len(named) == 1:
        output = output or Path(f"{named[0]}-autograder.zip")
        refuse_to_overwrite(output)
        write_zip(output, autograder(course, named[0]))
        say(f"Wrote {output}, for Gradescope. It holds the answers: do not hand it out.")
    else:
        choices = ", ".join(course.assignments())
        raise CourseError(f"A Gradescope autograder grades one assignment. Name one of: {choices}.")
