"""The pictures of lesson 3."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, SupportsFloat

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike, NDArray

from .canvas import (
    INK,
    classes_in_words,
    draw_line,
    drawing,
    legend_below,
    listed,
    ring,
    scatter_classes,
)


@dataclass
class Run:
    """What happened in one run of the training loop: the start, then an entry for each update."""

    X: Any = field(repr=False)
    y: Any = field(repr=False)
    k: int
    alpha: float
    iterations: int = 0
    weights: list[NDArray[np.float64]] = field(default_factory=list, repr=False)
    losses: list[float] = field(default_factory=list, repr=False)
    batches: list[NDArray[np.intp]] = field(default_factory=list, repr=False)
    moments: list[int] = field(default_factory=list, repr=False)

    def record(self, w: Any, loss: SupportsFloat, rows: ArrayLike = ()) -> None:
        """Note a copy of the weights, the whole set's loss, and the rows that led to them."""
        self.weights.append(np.array(w.tolist()))
        self.losses.append(float(loss))
        self.batches.append(np.asarray(rows))
        self.moments.append(self.iterations)

    @property
    def updates(self) -> int:
        return len(self.losses) - 1

    @property
    def setting(self) -> str:
        return f"k = {self.k}, α = {self.alpha:g}"


def plot_data(named: Mapping[str, tuple[ArrayLike, ArrayLike]], alt: str = "") -> None:
    """A scatter plot for each named pair (X, y)."""
    with drawing(alt, columns=len(named), size=(4.5 * len(named), 3.8)) as picture:
        for axes, (name, (X, y)) in zip(picture.axes, named.items(), strict=True):
            scatter_classes(axes, X, y)
            axes.set(title=name)
        picture.axes[0].legend(loc="upper left")
    picture.result = " ".join(f"{name}: {classes_in_words(*data)}" for name, data in named.items())
    picture.show()


def plot_run(run: Run, alt: str = "", last: int | None = None) -> None:
    """Every boundary of a run in the plane, or only its `last` few, beside its loss."""
    with drawing(alt, columns=2, size=(9, 4)) as picture:
        picture.figure.subplots_adjust(top=0.86)
        plane, losses = picture.axes
        draw_boundaries(plane, run, first=-last if last else 0)
        which = f"The last {last} boundaries" if last else "Every boundary"
        w = ", ".join(f"{weight:.4f}" for weight in run.weights[-1]).replace("-", "−")
        plane.set(title=f"{which}, darker with time\nlast w = ({w})")
        draw_loss(losses, run)
    picture.result = f"{run_in_words(run)} The last weights are ({w})."
    picture.show()


def plot_updates(run: Run) -> None:
    """The first six updates of a run in the plane, one to a panel."""
    alt = (
        "The first updates, one to a panel, each with its row ringed, the old boundary dashed "
        "and the new one solid."
    )
    with drawing(alt, 2, 3, size=(9, 5.8), sharex=True, sharey=True) as picture:
        for axes in picture.axes:
            scatter_classes(axes, run.X, run.y)
            axes.margins(0.1)
            axes.label_outer()
        for update, axes in enumerate(picture.axes[: run.updates], start=1):
            old, new = run.weights[update - 1 : update + 1]
            draw_line(axes, old[:2], old[2], linestyle="--", linewidth=1.2)
            draw_line(axes, new[:2], new[2])
            for row in run.batches[update]:
                ring(axes, run.X[row])
            axes.set(title=f"update {update}: loss {run.losses[update]:.2f}")
        legend_below(picture.axes[0])
    picture.result = f"The loss at the start and after each: {listed(run.losses[:7])}."
    picture.show()


def plot_losses(runs: Sequence[Run], alt: str = "") -> None:
    """The loss by update, a panel for each run."""
    size = (min(9, 5.5 * len(runs)), 3.6)
    with drawing(alt, columns=len(runs), size=size, sharey=True) as picture:
        picture.figure.subplots_adjust(top=0.85)
        for axes, run in zip(picture.axes, runs, strict=True):
            draw_loss(axes, run)
            axes.set(title=f"{run.setting}\n{axes.get_title()}")
            axes.label_outer()
        top = max(max(run.losses) for run in runs)
        picture.axes[0].set(ylim=(-0.02, max(0.6, top + 0.05)))
    picture.result = " ".join(map(run_in_words, runs))
    picture.show()


