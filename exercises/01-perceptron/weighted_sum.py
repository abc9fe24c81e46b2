"""Exercise 1: the score of each row."""

from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.inputs import floats, quarters
from ..shared.term import MAKE_TOY_DATA


def _case(about: str, X: ArrayLike, w: ArrayLike, b: float) -> Case:
    return Case(about, "weighted_sum(X, w, b)", X=floats(X), w=floats(w), b=b)


def _returning(expression: str) -> str:
    return f"def weighted_sum(X, w, b):\n    return {expression}"


MISTAKES = [
    Mistake(
        "rows-summed",
        "You have added up all the rows into one number. Each row is a separate example, "
        "and needs a score of its own.",
        _returning("np.sum(X * w) + b"),
        also=[
            _returning("np.sum(X @ w + b)"),
            _returning("np.sum(X * w + b)"),
            _returning("sum(X @ w) + b"),
            _returning("sum(np.dot(x, w) for x in X) + b"),
        ],
    ),
    Mistake(
        "bias-left-out",
        "Your scores do not depend on `b`. The score has one term that belongs to no feature.",
        _returning("X @ w"),
    ),
    Mistake(
        "bias-subtracted",
        "The bias pushes your scores the wrong way. Some books subtract a threshold, but "
        "here a larger `b` should give a larger score.",
        _returning("X @ w - b"),
    ),
    Mistake(
        "elementwise-product",
        "You have one number for each feature of each row. `*` multiplies entry by entry; "
        "a dot product goes on to combine the products of a row.",
        _returning("X * w + b"),
    ),
    Mistake(
        "column-result",
        "The numbers are right, but they stand in a column, of shape (n, 1). A column compared "
        "with the n labels would silently broadcast to (n, n), so the result must be flat.",
        _returning("(X @ w + b).reshape(-1, 1)"),
        also=[_returning("X @ w[:, None] + b")],
    ),
    Mistake(
        "product-order",
        "The weights are being matched with the rows of `X`, not with its columns. `X` has "
        "shape (n, p) and `w` has shape (p,): which two lengths must meet in the product?",
        _returning("w @ X + b"),
        also=[
            _returning("np.dot(w, X) + b"),
            _returning("sum(X[j] * w[j] for j in range(len(w))) + b"),
            _returning("sum(x * weight for x, weight in zip(X, w)) + b"),
            _returning("sum(X[i] * w[i] for i in range(len(X))) + b"),
            _returning("X[0] * w[0] + X[1] * w[1] + b"),
        ],
    ),
    Mistake(
        "wrong-axis",
        "You are adding down the columns, which gives one number for each feature. "
        "A score adds along a row.",
        _returning("np.sum(X * w, axis=0) + b"),
    ),
    Mistake(
        "matrix-only",
        "A matrix works, but a single row, of shape (p,), does not: its one axis runs over the "
        "features. `train` will hand over one row at a time, so find a way that suits both shapes.",
        _returning("np.sum(X * w, axis=1) + b"),
        also=[
            _returning("np.array([np.dot(x, w) + b for x in X])"),
            _returning("np.array([np.sum(x * w) + b for x in X])"),
            _returning("np.array([x @ w + b for x in X])"),
            _returning("np.array([sum(a * c for a, c in zip(x, w)) + b for x in X])"),
            _returning("X @ w + np.full(len(X), b)"),
            "def weighted_sum(X, w, b):\n    n, p = X.shape\n    return X @ w + b",
            _returning("sum(X[:, j] * w[j] for j in range(len(w))) + b"),
            _returning("sum(X[:, j] * w[j] for j in range(X.shape[1])) + b"),
        ],
    ),
    Mistake(
        "one-row-only",
        "A single row works, but a matrix does not: something in your code insists on one "
        "number. A matrix of n rows has n scores.",
        _returning("float(X @ w + b)"),
        also=[_returning("(X @ w + b).item()")],
    ),
    Mistake(
        "one-row-wrapped",
        "For a single row the number is right, but it comes wrapped in an array. "
        "One row, of shape (p,), should give one plain number.",
        _returning("np.atleast_2d(X) @ w + b"),
    ),
    Mistake(
        "squeezed",
        "A matrix that happens to have one row is still a matrix, and should give an array of "
        "one score. Something in your code drops an axis of length 1.",
        _returning("np.squeeze(X @ w + b)"),
    ),
    Mistake(
        "bias-per-feature",
        "The bias is counted once for every feature. In the formula, is it inside the sum "
        "or outside it?",
        _returning("np.sum(X * w + b, axis=-1)"),
        also=[_returning("np.sum(X * w + b, axis=1)")],
    ),
    Mistake(
        "bias-inside-product",
        "The bias is caught up in the product. It is a term of its own, which no feature and "
        "no weight multiplies. Check your brackets and operators.",
        _returning("X @ (w + b)"),
        also=[_returning("(X + b) @ w"), _returning("X @ w * b")],
    ),
    Mistake(
        "weights-left-out",
        "Your scores are those of a model whose weights are all 1. Each feature should count "
        "as much as its weight says.",
        _returning("np.sum(X, axis=-1) + b"),
    ),
    Mistake(
        "averaged",
        "You have the mean of each row's products. A weighted sum does not divide by the "
        "number of features.",
        _returning("np.mean(X * w, axis=-1) + b"),
    ),
    Mistake(
        "two-features-only",
        "Only the first two features count in your score. The toy data has two, but the "
        "function should work for any number p.",
        _returning("X[..., 0] * w[0] + X[..., 1] * w[1] + b"),
        also=[_returning("X[:, 0] * w[0] + X[:, 1] * w[1] + b")],
    ),
    Mistake(
        "return-in-loop",
        "Only the first row of a matrix gets a score. A `return` inside a loop ends the "
        "function on the loop's first turn.",
        _returning("np.atleast_2d(X)[0] @ w + b"),
        also=[_returning("np.dot(X[0], w) + b"), _returning("[np.dot(X[0], w) + b]")],
    ),
    Mistake(
        "last-row-only",
        "Only the last row of a matrix gets a score. Each turn of a loop replaces the score of "
        "the turn before, unless you keep them all.",
        _returning("np.dot(X[-1], w) + b"),
        also=[_returning("np.atleast_2d(X)[-1] @ w + b")],
    ),
    Mistake(
        "sign-dropped",
        "Your scores are never negative. A score keeps its sign, which says on which side of "
        "the boundary the row lies.",
        _returning("np.abs(X @ w + b)"),
    ),
    Mistake(
        "rows-changed",
        "Your function alters the caller's `X`, so a second call gives other scores. An "
        "operator such as `*=` changes an array in place: give the result a name of its own.",
        "def weighted_sum(X, w, b):\n    X *= w\n    return X.sum(axis=-1) + b",
    ),
    Mistake(
        "notebook-variables",
        "Your function always scores the lesson's training set, whatever it is given. "
        "Inside it, use its own argument `X`.",
        f"{MAKE_TOY_DATA}X_train = toy_data.split()[0]\n" + _returning("X_train @ w + b"),
    ),
    Mistake(
        "labels-for-scores",
        "You return only the sign of each score. That step belongs to the next exercise; "
        "this one hands back the score itself.",
        _returning("np.sign(X @ w + b)"),
        also=[_returning("np.where(X @ w + b >= 0, 1, -1)")],
    ),
]

