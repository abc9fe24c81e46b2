"""Tries an assignment on the grader: its model answers must earn every mark, and a blank none."""

from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path

from perclib.course.folder import Course
from perclib.course.regions import flags
from perclib.course.source_notebooks import has_python_kernel
from perclib.errors import CourseError
from perclib.grading.assignment import Assignment
from perclib.grading.control import first_trouble
from perclib.grading.course_limits import course_limits
from perclib.grading.running.plan import Plan, libraries
from perclib.grading.running.runner import run_job
from perclib.sandbox.launch import Launcher


class TrialFailed(CourseError):
    def __init__(self, problems: list[str], free_tests: list[str]) -> None:
        super().__init__("\n".join(["Nothing was written.", *problems]))
        self.free_tests = free_tests  # the ids of those that a blank passes


class GraderTrial:
    """Warms up as soon as it is made, with one forkserver for all the assignments. Close it."""

    def __init__(self, course: Course, assignments: Sequence[Assignment], key_store: Path) -> None:
        self._assignments = [
            each for each in assignments if all(map(has_python_kernel, each.sources))
        ]
        self._key_store = key_store
        sources = [source for each in self._assignments for source in each.sources]
        # It is the instructor's own code, so it may run where confinement is not to be had.
        limits = course_limits(course).trusting()
        self._launcher = Launcher(libraries(sources), [course.root], limits)

    def close(self) -> None:
        self._launcher.close()

    def run(self, pool: Executor) -> None:
        runs = []
        for each in self._assignments:
            plan = Plan.of(each.sources, each.catalogue, self._key_store)
            work = {source.id: (f"{source.id}.ipynb", source.blank) for source in each.notebooks}
            for jobs, is_model in ((each.models(), True), (each.jobs(".blank", work, {}), False)):
                for source, job in zip(each.notebooks, jobs, strict=True):
                    runs.append((source, pool.submit(run_job, job, plan, self._launcher), is_model))
        problems, free = [], []
        for source, run, is_model in runs:
            ids = [flags(cell).get("grade_id") for cell in source.solved.cells]
            for test in run.result().tests:
                place = source.place(ids.index(test.cell))
                if test.score and not is_model:
                    problems.append(
                        f"{place}: the blank release earns {test.score:g} for this test."
                    )
                    free.append(test.cell)
                elif is_model and test.score < test.max_score:
                    problems.append(
                        f"{place}: under the grader's confinement and limits, the model answer "
                        f"earns {test.score:g} of {test.max_score:g}. {first_trouble(run.result())}"
                    )
        if problems:
            raise TrialFailed(problems, free)
