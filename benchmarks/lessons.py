"""Each solved lesson from top to bottom in a new kernel, beside the cost of its imports alone.

Run as `python benchmarks/lessons.py`. Start-up is included. Nothing in solutions/ is changed.
"""

import ast
import shutil
import tempfile
from pathlib import Path

import nbformat
from measuring import Cost, measure
from nbformat.v4 import new_code_cell, new_notebook

from perckit.checking.reading.statements import parse
from perclib.course.folder import Course
from perclib.terminal import show_table


def run(notebook: Path) -> Cost:
    return measure(notebook.parent, "nbconvert", "--execute", "--inplace", notebook.name)


def imports_alone(course: Course, lesson: Path) -> Path:
    cells = [cell for cell in course.read(lesson).cells if cell.cell_type == "code"]
    statements = [node for cell in cells for node in parse(cell.source).body]
    imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
    bare = lesson.with_stem("imports")
    nbformat.write(new_notebook(cells=[new_code_cell("\n".join(map(ast.unparse, imports)))]), bare)
    return bare


def main() -> None:
    course = Course(Path(__file__).resolve().parent.parent)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(course.path("solution"), Path(scratch, "solutions"))
        for lesson in sorted(copy.glob("*/*.ipynb")):
            bare = imports_alone(course, lesson)
            whole, floor = run(lesson), run(bare)
            times = f"{whole.seconds:.1f}", f"{whole.seconds / floor.seconds:.1f}"
            rows.append((lesson.parent.name, *times, f"{whole.child_megabytes:.0f}"))
    show_table(("lesson", "seconds", "times its imports", "kernel's peak MB"), rows)


if __name__ == "__main__":
    main()
