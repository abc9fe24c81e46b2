"""All feedback pages in one zip, each under the name by which the LMS finds its student."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.marks import StudentMarks
from perclib.lms.canvas.reupload import reupload
from perclib.lms.moodle.download import feedback_folder
from perclib.lms.roster import Listed
from perclib.report.command import pages_of
from perclib.report.feedback import Feedback
from perclib.students.identity import label
from perclib.students.ledger import Entry, read_ledger
from perclib.terminal import progress


@dataclass
class Zipped:
    content: bytes = b""
    reached: int = 0
    left_out: list[str] = field(default_factory=list)


def zip_feedback(
    course: Course,
    assignment: str,
    students: Sequence[StudentMarks],
    lms: str,
    rows: Mapping[str, Listed],
) -> Zipped:
    """`rows` are the template's. Without one, the zip is for the LMS that the work came from."""
    entries = {entry.student: entry for entry in read_ledger(course, assignment).entries}
    if not rows:
        sources = {entry.attempts[-1].source for entry in entries.values() if entry.attempts}
        lms = "canvas" if "Canvas" in sources else lms
    feedback, zipped, buffer = Feedback(course, assignment), Zipped(), io.BytesIO()
    marked = [each for each in students if each.score is not None or each.status == "unreadable"]
    if not marked:
        raise CourseError(f"There is no feedback yet. Run `perclib grade {assignment}` first.")
    written: set[str] = set()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in progress(marked, "Writing feedback", len(marked)):
            files = _files(student, feedback, lms, entries, rows.get(student.student))
            for name in files.keys() - written:
                archive.writestr(name, files[name])
            written |= files.keys()
            zipped.reached += bool(files)
            zipped.left_out += [] if files else [label(student.student, student.name)]
    zipped.content = buffer.getvalue()
    return zipped


def _files(
    student: StudentMarks,
    feedback: Feedback,
    lms: str,
    entries: Mapping[str, Entry],
    row: Listed | None,
) -> dict[str, bytes]:
    """Where the LMS shows a file to a whole group, it is the group's page and no member's."""
    if lms == "canvas":
        own = entries.get(student.student)
        return reupload(own, pages_of(student.shared or student, feedback)) if own else {}
    folder: str | None = student.student
    if lms == "moodle":
        group = entries[student.work] if student.shared and row and row.group is not None else None
        folder = feedback_folder(row, row.group, group) if row else None
        student = student.shared if group and student.shared else student
    pages = pages_of(student, feedback) if folder else {}
    return {f"{folder}/{name}": page for name, page in pages.items()}
