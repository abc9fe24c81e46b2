"""Exercise 4: Rosenblatt's rule."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.inputs import floats, labels, quarters
from ..shared.term import MAKE_TOY_DATA
from .train_mistakes import MISTAKES, RULE


def _case(
    about: str, X: ArrayLike, y: ArrayLike, w: ArrayLike, b: float, n_epochs: int, eta: float
) -> Case:
    call = f"train(X, y, w, b, n_epochs={n_epochs}, eta={eta})"
    return Case(about, call, X=floats(X), y=np.array(y), w=floats(w), b=b)


# No line separates these rows, so every epoch has updates, and each class meets an exact tie.
ROWS = floats([[1, 2], [2, -1], [-1, 1], [0, -2], [3, 1]])
LABELS = np.array([1, -1, -1, 1, 1])
START = {"w": floats([1, -1]), "b": 1.0}


def _step(epoch: int, row: int) -> Case:
    """The run up to this row. A call cannot stop in mid-epoch, so a second call finishes it."""
    earlier = f"w, b = train(X, y, w, b, n_epochs={epoch - 1}, eta=0.5)\n" * (epoch > 1)
    code = f"{earlier}train(X[:{row}], y[:{row}], w, b, n_epochs=1, eta=0.5)"
    about = f"Epoch {epoch}, row {row} (that is `X[{row - 1}]`)"
    return Case(about, code, X=ROWS, y=LABELS, **START)


def _steps(epoch: int) -> list[Case]:
    # What goes wrong only between epochs shows only when one call runs them all.
    whole = Case(
        f"Epoch {epoch}, when one call runs all {epoch} epochs (one call for each works)",
        f"train(X, y, w, b, n_epochs={epoch}, eta=0.5)",
        X=ROWS,
        y=LABELS,
        **START,
    )
    return [_step(epoch, row + 1) for row in range(len(ROWS))] + [whole] * (epoch > 1)


TRAIN = Exercise(
    name="train",
    parts=["the weights", "the bias"],
    forbidden=READY_MADE_MODELS,
    needs=["weighted_sum", "predict"],
    correct=[
        RULE,
        """
        def train(X, y, w, b, n_epochs=10, eta=0.1):
            for epoch in range(n_epochs):
                mistakes = 0
                for i in range(len(y)):
                    if (weighted_sum(X[i], w, b) >= 0) == (y[i] == 1):
                        continue
                    w += eta * y[i] * X[i]
                    b += eta * y[i]
                    mistakes += 1
                print("epoch", epoch, "had", mistakes, "mistakes")
                if mistakes == 0:
                    break
            return w, b
        """,
        """
        def train(X, y, w, b, n_epochs=10, eta=0.1):
            rows, weights = np.c_[X, np.ones(len(X))], np.append(w, b)
            for step in range(n_epochs * len(X)):
                i = step % len(X)
                guess = -1 if rows[i] @ weights < 0 else 1
                weights += eta * (y[i] - guess) / 2 * rows[i]
            return [list(weights[:-1]), np.array(weights[-1])]
        """,
    ],
    cases=[
        _case("One +1 row, predicted wrongly", [[2, 3]], [1], [1, -2], 1.0, 1, 0.25),
        _case("One -1 row, predicted wrongly", [[3, 1]], [-1], [1, 2], -2.0, 1, 0.25),
        _case("One row, predicted rightly", [[1, 2]], [1], [0.5, 0], -0.25, 1, 0.5),
        _case("A +1 row with a score of exactly 0", [[1, 2]], [1], [0, 0], 0.0, 1, 0.5),
        _case("A -1 row with a score of exactly 0", [[1, 2]], [-1], [0, 0], 0.0, 1, 0.5),
        _case("Two rows, one after the other", [[1, 0], [1, 1]], [-1, 1], [0, 1], 0.0, 1, 1.0),
        _case("Three epochs over five rows", ROWS, LABELS, [1, -1], 1.0, 3, 0.5),
        _case("Three features", [[1, 0, 2], [0, 1, -1]], [-1, 1], [2, -1, 1], 0.5, 2, 0.25),
        _case("One feature", [[1], [2], [3]], [-1, -1, 1], [0], 0.0, 12, 2.0),
        Case(
            "With the default `n_epochs` and `eta`",
            "train(X, y, w, b)",
            X=floats([[1, 2], [2, 1]]),
            y=np.array([1, -1]),
            w=floats([8, -8]),
            b=0.0,
        ),
        Case(
            "The lesson's training set",
            f"{MAKE_TOY_DATA}X, _, y, _ = toy_data.split()\n"
            "train(X, y, np.zeros(2), 0.0, n_epochs=5, eta=0.1)",
        ),
    ],
    hidden=[
        _case("Many rows", quarters(21, 20, 2), labels(22, 20), [0, 0], 0.0, 4, 0.125),
        _case("A square matrix", quarters(23, 4, 4), [1, -1, -1, 1], quarters(24, 4), -1.5, 3, 0.5),
        _case("A wide matrix", quarters(25, 3, 6), [-1, 1, -1], quarters(26, 6), 0.75, 1, 2.0),
        _case("Many epochs", quarters(27, 6, 1), [1, -1, 1, -1, -1, 1], [0.5], 0.25, 13, 0.25),
        _case("Ties", [[1, 1], [2, 2], [-1, 1], [0, 0]], [1, -1, 1, -1], [1, -1], 0.0, 2, 1.0),
    ],
    steps=[step for epoch in (1, 2, 3) for step in _steps(epoch)],
    mistakes=MISTAKES,
    hints=[
        "The loops are written for you. Inside them you have one row and its label, and two "
        "things to do: decide whether this row is a mistake and, only if so, update.",
        "Your `predict` works on a single row. A mistake is a row whose prediction differs "
        "from its label.",
        "An update changes both `w` and `b`, each by adding something to its present value. "
        "Both changes involve the learning rate and the label; only one involves the row.",
    ],
)
