"""Each student's marks for an assignment, as export, report and the marking page see them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from perckit.checking.judge import Verdict
from perclib.course.folder import Course
from perclib.gradebook.rubrics import Item
from perclib.students.identity import Kind

Status = Literal["graded", "needs-review", "unreadable", "missing"]

NOT_GRADED = "Handed in, but not graded yet."
HANDED_IN_AGAIN = "What was handed in has changed since it was graded."
TESTS_CHANGED = "The tests or their points have changed since this was graded."
FLAGGED = "A marker has flagged this work."
ONLY_A_FLAG = "The LMS flags this as late but gives no time, so no late penalty is applied here."
NO_TIME = "It is not known when this was handed in, so no late penalty is applied."
SEVERAL_VERSIONS = "The group has handed in different versions, so it has no common mark yet."
UNREAD_DUE = "The late penalty leaves out a date in the LMS that cannot be read: {}."
LATE_BY = "Late by "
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
    score: float | None  # with extra credit; None while a written answer waits
    max_score: float
    comment: str = ""  # the marker's, on the answer that this cell marks
    verdict: Verdict | None = None
    answer: str = ""
    title: str = ""  # what people know it by: "Question 2" says more than a grade_id
    untouched: bool = False  # a written answer that got its 0 without a marker
    auto_score: float | None = None
    by_hand: float | None = None  # wins over the automatic mark
    extra_credit: float = 0.0
    credit: str = ""  # why the answer earned its automatic mark
    kept_over: float | None = None  # what a regrade gave, where an earlier and higher mark stands
    unread: bool = False  # its notebook was missing, or could not be read
    applied: list[Item] = field(default_factory=list)  # the rubric's items that the marker chose
    costly: list[Item] = field(default_factory=list)  # those that explain the marks lost

    @property
    def earned(self) -> float | None:
        """The score without extra credit."""
        return None if self.score is None else round(self.score - self.extra_credit, 6)

    @property
    def overruled(self) -> bool:
        return not self.written and self.by_hand not in (None, self.auto_score)


@dataclass(frozen=True)
class StudentMarks:
    student: str
    name: str
    status: Status
    auto_score: float | None  # None unless there was something to mark
    score: float | None  # the marks so far, less the late penalty, with the adjustment
    max_score: float
    late_penalty: float = 0.0
    notes: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)  # in the notebook's order
    ids: dict[Kind, str] = field(default_factory=dict)  # what rosters and the LMS call them
    for_student: list[str] = field(default_factory=list)  # the notes that are their business
    reviews: list[Review] = field(default_factory=list)  # those still open
    group: str = ""
    shared: "StudentMarks | None" = None  # the group's own marks, where its work counts
    adjustment: float = 0.0  # to this student's total alone

    @property
    def work(self) -> str:
        """The id in submitted/, autograded/ and the gradebook of the work that is marked."""
        return (self.shared or self).student


def class_marks(course: Course, assignment: str) -> list[StudentMarks]:
    """Everyone on the roster or with a submission, by id. It waits for a grader at work."""
    from perclib.gradebook.collating import collate
    from perclib.gradebook.database import for_reading

    with for_reading(course) as gradebook:
        return collate(course, gradebook, assignment)
