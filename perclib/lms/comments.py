"""The few lines that stand beside a mark in the LMS. The feedback page says the rest."""

import html
import re
from decimal import Decimal

from perclib.gradebook.marks import Mark, StudentMarks

OPENING, CLOSING = "Comments on your work:", "In all:"
_SHARE = r"\s[\d.-]+\sof\s[\d.]+\."
OURS = re.compile(
    rf"(?:<p>)?{OPENING}.*{CLOSING}{_SHARE}(?:\sThat\smakes{_SHARE})?(?:</p>)?", re.DOTALL
)


def markers_words(mark: Mark) -> str:
    """The sentences of the rubric's items that were applied, then the marker's own."""
    return "\n".join(filter(None, [*(item.sentence for item in mark.applied), mark.comment]))


def on_answers(student: StudentMarks) -> list[str]:
    return [f"{m.title or m.name}: {said}" for m in student.marks if (said := markers_words(m))]


def remarks(student: StudentMarks) -> list[str]:
    lines = on_answers(student)
    if student.late_penalty:
        lines.append(f"Late penalty: {student.late_penalty:g}")
    if student.adjustment:
        lines.append(f"Adjustment for you alone: {student.adjustment:+g}")
    return lines


def total(student: StudentMarks, mark: Decimal, maximum: Decimal) -> str:
    """`mark` and `maximum` are the LMS's."""
    own = f"{CLOSING} {student.score:g} of {student.max_score:g}."
    rescaled = f" That makes {float(mark):g} of {float(maximum):g}."
    return own if float(maximum) == student.max_score else own + rescaled


def in_a_cell(student: StudentMarks, closing: str, before: str, *, is_html: bool) -> str:
    """As HTML. What a person has written in the LMS stays; what we wrote there gives way."""
    lines = remarks(student)
    if not (lines or OURS.search(before)):
        return before
    text = html.escape("\n".join([OPENING, *lines, closing]), quote=False)
    ours = f"<p>{' <br>'.join(text.splitlines())}</p>" if lines else ""
    above, *below = (
        part if is_html else html.escape(part, quote=False) for part in OURS.split(before)
    )
    return "".join([above, ours, *below])
