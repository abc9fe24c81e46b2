"""An assignment's graded cells, with their points and rubrics, as source/ has them now."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from perckit.checking.reading.statements import seems_to_define
from perclib.course.answer_modules import answer_modules
from perclib.course.folder import Course
from perclib.course.regions import CellJson, Regions, flags, is_written, read_cells
from perclib.errors import CourseError
from perclib.exercises.cell_titles import cell_titles
from perclib.exercises.cells import named_in
from perclib.gradebook.mark_scheme import scheme_of
from perclib.gradebook.rubrics import Rubric
from perclib.repair.submission import fingerprint

Sources = Mapping[str, list[CellJson]]  # by notebook id

GRADING_SETTINGS = ("Limits", "Execute", "ExecutePreprocessor", "PartialCredit")


@dataclass(frozen=True)
class GradedCell:
    """An exercise's test, an instructor's own test, a written answer or a task."""

    notebook: str
    cell: str  # its grade_id
    name: str  # the exercise, or else the grade_id
    title: str  # what people know it by; with its notebook, if the assignment has several
    written: bool  # marked by a person
    max_score: float
    answers: list[str]  # what it marks: the names of .py files, then the grade_ids of cells
    commented: list[str]  # those whose comments in nbgrader belong to it
    rubric: Rubric  # as the source declares it

    @cached_property
    def path(self) -> str:
        return cell_path(self.notebook, self.cell)

    @cached_property
    def comment_paths(self) -> dict[str, str]:
        """The path under which each comment is stored. The last answer's goes with the mark."""
        return {
            name: self.path if [name] == self.answers[-1:] else cell_path(self.notebook, name)
            for name in self.commented
        }


def comments_kept_at(cells: Iterable[GradedCell]) -> dict[str, str]:
    """From the path of each of nbgrader's comments to that of the hand mark that holds it."""
    return {cell_path(c.notebook, n): path for c in cells for n, path in c.comment_paths.items()}


def cell_path(notebook: str, cell: str) -> str:
    return f"{notebook}/{cell}"


def source_cells(course: Course, assignment: str) -> Sources:
    """The cells of each notebook in source/, with the header and footer that nbgrader adds."""
    around = course.config.IncludeHeaderFooter
    header, footer = (
        _read(course.root / around[part]) if around.get(part) else []
        for part in ("header", "footer")
    )
    return {path.stem: [*header, *_read(path), *footer] for path in course.notebooks(assignment)}


def graded_cells(course: Course, assignment: str, sources: Sources) -> list[GradedCell]:
    modules = answer_modules(course.files_beside(assignment), Regions(course.config))
    return [
        cell
        for name, cells in sources.items()
        for cell in _graded(course, name, cells, modules, f"{name}: " if len(sources) > 1 else "")
    ]


def tests_digest(course: Course, assignment: str, sources: Sources) -> str:
    """A digest of all that the instructor controls and an automatic mark depends on.

    It reads files and runs none, so any command can tell that a run is out of date, and it is the
    same in every release.
    """
    cells = [
        (name, flags(cell).get("grade_id"), *_what_runs(cell))
        for name, own in sources.items()
        for cell in own
        if cell["cell_type"] == "code" or is_written(cell)
    ]
    tests = (cell for own in sources.values() for cell in own if flags(cell).get("grade"))
    exercises = {name for cell in tests for name in named_in(cell["source"])}
    files = course.files_beside(assignment) | _definitions(course, assignment, exercises)
    # A function prints as its address, which would put every run out of date at once.
    sections = (course.config.get(name, {}).items() for name in GRADING_SETTINGS)
    settings = [sorted(item for item in section if not callable(item[1])) for section in sections]
    return fingerprint(files, cells, settings)


def _what_runs(cell: CellJson) -> tuple[object, ...]:
    return () if is_written(cell) else (cell["source"], float(flags(cell).get("points", 0)))


def _definitions(course: Course, assignment: str, exercises: set[str]) -> dict[str, bytes]:
    """The files of exercises/ that may bear on these: all but those of other assignments."""
    top, found = course.root / "exercises", {}
    elsewhere = {"__pycache__", *course.assignments()} - {assignment}
    for file in top.rglob("[!.]*.py") if exercises else ():
        parts, content = file.relative_to(top).parts, file.read_bytes()
        is_named = any(name.encode() in content for name in exercises)
        if elsewhere.isdisjoint(parts[:-1]) and (parts[1:] or is_named):
            found["/".join((top.name, *parts))] = content
    return found


def _graded(
    course: Course, notebook: str, cells: list[CellJson], modules: dict[str, str], prefix: str
) -> list[GradedCell]:
    titles, regions = cell_titles(cells, course.config), Regions(course.config)
    found: list[GradedCell] = []
    tested: list[str] = []  # several tests may follow one answer
    above: list[str] = []
    code = modules | {flags(cell).get("grade_id", ""): cell["source"] for cell in cells}
    for cell in cells:
        name, points = flags(cell).get("grade_id", ""), float(flags(cell).get("points", 0))
        title = prefix + titles.get(name, name)
        if is_written(cell):
            rubric = scheme_of(cell, points, regions).rubric
            found.append(
                GradedCell(notebook, name, name, title, True, points, [name], [name], rubric)
            )
        elif flags(cell).get("grade"):
            exercises, tested = named_in(cell["source"]), above or tested
            known_as, rubric = exercises[0] if len(exercises) == 1 else name, Rubric(points, True)
            marked = _tested_answers(cell["source"], code, [*modules], tested, bool(above))
            found.append(
                GradedCell(notebook, name, known_as, title, False, points, marked, [*above], rubric)
            )
            above = []
        elif flags(cell).get("solution"):
            above.append(name)
    if found:
        found[-1].commented.extend(above)
    return found


def _tested_answers(
    test: str, code: dict[str, str], modules: list[str], cells: list[str], is_first: bool
) -> list[str]:
    """What a test marks, of the .py files with answers and the nearest answer `cells` above it.

    The first test below those cells marks them. A later one may be for a .py file instead.
    """
    words = set(re.findall(r"\w+", test)) if modules else ()
    named = [n for n in (*modules, *cells) if any(seems_to_define(code[n], w) for w in words)]
    files = [name for name in named if name in modules]
    if named and named == files and not is_first:
        return files
    return (files if named or is_first else modules) + cells


def _read(path: Path) -> list[CellJson]:
    try:
        return read_cells(path)
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is not a readable notebook: {error}") from error
