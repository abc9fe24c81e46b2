"""The instructor's side of one assignment, read as it stands: all that marks need but facts."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from traitlets import Bool

from perclib.course.folder import Course
from perclib.course.settings import Settings
from perclib.gradebook.adjustments import adjustments
from perclib.gradebook.cells import GradedCell, graded_cells, source_cells, tests_digest
from perclib.gradebook.classlist import Names
from perclib.gradebook.deadlines import Deadline, LatePolicy, late_policy
from perclib.gradebook.extensions import Extension
from perclib.gradebook.facts import Enrolment


class Regrade(Settings):
    never_lower = Bool(False, help="Unchanged code keeps its best mark.").tag(config=True)


class SetInNbgrader(NamedTuple):
    """What nbgrader's own commands and formgrader keep for an assignment, and we only read."""

    due: datetime | None
    extensions: dict[str, timedelta]
    flagged: set[str]


@dataclass(frozen=True)
class Rules:
    cells: list[GradedCell]
    tests: str  # their digest: a run under another is out of date
    never_lower: bool
    deadline: Deadline
    late_policy: LatePolicy
    nbgrader: SetInNbgrader
    others: dict[str, Enrolment]  # the students of the course who are not enrolled here
    names: dict[str, Names]  # whom each "extension" and each "adjustment" is for
    # By student:
    extensions: dict[str, list[Extension]]
    term_extensions: dict[str, list[Extension]]
    adjustments: dict[str, list[float]]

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
        deadline, adjusted = Deadline.of(course, assignment), adjustments(course, assignment)
        granted = [who for who, _ in (*deadline.extensions, *deadline.term_extensions)]
        names = {
            "extension": Names(granted, enrolled, others),
            "adjustment": Names([who for who, _ in adjusted], enrolled, others),
        }
        return cls(
            graded_cells(course, sources),
            tests_digest(course, assignment, sources),
            Regrade.of(course.config).never_lower,
            deadline,
            late_policy(course),
            nbgrader,
            {entry.student: entry for entry in others},
            names,
            names["extension"].by_student(deadline.extensions),
            names["extension"].by_student(deadline.term_extensions),
            names["adjustment"].by_student(adjusted),
        )
