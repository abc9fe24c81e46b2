"""What goes into running a notebook, and what comes out. Running needs no course or database."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from nbformat import NotebookNode

from perclib.course.regions import flags
from perclib.gradebook.facts import TestResult
from perclib.grading.partial_credit import PartialCredit


@dataclass(frozen=True)
class Job:
    """One restored notebook, with all that it needs to run on any machine."""

    id: str  # unique in a run
    notebook_id: str  # the instructor's notebook: its file name without .ipynb
    # The instructor's cells, hidden tests and metadata included, with the student's answers in
    # the solution cells and their extra cells in between. No extra cell has nbgrader metadata.
    notebook: NotebookNode
    files: Mapping[str, bytes]  # to stand beside it, by relative path; the instructor's have won
    partial_credit: PartialCredit = field(default_factory=PartialCredit)
    earlier: Sequence[NotebookNode] = ()  # to run first, unseen, for the files that they write
    held_out: Collection[str] = ()  # the files that no run has whose outputs are kept
    titles: Mapping[str, str] = field(default_factory=dict)  # of the cells, by grade_id
    # By the grade_id of each answer's cell: the model answer, and the stub.
    originals: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # The outputs of the cells that only show something, from the model answers' run.
    displays: Mapping[str, list[NotebookNode]] = field(default_factory=dict)

    def result(self, test: NotebookNode, score: float | None = None) -> TestResult:
        """The result of one of its test cells, which without `score` is full marks."""
        name, points = flags(test)["grade_id"], float(flags(test)["points"])
        return TestResult(self.notebook_id, name, name, points if score is None else score, points)


@dataclass(frozen=True)
class Outcome:
    """A job that has run."""

    id: str
    notebook: NotebookNode  # the job's cells, with their outputs
    tests: list[TestResult]  # one for each autograded test cell
    notes: list[str] = field(default_factory=list)  # for the instructor; a student may see them
    review: list[str] = field(default_factory=list)  # reasons why a person should look
    try_again: bool = False  # the machine may be at fault, so the next grading runs it again
