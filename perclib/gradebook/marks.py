"""Each student's marks for an assignment, as export and report see them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from perckit.checking.judge import Verdict
from perclib.folder import TIMESTAMP_FILE, Course
from perclib.gradebook.database import sole_writer
from perclib.gradebook.deadlines import Deadline
from perclib.gradebook.penalties import apply_late_penalties
from perclib.gradebook.records import Record, handed_in_again, read_record
from perclib.gradebook.scores import Grade, GradedCell, Submission, graded_cells, submissions
from perclib.students.classlist import known_elsewhere, with_a_folder
from perclib.students.identity import Kind, Person, could_be, spellings
from perclib.students.ledger import Entry, Ledger, read_ledgers

Status = Literal["graded", "needs-review", "unreadable", "missing"]

NOT_GRADED = "Handed in, but not graded yet."
HANDED_IN_AGAIN = "What was handed in has changed since it was graded."
ONLY_A_FLAG = "The LMS flags this as late but gives no time, so no late penalty is applied here."
NO_TIME = "It is not known when this was handed in, so no late penalty is applied."
MAY_HAVE_WORK = "Work came in under this name, but it cannot be told whose it is."

# Raised by: the grader; `collect`; new work, or new points, under a mark by hand; a marker.
ReviewKind = Literal["grader", "collect", "work", "points", "asked"]


@dataclass(frozen=True)
class Review:
    """A reason why a person should look at a submission."""

    id: int
    student: str
    kind: ReviewKind
    reason: str
    notebook: str  # with `cell`, the mark in doubt; both are empty for the whole submission
    cell: str
    grade: str | None  # the id of nbgrader's row that is flagged for it
    raised_at: datetime
    cleared_at: datetime | None
    cleared_by: str | None


@dataclass(frozen=True)
class Mark:
    """One graded cell: an exercise, an instructor's own test or a written answer."""

    notebook: str
    cell: str  # its grade_id
    name: str  # the exercise, or else the grade_id
    written: bool  # marked by a person
    score: float | None  # None while a written answer waits; a mark entered by hand wins
    max_score: float
    comment: str = ""  # the marker's, on the answer that this cell marks
    verdict: Verdict | None = None
    answer: str = ""
    title: str = ""  # what people know it by: "Question 2" says more than a grade_id
    untouched: bool = False  # a written answer that got its 0 without a marker


@dataclass(frozen=True)
class StudentMarks:
    student: str
    name: str
    status: Status
    auto_score: float | None  # None unless there was something to mark
    score: float | None  # the marks so far, less the late penalty
    max_score: float
    late_penalty: float = 0.0
    notes: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)  # in the notebook's order
    ids: dict[Kind, str] = field(default_factory=dict)  # what rosters and the LMS call them
    for_student: list[str] = field(default_factory=list)  # the notes that are their business
    reviews: list[Review] = field(default_factory=list)  # those still open


def class_marks(course: Course, assignment: str) -> list[StudentMarks]:
    """Everyone on the roster or with a submission, by id."""
    deadline = Deadline.of(course, assignment)
    ledgers = read_ledgers(course)
    ledger = ledgers.get(assignment, Ledger())
    with sole_writer(course) as gradebook:
        cells = graded_cells(course, gradebook, assignment)
        apply_late_penalties(course, gradebook, assignment)
        graded = submissions(gradebook, assignment)
        others = {e.student: e for e in known_elsewhere(course, gradebook, ledgers, assignment)}
    entries = ({} if ledger.has_roster else others) | {e.student: e for e in ledger.entries}
    handed_in = with_a_folder(course, assignment)
    for student in (handed_in | graded.keys()) - entries.keys():
        entries[student] = others.get(student) or Entry(ids={"id": student}, student=student)
    strangers = [entry for entry in ledger.entries if not entry.enrolled and entry.attempts]
    unclaimed = {spelling: entry for entry in strangers for spelling in spellings(entry)}
    max_score = _total(cell.max_score for cell in cells)

    found = []
    for student, entry in sorted(entries.items()):
        marks = StudentMarks(student, entry.name, "missing", None, None, max_score, ids=entry.ids)
        work = graded.get(student)
        if work and _was_graded(work, cells):
            record = read_record(course, assignment, student)
            marks = _marked(marks, cells, work, record)
            if student in handed_in and _outdated(course, assignment, student, record):
                marks = _to_review(marks, HANDED_IN_AGAIN)
        elif student in handed_in:
            marks = _to_review(marks, NOT_GRADED)
        elif _may_be_among(entry, unclaimed):
            marks.notes.append(MAY_HAVE_WORK)
        if marks.status != "missing":
            theirs = [*_on_attempts(entry), *_on_lateness(entry, work, deadline, marks)]
            marks.for_student.extend(theirs)
            marks.notes.extend([*theirs, *_on_matching(entry, ledger)])
        if marks.status == "graded" and entry.attempts and entry.attempts[-1].notes:
            # A file that was left out may have held an answer.
            marks = replace(marks, status="needs-review")
        found.append(marks)
    return found


