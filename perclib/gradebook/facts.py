"""Everything that the gradebook stores. A fact is written once, and never changed or deleted.

A cell goes by its path, "notebook/grade_id".
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, KeysView
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal, TypeVar, cast

from perckit.checking.judging.verdict import Verdict
from perclib.gradebook.reasons import Reason
from perclib.gradebook.rubrics import Rubric
from perclib.students.identity import Person

FOLDER = "folder"  # the source of work that came into submitted/ without `perclib collect`
FORMGRADER = "the formgrader"  # stands for whoever entered something there


@dataclass(kw_only=True)
class Fact:
    """Something that happened in one assignment. `id` and `at` are given as it is stored."""

    student: str = ""  # nbgrader's id of a student or a group; empty if it concerns the class
    id: int = field(default=0, compare=False)
    at: datetime | None = field(default=None, compare=False)  # in UTC


@dataclass(kw_only=True)
class ClassList(Fact):
    """Where the class comes from. The latest counts."""

    has_roster: bool = False  # else the class is taken over from the other assignments
    lms_groups: bool = False  # the LMS takes one submission a group; else a roster named them
    address: str = ""  # the assignment's, once it has been collected through an LMS's API


@dataclass(kw_only=True)
class Enrolment(Fact, Person):
    """A student, or a group that hands in under its own name. The latest for each counts."""

    # "merged" is an id that proved to be a second one for somebody.
    state: Literal["listed", "left", "merged"] = "listed"
    senders: list[str] = field(default_factory=list)  # how downloads have labelled their work
    by_name: bool = False  # only the name ties their work to the roster
    due: str | None = None  # their own due date or extension, as the LMS gives it
    unread_due: str = ""  # the same, if it cannot be understood
    group: str = ""  # the name of their group
    is_group: bool = False
    formerly: str = ""  # what an earlier roster said of them, if the change puts work in doubt

    @property
    def membership(self) -> str:
        """What `formerly` says once they have left their group."""
        return f"one of {self.group}"


@dataclass(kw_only=True)
class Attempt(Fact):
    """One handing in. A later fact with the same number corrects it."""

    number: int
    source: str  # the kind of download, or FOLDER
    digest: str  # `Submission.digest`; empty if the LMS tells of work that is not collected
    state: Literal["handed-in", "draft", "withdrawn"] = "handed-in"
    order: int | None = None  # greater for a later attempt, where the LMS tells
    time: str | None = None  # as the LMS gives it, which in a download is without a zone
    late: bool = False  # the LMS's own flag
    folder: str = ""  # that keeps its files, in collected/ASSIGNMENT/attempts/STUDENT/
    files: dict[str, str] = field(default_factory=dict)  # each one's name in the download
    notes: list[str] = field(default_factory=list)  # of files that were left out
    saved: str = ""  # the date of its files in the download: greater in a later one
    by_name: bool = False  # its file came by itself, and only a name says whose it is
    taken_back: bool = False  # withdrawn by the instructor, who deleted its files


@dataclass(frozen=True, slots=True)
class Answer:
    """What a student wrote for one cell."""

    digest: str
    text: str = ""  # its start, if a person marks it
    alike: str = ""  # equal for answers that may be marked as one; empty if there is no telling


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


@dataclass(frozen=True)
class NotebookResult:
    """What running one notebook gave, besides its marks."""

    digest: str = ""  # of the file in autograded/
    inputs: str = ""  # of all that running it depends on; empty if it is to be tried again
    notes: list[str] = field(default_factory=list)
    review: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class Run(Fact):
    """One grading of one submission, with digests of what it was made from."""

    work: str  # `Submission.digest`
    tests: str  # `Rules.tests`
    grader: str = ""  # of the release, and all else that autograded/ was made from
    code: str = ""  # of the part of the work that runs
    notebooks: dict[str, NotebookResult] = field(default_factory=dict)  # those that could be read
    answers: dict[str, Answer] = field(default_factory=dict)
    scores: dict[str, tuple[float, float]] = field(default_factory=dict)  # each with its points
    versions: dict[str, str] = field(default_factory=dict)  # of each test cell and its exercise
    results: list[TestResult] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # repairs that needed no guess
    review: list[str] = field(default_factory=list)
    # By exercise, the attempts and the hints that the notebook's outputs tell of. Never marked.
    effort: dict[str, tuple[int, int]] = field(default_factory=dict)

    def answer_digest(self, path: str) -> str:
        return self.answers[path].digest if path in self.answers else ""


@dataclass(kw_only=True)
class HandMark(Fact):
    """All that people have entered for one answer. The latest for that answer counts."""

    cell: str
    work: str  # the submission that was read, as in `Run.work`
    answer: str  # the answer that was read, as in `Answer.digest`
    by: str
    items: tuple[int, ...] = ()  # of the rubric
    typed: float | None = None  # wins over the items
    comment: str = ""
    extra: float | None = None  # credit
    points: float | None = None  # that the cell was out of
    auto: float | None = None  # the automatic mark that it overruled
    # A browser tab numbers its saves, so that none clashes with its own earlier one.
    tab: str = ""
    step: int = 0


@dataclass(kw_only=True)
class RubricVersion(Fact):
    """A rubric as it stood when an item was edited on the page, or first chosen."""

    cell: str
    rubric: Rubric
    by: str


@dataclass(kw_only=True)
class Decision(Fact):
    """A person has cleared a review, or raised one. The latest for that reason counts."""

    reason: Reason
    cleared: bool
    by: str


@dataclass(kw_only=True)
class Delivery(Fact):
    """A mark that has gone to an LMS, or is about to."""

    lms: str
    mark: float  # on the LMS's scale
    score: float | None = None  # the same on ours
    address: str = ""  # the assignment's in the LMS's API; empty for a file
    key: str = ""  # the student's id there
    arrived: bool = True


SomeFact = TypeVar("SomeFact", bound=Fact)
Value = TypeVar("Value")


class Entry:
    """A stored fact that is parsed on first use, since a large class's runs would take seconds."""

    def __init__(self, kind: type[Fact], student: str, fact: Fact | Callable[[], Fact]) -> None:
        self.kind, self.student, self._fact = kind, student, fact

    @property
    def fact(self) -> Fact:
        if callable(self._fact):
            self._fact = self._fact()
        return self._fact


