"""Answers to lesson 5, typed into its stubs in ways that its definitions do not list."""

from functools import partial

import pytest

from tests.lessons import stubs

check = partial(stubs.check, "05-beyond-the-line")

MOVE = "W[[label, g]] += eta * np.array([x, -x])\n    b[[label, g]] += [eta, -eta]"
HIDDEN = "F.linear(X, W1, b1).tanh()"


def multiclass(guess="predict_multiclass(x[None], W, b).item()", move=MOVE):
    return f"g = {guess}\nif g != label:\n    {move}"


def columns(features):
    return f"return np.column_stack([{features}])"


def kernel(score="kernel_scores(K[[i]], y, counts)[0]", test="not y[i] * s > 0"):
    return f"s = {score}\nif {test}:\n    counts[i] = counts[i] + 1"


def network(loss="torch.logaddexp(0 * s, -y * s).sum() / len(y)", held="parameters"):
    return (
        f"sgd = torch.optim.SGD({held}, eta)\nfor _ in range(1, n_epochs + 1):\n"
        f"    s = network_scores(X, parameters)\n    ({loss}).backward()\n"
        "    sgd.step()\n    sgd.zero_grad()"
    )


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("predict_multiclass", "return np.argsort(-np.inner(X, W) - b, kind='stable')[:, 0]"),
        ("train_multiclass", multiclass()),
        ("xor_features", columns("(x1 > 0) ^ (x2 > 0)")),
        ("xor_features", columns("x1, x2, np.maximum(x1, x2)")),
        ("xor_features", columns("1e9 * x1, 1e-9 * x1 / x2")),
        ("kernel_scores", "return np.repeat(K * y, counts, axis=1).sum(1)"),
        ("train_kernel_perceptron", kernel()),
        ("network_scores", "return w2 @ torch.tanh(W1 @ X.T + b1[:, None]) + b2"),
        ("train_network", network()),
    ],
)
def test_a_right_answer_in_an_odd_style_passes(name, typed):
    assert check(name, typed).status == "right"


@pytest.mark.parametrize(
    ("name", "typed", "mistake"),
    [
        ("predict_multiclass", "return (X @ (b + W.T)).argmax(1)", "bias-added-to-weights"),
        ("predict_multiclass", "return (X @ W.T + b[0]).argmax(1)", "bias-left-out"),
        ("train_multiclass", multiclass("predict_multiclass(x, W, b)"), "one-row-as-a-matrix"),
        ("train_multiclass", multiclass(move=f"{MOVE}\n    break"), "epoch-cut-short"),
        ("xor_features", columns("x1 > 0, x2 > 0"), "coordinates-never-meet"),
        ("xor_features", columns("np.logical_and(x1, x2)"), "constant-features"),
        ("xor_features", columns("x1 != x2"), "exact-corners-only"),
        ("xor_features", columns("x1, x2, np.random.rand(len(X))"), "depends-on-other-rows"),
        ("kernel_scores", "return y * (K @ counts)", "labels-outside-the-sum"),
        ("kernel_scores", "K *= y\nreturn K @ counts", "changes-its-inputs"),
        (
            "train_kernel_perceptron",
            kernel("K[i] @ (y * counts.clip(0, 1))"),
            "counts-as-yes-or-no",
        ),
        ("train_kernel_perceptron", kernel("kernel_scores(K, y, counts)[0]"), "another-row-scored"),
        ("network_scores", f"return torch.tensor({HIDDEN}) @ w2 + b2", "graph-cut"),
        ("train_network", network(held="[parameters]"), "parameters-in-two-lists"),
        ("train_network", network("-torch.sigmoid(y * s).log().mean()"), "loss-overflows"),
        # These look like known mistakes on the smallest cases, and are not.
        ("train_kernel_perceptron", kernel("K[i] @ y * counts[i]"), None),
        ("train_kernel_perceptron", kernel(test="y[i] * s == 0"), None),
    ],
)
def test_a_wrong_answer_in_other_words_is_named_or_left_unnamed(name, typed, mistake):
    verdict = check(name, typed)
    assert (verdict.status, verdict.mistake) == ("wrong", mistake)
