"""Exercises 1 and 2: the two lengths that the bound is made of."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from ..shared.inputs import floats, labels, quarters
from .shared import SETUP


def _radius(expression: str, rows: str = "with_ones(X)") -> str:
    return (
        f"def radius(X):\n    rows = {rows}\n"
        f"    lengths = np.linalg.norm(rows, axis=1)\n    return {expression}"
    )


def _margin(expression: str, m: str = "y * (with_ones(X) @ u)") -> str:
    return f"def margin(X, y, u):\n    m, length = {m}, np.linalg.norm(u)\n    return {expression}"


def margin_case(about: str, X: ArrayLike, y: ArrayLike, u: ArrayLike, name: str = "margin") -> Case:
    return Case(about, f"{name}(X, y, u)", X=floats(X), y=np.array(y), u=floats(u))


RADIUS = Exercise(
    name="radius",
    forbidden=READY_MADE_MODELS,
    setup=SETUP,
    correct=[
        _radius("lengths.max()"),
        "def radius(X):\n    return np.sqrt(1 + np.max(np.sum(X**2, axis=1)))",
        "import math\ndef radius(X):\n    return max(math.hypot(1, *row) for row in X)",
    ],
    cases=[
        Case(about, "radius(X)", X=floats(X))
        for about, X in [
            ("One row", [[4, 8]]),
            ("The longest of three rows", [[1, 0], [-6, 18], [3, -2]]),
            ("A row at the origin", [[0]]),
            ("Three features", [[5, 0, 0], [-4, -4, 3]]),
        ]
    ],
    hidden=[
        Case("Other rows", "radius(X)", X=quarters(seed, n, p))
        for seed, n, p in [(51, 30, 2), (52, 4, 4), (53, 2, 7)]
    ],
    mistakes=[
        Mistake(
            "ones-left-out",
            "That is the radius of the bare rows. The bias is updated too, so the theorem is "
            "about the rows with their leading 1.",
            _radius("lengths.max()", rows="X"),
        ),
        Mistake(
            "one-added-to-length",
            "You add 1 to the length. The 1 is another entry of the row, and goes under the "
            "square root with the rest.",
            _radius("lengths.max() + 1", rows="X"),
        ),
        Mistake(
            "ones-twice",
            "Your rows get two columns of ones, or count the 1 twice.",
            _radius("lengths.max()", rows="with_ones(with_ones(X))"),
        ),
        Mistake(
            "squared",
            "That is the square of the radius. A length ends with a square root.",
            _radius("lengths.max() ** 2"),
        ),
        Mistake(
            "whole-matrix",
            "You measure the whole matrix at once, as `np.linalg.norm` does unless it is given "
            "`axis=`, by name. Each row has a length of its own.",
            _radius("np.linalg.norm(rows)"),
            also=[
                _radius("np.linalg.norm(X)"),
                _radius("np.linalg.norm(rows, 1)"),
                _radius("np.linalg.norm(rows, 2)"),
                _radius("max(np.linalg.norm(rows))"),
            ],
        ),
        Mistake(
            "entries-counted",
            "That is how many entries a row has. Here length is geometric: the distance from "
            "the origin to the row, as a point.",
            _radius("len(rows[0])"),
        ),
        Mistake(
            "entries-added",
            "You add up a row's entries as they are. Look again at how the length of a vector is "
            "defined, at the top of the lesson.",
            _radius("np.abs(rows).sum(axis=1).max()"),
            also=[_radius("rows.sum(axis=1).max()"), _radius("np.sqrt(rows.sum(axis=1)).max()")],
        ),
        Mistake(
            "largest-before-length",
            "You pick the largest entries first, and measure those. They may come from different "
            "rows: measure each row, and only then compare.",
            _radius("np.linalg.norm(rows.max(axis=0))"),
            also=[_radius("np.linalg.norm(rows.max(axis=1))")],
        ),
        Mistake(
            "halved-for-root",
            "You halve where you mean to take a square root. Python reads `** 1/2` as `** 1`, "
            "and then `/ 2`.",
            _radius("lengths.max() ** 2 / 2"),
        ),
        Mistake(
            "wrong-axis",
            "You measure the columns. It is the rows that are added to the weights.",
            _radius("np.linalg.norm(rows, axis=0).max()"),
        ),
        Mistake(
            "not-the-longest",
            "You measure the rows rightly, but the result must be a length that no row exceeds.",
            _radius("lengths.min()"),
            also=[_radius("lengths.mean()"), _radius("lengths[0]"), _radius("lengths[-1]")],
        ),
        Mistake(
            "all-lengths",
            "You return the length of every row. The radius is just one of them.",
            _radius("lengths"),
        ),
        Mistake(
            "index-for-length",
            "That is the position of the longest row, not its length.",
            _radius("lengths.argmax()"),
        ),
        Mistake(
            "largest-entry",
            "That is the largest single entry. A row's length combines all its entries.",
            _radius("np.abs(rows).max()"),
            also=[_radius("rows.max()")],
        ),
    ],
    hints=[
        "There are three steps: give each row its leading 1, measure each row, and pick one "
        "of the lengths.",
        "`np.linalg.norm` measures length. Its argument `axis` makes it measure many vectors "
        "at once: you want as many results as there are rows.",
        "The radius is that of the smallest ball around the origin that holds every row.",
    ],
)

MARGIN = Exercise(
    name="margin",
    forbidden=READY_MADE_MODELS,
    setup=SETUP,
    correct=[
        _margin("m.min() / length"),
        """
        def margin(X, y, u):
            u /= np.sqrt(u @ u)
            return float(np.min(y * (X @ u[1:] + u[0])))
        """,
        """
        def margin(X, y, u):
            signed = [label * np.dot(u, [1, *x]) for x, label in zip(X, y)]
            return sorted(signed)[0] / sum(u**2) ** 0.5
        """,
    ],
    cases=[
        margin_case("One row of each class", [[2], [-3]], [1, -1], [-3, 4]),
        margin_case(
            "The nearest row is a -1 row", [[4, 2], [0, 1], [3, 0]], [1, -1, 1], [-1, 2, -2]
        ),
        margin_case("One row on the wrong side", [[1], [3], [-1]], [1, -1, -1], [-3, 4]),
        margin_case("A row on the boundary", [[1, 2], [3, 0]], [1, 1], [1, 1, -1]),
        margin_case("Short weights", [[1, 0, 2], [0, 4, -1]], [1, -1], [0.25, 0.25, -0.25, 0.25]),
    ],
    hidden=[
        margin_case("Many rows", quarters(54, 25, 2), labels(55, 25), quarters(56, 3)),
        margin_case("A square matrix", quarters(57, 4, 3), labels(58, 4), quarters(59, 4)),
        margin_case("One row", quarters(60, 1, 5), [-1], quarters(61, 6)),
        margin_case("A separator", [[3, 1], [0, -2], [5, 5]], [1, -1, 1], [-0.5, 1.5, 2]),
    ],
    mistakes=[
        Mistake(
            "not-normalised",
            "Doubling `u` would double your margin, though the boundary stays where it is. "
            "The margin must not depend on the length of `u`.",
            _margin("m.min()"),
        ),
        Mistake(
            "bias-not-in-length",
            "That is the distance to the boundary among the bare rows. In the theorem the bias "
            "is one more weight, so it counts towards the length of `u`.",
            _margin("m.min() / np.linalg.norm(u[1:])"),
        ),
        Mistake(
            "wrong-length",
            "The smallest signed score is right, but what you scale it by is not. Look again "
            "at how the length of `u` is measured, and where it stands in the formula.",
            _margin("m.min() / length**2"),
            also=[
                _margin("m.min() / np.abs(u).sum()"),
                _margin("m.min() / np.abs(u)"),
                _margin("m.min() * length"),
                _margin("m.min() / np.linalg.norm(X)"),
            ],
        ),
        Mistake(
            "entries-counted",
            "You divide by how many entries `u` has. Its length is geometric, like that of a row "
            "in `radius`.",
            _margin("m.min() / len(u)"),
        ),
        Mistake(
            "labels-along-columns",
            "The labels are being matched with the columns, not with the rows. Python works "
            "through `*` and `@` from left to right: use brackets, so that the scores come first.",
            _margin("m.min() / length", m="y * with_ones(X) @ u"),
        ),
        Mistake(
            "column-against-row",
            "Every label is being multiplied by every score. A column of shape (n, 1) against "
            "an array of shape (n,) broadcasts to (n, n): print the shape of your product.",
            _margin("m.min() / length", m="y[:, None] * (with_ones(X) @ u)"),
        ),
        Mistake(
            "never-positive",
            "Your margin is never above zero. If you keep a running minimum, what does it start "
            "from?",
            _margin("min(m.min(), 0) / length"),
        ),
        Mistake(
            "labels-left-out",
            "You use the scores without the labels, so a -1 row on its own side looks like a "
            "mistake. You need the signed scores.",
            _margin("m.min() / length", m="with_ones(X) @ u"),
        ),
        Mistake(
            "absolute-value",
            "Your margin is never negative. A row on the wrong side is not safe, however far "
            "from the boundary it is: let the sign show that.",
            _margin("np.abs(m).min() / length"),
            also=[
                _margin("abs(m.min()) / length"),
                _margin("max(m.min(), 0) / length"),
                _margin("m[m > 0].min() / length"),
                _margin("np.abs(m).min() / np.linalg.norm(u[1:])"),
            ],
        ),
        Mistake(
            "not-the-worst-row",
            "The margin is decided by one row alone, the worst. Print your signed scores: "
            "there should be one for each row.",
            _margin("m.max() / length"),
            also=[_margin("m.mean() / length"), _margin("m.sum() / length")],
        ),
        Mistake(
            "all-margins",
            "You return a value for every row. The margin of the data is just one of them.",
            _margin("m / length"),
        ),
        Mistake(
            "full-width",
            "That is twice the margin. It is measured from the boundary to the nearest row, "
            "not from one class across to the other.",
            _margin("2 * m.min() / length"),
        ),
        Mistake(
            "ones-left-out",
            "`u` has one more entry than a row of `X` has, because its first is the bias. "
            "Give the rows their column of ones.",
            _margin("m.min() / length", m="y * (X @ u)"),
            also=[_margin("m.min() / length", m="y * np.dot(X, u)")],
        ),
        Mistake(
            "bias-left-out",
            "Your scores leave out the bias, `u[0]`.",
            _margin("m.min() / length", m="y * (X @ u[1:])"),
            also=[_margin("m.min() / np.linalg.norm(u[1:])", m="y * (X @ u[1:])")],
        ),
        Mistake(
            "bias-last",
            "You take the last entry of `u` for the bias. In this lesson it comes first.",
            _margin("m.min() / length", m="y * (X @ u[:-1] + u[-1])"),
        ),
    ],
    hints=[
        "First find every row's signed score under `u`. The rows need their column of ones.",
        "The row with the smallest signed score is the one in most danger. Keep its sign.",
        "Last, take away the effect of the length of `u`: the length of all of it, bias included.",
    ],
)