def plot_jitter(runs: Sequence[Run], last: int = 400) -> None:
    """A close look at the loss over the `last` updates of four runs, all on one scale."""
    alt = f"The loss over the last {last} updates of four runs, on one magnified scale."
    titles = [f"{run.setting}: {_band(run.losses[-last:])}" for run in runs]
    with drawing(alt, 2, 2, size=(9, 4.6), sharex=True, sharey=True) as picture:
        for axes, run, title in zip(picture.axes, runs, titles, strict=True):
            axes.plot(run.losses[-last:], linewidth=1)
            axes.set(xlabel=f"the last {last} updates", ylabel="loss on all rows", title=title)
            axes.locator_params(nbins=4)
            axes.label_outer()
    picture.result = ". ".join(titles) + "."
    picture.show()


def plot_loss_and_length(runs: Sequence[Run], alt: str = "") -> None:
    """The loss and the length of the weights, by iteration, for runs on the same data."""
    with drawing(alt, columns=2, size=(9, 4)) as picture:
        losses, lengths = picture.axes
        for run, line in zip(runs, cycle(["-", "--", ":"])):
            norms = np.linalg.norm(run.weights, axis=1)
            name = f"{run.setting}: ‖w‖ ends at {norms[-1]:.3g}"
            style: dict[str, Any] = {"linestyle": line, "linewidth": 1 if line == "-" else 2.2}
            losses.plot(run.moments, run.losses, label=run.setting, **style)
            lengths.semilogy(run.moments, norms, label=name, **style)
        losses.set(xlabel="iteration", ylabel="loss on all rows", title="The loss")
        losses.set(ylim=(0, max(0.6, *(max(run.losses) + 0.03 for run in runs))))
        lengths.set(xlabel="iteration", ylabel="‖w‖", title="The length of the weights")
        lengths.set(ylim=(1e-4, 3))
        lengths.legend(loc="lower left")
    picture.result = " ".join(
        f"{run_in_words(run)} The length of w goes from {np.linalg.norm(run.weights[0]):.3g} "
        f"to {np.linalg.norm(run.weights[-1]):.3g}."
        for run in runs
    )
    picture.show()


def run_in_words(run: Run) -> str:
    return (
        f"With {run.setting}: {run.updates} updates in {run.iterations} iterations. The loss "
        f"starts at {run.losses[0]:.3f}, is {min(run.losses):.3f} at best, ranges from "
        f"{_band(run.losses[run.updates // 2 :])} in the second half, and ends at "
        f"{run.losses[-1]:.3f}."
    )


def draw_boundaries(axes: Axes, run: Run, *, first: int = 0) -> None:
    """The data, under each boundary from update `first` on."""
    scatter_classes(axes, run.X, run.y)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    if earlier := [w for w in run.weights[first:-1] if w[:2].any()]:
        shades = colormaps["Greys"](np.linspace(0.3, 0.85, len(earlier)))
        lines = LineCollection([_segment(w) for w in earlier], colors=shades, zorder=1.5)
        lines.set(linewidth=1 if len(earlier) < 50 else 0.4)
        axes.add_collection(lines, autolim=False)
    last = run.weights[-1]
    draw_line(axes, last[:2], last[2], color=INK, linewidth=2.5, label="last boundary")
    legend_below(axes)


def draw_loss(axes: Axes, run: Run) -> None:
    """The whole set's loss at the start and after each update."""
    few = run.updates < 40
    axes.plot(run.losses, marker="o" if few else "", markersize=4, linewidth=1.5 if few else 0.9)
    axes.locator_params(axis="x", integer=True, nbins=5)
    axes.set(
        xlabel="update",
        ylabel="loss on all rows",
        ylim=(-0.02, max(0.6, max(run.losses) + 0.05)),
        title=f"{run.updates} updates, {run.iterations} iterations",
    )
    last = f"last loss {round(run.losses[-1], 4):g}"
    axes.text(0.97, 0.97, last, transform=axes.transAxes, ha="right", va="top")


def _band(losses: Sequence[float]) -> str:
    return f"{min(losses):.3f} to {max(losses):.3f}"


def _segment(w: NDArray[np.float64]) -> NDArray[np.float64]:
    """A stretch of the boundary that is long enough to cross any view of the lesson's data."""
    w1, w2, bias = w / np.hypot(w[0], w[1])
    return np.array([(-bias * w1 - far * w2, -bias * w2 + far * w1) for far in (-100, 100)])
