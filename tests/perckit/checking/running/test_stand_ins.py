"""An unfilled array never holds an earlier result, and a case waits for nothing."""

import sys
import time

import numpy as np
import pytest

from perckit.checking.results.values import as_value
from perckit.checking.running.observe import observe
from perckit.checking.running.sources import run_as_cell


@pytest.mark.parametrize(
    ("array", "filling"),
    [
        ("np.empty(2)", np.nan),
        ("empty(2)", np.nan),
        ("np.empty_like([1, 2], dtype='int8')", 127),
        ("np.empty(2, bool)", True),
    ],
)
def test_an_empty_array_is_filled_only_while_a_case_runs(array, filling, monkeypatch):
    monkeypatch.delitem(sys.modules, "numba", raising=False)
    exec(f"import numpy as np\nfrom numpy import empty\nf = lambda: {array}", namespace := {})
    original = np.empty
    assert repr(observe(["f()"], ["f"], namespace)) == repr([{"value": as_value([filling] * 2)}])
    assert np.empty is namespace["empty"] is original


def test_so_is_an_empty_tensor():
    assert observe(["torch.empty(2).isnan().all().item()"], [], {}) == [{"value": True}]
    assert sys.modules["torch"].get_deterministic_debug_mode() == 0


@pytest.mark.parametrize("call", ["time.sleep", "sleep"])
def test_a_sleep_past_the_limit_is_not_begun(call, monkeypatch):
    slept, real = [], time.sleep
    monkeypatch.setattr(time, "sleep", lambda s: slept.append(s) if s > 1 else real(s))
    source = f"import time\nfrom time import sleep\ndef f(n):\n  for _ in range(n): {call}(40)"
    run_as_cell(source, namespace := {"__name__": "__main__"})
    seen = observe(["f(2)", "f(3)", "f(4)"], ["f"], namespace, seconds=100)
    assert [each.get("where") for each in seen] == [None, "f, line 4", "f, line 4"]
    assert slept == [40] * 4
    assert namespace["sleep"] is time.sleep


def test_jupyters_input_is_refused_and_a_lessons_own_is_not(monkeypatch):
    def raw_input():
        return "typed"

    monkeypatch.setattr("builtins.input", raw_input)
    assert observe(["input()"], [], {})[0]["error"] == "EOFError"
    assert input() == "typed"
    monkeypatch.setattr("builtins.input", lambda: "fed")
    assert observe(["input()"], [], {}) == [{"value": "fed"}]
