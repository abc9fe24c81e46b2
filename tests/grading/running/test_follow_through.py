"""A mistake costs only its own exercise, and the model answer stays out of sight."""

import pytest
from nbformat import v4

from tests.grading.running.course import LESSON, MODEL, confined, job, lost, printed, shown, verdict

TRIPLES = "def double(x):\n    return 3 * x"


@pytest.mark.parametrize("double", [TRIPLES, "", "def double(x:", "double = None"])
def test_later_functions_and_values_are_marked_on_their_own_merits(runner, double):
    assert lost(runner.run(job(double=double))) == ["double"]


def test_a_wrong_answer_defined_again_further_down_is_replaced_again(runner):
    quadruple = f"{TRIPLES}\n{MODEL['quadruple']}"
    assert lost(runner.run(job(double=TRIPLES, quadruple=quadruple))) == ["double"]


def test_an_answer_that_works_with_the_students_own_wrong_function_counts(runner):
    outcome = runner.run(job(double=TRIPLES, quadruple="def quadruple(x): return double(x) + x"))
    assert "quadruple" not in lost(outcome)


@pytest.mark.parametrize(
    ("old", "new", "wrong"),
    [
        ("self.slope * x", "-self.slope * x", "Line.score"),
        ("def score", "def scare", "Line.score"),
        (">= 0", "<= 0", "Line.sign"),
    ],
)
def test_methods_and_subclasses_in_one_cell_are_marked_apart(runner, old, new, wrong):
    assert lost(runner.run(job(classes=MODEL["classes"].replace(old, new)))) == [wrong]


def test_lending_one_method_lends_no_other(runner):
    outcome = runner.run(job(classes="class Line:\n    slope = 3\nclass Steep(Line): pass"))
    assert lost(outcome) == ["Line.score", "Line.sign", "Steep.rise"]
    assert lost(runner.run(job(classes=""))) == lost(outcome)


def test_no_exercise_profits_from_its_own_model_answer(runner):
    circular = "def double(x):\n    return quadruple(x) // 2"
    assert "double" in lost(
        runner.run(job(v4.new_notebook(cells=LESSON.cells[:5]), double=circular))
    )


def test_a_later_answer_does_not_pay_for_the_style_of_an_earlier_right_one(runner):
    double = "def double(x):\n    return np.float32(2 * x)"
    quadruple = "def quadruple(x):\n    return double(x) << 1"
    outcome = runner.run(job(double=double, quadruple=quadruple))
    assert lost(outcome) == []
    assert "quadruple is right with the model answers to earlier exercises." in outcome.notes
    assert "quadruple" in lost(runner.run(job(double=double, quadruple=f"{quadruple} << 1")))


def test_a_wrong_answer_in_the_students_own_module_is_replaced_there(runner):
    files = {"mine.py": f"{TRIPLES}\n{MODEL['quadruple']}".encode()}
    imports = {name: f"from mine import {name}" for name in ("double", "quadruple")}
    assert lost(runner.run(job(files=files, **imports))) == ["double"]


@confined
def test_a_model_answer_cannot_be_printed_into_feedback(runner):
    spy = """
        def quadruple(x):
            raise ValueError(double.__code__.co_varnames)
    """
    last = ["print(double.__code__.co_varnames, by_hand)"]
    outcome = runner.run(job(double=TRIPLES, quadruple=spy, by_hand="by_hand = 1", last=last))
    assert printed(outcome) == "('x',) 1"
    assert verdict(outcome, "quadruple").evidence.got.startswith("ValueError")
    assert "model_secret" not in shown(outcome)
    assert "0.375" not in shown(outcome)
