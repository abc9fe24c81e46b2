"""The line and the behaviour, for exercises that list no mistake at all."""

import random

import numpy as np
import pytest

from perckit.checking.diagnosing.behaviour import behaviour_at_step
from perckit.checking.expectations.key import KeyCase
from perckit.checking.output.render import verdict_bundle
from perckit.checking.running.sources import run_as_cell
from perckit.checking.tutor import examine
from perclib.exercises import Case, Exercise, at_least, same_groups
from perclib.exercises.catalogue import Catalogue

FIT = """\
def fit(x, y, rate):
    slope, level = 0.0, 0.0
    for a, b in zip(x, y):
        if slope * a + level < b:
            slope += rate * a
            level += rate
    return slope, level"""
DATA = [([1.0, 2], [3.0, 9]), ([3.0, -1, 2], [1.0, 5, 7]), ([2.0], [4.0]), ([1.0, 2], [0.0, 4])]
DATA.append(([1.0], [0.001]))  # all but a tie
MATRICES = [[[1, 2]], [[-1, -3]], [[2, -5], [1, 3]], [[1, 0], [2, -7], [0, 4]]]
TWO_TIES = (
    *("if slope * a + level < b", "guess = slope * a + level\n        if guess <= b"),
    *("            level +=", "        if guess <= b:\n            level +="),
)
CATALOGUE = Catalogue(
    [
        Exercise(
            name="fit",
            correct=[FIT],
            cases=[Case("Some points", "fit(x, y, rate=0.5)", x=x, y=y) for x, y in DATA],
            parts=["the slope", "the level"],
            forbidden=["statistics", "numpy.polyfit", "sorted"],
        ),
        Exercise(
            name="totals",
            correct=["def totals(X): return X.sum(axis=1)"],
            cases=[Case("Some rows", "totals(X)", X=np.array(rows)) for rows in MATRICES],
        ),
        Exercise(
            name="split",
            correct=["def split(x): return [int(v > 0) for v in x]"],
            cases=[Case("Signs", "split([3, -1, 2])", same_groups())],
        ),
        Exercise(
            name="draw",
            correct=["def draw(n): return np.random.rand(n)"],
            cases=[Case("Many", "draw(500)", at_least(0.4, of="result.mean()"))],
        ),
    ]
)
KEYS = {name: CATALOGUE.key(name) for name in CATALOGUE}


def verdict(source, name="fit", **variables):
    namespace = {"np": np, "__name__": "__main__", **variables}
    run_as_cell(source, namespace)
    return examine(KEYS[name], KEYS, namespace)


def changed(*edits):
    source = FIT
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        source = source.replace(old, new)
    return source


@pytest.mark.parametrize(
    ("old", "new", "line", "aspect"),
    [
        ("< b", "> b", 4, "the comparison"),
        ("rate * a", "a", 5, "the arithmetic"),
        ("level += rate", "level += a", 6, "the names"),
        ("    return", "        return", 7, "indented"),
        ("return slope, level", "return level, slope", 7, ""),
        ("slope += ", "slop += ", 5, "the names"),
    ],
)
def test_one_slip_is_pointed_at_and_not_given_away(old, new, line, aspect):
    found = verdict(changed(old, new))
    assert (found.line, found.one_edit) == (line, True)
    assert f"One change on line {line} would make every case pass." in found.diagnosis
    assert aspect in found.diagnosis
    assert found.source == changed(old, new).splitlines()[line - 1].strip()
    assert old.strip() not in found.message
    assert found.source in verdict_bundle(found)["text/plain"]


@pytest.mark.parametrize("body", ["pass", "return ...", "return x, y", "return 0, 0", "print(x)"])
def test_a_stub_gets_no_line_to_build_on(body):
    assert not verdict(f"def fit(x, y, rate):\n    {body}").one_edit


def test_the_search_leaves_variables_and_random_state_alone():
    calls = []
    source = changed(
        "< b", "> b", "    slope, level =", "    calls.append(np.random.rand())\n    slope, level ="
    )
    states = random.getstate(), np.random.get_state()[1].tolist()
    namespace = {"np": np, "calls": calls}
    run_as_cell(source, namespace)
    code = namespace["fit"].__code__
    assert examine(KEYS["fit"], KEYS, namespace).one_edit
    assert len(calls) <= len(DATA) + 1  # the check's own calls, and none of the search's
    assert namespace["fit"].__code__ is code
    assert (random.getstate(), np.random.get_state()[1].tolist()) == states


