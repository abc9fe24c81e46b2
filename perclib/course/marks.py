"""Each student's marks for an assignment, as export and report see them."""

from dataclasses import dataclass, field
from typing import Literal

from perckit.checking.judge import Verdict
from perclib.folder import Course

Status = Literal["graded", "needs-review", "unreadable", "missing"]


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


def class_marks(course: Course, assignment: str) -> list[StudentMarks]:
    """Everyone on the roster or with a submission, by id."""
    raise NotImplementedError
