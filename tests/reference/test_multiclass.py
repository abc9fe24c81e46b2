"""Lesson 5's figures on the digits, confirmed in whole numbers by one long weight vector."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from perckit.beyond import digits_split
from sklearn.linear_model import Perceptron
from sklearn.metrics import confusion_matrix

from perclib import train
from perclib.reference.multiclass import predict_multiclass, train_multiclass

X, X_test, y, y_test = digits_split()
ZEROS = np.zeros((10, 64)), np.zeros(10)
quickly = settings(max_examples=40, derandomize=True, deadline=None)


@pytest.fixture(scope="module")
def model():
    return train_multiclass(X, y, *ZEROS)


@st.composite
def problems(draw, classes):
    n, p = draw(st.integers(1, 6)), draw(st.integers(1, 3))
    rows = draw(arrays(int, (n, p), elements=st.integers(-3, 3)))
    return rows, draw(arrays(int, n, elements=st.integers(0, classes - 1)))


def test_the_digits_weights_are_those_of_keslers_construction_in_integers(model):
    """Each class sees the row in its own block of one long vector. No float is involved."""
    rows = np.column_stack([16 * X, np.full(len(X), 16)]).astype(int)
    w, blocks = np.zeros(650, dtype=int), np.eye(10, dtype=int)
    for _ in range(10):
        for row, label in zip(rows, y, strict=True):
            candidates = (blocks[:, :, None] * row).reshape(10, 650)
            scores = (candidates @ w).tolist()
            w += candidates[label] - candidates[scores.index(max(scores))]
    assert np.array_equal(16 * np.column_stack(model), w.reshape(10, 65))
    assert model[1].tolist() == [1, -11, 1, 2, 11, -1, -1, 3, -2, -3]


@pytest.mark.parametrize(
    ("n_epochs", "ours", "theirs"),
    [(9, (31, 27), (77, 36)), (10, (55, 24), (46, 22)), (11, (36, 25), (42, 29))],
)
def test_mistakes_on_the_digits_beside_scikit_learns(n_epochs, ours, theirs):
    W, b = train_multiclass(X, y, *ZEROS, n_epochs)
    library = Perceptron(max_iter=n_epochs, tol=None, shuffle=False).fit(X, y)
    sets = [(X, y), (X_test, y_test)]
    assert [len(labels) for _, labels in sets] == [1257, 540]
    assert tuple(np.sum(predict_multiclass(A, W, b) != labels) for A, labels in sets) == ours
    assert tuple(np.sum(library.predict(A) != labels) for A, labels in sets) == theirs
    borrowed = predict_multiclass(X_test, library.coef_, library.intercept_)
    assert np.array_equal(borrowed, library.predict(X_test))


def test_eight_is_the_commonest_wrong_answer_and_most_often_for_a_three(model):
    confusions = confusion_matrix(y_test, predict_multiclass(X_test, *model))
    np.fill_diagonal(confusions, 0)
    assert confusions.sum(axis=0).tolist() == [0, 1, 1, 0, 4, 0, 0, 0, 12, 6]
    assert np.argwhere(confusions >= 4).tolist() == [[3, 8]]


def test_a_zeros_most_negative_weight_is_in_its_hole(model):
    assert set(divmod(model[0][0].argmin(), 8)) <= {3, 4}


@quickly
@given(problems(classes=2))
def test_with_two_classes_it_is_lesson_ones_rule_at_twice_the_rate(problem):
    X, y = problem
    W, b = train_multiclass(X, y, np.zeros((2, X.shape[1])), np.zeros(2), n_epochs=3)
    # Class 0 wins a tie, as the label +1 does.
    w, bias = train(X, 1 - 2 * y, np.zeros(X.shape[1]), 0.0, n_epochs=3, eta=2.0)
    assert ((W[0] - W[1]).tolist(), b[0] - b[1]) == (w.tolist(), bias)


@quickly
@given(problems(classes=4))
def test_what_one_class_gains_another_loses_and_the_start_is_left_alone(problem):
    X, y = problem
    start = np.ones((4, X.shape[1])), np.ones(4)
    W, b = train_multiclass(X, y, *start, n_epochs=2, eta=0.5)
    assert (np.column_stack([W, b]).sum(axis=0) == 4).all()
    assert (np.column_stack(start) == 1).all()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("X", np.empty((0, 1))),
        ("X", [[np.nan], [1]]),
        ("y", [0, 3]),
        ("y", [-1, 1]),
        ("y", [0, 0.5]),
        ("y", [0]),
        ("W", np.zeros((3, 2))),
        ("W", np.zeros(3)),
        ("W", 0.0),
        ("b", np.zeros(2)),
        ("n_epochs", 1.5),
        ("eta", -1),
    ],
)
def test_a_bad_argument_is_named(name, value):
    good = {"X": [[1], [2]], "y": [0, 2], "W": np.zeros((3, 1)), "b": np.zeros(3)}
    with pytest.raises(ValueError, match=f"^{name} must"):
        train_multiclass(**good | {name: value})