class Facts:
    """The facts of one assignment, in the order in which they happened."""

    def __init__(self, facts: Iterable[Fact | Entry] = ()) -> None:
        self.entries: list[Entry] = []
        self._filed: dict[type[Fact], dict[str, list[Entry]]] = defaultdict(dict)
        self.extend(facts)

    def extend(self, facts: Iterable[Fact | Entry]) -> None:
        for each in facts:
            entry = each if isinstance(each, Entry) else Entry(type(each), each.student, each)
            self.entries.append(entry)
            self._filed[entry.kind].setdefault(entry.student, []).append(entry)
            if entry.kind is Enrolment:
                vars(self).pop("enrolled", None)
                vars(self).pop("groups", None)

    @property
    def all(self) -> list[Fact]:
        return [entry.fact for entry in self.entries]

    def of(self, kind: type[SomeFact], *students: str) -> list[SomeFact]:
        """The facts of one kind about these students, the oldest first. "" stands for the class."""
        filed = self._filed[kind]
        found = [entry.fact for student in students for entry in filed.get(student, ())]
        return cast(list[SomeFact], sorted(found, key=lambda f: f.id) if students[1:] else found)

    def latest(self, kind: type[SomeFact]) -> dict[str, SomeFact]:
        """Each student's latest fact of this kind."""
        return cast(dict[str, SomeFact], {s: own[-1].fact for s, own in self._filed[kind].items()})

    def students(self, kind: type[Fact]) -> KeysView[str]:
        """Who has a fact of this kind."""
        return self._filed[kind].keys()

    @property
    def class_list(self) -> ClassList:
        return self.latest(ClassList).get("") or ClassList()

    @cached_property
    def enrolled(self) -> dict[str, Enrolment]:
        """The students and groups who are listed now."""
        return {s: each for s, each in self.latest(Enrolment).items() if each.state == "listed"}

    @cached_property
    def groups(self) -> dict[str, list[Enrolment]]:
        """The same by the name of their group, for those who have one."""
        return grouped((entry.group, entry) for entry in self.enrolled.values() if entry.group)


def grouped(pairs: Iterable[tuple[str, Value]]) -> dict[str, list[Value]]:
    """The values under each key. Any other key gives an empty list."""
    found = defaultdict(list)
    for key, value in pairs:
        found[key].append(value)
    return found
