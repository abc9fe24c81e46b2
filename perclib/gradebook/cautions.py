"""What an instructor should hear before marks leave the course, in feedback or in an export."""

from collections.abc import Iterator, Sequence

from perclib.gradebook.facts import grouped
from perclib.gradebook.marks import StudentMarks, by_work
from perclib.gradebook.reasons import EXCUSED, NAMESAKES, NO_TIME, REVIEWS, UNMARKED, Reason
from perclib.gradebook.rules import Rules
from perclib.students.identity import label
from perclib.terminal import some_of

IN_REVIEW = "In need of review; `perclib mark` and the class report say why"


def cautions(rules: Rules, students: Sequence[StudentMarks]) -> Iterator[str]:
    marks = (mark for work in by_work(students).values() for mark in work.marks)
    if waiting := sum(mark.written and mark.score is None for mark in marks):
        answers = "written answer still waits" if waiting == 1 else "written answers still wait"
        yield f"{waiting} {answers} for a marker. These are the marks so far."
    groups = grouped(
        (heading, label(each.student, each.name))
        for each in students
        for heading in _headings(each)
    )
    yield from (f"{heading} ({len(names)}): {some_of(names)}" for heading, names in groups.items())
    yield from unapplied(rules, students)


def why_no_mark(student: StudentMarks) -> str:
    """What to say of a student whose work is missing."""
    if EXCUSED in student.reasons:
        return "Excused, so no mark"
    if NAMESAKES in student.reasons:
        return NAMESAKES.text.rstrip(".")
    said = (r.text.rstrip(".") for r in student.reasons if r.kind in ("draft", "withdrawn"))
    return f"{next(said, 'Handed in nothing')}, so no mark"


def why_held_back(student: StudentMarks) -> list[str]:
    """Why a mark is not final, in words that are the same for all who share the cause."""
    return list(dict.fromkeys(map(in_general, student.held_back)))


def in_general(reason: Reason) -> str:
    """A reason as a heading for many students. All reviews share one."""
    return IN_REVIEW if reason.kind in REVIEWS else reason.text.rstrip(".")


def unapplied(rules: Rules, students: Sequence[StudentMarks]) -> Iterator[str]:
    """A warning for each extension, adjustment or excuse that reaches no mark, or goes too far."""
    known = {each for student in students for each in (student.student, student.work)}
    for each in students:
        who = label(each.student, each.name)
        if each.status == "missing" and any(rules.adjustments.get(each.student, ())):
            yield f"The adjustment for {who} is not applied, as they have no work to mark."
        elif each.adjustment > 0 and (each.score or 0) > each.max_score:
            yield f"The adjustment for {who} makes their mark {each.score:g} of {each.max_score:g}."
    for what, names in (
        ("extension", rules.extensions),
        ("extension", rules.term_extensions),
        ("adjustment", rules.adjustments),
        ("excuse", rules.excused),
    ):
        for text, found in names.ambiguous.items():
            meant = " or ".join(label(entry.student, entry.name) for entry in found)
            yield f"The {what} for {text!r} is not applied, as that may be {meant}. Give the id."
        # Somebody who joined late is excused from an assignment whose roster lacks them.
        ids = known | rules.others.keys() if what == "excuse" else known
        for text in sorted(text for text, meant in names.meant.items() if ids.isdisjoint(meant)):
            yield (
                f"The {what} for {text!r} is not applied, as no student goes by that in this "
                "assignment. `perclib export` lists the ids."
            )


def _headings(student: StudentMarks) -> Iterator[str]:
    if student.status == "missing":
        yield why_no_mark(student)
    yield from (text for text in why_held_back(student) if text != UNMARKED.text.rstrip("."))
    if NO_TIME in student.reasons:
        yield "Handed in at an unknown time, so no penalty is applied"
    if any(each.kind == "late" for each in student.reasons) and not student.lateness.seconds:
        yield "Flagged late by the LMS, with no time or due date here, so no penalty is applied"
