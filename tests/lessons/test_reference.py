"""The lessons' expected results come from their own answers. The library must agree with them."""

from importlib import import_module

import pytest

from perckit.checking.judging.judge import judge
from perckit.checking.running.observe import observe
from tests.lessons.stubs import keys

MODULES = ["online", "autograd", "minibatch", "convergence", "multiclass", "nonlinear"]
NOT_IN_LIBRARY = ["train_by_hand", "gradient_by_hand", "train_and_test"]


@pytest.mark.parametrize("name", [name for name in sorted(keys()) if name not in NOT_IN_LIBRARY])
def test_the_library_passes_the_check(name):
    key, library = keys()[name], {}
    for module in MODULES:
        library = vars(import_module(f"perclib.reference.{module}")) | library
    assert judge(key, observe(key.code, key.names, library)).status == "right"
