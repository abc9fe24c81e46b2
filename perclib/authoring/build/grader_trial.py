"""Tries an assignment on the grader: its model answers must earn every mark, and a blank none."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path

from perclib.course.folder import Course
from perclib.course.regions import flags
from perclib.course.source_notebooks import SourceNotebook
from perclib.grading.assignment import Assignment
from perclib.grading.control import first_trouble
from perclib.grading.course_limits import course_limits
from perclib.grading.job import Outcome
from perclib.grading.running.plan import Plan, is_python, libraries
from perclib.grading.running.runner import run_job
from perclib.sandbox.launch import Launcher


class GraderTrial:
    """Warms up as soon as it is made, with one forkserver for all the assignments. Close it."""

    def __init__(self, course: Course, assignments: Sequence[Assignment], key_store: Path) -> None:
        self._assignments = [each for each in assignments if all(map(is_python, each.sources))]
        self._key_store = key_store
        sources = [source for each in self._assignments for source in each.sources]
        # It is the instructor's own code, so it may run where confinement is not to be had.
        limits = course_limits(course).trusting()
        self._launcher = Launcher(libraries(sources), [course.root], limits)

    def close(self) -> None:
        self._launcher.close()

    def problems(self, pool: Executor) -> list[str]:
        runs = []
        for each in self._assignments:
            plan = Plan.of(each.sources, each.catalogue, self._key_store)
            work = {source.id: (f"{source.id}.ipynb", source.blank) for source in each.notebooks}
            for jobs, is_model in ((each.models(), True), (each.jobs(".blank", work, {}), False)):
                for source, job in zip(each.notebooks, jobs, strict=True):
                    runs.append((source, pool.submit(run_job, job, plan, self._launcher), is_model))
        return [
            p for source, run, is_model in runs for p in _problems(source, run.result(), is_model)
        ]


def _problems(source: SourceNotebook, outcome: Outcome, is_model: bool) -> Iterator[str]:
    ids = [flags(cell).get("grade_id") for cell in source.solved.cells]
    for test in outcome.tests:
        place = source.place(ids.index(test.cell))
        if test.score and not is_model:
            yield f"{place}: the blank release earns {test.score:g} for this test."
        elif is_model and test.score < test.max_score:
            yield (
                f"{place}: under the grader's confinement and limits, the model answer earns "
                f"{test.score:g} of {test.max_score:g}. {first_trouble(outcome)}"
            )
