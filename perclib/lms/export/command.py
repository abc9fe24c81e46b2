"""`perclib export`: the marks so far, as a table of our own or filled into the LMS's."""

import sys
from pathlib import Path

from perclib.errors import CourseError
from perclib.folder import Course
from perclib.gradebook.cautions import cautions
from perclib.gradebook.marks import class_marks
from perclib.lms.export.own_formats import as_csv, as_json
from perclib.lms.export.template import fill
from perclib.terminal import say, warn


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
    if not students:
        raise CourseError(f"Nobody is in the class of {assignment} yet. Run `perclib collect`.")
    warnings = list(cautions(course, assignment, students))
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
    if output and format != "json" and output.suffix.lower() in (".json", ".xlsx", ".xls"):
        raise CourseError(f"--format {format} writes CSV. Name a .csv file, or give --format json.")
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
