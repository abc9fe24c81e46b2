"""`perclib history` with no assignment: one student's total, in words that they can be sent."""

from collections.abc import Iterator

from perclib.course.folder import Course
from perclib.gradebook.opening import read_term
from perclib.gradebook.term import Part, Total
from perclib.report.history import find_student
from perclib.students.identity import label
from perclib.terminal import say, warn

LEFT_OUT = {
    "excused": "It is excused, and so left out.",
    "not-due": "It is not due yet, and so left out.",
    "no-mark": "It is left out until it has a mark.",
    "dropped": "It is dropped, since leaving it out gives the highest total.",
}


def history(course: Course, student: str) -> None:
    term = read_term(course)
    found = find_student(term.totals, student)
    total = "none yet" if found.total is None else f"{_short(found.total)} of 100"
    so_far = " so far" if found.held_back else ""
    say(f"The total for the term{so_far}, for {label(found.student, found.name)}: {total}.")
    for line in explanation(found, term.settings.slip_days):
        say(line)
    for assignment, reason in found.held_back:
        warn(f"Held back by {assignment}: {reason.text}")


def explanation(total: Total, slip_days: int) -> Iterator[str]:
    """A line for each assignment, and one for the `slip_days` that each student has."""
    for part in total.parts:
        words = [f"{part.assignment}:", *_mark(part)]
        if part.state == "counted":
            weight = total.percent_of(part)
            adds = _short(weight * part.share)
            words.append(f"It makes up {_short(weight)}% of the total, and adds {adds}.")
        yield " ".join([*words, LEFT_OUT.get(part.state, "")]).strip()
    if slip_days:
        where = ", ".join(f"{days} on {name}" for name, days in total.slip_days.items())
        spent = sum(total.slip_days.values())
        yield f"Slip days: {spent} of {slip_days} spent{f' ({where})' if where else ''}."


def _mark(part: Part) -> Iterator[str]:
    if (marks := part.marks) and marks.score is not None:
        yield f"{marks.score:g} of {marks.max_score:g}, which is {_short(100 * part.share)}%."
        yield from (reason.text for reason in marks.reasons if reason.kind == "late")
        if marks.adjustment:
            yield f"That includes an adjustment of {marks.adjustment:+g}."
    elif part.why_zero:
        yield f"{part.why_zero}, which counts 0."


def _short(number: float) -> str:
    return f"{round(number, 2):g}"
