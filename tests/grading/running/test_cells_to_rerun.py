"""Where answers are variables, a slip costs once, and a model answer earns nobody a mark."""

import pytest

from perclib.exercises import Case, Exercise
from perclib.grading.running.runner import Runner
from tests.grading.running.course import LIMITS, job, lost, shown, verdict
from tests.perckit.checking.rerun.lab import Lab

NORM = Exercise(name="norm", cases=[Case("Two", "norm(v)", v=[3, 4])])


@pytest.fixture(scope="module")
def graded():
    lab = Lab(
        "import numpy as np\nx = np.array([1.5, 2.5, 4.25, 7.0])",
        (NORM, "def norm(v):\n    return np.dot(v, v) ** 0.5"),
        (Exercise(name="centred", defines=["x"]), "model_secret = x.mean()\nx = x - model_secret"),
        (Exercise(name="size"), "size = norm(x)\nspread = size / 2"),
        (Exercise(name="spread"), None),
    )
    with Runner([lab.notebook], lab.catalogue, limits=LIMITS) as runner:
        yield lambda **answers: runner.run(job(lab.notebook, **answers))


@pytest.mark.parametrize(
    ("answers", "wrong"),
    [
        ({}, []),
        ({"norm": "def norm(v):\n    return np.dot(v, v)"}, ["norm"]),
        (
            {
                "centred": "n = len(x)\nx = x + x.sum() / n",
                "size": "size = norm(x)\nspread = size * 2 / n",
            },
            ["centred"],
        ),
        ({"centred": "raise NotImplementedError()"}, ["centred"]),
        ({"size": "size = norm(x) + 1\nspread = size / 2"}, ["size"]),
        ({"size": "size = norm(x) + 1\nspread = size / 3"}, ["size", "spread"]),
        ({"size": "size = spread = 1"}, ["size", "spread"]),
        ({"centred": "x = x - 3.8125", "size": "pass"}, ["centred", "size", "spread"]),
    ],
)
def test_each_answer_is_marked_on_its_own_merits(graded, answers, wrong):
    outcome = graded(**answers)
    assert lost(outcome) == wrong
    assert "model_secret" not in shown(outcome) or "centred" not in answers


def test_the_wrong_line_is_found_behind_an_earlier_slip(graded):
    outcome = graded(centred="x = x * 2", size="size = norm(x)\n\nspread = size * 2")
    assert (lost(outcome), verdict(outcome, "spread").line) == (["centred", "spread"], 3)


def test_a_person_sees_an_answer_that_is_right_on_the_notebooks_data_alone(graded):
    assert graded(centred="x = x - 3.8125").review == [
        "centred is right on the notebook's data, and not on others."
    ]
