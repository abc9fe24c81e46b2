"""A loop is stopped early only if it is certain never to end."""

import sys

import numpy as np
import pytest

from perckit.checking.running.endless import has_while_loop, stopping_repeats
from perckit.checking.running.sources import run_as_cell
from perckit.checking.running.watchdog import TookTooLong, within

HELPERS = """
calls = []
def more():
    calls.append(1)
    return len(calls) < 300
def negative(w):
    return np.sum(w) < 0
def f(w):
"""


def run(body):
    run_as_cell(HELPERS + body.replace("|", "\n    "), namespace := {"np": np})
    previous = sys.gettrace()
    sys.settrace(None)
    try:
        with stopping_repeats(lambda frame: frame.f_globals is namespace):
            return within(20, lambda: namespace["f"](-np.ones(2)))
    finally:
        sys.settrace(previous)


@pytest.mark.parametrize("body", ["|while negative(w):|  w + 1", "|while True:|  w = -w"])
def test_a_loop_that_repeats_itself_is_stopped_by_its_steps(body):
    with pytest.raises(TookTooLong) as stopped:
        run(body)
    assert stopped.traceback[-1].name == "on_line"


@pytest.mark.parametrize(
    "body",
    [
        "|while negative(w):|  w += 0.001",
        "|while more():|  pass",
        "|left = iter(range(1, 300))|while next(left, 0):|  pass",
        "|np.random.seed(0)|while np.random.rand() > 0.001:|  pass",
        "|for _ in [0] * 300:|  while not negative(w):|    pass",
        "|while not all([a for a in [1] * 300]):|  pass",
        "|def ones():|  while True:|    yield 1|list(zip(range(300), ones()))",
    ],
)
def test_a_long_loop_is_left_to_end(body):
    assert run(f"{body}|return 1") == 1


def test_only_an_answer_with_a_while_loop_is_watched():
    run_as_cell("class A:\n    def f(self):\n        while 1:\n            pass", namespace := {})
    run_as_cell("def g():\n    pass  # for a while", namespace)
    assert [has_while_loop(namespace[name]) for name in "Ag"] == [True, False]
