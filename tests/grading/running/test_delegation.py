"""Handing the work to scikit-learn keeps its marks, and is sent for review."""

import pytest
from nbformat import v4

from perclib.grading.running.runner import Runner
from tests.grading.running.course import CATALOGUE, LESSON, PLAIN, cell, job, lost

IMPORT = "from sklearn.linear_model import LinearRegression as Fit"
FITTED = "def double(x):\n    return Fit().fit([[0], [1]], [0, 2]).coef_[0].round() * x"
COMPARISON = cell("comparison", f"{IMPORT}\nFit().fit([[0], [1]], [0, 2]);", locked=True)
COMPARING = v4.new_notebook(cells=[COMPARISON, *LESSON.cells])


@pytest.fixture(scope="module")
def runner():
    with Runner([COMPARING, PLAIN], CATALOGUE) as started:
        yield started


def test_comparing_with_it_in_a_locked_or_scratch_cell_is_fine(runner):
    outcome = runner.run(job(COMPARING, first=[COMPARISON.source]))
    assert (lost(outcome), outcome.review) == ([], [])


@pytest.mark.parametrize(
    "handed_in",
    [
        job(COMPARING, double=FITTED),
        job(double="from aid import double", files={"aid.py": f"{IMPORT}\n{FITTED}".encode()}),
        job(by_hand=f"{IMPORT}\nby_hand = Fit().fit([[0], [1]], [0, 0.375]).coef_[0]"),
        job(PLAIN, first=[IMPORT], double=FITTED),
    ],
    ids=["imported by the lesson", "in a helper module", "for a value", "under plain asserts"],
)
def test_an_answer_that_uses_it_is_reviewed(runner, handed_in):
    outcome = runner.run(handed_in)
    assert lost(outcome) == []
    assert "sklearn.linear_model" in outcome.review[0]
