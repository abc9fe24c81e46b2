"""The pictures of lesson 4."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..data import Rows, corridor_data
from .canvas import (
    GREEN,
    INK,
    PURPLE,
    Picture,
    draw_line,
    drawing,
    legend_beside,
    ring,
    scatter_classes,
)

Limit = Callable[[int], float]


@dataclass(frozen=True)
class Trial:
    """What a student's functions found on the corridor data with one gap."""

    gap: float
    margin: float
    mistakes: int
    bound: float
    w: Rows


def plot_corridor(gap: float) -> Picture:
    """The corridor data, with its middle line and its two edges."""
    alt = f"Two classes on either side of an empty corridor, which reaches {gap:g} to each side."
    with drawing(alt, size=(6.2, 4.4)) as picture:
        _draw_corridor(picture.axes[0], gap)
        legend_beside(picture.axes[0])
    return picture


def plot_squeeze(
    progress: ArrayLike, length: ArrayLike, floor: Limit, ceiling: Limit, bound: float
) -> Picture:
    """A run between its floor and its ceiling, and the place further on where those two meet."""
    mistakes = np.size(progress) - 1
    alt = (
        f"Over {mistakes} mistakes the progress and the length of w lie between a straight floor "
        f"and a ceiling that flattens. The floor crosses the ceiling at k = {bound:.1f}."
    )
    with drawing(alt, columns=2, size=(8.4, 3.8)) as picture:
        near, far = picture.axes
        for axes, last in ((near, mistakes), (far, round(1.25 * bound))):
            ks = range(last + 1)
            axes.plot(ks, [ceiling(k) for k in ks], "--", color=INK, label="ceiling")
            marked = None if axes is near else [-1]
            axes.plot(length, "s-", markevery=marked, ms=4, color=PURPLE, label="length ‖w‖")
            axes.plot(progress, "o-", markevery=marked, ms=4, color=GREEN, label="progress u·w")
            axes.plot(ks, [floor(k) for k in ks], ":", color=INK, label="floor")
            axes.set(xlabel="mistakes so far, k", ylabel="size")
        near.set(title="Your run", xticks=range(0, mistakes + 1, max(1, mistakes // 4)))
        near.legend(loc="upper left")
        ring(far, (bound, floor(round(bound))))
        far.set_title("Further on, no room is left")
    return picture


def plot_trials(trials: Sequence[Trial], chosen: Trial) -> Picture:
    """One corridor with the line that was learnt, beside the mistakes and bounds of them all."""
    summary = f"γ = {chosen.margin:.3f}: {chosen.mistakes:,} mistakes, bound {chosen.bound:,.1f}"
    alt = f"Mistakes and their bound against the margin, on logarithmic axes. At {summary}."
    with drawing(alt, columns=2, size=(8.4, 3.9)) as picture:
        left, right = picture.axes
        _draw_corridor(left, chosen.gap)
        in_view = draw_line(left, chosen.w[1:], chosen.w[0], color=GREEN)
        left.set_title(f"gap {chosen.gap:g}" + "; the solid line was learnt" * in_view)

        margins = [trial.margin for trial in trials]
        right.loglog(margins, [trial.bound for trial in trials], "s--", color=INK, label="bound")
        right.plot(margins, [t.mistakes for t in trials], "o-", color=GREEN, label="mistakes")
        for height in (chosen.bound, chosen.mistakes):
            ring(right, (chosen.margin, height))
        # Plain labels: typesetting powers of ten would take longer than all the rest.
        right.minorticks_off()
        right.set_xticks([0.01, 0.03, 0.1, 0.3], ["0.01", "0.03", "0.1", "0.3"])
        right.set_yticks([1, 100, 10_000], ["1", "100", "10,000"])
        right.set(xlabel="margin γ", ylabel="mistakes", title=summary)
        right.legend(loc="upper right")
    return picture


def plot_spread(
    training: Mapping[str, Sequence[float]], test: Mapping[str, Sequence[float]]
) -> Picture:
    """Each learner's error on every split: a dot for each, and a box round the middle half."""
    alt = f"Box plots of training and test error over many splits, for: {', '.join(test)}."
    with drawing(alt, columns=2, size=(8.4, 3.8), sharey=True) as picture:
        for axes, errors, title in zip(
            picture.axes, (training, test), ("Training error", "Test error"), strict=True
        ):
            for place, rates in enumerate(errors.values(), start=1):
                fanned = place + np.linspace(-0.2, 0.2, len(rates))
                axes.plot(fanned, rates, "o", markersize=3, color=GREEN, alpha=0.5)
            axes.boxplot(
                list(errors.values()),
                tick_labels=list(errors),
                widths=0.6,
                whis=(0, 100),
                medianprops={"color": INK, "linewidth": 2},
            )
            axes.set(title=title, xlabel="learner")
        picture.axes[0].set(ylabel="error rate", ylim=(0, None))
    picture.result = " ".join(
        f"{role} error of {name}: median {np.median(rates):.2f}, "
        f"from {min(rates):.2f} to {max(rates):.2f}."
        for role, errors in (("Training", training), ("Test", test))
        for name, rates in errors.items()
    )
    return picture


def _draw_corridor(axes: Axes, gap: float) -> None:
    X, y, u = corridor_data(gap)
    scatter_classes(axes, X, y)
    axes.set(xlim=(-1.6, 2.6), ylim=(-1.5, 2.7), xticks=[-1, 0, 1, 2], yticks=[-1, 0, 1, 2])
    axes.set_aspect("equal")
    draw_line(axes, u[1:], u[0], linestyle="--", linewidth=1, label="boundary of u")
    for side in (-1, 1):
        draw_line(axes, u[1:], u[0] + side * gap * np.hypot(*u[1:]), linestyle=":", linewidth=1)
    axes.set_title(f"A corridor with gap {gap:g}")
