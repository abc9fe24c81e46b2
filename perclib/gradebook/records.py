"""What grading found out beyond the marks: kept beside each autograded submission."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from perckit.checking.judge import Evidence, Verdict
from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.repair.submission import read_submission

FORMAT = 2  # only adds to format 1: diagnoses, partial credit and the marks that are kept
RECORD_FILE = "grading-record.json"


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class StoredRun:
    """One notebook's run, kept so that it need not be repeated while its fingerprint holds."""

    fingerprint: str
    notes: list[str]
    review: list[str]


@dataclass(frozen=True)
class Record:
    """One submission's grading. The gradebook, not this, has the last word on marks."""

    status: Literal["graded", "needs-review", "unreadable"]
    notes: list[str] = field(default_factory=list)  # every repair, warning and reason for review
    tests: list[TestResult] = field(default_factory=list)
    fingerprints: dict[str, str] = field(default_factory=dict)  # of what was graded, and with what
    review: list[str] = field(default_factory=list)  # the notes that explain the status
    runs: dict[str, StoredRun] = field(default_factory=dict)  # by notebook id
    kept: dict[str, float] = field(default_factory=dict)  # earlier marks that stand, by cell_path

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1)


def cell_path(notebook: str, cell: str) -> str:
    """How records and the history name a cell."""
    return f"{notebook}/{cell}"


def record_path(course: Course, assignment: str, student: str) -> Path:
    return course.path("autograded", student, assignment, RECORD_FILE)


def read_record(course: Course, assignment: str, student: str) -> Record | None:
    """None if perclib has not graded this submission."""
    path = record_path(course, assignment, student)
    if not path.is_file():
        return None
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") > FORMAT:
            raise CourseError(f"{path} was written by a newer perclib. Upgrade to read it.")
        tests = [_test_result(test) for test in fields["tests"]]
        runs = {name: StoredRun(**run) for name, run in fields["runs"].items()}
        return Record(**fields | {"tests": tests, "runs": runs})
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"{path} is damaged. Delete it and grade again.") from error


def handed_in_again(course: Course, assignment: str, student: str, record: Record) -> bool:
    """Whether submitted/ holds anything other than what `record` was made from."""
    now = read_submission(course, assignment, student).fingerprint
    return now != record.fingerprints.get("submission")


def _test_result(fields: dict[str, Any]) -> TestResult:
    if verdict := fields["verdict"]:
        evidence = verdict["evidence"] and Evidence(**verdict["evidence"])
        fields = fields | {"verdict": Verdict(**verdict | {"evidence": evidence})}
    return TestResult(**fields)
