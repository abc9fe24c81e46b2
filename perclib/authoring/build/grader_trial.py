"""Tries an assignment on the grader: its model answers must earn every mark, and a blank none."""

from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path

from perclib.course.regions import flags
from perclib.course.source_notebooks import has_python_kernel
from perclib.errors import CourseError
from perclib.grading.assignment import Assignment
from perclib.grading.control import first_trouble, short_of_full_marks
from perclib.grading.course_limits import course_limits
from perclib.grading.running.plan import Plan, libraries
from perclib.grading.running.runner import run_job
from perclib.sandbox.launch import Launcher


class TrialFailed(CourseError):
    def __init__(self, problems: list[str], free_tests: list[str]) -> None:
        super().__init__("\n".join(["Nothing was written.", *problems]))
        self.free_tests = free_tests  # the ids of those that a blank passes


def warm_launcher(assignments: Sequence[Assignment]) -> Launcher:
    """One for all the assignments, which warms up while the build goes on. Close it."""
    course, sources = assignments[0].course, [s for each in assignments for s in each.sources]
    # It is the instructor's own code, so it may run where confinement is not to be had.
    limits = course_limits(course).trusting()
    return Launcher(libraries(filter(has_python_kernel, sources)), [course.root], limits)


def try_on_grader(
    assignments: Sequence[Assignment], keys: Path, launcher: Launcher, pool: Executor
) -> None:
    runs = []
    for each in (each for each in assignments if all(map(has_python_kernel, each.sources))):
        plan = Plan.of(each.sources, each.catalogue, keys)
        blanks = {source.id: (f"{source.id}.ipynb", source.blank) for source in each.notebooks}
        pairs = zip(each.models(), each.jobs(".blank", blanks, {}), strict=True)
        for source, jobs in zip(each.notebooks, pairs, strict=True):
            runs.append((source, [pool.submit(run_job, job, plan, launcher) for job in jobs]))
    problems, free = [], []
    for source, (model, blank) in runs:
        cells = enumerate(source.solved.cells)
        places = {flags(cell).get("grade_id"): source.place(index) for index, cell in cells}
        for test in short_of_full_marks(model.result()):
            problems.append(
                f"{places[test.cell]}: under the grader's confinement and limits, the model answer "
                f"earns {test.score:g} of {test.max_score:g}. {first_trouble(model.result())}"
            )
        for test in (test for test in blank.result().tests if test.score):
            problems.append(
                f"{places[test.cell]}: the blank release earns {test.score:g} for this test."
            )
            free.append(test.cell)
    if problems:
        raise TrialFailed(problems, free)
