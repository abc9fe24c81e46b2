"""A cell that only shows something is drawn once, for all whose answers are right."""

from dataclasses import replace

import pytest
from nbformat import v4

from tests.grading.running.course import LESSON, MODEL, cell, job, lost, printed

SHOW = cell("show", "def half(x): return x / 2\nshown = double(21)\nprint(shown)", locked=True)
SHOW.metadata.tags = ["display-only"]
SHOWING = v4.new_notebook(cells=[*LESSON.cells[:3], SHOW, *LESSON.cells[3:5]])
DISPLAYS = {"show": [v4.new_output("stream", text="the model's picture")]}


def run(runner, source=SHOWING, **work):
    outcome = runner.run(replace(job(source, **work), displays=DISPLAYS))
    place = next(i for i, c in enumerate(outcome.notebook.cells) if c.source.endswith("(shown)"))
    return printed(outcome, place), lost(outcome)


def test_a_right_answer_gets_the_shared_picture_and_the_cells_functions(runner):
    quadruple = "def quadruple(x):\n    return half(8 * x)"
    assert run(runner, quadruple=quadruple) == ("the model's picture", [])


def test_a_wrong_answer_that_the_cell_does_not_use_changes_nothing(runner):
    assert run(runner, quadruple="quadruple = abs") == ("the model's picture", ["quadruple"])


@pytest.mark.parametrize(
    ("work", "picture", "losses"),
    [
        ({"double": "def double(x):\n    return 3 * x"}, "63", ["double"]),
        ({"double": "def double(x):\n    return 2 * x if x < 9 else 0"}, "0", ["double"]),
        ({"quadruple": "def quadruple(x):\n    return x * (shown - 38)"}, "42", []),
        ({"last": ["shown + 1"]}, "42", []),
        ({"double": f"{MODEL['double']}\nprint = lambda x: display(x + 1)"}, "", []),
    ],
    ids=["wrong", "wrong on a hidden case", "an answer needs it", "scratch work", "reaches in"],
)
def test_otherwise_the_cell_is_run_on_the_students_own_code(runner, work, picture, losses):
    assert run(runner, **work) == (picture, losses)


@pytest.mark.parametrize(
    ("code", "picture"),
    [
        ("n = double(1)\nm = n + 1\ndef half(x): return x / 2", "the model's picture"),
        ("n = double(1)\ndef half(x): return x / n", "42"),
    ],
    ids=["after a variable that is skipped", "built on a variable"],
)
def test_its_functions_work_whatever_stands_above_them(runner, code, picture):
    show = cell("show", f"{code}\nshown = double(21)\nprint(shown)", locked=True)
    show.metadata.tags = SHOW.metadata.tags
    source = v4.new_notebook(cells=[*LESSON.cells[:3], show, *LESSON.cells[3:5]])
    quadruple = "def quadruple(x):\n    return half(8 * x)"
    assert run(runner, source, quadruple=quadruple) == (picture, [])
