"""The instructor's side of one assignment, read as it stands: all that marks need but facts."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from traitlets import Bool, Dict, Float, Int

from perclib.course.folder import Course
from perclib.course.settings import Settings
from perclib.errors import CourseError
from perclib.gradebook.adjustments import adjustments
from perclib.gradebook.cells import GradedCell, Sources, graded_cells, source_cells, tests_digest
from perclib.gradebook.classlist import Names
from perclib.gradebook.deadlines import Deadline, LatePolicy, late_policy
from perclib.gradebook.extensions import Extension
from perclib.gradebook.facts import Enrolment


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


@dataclass(frozen=True)
class Rules:
    sources: Sources
    cells: list[GradedCell]
    tests: str  # their digest: a run under another is out of date
    never_lower: bool
    term: TermSettings
    weight: float  # in the term; 0 leaves the assignment out
    deadline: Deadline
    late_policy: LatePolicy
    nbgrader: SetInNbgrader
    others: dict[str, Enrolment]  # the students of the course who are not enrolled here
    names: dict[str, Names]  # whom each "extension", "adjustment" and "excuse" is for
    # By student:
    extensions: dict[str, list[Extension]]
    term_extensions: dict[str, list[Extension]]
    adjustments: dict[str, list[float]]
    excused: set[str]
    slip_days_spent: dict[str, int] = field(default_factory=dict)  # on earlier assignments

    @classmethod
    def of(
        cls,
        course: Course,
        assignment: str,
        enrolled: list[Enrolment],
        others: list[Enrolment],
        nbgrader: SetInNbgrader,
    ) -> Self:
        sources = source_cells(course, assignment)
        cells, term = graded_cells(course, assignment, sources), TermSettings.of(course.config)
        for name in term.weights.keys() - set(course.assignments()):
            raise CourseError(f"c.Term.weights names {name!r}, which is no assignment in source/.")
        if min(term.weights.values(), default=0) < 0:
            raise CourseError("c.Term.weights cannot be less than 0.")
        points = sum(cell.max_score for cell in cells)
        deadline, listed = Deadline.of(course, assignment), adjustments(course, assignment)
        adjusted = [(who, change) for who, change in listed if change is not None]
        excused = [(who, True) for who, change in listed if change is None]
        granted = [who for who, _ in (*deadline.extensions, *deadline.term_extensions)]
        names = {
            "extension": Names(granted, enrolled, others),
            "adjustment": Names([who for who, _ in adjusted], enrolled, others),
            "excuse": Names([who for who, _ in excused], enrolled, others),
        }
        return cls(
            sources,
            cells,
            tests_digest(course, assignment, sources),
            Regrade.of(course.config).never_lower,
            term,
            term.weights.get(assignment, 0.0) if term.weights and points else points,
            deadline,
            late_policy(course),
            nbgrader,
            {entry.student: entry for entry in others},
            names,
            names["extension"].by_student(deadline.extensions),
            names["extension"].by_student(deadline.term_extensions),
            names["adjustment"].by_student(adjusted),
            set(names["excuse"].by_student(excused)),
        )
