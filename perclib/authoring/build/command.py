"""`perclib build`: release/, solutions/, the students' keys and the gradebook, from source/."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from perckit.checking.key import BESIDE_NOTEBOOK, dumps
from perclib.authoring.adapting.refresh import refresh
from perclib.authoring.build.cautions import cautions
from perclib.authoring.build.double_counting import double_counting
from perclib.authoring.build.editions import Editions, editions
from perclib.authoring.build.leaks import leaks, withheld
from perclib.authoring.build.notes import teaching_notes
from perclib.authoring.build.products import Products, notebook_bytes
from perclib.authoring.build.proof import Proof
from perclib.authoring.build.trial import Bench
from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import ASKED, exercise_cells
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
        products = _make(course, assignments, Path(scratch) if check else course.key_store)

    if check:
        if stale := products.stale():
            listed = "\n".join(f"  {os.path.relpath(path, course.root)}" for path in stale)
            raise CourseError(f"Stale, missing or left over. Run `perclib build`.\n{listed}")
        say(f"Up to date: {', '.join(assignments)}.")
        return

    from perclib.gradebook.opening import sync_assignment

    for name in assignments:
        sync_assignment(course, name)
    changed = products.write()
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


def _make(course: Course, assignments: list[str], key_store: Path) -> Products:
    products = Products(course.directory.ignore)
    benches = [_released(course, assignment, key_store, products) for assignment in assignments]
    _refuse([leak for bench in benches for leak in leaks(bench.notebooks, bench.released)])

    with (
        ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_KERNELS)) as pool,
        Proof(course, assignments, key_store) as proof,
    ):
        solving = [pool.submit(bench.solve) for bench in benches]
        blanks = [pool.submit(bench.leave_blank) for bench in benches]
        runs = progress([*solving, *blanks], "Running the lessons", 2 * len(benches))
        try:
            _refuse([problem for run in runs for problem in run.result().problems])
            _refuse(proof.problems({bench.assignment: bench.files for bench in benches}, pool))
        finally:
            pool.shutdown(cancel_futures=True)
    for run in solving:
        for name, notebook in run.result().notebooks.items():
            products.files[course.path("solution", name)] = notebook_bytes(notebook)
    return products


def _released(course: Course, assignment: str, key_store: Path, products: Products) -> Bench:
    """Add to `products` all that needs no notebook to be run."""
    catalogue = Catalogue.of(course.root, assignment)
    notebooks = editions(course, assignment)
    names = [name for each in notebooks for name in _exercise_names(each, catalogue)]
    files = course.files_beside(assignment)
    # From source/, nbgrader's own commands release it too.
    key_file = course.path("source", assignment, BESIDE_NOTEBOOK)
    if names or key_file.exists():
        needed = [*names, *(need.name for name in names for need in catalogue.needs(name))]
        keys = [hidden_key(catalogue, name, key_store).public() for name in dict.fromkeys(needed)]
        files[BESIDE_NOTEBOOK] = products.files[key_file] = dumps(keys).encode()
    products.files |= teaching_notes(course, assignment, names, catalogue)
    private = withheld(notebooks, files)
    public = {name: content for name, content in files.items() if name not in private}
    products.add_folder(course.path("release", assignment), public)
    products.add_folder(course.path("solution", assignment), files)
    for name, reason in {re.sub(r"(?<=\.git)/.*", "", n): private[n] for n in private}.items():
        say(f"{assignment}/{name} is kept out of release/, since {reason}.")
    for each in notebooks:
        for caution in (*double_counting(each, catalogue), *cautions(each, catalogue, public)):
            warn(caution)
        products.files[course.path("release", each.name)] = notebook_bytes(each.release)
    return Bench(course, assignment, notebooks, files, public)


def _exercise_names(lesson: Editions, catalogue: Catalogue) -> list[str]:
    try:
        graded = [cells.exercise.name for cells in exercise_cells(lesson.model, catalogue)]
    except CourseError as error:
        raise CourseError(f"{lesson.name}: {error}") from error
    code = "\n".join(cell.source for cell in lesson.model.cells if cell.cell_type == "code")
    # An exercise that is only checked, or only hinted at, needs its key as well.
    asked = [name for name in ASKED.findall(code) if name in catalogue]
    return list(dict.fromkeys([*graded, *asked]))


def _refuse(problems: list[str]) -> None:
    if problems:
        raise CourseError("\n".join(["Nothing was written.", *problems]))
