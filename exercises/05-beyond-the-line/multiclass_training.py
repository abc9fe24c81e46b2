"""On a mistake, raise the true class and lower the predicted one."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS

GUESS = "np.argmax(W @ x + b)"
RAISE_W, RAISE_B = "W[label] += eta * x", "b[label] += eta"
LOWER_W, LOWER_B = "W[guess] -= eta * x", "b[guess] -= eta"
ROWS = [[1, 0], [0, 2], [2, 1], [1, 1]]
CLASSES = [1, 2, 0, 0]


def _case(
    about: str, X: ArrayLike, y: ArrayLike, W: ArrayLike, b: ArrayLike, **settings: float
) -> Case:
    X, W, b = (np.array(value, dtype=float) for value in (X, W, b))
    arguments = "".join(f", {name}={value}" for name, value in settings.items())
    return Case(about, f"train_multiclass(X, y, W, b{arguments})", X=X, y=np.array(y), W=W, b=b)


def _from_zero(about: str, X: ArrayLike, y: ArrayLike, **settings: float) -> Case:
    return _case(about, X, y, np.zeros((3, np.shape(X)[1])), np.zeros(3), **settings)


def _hidden() -> list[Case]:
    """Halves, so that ties are common and exact."""
    rng = np.random.default_rng(52)
    return [
        _case(
            f"{n} rows, {p} features, {classes} classes",
            rng.integers(-3, 4, (n, p)) / 2,
            rng.integers(0, classes, n),
            rng.integers(-1, 2, (classes, p)),
            rng.integers(-1, 2, classes),
            n_epochs=n_epochs,
            eta=eta,
        )
        for n, p, classes, n_epochs, eta in [
            (6, 1, 2, 4, 2.0),
            (4, 4, 4, 2, 0.5),
            (25, 6, 10, 3, 0.25),
            (12, 2, 5, 7, 1.0),
        ]
    ]


TRAIN_MULTICLASS = Exercise(
    name="train_multiclass",
    parts=["the weights", "the biases"],
    forbidden=READY_MADE_MODELS,
    needs=["predict_multiclass"],
    correct=[
        f"""
        def train_multiclass(X, y, W, b, n_epochs=10, eta=1.0):
            W, b = W.copy(), b.copy()
            for epoch in range(n_epochs):
                for x, label in zip(X, y):
                    guess = {GUESS}
                    if guess != label:
                        {RAISE_W}
                        {RAISE_B}
                        {LOWER_W}
                        {LOWER_B}
            return W, b
        """,
        """
        def train_multiclass(X, y, W, b, n_epochs=10, eta=1.0):
            one_hot = np.eye(len(W))
            for i in list(range(len(X))) * n_epochs:
                change = one_hot[y[i]] - one_hot[predict_multiclass(X[i : i + 1], W, b)[0]]
                W, b = W + eta * np.outer(change, X[i]), b + eta * change
            return [W.tolist(), b.tolist()]
        """,
        """
        def train_multiclass(X, y, W, b, n_epochs=10, eta=1.0):
            for epoch in range(n_epochs):
                mistakes = 0
                for x, label in zip(X, y):
                    scores = [w.dot(x) + bias for w, bias in zip(W, b)]
                    guess = scores.index(max(scores))
                    if guess == label:
                        continue
                    mistakes += 1
                    for k, sign in ((label, 1), (guess, -1)):
                        W[k] += sign * eta * x
                        b[k] += sign * eta
                print(epoch, mistakes)
                if not mistakes:
                    break
            return W, b
        """,
    ],
    cases=[
        _from_zero(
            "One mistake: all scores tie, so class 0 is predicted", [[1, 2]], [2], n_epochs=1
        ),
        _from_zero("The same tie, when class 0 is the true class", [[1, 2]], [0], n_epochs=1),
        _case(
            "A start that is not zero, with two classes ahead of the true one",
            [[2]],
            [0],
            [[1], [3], [2]],
            [1, 0, 1],
            n_epochs=1,
            eta=0.5,
        ),
        _case(
            "A row that is right thanks to the biases", [[1]], [1], [[2], [1]], [0, 2], n_epochs=1
        ),
        _from_zero("Four rows for one epoch", ROWS, CLASSES, n_epochs=1, eta=0.25),
        _from_zero("Four rows for two epochs", ROWS, CLASSES, n_epochs=2),
        _from_zero("The default n_epochs and eta", [[7], [8], [9]], [0, 1, 2]),
    ],
    hidden=_hidden(),
    steps=[
        *(
            _from_zero(f"Epoch 1, row {i}", ROWS[:i], CLASSES[:i], n_epochs=1, eta=0.5)
            for i in range(1, 5)
        ),
        *(
            _from_zero(
                f"Epoch 2, row {i} (the rows are written out again, so that one pass stops there)",
                ROWS + ROWS[:i],
                CLASSES + CLASSES[:i],
                n_epochs=1,
                eta=0.5,
            )
            for i in range(1, 5)
        ),
    ],
    mistakes=[
        Mistake(
            "guess-not-lowered",
            "You raise the true class, but the class that wrongly won is left as it was. A "
            "mistake changes two classes.",
            {LOWER_W: "pass", LOWER_B: "pass"},
            also=[{LOWER_W: "pass", LOWER_B: "pass", RAISE_B: "pass"}],
        ),
        Mistake(
            "truth-not-raised",
            "You lower the class that wrongly won, but the true class is left as it was. A "
            "mistake changes two classes.",
            {RAISE_W: "pass", RAISE_B: "pass"},
        ),
        Mistake(
            "update-subtracted",
            "Your update makes the mistake worse. Which class should score higher on this row "
            "next time, and which lower?",
            {"W, b = W.copy(), b.copy()": "W, b, eta = W.copy(), b.copy(), -eta"},
        ),
        Mistake(
            "both-classes-raised",
            "The true class and the predicted class move the same way, so the gap between their "
            "scores does not close.",
            {LOWER_W: "W[guess] += eta * x", LOWER_B: "b[guess] += eta"},
            also=[{LOWER_W: "W[guess] += eta * x"}],
        ),
        Mistake(
            "every-other-class-lowered",
            "You lower classes that did not win. Only the predicted class is lowered; the rest "
            "stay as they are.",
            {
                LOWER_W: "W[np.arange(len(W)) != label] -= eta * x",
                LOWER_B: "b[np.arange(len(W)) != label] -= eta",
            },
        ),
        Mistake(
            "all-classes-move-together",
            "You change every class by the same amount, so none gains on another. `W[k]` and "
            "`b[k]` pick out one class.",
            {RAISE_W: "W += eta * x", RAISE_B: "b += eta", LOWER_W: "pass", LOWER_B: "pass"},
            also=[
                {
                    RAISE_W: "W += eta * label * x",
                    RAISE_B: "b += eta * label",
                    LOWER_W: "pass",
                    LOWER_B: "pass",
                }
            ],
        ),
        Mistake(
            "bias-never-updated",
            "Your biases never change. Each is like a weight on a feature that is always 1.",
            {RAISE_B: "pass", LOWER_B: "pass"},
        ),
        Mistake(
            "one-bias-updated",
            "Two rows of `W` change on a mistake, but only one bias does. Each class's bias "
            "moves with its weights.",
            {LOWER_B: "pass"},
            also=[{RAISE_B: "pass"}],
        ),
        Mistake(
            "bias-subtracted",
            "A bias moves the opposite way from its class's weights. Check the sign of each.",
            {LOWER_B: "b[guess] += eta"},
            also=[{RAISE_B: "b[label] -= eta", LOWER_B: "b[guess] += eta"}],
        ),
        Mistake(
            "bias-not-in-score",
            "The prediction that you make while training ignores the biases.",
            {GUESS: "np.argmax(W @ x)"},
        ),
        Mistake(
            "eta-left-out",
            "The size of your update does not depend on `eta`.",
            {"W, b = W.copy(), b.copy()": "W, b, eta = W.copy(), b.copy(), 1"},
            also=[{"W, b = W.copy(), b.copy()": "W, b, eta = W.copy(), b.copy(), 0.1"}],
        ),
        Mistake(
            "eta-left-out-of-bias",
            "Your weights take a step of size `eta`, but your biases do not.",
            {RAISE_B: "b[label] += 1", LOWER_B: "b[guess] -= 1"},
        ),
        Mistake(
            "eta-missing-from-weights",
            "Your biases take a step of size `eta`, but your weights do not.",
            {RAISE_W: "W[label] += x", LOWER_W: "W[guess] -= x"},
        ),
        Mistake(
            "row-left-out",
            "Every weight of a class changes by the same amount. The change should depend on the "
            "row's features.",
            {RAISE_W: "W[label] += eta", LOWER_W: "W[guess] -= eta"},
        ),
        Mistake(
            "multiplied-by-class",
            "You multiply the update by the label, as with labels of -1 and +1. Here a label is "
            "only a name: it picks a row of `W`, and takes no part in the arithmetic.",
            {"if guess != label:": "if guess != label:\n                step = eta * label"}
            | {line: line.replace("eta", "step") for line in (RAISE_W, RAISE_B, LOWER_W, LOWER_B)},
            also=[
                {
                    RAISE_W: "W[label] += eta * label * x",
                    RAISE_B: "b[label] += eta * label",
                    LOWER_W: "W[guess] -= eta * guess * x",
                    LOWER_B: "b[guess] -= eta * guess",
                },
                {RAISE_W: "W[label] += eta * label * x", LOWER_W: "W[guess] -= eta * label * x"},
            ],
        ),
        Mistake(
            "weights-overwritten",
            "An update wipes out what a class had learnt. It should be added to the weights, and "
            "not take their place.",
            {RAISE_W: "W[label] = eta * x", LOWER_W: "W[guess] = -eta * x"},
            also=[
                {
                    RAISE_W: "W[label] = eta * x",
                    RAISE_B: "b[label] = eta",
                    LOWER_W: "W[guess] = -eta * x",
                    LOWER_B: "b[guess] = -eta",
                }
            ],
        ),
        Mistake(
            "nothing-updated",
            "The weights come back just as they went in. Check the test for a mistake, and that "
            "the two halves of the update go to different classes and are stored.",
            {"guess != label": "guess == label"},
        ),
        Mistake(
            "tie-goes-to-last",
            "When scores tie you predict the last of the tied classes. Training must predict as "
            "`predict_multiclass` does, with the lowest.",
            {GUESS: "len(W) - 1 - np.argmax((W @ x + b)[::-1])"},
        ),
        Mistake(
            "tie-counts-as-mistake",
            "You update when the true class only ties for the highest score, even if it is the "
            "one predicted. Here a mistake is a prediction that differs from the label.",
            {
                f"guess = {GUESS}": "scores = W @ x + b\n            "
                "rivals = np.where(np.arange(len(W)) == label, -np.inf, scores)\n            "
                "guess = np.argmax(rivals)",
                "guess != label": "scores[guess] >= scores[label]",
            },
        ),
        Mistake(
            "lowest-score-wins",
            "While training you predict the class with the lowest score, not the highest.",
            {"argmax": "argmin"},
        ),
        Mistake(
            "score-for-class",
            "You pick a row of `W` with something that is not a whole number. Is your prediction "
            "the highest score, or the class that has it?",
            {"np.argmax": "np.max"},
        ),
        Mistake(
            "stale-predictions",
            "You predict all the rows at the start of an epoch. Each row must be predicted with "
            "the weights as they are when its turn comes.",
            {
                "for x, label in zip(X, y):": "for x, label, guess in "
                "zip(X, y, np.argmax(X @ W.T + b, axis=1)):",
                f"guess = {GUESS}": "pass",
            },
        ),
        Mistake(
            "one-row-as-a-matrix",
            "Your code asks for a second axis of something that has only one. A single row `x` "
            "has shape (p,), and its scores are a plain vector. `predict_multiclass` wants a "
            "matrix, which `x[None]` is.",
            {GUESS: "np.argmax(W @ x + b, axis=1)"},
        ),
        Mistake(
            "all-rows-for-one",
            "You use the whole set where one row is meant. `X` and `y` hold all the rows and "
            "labels; the ones in hand are `x` and `label`.",
            {"guess != label": "guess != y"},
            also=[
                {RAISE_W: "W[y] += eta * x", RAISE_B: "b[y] += eta"},
                {GUESS: "np.argmax(W @ X[0] + b)"},
            ],
        ),
        Mistake(
            "start-ignored",
            "You start from zeros, whatever `W` and `b` you are given.",
            {"W.copy(), b.copy()": "np.zeros_like(W), np.zeros_like(b)"},
        ),
        Mistake(
            "epochs-ignored",
            "You make the same number of passes whatever `n_epochs` says. Does the loop use it, "
            "and does `return` wait until the loop has finished?",
            {"range(n_epochs)": "range(1)"},
            also=[{"range(n_epochs)": "range(10)"}],
        ),
        Mistake(
            "epochs-off-by-one",
            "You make one pass too few or too many. Count the values that your `range` yields.",
            {"range(n_epochs)": "range(1, n_epochs)"},
            also=[{"range(n_epochs)": "range(n_epochs + 1)"}],
        ),
        Mistake(
            "return-in-row-loop",
            "Your function stops after the very first row. Check the indentation of `return`.",
            {"\n    return W, b": "\n            return W, b"},
        ),
        Mistake(
            "epoch-cut-short",
            "You leave the loop at the first mistake. Every row has its turn in each epoch: look "
            "for a `break` or a `return` under your `if`.",
            {LOWER_B: f"{LOWER_B}; break"},
            also=[{LOWER_B: f"{LOWER_B}; return W, b"}],
        ),
        Mistake(
            "results-swapped",
            "The numbers are right, but the weights should come first and the biases second.",
            {"return W, b": "return b, W"},
        ),
    ],
    hints=[
        "For each row, first work out which class the current weights predict. One row has one "
        "score for each class.",
        "If the prediction is right, do nothing. If not, two classes are involved, and `W[k]` "
        "and `b[k]` are the weights and the bias of class `k`.",
        "Four things change on a mistake: two rows of `W` and two biases. The true class should "
        "score higher on this row afterwards, and the predicted class lower.",
    ],
)
