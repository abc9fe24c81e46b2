"""What share of its marks a wrong answer earns, and the reason that the student is given."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, StrictBool
from traitlets.config import Config

from perckit.checking.judging.judge import is_known
from perckit.checking.judging.verdict import Verdict
from perclib.course.settings import validated
from perclib.credit.overlap import Overlap

AMOUNTS = {1: "about a quarter", 2: "about half", 3: "most", 4: "nearly all"}
COURSES_SHARE = ", the share that the course gives for this mistake"


@dataclass(frozen=True)
class PartialCredit:
    """The settings `c.PartialCredit`."""

    enabled: StrictBool = True
    # How generous it is: what an answer earns that is one edit from right. Others earn part of it.
    one_edit: Annotated[float, Field(ge=0, lt=1, strict=True)] = 0.75
    one_edit_only: StrictBool = False  # an answer that is further from right earns nothing

    @classmethod
    def of(cls, config: Config) -> Self:
        return validated(cls, config.PartialCredit)

    def award(self, verdict: Verdict, overlap: Overlap | None, points: float) -> tuple[float, str]:
        """The score, and the reason if it is not all or nothing. A value has no `overlap`."""
        if not self.enabled or verdict.status != "wrong" or not points:
            return points * (verdict.status == "right"), ""
        share, reason = self._share(verdict, overlap)
        score = round(share * points, 2)
        # Rounding must not carry a wrong answer up to full marks.
        score = score if score < points else share * points
        earned = f"{share:.0%}" if share else "none"
        return score, f"This answer earns {earned} of the marks{reason}."

    def is_settled(self, overlap: Overlap | None) -> bool:
        """Whether finding a repair could add nothing to the mark."""
        return not self.enabled or bool(overlap and overlap.earned == 4 and not self.one_edit_only)

    def _share(self, verdict: Verdict, overlap: Overlap | None) -> tuple[float, str]:
        if not overlap:
            return self._share_of_values(verdict)
        if not overlap.size and not self.one_edit_only:
            return 0.0, ", since your own code does none of the work of a right answer"
        if verdict.share is not None:
            return verdict.share, COURSES_SHARE
        if not self.one_edit:
            return 0.0, ""
        if self.one_edit_only and not verdict.one_edit:
            return 0.0, ", since no one small change was found that would make it right"
        # Two measures, in quarters, of which the answer gets the better.
        repaired = _quarters_for_edits(verdict.edits, overlap)
        if repaired >= max(1, overlap.earned):
            changes = f"{verdict.edits} small changes" if verdict.edits > 1 else "one small change"
            return self.one_edit * repaired / 4, f", since {changes} would make it right"
        return self.one_edit * overlap.earned / 4, _reason_for(overlap)

    def _share_of_values(self, verdict: Verdict) -> tuple[float, str]:
        """For an answer that is worked out by hand, or chosen. No repair is sought for those."""
        if verdict.share is not None:
            is_filler = not verdict.share and not is_known(verdict)
            return (
                verdict.share,
                ", since all its numbers are alike" if is_filler else COURSES_SHARE,
            )
        if self.one_edit_only or not self.one_edit or not verdict.passed:
            return 0.0, ""
        verb = "is" if verdict.passed == 1 else "are"
        reason = f", since {verdict.passed} of its {verdict.total} values {verb} right"
        return min(verdict.passed / verdict.total, self.one_edit), reason


def _quarters_for_edits(edits: int, overlap: Overlap) -> int:
    """Each edit after the first costs one. To little code, several amount to a new answer."""
    is_rewritten = not overlap.quarters and edits > max(1, overlap.size / 2)
    return 5 - edits if edits and not is_rewritten else 0


def _reason_for(overlap: Overlap) -> str:
    if not overlap.quarters:
        return ", since too little of a right answer was found in it"
    reason = f", for code that has {AMOUNTS[overlap.quarters]} of the parts of a right answer"
    if overlap.lines:
        *others, last = map(str, overlap.lines)
        lines = f"lines {', '.join(others)} and {last}" if others else f"line {last}"
        reason += f" (see {lines})"
    if overlap.earned < overlap.quarters:
        reason += f", less a deduction for {' and '.join(dict.fromkeys(overlap.slips))}"
    return reason