def _marked(
    blank: StudentMarks, cells: list[GradedCell], work: Submission, record: Record | None
) -> StudentMarks:
    record = record or Record("graded")
    results = {(test.notebook, test.cell): test for test in record.tests}
    grades = [work.grades.get((cell.notebook, cell.cell), Grade()) for cell in cells]
    student = replace(
        blank, status=record.status, notes=[*record.notes], for_student=[*record.notes]
    )
    if record.status == "unreadable" and all(grade.by_hand is None for grade in grades):
        return student

    marks = []
    for cell, grade in zip(cells, grades, strict=True):
        comments = filter(None, (work.comments.get((cell.notebook, a)) for a in cell.answers))
        place = cell.notebook, cell.cell
        mark = Mark(*place, cell.name, cell.written, grade.score, cell.max_score)
        if result := results.get(place):
            mark = replace(mark, verdict=result.verdict, answer=result.answer)
        untouched = cell.written and grade.auto == 0 and grade.by_hand is None
        marks.append(replace(mark, comment="\n\n".join(comments), untouched=untouched))
    student = replace(
        student,
        auto_score=None if record.status == "unreadable" else _total(g.auto for g in grades),
        score=_total([*(mark.score for mark in marks), -work.penalty]),
        late_penalty=_total([work.penalty]),
        marks=marks,
    )
    if unrun := [mark.name for mark in marks if mark.score is None and not mark.written]:
        student = _to_review(student, f"No mark yet for {', '.join(unrun)}.")
    return _to_review(student, "A marker has flagged this work.") if work.flagged else student


def _to_review(marks: StudentMarks, reason: str) -> StudentMarks:
    return replace(marks, status="needs-review", notes=[*marks.notes, reason])


def _total(scores: Iterable[float | None]) -> float:
    """Rounded, so that 0.1 + 0.2 is exported as 0.3."""
    return round(sum(filter(None, scores)), 6) + 0.0


def _was_graded(work: Submission, cells: list[GradedCell]) -> bool:
    """nbgrader makes a submission's rows before it grades, and leaves them if it fails."""
    marked = any(grade.score is not None for grade in work.grades.values())
    return marked or all(cell.written for cell in cells)


def _outdated(course: Course, assignment: str, student: str, record: Record | None) -> bool:
    if record:
        return handed_in_again(course, assignment, student, record)
    # As nbgrader itself tells: it copies the timestamp when it grades.
    now = course.path("submitted", student, assignment, TIMESTAMP_FILE)
    then = course.path("autograded", student, assignment, TIMESTAMP_FILE)
    return now.is_file() and then.is_file() and now.read_bytes() != then.read_bytes()


def _may_be_among(person: Person, by_spelling: dict[str, Entry]) -> bool:
    return any(could_be(person, by_spelling[s]) for s in spellings(person) if s in by_spelling)


def _on_attempts(entry: Entry) -> Iterator[str]:
    if len(entry.attempts) > 1:
        yield f"The latest of {len(entry.attempts)} attempts counts."
    if entry.attempts:
        yield from entry.attempts[-1].notes


def _on_matching(entry: Entry, ledger: Ledger) -> Iterator[str]:
    if entry.by_name:
        yield "Matched to the roster by name alone."
    if ledger.has_roster and not entry.enrolled:
        yield "Not matched to anyone on the roster."


def _on_lateness(
    entry: Entry, work: Submission | None, deadline: Deadline, marks: StudentMarks
) -> Iterator[str]:
    times = (work.timestamp, work.due, work.extension) if work else (None, None, None)
    if seconds := deadline.seconds_late(entry.student, *times):
        penalty = marks.late_penalty
        cost = f"; the late penalty is {penalty:g}" if penalty else "; no late penalty"
        yield f"Late by {_in_words(seconds)}{'' if marks.score is None else cost}."
    elif entry.attempts and not deadline.handed_in(entry.student):
        if entry.attempts[-1].late:
            yield ONLY_A_FLAG
        elif (deadline.due or times[1]) and entry.attempts[-1].source != "Canvas":
            yield NO_TIME


def _in_words(seconds: float) -> str:
    left, parts = math.ceil(seconds), []
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1)):
        number, left = divmod(left, length)
        if number:
            parts.append(f"{number} {unit}{'s' * (number > 1)}")
    return " and ".join(parts[:2])
