"""Exercise 5: the error rate."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.inputs import floats, labels, quarters
from ..shared.term import MAKE_TOY_DATA


def _case(about: str, X: ArrayLike, y: ArrayLike, w: ArrayLike, b: float) -> Case:
    return Case(about, "evaluate(X, y, w, b)", X=floats(X), y=np.array(y), w=floats(w), b=b)


def _returning(expression: str) -> str:
    return (
        "def evaluate(X, y, w, b):\n"
        "    s, guess = weighted_sum(X, w, b), predict(X, w, b)\n"
        f"    return {expression}"
    )


NOTEBOOK = f"{MAKE_TOY_DATA}X_train, X_test, y_train, y_test = toy_data.split()\n"

MISTAKES = [
    Mistake(
        "accuracy",
        "That is the accuracy, the share of rows that are right. The error rate is 0 for a "
        "perfect model.",
        _returning("np.mean(guess == y)"),
        also=[_returning("100 * np.mean(guess == y)")],
    ),
    Mistake(
        "count",
        "That is the number of mistakes. A rate lies between 0 and 1, so that sets of "
        "different sizes can be compared.",
        _returning("np.sum(guess != y)"),
    ),
    Mistake(
        "count-of-right",
        "That is the number of rows that are right. You need the wrong ones, as a share of all.",
        _returning("np.sum(guess == y)"),
    ),
    Mistake(
        "percentage",
        "That is a percentage. The function should give a share, between 0 and 1.",
        _returning("100 * np.mean(guess != y)"),
    ),
    Mistake(
        "zero-one-labels",
        "Every -1 row counts as a mistake, or none does. Somewhere the classes have become 0 "
        "and 1, which neither equal nor multiply like -1 and +1.",
        _returning("np.mean((s >= 0) != y)"),
        also=[
            _returning("np.mean((y + 1) / 2 * guess <= 0)"),
            _returning("np.mean((y + 1) / 2 * s <= 0)"),
        ],
    ),
    Mistake(
        "column-against-row",
        "Every prediction is being compared with every label. A column of shape (n, 1) against "
        "an array of shape (n,) broadcasts to (n, n): print the shape of your comparison.",
        _returning("np.mean(guess[:, None] != y)"),
        also=[_returning("np.sum(guess[:, None] != y) / len(y)")],
    ),
    Mistake(
        "scores-for-labels",
        "You compare the scores themselves with the labels, and a score is hardly ever exactly "
        "-1 or +1. Turn them into predictions first.",
        _returning("np.mean(s != y)"),
    ),
    Mistake(
        "always-one",
        "Your rate is 1, whatever the model. Print your comparison: it should hold True or False "
        "for each row. And `len` of such an array counts the False entries too.",
        _returning("len(guess != y) / len(y)"),
    ),
    Mistake(
        "length-of-where",
        "Your count of mistakes is always 1. Given a condition alone, `np.where` returns a tuple "
        "with one array in it: print what you take the length of.",
        _returning("len(np.where(guess != y)) / len(y)"),
    ),
    Mistake(
        "labels-not-consulted",
        "Your result depends on the predictions alone. Whether one is a mistake depends on that "
        "row's true label.",
        _returning("np.mean(guess == -1)"),
        also=[_returning("np.mean(guess == 1)"), _returning("np.mean(guess)")],
    ),
    Mistake(
        "divided-twice",
        "You divide by the number of rows twice. A mean has already done it once.",
        _returning("np.mean(guess != y) / len(y)"),
    ),
    Mistake(
        "tie-always-wrong",
        "A row exactly on the boundary always counts as a mistake in your code. `predict` "
        "calls it +1, and sometimes that is right.",
        _returning("np.mean(y * s <= 0)"),
    ),
    Mistake(
        "tie-never-wrong",
        "A row exactly on the boundary never counts as a mistake in your code. `predict` "
        "calls it +1, and sometimes that is wrong.",
        _returning("np.mean(y * s < 0)"),
    ),
    Mistake(
        "tie-goes-negative",
        "You take a row exactly on the boundary to be predicted -1, while `predict` calls it +1.",
        _returning("np.mean((s > 0) != (y > 0))"),
    ),
    Mistake(
        "distance-between-labels",
        "Each mistake counts as 2 or as 4, because -1 and +1 are 2 apart. "
        "A mistake should count once.",
        _returning("np.mean(np.abs(guess - y))"),
        also=[_returning("np.mean((guess - y) ** 2)")],
    ),
    Mistake(
        "mistakes-cancel",
        "Mistakes on the two classes have opposite signs in your sum, and cancel each other. "
        "Ask only whether a prediction and its label differ.",
        _returning("np.mean(guess - y)"),
        also=[_returning("np.mean(y - guess)"), _returning("abs(np.mean(y - guess))")],
    ),
    Mistake(
        "one-class-only",
        "You count the mistakes on only one of the two classes.",
        _returning("np.mean(guess > y)"),
        also=[_returning("np.mean(guess < y)")],
    ),
    Mistake(
        "wrong-denominator",
        "You count the mistakes rightly, but divide by something other than the number of "
        "rows. `X` has shape (n, p).",
        _returning("np.sum(guess != y) / X.shape[1]"),
        also=[
            _returning("np.sum(guess != y) / X.size"),
            _returning("np.sum(guess != y) / np.sum(guess == y)"),
            _returning("np.sum(guess != y) / (len(y) - 1)"),
            _returning("np.sum(guess != y) / 100"),
            _returning("np.sum(guess != y) / 105"),
            _returning("np.sum(guess != y) / 150"),
        ],
    ),
    Mistake(
        "floor-division",
        "Your rate is rounded down to a whole number. `//` and `int` throw the fraction away.",
        _returning("np.sum(guess != y) // len(y)"),
    ),
    Mistake(
        "rounded",
        "Your rate is right, but rounded. Round when you print; return the full value.",
        _returning("round(np.mean(guess != y), 2)"),
        also=[_returning(f"round(np.mean(guess != y), {places})") for places in (0, 1, 3, 4, 5)],
    ),
    Mistake(
        "not-averaged",
        "You have a value for each row, which says whether it is a mistake. "
        "One step is left: sum these up in a single number.",
        _returning("guess != y"),
        also=[_returning("(guess != y) / len(y)")],
    ),
    Mistake(
        "return-in-loop",
        "At most one mistake is ever counted. Look for a `return` inside your loop, or a counter "
        "that is set where it should grow.",
        _returning("int(guess[0] != y[0]) / len(y)"),
        also=[
            _returning("int(np.any(guess != y)) / len(y)"),
            _returning("1 / len(y) if np.any(guess != y) else None"),
            _returning("int(guess[-1] != y[-1]) / len(y)"),
        ],
    ),
    Mistake(
        "if-on-a-vector",
        "Python's `if` makes one decision, and it has been given a comparison of whole arrays. "
        "Either go through the rows one by one, or let NumPy count for you.",
        _returning("(1 if guess != y else 0) / len(y)"),
    ),
    Mistake(
        "bias-left-out",
        "You judge a model without its bias. Pass `b` on to whatever makes the predictions.",
        _returning("np.mean(predict(X, w, 0) != y)"),
    ),
    Mistake(
        "notebook-variables",
        "Your function uses the lesson's own rows or labels, whatever it is given. "
        "Inside it, use only its arguments `X` and `y`.",
        NOTEBOOK + _returning("np.mean(predict(X_train, w, b) != y_train)"),
        also=[NOTEBOOK + _returning("np.mean(predict(X_test, w, b) != y_test)")],
    ),
    Mistake(
        "loss-for-error",
        "That is the perceptron loss, which grows with how wrong each score is. The error rate "
        "only counts: a row is wrong or it is not.",
        _returning("np.mean(np.maximum(0, -y * s))"),
    ),
]

EVALUATE = Exercise(
    name="evaluate",
    forbidden=READY_MADE_MODELS,
    needs=["weighted_sum", "predict"],
    correct=[
        _returning("np.mean(guess != y)"),
        _returning("1 - np.count_nonzero(guess == y) / X.shape[0]"),
        _returning("np.abs(y - guess).mean() / 2"),
        """
        def evaluate(X, y, w, b):
            wrong = 0
            for x, label in zip(X, y):
                if predict(x, w, b) * label < 0:
                    wrong += 1
            return wrong / len(y)
        """,
    ],
    cases=[
        _case("One mistake in four rows", [[1], [3], [-2], [-3]], [1, 1, 1, -1], [1], 0.0),
        _case("No mistakes", [[2, 0], [0, 3]], [1, -1], [1, -1], 0.0),
        _case("Every row wrong", [[2, 0], [0, 3]], [-1, 1], [1, -1], 0.0),
        _case("A +1 row exactly on the boundary", [[2], [0]], [1, -1], [1], -2.0),
        _case("A -1 row exactly on the boundary", [[2], [0], [5]], [-1, -1, 1], [1], -2.0),
        _case(
            "Mistakes in both classes",
            [[1, 0], [0, 1], [3, 1], [-2, 0], [0, 4], [1, 1], [4, 0]],
            [1, 1, -1, 1, -1, -1, -1],
            [1, -1],
            -1.5,
        ),
        _case("A single row of three features", [[1, 2, 3]], [-1], [1, 0, 1], 0.5),
    ],
    hidden=[
        _case("Many rows", quarters(31, 45, 2), labels(32, 45), quarters(33, 2), 0.5),
        _case("A square matrix", quarters(34, 6, 6), labels(35, 6), quarters(36, 6), -2.0),
        _case("Zero weights", quarters(37, 5, 3), [1, -1, 1, 1, -1], [0, 0, 0], 0.0),
        _case("One class", quarters(38, 11, 4), [-1] * 11, quarters(39, 4), 1.25),
    ],
    mistakes=MISTAKES,
    hints=[
        "Begin with the predictions for all the rows: you have a function for that.",
        "Comparing two arrays of the same shape gives True or False for each row. Which "
        "comparison is True for the mistakes?",
        "In arithmetic True counts as 1 and False as 0. What does the sum of such an array "
        "tell you? And its mean?",
    ],
)
