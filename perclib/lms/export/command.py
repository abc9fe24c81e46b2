"""`perclib export`: the marks, as a table of our own or filled into the LMS's."""

import sys
from pathlib import Path

from perclib.course.folder import Course, write_whole
from perclib.course.git_ignore import keep_out_of_git
from perclib.errors import CourseError
from perclib.gradebook.cautions import cautions, unapplied
from perclib.gradebook.facts import Delivery
from perclib.gradebook.opening import for_reading
from perclib.lms.export.filling import Template
from perclib.lms.export.own_formats import as_csv, as_json
from perclib.lms.interface import every_lms
from perclib.lms.outgoing import Outgoing, in_lines, record_deliveries, select
from perclib.lms.roster import Listed
from perclib.students.identity import label
from perclib.terminal import say, warn

PENALISED = (
    "Our late penalty is taken off. {}'s file cannot show whether it takes one too, "
    "so see that it does not before you upload"
)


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
            copy = Template(template, lms, assignment, column, students)
            chosen, named = select(gradebook, lms.NAME, rows := copy.rows, so_far)
            content = copy.fill([*map(Outgoing.of, chosen)])
            write_export(course, output, content, len(copy.marks), len(students))
            going = [each for each in chosen if each.student in copy.marks]
            deliveries = (
                Delivery(student=s.student, lms=lms.NAME, mark=copy.marks[s.student], score=s.score)
                for s in going
            )
            record_deliveries(gradebook, deliveries)
            if late := [label(each.student, each.name) for each in going if each.late_penalty]:
                named[PENALISED.format(lms.NAME)] = late
            warnings = [*in_lines(named | copy.named)]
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
            from perclib.lms.export.feedback_zip import zip_feedback  # slow to load

            # The page of unreadable work has no mark, and asks for the work again.
            unread = [s for s in students if s.status == "unreadable" and s.score is None]
            going += [each for each in unread if each.student in rows or not lms]
            content, count = zip_feedback(gradebook, going, lms, rows)
            _write(course, feedback, content)
            warn(f"Wrote {feedback}, with pages for {count} students.")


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
