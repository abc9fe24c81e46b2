"""Lesson 3's sliders for the batch size and the learning rate."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..plots.canvas import Picture, drawing
from ..plots.minibatch import Run, draw_boundaries, draw_loss, run_in_words
from .explore import Control, explore

BATCH_SIZES = [1, 2, 5, 10, 30, 100, 300]
RATES = [0.0001, 0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0]
# Few enough for the picture to follow the slider.
ITERATIONS = 200

Datasets = Mapping[str, tuple[Any, Any]]


def explore_batches(fit: Callable[..., Run], datasets: Datasets) -> None:
    """Choose the data, k and alpha, and see what the notebook's own `fit` makes of them."""
    explore(
        partial(draw_setting, fit, datasets),
        data=Control("data", list(datasets), next(iter(datasets))),
        k=Control("k", BATCH_SIZES, 10),
        alpha=Control("alpha", RATES, 1.0),
    )


def draw_setting(
    fit: Callable[..., Run], datasets: Datasets, data: str, k: int, alpha: float
) -> Picture:
    run = fit(*datasets[data], k=k, alpha=alpha, max_iterations=ITERATIONS)
    alt = f"The last boundary, and the loss by update, on the {data} data with {run.setting}."
    with drawing(alt, columns=2, size=(8.4, 3.6)) as picture:
        plane, losses = picture.axes
        draw_boundaries(plane, run, first=run.updates)
        plane.set(title=f"{data}: {run.setting}")
        plane.locator_params(nbins=4)
        draw_loss(losses, run)
        losses.locator_params(axis="y", nbins=4)
        picture.result = run_in_words(run)
    return picture
