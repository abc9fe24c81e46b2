"""One student's marks for one assignment, as every command and page shows them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from perckit.checking.judging.verdict import Verdict
from perclib.gradebook.cells import cell_path
from perclib.gradebook.facts import Attempt, Decision, HandMark, Run
from perclib.gradebook.reasons import FOR_THE_STUDENT, NOTES, OUT_OF_DATE, REVIEWS, Reason
from perclib.gradebook.rubrics import Item
from perclib.students.identity import Kind

Status = Literal["graded", "needs-review", "unreadable", "missing"]


@dataclass(slots=True)  # a frozen one takes several times as long to make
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
    auto_score: float | None = None
    by_hand: float | None = None  # wins over the automatic mark
    extra_credit: float = 0.0
    credit: str = ""  # why the answer earned its automatic mark
    kept_over: float | None = None  # what a regrade gave, where an earlier and higher mark stands
    unread: bool = False  # its notebook was missing, or could not be read
    applied: list[Item] = field(default_factory=list)  # the rubric's items that the marker chose
    costly: list[Item] = field(default_factory=list)  # those that explain the marks lost
    hand: HandMark | None = None  # what was entered for this very answer
    lapsed: HandMark | None = None  # failing that, the mark of an earlier answer; it does not count
    reviews: list[Reason] = field(default_factory=list)  # of this mark, cleared or not

    @property
    def path(self) -> str:
        return cell_path(self.notebook, self.cell)

    @property
    def earned(self) -> float | None:
        """The score without extra credit."""
        return self.auto_score if self.by_hand is None else self.by_hand

    @property
    def overruled(self) -> bool:
        return not self.written and self.by_hand not in (None, self.auto_score)

    @property
    def untouched(self) -> bool:
        """Whether it is a written answer that got its 0 without a marker."""
        return self.written and self.auto_score == 0 and self.by_hand is None


@dataclass(frozen=True)
class Lateness:
    """When the work came, when it was due, and what the difference costs."""

    handed_in: datetime | None = None  # both in UTC
    due: datetime | None = None
    seconds: float = 0.0
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook, as nbgrader has them
    slip_days: int = 0  # that the student spends on it


@dataclass(frozen=True)
class StudentMarks:
    """One student's result, or a group's."""

    student: str
    name: str
    status: Status
    auto_score: float | None  # None unless there was something to mark
    score: float | None  # the marks so far, less the late penalty, with the adjustment
    max_score: float
    ids: dict[Kind, str] = field(default_factory=dict)  # what rosters and the LMS call them
    cells: list[Mark] = field(default_factory=list)  # in the notebook's order; unreadable ones too
    reasons: list[Reason] = field(default_factory=list)  # all that hold now
    cleared: list[Decision] = field(default_factory=list)
    lateness: Lateness = field(default_factory=Lateness)
    attempt: Attempt | None = None  # the one that counts
    run: Run | None = None  # the one that the marks come from
    group: str = ""
    shared: "StudentMarks | None" = None  # the group's own marks, where its work counts
    adjustment: float = 0.0  # to this student's total alone

    @property
    def work(self) -> str:
        """The id in submitted/, autograded/ and nbgrader's tables of the work that is marked."""
        return (self.shared or self).student

    @property
    def marks(self) -> list[Mark]:
        """The cells that make up the score: none while there is no score."""
        return [] if self.score is None else self.cells

    def cell(self, path: str) -> Mark:
        return next(mark for mark in self.cells if mark.path == path)

    @property
    def late_penalty(self) -> float:
        return total(self.lateness.penalties.values())

    @property
    def notes(self) -> list[str]:
        """What the instructor should know, beyond what the marks themselves show."""
        return [each.text for each in self.reasons if each.kind not in ("unmarked", "no-mark")]

    @property
    def for_student(self) -> list[str]:
        return [each.text for each in self.reasons if each.kind in FOR_THE_STUDENT]

    @property
    def reviews(self) -> list[Reason]:
        """The reviews that are open."""
        return [each for each in self.reasons if each.kind in REVIEWS]

    @property
    def held_back(self) -> list[Reason]:
        """Why the mark is not final."""
        return [each for each in self.reasons if each.kind not in NOTES]

    def may_go_out(self, so_far: bool = False) -> bool:
        """The one rule for an LMS. `so_far` lets unfinished marks through, but no stale one."""
        in_the_way = [each for each in self.held_back if not so_far or each.kind in OUT_OF_DATE]
        return self.score is not None and not in_the_way


def by_work(students: Iterable[StudentMarks]) -> dict[str, StudentMarks]:
    """Each piece of work once, by its id: a group's without its members' adjustments."""
    return {each.work: each.shared or each for each in students}


def total(scores: Iterable[float | None]) -> float:
    """Add up marks. The sum is rounded, so that 0.1 + 0.2 is exported as 0.3."""
    return round(sum(filter(None, scores)), 6) + 0.0
