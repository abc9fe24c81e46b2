"""What a student hears, and earns, for slips in the first lesson that no one mistake describes."""

import numpy as np
import pytest

from perckit.checking.judging.judge import judge
from perckit.checking.running.observe import observe
from perckit.checking.running.sources import run_as_cell
from perckit.checking.tutor import examine
from perclib.grading.partial_credit import PartialCredit
from tests.lessons.stubs import catalogue, keys

EARLIER = ("weighted_sum", "predict", "train", "evaluate")
LAST = [-0.1, 0.1, 0.1]


def verdict(name, *slips):
    namespace, code = {"np": np}, catalogue()[name].right_answers[0]
    for each in EARLIER:
        run_as_cell(catalogue()[each].right_answers[0], namespace)
    for old, new in slips:
        assert old in code
        code = code.replace(old, new)
    run_as_cell(code, namespace)
    return examine(keys()[name], keys(), namespace)


def test_an_argument_that_matters_on_any_case_is_not_called_ignored():
    found = verdict("train", ("!= label", "== label"), ("b + eta", "b - eta"))
    assert (found.status, "no effect" in found.message) == ("wrong", False)


def test_a_mistake_that_is_an_error_is_shown_on_a_case_with_that_error():
    found = verdict("train", ("!= label", "!= y"), ("* label", "* y"))
    assert found.mistake == "if-on-a-vector"
    assert "truth value" in found.evidence.got


def test_the_def_line_is_blamed_only_if_it_refuses_the_checks_call():
    call = verdict("train", ("predict(x, w, b)", "predict(x)")).message
    assert ("other arguments" in call, "`def`" in call) == (True, False)
    assert "`def` line" in verdict("train", ("n_epochs", "epochs")).message


@pytest.mark.parametrize(
    ("values", "score"),
    [
        ([[0, 0, -0.1], LAST, LAST], 2),
        ([[-0.1, 0, 0], ..., ...], 1),
        ([[0, 0, 0]] * 3, 0),
        ([[0.1] * 3] * 3, 0),
        ([[1, 1, 1], [1, 1, 2], [1, 0, 0]], 0),
    ],
)
def test_values_by_hand_earn_by_the_share_that_is_right(values, score):
    key = keys()["train_by_hand"]
    found = judge(key, observe(key.code, key.names, dict(zip(key.defines, values, strict=True))))
    earned, reason = PartialCredit().award(found, None, 3)
    assert (earned, "change" in reason) == (score, False)
    assert PartialCredit(one_edit_only=True).award(found, None, 3)[0] == 0
