"""What an exercise declares about the names that an answer uses."""

from dataclasses import replace

import pytest
from nbformat import v4

from perclib.exercises.catalogue import Catalogue
from perclib.grading.partial_credit import PartialCredit
from perclib.grading.running.runner import Runner
from tests.grading.running.course import CATALOGUE, LESSON, cell, job, lost

IMPORT = "from sklearn.linear_model import LinearRegression as Fit"
FITTED = "def double(x):\n    return Fit().fit([[0], [1]], [0, 2]).coef_[0].round() * x"
COMPARISON = cell("comparison", f"{IMPORT}\nFit().fit([[0], [1]], [0, 2]);", locked=True)
COMPARING = v4.new_notebook(cells=[COMPARISON, *LESSON.cells])


@pytest.fixture(scope="module")
def runner():
    exercises = [replace(each, forbidden=["sklearn.linear_model"]) for each in CATALOGUE.values()]
    triples = replace(exercises[0].mistakes[0], review_if_uses={"multiply": "may be a version."})
    exercises[0] = replace(exercises[0], mistakes=[triples])
    with Runner([COMPARING], Catalogue(exercises)) as started:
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
    ],
    ids=["imported by the lesson", "in a helper module", "for a value"],
)
def test_an_answer_that_uses_it_is_reviewed(runner, handed_in):
    outcome = runner.run(handed_in)
    assert lost(outcome) == []
    assert "sklearn.linear_model" in outcome.review[0]


def test_with_partial_credit_a_forbidden_call_earns_nothing(runner):
    outcome = runner.run(replace(job(COMPARING, double=FITTED), partial_credit=PartialCredit(True)))
    assert outcome.tests[0].score == 0
    assert "asks you to do without" in outcome.tests[0].verdict.message


@pytest.mark.parametrize(
    ("body", "reviewed"),
    [("np.multiply(3, x)", True), ("3 * x  # np.multiply", False), ("np.multiply(4, x)", False)],
)
def test_a_mistake_is_reviewed_only_where_the_answer_uses_the_name(runner, body, reviewed):
    outcome = runner.run(job(double=f"def double(x):\n    return {body}"))
    assert outcome.review == ["double may be a version."] * reviewed
