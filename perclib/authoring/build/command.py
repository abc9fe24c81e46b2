"""`perclib build`: release/, solutions/, the students' keys and the gradebook, from source/."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from perckit.checking.expectations.key import BESIDE_NOTEBOOK, dumps
from perclib.authoring.adapting.refresh import refresh
from perclib.authoring.build.cautions import cautions
from perclib.authoring.build.grader_trial import GraderTrial
from perclib.authoring.build.leaks import leaks
from perclib.authoring.build.notes import teaching_notes
from perclib.authoring.build.products import Products, notebook_bytes
from perclib.authoring.build.released_files import code_of, is_quoted, kept_out, released_files
from perclib.authoring.build.solutions import Solutions
from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.exercises.cells import ASKED, exercise_cells
from perclib.grading.assignment import Assignment
from perclib.grading.running.stored_keys import hidden_key
from perclib.terminal import progress, say, warn

# A kernel with torch holds about half a gigabyte.
MOST_KERNELS = 6


def build(course: Course, assignment: str | None = None, check: bool = False) -> None:
    """Nothing is written until every lesson has passed, so a failure leaves the last release."""
    assignments = [assignment] if assignment else course.assignments()
    if not assignments:
        raise CourseError(f"There is no notebook in any folder of {course.path('source')}.")
    _refuse([] if assignment else _without_source(course))
    doubts = refresh(course, assignments, check)
    with TemporaryDirectory() as scratch:
        builds = _run(course, assignments, Path(scratch) if check else course.key_store)

    if check:
        if stale := [line for each in builds for line in each.staleness()]:
            raise CourseError(
                "\n".join(["Stale, missing or left over. Run `perclib build`.", *stale])
            )
        say(f"Up to date: {', '.join(assignments)}.")
        return

    from perclib.gradebook.opening import sync_assignment

    for name in assignments:
        sync_assignment(course, name)
    changed = sum(each.products.write() for each in builds)
    say(f"Built {', '.join(assignments)}. Files changed: {changed}.")
    if doubts:
        raise CourseError("\n".join(doubts))


def _without_source(course: Course) -> list[str]:
    """These are not deleted, as they may be the last copy of a lesson."""
    built = [*course.path("release").glob("*/*.ipynb"), *course.path("solution").glob("*/*.ipynb")]
    return [
        f"{os.path.relpath(folder, course.root)} has no lesson in source/ any more. "
        "Delete it, or put the lesson back."
        for folder in sorted({notebook.parent for notebook in built})
        if folder.name not in course.assignments() and not folder.name.startswith(".")
    ]


def _run(course: Course, names: list[str], key_store: Path) -> list["Build"]:
    assignments = [_assignment(course, name) for name in names]
    with (
        closing(GraderTrial(course, assignments, key_store)) as trial,
        ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_KERNELS)) as pool,
    ):
        builds = [Build(assignment, key_store) for assignment in assignments]
        _refuse([leak for each in builds for leak in each.leaks_before_running()])
        try:
            runs = progress(pool.map(Build.solve, builds), "Running the lessons", len(builds))
            _refuse([problem for problems in runs for problem in problems])
            trial.run(pool)
        finally:
            pool.shutdown(cancel_futures=True)
    return builds


def _assignment(course: Course, name: str) -> Assignment:
    try:
        return Assignment(course, name)
    except CourseError as error:
        raise CourseError(error if name in str(error) else f"{name}: {error}") from error


class Build:
    """The files that are made from one assignment, in memory until its `products` are written."""

    def __init__(self, assignment: Assignment, key_store: Path) -> None:
        self.assignment, self.products = assignment, Products(assignment.course.directory.ignore)
        course, name, catalogue = assignment.course, assignment.name, assignment.catalogue
        self.solutions = Solutions(course, assignment.notebooks)
        self.files = course.files_beside(name)
        names = _exercise_names(assignment)
        # From source/, nbgrader's own commands release it too.
        key_file = course.path("source", name, BESIDE_NOTEBOOK)
        if names or key_file.exists():
            needed = [*names, *(need.name for each in names for need in catalogue.needs(each))]
            keys = [hidden_key(catalogue, each, key_store) for each in dict.fromkeys(needed)]
            public = self.products.files[key_file] = dumps(key.public() for key in keys).encode()
            self.files[BESIDE_NOTEBOOK] = assignment.files[BESIDE_NOTEBOOK] = public
        self.products.files |= teaching_notes(course, name, names, catalogue)

    def leaks_before_running(self) -> Iterator[str]:
        """A file that is not released still lies beside students' code as it is graded."""
        code = code_of(cell for notebook in self.assignment.sources for cell in notebook.cells)
        return leaks(self.assignment, [name for name in self.files if not is_quoted(name, code)])

    def solve(self) -> list[str]:
        """Make release/ and solutions/. Returns what stands in the way."""
        course, name = self.assignment.course, self.assignment.name
        notebooks = self.assignment.notebooks
        self.released, self.run = released_files(course, self.solutions, self.files)
        stubbed = {file: self.assignment.files[file] for file in self.released}
        self.products.add_folder(course.path("release", name), stubbed)
        self.products.add_folder(course.path("solution", name), self.released)
        for source, solution in zip(notebooks, self.run.notebooks, strict=True):
            self.products.files[course.path("release", source.name)] = notebook_bytes(
                source.released
            )
            self.products.files[course.path("solution", source.name)] = notebook_bytes(solution)
            for caution in cautions(source, self.assignment.catalogue):
                warn(caution)
        others = set(course.path("source", name).glob("*.ipynb")) - set(course.notebooks(name))
        if unused := {*self.files, *(path.name for path in others)} - self.released.keys():
            say(kept_out(name, sorted(unused)))
        has_files = self.released.keys() - {BESIDE_NOTEBOOK}
        return self.run.errors or list(leaks(self.assignment, self.released) if has_files else ())

    def staleness(self) -> Iterator[str]:
        course, stale = self.assignment.course, self.products.stale()
        yield from (f"  {os.path.relpath(path, course.root)}" for path in stale)
        solutions = course.path("solution", self.assignment.name).glob("*.ipynb")
        if set(solutions) & set(stale):
            yield from self.solutions.unsteady_outputs(self.released, self.run)


def _exercise_names(assignment: Assignment) -> list[str]:
    names, catalogue = [], assignment.catalogue
    for notebook in assignment.sources:
        names += [cells.exercise.name for cells in exercise_cells(notebook, catalogue)]
        # An exercise that is only checked, or only hinted at, needs its key as well.
        names += [name for name in ASKED.findall(code_of(notebook.cells)) if name in catalogue]
    return list(dict.fromkeys(names))


def _refuse(problems: list[str]) -> None:
    if problems:
        raise CourseError("\n".join(["Nothing was written.", *problems]))