WEIGHTED_SUM = Exercise(
    name="weighted_sum",
    forbidden=READY_MADE_MODELS,
    correct=[
        _returning("X @ w + b"),
        _returning("b + np.dot(w, np.transpose(X))"),
        _returning("(np.asarray(X) * w).sum(axis=-1) + b"),
        """
        def weighted_sum(X, w, b):
            if np.ndim(X) == 2:
                return np.array([weighted_sum(row, w, b) for row in X])
            total = 0
            for feature, weight in zip(X, w):
                total += feature * weight
            return float(total + b)
        """,
    ],
    cases=[
        _case("Three rows of two features", [[1, 0], [0, 1], [2, 3]], [2, -1], 0.5),
        _case("A single row", [3, 1], [2, -1], 0.5),
        _case("As many rows as features", [[1, 2], [3, 4]], [1, -2], 3.0),
        _case("A matrix with one row", [[1, 2, 3]], [1, 0.5, -2], -1.0),
        _case("Four features", [[1.0, 2, 3, 4], [0, -1, 0, 1.5]], [1, -1, 2, 0.25], 0.0),
        _case("One feature", [[2.0], [-1.0], [0.5]], [-2], 1.0),
        Case(
            "A second call on the same rows",
            "weighted_sum(X, w, b)\nweighted_sum(X, w, b)",
            X=floats([[1, 2], [0, -1], [3, 1]]),
            w=floats([2, 3]),
            b=-1.0,
        ),
    ],
    hidden=[
        _case("Many rows", quarters(1, 40, 2), quarters(2, 2), -1.25),
        _case("A square matrix", quarters(3, 5, 5), quarters(4, 5), 2.0),
        _case("A long row", quarters(5, 7), quarters(6, 7), 0.75),
        _case("Zero weights", quarters(7, 3, 4), [0, 0, 0, 0], 0.0),
    ],
    mistakes=MISTAKES,
    hints=[
        "Start with one row: multiply each feature by its weight, add up the products, and "
        "then bring in the bias.",
        "Multiplying pair by pair and adding up is a dot product. NumPy has an operator for "
        "it, and it is not `*`.",
        "A matrix of shape (n, p) times a vector of shape (p,) is the dot product of every row "
        "with that vector. The same operator copes with a single row, so you need no loop.",
    ],
)
