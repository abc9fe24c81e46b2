import doctest

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from perckit.data import toy_split
from sklearn.linear_model import Perceptron
from sklearn.metrics import zero_one_loss

from perclib import evaluate, predict, train, weighted_sum
from perclib.reference import online
from tests.reference.strategies import problems, quick, rates


def fit(class_sep=1.75, **rule):
    X, _, y, _ = toy_split(class_sep)
    return train(X, y, np.zeros(2), 0, n_epochs=5, eta=0.1, **rule)


def mistakes_by_epoch(class_sep=1.75, **rule):
    X, _, y, _ = toy_split(class_sep)
    w, b, counts = np.zeros(2), 0.0, [0] * 5
    for epoch in range(5):
        for x, label in zip(X, y, strict=True):
            before = b
            w, b = train([x], [label], w, b, n_epochs=1, **rule)
            counts[epoch] += b != before
    return counts


def test_five_epochs_give_the_lessons_weights():
    w, b = fit()
    assert w == pytest.approx([0.78555827, -0.11419669], abs=5e-9)
    assert b == pytest.approx(0.1)
    assert mistakes_by_epoch() == [7, 6, 4, 4, 4]


def test_the_textbook_rule_gives_other_weights():
    w, b = fit(rule="textbook")
    assert w == pytest.approx([0.7656714, 0.02560721], abs=5e-9)
    assert b == pytest.approx(0)
    assert sum(mistakes_by_epoch(rule="textbook")) == 22


def test_overlapping_classes_give_the_lessons_weights():
    w, b = fit(0.5)
    assert w == pytest.approx([0.32826715, -0.00414148], abs=5e-9)
    assert b == pytest.approx(0)
    assert sum(mistakes_by_epoch(0.5)) == 180


@pytest.mark.parametrize(("class_sep", "training", "test"), [(1.75, 2, 1), (0.5, 29, 11)])
def test_error_rates_are_the_lessons(class_sep, training, test):
    X_train, X_test, y_train, y_test = toy_split(class_sep)
    assert evaluate(X_train, y_train, *fit(class_sep)) == training / 105
    assert evaluate(X_test, y_test, *fit(class_sep)) == test / 45


def test_the_error_on_overlapping_classes_wanders():
    X, _, y, _ = toy_split(0.5)
    errors = [evaluate(X, y, *train(X, y, [0, 0], 0, n_epochs)) for n_epochs in range(1, 16)]
    assert (round(min(errors), 3), round(max(errors), 3)) == (0.238, 0.362)
    assert np.argmin(errors) + 1 == 12


@pytest.mark.parametrize(
    ("n_epochs", "weights"), [(1, [-0.1, 0, 0]), (2, [-0.1, 0.1, 0.1]), (3, [-0.1, 0.1, 0.1])]
)
def test_the_example_worked_by_hand(n_epochs, weights):
    w, b = train([[1, 1], [1, 2], [0, 0], [-1, 0]], [1, 1, -1, -1], [0, 0], 0, n_epochs)
    assert [b, *w] == pytest.approx(weights)


@pytest.mark.parametrize("class_sep", [1.75, 0.5])
def test_scikit_learn_agrees_under_both_rules(class_sep):
    X, _, y, _ = toy_split(class_sep)
    oracle = Perceptron(eta0=0.1, max_iter=5, tol=None, shuffle=False).fit(X, y)
    assert np.append(*fit(class_sep, rule="textbook")) == pytest.approx(
        np.append(oracle.coef_, oracle.intercept_)
    )
    # A sliver of bias settles the first tie as the prediction rule does.
    oracle.fit(X, y, intercept_init=[1e-14])
    assert np.append(*fit(class_sep)) == pytest.approx(np.append(oracle.coef_, oracle.intercept_))


