"""What an instructor should hear before marks leave the course, in feedback or in an export."""

from collections.abc import Iterator, Sequence

from perclib.course.folder import Course
from perclib.gradebook.adjustments import adjustments
from perclib.gradebook.deadlines import Deadline
from perclib.gradebook.marks import (
    HANDED_IN_AGAIN,
    NO_TIME,
    ONLY_A_FLAG,
    TESTS_CHANGED,
    StudentMarks,
)
from perclib.students.classlist import Names
from perclib.students.identity import label
from perclib.terminal import some_of


def cautions(course: Course, assignment: str, students: Sequence[StudentMarks]) -> Iterator[str]:
    work = {student.work: student.marks for student in students}.values()
    if waiting := sum(m.written and m.score is None for marks in work for m in marks):
        answers = "written answer still waits" if waiting == 1 else "written answers still wait"
        yield f"{waiting} {answers} for a marker. These are the marks so far."
    to_review = [s for s in students if s.status == "needs-review"]
    outdated = {s.student for s in to_review if {HANDED_IN_AGAIN, TESTS_CHANGED} & {*s.notes}}
    groups = {
        "Handed in nothing, so no mark": [s for s in students if s.status == "missing"],
        "Unreadable, so no mark": [
            s for s in students if s.status == "unreadable" and s.score is None
        ],
        "Not graded yet, so no mark; run `perclib grade`": [
            s for s in to_review if s.score is None
        ],
        "Changed since grading; run `perclib grade`": [
            s for s in to_review if s.student in outdated and s.score is not None
        ],
        "Marked, but in need of review; the class report says why": [
            s for s in to_review if s.student not in outdated and s.score is not None
        ],
        "Handed in at an unknown time, so no penalty is applied": [
            s for s in students if NO_TIME in s.notes
        ],
        "Flagged late by the LMS, which gives no time, so no penalty is applied": [
            s for s in students if ONLY_A_FLAG in s.notes
        ],
    }
    for heading, group in groups.items():
        if group:
            yield f"{heading} ({len(group)}): {some_of([label(s.student, s.name) for s in group])}"
    yield from unapplied(course, assignment, students)


def unapplied(course: Course, assignment: str, students: Sequence[StudentMarks]) -> Iterator[str]:
    """Of each extension or adjustment that names no one student."""
    deadline = Deadline.of(course, assignment)
    adjusted = Names(course, assignment, [who for who, _ in adjustments(course, assignment)])
    yield from _unapplied("extension", deadline.names, students)
    yield from _unapplied("adjustment", adjusted, students)


def _unapplied(what: str, names: Names, students: Sequence[StudentMarks]) -> Iterator[str]:
    for text, found in names.ambiguous.items():
        meant = " or ".join(label(entry.student, entry.name) for entry in found)
        yield f"The {what} for {text!r} is not applied, as that may be {meant}. Give the id."
    known = {each for student in students for each in (student.student, student.work)}
    for text in sorted(text for text, meant in names.meant.items() if known.isdisjoint(meant)):
        yield (
            f"The {what} for {text!r} is not applied, as no student goes by that in this "
            "assignment. `perclib export` lists the ids."
        )
