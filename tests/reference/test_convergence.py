import doctest
import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from perckit.data import corridor_data, create_toy_data, toy_split
from scipy.optimize import nnls
from sklearn.linear_model import LogisticRegression, Perceptron, SGDClassifier
from sklearn.model_selection import train_test_split

from perclib import train
from perclib.reference import convergence
from perclib.reference.convergence import (
    count_mistakes,
    find_separator,
    length_ceiling,
    margin,
    mistake_bound,
    progress_floor,
    radius,
    train_averaged,
    train_pocket,
)
from tests.reference.strategies import problems, quick, rates, separable_problems


def weights_of(model):
    return np.append(model.intercept_, model.coef_)


def errors(X, y, w):
    return np.count_nonzero(y * (w[0] + X @ w[1:]) <= 0)


def weights_after_every_row(X, y, n_epochs):
    """By another route: lesson 1's reference, one row at a time."""
    w, b, seen = np.zeros(X.shape[1]), 0.0, []
    for i in list(range(len(X))) * n_epochs:
        w, b = train(X[[i]], y[[i]], w, b, n_epochs=1, eta=1.0, rule="textbook")
        seen.append([b, *w])
    return np.array(seen)


def hulls_meet(X, y):
    """Gordan's alternative: no separator exists if a weighted mean of the signed rows is zero."""
    signed = y[:, None] * np.c_[np.ones(len(X)), X]
    target = np.append(np.zeros(signed.shape[1]), 1)
    return nnls(np.vstack([signed.T, np.ones(len(X))]), target)[1] < 1e-9


@pytest.mark.parametrize(
    ("gap", "mistakes", "bound"),
    [
        (0.5, 3, 45.8),
        (0.3, 8, 112.8),
        (0.2, 21, 238.7),
        (0.1, 20, 897.4),
        (0.05, 53, 3479.6),
        (0.03, 47, 9546.0),
        (0.02, 302, 21345.0),
        (0.01, 615, 84849.4),
    ],
)
def test_the_corridor_gives_the_lessons_table(gap, mistakes, bound):
    X, y, u = corridor_data(gap)
    count, path = count_mistakes(X, y)
    assert (count, round(mistake_bound(X, y, u), 1)) == (mistakes, bound)
    # By construction the margin is 0.8 gap, so the bound needs none of the reference.
    assert margin(X, y, u) == pytest.approx(0.8 * gap)
    assert round(max(1 + x @ x for x in X) / (0.8 * gap) ** 2, 1) == bound
    oracle = Perceptron(max_iter=1000, tol=None, shuffle=False).fit(X, y)
    assert path[-1] == pytest.approx(weights_of(oracle))
    assert errors(X, y, path[-1]) == 0


def test_the_run_of_the_proof_has_the_lessons_figures():
    X, y, u = corridor_data(0.2)
    mistakes, path = count_mistakes(X, y)
    assert radius(X) == pytest.approx(2.471826)
    assert path[-1] == pytest.approx([-3, 2.1936, 3.5619], abs=5e-5)
    assert [path[-1] @ u, math.hypot(*path[-1])] == pytest.approx([5.133, 5.148], abs=5e-4)
    assert progress_floor(mistakes, 0.16, 1) == pytest.approx(3.36)
    assert length_ceiling(mistakes, radius(X), 1) == pytest.approx(11.327, abs=5e-4)
    assert np.count_nonzero(np.diff(weights_after_every_row(X, y, 10)[:, 0], prepend=0)) == 21


def test_the_bound_fails_without_the_column_of_ones():
    X, y = np.array([[0.125], [0.25]]), np.array([-1, 1])
    biases = weights_after_every_row(X, y, 100)[:, 0]
    assert count_mistakes(X, y)[0] == np.count_nonzero(np.diff(biases, prepend=0)) == 69
    assert mistake_bound(X, y, [-0.1875, 1]) == pytest.approx(17 * 265 / 16)


@pytest.mark.parametrize(("class_sep", "separable"), [(0.5, False), (1.75, False), (2.0, True)])
def test_which_toy_data_is_separable(class_sep, separable):
    X_train, _, y_train, _ = toy_split(class_sep)
    for X, y in [(X_train, y_train), create_toy_data(class_sep=class_sep)]:
        assert (find_separator(X, y) is not None) == separable == (not hulls_meet(X, y))


def test_the_best_line_gets_one_of_lesson_1s_training_rows_wrong():
    X, _, y, _ = toy_split()
    assert errors(X, y, np.array([-0.15, 1, -0.15])) == 1


@quick
@given(problems())
def test_a_separator_is_found_exactly_when_the_hulls_are_apart(problem):
    X, y, _, _ = problem
    u = find_separator(X, y)
    assert hulls_meet(X, y) if u is None else margin(X, y, u) > 0


