import doctest

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Perceptron as ScikitPerceptron

from perclib import LinearModel, Perceptron, PerceptronOptimizer, perceptron_data, random_data
from perclib.reference import minibatch
from tests.lessons import definitions
from tests.minibatch_lesson import ANSWERS, run_cells

drawn = definitions("03-minibatch.batches").drawn

DATA = {
    "separable": lambda: perceptron_data(n_points=50, noise=0.3),
    "coin toss": random_data,
    "five": lambda: perceptron_data(p_dims=5),
    "overlapping": lambda: perceptron_data(noise=0.5),
}
quick = settings(derandomize=True, max_examples=25, deadline=None, database=None)
batches = st.builds(
    lambda n, p: [torch.tensor(part.values, dtype=torch.float32) for part in drawn(n, p)],
    st.integers(2, 9),
    st.integers(2, 6),
)


def model_with(w):
    model = Perceptron()
    model.w = w
    return model


def fit(data, *, answers=False, **options):
    """The lesson's own loop, on the reference or on the lesson's model answers."""
    namespace = run_cells(
        *("imports", *(ANSWERS if answers else ()), "loop"),
        Perceptron=Perceptron,
        PerceptronOptimizer=PerceptronOptimizer,
    )
    torch.manual_seed(123456)
    return namespace["fit"](*DATA[data](), **options)


@pytest.mark.parametrize("answers", [False, True], ids=["reference", "model answers"])
@pytest.mark.parametrize(
    ("data", "seed", "k", "alpha", "updates", "iterations", "loss"),
    [
        ("separable", 123456, 1, 1, 11, 171, 0),
        ("coin toss", 123456, 1, 1, 518, 1000, 0.4933),
        ("five", 1234, 1, 1, 4, 30, 0),
        ("five", 1234, 10, 1, 4, 20, 0),
        ("coin toss", 123456, 300, 0.0001, 1000, 1000, 0.4967),
        ("five", 1234, 300, 1, 23, 23, 0),
        ("five", 1234, 10, 0.01, 328, 1000, 0.0033),
        ("five", 1234, 10, 100, 5, 24, 0),
    ],
)
def test_the_seeded_runs(answers, data, seed, k, alpha, updates, iterations, loss):
    run = fit(data, answers=answers, k=k, alpha=alpha, seed=seed)
    assert (run.updates, run.iterations, round(run.losses[-1], 4)) == (updates, iterations, loss)


def test_the_weights_that_separate_the_fifty_points():
    assert fit("separable").weights[-1] == pytest.approx([2.0429, 1.6453, -2.5202], abs=5e-5)


@pytest.mark.parametrize("k", [1, 300])
def test_a_tiny_rate_is_flat_because_the_weights_hardly_move(k):
    run = fit("coin toss", answers=True, k=k, alpha=0.0001)
    assert np.linalg.norm(run.weights, axis=1)[[0, -1]].round(2).tolist() == [1.07, 1.05]
    assert np.ptp(run.losses) < 0.02


def test_a_larger_rate_collapses_the_weights_and_learns_nothing():
    run = fit("coin toss", answers=True, k=300, alpha=0.01, max_iterations=2000)
    assert np.linalg.norm(run.weights[-1]) == pytest.approx(0.006, abs=5e-4)
    assert run.losses == pytest.approx([0.5] * 2001, abs=0.05)
    # It is not at rest: the last steps are a fair part of the weights' own length.
    assert np.linalg.norm(np.diff(run.weights[-100:], axis=0), axis=1).mean() > 0.0003


def test_on_overlapping_classes_the_full_batch_finds_a_good_line_and_loses_it():
    crawl = fit("overlapping", answers=True, k=300, alpha=0.0001)
    run = fit("overlapping", answers=True, k=300, alpha=0.1)
    assert crawl.losses[-1] == pytest.approx(0.43)
    assert run.losses[60:360] == pytest.approx([0.09] * 300, abs=0.011)
    assert max(run.losses[-200:]) > 0.25
    assert np.linalg.norm(run.weights[-1]) < 0.05