@quick
@given(problems(), st.integers(1, 4), rates)
def test_the_textbook_rule_is_scikit_learns_from_any_start(problem, n_epochs, eta):
    X, y, w, b = problem
    assume(len(set(y)) == 2)
    oracle = Perceptron(eta0=eta, max_iter=n_epochs, tol=None, shuffle=False)
    oracle.fit(X, y, coef_init=w.copy(), intercept_init=[b])
    w, b = train(X, y, w, b, n_epochs, eta, rule="textbook")
    assert [*w, b] == [*oracle.coef_[0], *oracle.intercept_]


@quick
@given(problems(), rates)
def test_only_a_mistake_changes_a_signed_score_and_by_the_lessons_amount(problem, eta):
    (x, *_), (label, *_), w, b = problem
    after = weighted_sum(x, *train([x], [label], w, b, n_epochs=1, eta=eta))
    gain = label * (after - weighted_sum(x, w, b))
    assert gain == (eta * (x @ x + 1) if predict(x, w, b) != label else 0)


@quick
@given(problems(), rates)
def test_training_carries_on_from_where_it_stopped(problem, eta):
    X, y, w, b = problem
    in_parts = train(X, y, *train(X, y, w, b, 2, eta), 3, eta)
    assert np.array_equal(np.append(*in_parts), np.append(*train(X, y, w, b, 5, eta)))


@quick
@given(problems())
def test_a_matrix_is_treated_as_its_rows_are_and_left_unchanged(problem):
    X, y, w, b = problem
    before = [X.copy(), y.copy(), w.copy()]
    train(X, y, w, b)
    assert weighted_sum(X, w, b).tolist() == [sum(x * w) + b for x in X]
    assert predict(X, w, b).tolist() == [predict(x, w, b) for x in X]
    assert evaluate(X, y, w, b) == pytest.approx(zero_one_loss(y, predict(X, w, b)))
    assert all(map(np.array_equal, before, [X, y, w]))


def test_a_tie_predicts_plus_one():
    assert predict([1, 2], [2, -1], 0) == 1
    assert evaluate([[0], [0], [0]], [1, 1, -1], [1], 0) == 1 / 3


GOOD = {"X": [[1, 2], [3, 4]], "y": [1, -1], "w": [0, 0], "b": 0}
BAD_MODEL = [
    ("X", [[1, np.nan], [3, 4]]),
    ("X", np.empty((0, 2))),
    ("X", [[1, 2], [3]]),
    ("X", [["1", "2"], ["3", "4"]]),
    ("X", np.ones((2, 2, 2))),
    ("X", 3),
    ("X", None),
    ("w", [0, 0, 0]),
    ("w", [[0], [0]]),
    ("w", [0, np.inf]),
    ("w", [0, 1j]),
    ("b", [0, 0]),
    ("b", np.nan),
]
BAD_LABELS = [
    ("y", [0, 1]),
    ("y", [True, False]),
    ("y", [1]),
    ("y", [[1], [-1]]),
    ("y", [1, np.nan]),
]
BAD_SETTINGS = [("eta", eta) for eta in (0, -0.1, np.nan, np.inf, "0.1")]
BAD_SETTINGS += [("n_epochs", -1), ("n_epochs", 2.5), ("rule", "strict"), ("X", [1, 2])]


@pytest.mark.parametrize(
    ("function", "name", "value"),
    [(function, *bad) for function in (weighted_sum, predict) for bad in BAD_MODEL]
    + [(function, *bad) for function in (train, evaluate) for bad in BAD_MODEL + BAD_LABELS]
    + [(train, *bad) for bad in BAD_SETTINGS],
)
def test_a_bad_argument_is_named(function, name, value):
    arguments = GOOD | {name: value}
    if function in (weighted_sum, predict):
        del arguments["y"]
    with pytest.raises(ValueError, match=f"^{name} must"):
        function(**arguments)


def test_the_docstrings_examples_run():
    results = doctest.testmod(online)
    assert results.attempted and not results.failed
