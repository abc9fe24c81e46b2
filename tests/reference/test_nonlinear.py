"""Lesson 5's figures on XOR and the spirals, each confirmed by another route."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from perckit.beyond import spirals_split, xor_data
from scipy.optimize import linprog
from sklearn.linear_model import Perceptron
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier

from perclib import train
from perclib.reference.nonlinear import (
    kernel_scores,
    network_scores,
    train_kernel_perceptron,
    train_network,
    xor_features,
)

X, y = xor_data()
LUCKY = [[0.5, 0.25], [0.25, 0.5]], [0.5, -0.5], [0.25, -0.25], 0
UNLUCKY = [[0.5, 0], [0, 0.5]], [0.5, 0.5], [0.5, 0.5], 0
ZERO = [[0, 0], [0, 0]], [0, 0], [0, 0], 0


def tensors(*values):
    return [torch.tensor(value, dtype=torch.float64) for value in values]


def mistakes(scores, labels):
    return int(np.sum((np.asarray(scores) >= 0) != (labels > 0)))


def separable(Z, labels):
    signed = labels[:, None] * np.column_stack([Z, np.ones(len(Z))])
    return linprog(0 * signed[0], -signed, -np.ones(len(Z)), bounds=(None, None)).success


def test_xor_needs_a_feature_that_mixes_its_coordinates():
    assert not separable(X[:4], y[:4])
    assert not separable(np.hstack([X, X**2, X**3]), y)
    assert separable(xor_features(X), y)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    arrays(int, (6, 2), elements=st.integers(-3, 3)),
    arrays(int, 6, elements=st.sampled_from([-1, 1])),
    st.integers(0, 4),
)
def test_the_kernel_perceptron_is_the_textbook_rule_on_the_features(rows, labels, n_epochs):
    Z = xor_features(rows)
    counts = train_kernel_perceptron(Z @ Z.T + 1, labels, n_epochs)
    w, b = train(Z, labels, np.zeros(3), 0.0, n_epochs, eta=1.0, rule="textbook")
    new = xor_features(X)
    assert kernel_scores(new @ Z.T + 1, labels, counts) == pytest.approx(new @ w + b)


def test_each_corner_of_xor_makes_one_update_with_a_gaussian_kernel():
    assert train_kernel_perceptron(rbf_kernel(X[:4], gamma=0.5), y[:4]).tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("width", "figures"),
    [(0.15, (14, 0, 4)), (0.5, (16, 0, 8)), (1.5, (54, 7, 27)), (4.0, (103, 22, 73))],
)
def test_voters_and_mistakes_on_the_spirals(width, figures):
    rows, new, labels, new_labels = spirals_split()
    K, K_new = (rbf_kernel(A, rows, gamma=0.5 / width**2) for A in (rows, new))
    counts = train_kernel_perceptron(K, labels, n_epochs=20)
    scores, new_scores = (kernel_scores(matrix, labels, counts) for matrix in (K, K_new))
    assert (
        np.sum(counts > 0),
        mistakes(scores, labels),
        mistakes(new_scores, new_labels),
    ) == figures

    # The same model, written as scores that each update adds a column of K to.
    running, updates = np.zeros(len(rows) + len(new)), np.zeros(len(rows))
    for i in list(range(len(rows))) * 20:
        if np.sign(running[i]) != labels[i]:
            running += labels[i] * np.append(K[:, i], K_new[:, i])
            updates[i] += 1
    assert np.array_equal(updates, counts)
    # No printed count hangs on rounding: each score is far from zero, beside its own terms.
    assert (abs(new_scores) > 1e-9 * (K_new @ counts)).all()
    assert mistakes(running[len(rows) :], new_labels) == figures[2]


def test_on_the_spirals_it_is_scikit_learns_perceptron_on_explicit_features():
    rows, _, labels, _ = spirals_split()
    K = rbf_kernel(rows, gamma=0.5 / 1.5**2)
    values, vectors = np.linalg.eigh(K)
    Z = vectors * np.sqrt(values.clip(min=0))
    library = Perceptron(max_iter=20, tol=None, shuffle=False, fit_intercept=False).fit(Z, labels)
    scores = kernel_scores(K, labels, train_kernel_perceptron(K, labels, n_epochs=20))
    assert scores == pytest.approx(library.decision_function(Z), abs=1e-8)


def test_the_networks_gradients_match_finite_differences():
    parameters = [tensor.requires_grad_() for tensor in tensors(*LUCKY)]
    assert torch.autograd.gradcheck(lambda *p: network_scores(torch.tensor(X[:5]), p), parameters)


def test_the_trained_network_is_scikit_learns_from_the_same_start():
    plain = {"solver": "sgd", "alpha": 0, "momentum": 0, "learning_rate_init": 1.0}
    library = MLPClassifier([2], "tanh", shuffle=False, random_state=0, **plain)
    library.partial_fit(X, y, classes=[-1, 1])
    W1, b1, w2, b2 = (np.array(value, dtype=float) for value in LUCKY)
    library.coefs_, library.intercepts_ = [W1.T, w2[:, None]], [b1, b2[None]]
    for _ in range(200):
        library.partial_fit(X, y)

    start = tensors(*LUCKY)
    W1, b1, w2, b2 = (tensor.numpy() for tensor in train_network(*tensors(X, y), start))
    assert np.append(W1.T, w2) == pytest.approx(np.append(*library.coefs_))
    assert np.append(b1, b2) == pytest.approx(np.append(*library.intercepts_))
    assert w2 == pytest.approx([4.43, -4.43], abs=0.005)
    assert [tensor.tolist() for tensor in start] == list(LUCKY)


@pytest.mark.parametrize(("start", "wrong"), [(LUCKY, 0), (UNLUCKY, 10), (ZERO, 20)])
def test_the_start_decides_whether_the_network_learns_xor(start, wrong):
    parameters = tensors(*start)
    for more_epochs in (200, 800):
        parameters = train_network(*tensors(X, y), parameters, more_epochs)
        assert mistakes(network_scores(torch.tensor(X), parameters), y) == wrong


def test_from_the_unlucky_start_both_units_find_nearly_the_same_line():
    W1, b1, *_ = train_network(*tensors(X, y), tensors(*UNLUCKY))
    assert torch.cosine_similarity(*torch.column_stack([W1, b1]), dim=0) > 0.99


@pytest.mark.parametrize(
    ("name", "function", "arguments"),
    [
        ("X", xor_features, ([[1, 2, 3]],)),
        ("K", kernel_scores, ([[np.nan]], [1], [1])),
        ("y", kernel_scores, ([[1, 1]], [1], [1])),
        ("counts", kernel_scores, ([[1, 1]], [1, -1], [1])),
        ("K", train_kernel_perceptron, ([[1, 1]], [1, -1])),
        ("y", train_kernel_perceptron, (np.eye(2), [0, 1])),
        ("n_epochs", train_kernel_perceptron, (np.eye(2), [1, 1], -1)),
        ("X", network_scores, (torch.empty(0, 2), tensors(*LUCKY))),
        ("parameters", network_scores, (torch.ones(1, 3), tensors(*LUCKY))),
        ("y", train_network, (*tensors(X, y > 0), tensors(*LUCKY))),
        ("start", train_network, (*tensors(X, y), tensors(*LUCKY[:3]))),
        ("eta", train_network, (*tensors(X, y), tensors(*LUCKY), 1, 0.0)),
    ],
)
def test_a_bad_argument_is_named(name, function, arguments):
    with pytest.raises(ValueError, match=f"^{name} must"):
        function(*arguments)
