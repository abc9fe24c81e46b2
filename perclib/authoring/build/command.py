"""`perclib build`: release/, solutions/, the students' keys and the gradebook, from source/."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from perckit.checking.expectations.key import BESIDE_NOTEBOOK, dumps
from perclib.authoring.adapting.refresh import REWORD, refresh
from perclib.authoring.build.cautions import cautions
from perclib.authoring.build.grader_trial import try_on_grader, warm_launcher
from perclib.authoring.build.leaks import leaks
from perclib.authoring.build.notes import teaching_notes
from perclib.authoring.build.plain_kernel import kernel_threads
from perclib.authoring.build.products import Products, notebook_bytes
from perclib.authoring.build.released_files import code_of, is_quoted, kept_out, released_files
from perclib.authoring.build.solutions import Solutions
from perclib.course.folder import Course
from perclib.errors import CourseError, refuse
from perclib.exercises.cells import ASKED, exercise_cells
from perclib.gradebook.opening import sync_assignment
from perclib.grading.assignment import Assignment
from perclib.grading.running.stored_keys import hidden_key, key_store
from perclib.terminal import progress, say, warn


def build(course: Course, assignment: str | None = None, check: bool = False) -> None:
    """Builds one assignment or all. A failure in any leaves the last release of each as it was."""
    assignments = [assignment] if assignment else course.assignments()
    if not assignments:
        raise CourseError(f"There is no notebook in any folder of {course.path('source')}.")
    refuse([] if assignment else _without_source(course))
    doubts = refresh(course, assignments, check)
    with key_store(course, dry_run=check) as keys:
        builds = _run([_assignment(course, name) for name in assignments], keys)

    if check:
        stale = (line for each in builds for line in each.staleness())
        refuse(stale, "Stale, missing or left over. Run `perclib build`.")
        say(f"Up to date: {', '.join(assignments)}.")
        return

    for name in assignments:
        sync_assignment(course, name)
    changed = sum(each.products.write() for each in builds)
    say(f"Built {', '.join(assignments)}. Files changed: {changed}.")
    refuse(doubts, REWORD)


def _without_source(course: Course) -> list[str]:
    """Built lessons whose source is gone. They are not deleted, as they may be the last copy."""
    built = [*course.path("release").glob("*/*.ipynb"), *course.path("solution").glob("*/*.ipynb")]
    return [
        f"{os.path.relpath(folder, course.root)} has no lesson in source/ any more. "
        "Delete it, or put the lesson back."
        for folder in sorted({notebook.parent for notebook in built})
        if folder.name not in course.assignments() and not folder.name.startswith(".")
    ]


def _run(assignments: list[Assignment], keys: Path) -> list["Build"]:
    with closing(warm_launcher(assignments)) as launcher, kernel_threads() as pool:
        builds = [Build(assignment, keys) for assignment in assignments]
        refuse(leak for each in builds for leak in each.leaks_before_running())
        try:
            runs = progress(pool.map(Build.solve, builds), "Running the lessons", len(builds))
            refuse(problem for problems in runs for problem in problems)
            try_on_grader(assignments, keys, launcher, pool)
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

    def __init__(self, assignment: Assignment, keys: Path) -> None:
        self.assignment, self.products = assignment, Products(assignment.course.directory.ignore)
        course, name, catalogue = assignment.course, assignment.name, assignment.catalogue
        self.solutions = Solutions(course, assignment.notebooks)
        self.files = course.files_beside(name)
        names = _exercise_names(assignment)
        # From source/, nbgrader's own commands release it too.
        key_file = course.path("source", name, BESIDE_NOTEBOOK)
        if names or key_file.exists():
            needed = [*names, *(need.name for each in names for need in catalogue.needs(each))]
            made = (hidden_key(catalogue, each, keys) for each in dict.fromkeys(needed))
            public = self.products.files[key_file] = dumps(key.public() for key in made).encode()
            self.files[BESIDE_NOTEBOOK] = assignment.files[BESIDE_NOTEBOOK] = public
        self.products.files |= teaching_notes(course, name, names, catalogue)

    def leaks_before_running(self) -> Iterator[str]:
        """Leaks in files that no code names: released or not, they lie beside graded code."""
        code = code_of(cell for notebook in self.assignment.sources for cell in notebook.cells)
        return leaks(self.assignment, [name for name in self.files if not is_quoted(name, code)])

    def solve(self) -> list[str]:
        """Make release/ and solutions/. Returns what stands in the way."""
        course, name = self.assignment.course, self.assignment.name
        self.released, self.run = released_files(course, self.solutions, self.files)
        release = {file: self.assignment.files[file] for file in self.released}  # with stubs
        solution = dict(self.released)
        for source, solved in zip(self.assignment.notebooks, self.run.notebooks, strict=True):
            release[f"{source.id}.ipynb"] = notebook_bytes(source.released)
            solution[f"{source.id}.ipynb"] = notebook_bytes(solved)
            for caution in cautions(source, self.assignment.catalogue):
                warn(caution)
        self.products.add_folder(course.path("release", name), release)
        self.products.add_folder(course.path("solution", name), solution)
        others = set(course.path("source", name).glob("*.ipynb")) - set(course.notebooks(name))
        if unused := {*self.files, *(path.name for path in others)} - self.released.keys():
            say(kept_out(name, sorted(unused)))
        has_files = self.released.keys() - {BESIDE_NOTEBOOK}
        return self.run.errors or list(leaks(self.assignment, self.released) if has_files else ())

    def staleness(self) -> Iterator[str]:
        """Each file that is out of date and, if no build could mend that, the cause."""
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
