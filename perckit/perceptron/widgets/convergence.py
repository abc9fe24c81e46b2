"""The widget of lesson 4, driven by the functions that the student hands it."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..data import Labels, Rows, corridor_data
from ..plots.canvas import Picture
from ..plots.convergence import Trial, plot_trials
from .explore import Control, explore

GAPS = (0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5)

Measure = Callable[[Rows, Labels, Rows], float]


def shrink_margin(
    margin: Measure, count_mistakes: Callable[[Rows, Labels], Any], mistake_bound: Measure
) -> None:
    """Narrow the corridor, and watch the mistakes and their bound grow together."""

    @cache
    def trial(gap: float) -> Trial:
        X, y, u = corridor_data(gap)
        mistakes, path = count_mistakes(X, y)
        gamma, bound = float(margin(X, y, u)), float(mistake_bound(X, y, u))
        return Trial(gap, gamma, int(mistakes), bound, np.asarray(path[-1]))

    def draw(gap: float) -> Picture:
        return plot_trials([trial(each) for each in sorted({*GAPS, gap})], trial(gap))

    explore(draw, gap=Control("gap", GAPS, 0.3))
