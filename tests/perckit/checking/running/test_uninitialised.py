"""An array that is left unfilled never holds an earlier result."""

import sys

import numpy as np
import pytest

from perckit.checking.results.values import as_value
from perckit.checking.running.observe import observe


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
