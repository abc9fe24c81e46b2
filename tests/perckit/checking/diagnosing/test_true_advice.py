"""Advice blames only the student's own lines, and says no more than is so."""

from dataclasses import replace

import numpy as np
import pytest

from perckit.checking.editing.search import find_repair
from perckit.checking.judging.attempt import unreadable, with_attempt, with_possible_mistakes
from perckit.checking.judging.judge import judge
from perckit.checking.judging.verdict import Verdict
from perckit.checking.running.sources import run_as_cell
from perckit.checking.tutor import examine
from perclib.exercises import Case, Exercise, Mistake
from perclib.exercises.catalogue import Catalogue

TOTAL = """\
def total(x, rate):
    found = 0.0
    for a in x:
        if a > 0:
            found += rate * a
            found += 1
    return round(found, 3)"""
STUB = """\
def total(x, rate):
    found = 0.0
    raise NotImplementedError()
    return round(found, 3)"""
ROWS = [[3.0], [-1.0, 2], [0.5, 4, -2, 1]]
CATALOGUE = Catalogue(
    [
        Exercise(
            name="total",
            correct=[TOTAL],
            cases=[Case("Some numbers", "total(x, rate=0.5)", x=x) for x in ROWS],
            mistakes=[
                Mistake("no-rate", "You do not use `rate`.", {"rate * a": "a"}),
                Mistake("no-count", "You never count.", {"found += 1": "pass"}),
                Mistake("none-taken", "Your `if` never holds.", {"a > 0": "a > 9"}),
                Mistake(
                    "no-filter",
                    "You take all.",
                    {"a > 0": "a > -9"},
                    also=[{"a > 0": "a > -9", "+= 1": "-= 1"}],
                ),
            ],
            stub=STUB,
        ),
        Exercise(
            name="halves",
            correct=["def halves(x): return one() * x / 2"],
            setup="import numpy as np\ndef one(): return 1",
            cases=[Case("Some numbers", "halves(x)", x=np.array(x)) for x in ROWS],
        ),
        Exercise(
            name="positive",
            correct=["def positive(x): return np.sign(x) > 0"],
            cases=[Case("Some numbers", "positive(x)", x=np.array(x)) for x in ROWS],
        ),
    ]
)
KEYS = {name: CATALOGUE.key(name) for name in CATALOGUE}


def verdict(source, name="total", key=None):
    key = with_possible_mistakes(key or KEYS[name], source)
    run_as_cell(source, namespace := {"np": np})
    return examine(key, KEYS, namespace, seconds=0.3)


def test_a_supplied_line_is_never_blamed():
    source = TOTAL.replace("    for a", "    found += 1\n    for a")
    assert verdict(source).line == 3
    assert verdict(source, key=replace(KEYS["total"], stub="")).line == 2
    stopped = verdict(TOTAL.replace("    return", "    found = [found]\n    return"))
    assert "That line was given to you" in stopped.message
    assert stopped.line == 7
    assert unreadable(KEYS["total"], TOTAL.replace("found += 1", "if a:")).line == 6


def test_a_supplied_function_is_never_blamed():
    found = verdict("def one(): return 0 + 1\ndef halves(x): return one() * x", "halves")
    assert found.line == 2


def test_a_mistake_is_not_claimed_of_code_that_lacks_it():
    assert verdict(TOTAL.replace("rate * a", "a")).mistake == "no-rate"
    found = verdict(TOTAL.replace("rate * a", "rate * a / rate"))
    assert (found.mistake, found.line) == (None, 5)


def test_a_stray_jump_is_the_fault_and_not_the_lines_that_it_skips():
    found = verdict(TOTAL.replace("found += 1", "continue\n            found += 1"))
    assert (found.mistake, found.source) == (None, "continue")
    assert "keeps from ever running" in found.message
    assert verdict(TOTAL.replace("+= 1", "+= 1\n            break")).source == "break"


@pytest.mark.parametrize(("divisor", "aspect"), [("2", "COMPARISON"), ("0", "NUMBERS")])
def test_an_edit_that_divides_by_zero_is_no_repair(divisor, aspect):
    run_as_cell(f"def positive(x): return x / {divisor} < 0", namespace := {})
    assert find_repair(KEYS["positive"], namespace).aspect.name == aspect


