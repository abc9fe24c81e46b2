"""Grade the model answers as students' will be graded: confined, and within the course's limits."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Self

from perclib.course.folder import Course
from perclib.grading.assignment import Assignment
from perclib.grading.control import first_trouble, short_of_full_marks
from perclib.grading.course_limits import course_limits
from perclib.grading.running.plan import Plan, is_python, libraries
from perclib.grading.running.runner import run_job
from perclib.sandbox.launch import Launcher


class Proof:
    """Warms up as soon as it is made, with one forkserver for all the assignments."""

    def __init__(self, course: Course, names: Sequence[str], key_store: Path) -> None:
        assignments = (Assignment(course, name) for name in names)
        self._assignments = [each for each in assignments if all(map(is_python, each.sources))]
        self._key_store = key_store
        sources = [source for each in self._assignments for source in each.sources]
        # It is the instructor's own code, so it may run where confinement is not to be had.
        limits = replace(course_limits(course), require_confinement=False)
        self._launcher = Launcher(libraries(sources), [course.root], limits)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._launcher.close()

    def problems(
        self, files: Mapping[str, Mapping[str, bytes]], pool: ThreadPoolExecutor
    ) -> list[str]:
        """`files` are each assignment's as this build has made them."""
        runs = []
        for each in self._assignments:
            each.files |= files[each.name]
            plan = Plan.of(each.sources, each.catalogue, self._key_store)
            runs += [
                (each, pool.submit(run_job, job, plan, self._launcher)) for job in each.models()
            ]
        return [
            f"{each.name}/{failed[0].notebook}.ipynb: under the grader's confinement and limits, "
            f"the model answers lose marks for {', '.join(test.name for test in failed)}. "
            f"{first_trouble(run.result())}"
            for each, run in runs
            if (failed := short_of_full_marks(run.result()))
        ]