@quick
@given(separable_problems(), rates)
def test_every_step_of_the_proof_holds(problem, eta):
    X, y, u = problem
    mistakes, path = count_mistakes(X, y, n_epochs=50, eta=eta)
    gamma, unit = margin(X, y, u), u / np.linalg.norm(u)
    for k, w in enumerate(path):
        ceiling = length_ceiling(k, radius(X), eta)
        chain = [progress_floor(k, gamma, eta), unit @ w, np.linalg.norm(w), ceiling]
        assert all(low <= high + 1e-9 for low, high in pairwise(chain))
    assert mistakes <= mistake_bound(X, y, u) + 1e-9
    assert margin(X, y, 7 * u) == pytest.approx(gamma)
    assert mistake_bound(X, -y, u) == math.inf


@quick
@given(problems(), rates)
def test_the_learning_rate_only_scales_the_path(problem, eta):
    X, y, _, _ = problem
    assert np.array_equal(count_mistakes(X, y, 5, eta)[1], eta * count_mistakes(X, y, 5)[1])


@quick
@given(problems())
def test_pocket_and_average_are_the_best_and_the_mean_of_all_weights(problem):
    X, y, _, _ = problem
    seen = weights_after_every_row(X, y, 3)
    assert np.array_equal(train_pocket(X, y, 3), min(seen, key=lambda w: errors(X, y, w)))
    assert train_averaged(X, y, 3) == pytest.approx(seen.mean(axis=0))


def test_the_cures_have_the_lessons_weights():
    X, _, y, _ = toy_split(0.5)
    seen = weights_after_every_row(X, y, 10)
    for pocket in (train_pocket(X, y), min(seen, key=lambda w: errors(X, y, w))):
        assert pocket == pytest.approx([1, 2.601303, 0.020171], abs=5e-7)
    for mean in (train_averaged(X, y), seen.mean(axis=0)):
        assert mean == pytest.approx([0.367619, 1.536627, 0.051373], abs=5e-7)


def contest(X_train, X_test, y_train, y_test):
    """How many rows plain, pocket, averaged and logistic get wrong, in training and in test."""
    plain, averaged = count_mistakes(X_train, y_train, 10)[1][-1], train_averaged(X_train, y_train)
    for ours, average in [(plain, False), (averaged, True)]:
        oracle = SGDClassifier("perceptron", penalty=None, learning_rate="constant", eta0=1)
        oracle.set_params(max_iter=10, tol=None, shuffle=False, average=average)
        assert ours == pytest.approx(weights_of(oracle.fit(X_train, y_train)))
    logistic = weights_of(LogisticRegression().fit(X_train, y_train))
    weights = [plain, train_pocket(X_train, y_train), averaged, logistic]
    return [[errors(X, y, w) for w in weights] for X, y in [(X_train, y_train), (X_test, y_test)]]


def test_the_plain_perceptron_wins_on_lesson_1s_split():
    assert contest(*toy_split(0.5)) == [[29, 23, 27, 28], [13, 14, 14, 14]]


def test_over_many_splits_averaging_matches_logistic_regression():
    X, y = create_toy_data(class_sep=0.5)
    splits = (train_test_split(X, y, test_size=0.3, random_state=seed) for seed in range(50))
    error_rates = np.array([contest(*split) for split in splits]) / [[105], [45]]
    means = [[0.363, 0.234, 0.262, 0.257], [0.360, 0.286, 0.256, 0.257]]
    spreads = [[0.090, 0.017, 0.025, 0.022], [0.098, 0.051, 0.050, 0.051]]
    assert error_rates.mean(axis=0).round(3).tolist() == means
    assert error_rates.std(axis=0).round(3).tolist() == spreads
    plain, pocket, averaged, logistic = error_rates[:, 1].T
    duels = [(sum(averaged < rival), sum(averaged > rival)) for rival in (plain, pocket, logistic)]
    assert duels == [(41, 7), (28, 7), (16, 17)]


ROWS, LABELS = [[1], [2]], [1, -1]


@pytest.mark.parametrize(
    ("name", "function", "arguments"),
    [
        ("X", radius, [[[np.nan]]]),
        ("X", radius, [[]]),
        ("y", find_separator, [ROWS, [0, 1]]),
        ("y", margin, [ROWS, [1], [1, 1]]),
        ("u", margin, [ROWS, LABELS, [1]]),
        ("u", mistake_bound, [ROWS, LABELS, [0, 0]]),
        ("eta", count_mistakes, [ROWS, LABELS, 5, 0]),
        ("n_epochs", train_pocket, [ROWS, LABELS, -1]),
        ("n_epochs", train_averaged, [ROWS, LABELS, 0]),
        ("eta", train_averaged, [ROWS, LABELS, 5, -1]),
        ("k", progress_floor, [-1, 1, 1]),
        ("gamma", progress_floor, [1, 0, 1]),
        ("R", length_ceiling, [1, -2, 1]),
    ],
)
def test_a_bad_argument_is_named(name, function, arguments):
    with pytest.raises(ValueError, match=f"^{name} must"):
        function(*arguments)


def test_the_docstrings_examples_run():
    results = doctest.testmod(convergence)
    assert results.attempted and not results.failed
