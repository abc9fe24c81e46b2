"""What each student is to get in Canvas, and why some must wait."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path

from perclib.gradebook.facts import Attempt, Delivery
from perclib.gradebook.marks import StudentMarks, total
from perclib.gradebook.reasons import Reason
from perclib.lms.canvas_api.endpoints import CanvasSubmission
from perclib.lms.outgoing import Outgoing

CANVAS_DEDUCTS = Reason(
    "late", "This came late, so Canvas applies its own late policy to the mark."
)
OF_THE_GROUP = "This is your group's result. Your own mark includes any adjustment for you alone."
DIGEST = re.compile(r"\(feedback ([0-9a-f]{10})\)")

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


@dataclass
class Update:
    """The mark, comment and pages for one student, and what has become of them."""

    marks: StudentMarks
    submission: CanvasSubmission  # as it was last seen
    mark: float  # on Canvas's scale
    comment: str  # it ends in a digest of all that is sent, by which it is known again
    pages: Path  # their folder, as a large class's pages would fill the memory
    collected: Attempt | None  # the latest that came from Canvas
    earlier: Sequence[Delivery]  # to the same assignment in Canvas
    file_ids: list[int] = field(default_factory=list)  # of the pages, once they are uploaded
    held_back: str = ""  # the reason
    failure: str = ""
    has_arrived: bool = False

    @property
    def is_marked(self) -> bool:
        return self.submission.has_mark(self.mark) and not self.submission.excused

    @property
    def lacks_mark(self) -> bool:
        return self.submission.needs_grading or not self.is_marked

    @property
    def lacks_comment(self) -> bool:
        there = DIGEST.findall("\n".join(self.submission.comments))
        return there[-1:] != DIGEST.findall(self.comment)[-1:]

    def why_held_back(self, overwrite: bool) -> str:
        now = self.submission
        if self.collected and not now.still_is(self.collected):
            return AGAIN
        if overwrite:
            return ""
        if now.excused:
            return EXCUSED
        ours: set[float | None] = {None}  # what Canvas may hold if nobody else has touched it
        for each in self.earlier:
            ours = {each.mark} if each.arrived else {each.mark, *ours}
        is_untouched = any(map(now.has_mark, (self.mark, *ours)))
        return "" if is_untouched or (None in ours and now.marked_as_missing) else CHANGED


def free_to_go(
    together: Sequence[CanvasSubmission], updates: Mapping[str, Update], overwrite: bool
) -> list[Update]:
    """Of students who share a mark, the updates that may be sent. The others get the reason."""
    free = {}
    for submission in together:
        if update := updates.get(submission.key):
            update.submission = submission
            update.held_back = update.why_held_back(overwrite)
            if not update.held_back:
                free[submission.key] = update
    # Canvas passes no mark on to a member who is excused.
    is_incomplete = any(each.key not in free and not each.excused for each in together)
    if not is_incomplete and len({update.mark for update in free.values()}) <= 1:
        return list(free.values())
    for update in free.values():
        update.held_back = WITH_THE_GROUP if is_incomplete else UNEQUAL
    return []


def before_our_penalty(student: StudentMarks) -> StudentMarks:
    """The marks without our late penalty, where Canvas has its own, so that nobody pays twice."""
    return replace(
        student,
        score=total([student.score, student.late_penalty]),
        lateness=replace(student.lateness, penalties={}),
        reasons=[*(r for r in student.reasons if r.kind != "late"), CANVAS_DEDUCTS],
        shared=student.shared and before_our_penalty(student.shared),
    )


def comment_on(
    marks: StudentMarks, pages: Mapping[str, bytes], maximum: Decimal, of_the_group: bool
) -> str:
    outgoing = Outgoing.of(marks)
    lines = [*outgoing.remarks, outgoing.closing_line(outgoing.scaled(maximum), maximum)]
    lines += [CANVAS_DEDUCTS.text] * (CANVAS_DEDUCTS in marks.reasons)
    text = "\n".join(lines + [OF_THE_GROUP] * of_the_group)
    digest = hashlib.sha256(b"\0".join([text.encode(), *pages.values()])).hexdigest()[:10]
    return f"{text}\nDownload the attached page, and open it in a browser. (feedback {digest})"
