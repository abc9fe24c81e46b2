"""Runs jobs on this machine."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Self

from nbformat import NotebookNode

from perclib.exercises.catalogue import Catalogue
from perclib.grading.job import Job, Outcome
from perclib.grading.running.plan import Plan, libraries
from perclib.grading.running.scoring import Scoring, failure
from perclib.sandbox.launch import Launcher
from perclib.sandbox.limits import Limits
from perclib.terminal import warn


class Runner:
    """Runs an assignment's jobs. Any thread may call `run`, and several at once.

    Parameters
    ----------
    sources : sequence of NotebookNode
        The instructor's notebooks that the jobs were restored from.
    catalogue : Catalogue
    private : sequence of Path
        Folders that students' code must never read.
    limits : Limits, optional
    keys : Path, optional
        A private folder in which to keep the exercises' expected results between runs.
    """

    def __init__(
        self,
        sources: Sequence[NotebookNode],
        catalogue: Catalogue,
        *,
        private: Sequence[Path] = (),
        limits: Limits | None = None,
        keys: Path | None = None,
    ) -> None:
        # First, so that it warms up while the keys are computed.
        self._launcher = Launcher(libraries(sources), private, limits or Limits())
        try:
            self._plan = Plan.of(sources, catalogue, keys)
            for gap in self._launcher.ready():
                warn_once(gap)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, job: Job) -> Outcome:
        return run_job(job, self._plan, self._launcher)

    def close(self) -> None:
        self._launcher.close()


def run_job(job: Job, plan: Plan, launcher: Launcher) -> Outcome:
    """Run one job. Whatever goes wrong becomes its outcome, so that the class is still graded."""
    for _ in range(2):
        before = launcher.revivals
        try:
            outcome = Scoring(job, plan, launcher).outcome()
        except Exception as error:
            outcome = failure(job, f"the grader met {error!r}.")
        # Kernels die with their parent, and no student is to pay for that.
        launcher.revive()
        if launcher.revivals == before:
            return outcome
    return failure(job, "the process that starts kernels was killed twice.")


@cache
def warn_once(text: str) -> None:
    warn(text)
