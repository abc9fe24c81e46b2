"""The pictures of lesson 1."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..data import Labels, Rows
from ..replay import Replay
from .canvas import (
    CROSSES,
    GREEN,
    INK,
    PURPLE,
    Picture,
    classes_in_words,
    draw_line,
    draw_regions,
    drawing,
    legend_beside,
    listed,
    ring,
    rows_wrong,
    scatter_classes,
)

Score = Callable[[Rows], ArrayLike]
WeightedSum = Callable[[Rows, Rows, float], ArrayLike]
Labelled = tuple[Rows, Labels]

PLANE = (7.8, 4.0)


def plot_data(X: Rows, y: Labels) -> Picture:
    """The rows as points in the plane."""
    alt = f"Scatter plot of {len(X)} points: class −1 as blue dots, class +1 as orange triangles."
    with drawing(alt, size=PLANE) as picture:
        (axes,) = picture.axes
        scatter_classes(axes, X, y)
        axes.set_title(f"{len(X)} points in two classes")
        legend_beside(axes)
    # Whether the clouds touch is what a reader looks for, so name the rows where they are closest.
    gaps = np.where(y[:, None] != y, np.linalg.norm(X[:, None] - X, axis=2), np.inf).min(axis=1)
    closest = (f"({listed(X[i], 1)}) of class {y[i]:+d}" for i in np.argsort(gaps)[:6])
    picture.result = f"{classes_in_words(X, y)} Nearest the other class are {', '.join(closest)}."
    return picture


def plot_weights(score: Score, X: Rows, y: Labels, w: Rows, b: float) -> Picture:
    """The boundary, with w as an arrow that stands on it. Equal axes keep the angle true."""
    alt = "A boundary across the data. The arrow w stands at a right angle to it, on the +1 side."
    with drawing(alt, size=PLANE) as picture:
        (axes,) = picture.axes
        scatter_classes(axes, X, y)
        axes.set_aspect("equal")
        draw_regions(axes, score)
        if np.any(w):
            centre = X.mean(axis=0)
            foot = centre - np.asarray(score(centre[None]))[0] * w / np.dot(w, w)
            arrow = {"arrowstyle": "-|>", "color": INK, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", tuple(foot + w), tuple(foot), arrowprops=arrow)
            axes.annotate("w", tuple(foot + w), (4, 4), textcoords="offset points", weight="bold")
        axes.set_title(_model(w, b))
        picture.result = f"With {_model(w, b)}, {rows_wrong(score, X, y)} rows are wrong."
        legend_beside(axes)
    return picture


def plot_boundary(
    score: Score,
    training: Labelled,
    test: Labelled | None = None,
    title: str = "",
    ring_wrong: bool = False,
) -> Picture:
    """Where any score function is zero, over training rows (solid) and test rows (crosses)."""
    points = "training points" if test is None else "training points (solid) and test crosses"
    alt = f"The boundary, with the +1 side hatched, over the {points}."
    with drawing(f"{alt} {title}." if title else alt, size=PLANE) as picture:
        (axes,) = picture.axes
        scatter_classes(axes, *training, role="training")
        if test is not None:
            scatter_classes(axes, *test, role="test", markers=CROSSES)
        draw_regions(axes, score)
        said = []
        for role, (X, y) in ({"training": training} | ({"test": test} if test else {})).items():
            said.append(f"Wrong: {rows_wrong(score, X, y)} {role} rows.")
            for i in np.flatnonzero((np.asarray(score(X)) >= 0) != (y > 0)) if ring_wrong else ():
                ring(axes, X[i])
                said.append(f"Ringed: ({listed(X[i], 1)}), of class {y[i]:+g}.")
        picture.result = " ".join(said)
        axes.set_title(title)
        legend_beside(axes)
    return picture


def plot_loss() -> Picture:
    """What one row costs, as a function of its signed score."""
    alt = (
        "Two losses against the signed score m. Counting mistakes is a step from 1 down to 0 at "
        "m = 0. The perceptron loss slopes down to 0 at m = 0, and is flat from there on."
    )
    with drawing(alt, size=(6.4, 3.0)) as picture:
        (axes,) = picture.axes
        axes.plot([-2, 0, 2], [2, 0, 0], color=GREEN, linewidth=2.5, label="perceptron loss")
        axes.plot([-2, 0, 0, 2], [1, 1, 0, 0], "--", color=INK, label="counting mistakes")
        axes.set(xlabel="signed score m (negative for a mistake)", ylabel="loss")
        axes.legend()
    return picture


def plot_step(weighted_sum: WeightedSum, run: Replay, step: int) -> Picture:
    """One step, counted from 1: its row ringed, the boundary before it dashed, and after solid."""
    epoch, row = divmod(step - 1, len(run.X))
    updated = step in run.updates
    outcome = "a mistake, so an update" if updated else "right, so no change"
    title = f"Epoch {epoch + 1}, row {row + 1}: {outcome}"
    with drawing(f"{title}.", size=PLANE) as picture:
        (axes,) = picture.axes
        scatter_classes(axes, run.X, run.y)
        ring(axes, run.X[row])
        draw_regions(axes, lambda rows: weighted_sum(rows, run.w[step], run.b[step]))
        if updated:
            draw_line(axes, run.w[step - 1], run.b[step - 1], linestyle="--", label="before")
        in_view = draw_line(axes, run.w[step], run.b[step], label="now")
        wrong = rows_wrong(lambda rows: weighted_sum(rows, run.w[step], run.b[step]), run.X, run.y)
        picture.result = (
            f"The ringed row is ({listed(run.X[row])}), of class {run.y[row]:+g}. Now "
            f"{_model(run.w[step], run.b[step])}, and {wrong} rows are wrong."
            f"{'' if in_view else ' No boundary is in view.'}"
        )
        axes.set_title(title, loc="left")
        axes.set_title(f"mistakes so far: {sum(t <= step for t in run.updates)}", loc="right")
        legend_beside(axes)
    return picture


def plot_errors(training: Sequence[float], test: Sequence[float]) -> Picture:
    """The error rates after each epoch."""
    with drawing(_errors_in_words(training), size=(6.4, 3.4)) as picture:
        _draw_errors(picture.axes[0], training, test)
    picture.result = f"Training: {listed(training, 3)}. Test: {listed(test, 3)}."
    return picture


def plot_separation(
    class_sep: float, data: Labelled, training: Sequence[float], test: Sequence[float]
) -> Picture:
    """The data beside its error curves, on axes that stay put as `class_sep` changes."""
    alt = f"The toy data with class_sep = {class_sep:.2f}. {_errors_in_words(training)}"
    with drawing(alt, columns=2, size=(8.4, 3.4)) as picture:
        left, right = picture.axes
        scatter_classes(left, *data)
        reach = max(6, np.ceil(np.abs(data[0]).max()))
        left.set(xlim=(-reach, reach), ylim=(-reach, reach), xticks=[-4, 0, 4], yticks=[-4, 0, 4])
        left.set_title(f"class_sep = {class_sep:.2f}")
        _draw_errors(right, training, test)
        # A wobble of one or two rows is too small to see on this scale.
        wrong = ", ".join(str(round(error * len(data[0]))) for error in training[-5:])
        right.set_title(f"Training rows wrong: …, {wrong}")
    picture.result = f"Training rows wrong after each of the last five epochs: {wrong}."
    return picture


def plot_attempt(score: Score, data: Labelled, w: Rows, b: float, error: float) -> Picture:
    """A boundary that was chosen by hand, and its error rate."""
    n = len(data[0])
    return plot_boundary(
        score, data, title=f"{_model(w, b)}: error {error:.3f} ({round(error * n)} of {n} wrong)"
    )


def _draw_errors(axes: Axes, training: Sequence[float], test: Sequence[float]) -> None:
    epochs = range(1, len(training) + 1)
    axes.plot(epochs, training, "o-", color=GREEN, markersize=5, label="training", zorder=3)
    axes.plot(epochs, test, "s--", color=PURPLE, markersize=5, label="test")
    axes.set(
        xlabel="epoch", ylabel="error rate", xticks=epochs[::2], title="Error after each epoch"
    )
    axes.set(ylim=(-0.02, max(0.62, max(*training, *test) + 0.12)), yticks=[0, 0.2, 0.4, 0.6])
    axes.legend(loc="upper right", ncols=2)


def _errors_in_words(training: Sequence[float]) -> str:
    return (
        f"Training and test error against epoch. Over {len(training)} epochs the training error "
        f"lies between {min(training):.3f} and {max(training):.3f}, and ends at {training[-1]:.3f}."
    )


def _model(w: Rows, b: float) -> str:
    w1, w2, b = np.round([*w, b], 2) + 0.0
    return f"w = ({w1:g}, {w2:g}), b = {b:g}".replace("-", "−")
