"""A slip keeps a share of its marks, and the grader says where it is."""

from dataclasses import replace

import pytest

from perclib.grading.partial_credit import PartialCredit
from tests.grading.running.course import SECRET, job, shown

SLIP = "\n# Twice.\ndef double(x):\n    y = x + x\n    return y + 1"


def results(runner, credit=True, **answers):
    outcome = runner.run(replace(job(**answers), partial_credit=PartialCredit(credit, 0.6)))
    assert str(SECRET) not in shown(outcome)
    return {test.name: test for test in outcome.tests}


def test_one_edit_earns_the_courses_share_and_names_its_line_in_the_cell(runner):
    double = results(runner, double=SLIP)["double"]
    assert (double.score, double.verdict.line, double.verdict.source) == (0.6, 5, "return y + 1")
    assert "60%" in double.credit
    assert "One change on line 5" in double.verdict.diagnosis


def test_two_edits_earn_nothing_but_get_a_line(runner):
    double = results(runner, double=SLIP.replace("x + x", "x - x"))["double"]
    assert (double.score, double.verdict.one_edit) == (0, False)
    assert double.verdict.line in (4, 5)
    assert f"on line {double.verdict.line} and a second change" in double.verdict.diagnosis


def test_a_course_that_has_not_turned_it_on_keeps_its_marks(runner):
    double = results(runner, credit=False, double=SLIP)["double"]
    assert (double.score, double.verdict.line, double.credit) == (0, 5, "")


@pytest.mark.parametrize(
    "body",
    [
        "raise NotImplementedError()",
        "pass",
        "return {1: 2, -3: -6}.get(x, 0)",
        "return {1: 2, -3: -5}.get(x, 0)",  # one edit from passing the public cases
    ],
)
def test_blank_and_memorised_answers_earn_nothing(runner, body):
    double = results(runner, double=f"def double(x):\n    {body}")["double"]
    assert (double.score, double.verdict.one_edit) == (0, False)


def test_a_later_slip_is_found_with_the_earlier_exercise_put_right(runner):
    quadruple = "def quadruple(x):\n    return double(double(x)) - 1"
    found = results(runner, double="def double(x):\n    return x ** 3", quadruple=quadruple)
    verdict = found["quadruple"].verdict
    assert (found["quadruple"].score, verdict.line) == (0.6, 2)
    assert verdict.evidence.got == "3 (with the earlier exercises put right)"


@pytest.mark.parametrize(
    ("source", "words", "line"),
    [
        ("def double(x):\n    return 2 * (x", "Python cannot read your answer", 2),
        ("def double(x)\n    return 2 * x", "Python cannot read your answer", 1),
        ("double = twice", "NameError", None),
    ],
)
def test_an_answer_whose_cell_fails_was_attempted(runner, source, words, line):
    verdict = results(runner, double=source)["double"].verdict
    assert (verdict.status, verdict.line) == ("wrong", line)
    assert words in verdict.message
