"""Lesson 2's figures, against NumPy, scikit-learn and finite differences."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from perckit.data import toy_split
from perckit.history import weights_by_epoch
from sklearn.linear_model import Perceptron, SGDClassifier

from perclib import (
    predict,
    train,
    train_logistic_regression_SGD_pytorch,
    train_perceptron_SGD_pytorch,
)
from perclib.reference import autograd

TRAINERS = [train_perceptron_SGD_pytorch, train_logistic_regression_SGD_pytorch]
TEXTBOOK, HALVED, STUCK = [0.0, 1.0089, -0.1433], [0.15, 0.8044, -0.0706], [0, 0, 0]
X, _, y, _ = toy_split()
quickly = settings(max_examples=25, derandomize=True, deadline=None)


@st.composite
def problems(draw):
    """Quarters, so that ties are exact."""
    n, p = draw(st.integers(1, 5)), draw(st.integers(1, 4))
    rows = draw(arrays(int, (n, p), elements=st.integers(-8, 8))) / 4
    return rows, draw(arrays(int, n, elements=st.sampled_from([-1, 1])))


def mistakes(w, X, y):
    return int(np.sum(predict(X, w[1:], w[0]) != y))


def test_the_perceptron_reaches_the_lessons_weights_as_do_numpy_and_scikit_learn():
    learnt = train_perceptron_SGD_pytorch(torch.tensor(X), torch.tensor(y), n_epochs=10)
    w, b = train(X, y, np.zeros(2), 0.0, n_epochs=10, rule="textbook")
    library = Perceptron(eta0=0.1, max_iter=10, tol=None, shuffle=False).fit(X, y)
    assert learnt == pytest.approx(TEXTBOOK, abs=5e-5)
    assert learnt == pytest.approx([b, *w])
    assert learnt == pytest.approx([*library.intercept_, *library.coef_[0]])


def test_logistic_regression_reaches_the_lessons_weights_as_does_scikit_learn():
    learnt = train_logistic_regression_SGD_pytorch(torch.tensor(X), torch.tensor(y), n_epochs=10)
    plain = {"penalty": None, "learning_rate": "constant", "tol": None, "shuffle": False}
    library = SGDClassifier("log_loss", eta0=0.1, max_iter=10, **plain).fit(X, y)
    assert learnt == pytest.approx([0.1376, 3.6906, -0.1798], abs=5e-5)
    assert learnt == pytest.approx([*library.intercept_, *library.coef_[0]])


@pytest.mark.parametrize(
    ("loss", "weights", "wrong"),
    [
        (lambda m: torch.max(torch.zeros_like(m), -m), HALVED, 2),
        (lambda m: torch.relu(-m), STUCK, 50),
        (
            lambda m: torch.clamp(-m, min=0),
            *((TEXTBOOK, 2) if torch.__version__ < "2.14" else (STUCK, 50)),
        ),
    ],
    ids=["max", "relu", "clamp"],
)
def test_each_spelling_of_the_kink_behaves_as_the_lesson_says(monkeypatch, loss, weights, wrong):
    monkeypatch.setattr(autograd, "perceptron_loss", loss)
    learnt = train_perceptron_SGD_pytorch(X, y, n_epochs=10)
    assert learnt == pytest.approx(weights, abs=5e-5)
    assert mistakes(learnt, X, y) == wrong


def test_on_overlapping_classes_only_logistic_regression_settles():
    X, X_test, y, y_test = toy_split(class_sep=0.5)
    perceptron, logistic = (
        weights_by_epoch(fit, torch.tensor(X), torch.tensor(y), 10) for fit in TRAINERS
    )
    assert [mistakes(w, X, y) for w in perceptron] == [29, 36, 30, 31, 37, 31, 28, 26, 36, 29]
    assert [mistakes(w, X, y) for w in logistic] == [26, 24, 23, 22] + [23] * 6
    assert {mistakes(w, X_test, y_test) for w in perceptron} == {13, 15, 16, 17}
    assert [mistakes(w, X_test, y_test) for w in logistic] == [14] + [15] * 9


def test_the_gradient_worked_by_hand_is_autograds_and_that_of_finite_differences():
    def mean_bell(x):
        return torch.exp(-(x**2) / 2).mean()

    x = torch.ones(2, 3, dtype=torch.float64, requires_grad=True)
    (gradient,) = torch.autograd.grad(mean_bell(x), x)
    assert gradient.numpy() == pytest.approx(np.full((2, 3), -np.exp(-1 / 2) / 6))
    assert (gradient.numpy().round(4) == -0.1011).all()
    assert torch.autograd.gradcheck(mean_bell, x)


@pytest.mark.parametrize("loss", [autograd.perceptron_loss, autograd.logistic_loss])
def test_a_losss_slopes_match_finite_differences_even_for_huge_scores(loss):
    m = torch.tensor([-1000, -2, -0.1, 0.1, 3, 1000], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(loss, m)
    assert loss(m)[[0, -1]].tolist() == [1000, 0]


@quickly
@given(problems(), st.integers(0, 3), st.sampled_from([0.25, 1.0, 2.0]))
def test_descending_the_perceptron_loss_is_the_textbook_rule(problem, n_epochs, eta):
    X, y = problem
    w, b = train(X, y, np.zeros(X.shape[1]), 0.0, n_epochs, eta, rule="textbook")
    assert train_perceptron_SGD_pytorch(X, y, n_epochs, eta).tolist() == [b, *w]


@pytest.mark.parametrize("fit", TRAINERS)
@quickly
@given(problems())
def test_swapping_the_classes_negates_the_weights(fit, problem):
    X, y = problem
    assert fit(X, -y, 2) == pytest.approx(-fit(X, y, 2))


@pytest.mark.parametrize("fit", TRAINERS)
def test_training_leaves_no_trace_on_its_arguments_the_random_stream_or_the_screen(fit, capsys):
    rows, labels = torch.tensor([[1.0, 2], [3, -1]], requires_grad=True), torch.tensor([1, -1])
    stream = torch.get_rng_state()
    with torch.no_grad():
        learnt = fit(rows, labels, n_epochs=2)
    assert (learnt.dtype, learnt.shape, learnt.any()) == (np.float64, (3,), True)
    assert (rows.tolist(), rows.grad, labels.tolist()) == ([[1, 2], [3, -1]], None, [1, -1])
    assert torch.equal(torch.get_rng_state(), stream)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("fit", TRAINERS)
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("X", torch.empty(0, 2)),
        ("X", torch.ones(2)),
        ("X", torch.tensor([[1.0], [torch.nan]])),
        ("y", torch.tensor([0, 1])),
        ("y", torch.tensor([1, -1, 1])),
        ("y", torch.tensor([[1], [-1]])),
        ("n_epochs", -1),
        ("eta", 0),
        ("eta", float("nan")),
    ],
)
def test_a_bad_argument_is_named(fit, name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        fit(**{"X": torch.ones(2, 1), "y": torch.tensor([1, -1]), name: value})
