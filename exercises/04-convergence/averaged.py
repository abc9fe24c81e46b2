"""Exercise 9: the mean of all the weights that training passes through."""

from functools import partial

from perclib.exercises import Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.inputs import labels, quarters
from .shared import (
    LABELS,
    LOOP_MISTAKES,
    ROWS,
    SETUP,
    overlap_case,
    training_case,
    training_steps,
)

ANSWER = """
def train_averaged(X, y, n_epochs=10, eta=1.0):
    rows = with_ones(X)
    w = np.zeros(rows.shape[1])
    total = np.zeros(rows.shape[1])
    for epoch in range(n_epochs):
        for row, label in zip(rows, y):
            if label * (row @ w) <= 0:
                w = w + eta * label * row
            total = total + w
    return total / (n_epochs * len(rows))
"""
ADD = "\n            total = total + w"
STEPS = "(n_epochs * len(rows))"
EPOCHS = "range(n_epochs):"

_case = partial(training_case, "train_averaged")

TRAIN_AVERAGED = Exercise(
    name="train_averaged",
    parts=["the bias", "*the weights"],
    forbidden=READY_MADE_MODELS,
    setup=SETUP,
    correct=[
        ANSWER,
        """
        def train_averaged(X, y, n_epochs=10, eta=1.0):
            w, seen = np.zeros(X.shape[1] + 1), []
            for z in np.tile(y[:, None] * with_ones(X), (n_epochs, 1)):
                if z @ w <= 0:
                    w += eta * z
                seen.append(w.copy())
            return np.mean(seen, axis=0)
        """,
        """
        def train_averaged(X, y, n_epochs=10, eta=1.0):
            # An update stays in the weights for all the steps that are left.
            rows, steps = with_ones(X), n_epochs * len(X)
            w, mean = np.zeros((2, rows.shape[1]))
            for t in range(steps):
                z = eta * y[t % len(X)] * rows[t % len(X)]
                if z @ w <= 0:
                    w, mean = w + z, mean + z * (steps - t) / steps
            return mean.tolist()
        """,
    ],
    cases=[
        _case("One row", [[2]], [-1], 1, 0.25),
        _case("Two mistakes", [[1], [3]], [1, -1], 1, 1.0),
        _case("A row that is right already", [[0.5], [1.0], [3.0]], [1, 1, -1], 1, 1.0),
        _case("Epochs without a mistake count too", [[1], [-1]], [1, -1], 4, 2.0),
        _case("Three epochs over five rows", ROWS, LABELS, 3, 0.5),
        overlap_case("train_averaged"),
    ],
    hidden=[
        _case("Many rows", quarters(91, 20, 2), labels(92, 20), 4, 0.125),
        _case("A square matrix", quarters(93, 5, 4), [1, -1, -1, 1, -1], 12, 1.0),
        _case("Ties", [[1, 1], [-1, 0], [0, 0], [1, -1]], [1, -1, 1, -1], 2, 4.0),
    ],
    steps=training_steps("train_averaged"),
    mistakes=[
        *LOOP_MISTAKES[:1],
        Mistake(
            "always-zero",
            "You always return zeros. Either no update is made (at the start every signed "
            "score is exactly 0), or the weights never reach `total`.",
            LOOP_MISTAKES[1].code,
        ),
        *LOOP_MISTAKES[2:],
        Mistake(
            "last-weights",
            "Those are the last weights, which the plain perceptron returns. You want the mean "
            "of all that it passed through.",
            {f"total / {STEPS}": "w"},
        ),
        Mistake(
            "last-weights-divided",
            "You divide the last weights, not the sum of them all. Does `total` grow by the "
            "weights themselves on every row, and is it what you divide?",
            {"total + w": "w"},
        ),
        Mistake(
            "summed-on-mistakes-only",
            "You add the weights only after a mistake. Weights that survive many rows should "
            "count many times: check the indentation.",
            {ADD: ADD.replace("total", "    total", 1)},
            also=[
                {ADD: ADD.replace("total", "    total", 1), STEPS: "len(rows)"},
                {
                    ADD: "\n                total, k = total + w, k + 1",
                    "    for epoch": "    k = 0\n    for epoch",
                    STEPS: "k",
                },
            ],
        ),
        Mistake(
            "summed-when-right-only",
            "You add the weights only after a row that was right. Those that an update has just "
            "made count too.",
            {ADD: "\n            else:\n                total = total + w"},
        ),
        Mistake(
            "summed-before-update",
            "You add each row's weights before its update. The mean is of the weights after "
            "each row.",
            {f"total / {STEPS}": f"(total - w) / {STEPS}"},
        ),
        Mistake(
            "summed-once-an-epoch",
            "You add the weights only when an epoch ends. They should be added after every row.",
            {ADD: ADD.replace("    ", "", 1)},
            also=[{ADD: ADD.replace("    ", "", 1), STEPS: "n_epochs"}],
        ),
        Mistake(
            "not-divided",
            "That is the sum. It draws the same boundary, but the function should give the mean.",
            {f" / {STEPS}": ""},
        ),
        Mistake(
            "wrong-denominator",
            "Your sum is right, but not what you divide it by. How many times was something "
            "added to it? Mind the brackets, too.",
            {STEPS: "len(rows)"},
            also=[
                {STEPS: "n_epochs"},
                {STEPS: "n_epochs * len(rows)"},
                {STEPS: "(n_epochs * len(rows) + 1)"},
                {STEPS: "(n_epochs + len(rows))"},
                {STEPS: "(n_epochs * len(w))"},
                {STEPS: "(n_epochs * X.size)"},
                {STEPS: "len(w)"},
            ],
        ),
        Mistake(
            "one-number",
            "You average over the entries of the weights as well, and end with one number. "
            "Each weight has a mean of its own.",
            {"return total": "return total.mean()"},
            also=[{f"total / {STEPS}": "total.mean()"}],
        ),
        Mistake(
            "last-epoch-only",
            "Your mean covers only the last epoch. It should cover them all.",
            {EPOCHS: EPOCHS + "\n        total = 0", STEPS: "len(rows)"},
        ),
        Mistake(
            "stops-early",
            "You stop after an epoch without a mistake. The weights no longer change then, but "
            "their mean still does, so every epoch must be run.",
            {
                EPOCHS: EPOCHS + "\n        old = w",
                ADD: ADD + "\n        if w is old:\n            break",
                STEPS: "((epoch + 1) * len(rows))",
            },
        ),
        Mistake(
            "training-on-the-mean",
            "You use the averaged weights to decide what is a mistake. Training uses `w` alone: "
            "the average only watches.",
            {"(row @ w)": "(row @ total)"},
        ),
    ],
    hints=[
        "Train exactly as in `count_mistakes`. The sum watches, and never changes `w`.",
        "After every row, mistake or not, add the present weights to `total`.",
        "A mean is a sum divided by the number of its terms. How many rows are visited in all?",
    ],
)
