"""Lesson 5's pictures of boundaries that bend. A model is a function from points to scores."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .canvas import (
    GREEN,
    INK,
    PURPLE,
    Picture,
    draw_line,
    draw_regions,
    drawing,
    legend_below,
    legend_beside,
    listed,
    rows_wrong,
    scatter_classes,
)

Score = Callable[[Any], ArrayLike]


def plot_xor(X: ArrayLike, y: ArrayLike) -> None:
    """The four clouds, with the two diagonals whose crossing rules out a line."""
    alt = "Four clouds at the corners of a square. Opposite corners share a class."
    with drawing(alt, size=(6.0, 4.2)) as picture:
        (axes,) = picture.axes
        axes.plot([-1, 1], [-1, 1], ":", [-1, 1], [1, -1], ":", color=INK, linewidth=1)
        _draw_points(axes, X, y, "XOR")
        legend_beside(axes)
    picture.show()


def plot_regions(score: Score, X: ArrayLike, y: ArrayLike, title: str) -> None:
    """The points, over the regions that `score` gives to each class."""
    alt = f"{title}: the points of two classes, over the region given to each."
    with drawing(alt, size=(6.0, 4.2)) as picture:
        (axes,) = picture.axes
        _draw_points(axes, X, y, title)
        draw_regions(axes, score)
        legend_beside(axes)
        picture.result = f"{rows_wrong(score, X, y)} points lie in the other class's region."
    picture.show()


def kernel_picture(
    score: Score, X: ArrayLike, y: ArrayLike, counts: ArrayLike, width: float
) -> Picture:
    """The regions of a kernel perceptron, with a ring round each row that has a vote."""
    X, voters = np.asarray(X), np.asarray(counts) > 0
    alt = f"Two spirals and the boundary at kernel width {width:g}. Rows that vote are ringed."
    with drawing(alt, size=(5.9, 4.0)) as picture:
        (axes,) = picture.axes
        wrong = f"{rows_wrong(score, X, y)} training rows wrong"
        _draw_points(axes, X, y, f"width {width:g}: {wrong}")
        picture.result = f"{voters.sum()} rows vote, with {wrong}."
        rings = {"markersize": 11, "markerfacecolor": "none", "markeredgewidth": 1}
        axes.plot(*X[voters].T, "o", color=INK, label="votes", **rings)  # type: ignore[arg-type]
        draw_regions(axes, score, resolution=60)
        legend_beside(axes)
    return picture


def network_picture(
    score: Score,
    units: Sequence[Score],
    X: ArrayLike,
    y: ArrayLike,
    parameters: Sequence[ArrayLike],
) -> Picture:
    """A network with two hidden units, in the plane and in its own features."""
    W1, b1, w2, b2 = map(np.asarray, parameters)
    alt = (
        "Left: XOR, the network's regions and the line of each hidden unit. "
        "Right: the same points by their two hidden values, with the output's straight line."
    )
    with drawing(alt, columns=2, size=(8.4, 4.0)) as picture:
        plane, inside = picture.axes
        _draw_points(plane, X, y, f"The inputs: {rows_wrong(score, X, y)} wrong")
        if draw_regions(plane, score, resolution=50):
            plane.plot([], [], color=INK, label="boundary")
        for j, (colour, dashes) in enumerate([(GREEN, "--"), (PURPLE, "-.")]):
            look = {"color": colour, "linestyle": dashes, "linewidth": 2.5}
            draw_line(plane, W1[j], b1[j], label=f"unit {j + 1}", **look)

        scatter_classes(inside, np.column_stack([unit(X) for unit in units]), y)
        inside.set(xlim=(-1.15, 1.15), ylim=(-1.15, 1.15), xticks=[-1, 0, 1], yticks=[-1, 0, 1])
        inside.set(xlabel="h₁", ylabel="h₂", title="What the second layer sees")
        draw_line(inside, w2, float(b2))
        legend_below(plane)
    hidden = (f"Unit {j + 1} has weights ({listed(W1[j])}) and bias {b1[j]:.2f}." for j in (0, 1))
    picture.result = " ".join([f"{rows_wrong(score, X, y)} points are wrong.", *hidden])
    return picture


def _draw_points(axes: Axes, X: ArrayLike, y: ArrayLike, title: str) -> None:
    scatter_classes(axes, X, y)
    reach = 1.2 * np.abs(X).max()
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), title=title)
    axes.locator_params(nbins=4)
