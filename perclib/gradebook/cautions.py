"""What an instructor should hear before marks leave the course, in feedback or in an export."""

from collections.abc import Iterator, Sequence

from perclib.folder import CONFIG_FILE, Course
from perclib.gradebook.deadlines import Deadline
from perclib.gradebook.marks import (
    HANDED_IN_AGAIN,
    NO_TIME,
    ONLY_A_FLAG,
    TESTS_CHANGED,
    StudentMarks,
)
from perclib.students.identity import label
from perclib.terminal import some_of


def cautions(course: Course, assignment: str, students: Sequence[StudentMarks]) -> Iterator[str]:
    if waiting := sum(m.written and m.score is None for s in students for m in s.marks):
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
    extended = Deadline.of(course, assignment).extensions.keys()
    for unknown in sorted(extended - {student.student for student in students}):
        yield _on_extension(unknown, students)


def _on_extension(unknown: str, students: Sequence[StudentMarks]) -> str:
    def names(student: StudentMarks) -> set[str]:
        texts = [text.casefold() for text in (student.name, *student.ids.values())]
        return {*texts, *(text.partition("@")[0] for text in texts)}

    meant = [label(s.student, s.name) for s in students if unknown.casefold() in names(s)]
    advice = f"Did you mean {' or '.join(meant)}?" if meant else "`perclib export` lists the ids."
    return (
        f"The extension for {unknown!r} in {CONFIG_FILE} is not applied, "
        f"as no student has that id in this course. {advice}"
    )
