"""`perclib export`: the marks so far, as a table of our own or filled into the LMS's."""

import sys
from collections.abc import Iterator
from pathlib import Path

from perclib.course.folder import Course, write_whole
from perclib.errors import CourseError
from perclib.gradebook.cautions import cautions
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.opening import class_marks
from perclib.lms.blackboard import grade_center
from perclib.lms.canvas import grades_export
from perclib.lms.export.filling import fill
from perclib.lms.export.own_formats import as_csv, as_json
from perclib.lms.moodle import worksheet
from perclib.lms.roster import Listed, read_roster
from perclib.students.identity import label
from perclib.students.ledger import read_ledger
from perclib.terminal import say, some_of, warn

# How each LMS's file is read, and the menu that gives it.
SHEETS = {
    "canvas": (grades_export.sheet, "Grades > Export"),
    "moodle": (worksheet.sheet, "Download grading worksheet"),
    "blackboard": (grade_center.sheet, "Grade Center > Work Offline > Download"),
}


def export(
    course: Course,
    assignment: str,
    format: str = "csv",
    output: Path | None = None,
    template: Path | None = None,
    column: str | None = None,
    feedback: Path | None = None,
) -> None:
    _check_options(format, output, template, column, feedback)
    students = class_marks(course, assignment)
    if not students:
        raise CourseError(f"Nobody is in the class of {assignment} yet. Run `perclib collect`.")
    warnings = list(cautions(course, assignment, students))
    marks = sum(student.score is not None for student in students)
    rows: dict[str, Listed] = {}
    if template:
        roster = read_roster(template)
        filled = fill(students, roster, SHEETS[format][0](roster.table, assignment, column))
        content, marks, rows = filled.content, filled.marks, filled.rows
        warnings += [*filled.warnings, *_on_new_dates(course, assignment, students, rows)]
    elif format == "json":
        content = as_json(students).encode()
    else:
        # Without the byte order mark, Excel garbles every name that is not ASCII.
        text = as_csv(students)
        content = text.encode("utf-8-sig" if output and not text.isascii() else "utf-8")
    if feedback:
        from perclib.lms.export.feedback_zip import zip_feedback

        zipped = zip_feedback(course, assignment, students, format, rows)
        _write(feedback, zipped.content)
        (say if output else warn)(f"Wrote {feedback}, with pages for {zipped.reached} students.")
        if names := zipped.left_out:
            warnings.append(
                "The LMS cannot take their page in this zip, so attach the one that "
                f"`perclib report` writes ({len(names)}): {some_of(names)}"
            )
    if output:
        _write(output, content)
        say(f"Wrote {output}, with marks for {marks} of {len(students)} students.")
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    for warning in warnings:
        warn(warning)


def _on_new_dates(
    course: Course, assignment: str, students: list[StudentMarks], rows: dict[str, Listed]
) -> Iterator[str]:
    """A fresh template may know of an extension that was granted after collecting."""
    dues = {entry.student: entry.due for entry in read_ledger(course, assignment).entries}
    said = {student: row.hand_in.due for student, row in rows.items() if row.hand_in}
    late = [s for s in students if s.late_penalty and said.get(s.student)]
    if names := [label(s.student, s.name) for s in late if said[s.student] != dues.get(s.student)]:
        yield (
            "Penalised, but the template has another due date for them; download the work and "
            f"collect again, with it as --roster ({len(names)}): {some_of(names)}"
        )


def _check_options(
    format: str,
    output: Path | None,
    template: Path | None,
    column: str | None,
    feedback: Path | None,
) -> None:
    if format not in SHEETS and (template or column):
        raise CourseError(f"--template and --column go with --format {' or '.join(SHEETS)}.")
    if format in SHEETS and not template:
        menu = SHEETS[format][1]
        raise CourseError(f"--format {format} needs --template: the file that {menu} gives you.")
    # Blackboard calls its file of tab-separated text .xls.
    misleading = (".json", ".xlsx") if format == "blackboard" else (".json", ".xlsx", ".xls")
    if output and format != "json" and output.suffix.lower() in misleading:
        raise CourseError(f"--format {format} writes CSV. Name a .csv file, or give --format json.")
    if feedback and (feedback.suffix.lower() != ".zip" or feedback == output):
        raise CourseError("--feedback must name a .zip file of its own.")
    for option, path in (("-o", output), ("--feedback", feedback)):
        if path and template and path.exists() and template.exists() and path.samefile(template):
            raise CourseError(f"{path} is the template itself. Give {option} another name.")
        if path and (path.is_dir() or not path.parent.is_dir()):
            raise CourseError(f"{option} {path} must name a file in a folder that exists.")


def _write(path: Path, content: bytes) -> None:
    if path.exists() and not path.is_file():
        path.write_bytes(content)  # such as /dev/stdout
    else:
        write_whole(path, content)
