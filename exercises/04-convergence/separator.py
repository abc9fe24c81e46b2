"""Exercise 3: separability by linear programming."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.inputs import floats, labels, quarters
from ..shared.term import MAKE_TOY_DATA
from .shared import SETUP

ANSWER = """
def find_separator(X, y):
    rows = with_ones(X)
    A, limits = -y[:, None] * rows, -np.ones(len(rows))
    result = linprog(np.zeros(A.shape[1]), A_ub=A, b_ub=limits, bounds=(None, None))
    return result.x if result.success else None
"""
RESULT = "result.x if result.success else None"

# Many separators are right, so a case judges what the answer does and not its numbers.
VERDICT = """
from perckit.separation import describe
u = find_separator(X.copy(), y.copy())
describe(u, X, y)
"""


def _case(about: str, X: ArrayLike, y: ArrayLike) -> Case:
    return Case(about, VERDICT, X=floats(X), y=np.array(y))


def _split_by(seed: int, n: int, p: int) -> Case:
    X = quarters(seed, n, p)
    return _case("Separable rows", X, np.where(X @ quarters(seed + 1, p) > 0.3, 1, -1))


FIND_SEPARATOR = Exercise(
    name="find_separator",
    forbidden=READY_MADE_MODELS,
    setup=SETUP + "\nfrom scipy.optimize import linprog",
    correct=[
        ANSWER,
        """
        def find_separator(X, y):
            A = [[-label, *(-label * x)] for x, label in zip(X, y)]
            width = len(A[0])
            found = linprog([0] * width, A, [-1] * len(A), bounds=[(-np.inf, np.inf)] * width)
            if found.status == 0:
                return list(found.x)
        """,
        """
        def find_separator(X, y):
            # The difference of two non-negative vectors can be any vector.
            signed = np.diag(y) @ with_ones(X)
            A = np.hstack([-signed, signed])
            parts = linprog(np.ones(A.shape[1]), A_ub=A, b_ub=np.full(len(y), -2.0)).x
            return None if parts is None else np.subtract(*np.split(parts, 2))
        """,
    ],
    cases=[
        _case("Two rows, on either side of the origin", [[2], [-1]], [1, -1]),
        _case("Two rows, equally far from the origin", [[1], [-1]], [1, -1]),
        _case("A +1 row between two -1 rows", [[0], [1], [2]], [-1, 1, -1]),
        _case("The +1 class lies to the left", [[-2], [-1], [3]], [1, 1, -1]),
        _case("The boundary cannot pass through the origin", [[1], [2], [4]], [-1, 1, 1]),
        _case(
            "The corners of a square, crosswise", [[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, -1, -1]
        ),
        _case("Three features", [[1, 0, 2], [0, 3, 1], [2, 2, 0]], [1, -1, -1]),
        _case("A very narrow gap", [[1.0, 0], [1.001, 0], [0.0, 1], [3.0, -1]], [-1, 1, -1, 1]),
        _case("One point with both labels", [[1, 2], [3, 0], [1, 2]], [1, 1, -1]),
        Case(
            "Lesson 1's training set",
            f"{MAKE_TOY_DATA}X, _, y, _ = toy_data.split()" + VERDICT,
        ),
    ],
    hidden=[
        _split_by(62, 30, 2),
        _split_by(64, 5, 4),
        _case("Arbitrary labels", quarters(66, 30, 3), labels(67, 30)),
        _case("More features than rows", quarters(68, 4, 6), [1, -1, -1, 1]),
    ],
    mistakes=[
        Mistake(
            "default-bounds",
            "You find a separator only when none of its entries need be negative. Unless it is "
            "told otherwise, `linprog` keeps every unknown at zero or above: see `bounds`.",
            {", bounds=(None, None)": ""},
        ),
        Mistake(
            "cost-not-zero",
            "You miss separators that exist. If the cost can fall for ever, `linprog` reports "
            "failure: print `result.message`. Is there anything to minimise here?",
            {"np.zeros(A.shape[1])": "np.ones(A.shape[1])"},
        ),
        Mistake(
            "costs-do-not-fit",
            "`c` and `A_ub` do not fit together. `A_ub` needs a row for each row of the data and "
            "a column for each of the p + 1 unknowns, and `c` one cost for each unknown.",
            {"np.zeros(A.shape[1])": "[0]"},
            also=[{"np.zeros(A.shape[1])": "np.zeros(len(A))"}],
        ),
        Mistake(
            "limits-do-not-fit",
            "`b_ub` does not fit `A_ub`. It needs one number for each inequality, and there is "
            "an inequality for each row of the data.",
            {"-np.ones(len(rows))": "-1"},
            also=[{"-np.ones(len(rows))": "-np.ones(rows.shape[1])"}],
        ),
        Mistake(
            "misses-narrow-gaps",
            "You miss separators where the gap is narrow. A linear programme finds those too, "
            "as long as it may make the weights as large as it needs.",
            {"(None, None)": "(-1, 1)"},
            also=[{"(None, None)": "(-100, 100)"}],
        ),
        Mistake(
            "constraints-too-weak",
            "You return weights even for data that no line separates. Would "
            "all-zero weights satisfy your constraints? Are the labels in them? And when you "
            "negate an inequality, both of its sides change sign.",
            {"-np.ones(len(rows))": "np.zeros(len(rows))"},
            also=[{"-y[:, None] * rows, -np": "y[:, None] * rows, np"}],
        ),
        Mistake(
            "weights-do-not-separate",
            "You tell rightly whether a separator exists, but the weights that you return are "
            "not one. `linprog` reads each constraint as ≤, so check the sign of `A_ub`; and "
            "the bias must come first.",
            {"-y[:, None]": "y[:, None]"},
        ),
        Mistake(
            "ones-left-out",
            "Your weights have no bias: there should be p + 1 of them. Build the constraints "
            "from the rows with their column of ones, and return all the unknowns.",
            {"with_ones(X)": "X"},
            also=[{"result.x": "result.x[1:]"}],
        ),
        Mistake(
            "labels-along-columns",
            "The labels, of shape (n,), are being matched with the columns. Each label must "
            "multiply a whole row, so it needs shape (n, 1).",
            {"y[:, None]": "y"},
        ),
        Mistake(
            "equalities",
            "You ask every signed score to be exactly 1, which is seldom possible. "
            "At least 1 is enough.",
            {"A_ub=A, b_ub=": "A_eq=A, b_eq="},
        ),
        Mistake(
            "never-finds",
            "You hand back `None` even when a separator exists. Is there a `return` for the "
            "case in which the solver succeeds?",
            {RESULT: "None"},
        ),
        Mistake(
            "yes-or-no",
            "You return True or False. The caller wants the weights themselves, or `None`.",
            {RESULT: "result.success"},
        ),
        Mistake(
            "not-none",
            "Your separators work. When there is none, the result should be Python's `None`.",
            {"else None": "else False"},
            also=[{"else None": "else 'None'"}, {"else None": "else np.zeros(A.shape[1])"}],
        ),
        Mistake(
            "whole-result",
            "You return the solver's whole report. The weights are one of its fields.",
            {RESULT: "result"},
            also=[{"result.x": "result"}],
        ),
    ],
    hints=[
        "The unknowns are the p + 1 weights, and each row gives one constraint. So `A_ub` has "
        "the shape of `rows`. There is nothing to minimise, so every cost can be zero.",
        "`linprog` takes only ≤. Multiply both sides of one row's inequality by -1: what then "
        "multiplies the unknowns, and what stands on the right?",
        "`y[:, None]` is the labels as a column, which can multiply each row by its own label. "
        "And remember that a weight may be negative.",
    ],
)
