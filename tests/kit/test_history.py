import numpy as np
import pytest
import torch

from perckit.history import weights_by_epoch
from perclib import train_logistic_regression_SGD_pytorch as reference
from perclib.exercises.lessons.pytorch.logistic import TRAIN_LOGISTIC

X = torch.tensor([[1.0, 2], [2, 0.5], [-1, 1]], dtype=torch.float64)
y = torch.tensor([1.0, -1, -1], dtype=torch.float64)


@pytest.mark.parametrize(
    ("style", "runs"), [(0, 1), (1, 4), (2, 4)], ids=["optimiser", "bias apart", "no optimiser"]
)
def test_every_right_style_gives_the_same_history_and_the_usual_one_in_a_single_run(style, runs):
    namespace, calls = {}, []
    exec(TRAIN_LOGISTIC.setup + TRAIN_LOGISTIC.right_answers[style], namespace)

    def train(*data, n_epochs):
        calls.append(n_epochs)
        return namespace[TRAIN_LOGISTIC.name](*data, n_epochs)

    expected = np.array([reference(X, y, n_epochs) for n_epochs in (1, 2, 3, 4)])
    assert weights_by_epoch(train, X, y, 4) == pytest.approx(expected)
    assert len(calls) == runs
