"""All that marks depend on besides facts: the instructor's files, read as they stand."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import Bool, Dict, Float, Int

from perclib.course.folder import Course
from perclib.course.settings import Settings
from perclib.errors import CourseError
from perclib.gradebook.cells import graded_cells, source_cells, tests_digest
from perclib.gradebook.classlist import ByStudent
from perclib.gradebook.due_dates import Deadline
from perclib.gradebook.facts import Enrolment
from perclib.gradebook.marks import total
from perclib.gradebook.special_cases import read_adjustments


class Regrade(Settings):
    never_lower = Bool(False, help="Unchanged code keeps its best mark.").tag(config=True)


class TermSettings(Settings):
    weights = Dict(value_trait=Float(), help="By assignment. Default: their points.").tag(
        config=True
    )
    drop_lowest = Int(0, min=0, help="How many assignments do not count.").tag(config=True)
    slip_days = Int(0, min=0, help="Days that each student may be late in all.").tag(config=True)


class SetInNbgrader(NamedTuple):
    """What nbgrader's own commands and formgrader keep for an assignment, and we only read."""

    due: datetime | None
    extensions: dict[str, timedelta]
    flagged: set[str]


class Rules:
    """One assignment's points, rubrics, deadline, late policy and special cases."""

    def __init__(
        self,
        course: Course,
        assignment: str,
        enrolled: list[Enrolment],
        others: list[Enrolment],
        nbgrader: SetInNbgrader,
    ) -> None:
        self.course, self.assignment, self.nbgrader = course, assignment, nbgrader
        self.others = {entry.student: entry for entry in others}  # in the course, but not enrolled
        self.sources = source_cells(course, assignment)
        self.cells = graded_cells(course, assignment, self.sources)
        self.max_score = points = total(cell.max_score for cell in self.cells)
        self.tests = tests_digest(course, assignment, self.sources)  # other runs are out of date
        self.never_lower = Regrade.of(course.config).never_lower

        self.term = TermSettings.of(course.config)
        weights = self.term.weights
        for name in weights.keys() - set(course.assignments()):
            raise CourseError(f"c.Term.weights names {name!r}, which is no assignment in source/.")
        if min(weights.values(), default=0) < 0:
            raise CourseError("c.Term.weights cannot be less than 0.")
        self.weight: float = weights.get(assignment, 0.0) if weights and points else points
        # On the assignments before this one, as `carry_slip_days` works it out.
        self.slip_days_spent: Callable[[str], int] = lambda student: 0

        self.deadline = Deadline(course, assignment)
        self.extensions = ByStudent(self.deadline.extensions, enrolled, others)
        self.term_extensions = ByStudent(self.deadline.term_extensions, enrolled, others)
        rows = [(who, by) for name, who, by in read_adjustments(course) if name == assignment]
        adjusted = [(who, by) for who, by in rows if by is not None]
        self.adjustments = ByStudent(adjusted, enrolled, others)
        self.excused = ByStudent([(who, True) for who, by in rows if by is None], enrolled, others)

    @property
    def due(self) -> datetime | None:
        """The course's own due date: the configuration's, or else the formgrader's."""
        return self.deadline.due or self.nbgrader.due

    def slip_days_left(self, student: str) -> int:
        """How many a student can spend here. Work that does not count in the term takes none."""
        if not (self.term.slip_days and self.weight) or student in self.excused:
            return 0
        return max(0, self.term.slip_days - self.slip_days_spent(student))

    def late_penalty(self, student: str, score: float, seconds_late: float) -> float:
        """What the course's late policy takes off one notebook's marks."""
        try:
            taken = self._late_policy.late_submission_penalty(student, score, seconds_late)
            return max(0.0, min(float(taken or 0), score))
        except Exception as error:
            raise CourseError(f"The late policy failed for {student}: {error!r}.") from error

    @cached_property
    def _late_policy(self) -> LateSubmissionPlugin:
        (step := AssignLatePenalties(config=self.course.config)).init_plugin()
        return step.plugin_inst
