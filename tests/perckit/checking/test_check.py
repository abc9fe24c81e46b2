"""What a student sees, for an exercise that needs an earlier one."""

import os
import traceback
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perckit.checking.expectations.key import dumps
from perckit.checking.judging.judge import judge
from perckit.checking.output.render import verdict_bundle
from perckit.checking.results.compare import agree
from perckit.checking.results.values import as_value
from perckit.checking.running.observe import observe
from perckit.checking.tutor import NotYet, examine
from perclib.exercises import Case, Exercise, Mistake
from perclib.exercises.catalogue import Catalogue

DOUBLE = "def double(x):\n    return 2 * x"
GROW = "def grow(x, n):\n    for _ in range(n):\n        x = double(x)\n    return x"
CATALOGUE = Catalogue(
    [
        Exercise(
            name="double",
            correct=[DOUBLE],
            cases=[Case("Two", "double(x)", x=np.array([2])), Case("Three", "double(3)")],
            hidden=[Case("Secret", "double(41)")],
            mistakes=[Mistake("squares", "Think of <b>twice</b>.", {"2 * x": "x * x"})],
            hints=["First nudge.", "Second nudge."],
        ),
        Exercise(
            name="grow",
            correct=[GROW],
            needs=["double"],
            cases=[Case("Five times", "grow(3, 5)")],
            steps=[Case(f"Step {n}", f"grow(3, {n})") for n in range(1, 6)],
        ),
        Exercise(name="guess", correct=["guess = 0.4242"], cases=[Case("It", "guess")], decimals=3),
    ]
)
KEYS = {name: CATALOGUE.key(name) for name in CATALOGUE}


def verdict(name, source, seconds=4.0):
    namespace = {"np": np}
    exec(source, namespace)
    return examine(KEYS[name], KEYS, namespace, seconds)


@pytest.mark.parametrize(
    ("body", "status", "mistake"),
    [
        ("return x + x", "right", None),
        ("print('hm'); x *= 2; return np.asarray(x).tolist()", "right", None),
        ("raise NotImplementedError()", "not-attempted", None),
        ("return ...", "not-attempted", None),
        ("return x ** 2", "wrong", "squares"),
        ("return x ** 2 if np.ndim(x) else 10", "wrong", None),
        ("print(2 * x)", "wrong", "prints-instead"),
        ("2 * x", "wrong", "returns-none"),
        ("return [2 * x]", "wrong", "wrong-shape"),
        ("return 6 if np.ndim(x) == 0 else [4, 4]", "wrong", None),
        (
            "from fractions import Fraction as F; return [F(4)] if np.ndim(x) else F(6)",
            "right",
            None,
        ),
        ("exit()", "wrong", None),
        ("return type('Yes', (), {'__eq__': lambda a, b: True})()", "wrong", "wrong-shape"),
    ],
)
def test_three_states_and_a_name_only_for_a_full_match(body, status, mistake):
    found = verdict("double", f"from sys import exit\ndef double(x):\n    {body}")
    assert (found.status, found.mistake) == (status, mistake)


def test_the_smallest_failing_call_is_shown():
    text = verdict_bundle(verdict("double", "double = lambda x: x * x"))["text/plain"]
    assert "not yet (1 of 2 cases pass)" in text
    assert "double(3)\n    got:      9\n    expected: 6" in text


def test_an_endless_loop_is_stopped():
    source = (
        "def double(x):\n    while True:\n        try: x = x + 0\n        except Exception: pass"
    )
    assert verdict("double", source, seconds=0.1).mistake == "never-ends"


def test_an_error_shows_the_students_own_line(tmp_path):
    (cell := tmp_path / "cell.py").write_text("def double(x):\n    return np.stack(x, 7)\n")
    shown = verdict("double", compile(cell.read_text(), cell, "exec")).evidence
    assert (shown.where, shown.line) == ("double, line 2", "return np.stack(x, 7)")


