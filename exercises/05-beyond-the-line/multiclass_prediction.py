"""One score for each class; the highest wins."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS

SCORES = "X @ W.T + b"
WINNER = "np.argmax(scores, axis=1)"


def _case(about: str, X: ArrayLike, W: ArrayLike, b: ArrayLike) -> Case:
    X, W, b = (np.array(value, dtype=float) for value in (X, W, b))
    return Case(about, "predict_multiclass(X, W, b)", X=X, W=W, b=b)


def _hidden() -> list[Case]:
    """Small whole numbers, so that ties are common and exact."""
    rng = np.random.default_rng(51)
    return [
        _case(
            f"{n} rows, {p} features, {classes} classes",
            rng.integers(-2, 3, (n, p)),
            rng.integers(-2, 3, (classes, p)),
            rng.integers(-4, 3, classes) / 2,
        )
        for n, p, classes in [(9, 1, 2), (4, 4, 4), (12, 3, 10), (1, 6, 5), (20, 2, 3)]
    ]


PREDICT_MULTICLASS = Exercise(
    name="predict_multiclass",
    forbidden=READY_MADE_MODELS,
    correct=[
        f"""
        def predict_multiclass(X, W, b):
            scores = {SCORES}
            return {WINNER}
        """,
        """
        def predict_multiclass(X, W, b):
            return [max(range(len(W)), key=lambda k: np.dot(W[k], x) + b[k]) for x in X]
        """,
        """
        def predict_multiclass(X, W, b):
            return (W @ X.T + b[:, None]).argmax(axis=0)
        """,
    ],
    cases=[
        _case("Two rows and three classes", [[2], [-2]], [[0], [-1], [1]], [0, 0, 0]),
        _case("The biases decide", [[1, 0]], [[1, 0], [2, 0], [0, 5]], [0, -3, 2]),
        _case("Two classes tie for the highest score", [[1, 1]], [[0, 0], [2, 0], [0, 2]], [0] * 3),
        _case("Every score is negative", [[1]], [[-3], [-1], [-2]], [0, 0, 0]),
        _case("Scores that are close together", [[0.5]], [[0.5], [1.0], [1.5]], [0, 0, 0]),
        _case("Rows on either side of zero", [[-2], [0], [3]], [[-1], [0], [1]], [0, 1.5, -1]),
        _case(
            "As many rows as features and as classes",
            [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
            [[0, 3, 0], [0, 0, 3], [3, 0, 0]],
            [4, 0, 2],
        ),
    ],
    hidden=_hidden(),
    mistakes=[
        Mistake(
            "one-winner-for-all-rows",
            "You return one number for the whole table of scores. Each row needs a winner of its "
            "own: say along which axis to look.",
            {WINNER: "np.argmax(scores)"},
        ),
        Mistake(
            "return-in-loop",
            "You return the class of the first row alone. If you wrote a loop, look at where its "
            "`return` stands.",
            {WINNER: "np.argmax(scores[0])"},
        ),
        Mistake(
            "wrong-axis",
            "You find the best row for each class, and not the best class for each row. Print the "
            "shape of your scores: which axis runs over the classes?",
            {"axis=1": "axis=0"},
        ),
        Mistake(
            "best-score-for-class",
            "You return how high the highest score is. The prediction is which class has it.",
            {"np.argmax": "np.max"},
            also=[{WINNER: "np.max(scores)"}],
        ),
        Mistake(
            "scores-for-labels",
            "These are the scores, all of them. One step is left: choose a class for each row.",
            {WINNER: "scores"},
        ),
        Mistake(
            "lowest-score-wins",
            "You pick the class with the lowest score. A higher score means a better fit.",
            {"argmax": "argmin"},
        ),
        Mistake(
            "bias-left-out",
            "The biases have no say in your result. Each class adds its own bias to its score.",
            {SCORES: "X @ W.T"},
        ),
        Mistake(
            "bias-subtracted",
            "A larger bias should favour its class, but in your code it counts against it.",
            {SCORES: "X @ W.T - b"},
        ),
        Mistake(
            "bias-added-to-weights",
            "You add the biases to the weights, so they are multiplied by the features. Look at "
            "your brackets: a bias is added to the finished dot product.",
            {SCORES: "X @ (W.T + b)"},
        ),
        Mistake(
            "bias-along-wrong-axis",
            "Your biases are lined up with the rows of `X`, and not with the classes. Print the "
            "shape of the product before you add them.",
            {SCORES: "W @ X.T + b", "axis=1": "axis=0"},
            also=[{SCORES: "W @ X.T + b"}],
        ),
        Mistake(
            "weights-not-transposed",
            "`W` has one row for each class, and a score is a dot product with one of those rows. "
            "A matrix product pairs the rows of its left side with the columns of its right.",
            {"W.T": "W"},
            also=[{SCORES: "W @ X + b"}, {"X @ W.T": "np.dot(X, W)"}],
        ),
        Mistake(
            "tie-goes-to-last",
            "When classes tie for the highest score you pick the last of them. The convention "
            "here is the one with the lowest number.",
            {WINNER: "len(W) - 1 - np.argmax(scores[:, ::-1], axis=1)"},
        ),
        Mistake(
            "classes-from-one",
            "Every prediction is one too high. The classes are numbered from 0.",
            {WINNER: f"{WINNER} + 1"},
        ),
        Mistake(
            "best-starts-at-zero",
            "You go wrong when every score is negative. The highest score wins even then: does "
            "your search start from a best score of 0?",
            {"argmax(scores": "argmax(np.maximum(scores, 0)"},
        ),
        Mistake(
            "scores-thresholded",
            "You look only at whether each score is above zero. With many classes, zero is "
            "nothing special: compare the scores with one another.",
            {"argmax(scores": "argmax(scores >= 0"},
            also=[
                {"argmax(scores": "argmax(scores > 0"},
                {"argmax(scores": "argmax(np.sign(scores)"},
                {WINNER: "np.where(scores >= 0, 1, -1)"},
                {WINNER: "np.sign(scores)"},
            ],
        ),
        Mistake(
            "largest-magnitude-wins",
            "You pick the score that is furthest from zero. A very negative score is a vote "
            "against its class.",
            {"argmax(scores": "argmax(np.abs(scores)"},
        ),
        Mistake(
            "marks-the-winner",
            "You return a table that marks the winners. Return the winning class's number, one "
            "for each row.",
            {WINNER: f"np.eye(len(W))[{WINNER}]"},
            also=[{WINNER: "scores == scores.max(axis=1, keepdims=True)"}],
        ),
    ],
    hints=[
        "First build a table of scores, with a row for each row of `X` and a column for each "
        "class. What shape is that?",
        "`X` is (n, p) and `W` is (n_classes, p). A matrix product needs the two p's to meet in "
        "the middle.",
        "NumPy has a function that gives the position of the largest entry along an axis. Its "
        "documentation says what it does with a tie.",
    ],
)
