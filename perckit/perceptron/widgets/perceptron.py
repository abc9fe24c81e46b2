"""The widgets of lesson 1. Each is driven by the functions that the student hands it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..data import Labels, Rows, Split, toy_split
from ..plots.canvas import Picture
from ..plots.perceptron import WeightedSum, plot_attempt, plot_separation, plot_step
from ..replay import Evaluate, Replay, Train, errors_by_epoch
from .explore import Control, explore


def drag_boundary(weighted_sum: WeightedSum, evaluate: Evaluate, X: Rows, y: Labels) -> None:
    """Set w and b by hand, and watch the error."""

    def draw(w1: float, w2: float, b: float) -> Picture:
        w = np.array([w1, w2], dtype=float)
        error = float(evaluate(X, y, w, b))
        return plot_attempt(lambda rows: weighted_sum(rows, w, b), (X, y), w, b, error)

    notches = [twentieth / 20 for twentieth in range(-40, 41)]
    w1, w2, b = Control("w₁", notches, 1), Control("w₂", notches, 1), Control("b", notches, 0)
    explore(draw, w1=w1, w2=w2, b=b)


def step_through(weighted_sum: WeightedSum, run: Replay) -> None:
    """Step or play through a run of `replay`, one row at a time."""
    # The first update has no old boundary to show, since zero weights draw no line.
    start = max(run.updates[:2], default=1)
    steps = range(1, len(run.b))
    step = Control("step", steps, start, play=True, stops=run.updates, stop_name="mistake")
    explore(partial(plot_step, weighted_sum, run), step=step)


def slide_separation(
    train: Train,
    evaluate: Evaluate,
    split: Callable[[float], Split] = toy_split,
    start: float = 2.0,
) -> None:
    """Move the two classes together, and watch the error curves."""

    def draw(class_sep: float) -> Picture:
        X, _, y, _ = split(class_sep)
        errors = errors_by_epoch(train, evaluate, class_sep, split=split)
        return plot_separation(class_sep, (X, y), *errors)

    notches = [quarter / 4 for quarter in range(1, round(4 * start) + 3)]
    explore(draw, class_sep=Control("class_sep", notches, start))
