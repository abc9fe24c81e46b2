"""Exercise 2: from scores to labels."""

from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.inputs import floats, quarters


def _case(about: str, X: ArrayLike, w: ArrayLike, b: float) -> Case:
    return Case(about, "predict(X, w, b)", X=floats(X), w=floats(w), b=b)


def _returning(expression: str, s: str = "weighted_sum(X, w, b)") -> str:
    return f"def predict(X, w, b):\n    s = {s}\n    return {expression}"


def _looping(label: str) -> str:
    """Fails on a single row too, but the wrong label is the thing to mend first."""
    return _returning(f"[{label} for score in s]")


LABELS = "np.where(s >= 0, 1, -1)"

MISTAKES = [
    Mistake(
        "tie-gives-zero",
        "A label is always -1 or +1. What does your code do with a weighted sum of exactly zero?",
        _returning("np.sign(s)"),
    ),
    Mistake(
        "tie-gives-nan",
        "Dividing a score by its size fails when the score is exactly zero. "
        "That point needs a label too.",
        _returning("s / np.abs(s)"),
    ),
    Mistake(
        "tie-goes-negative",
        "Points exactly on the boundary get the wrong label. Read again which class gets a "
        "score of exactly zero, then look at your comparison.",
        _returning("np.where(s > 0, 1, -1)"),
        also=[_looping("1 if score > 0 else -1")],
    ),
    Mistake(
        "zero-one-labels",
        "Your labels are 0 and 1. In this course they are -1 and +1, because the update rule "
        "uses the label as a direction.",
        _returning("np.where(s >= 0, 1, 0)"),
        also=[_returning("np.where(s > 0, 1, 0)"), _looping("1 if score >= 0 else 0")],
    ),
    Mistake(
        "boolean-labels",
        "You return True and False, the result of a comparison. One more step is needed to "
        "turn these into the labels -1 and +1.",
        _returning("s >= 0"),
        also=[_returning("s > 0")],
    ),
    Mistake(
        "text-labels",
        "Your labels are pieces of text. They should be numbers, since training will multiply "
        "by them.",
        _returning("np.where(s >= 0, '+1', '-1')"),
        also=[_returning("np.where(s >= 0, '1', '-1')")],
    ),
    Mistake(
        "if-on-a-vector",
        "Python's `if`, like `and` and `or`, makes one decision, and it has been given a whole "
        "array of scores. You need a choice that is made separately for each entry.",
        _returning("1 if s >= 0 else -1"),
        also=[_returning("1 if s > 0 else -1")],
    ),
    Mistake(
        "one-label-for-all",
        "The whole matrix gets a single label. Each row needs a decision of its own, which "
        "`any`, `all` or a sum would merge with the others.",
        _returning("1 if np.all(s >= 0) else -1"),
        also=[
            _returning("1 if np.any(s >= 0) else -1"),
            _returning("1 if np.sum(s) >= 0 else -1"),
            _returning("1 if s.all() >= 0 else -1"),
            _returning("1 if s.any() > 0 else -1"),
        ],
    ),
    Mistake(
        "one-row-only",
        "Something in your code, such as `int(...)`, insists on one number. "
        "A matrix of n rows has n labels.",
        _returning(f"int({LABELS})"),
        also=[_returning("int(s >= 0)")],
    ),
    Mistake(
        "scores-in-a-list",
        "Your scores are in a Python list, which cannot be compared with a number all at once. "
        "Make sure that they come as a NumPy array, from `weighted_sum` onwards.",
        _returning(LABELS, s="weighted_sum(X, w, b).tolist()"),
    ),
    Mistake(
        "features-for-scores",
        "You have a label for each feature of each row. It is a row's score that decides, and "
        "you already have a function for that.",
        _returning(LABELS, s="X"),
        also=[_returning(LABELS, s="X * w + b")],
    ),
    Mistake(
        "labels-swapped",
        "The two classes have changed places. Which label goes with a positive score?",
        _returning("np.where(s >= 0, -1, 1)"),
        also=[_returning("np.where(s > 0, -1, 1)")],
    ),
    Mistake(
        "scores-for-labels",
        "These are the scores. A prediction keeps only which side of zero each score is on.",
        _returning("s"),
    ),
    Mistake(
        "threshold-not-zero",
        "Some positive scores get the label -1. A score is not a probability, and need not "
        "reach 0.5 or 1. At which score does the boundary lie?",
        _returning("np.where(s >= 0.5, 1, -1)"),
        also=[_returning("np.where(s > 0.5, 1, -1)"), _returning("np.where(s >= 1, 1, -1)")],
    ),
    Mistake(
        "bias-left-out",
        "Your labels do not depend on the bias, so your boundary always passes through the "
        "origin. Is `b` missing from the score, or cancelled by what you compare the score with?",
        _returning(LABELS, s="X @ w"),
    ),
    Mistake(
        "bias-twice",
        "The bias is counted twice. `weighted_sum` has already included it.",
        _returning(LABELS, s="weighted_sum(X, w, b) + b"),
    ),
    Mistake(
        "bias-subtracted",
        "The bias moves your boundary the wrong way: a larger `b` should favour +1. "
        "You already have a function that gives the whole score.",
        _returning(LABELS, s="X @ w - b"),
    ),
    Mistake(
        "matrix-only",
        "A matrix works, but a single row does not. Its score is one number, which cannot be "
        "looped over or assigned into, and its `len` counts features, not rows. `train` will hand "
        "over one row at a time, so find a way that suits both shapes.",
        _returning("np.array([1 if score >= 0 else -1 for score in s])"),
        also=[
            _returning("np.array([1 if s[i] >= 0 else -1 for i in range(len(s))])"),
            _returning("np.array([1 if s[i] >= 0 else -1 for i in range(len(X))])"),
            _returning("np.array([1 if s[i] >= 0 else -1 for i in range(s.shape[0])])"),
            _returning("[1 if weighted_sum(x, w, b) >= 0 else -1 for x in X]"),
            _returning(f"np.ones(len(X)) * {LABELS}"),
            """
            def predict(X, w, b):
                s = weighted_sum(X, w, b)
                s[s >= 0] = 1
                s[s < 0] = -1
                return s
            """,
        ],
    ),
    Mistake(
        "one-row-wrapped",
        "For a single row the label is right, but it comes wrapped in an array. "
        "One row, of shape (p,), should give one plain number.",
        _returning(f"np.atleast_1d({LABELS})"),
    ),
    Mistake(
        "column-result",
        "The labels are right, but they stand in a column, of shape (n, 1). A column compared "
        "with the n true labels would silently broadcast to (n, n), so the result must be flat.",
        _returning(f"{LABELS}.reshape(-1, 1)"),
    ),
    Mistake(
        "return-in-loop",
        "Only the first row of a matrix gets a label. A `return` inside a loop ends the "
        "function on the loop's first turn.",
        _returning("1 if np.atleast_1d(s)[0] >= 0 else -1"),
        also=[_returning("1 if next(iter(s)) >= 0 else -1")],
    ),
    Mistake(
        "last-row-only",
        "Only the last row of a matrix gets a label. Each turn of a loop replaces the label of "
        "the turn before, unless you keep them all.",
        _returning("1 if list(s)[-1] >= 0 else -1"),
    ),
    Mistake(
        "indices-for-labels",
        "These are the positions of the rows that meet a condition, which is what `np.where` "
        "gives for a condition alone. Look up what it does with more arguments.",
        _returning("np.where(s >= 0)"),
    ),
    Mistake(
        "score-rounded",
        "Scores just below zero get the label +1, as if they had been rounded or nudged upwards "
        "first. However small a score is, its sign decides.",
        _returning("np.where(np.trunc(s) >= 0, 1, -1)"),
        also=[_returning("np.where(np.round(s) >= 0, 1, -1)")],
    ),
]

