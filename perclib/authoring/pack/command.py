"""`perclib pack`: the students' bundle, or a Gradescope autograder."""

from collections.abc import Sequence
from pathlib import Path
from zipfile import is_zipfile

from perclib.authoring.pack.bundle import bundle, bundle_name
from perclib.authoring.pack.gradescope import autograder
from perclib.authoring.pack.trial import try_bundle
from perclib.course.folder import Course, write_whole
from perclib.course.originals import zipped
from perclib.errors import CourseError
from perclib.terminal import say


def pack(
    course: Course,
    assignment: str | Sequence[str] | None = None,
    output: Path | None = None,
    gradescope: bool = False,
    url: str | None = None,
) -> None:
    """Zips one assignment, several, or all. `url` is where the bundle will be posted."""
    given = [assignment] if isinstance(assignment, str) else assignment or []
    named = sorted({course.assignment(name) for name in given})
    if not (known := course.assignments()):
        raise CourseError("This course has no assignment to pack. Start one with `perclib new`.")
    if gradescope and url:
        raise CourseError("--url is for the students' bundle. An autograder must not be posted.")
    if gradescope and len(named) != 1:
        choices = ", ".join(known)
        raise CourseError(f"A Gradescope autograder grades one assignment. Name one of: {choices}.")
    name = f"{named[0]}-autograder" if gradescope else bundle_name(course)
    if (output := output or Path(f"{name}.zip")).exists() and not is_zipfile(output):
        raise CourseError(f"{output} exists and is not a zip. Give -o another name.")

    if gradescope:
        write_whole(output, zipped(autograder(course, named[0])))
        say(f"Wrote {output}, for Gradescope. It holds the answers: do not hand it out.")
    else:
        files = bundle(course, named or known, output.name, url)
        try_bundle(course, named or known, files)
        write_whole(output, zipped({f"{name}/{file}": files[file] for file in files}))
        say(f"Wrote {output}, for students." + (f" Post it at {url}" if url else ""))