def test_a_fault_in_an_earlier_function_is_blamed_on_it():
    found = verdict("grow", f"def double(x):\n    return 3 * x\n{GROW}")
    assert "`grow` calls `double`" in found.message
    assert 'hint("double")' in verdict_bundle(found)["text/plain"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return tow * x", "Check its spelling"),
        ("total += x", "before your function has given it a value"),
        ("return double(x)", "calls itself"),
        ("return np.append(x, x) or x", "a whole array"),
        ("return 2.0 ^ x", "`**`"),
        ("return 2 * x.copy", "named but not called"),
        ("return x.shape(0)", "not a function"),
        ("return 2 * x.sort()", "is `None`"),
        ("return np.ones(3) @ x", "`.shape`"),
        ("x *= 2.5", "`.dtype`"),
        ("return 1 / 0", "print each value"),
    ],
)
def test_a_common_error_is_explained_but_not_named(body, words):
    found = verdict("double", f"def double(x):\n    {body}")
    assert words in found.message
    assert found.mistake is None


def test_an_interruption_without_a_line_number_is_placed_in_its_function(monkeypatch, tmp_path):
    (cell := tmp_path / "cell.py").write_text("def double(x):\n    return 1 / 0\n")
    walk = traceback.walk_tb
    monkeypatch.setattr(traceback, "walk_tb", lambda tb: [(frame, None) for frame, _ in walk(tb)])
    assert verdict("double", compile(cell.read_text(), cell, "exec")).evidence.where.endswith("1")


def test_an_unnamed_mistake_is_shown_its_first_wrong_step():
    found = verdict("grow", f"{DOUBLE}\n{GROW.replace('range(n)', 'range(min(n, 2))')}")
    assert found.evidence.about == "Step 3"


def test_memorised_outputs_fail_the_grader_which_keeps_its_cases_secret():
    key = CATALOGUE.key("double", hidden=True)
    memorised = {"double": lambda x: [4] if np.ndim(x) else 6}
    found = judge(key, observe(key.code, key.names, memorised))
    assert (found.status, found.evidence) == ("wrong", None)
    assert "41" not in dumps(KEYS.values()).replace(KEYS["guess"].cases[0].expected["sealed"], "")


def test_a_number_worked_by_hand_is_never_shown():
    assert verdict("guess", "guess = 0.424").status == "right"
    assert "424" not in dumps([KEYS["guess"]]) + str(verdict_bundle(verdict("guess", "guess = 1")))


def test_what_a_student_returns_stays_text():
    page = verdict_bundle(verdict("double", "double = lambda x: '<script>'"))["text/html"]
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_check_hint_and_solved_use_the_keys_beside_the_notebook(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("perckit.checking.tutor._hints_given", Counter())
    (tmp_path / "checks.json").write_text(dumps(KEYS.values()))
    notebook = {}
    exec("from perckit import *\nhint('double')\nready = solved('double')", notebook)
    first = capsys.readouterr().out
    assert ("First nudge." in first, "Second nudge." in first) == (True, False)
    assert not notebook["ready"]
    assert "Run it again" in first
    with patch.dict(os.environ, NBGRADER_EXECUTION="autograde"):
        exec("solved('double')", notebook)
    assert "skipped: it needs" in capsys.readouterr().out
    with pytest.raises(NotYet, match="not attempted"):
        exec("check('double')", notebook)
    with pytest.raises(NotYet, match=r'such as .*"double"'):
        exec("check('doubel')", notebook)

    exec(f"{DOUBLE}\ncheck('double')\nhint('double')\nready = solved('double')", notebook)
    assert "Second nudge." in capsys.readouterr().out
    assert notebook["ready"]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=5))
def test_containers_do_not_matter_and_shapes_do(numbers):
    assert agree(as_value(np.array(numbers)), as_value(tuple(numbers)), 1e-9)
    assert not agree(as_value(np.array(numbers)[:, None]), as_value(numbers), 1e-9)