PREDICT = Exercise(
    name="predict",
    forbidden=READY_MADE_MODELS,
    needs=["weighted_sum"],
    correct=[
        _returning(LABELS),
        _returning("2.0 * (s >= 0) - 1", s="np.dot(X, w) + b"),
        _returning("np.sign(s) + (s == 0)"),
        """
        def predict(X, w, b):
            if np.ndim(X) == 1:
                return -1 if weighted_sum(X, w, b) < 0 else 1
            return [predict(row, w, b) for row in X]
        """,
    ],
    cases=[
        _case("One point on each side of the boundary", [[2, 0], [0, 2]], [1, -1], 0.0),
        _case("A point exactly on the boundary", [[1, 2], [3, 0], [0, 3]], [1, -1], 1.0),
        _case("A single row", [1, 3], [1, -1], 0.5),
        _case("A single row exactly on the boundary", [1, 2, 3], [0, 0, 0], 0.0),
        _case("The bias decides", [[-3.0], [-1.0], [1.0], [2.5], [3.0], [12.0]], [1], -2.0),
        _case("Scores very close to zero", [[-1e-12], [1e-12], [-0.75], [0.25]], [1], 0.0),
        _case("A matrix with one row", [[1, 2, -1]], [1, -1, 2], 0.5),
    ],
    hidden=[
        _case("Many rows", quarters(11, 60, 2), quarters(12, 2), -0.75),
        _case("A square matrix", quarters(13, 6, 6), quarters(14, 6), 1.5),
        _case("Zero weights", quarters(15, 4, 3), [0, 0, 0], 0.0),
        _case("Exact ties", [[2.0, 1], [-2.0, -1], [0, 0.5], [4, 1.5], [4.0, 2]], [0.5, -2], 1.0),
        _case("A long row", quarters(16, 5), quarters(17, 5), 0.25),
    ],
    mistakes=MISTAKES,
    hints=[
        "You have the scores already, from `weighted_sum`. What is left is to turn each score "
        "into one of two numbers.",
        "Comparing an array with a number gives an array of True and False, one for each row. "
        "Which comparison puts a score of exactly zero on the +1 side?",
        "Read the help for `np.where`. It chooses between two values entry by entry, and "
        "works on a single number too.",
    ],
)
