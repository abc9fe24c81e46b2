"""Grade the model answers too, so that no student pays for a fault of the grading machine."""

from perclib.gradebook.records import TestResult
from perclib.grading.assignment import Assignment
from perclib.grading.job import Job, Outcome
from perclib.terminal import warn


class Control:
    """A missing library or too tight a limit fails the instructor's notebook like any other."""

    def __init__(self, assignment: Assignment) -> None:
        # Those still to run. A student's job has a slash in its id.
        self.jobs = {
            m.id: Job(m.id, m.id, m.solved, assignment.files) for m in assignment.notebooks
        }
        self._failed: set[tuple[str, str]] = set()

    def finish(self, outcome: Outcome) -> None:
        del self.jobs[outcome.id]
        failed = _short_of_full_marks(outcome)
        self._failed |= {(test.notebook, test.cell) for test in failed}
        if failed:
            outputs = (out for cell in outcome.notebook.cells for out in cell.get("outputs", []))
            errors = [f"{out.ename}: {out.evalue}" for out in outputs if "ename" in out]
            causes = [*outcome.review, *outcome.notes, *errors, "it earns only partial credit"]
            warn(
                f"In the grader, the model answers of {outcome.id}.ipynb lose marks for "
                f"{', '.join(test.name for test in failed)}. Students who do too will need review, "
                f"and will be graded again next time. The first sign of trouble: {causes[0]}"
            )

    def doubts(self, outcome: Outcome) -> list[str]:
        """A reason for review, if a student loses marks where the model answers do."""
        lost = _short_of_full_marks(outcome)
        names = ", ".join(test.name for test in lost if (test.notebook, test.cell) in self._failed)
        reason = f"The mark for {names} may be too low: the model answer fails in the grader too."
        return [reason] if names else []


def _short_of_full_marks(outcome: Outcome) -> list[TestResult]:
    return [test for test in outcome.tests if test.score < test.max_score]