@pytest.mark.parametrize(
    ("source", "finding"),
    [
        (changed("0.0, 0.0", "np.random.rand(), np.random.rand()"), "change from run to run"),
        (changed("return slope, level", "return 7 * slope, 7 * level"), "one factor"),
        (changed("rate * a", "a", "+= rate", "+= 1"), "`rate` has no effect"),
        (changed("return slope, level", "return slope, level**2 + 3"), "wrong only in the level"),
        (
            changed("    for a", "    x.reverse(), x.append(1)\n    x[0] *= 3\n    for a"),
            "changes its input `x`",
        ),
        (
            changed(*TWO_TIES),
            "only on a tie",
        ),
    ],
)
def test_with_no_one_edit_the_results_speak(source, finding):
    found = verdict(source)
    assert not found.one_edit
    assert finding in found.finding
    assert found.diagnosis == found.message != ""


@pytest.mark.parametrize(
    ("edits", "line"),
    [
        (("< b", "> b", "level += rate", "level -= rate"), 4),
        (("rate * a", "rate / a", "return slope, level", "return slope, 2 * level"), 5),
    ],
)
def test_of_two_slips_the_first_is_pointed_at(edits, line):
    found = verdict(changed(*edits))
    assert found.line == line
    assert f"One change on line {found.line} and a second change would" in found.diagnosis
    assert not found.one_edit
    assert found.source in verdict_bundle(found)["text/plain"]


@pytest.mark.parametrize(
    ("result", "finding"),
    [
        ("1 / (1 + np.exp(-X.sum(axis=1).cumprod()))", "every number is between 0 and 1"),
        ("np.linalg.norm(X, axis=1)", "every number is zero or more"),
        ("np.full(len(X), np.einsum('ij->', X))", "right on a single row"),
        # Negating X changes nothing here, yet X has an effect.
        ("-np.linalg.norm(X, axis=1) - 9", "too small"),
    ],
)
def test_results_speak_of_their_range_and_of_rows(result, finding):
    assert finding in verdict(f"def totals(X):\n    return {result}", "totals").finding


def test_a_step_whose_numbers_are_all_but_zero_is_off_by_a_factor():
    step = KeyCase("One step", "fit()", {"value": [0.0, 1.0]})
    assert "1e-12 times" in behaviour_at_step(KEYS["fit"], step, {"value": [1e-10, 1e-12]}).sentence


def test_where_nothing_is_known_nothing_is_said():
    found = verdict(
        "def fit(x, y, rate):\n    return sum(x) * rate - y[0], x[0] ** 3 - sum(y) / rate"
    )
    assert (found.status, found.diagnosis, found.line) == ("wrong", None, None)


def test_an_endless_loop_is_placed_in_the_loop_and_not_in_what_it_calls(no_search):
    source = "def step(a):\n    return a + 0\n"
    source += "def fit(x, y, rate):\n    while True:\n        rate = step(rate)"
    namespace = {}
    run_as_cell(source, namespace)
    shown = examine(KEYS["fit"], KEYS, namespace, seconds=0.2).evidence
    assert (shown.where, shown.line) == ("fit, line 4", "while True:")


@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("statistics.mean(x)", "statistics"),
        ("np.polyfit(x, y, 1)", "numpy.polyfit"),
        ("sorted(x)", "sorted"),
    ],
)
def test_a_forbidden_call_fails_the_check(call, name):
    found = verdict("import statistics\n" + changed("    for a", f"    {call}\n    for a"))
    assert found.status == "wrong"
    assert f"uses `{name}`" in found.message


def test_what_a_library_calls_for_itself_is_not_held_against_the_student():
    source = "import json\n" + changed(
        "    for a", "    json.dumps({1: 2}, sort_keys=True, indent=1)\n    for a"
    )
    assert verdict(source).status == "right"


@pytest.mark.parametrize(
    ("name", "source", "status"),
    [
        ("split", "def split(x): return ['a' if v > 0 else 'b' for v in x]", "right"),
        ("split", "def split(x): return [0, 0, 1]", "wrong"),
        ("draw", "def draw(n): return np.random.default_rng().uniform(size=n)", "right"),
        ("draw", "def draw(n): return np.zeros(n)", "wrong"),
    ],
)
def test_a_rule_says_what_counts_as_right(name, source, status):
    assert verdict(source, name).status == status