def test_weights_are_drawn_on_first_use_and_then_kept():
    model, X = LinearModel(), torch.ones(2, 3)
    assert model.w is None
    torch.manual_seed(0)
    model.predict(X)
    model.score(X)
    torch.manual_seed(0)
    assert torch.equal(model.w, torch.rand(3))


def test_a_tie_is_predicted_positive_and_is_a_mistake_for_both_labels():
    model, X, y = model_with(torch.zeros(2)), torch.tensor([[2, 1], [3, 1]]), torch.tensor([1, -1])
    assert model.predict(X).tolist() == [1, 1]
    assert model.loss(X, y) == 1
    assert model.grad(X, y).tolist() == [-1, 0]


@quick
@given(batches)
def test_grad_is_minus_autograds_gradient_away_from_the_kink(batch):
    X, y, w = batch
    w = (w + 2**-10 * 2.0 ** -torch.arange(len(w)) * np.pi).double().requires_grad_()
    torch.relu(-y * (X.double() @ w)).sum().backward()
    assert torch.equal(model_with(w.detach()).grad(X.double(), y), -w.grad)


@quick
@given(batches)
def test_a_step_is_the_mean_of_its_rows_steps_and_changes_no_argument(batch):
    X, y, w = batch
    before = [part.clone() for part in batch]
    model, singles = model_with(w), [model_with(w) for _ in X]
    loss = PerceptronOptimizer(model, 0.5).step(X, y)
    losses = [PerceptronOptimizer(m, 0.5).step(X[[i]], y[[i]]) for i, m in enumerate(singles)]
    assert torch.allclose(model.w, torch.stack([m.w for m in singles]).mean(0), atol=1e-6)
    assert loss == torch.stack(losses).mean()
    assert all(map(torch.equal, batch, before))


@quick
@given(batches)
def test_single_rows_from_zero_give_scikit_learns_weights(batch):
    X, y, w = batch
    optimizer = PerceptronOptimizer(model_with(torch.zeros_like(w)), alpha=0.5)
    for i in [*range(len(X))] * 3:
        optimizer.step(X[[i]], y[[i]])
    theirs = ScikitPerceptron(eta0=0.5, max_iter=3, tol=None, shuffle=False, fit_intercept=False)
    assert optimizer.model.w.tolist() == theirs.fit(X.numpy(), y.numpy()).coef_[0].tolist()


def test_a_given_k_is_only_the_divisor():
    optimizer = PerceptronOptimizer(model_with(torch.zeros(2)), alpha=3)
    optimizer.step(torch.ones(4, 2), torch.ones(4), k=2)
    assert optimizer.model.w.tolist() == [6, 6]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("X", {"X": torch.ones(2)}),
        ("X", {"X": torch.ones(0, 2), "y": torch.ones(0)}),
        ("X", {"X": torch.full((2, 2), torch.nan)}),
        ("y", {"y": torch.ones(3)}),
        ("y", {"y": torch.ones(2, 1)}),
        ("y", {"y": torch.tensor([0, 1])}),
        ("w", {"X": torch.ones(2, 3)}),
        ("k", {"k": 0}),
    ],
)
def test_a_bad_batch_is_named_and_moves_nothing(name, changes):
    optimizer = PerceptronOptimizer(model_with(torch.zeros(2)), alpha=1)
    with pytest.raises(ValueError, match=f"^{name} must"):
        optimizer.step(**{"X": torch.ones(2, 2), "y": torch.ones(2)} | changes)
    assert not optimizer.model.w.any()


@pytest.mark.parametrize("alpha", [0, -1, float("nan"), "1"])
def test_alpha_must_be_positive(alpha):
    with pytest.raises(ValueError, match=r"^alpha must"):
        PerceptronOptimizer(Perceptron(), alpha)


def test_the_docstrings_examples_hold():
    results = doctest.testmod(minibatch)
    assert results.attempted and not results.failed
