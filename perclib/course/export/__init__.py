"""`perclib export`: the marks so far, as a table of our own or filled into the LMS's."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from perclib.course.export.own_formats import as_csv, as_json
from perclib.course.export.template import fill
from perclib.course.marks import HANDED_IN_AGAIN, NO_TIME, ONLY_A_FLAG, StudentMarks, class_marks
from perclib.errors import CourseError
from perclib.folder import Course
from perclib.grading.deadlines import Deadline
from perclib.terminal import say, some_of, warn


def export(
    course: Course,
    assignment: str,
    format: str = "csv",
    output: Path | None = None,
    template: Path | None = None,
    column: str | None = None,
) -> None:
    _check_options(format, output, template, column)
    students = class_marks(course, assignment)
    warnings = list(_warnings(students, Deadline.of(course, assignment)))
    marks = sum(student.score is not None for student in students)
    if template:
        filled = fill(students, assignment, format, template, column)
        content, marks, warnings = filled.content, filled.marks, warnings + filled.warnings
    elif format == "json":
        content = as_json(students).encode()
    else:
        # Without the byte order mark, Excel garbles every name that is not ASCII.
        text = as_csv(students)
        content = text.encode("utf-8-sig" if output and not text.isascii() else "utf-8")
    if output:
        _write(output, content)
        say(f"Wrote {output}, with marks for {marks} of {len(students)} students.")
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    for warning in warnings:
        warn(warning)


def _check_options(
    format: str, output: Path | None, template: Path | None, column: str | None
) -> None:
    if format in ("csv", "json") and (template or column):
        raise CourseError("--template and --column go with --format canvas or --format moodle.")
    if format in ("canvas", "moodle") and not template:
        file = "Grades > Export" if format == "canvas" else "Download grading worksheet"
        raise CourseError(f"--format {format} needs --template: the file that {file} gives you.")
    if output and template and output.exists() and output.samefile(template):
        raise CourseError(f"{output} is the template itself. Give -o another name.")
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise CourseError(f"-o {output} must name a file in a folder that exists.")


def _write(output: Path, content: bytes) -> None:
    """An earlier export stays whole until the new one is."""
    if output.exists() and not output.is_file():
        output.write_bytes(content)
        return
    draft = output.with_name(f".{output.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(output)
    finally:
        draft.unlink(missing_ok=True)


def _warnings(students: Sequence[StudentMarks], deadline: Deadline) -> Iterator[str]:
    waiting = [s.student for s in students for m in s.marks if m.written and m.score is None]
    if waiting:
        answers = (
            "written answer still waits" if len(waiting) == 1 else "written answers still wait"
        )
        yield f"{len(waiting)} {answers} for a mark in the formgrader. These are the marks so far."
    groups = {
        "Handed in nothing, so no mark": [s for s in students if s.status == "missing"],
        "Unreadable": [s for s in students if s.status == "unreadable"],
        "Not graded yet, so no mark (run `perclib grade`)": [
            s for s in students if s.status == "needs-review" and s.score is None
        ],
        "Changed since grading (run `perclib grade`)": [
            s for s in students if HANDED_IN_AGAIN in s.notes and s.score is not None
        ],
        "Marked, but in need of review": [
            s for s in students if s.status == "needs-review" and s.score is not None
        ],
        "Handed in at an unknown time, so no penalty is applied": [
            s for s in students if NO_TIME in s.notes
        ],
        "Flagged late by the LMS, which gives no time, so no penalty is applied": [
            s for s in students if ONLY_A_FLAG in s.notes
        ],
    }
    for heading, group in groups.items():
        if group:
            yield f"{heading} ({len(group)}): {some_of([student.student for student in group])}"
    if unknown := deadline.extensions.keys() - {student.student for student in students}:
        yield f"Extensions for ids that no student has: {', '.join(sorted(unknown))}"
