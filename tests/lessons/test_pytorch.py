"""Answers to lesson 2, typed into its stubs in ways that its definitions do not list."""

import pytest
import torch

from tests.lessons import stubs

LESSON = "02-pytorch"
PERCEPTRON, LOGISTIC = "train_perceptron_SGD_pytorch", "train_logistic_regression_SGD_pytorch"
SET_UP = """
X_tilde = torch.column_stack((torch.ones(n), X))
w = torch.nn.Parameter(torch.zeros(p + 1).double())
loader = DataLoader(TensorDataset(X_tilde, y))
optimizer = torch.optim.SGD([w], eta)
"""
STEP = """
w.grad = None
z = -label * torch.matmul(x, w)
cost = torch.where(z >= 0, z, 0)
cost.backward()
optimizer.step()
"""
LOSS = "torch.where(z >= 0, z, 0)"


def perceptron(old, new):
    assert old in SET_UP + STEP
    return stubs.check(LESSON, PERCEPTRON, SET_UP.replace(old, new), STEP.replace(old, new))


def logistic_body(loss):
    step = STEP.replace(LOSS, loss).replace("\n", "\n    ")
    loop = f"for x, label in n_epochs * list(loader):{step}"
    return f"n, p = X.shape{SET_UP}{loop}\nreturn w.detach().numpy()"


def by_hand(value):
    answer = stubs.catalogue().namespace("gradient_by_hand", f"gradient_by_hand = {value}")
    return stubs.examine(stubs.keys()["gradient_by_hand"], stubs.keys(), answer)


@pytest.mark.parametrize("value", ["-.10109", "np.float32(-0.1011)", "-0.6065 / 6"])
def test_the_gradient_may_be_typed_or_worked_out(value):
    assert by_hand(value).status == "right"


@pytest.mark.parametrize(
    ("value", "mistake"),
    [("-0.6065", "sum-for-mean"), ("-0.1012", "too-few-decimals"), ("-0.0785", None)],
)
def test_a_wrong_gradient_is_named_and_the_right_one_is_not_shown(value, mistake):
    verdict = by_hand(value)
    assert (verdict.status, verdict.mistake, verdict.evidence.expected) == ("wrong", mistake, "")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (LOSS, "torch.relu(-z) + z"),
        (LOSS, "max(z, 0 * z)"),
        ("optimizer.step()", "w.data -= eta * w.grad"),
        ("DataLoader(TensorDataset(X_tilde, y))", "list(zip(X_tilde, y))"),
    ],
)
def test_a_right_loop_in_an_odd_style_passes(old, new):
    assert perceptron(old, new).status == "right"


@pytest.mark.parametrize(
    ("old", "new", "mistake"),
    [
        (LOSS, "F.relu(z)", "zero-slope-at-kink"),
        (LOSS, "torch.maximum(z, torch.zeros(1))", "half-slope-at-kink"),
        (LOSS, "z.clamp(min=0)", None if torch.__version__ < "2.14" else "zero-slope-at-kink"),
        (LOSS, "np.maximum(z, 0)", "numpy-without-detach"),
        ("w.grad = None", "optimizer.zero_grad", "no-zero-grad"),
        ("-label", "-y", "all-rows-for-one"),
        ("(torch.ones(n), X)", "(X, torch.ones(n))", "bias-last"),
        ("X_tilde, y))", "X_tilde, y), shuffle=True)", "rows-shuffled"),
        ("cost.backward()", "cost.backward", "step-without-gradient"),
    ],
)
def test_a_slip_in_the_loop_is_named_whatever_the_random_stream(old, new, mistake):
    torch.seed()
    verdict = perceptron(old, new)
    assert (verdict.status, verdict.mistake) == ("wrong" if mistake else "right", mistake)


def test_an_unknown_slip_is_traced_to_its_row_and_epoch(monkeypatch):
    monkeypatch.setattr("perckit.checking.tutor.find_repair", lambda *_, **__: None)
    verdict = perceptron("optimizer.step()", "if label > 0:\n    optimizer.step()\n    break")
    assert (verdict.mistake, verdict.evidence.about) == (None, "Epoch 1, row 2")


@pytest.mark.parametrize(
    ("loss", "mistake"),
    [
        ("torch.logaddexp(0 * z, z)", None),
        ("torch.log1p(torch.exp(z))", "loss-overflows"),
        ("torch.nn.BCEWithLogitsLoss()(x @ w, label)", "signs-in-cross-entropy"),
    ],
)
def test_the_bonus_is_checked_like_any_exercise(loss, mistake):
    verdict = stubs.check(LESSON, LOGISTIC, logistic_body(loss))
    assert (verdict.status, verdict.mistake) == ("wrong" if mistake else "right", mistake)


def test_a_skipped_bonus_raises_nothing_from_its_cell_to_the_end(capsys):
    cells, namespace = stubs.stubs(LESSON), {}
    for cell in ("setup", "imports", LOGISTIC, f"test-{LOGISTIC}", "overlap-curves"):
        exec(cells[cell], namespace)
    printed = capsys.readouterr().out
    assert "not attempted" in printed and "carries on" in printed and "waits for" in printed
