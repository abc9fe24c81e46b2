"""Grade the model answers too, so that no student pays for a fault of the grading machine."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from nbformat import NotebookNode

from perclib.course.regions import flags
from perclib.gradebook.facts import TestResult
from perclib.grading.assignment import Assignment
from perclib.grading.job import Job, Outcome
from perclib.grading.running.display_cells import is_display
from perclib.terminal import warn


class ControlRun:
    """Runs the instructor's notebooks, which a missing library or a tight limit fails too."""

    def __init__(self, assignment: Assignment) -> None:
        self._shares_displays = not assignment.limits.sandbox.run_every_cell
        self._running: set[str] = set()  # the ids of its own jobs
        self._unasked = {job.notebook_id: job for job in assignment.models()}
        self._failed: set[tuple[str, str]] = set()
        self._displays: dict[str, dict[str, list[NotebookNode]]] = {n: {} for n in self._unasked}

    def outcomes(
        self, jobs: Iterable[Job], run: Callable[[Iterator[Job]], Iterable[Outcome]]
    ) -> Iterator[Outcome]:
        """What `run` gives for the students' `jobs`, each once the model answers' is known."""
        waiting = []
        for outcome in run(self._with_models(jobs)):
            if outcome.id in self._running:
                self._learn_from(outcome)
            else:
                waiting.append(outcome)
            while waiting and not self._running:
                yield self._reviewed(waiting.pop())

    def _with_models(self, jobs: Iterable[Job]) -> Iterator[Job]:
        for job in jobs:
            if model := self._unasked.pop(job.notebook_id, None):
                self._running.add(model.id)
                yield model
            # Filled in once the model answers have run, which may be while this job waits its turn.
            yield replace(job, displays=self._displays[job.notebook_id])

    def _learn_from(self, outcome: Outcome) -> None:
        self._running.remove(outcome.id)
        name, failed = outcome.id.partition("/")[2], short_of_full_marks(outcome)
        if not failed and self._shares_displays:
            self._displays[name] |= {
                flags(cell)["grade_id"]: cell.outputs
                for cell in outcome.notebook.cells
                if is_display(cell) and not any("ename" in out for out in cell.get("outputs", []))
            }
        self._failed |= {(test.notebook, test.cell) for test in failed}
        if failed:
            warn(
                f"In the grader, the model answers of {name}.ipynb lose marks for "
                f"{', '.join(test.name for test in failed)}. Students who do too will need review, "
                f"and will be graded again next time. The first sign of trouble: "
                f"{first_trouble(outcome)}"
            )

    def _reviewed(self, outcome: Outcome) -> Outcome:
        """With a reason for review, if a student loses marks where the model answers do."""
        lost = short_of_full_marks(outcome)
        names = ", ".join(test.name for test in lost if (test.notebook, test.cell) in self._failed)
        reason = f"The mark for {names} may be too low: the model answer fails in the grader too."
        review = [*outcome.review, reason]
        return replace(outcome, review=review, try_again=True) if names else outcome


def first_trouble(outcome: Outcome) -> str:
    outputs = (out for cell in outcome.notebook.cells for out in cell.get("outputs", []))
    errors = [f"{out.ename}: {out.evalue}" for out in outputs if "ename" in out]
    shown = (test.verdict.evidence for test in outcome.tests if test.verdict)
    results = [f"it gives {evidence.got}" for evidence in shown if evidence]
    causes = [*outcome.review, *outcome.notes][:1] + [*results, *errors][:1]
    return " ".join(causes) or "it earns only partial credit"


def short_of_full_marks(outcome: Outcome) -> list[TestResult]:
    return [test for test in outcome.tests if test.score < test.max_score]
