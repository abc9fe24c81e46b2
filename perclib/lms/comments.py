"""The few lines that stand beside a mark in the LMS. The feedback page says the rest."""

import html
import re

from perclib.gradebook.marks import Mark, StudentMarks

OPENING, CLOSING = "Comments on your work:", "In all:"
OURS = re.compile(rf"(?:<p>)?{OPENING}.*{CLOSING}\s[\d.-]+\sof\s[\d.]+\.(?:</p>)?", re.DOTALL)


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


def total(student: StudentMarks) -> str:
    return f"{CLOSING} {student.score:g} of {student.max_score:g}."


def in_a_cell(student: StudentMarks, before: str, *, is_html: bool) -> str:
    """As HTML. What a person has written in the LMS stays; what we wrote there gives way."""
    lines = remarks(student)
    if not (lines or OURS.search(before)):
        return before
    text = html.escape("\n".join([OPENING, *lines, total(student)]), quote=False)
    ours = f"<p>{' <br>'.join(text.splitlines())}</p>" if lines else ""
    above, *below = (
        part if is_html else html.escape(part, quote=False) for part in OURS.split(before)
    )
    return "".join([above, ours, *below])
