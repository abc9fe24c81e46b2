"""The compiled loop against two oracles: scikit-learn, and the lessons' readable reference."""

import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from perckit.data import toy_split
from sklearn.datasets import load_digits
from sklearn.linear_model import Perceptron

from perclib import PerceptronClassifier, train
from perclib.estimator import blocks, loop, training
from perclib.reference.convergence import train_averaged, train_pocket
from tests.estimator.problems import bias_first, full_of_ties, noisy

WEIGHTS = ["plain", "pocket", "averaged"]


def in_order(*arguments, **options):
    return PerceptronClassifier(*arguments, shuffle=False, **options)


def reference(weights, X, y, n_epochs, eta):
    if weights == "plain":
        w, b = train(X, y, np.zeros(X.shape[1]), 0, n_epochs, eta, rule="textbook")
        return np.append(b, w)
    return (train_pocket if weights == "pocket" else train_averaged)(X, y, n_epochs, eta)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "MOST_BYTES", 1000)


def test_lesson_ones_figures_for_the_textbook_rule():
    X, _, y, _ = toy_split()
    model = in_order(n_epochs=5, eta=0.1).fit(X, y)
    assert bias_first(model) == pytest.approx([0, 0.7656714, 0.02560721], abs=1e-7)
    assert (model.mistakes_.sum(), model.n_iter_) == (22, 5)


@pytest.mark.parametrize("problem", [noisy, full_of_ties])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("p", "n_classes"), [(1, 2), (3, 4), (16, 2), (101, 3)])
def test_weights_are_scikit_learns_to_the_bit(problem, dtype, p, n_classes):
    X, y = problem(400, p, n_classes, dtype)
    ours = in_order(7, 0.1).fit(X, y)
    theirs = Perceptron(max_iter=7, eta0=0.1, tol=None, shuffle=False).fit(X, y)
    np.testing.assert_array_equal(ours.coef_, theirs.coef_, strict=True)
    np.testing.assert_array_equal(ours.intercept_, theirs.intercept_, strict=True)
    assert np.array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_every_column_counts_once_wherever_a_row_ends_in_its_cache_line(dtype):
    for p in range(loop.WIDE - 1, loop.WIDE + 18):
        X, y = noisy(100, p, 2, dtype)
        theirs = Perceptron(max_iter=3, tol=None, shuffle=False).fit(X, y)
        assert np.array_equal(in_order(3).fit(X, y).coef_, theirs.coef_), p


def test_the_digits_get_scikit_learns_weights_and_scores():
    X, y = load_digits(return_X_y=True)
    ours, theirs = in_order().fit(X, y), Perceptron(max_iter=10, tol=None, shuffle=False).fit(X, y)
    assert np.array_equal(ours.decision_function(X), theirs.decision_function(X))


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.sampled_from(WEIGHTS),
    st.integers(4, 25),
    st.sampled_from([1, 2, 5, 20]),
    st.integers(2, 3),
    st.integers(1, 6),
    st.sampled_from([0.25, 1, 3]),
)
def test_each_perceptron_is_the_references_even_with_ties(weights, n, p, n_classes, n_epochs, eta):
    X, y = full_of_ties(n, p, n_classes, seed=n)
    X = np.round(10 * X)
    model = in_order(n_epochs, eta, weights=weights).fit(X, y)
    for k, positive in enumerate([1] if n_classes == 2 else range(n_classes)):
        expected = reference(weights, X, np.where(y == positive, 1, -1), n_epochs, eta)
        assert bias_first(model, k) == pytest.approx(expected, abs=1e-12)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("weights", WEIGHTS)
def test_many_blocks_and_many_candidates_change_nothing(weights):
    X, y = noisy(700)
    model = in_order(6, weights=weights).fit(X, y)
    assert model.mistakes_.sum() > 600
    assert bias_first(model) == pytest.approx(reference(weights, X, 2 * y - 1, 6, 1))


def test_the_average_runs_on_after_the_last_mistake():
    X, y = np.array([[1.0], [-1.0]]), np.array([1, -1])
    model = in_order(50, weights="averaged").fit(X, y)
    assert model.mistakes_.tolist() == [2] + [0] * 49
    assert bias_first(model) == pytest.approx([0.01, 1.99])


@pytest.mark.usefixtures("small_blocks")
def test_each_epoch_visits_every_row_once_in_a_new_order_set_by_the_seed():
    X, y = noisy()
    model, stepwise = PerceptronClassifier(3, random_state=1).fit(X, y), in_order()
    random = np.random.default_rng(np.random.RandomState(1).randint(2**31 - 1))
    for _ in range(3):
        order = random.permutation(len(X))
        stepwise.partial_fit(X[order], y[order], classes=[0, 1])
    assert np.array_equal(model.coef_, stepwise.coef_)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize(
    "laid_out", [np.asfortranarray, lambda X: np.repeat(X, 2, axis=1)[:, ::2], np.ndarray.tolist]
)
def test_the_layout_of_X_makes_no_difference(laid_out, shuffle):
    X, y = noisy(n_classes=3)
    model = PerceptronClassifier(shuffle=shuffle, weights="pocket")
    assert np.array_equal(model.fit(X, y).coef_, model.fit(laid_out(X), y).coef_)


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize(("p", "dtype"), [(3, np.float64), (20, np.float32)])
def test_without_numba_it_warns_and_finds_the_same_weights(monkeypatch, weights, p, dtype):
    X, y = full_of_ties(40, p, dtype=dtype)
    model = PerceptronClassifier(3, 0.1, weights=weights)
    compiled = bias_first(model.fit(X, y))
    monkeypatch.setitem(sys.modules, "perclib.estimator.compiled", None)
    monkeypatch.setattr(training, "fastest_sweep", training.fastest_sweep.__wrapped__)
    with pytest.warns(RuntimeWarning, match="pip install numba"):
        assert np.array_equal(bias_first(model.fit(X, y)), compiled)
