"""Put together what the gradebook, the grading records and the ledger say of each student."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from nbgrader import api

from perclib.course.folder import TIMESTAMP_FILE, Course
from perclib.gradebook.adjustments import adjustments
from perclib.gradebook.deadlines import Deadline
from perclib.gradebook.hand_marks import rubric_marks
from perclib.gradebook.marks import (
    FLAGGED,
    HANDED_IN_AGAIN,
    LATE_BY,
    MAY_HAVE_WORK,
    NO_TIME,
    NOT_GRADED,
    ONLY_A_FLAG,
    SEVERAL_VERSIONS,
    TESTS_CHANGED,
    UNREAD_DUE,
    Mark,
    Review,
    StudentMarks,
)
from perclib.gradebook.records import Record, handed_in_again, read_record
from perclib.gradebook.reviews import Reviews
from perclib.gradebook.scores import (
    Grade,
    GradedCell,
    SubmissionScores,
    graded_cells,
    submissions,
    was_graded,
)
from perclib.gradebook.settling import settle
from perclib.students.classlist import Names, known_elsewhere, with_a_folder
from perclib.students.identity import Person, could_be, spellings
from perclib.students.ledger import Entry, Ledger, read_ledgers
from perclib.students.teams import Team, teams


def collate(course: Course, gradebook: api.Gradebook, assignment: str) -> list[StudentMarks]:
    """As `class_marks`, for a caller who has the gradebook open."""
    return Collation(course, gradebook, assignment).students()


class Collation:
    def __init__(self, course: Course, gradebook: api.Gradebook, assignment: str) -> None:
        self._course, self._assignment = course, assignment
        self._deadline = Deadline.of(course, assignment)
        self._cells = graded_cells(course, gradebook, assignment)
        settle(course, gradebook, assignment)
        self._graded = submissions(gradebook, assignment)
        self._rubrics = rubric_marks(gradebook, assignment)
        self._reviews: dict[str, list[Review]] = defaultdict(list)
        for review in Reviews(gradebook, assignment).open():
            self._reviews[review.student].append(review)
        self._handed_in = with_a_folder(course, assignment)

        ledgers = read_ledgers(course)
        self._ledger = ledger = ledgers.get(assignment, Ledger())
        others = {e.student: e for e in known_elsewhere(course, gradebook, ledgers, assignment)}
        entries = ({} if ledger.has_roster else others) | {e.student: e for e in ledger.entries}
        for student in (self._handed_in | self._graded.keys()) - entries.keys():
            entries[student] = others.get(student) or Entry(ids={"id": student}, student=student)
        self._entries = entries
        strangers = [entry for entry in ledger.entries if not entry.enrolled and entry.attempts]
        self._unclaimed = {spelling: entry for entry in strangers for spelling in spellings(entry)}

        groups = teams(course, assignment, ledger)
        self._teams = {member: team for team in groups for member in team.members}
        self._with_members = {team.name for team in groups}
        given = adjustments(course, assignment)
        self._adjustments = Names(course, assignment, [who for who, _ in given]).by_student(given)

    def students(self) -> list[StudentMarks]:
        """A group stands in the list only while its members are unknown."""
        return [
            self.student(student)
            for student, entry in sorted(self._entries.items())
            if not (entry.is_group and entry.group in self._with_members)
        ]

    def student(self, student: str) -> StudentMarks:
        team = self._teams.get(student)
        marks = self._member(student, team) if team else self._own(student)
        points = sum(self._adjustments.get(student, []))
        if marks.score is None or not points:
            return marks
        points = max(points, -marks.score)
        return replace(marks, score=_total([marks.score, points]), adjustment=points)

    def _member(self, student: str, team: Team) -> StudentMarks:
        if not team.work:
            marks = replace(self._own(student), group=team.name)
            return _to_review(marks, SEVERAL_VERSIONS) if team.versions else marks
        shared = replace(self._own(team.work), name=team.name, ids={}, group=team.name)
        entry = self._entries[student]
        return replace(shared, student=student, name=entry.name, ids=entry.ids, shared=shared)

    def _own(self, student: str) -> StudentMarks:
        """The marks of the work in this student's or group's own folder."""
        entry = self._entries[student]
        max_score = _total(cell.max_score for cell in self._cells)
        marks = StudentMarks(student, entry.name, "missing", None, None, max_score, ids=entry.ids)
        work = self._graded.get(student)
        if work and was_graded(work, self._cells):
            record = read_record(self._course, self._assignment, student)
            marks = self._marked(marks, work, record)
            if student in self._handed_in and self._outdated(student, record):
                marks = _to_review(marks, HANDED_IN_AGAIN)
        elif student in self._handed_in:
            marks = _to_review(marks, NOT_GRADED)
        elif _may_be_among(entry, self._unclaimed):
            marks.notes.append(MAY_HAVE_WORK)
        if marks.status != "missing":
            theirs = [*_on_attempts(entry), *_on_lateness(entry, work, self._deadline, marks)]
            marks.for_student.extend(theirs)
            known = entry.is_group and entry.group in self._with_members
            marks.notes.extend([*theirs, *([] if known else _on_matching(entry, self._ledger))])
        if marks.late_penalty and (unread := self._deadline.unread(student)):
            marks = _to_review(marks, UNREAD_DUE.format(unread[0]))
        return marks

    def _marked(
        self, blank: StudentMarks, work: SubmissionScores, record: Record | None
    ) -> StudentMarks:
        reviews = self._reviews[blank.student]
        found = record.notes if record else []
        # Those of the grader and of `collect` are notes already, and stay notes once cleared.
        asked = [review.reason for review in reviews if review.kind not in ("grader", "collect")]
        unreadable = bool(record and record.status == "unreadable")
        student = replace(
            blank,
            status="unreadable" if unreadable else "needs-review" if reviews else "graded",
            notes=[*asked, *found],
            for_student=[*found],
            reviews=reviews,
        )
        marks = [self._mark(blank.student, cell, work, record) for cell in self._cells]
        earlier_marks_stand = bool(record and record.runs and not reviews)
        if unreadable and not earlier_marks_stand and all(m.by_hand is None for m in marks):
            return student
        student = replace(
            student,
            auto_score=None if unreadable else _total(mark.auto_score for mark in marks),
            score=_total([*(mark.score for mark in marks), -work.penalty]),
            late_penalty=_total([work.penalty]),
            marks=marks,
        )
        points = {(mark.notebook, mark.cell): mark.max_score for mark in marks}
        tests = record.tests if record and not unreadable else []
        if any(points.get((t.notebook, t.cell), t.max_score) != t.max_score for t in tests):
            student = _to_review(student, TESTS_CHANGED)
        if unrun := [mark.title for mark in marks if mark.score is None and not mark.written]:
            student = _to_review(student, f"No mark yet for {', '.join(unrun)}.")
        return _to_review(student, FLAGGED) if work.flagged else student

    def _mark(
        self, student: str, cell: GradedCell, work: SubmissionScores, record: Record | None
    ) -> Mark:
        place = cell.notebook, cell.cell
        grade = work.grades.get(place, Grade())
        comments = filter(None, (work.comments.get((cell.notebook, a)) for a in cell.answers))
        test = record and next((t for t in record.tests if (t.notebook, t.cell) == place), None)
        rubric = self._rubrics.get((student, *place))
        return Mark(
            *place,
            name=cell.name,
            title=cell.title,
            written=cell.written,
            score=grade.score,
            max_score=cell.max_score,
            auto_score=grade.auto,
            by_hand=grade.by_hand,
            extra_credit=grade.extra or 0.0,
            comment="\n\n".join(comments),
            verdict=test.verdict if test else None,
            answer=test.answer if test else "",
            credit=test.credit if test else "",
            kept_over=test.score if record and test and cell.path in record.kept else None,
            untouched=cell.written and grade.auto == 0 and grade.by_hand is None,
            unread=bool(record and record.status != "graded" and cell.notebook not in record.runs),
            applied=rubric.applied if rubric else [],
            costly=rubric.costly if rubric else [],
        )

    def _outdated(self, student: str, record: Record | None) -> bool:
        if record:
            return handed_in_again(self._course, self._assignment, student, record)
        # As nbgrader itself tells: it copies the timestamp when it grades.
        now = self._course.path("submitted", student, self._assignment, TIMESTAMP_FILE)
        then = self._course.path("autograded", student, self._assignment, TIMESTAMP_FILE)
        return now.is_file() and then.is_file() and now.read_bytes() != then.read_bytes()


def _to_review(marks: StudentMarks, reason: str) -> StudentMarks:
    return replace(marks, status="needs-review", notes=[*marks.notes, reason])


def _total(scores: Iterable[float | None]) -> float:
    """Rounded, so that 0.1 + 0.2 is exported as 0.3."""
    return round(sum(filter(None, scores)), 6) + 0.0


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
    if entry.is_group:
        yield "A group's work, but its members are not known."
    elif ledger.has_roster and not entry.enrolled:
        yield "Not matched to anyone on the roster."


def _on_lateness(
    entry: Entry, work: SubmissionScores | None, deadline: Deadline, marks: StudentMarks
) -> Iterator[str]:
    times = (work.timestamp, work.due, work.extension) if work else (None, None, None)
    if seconds := deadline.seconds_late(entry.student, *times):
        penalty = marks.late_penalty
        cost = f"; the late penalty is {penalty:g}" if penalty else "; no late penalty"
        yield f"{LATE_BY}{_in_words(seconds)}{'' if marks.score is None else cost}."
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
