"""A slip keeps a share of its marks, and the grader says where it is."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import pytest

from perclib.grading.partial_credit import PartialCredit
from perclib.sandbox.kernel_client import Kernel, Reply
from perclib.sandbox.limits import Trouble
from tests.grading.running.course import SECRET, job, shown

SLIP = "\n# Twice.\ndef double(x):\n    y = x + x\n    return y + 1"


def results(runner, credit=True, one_edit_only=False, **answers):
    outcome = runner.run(
        replace(job(**answers), partial_credit=PartialCredit(credit, 0.6, one_edit_only))
    )
    assert str(SECRET) not in shown(outcome)
    return {test.name: test for test in outcome.tests}


def test_one_edit_earns_the_courses_share_and_names_its_line_in_the_cell(runner):
    double = results(runner, double=SLIP)["double"]
    assert (double.score, double.verdict.line, double.verdict.source) == (0.6, 5, "return y + 1")
    assert "60%" in double.credit
    assert "One change on line 5" in double.verdict.diagnosis


def test_two_edits_earn_less_and_get_a_line(runner):
    double = results(runner, double=SLIP.replace("x + x", "3 * x"))["double"]
    assert (double.score, double.verdict.one_edit) == (0.45, False)
    assert (
        double.credit
        == "This answer earns 45% of the marks, since 2 small changes would make it right."
    )
    assert double.verdict.line == 4
    assert f"on line {double.verdict.line} and a second change" in double.verdict.diagnosis


def test_half_an_answer_is_told_which_line_earned_its_credit(runner):
    half = "def quadruple(x):\n    twice = double(x)\n    raise NotImplementedError()"
    found = results(runner, quadruple=half)["quadruple"]
    assert found.score == 0.3
    assert found.credit.endswith("about half of the parts of a right answer (see line 2).")
    assert results(runner, one_edit_only=True, quadruple=half)["quadruple"].score == 0


def test_a_typo_is_one_more_edit_in_any_style(runner):
    right = "def double(x)\n    return x << 1"
    found = results(
        runner, double=right, quadruple="def quadruple(x):\n    return double(double(x) - 1"
    )
    assert [found[name].score for name in ("double", "quadruple")] == [0.6, 0.45]


def test_the_same_work_gets_the_same_mark_when_all_run_at_once(runner):
    work = SLIP.replace("x + x", "3 * x")
    with ThreadPoolExecutor(3) as threads:
        found = threads.map(lambda _: results(runner, double=work)["double"], range(3))
    assert len({(each.score, each.credit, each.verdict) for each in found}) == 1


@pytest.mark.parametrize(
    ("source", "is_in_doubt"),
    [
        ("def double(x):\n    return x << 2", True),
        ("def double(x)\n    return x << 2", True),  # searched with its typo mended
        ("def double(x):\n    return 2 * x + 1", False),  # has all that a repair could earn
    ],
)
def test_a_mark_that_a_time_limit_may_have_lowered_is_reviewed(
    runner, monkeypatch, source, is_in_doubt
):
    def ask(kernel, do, arguments, original=Kernel.ask, **options):
        assert not options.get("timed_out")  # a long search is no endless loop of the student's
        late = Reply(trouble=Trouble.CELL_TIME, stuck_in="double")
        return late if do == "search" else original(kernel, do, arguments, **options)

    monkeypatch.setattr(Kernel, "ask", ask)
    review = runner.run(replace(job(double=source), partial_credit=PartialCredit())).review
    doubt = "double may earn more: a limit cut short the search for its slip."
    assert review == [doubt] * is_in_doubt


def test_a_course_that_turns_it_off_gives_all_or_nothing(runner):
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


def test_one_more_slip_never_raises_the_mark_of_a_repair(runner):
    code = "def double(x):\n    half = x / 2\n    whole = half + half\n    return whole * 2"
    slips = [("x / 2", "x / 3"), ("half + half", "half * half"), ("whole * 2", "whole * 5")]
    Random(0).shuffle(slips)
    scores = [
        results(runner, double=(code := code.replace(*slip)))["double"].score for slip in slips
    ]
    assert scores == sorted(scores, reverse=True)
    assert scores[0] == 0.6 > scores[-1]
