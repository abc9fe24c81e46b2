"""`perclib build`: release/, solutions/, the students' keys and the gradebook, from source/."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from perclib.authoring.build.editions import Editions, editions, other_files
from perclib.authoring.build.keys import key_files
from perclib.authoring.build.leaks import leaks
from perclib.authoring.build.notes import teaching_notes
from perclib.authoring.build.products import Products, notebook_bytes
from perclib.authoring.build.trial import Bench
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import exercise_cells
from perclib.folder import Course
from perclib.terminal import progress, say

# A kernel with torch holds about half a gigabyte.
MOST_KERNELS = 6


def build(course: Course, assignment: str | None = None, check: bool = False) -> None:
    """Nothing is written until every lesson has passed, so a failure leaves the last release."""
    assignments = [assignment] if assignment else course.assignments()
    if not assignments:
        raise CourseError(f"There is no notebook in any folder of {course.path('source')}.")
    _refuse([] if assignment else _without_source(course))
    products = _make(course, assignments, None if check else course.key_store)

    if check:
        if stale := products.stale():
            listed = "\n".join(f"  {os.path.relpath(path, course.root)}" for path in stale)
            raise CourseError(f"Stale, missing or left over. Run `perclib build`.\n{listed}")
        say(f"Up to date: {', '.join(assignments)}.")
        return

    from perclib.gradebook.database import sync_assignment

    for name in assignments:
        sync_assignment(course, name)
    changed = products.write()
    say(f"Built {', '.join(assignments)}. Files changed: {changed}.")


def _without_source(course: Course) -> list[str]:
    """These are not deleted, as they may be the last copy of a lesson."""
    built = [*course.path("release").glob("*/*.ipynb"), *course.path("solution").glob("*/*.ipynb")]
    return [
        f"{os.path.relpath(folder, course.root)} has no lesson in source/ any more. "
        "Delete it, or put the lesson back."
        for folder in sorted({notebook.parent for notebook in built})
        if folder.name not in course.assignments() and not folder.name.startswith(".")
    ]


def _make(course: Course, assignments: list[str], key_store: Path | None) -> Products:
    catalogue = Catalogue.of(course.root)
    products = Products(course.directory.ignore)
    lessons: list[tuple[Editions, Bench]] = []
    problems: list[str] = []
    for assignment in assignments:
        notebooks = editions(course, assignment)
        names = [name for each in notebooks for name in _exercise_names(each, catalogue)]
        keys = key_files(course, assignment, names, catalogue, key_store)
        files = other_files(course, assignment) | keys.beside_notebooks
        products.files |= keys.stored | teaching_notes(course, assignment, names, catalogue)
        for step in ("release", "solution"):
            products.add_folder(course.path(step, assignment), files)
        for each in notebooks:
            products.files[course.path("release", each.name)] = notebook_bytes(each.release)
            lessons.append((each, Bench(course, files | keys.for_trial)))
        problems += leaks(notebooks, files)
    _refuse(problems)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_KERNELS)) as pool:
        solving = [pool.submit(bench.solve, each) for each, bench in lessons]
        blanks = [pool.submit(bench.leave_blank, each) for each, bench in lessons]
        try:
            for run in progress([*solving, *blanks], "Running the lessons", 2 * len(lessons)):
                problems += run.result().problems
        finally:
            pool.shutdown(cancel_futures=True)
    _refuse(problems)
    for (each, _), run in zip(lessons, solving, strict=True):
        products.files[course.path("solution", each.name)] = notebook_bytes(run.result().notebook)
    return products


def _exercise_names(lesson: Editions, catalogue: Catalogue) -> list[str]:
    try:
        return [cells.exercise.name for cells in exercise_cells(lesson.model, catalogue)]
    except CourseError as error:
        raise CourseError(f"{lesson.name}: {error}") from error


def _refuse(problems: list[str]) -> None:
    if problems:
        raise CourseError("\n".join(["Nothing was written.", *problems]))
