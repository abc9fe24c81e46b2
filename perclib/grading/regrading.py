"""The course's rule for regrades, and what tells one version of a test from the next."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from traitlets.config import Config

from perclib.course.folder import CONFIG_FILE
from perclib.course.regions import flags, is_written
from perclib.errors import CourseError
from perclib.exercises.cells import exercise_cells
from perclib.gradebook.grade_rows import CellKey, Stored
from perclib.gradebook.history import Basis
from perclib.gradebook.records import cell_path
from perclib.grading.assignment import Assignment
from perclib.repair.submission import fingerprint


@dataclass(frozen=True)
class Regrade:
    """The settings `c.Regrade`."""

    never_lower: bool = False

    @classmethod
    def of(cls, config: Config) -> Self:
        settings = dict(config.get("Regrade", {}))
        for name, value in settings.items():
            if name != "never_lower" or not isinstance(value, bool):
                raise CourseError(
                    f"c.Regrade.{name} in {CONFIG_FILE} cannot be {value!r}. "
                    "The one setting is never_lower (True or False)."
                )
        return cls(**settings)

    def kept(
        self,
        stored: Mapping[CellKey, Stored],
        before: Basis,
        scores: Mapping[CellKey, float],
        basis: Basis,
    ) -> dict[CellKey, float]:
        """The earlier marks that stand in place of lower `scores`, as a share of today's points."""
        if not self.never_lower or not basis.has_the_code_of(before):
            return {}
        found: dict[CellKey, float] = {}
        for key, score in scores.items():
            earlier, path = stored[key].auto_score if key in stored else None, cell_path(*key)
            if earlier and (points := before.points.get(path, basis.points[path])):
                share = round(earlier * basis.points[path] / points, 6)
                found |= {key: share} if share > round(score, 6) else {}
        return found


def test_fingerprints(assignment: Assignment) -> dict[str, str]:
    """By `cell_path`: of each test cell, and of the exercise that it marks."""
    found = {}
    for source in assignment.notebooks:
        tested = exercise_cells(source.solved, assignment.catalogue)
        exercises = {flags(cells.test)["grade_id"]: cells.exercise.fingerprint for cells in tested}
        for cell in source.solved.cells:
            if flags(cell).get("grade") and not is_written(cell):
                name = flags(cell)["grade_id"]
                found[cell_path(source.id, name)] = fingerprint(
                    {}, cell.source, exercises.get(name)
                )[:8]
    return found
