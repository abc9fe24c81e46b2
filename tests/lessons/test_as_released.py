"""What holds of every lesson as it is released."""

import ast
import re
from itertools import pairwise

import nbformat
import pytest

from perclib.authoring.adapting.marks import headings
from tests.tiny import REPOSITORY


@pytest.fixture(params=sorted(REPOSITORY.glob("solutions/*/*.ipynb")), ids=lambda path: path.stem)
def lesson(request):
    return nbformat.read(request.param, 4)


def bound_and_read(source):
    nodes = list(ast.walk(ast.parse(source)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    bound |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    bound |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return bound, {name.id for name in names} - bound - parameters


def test_no_cell_uses_what_a_display_only_cell_made(lesson):
    made_for_display = set()
    for cell in (cell for cell in lesson.cells if cell.cell_type == "code"):
        bound, read = bound_and_read(cell.source)
        assert not read & made_for_display, cell.id
        if "display-only" in cell.metadata.get("tags", []):
            made_for_display |= bound
        elif not cell.metadata.nbgrader.solution:
            made_for_display -= bound


def test_headings_nest(lesson):
    levels = [heading.level for heading in headings(lesson)]
    assert levels[0] == levels.count(1) == 1
    assert all(below <= above + 1 for above, below in pairwise(levels))


def test_each_picture_of_a_students_result_is_described_in_figures(lesson):
    cells = [cell for cell in lesson.cells if "if solved(" in cell.source]
    pictures = [out for cell in cells for out in cell.outputs if "image/png" in out.get("data", {})]
    assert pictures
    for picture in pictures:
        assert len(re.findall(r"\d+", picture.metadata["image/png"]["alt"])) >= 2, picture.metadata


def test_it_ends_by_saying_where_the_student_stands(lesson):
    said = "\n".join(output.data["text/plain"] for output in lesson.cells[-1].outputs)
    assert re.search(r"Exercises: (\d+) of \1 pass", said)
    assert re.search(r"Written answers: (\d+) of \1 given", said)
    assert "hand in the file" in said
