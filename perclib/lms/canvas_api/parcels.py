"""What each student is to get in Canvas, and why some must wait."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from perclib.course.folder import write_files
from perclib.gradebook.facts import Attempt, Delivery
from perclib.gradebook.marks import StudentMarks, total
from perclib.gradebook.reasons import Reason
from perclib.lms.canvas_api.endpoints import CanvasSubmission
from perclib.lms.comments import closing_line
from perclib.lms.outgoing import Outgoing
from perclib.report.command import pages_of
from perclib.report.feedback import Feedback

CANVAS_DEDUCTS = Reason(
    "late", "This came late, so Canvas applies its own late policy to the mark."
)
OF_THE_GROUP = "This is your group's result. Your own mark includes any adjustment for you alone."
REFERENCE = re.compile(r"\(feedback ([0-9a-f]{10})\)")

AGAIN = "Handed in again or withdrawn since; run `perclib collect`"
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
class Parcel:
    """All that is to be sent to one student."""

    marks: StudentMarks
    submission: CanvasSubmission  # as it was when the instructor was asked
    mark: float
    comment: str  # it ends in a digest of all that is sent, by which it is known again
    pages: Path  # their folder
    collected: Attempt | None  # the latest that came from Canvas
    earlier: Sequence[Delivery]  # to the same place in Canvas

    def lacks_mark(self, now: CanvasSubmission) -> bool:
        return now.needs_grading or not self.is_marked(now)

    def is_marked(self, now: CanvasSubmission) -> bool:
        return _same(now.mark, self.mark) and not now.fields.get("excused")

    def lacks_comment(self, now: CanvasSubmission) -> bool:
        references = [found for text in now.comments for found in REFERENCE.findall(text)[-1:]]
        return references[-1:] != REFERENCE.findall(self.comment)[-1:]

    def objection(self, now: CanvasSubmission, overwrite: bool) -> str:
        if self._is_superseded(now):
            return AGAIN
        if overwrite:
            return ""
        if now.fields.get("excused"):
            return EXCUSED
        ours: set[float | None] = {None}  # what Canvas may hold if nobody else has touched it
        for each in self.earlier:
            ours = {each.mark} if each.arrived else {each.mark, *ours}
        untouched = any(_same(now.mark, mark) for mark in (self.mark, *ours))
        return "" if untouched or (None in ours and now.marked_as_missing) else CHANGED

    def _is_superseded(self, now: CanvasSubmission) -> bool:
        if not self.collected:
            return False
        number, time = self.collected.order, self.collected.time
        newest = max((file["id"] for file in now.attachments), default=0)
        return not now.time or (now.time > time if time else bool(number and newest > number))


def before_our_penalty(student: StudentMarks) -> StudentMarks:
    """The marks without our late penalty, where Canvas has its own, so that nobody pays twice."""
    return replace(
        student,
        score=total([student.score, student.late_penalty]),
        lateness=replace(student.lateness, penalties={}),
        reasons=[*(r for r in student.reasons if r.kind != "late"), CANVAS_DEDUCTS],
        shared=student.shared and before_our_penalty(student.shared),
    )


def write_feedback(
    student: StudentMarks, in_a_group: bool, maximum: Decimal, feedback: Feedback, folder: Path
) -> str:
    """Returns the comment. The pages wait in `folder`, as a large class's would fill the memory.

    An older Canvas shows one member's comment to another, so a group's holds nothing personal.
    """
    shown = student.shared if in_a_group and student.shared else student
    outgoing, pages = Outgoing.of(shown), pages_of(shown, feedback)
    write_files(folder, pages)
    lines = [*outgoing.remarks, closing_line(outgoing, outgoing.scaled(maximum), maximum)]
    lines += [CANVAS_DEDUCTS.text] * (CANVAS_DEDUCTS in shown.reasons)
    text = "\n".join(lines + [OF_THE_GROUP] * (shown is not student))
    digest = hashlib.sha256(b"\0".join([text.encode(), *pages.values()])).hexdigest()[:10]
    return f"{text}\nDownload the attached page, and open it in a browser. (feedback {digest})"


def objections(
    together: Sequence[CanvasSubmission],
    parcels: Mapping[str, Parcel],
    overwrite: bool,
) -> dict[str, str]:
    """Why each of some students who share a mark must wait, by key. The excused share none."""
    going = {each.key: parcels[each.key] for each in together if each.key in parcels}
    held = {
        each.key: reason
        for each in together
        if each.key in going and (reason := going[each.key].objection(each, overwrite))
    }
    free = going.keys() - held.keys()
    if any(each.key not in free and not each.fields.get("excused") for each in together):
        return dict.fromkeys(free, WITH_THE_GROUP) | held
    if len({going[key].mark for key in free}) > 1:
        return dict.fromkeys(free, UNEQUAL) | held
    return held


def _same(one: float | None, other: float | None) -> bool:
    return one == other if one is None or other is None else abs(one - other) < 0.005
