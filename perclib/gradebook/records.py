"""What running a notebook found for one test."""

from dataclasses import dataclass

from perckit.checking.judge import Verdict


@dataclass(frozen=True, slots=True)
class TestResult:
    """The automatic mark of one test cell."""

    __test__ = False

    notebook: str  # nbgrader's notebook id: the file name without .ipynb
    cell: str  # the test cell's grade_id
    name: str  # the exercise; for an instructor's own test cell, its grade_id
    score: float
    max_score: float
    verdict: Verdict | None = None  # only for one of our exercises
    answer: str = ""  # the student's code, as a sample for the class report
    credit: str = ""  # why the answer earned its partial marks