def test_the_case_that_is_shown_has_the_fault_that_is_named():
    endless = verdict(
        "def total(x, rate):\n    while len(x) == 2:\n        x.sort()\n    return x[0] ** x[0]"
    )
    assert (endless.mistake, endless.evidence.got) == ("never-ends", "nothing: it was stopped")
    two = verdict(TOTAL.replace("a > 0", "a != 0").replace("+= 1", "+= 2"))
    assert (two.line, two.edits) == (4, 2)
    assert "-1.0" in two.evidence.code


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return (x / 2)[:, None]", "their shape is not"),
        ("return dict(zip('abcd', x / 2))", "as a dict"),
        ("return str((x / 2).tolist())", "as text"),
        ("print(x / 2)", "printed or returned"),
    ],
)
def test_right_values_in_a_wrong_form_hear_of_the_form(body, words):
    found = verdict(f"def halves(x):\n    {body}", "halves")
    assert (words in found.message, found.edits) == (True, 1)


def test_wrong_values_are_not_called_right():
    assert "are right" not in verdict("def halves(x): return (x / 3)[:, None]", "halves").message


def test_two_slips_in_one_expression_are_found():
    run_as_cell("def halves(x): return x - 3", namespace := {})
    assert len(find_repair(KEYS["halves"], namespace, several=True).numbers) == 2


def test_code_that_an_edit_could_leave_waiting_for_ever_is_not_searched():
    body = "q = Queue(); q.put(x); return q.get_nowait() / 3"
    run_as_cell(f"from queue import Queue\ndef halves(x): {body}", namespace := {})
    assert find_repair(KEYS["halves"], namespace) is None


def test_a_constant_hears_of_no_mistake_that_needs_the_parameters():
    assert verdict(TOTAL.replace("a > 0", "a > 9")).mistake == "none-taken"
    assert verdict("def total(x, rate):\n    return 0.0").mistake is None


def test_a_known_mistake_with_a_second_slip_hears_that_there_is_more():
    one = TOTAL.replace("a > 0", "a > -9")
    assert "second" not in verdict(one).message
    two = verdict(one.replace("+= 1", "-= 1"))
    assert (two.mistake, "a second change" in two.message) == ("no-filter", True)


@pytest.mark.parametrize(
    ("body", "words", "not_said"),
    [
        ("return divide(x, 2)", "One change on line 2 would", "more"),
        ("return numpy.divide(x, 2)", "One change on line 2 would", "more"),
        ("return half(x) * 2", "there may be more", "change"),
        ("return (x / 2).copy", "not called", ".shape"),
        ("return 'half'", "form of the result", "shape"),
        ("print(x * 2)", "a second change", "may be"),
        ("print(np.exp(x) ** x + 7)", "more", "would make"),
    ],
)
def test_the_advice_fits_the_slip(body, words, not_said):
    said = verdict(f"def halves(x):\n    {body}", "halves").message
    assert (words in said, not_said in said) == (True, False)


@pytest.mark.parametrize("line", ["x / 2", "print(x / 2)", "reslt = x / 2"])
def test_a_result_that_a_supplied_line_needs_is_not_called_misspelt(line):
    key = replace(KEYS["halves"], stub="def halves(x):\n    return result")
    found = verdict(f"def halves(x):\n    {line}\n    return result", key=key)
    assert ("needs `result`" in found.message, "spelling" in found.message) == (True, False)
    assert (found.line, found.one_edit) == (2, True)


def test_pythons_own_question_ends_the_sentence():
    assert unreadable(KEYS["total"], "found = [x rate]").message.endswith("forgot a comma?")


def stopped_at(line, first=None):
    """The verdict if the first case is right, or gives `first`, and the rest are stopped."""
    key = replace(KEYS["total"], stub=f"{STUB}\n    for a in x:")
    stopped = {"endless": True, "where": "total, line 3", "line": line}
    return judge(key, [first or key.cases[0].expected, stopped, stopped])


def test_slow_code_hears_that_it_is_slow_and_of_no_supplied_line():
    slow = stopped_at("for a in x:")
    assert ("slow" in slow.message, "loop" in slow.message) == (True, False)
    assert (slow.line, slow.evidence.line) == (None, "")
    assert "whether the loop can ever end" in stopped_at("while x:").message


def test_a_case_that_finished_wrong_is_shown_though_a_later_one_is_too_slow():
    found = stopped_at("for a in x:", first={"value": 7})
    assert (found.evidence.got, "too slow on another" in found.message) == ("7", True)


def test_an_untouched_gap_is_not_attempted_though_a_supplied_line_fails_on_it():
    stub = "a, b = w\nfound = ..."
    key = replace(KEYS["total"], defines=["found"], stub=stub)
    blank, error = Verdict("total", "not-attempted"), ("TypeError", "cannot unpack")
    assert with_attempt(key, blank, stub, error) == blank
    assert "stopped with an error" in with_attempt(key, blank, f"c, d = 1\n{stub}", error).message
