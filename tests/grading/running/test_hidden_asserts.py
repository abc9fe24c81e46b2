"""An instructor's own hidden asserts give marks, and nothing else, to the student."""

import pytest
from nbformat import v4

from tests.grading.running.course import (
    LESSON,
    SECRET,
    answer,
    asserts,
    job,
    lost,
    printed,
    shown,
)


def hiding(name, visible, hidden):
    return asserts(name, f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS", 2)


HIDING = v4.new_notebook(
    cells=[
        answer("half"),
        hiding("first", "assert half(4) == 2", f"big = {SECRET}\nassert half(big) == big / 2"),
        hiding("second", "assert half(1) == 0.5", "assert half(-big) < 0\n1.5"),
        asserts("third", "assert half(big)"),
        *LESSON.cells[1:5],
    ]
)
RECORDS = """
    seen = []
    def half(x):
        print(x)
        seen.append(x)
        with open("seen.txt", "a") as file:
            print(x, file=file)
        return x / 2
"""


def test_a_later_test_has_what_a_hidden_part_defined(runner):
    outcome = runner.run(job(HIDING))
    assert [test.score for test in outcome.tests] == [2, 1.5, 1, 1, 1]
    assert "Error" not in shown(outcome)


@pytest.mark.parametrize(
    "teller", ["print(seen)", "print(open('seen.txt').read())", "print(In, globals())"]
)
def test_no_output_shows_their_inputs(runner, teller):
    outcome = runner.run(job(HIDING, half=RECORDS, last=[teller]))
    assert outcome.tests[0].score == 2
    assert printed(outcome, 1) == "4"
    assert "4" in printed(outcome)
    assert str(SECRET) not in shown(outcome)


def test_no_diagnosis_shows_their_inputs(runner):
    tells = {"quadruple": "def quadruple(x): return max(seen) + 0 * double(1)"}
    outcome = runner.run(job(HIDING, half=RECORDS, double="def double(x): return seen", **tells))
    assert lost(outcome) == ["second", "double", "quadruple"]
    assert str(SECRET) not in shown(outcome)


def test_the_marker_sees_which_failed_and_an_error_has_no_name_of_the_students(runner):
    half = (
        "def half(x):\n    if x > 9: raise type(f'N{x}Error', (Exception,), {})(x)\n    return x/2"
    )
    outcome = runner.run(job(HIDING, half=half))
    (error,) = outcome.notebook.cells[1].outputs
    assert (outcome.tests[0].score, error.ename, error.evalue) == (0, "Exception", "")
    assert error.traceback[0] == "----> 4 assert half(big) == big / 2"
