import numpy as np
import pytest
import torch
from perckit.history import count_wrong, weights_by_epoch

from perclib import train_logistic_regression_SGD_pytorch as reference
from tests.lessons import definitions

TRAIN_LOGISTIC = definitions("02-pytorch.logistic").TRAIN_LOGISTIC

X = torch.tensor([[1.0, 2], [2, 0.5], [-1, 1]], dtype=torch.float64)
y = torch.tensor([1.0, -1, -1], dtype=torch.float64)
BY_FORMULA = f"""
def {TRAIN_LOGISTIC.name}(X, y, n_epochs):
    w = torch.zeros(3).double()
    for x, label in list(zip(F.pad(X, (1, 0), value=1.0), y)) * n_epochs:
        w += 0.1 * torch.sigmoid(-label * x @ w) * label * x
    return w.numpy()
"""


@pytest.mark.parametrize(
    ("answer", "runs"),
    [*((answer, 1) for answer in TRAIN_LOGISTIC.right_answers), (BY_FORMULA, 4)],
    ids=["optimiser", "bias apart", "no optimiser", "no autograd"],
)
def test_every_right_style_gives_the_same_history_and_with_autograd_in_a_single_run(answer, runs):
    namespace, calls = {}, []
    exec(TRAIN_LOGISTIC.setup + answer, namespace)

    def train(*data, n_epochs):
        calls.append(n_epochs)
        return namespace[TRAIN_LOGISTIC.name](*data, n_epochs)

    expected = np.array([reference(X, y, n_epochs) for n_epochs in (1, 2, 3, 4)])
    assert weights_by_epoch(train, X, y, 4) == pytest.approx(expected)
    assert len(calls) == runs


def test_a_row_on_the_boundary_is_wrong_only_if_its_label_is_negative():
    rows = np.array([[1.0], [1.0], [3.0], [0.0]])
    assert count_wrong([-1, 1], rows, [1, -1, -1, -1]) == 2
