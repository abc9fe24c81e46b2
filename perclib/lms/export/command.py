"""`perclib export`: the marks, as a table of our own or filled into the LMS's."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from perclib.course.folder import Course, write_whole
from perclib.course.git_ignore import keep_out_of_git
from perclib.errors import CourseError
from perclib.gradebook.book import Gradebook
from perclib.gradebook.cautions import cautions, unapplied
from perclib.gradebook.facts import Delivery
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.opening import for_reading
from perclib.lms.export.filling import fill
from perclib.lms.export.own_formats import as_csv, as_json
from perclib.lms.interface import Lms, every_lms, read_roster
from perclib.lms.outgoing import Outgoing, in_lines, matched, select
from perclib.lms.roster import Listed
from perclib.terminal import say, some_of, warn


def export(
    course: Course,
    assignment: str,
    format: str = "csv",
    output: Path | None = None,
    template: Path | None = None,
    column: str | None = None,
    feedback: Path | None = None,
    so_far: bool = False,
) -> None:
    lms = every_lms().get(format)
    check_options(format, output, template, column, feedback)
    with for_reading(course, assignment) as gradebook:
        if not (students := gradebook.results()):
            raise CourseError(f"Nobody is in the class of {assignment} yet. Run `perclib collect`.")
        rows: dict[str, Listed] = {}
        if lms and template:
            roster = read_roster(template)
            sheet = lms.sheet(roster.table, assignment, column)
            rows = matched(students, roster.students)
            selection = select(gradebook, lms.NAME, rows, so_far)
            filled = fill([*map(Outgoing.of, selection.going)], rows, roster, sheet)
            write_export(course, output, filled.content, len(filled.marks), len(students))
            going = [each for each in selection.going if each.student in filled.marks]
            _note_deliveries(gradebook, lms, going, filled.marks)
            warnings = [*in_lines(selection.named | filled.named)]
            warnings += unapplied(gradebook.rules, students)
        else:
            text = as_json(students) if format == "json" else as_csv(students)
            marked = sum(each.score is not None for each in students)
            write_export(course, output, encoded(text, format, output), marked, len(students))
            going = [each for each in students if each.may_go_out(so_far)]
            warnings = [*cautions(gradebook.rules, students)]
        for warning in warnings:
            warn(warning)
        if feedback:
            # The page of unreadable work has no mark, and asks for the work again.
            unread = [s for s in students if s.status == "unreadable" and s.score is None]
            going += [each for each in unread if each.student in rows or not lms]
            _write_feedback(gradebook, going, lms, rows, feedback)


def encoded(text: str, format: str, output: Path | None) -> bytes:
    """The file's bytes. Without a byte order mark, Excel garbles names that are not ASCII."""
    for_excel = output and format == "csv" and not text.isascii()
    return text.encode("utf-8-sig" if for_excel else "utf-8")


def write_export(course: Course, path: Path | None, content: bytes, marks: int, of: int) -> None:
    """Writes to `path`, or to the screen if there is none."""
    if path:
        _write(course, path, content)
        say(f"Wrote {path}, with marks for {marks} of {of} students.")
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()


def _note_deliveries(
    gradebook: Gradebook, lms: Lms, going: Sequence[StudentMarks], marks: Mapping[str, float]
) -> None:
    last = gradebook.facts.latest(Delivery)
    sent = (
        Delivery(student=s.student, lms=lms.NAME, mark=marks[s.student], score=s.score)
        for s in going
    )
    if new := [each for each in sent if each != last.get(each.student)]:
        gradebook.add(*new)


def _write_feedback(
    gradebook: Gradebook,
    students: Sequence[StudentMarks],
    lms: Lms | None,
    rows: Mapping[str, Listed],
    path: Path,
) -> None:
    from perclib.lms.export.feedback_zip import zip_feedback

    content, left_out = zip_feedback(gradebook, students, lms, rows)
    _write(gradebook.course, path, content)
    warn(f"Wrote {path}, with pages for {len(students) - len(left_out)} students.")
    if left_out:
        warn(
            "The LMS cannot take their page in this zip, so attach the one that "
            f"`perclib report` writes ({len(left_out)}): {some_of(left_out)}"
        )


def check_options(
    format: str,
    output: Path | None,
    template: Path | None,
    column: str | None,
    feedback: Path | None,
) -> None:
    if not (lms := every_lms().get(format)) and (template or column):
        raise CourseError(f"--template and --column go with --format {' or '.join(every_lms())}.")
    if lms and not template:
        menu = lms.TEMPLATE_MENU
        raise CourseError(f"--format {format} needs --template: the file that {menu} gives you.")
    # An LMS may itself call its file of tab-separated text .xls.
    misleading = {".json", ".xlsx", ".xls"} - {template.suffix.lower() if template else ""}
    if output and format != "json" and output.suffix.lower() in misleading:
        raise CourseError(f"--format {format} writes CSV. Name a .csv file, or give --format json.")
    if feedback and (feedback.suffix.lower() != ".zip" or feedback == output):
        raise CourseError("--feedback must name a .zip file of its own.")
    for option, path in (("-o", output), ("--feedback", feedback)):
        if path and template and path.exists() and template.exists() and path.samefile(template):
            raise CourseError(f"{path} is the template itself. Give {option} another name.")
        if path and (path.is_dir() or not path.parent.is_dir()):
            raise CourseError(f"{option} {path} must name a file in a folder that exists.")


def _write(course: Course, path: Path, content: bytes) -> None:
    if path.exists() and not path.is_file():
        path.write_bytes(content)  # such as /dev/stdout
    else:
        keep_out_of_git(course, path)
        write_whole(path, content)
