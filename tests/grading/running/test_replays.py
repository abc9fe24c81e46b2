"""A replay, from the grader's kernel to the feedback page."""

import pytest

from perclib.gradebook.marks import Mark
from perclib.report.replays import AS_HANDED_IN, replay_of
from tests.grading.running.course import SECRET, job, verdict


@pytest.fixture(scope="module")
def outcome(runner):
    double = "\n\ndef double(x, seen=[]):\n    seen.insert(0, x)\n    mine = 7 * x\n    return mine"
    quadruple = "def quadruple(x):\n    twice = double(x)\n    return twice + 1"
    return runner.run(job(double=double, quadruple=quadruple))


def page(outcome, name, cell=None):
    test = next(test for test in outcome.tests if test.name == name)
    cells = {each.metadata.nbgrader.grade_id: each for each in outcome.notebook.cells}
    mark = Mark("n", test.cell, name, False, 0, 1, verdict=test.verdict, answer=test.answer)
    return replay_of(cell or cells[test.cell], mark)


def test_it_shows_the_students_lines_by_the_editors_numbers_and_no_hidden_case(outcome):
    shown = page(outcome, "double")
    assert "mine = 7 * x" in shown
    assert "> 6  </code>" in shown
    assert "seen = [" in shown
    assert str(SECRET) not in shown


def test_it_is_of_the_code_as_handed_in_where_a_model_answer_was_substituted(outcome):
    assert verdict(outcome, "quadruple").evidence.got.startswith("3 ")
    shown = page(outcome, "quadruple")
    assert "twice = 7" in shown
    assert AS_HANDED_IN in shown
    assert "model_secret" not in shown


def test_the_gradebook_is_not_given_it(outcome):
    assert "twice = 7" not in repr(outcome.tests)


@pytest.mark.parametrize("stored", ["", "[" * 9999, '{"about": 1}', 5])
def test_one_that_cannot_be_read_is_left_out(outcome, stored):
    assert page(outcome, "double", {"outputs": [{"metadata": {"replay": stored}}]}) == ""
