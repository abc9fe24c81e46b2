"""What an instructor should hear before marks leave the course, in feedback or in an export."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from perclib.gradebook.marks import StudentMarks, by_work
from perclib.gradebook.reasons import NO_TIME, REVIEWS, UNMARKED, Reason
from perclib.gradebook.rules import Rules
from perclib.students.identity import label
from perclib.terminal import some_of

IN_REVIEW = "In need of review; `perclib mark` and the class report say why"


def cautions(rules: Rules, students: Sequence[StudentMarks]) -> Iterator[str]:
    marks = (mark for work in by_work(students).values() for mark in work.marks)
    if waiting := sum(mark.written and mark.score is None for mark in marks):
        answers = "written answer still waits" if waiting == 1 else "written answers still wait"
        yield f"{waiting} {answers} for a marker. These are the marks so far."
    groups = defaultdict(list)
    for student in students:
        for heading in dict.fromkeys(_headings(student)):
            groups[heading].append(label(student.student, student.name))
    yield from (f"{heading} ({len(names)}): {some_of(names)}" for heading, names in groups.items())
    yield from unapplied(rules, students)


def why_held_back(student: StudentMarks) -> list[str]:
    """In words that are the same for all who are held back for the same cause."""
    return list(dict.fromkeys(map(in_general, student.held_back)))


def in_general(reason: Reason) -> str:
    return IN_REVIEW if reason.kind in REVIEWS else reason.text.rstrip(".")


def unapplied(rules: Rules, students: Sequence[StudentMarks]) -> Iterator[str]:
    """Of each extension or adjustment that names no one student."""
    known = {each for student in students for each in (student.student, student.work)}
    for each in students:
        if each.status == "missing" and any(rules.adjustments.get(each.student, ())):
            who = label(each.student, each.name)
            yield f"The adjustment for {who} is not applied, as they have no work to mark."
    for what, names in rules.names.items():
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
        said = [each.text for each in student.reasons if each.kind in ("draft", "withdrawn")]
        yield f"{said[0].rstrip('.') if said else 'Handed in nothing'}, so no mark"
    yield from (text for text in why_held_back(student) if text != UNMARKED.text.rstrip("."))
    if NO_TIME in student.reasons:
        yield "Handed in at an unknown time, so no penalty is applied"
    if any(each.kind == "late" for each in student.reasons) and not student.lateness.seconds:
        yield "Flagged late by the LMS, with no time or due date here, so no penalty is applied"
