import pickle

import numpy as np
import pytest

from perclib import PerceptronClassifier
from tests.estimator.problems import noisy


@pytest.mark.parametrize("weights", ["plain", "pocket", "averaged"])
@pytest.mark.parametrize("shuffle", [False, True])
def test_each_call_is_one_more_epoch_even_through_a_pickle(weights, shuffle):
    X, y = noisy(n_classes=3)
    whole = PerceptronClassifier(4, weights=weights, shuffle=shuffle).fit(X, y)
    model = PerceptronClassifier(2, weights=weights, shuffle=shuffle).fit(X, y).partial_fit(X, y)
    model = pickle.loads(pickle.dumps(model)).partial_fit(X, y)
    assert np.allclose(model.coef_, whole.coef_)
    assert model.mistakes_.tolist() == whole.mistakes_.tolist()


@pytest.mark.parametrize("weights", ["plain", "averaged"])
def test_batches_add_up_to_an_epoch_though_they_lack_some_classes(weights):
    X, y = noisy(n=30, n_classes=3)
    y = np.array(["c", "a", "b"])[y]
    model = PerceptronClassifier(weights=weights, shuffle=False)
    for rows in np.split(np.arange(30), [1, 3, 20]):
        model.partial_fit(X[rows], y[rows], classes=["c", "a", "b"])
    whole = PerceptronClassifier(1, weights=weights, shuffle=False).fit(X, y)
    assert np.allclose(model.decision_function(X), whole.decision_function(X))


def test_the_first_call_needs_the_classes():
    with pytest.raises(ValueError, match="classes must be passed"):
        PerceptronClassifier().partial_fit(*noisy())


@pytest.mark.parametrize(
    ("message", "batch"),
    [
        ("NaN", ([[1, 2, 3], [1, 2, 3], [np.nan, 0, 0]], [0, 1, 0])),
        ("not in classes", ([[1, 2, 3]], [7])),
        ("not the same", ([[1, 2, 3]], [0], [0, 1, 2])),
        ("expecting 3 features", ([[1, 2]], [0])),
    ],
)
def test_a_refused_batch_changes_nothing(message, batch):
    X, y = noisy()
    model, untroubled = (PerceptronClassifier(weights="averaged").fit(X, y) for _ in range(2))
    with pytest.raises(ValueError, match=message):
        model.partial_fit(*batch)
    assert np.array_equal(model.partial_fit(X, y).coef_, untroubled.partial_fit(X, y).coef_)


def test_the_kind_of_weights_cannot_change_midway():
    model = PerceptronClassifier().fit(*noisy()).set_params(weights="averaged")
    with pytest.raises(ValueError, match="Call fit to start again"):
        model.partial_fit(*noisy())
