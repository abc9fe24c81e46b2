"""What each student is to get in Canvas, and why some must wait."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from perclib.course.folder import write_files
from perclib.gradebook.marks import LATE_BY, ONLY_A_FLAG, StudentMarks
from perclib.lms.canvas.endpoints import CanvasSubmission
from perclib.lms.canvas.journal import Journal
from perclib.lms.comments import remarks, total
from perclib.lms.matching import scaled
from perclib.report.command import pages_of
from perclib.report.feedback import Feedback
from perclib.students.identity import label
from perclib.students.ledger import Entry

CANVAS_DEDUCTS = "This came late, so Canvas applies its own late policy to this mark."
REFERENCE = re.compile(r"\(feedback ([0-9a-f]{10})\)")

NOT_IN_CANVAS = "Not set this assignment in Canvas, or not matched by an id"
IN_REVIEW = "Waiting for grading or review"
UNMARKED = "Waiting for a marker"
UNREADABLE = "Unreadable, so no mark"
AGAIN = "Handed in again since; run `perclib collect`"
EXCUSED = "Excused in Canvas; --overwrite marks them all the same"
CHANGED = "Their mark was entered or changed in Canvas; --overwrite replaces it"
UNEQUAL = (
    "Canvas gives their whole group one mark, but theirs differ; in the assignment's settings, "
    "choose Assign Grades to Each Student Individually"
)
WITH_THE_GROUP = (
    "Canvas gives their whole group one mark, and another member is held back or has none"
)


@dataclass(frozen=True)
class Delivery:
    who: str
    submission: CanvasSubmission  # as it was when the instructor was asked
    mark: float
    comment: str  # it ends in a digest of all that is sent, by which it is known again
    pages: Path  # their folder
    collected: tuple[int | None, str | None] | None  # the number and time of the work marked

    def lacks_mark(self, now: CanvasSubmission) -> bool:
        return bool(now.fields.get("excused")) or not _same(now.mark, self.mark)

    def lacks_comment(self, now: CanvasSubmission) -> bool:
        references = [found for text in now.comments for found in REFERENCE.findall(text)[-1:]]
        return references[-1:] != REFERENCE.findall(self.comment)[-1:]

    def objection(self, now: CanvasSubmission, journal: Journal, overwrite: bool) -> str:
        if self._is_superseded(now):
            return AGAIN
        if overwrite:
            return ""
        if now.fields.get("excused"):
            return EXCUSED
        ours = {self.mark, *journal.ours(now.key)}
        untouched = any(_same(now.mark, mark) for mark in ours)
        return "" if untouched or (None in ours and now.marked_as_missing) else CHANGED

    def _is_superseded(self, now: CanvasSubmission) -> bool:
        if not self.collected:
            return False
        number, time = self.collected
        newest = max((file["id"] for file in now.attachments), default=0)
        return now.time > time if time and now.time else bool(number and newest > number)


def waits_for(student: StudentMarks) -> str:
    if student.status == "needs-review":
        return IN_REVIEW
    if student.score is None:
        return UNREADABLE
    return UNMARKED if any(m.written and m.score is None for m in student.marks) else ""


def before_our_penalty(student: StudentMarks) -> StudentMarks:
    """For work from which Canvas deducts, so that nobody pays twice."""
    notes = [n for n in student.for_student if n != ONLY_A_FLAG and not n.startswith(LATE_BY)]
    score = round((student.score or 0) + student.late_penalty, 6)
    return replace(student, score=score, late_penalty=0.0, for_student=[*notes, CANVAS_DEDUCTS])


def prepare(
    student: StudentMarks,
    submission: CanvasSubmission,
    work: Entry | None,
    maximum: Decimal,
    feedback: Feedback,
    folder: Path,
) -> Delivery:
    """The pages wait in `folder`, as a large class's would fill the memory."""
    mark, pages = scaled(student, maximum), pages_of(student, feedback)
    write_files(folder, pages)
    late = [CANVAS_DEDUCTS] if CANVAS_DEDUCTS in student.for_student else []
    text = "\n".join([*remarks(student), total(student, mark, maximum), *late])
    digest = hashlib.sha256(b"\0".join([text.encode(), *pages.values()])).hexdigest()[:10]
    comment = f"{text}\nDownload the attached page, and open it in a browser. (feedback {digest})"
    attempts = [each for each in work.attempts if each.source == "Canvas"] if work else []
    collected = (attempts[-1].order, attempts[-1].time) if attempts else None
    who = label(student.student, student.name)
    return Delivery(who, submission, float(mark), comment, folder, collected)


def objections(
    together: Sequence[CanvasSubmission],
    deliveries: Mapping[str, Delivery],
    journal: Journal,
    overwrite: bool,
) -> dict[str, str]:
    """By key, for students whom Canvas gives one mark. It passes over only the excused."""
    going = {each.key: deliveries[each.key] for each in together if each.key in deliveries}
    held = {
        each.key: reason
        for each in together
        if each.key in going and (reason := going[each.key].objection(each, journal, overwrite))
    }
    free = going.keys() - held.keys()
    if any(each.key not in free and not each.fields.get("excused") for each in together):
        return dict.fromkeys(free, WITH_THE_GROUP) | held
    if len({going[key].mark for key in free}) > 1:
        return dict.fromkeys(free, UNEQUAL) | held
    return held


def _same(one: float | None, other: float | None) -> bool:
    return one == other if one is None or other is None else abs(one - other) < 0.005
