"""A small lesson that is handed out, corrected, and handed out again."""

from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from perclib.authoring.build.command import build
from perclib.authoring.pack.bundle import bundle
from perclib.course.folder import Course
from tests import tiny

ANSWER = tiny.ANSWER.replace("###", "# Mine:")
OWN_CELL = "my_own = 1"
NEW_EXERCISE = "### BEGIN SOLUTION\nunit = 'metre'\n### END SOLUTION"


@dataclass
class Releases:
    course: Course
    first: dict[str, bytes]  # a bundle's files
    corrected: dict[str, bytes]
    before_0_2: dict[str, bytes]  # the first, as a bundle was laid out before release 0.2.0


def two_releases(root: Path) -> Releases:
    def handed_out(prose, data, *more):
        # A cell that is not locked, and on which the test's marks depend.
        given = new_code_cell(f"point = [{data}]", id="given")
        test = f"assert distance(np.array(point), np.array([0, 1]), 0) == {data[-1]}"
        test = tiny.graded_cell(test, "test-point", grade=True, locked=True, points=4)
        more = [new_markdown_cell(prose, id="prose"), given, test, *more]
        course = tiny.write_course(root, more=more)
        course.path("source", tiny.ASSIGNMENT, "points.csv").write_text(data)
        course.path("source", tiny.ASSIGNMENT, "release.txt").write_text("points.csv")
        build(course)
        return course, bundle(course, [tiny.ASSIGNMENT], "lesson.zip")

    course, first = handed_out("A distance is never positive.", "1,2")
    old = {name: first[name] for name in ("pyproject.toml", "start.sh", "perckit/__init__.py")}
    old["perckit/start.py"] = b"raise SystemExit('the old start')"
    for file in course.path("release", tiny.ASSIGNMENT).iterdir():
        old[f"{tiny.ASSIGNMENT}/{file.name}"] = file.read_bytes()
    course, corrected = handed_out(
        "A distance is never negative.",
        "3,4",
        tiny.graded_cell(NEW_EXERCISE, "answer-unit", solution=True),
        tiny.graded_cell("assert unit == 'metre'", "test-unit", grade=True, locked=True, points=1),
    )
    return Releases(course, first, corrected, old)


def work_on(file: Path) -> None:
    notebook = nbformat.read(file, 4)
    notebook.cells[1].source = ANSWER
    notebook.cells.insert(2, new_code_cell(OWN_CELL))
    nbformat.write(notebook, file)


def is_corrected_with_the_work(file: Path) -> bool:
    notebook = nbformat.read(file, 4)
    texts = [cell.source for cell in notebook.cells]
    return (
        texts[1:3] == [ANSWER, OWN_CELL]
        and texts[4] == "A distance is never negative."
        and [cell.id for cell in notebook.cells[7:]] == ["answer-unit", "test-unit"]
    )
