"""The widgets of lesson 1. Each is driven by the functions that the student hands it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from ipywidgets import Button, FloatSlider, HBox, IntSlider, Play, ValueWidget, Widget, link

from perckit.data import Labels, Rows, Split, toy_split
from perckit.plots.canvas import Picture
from perckit.plots.perceptron import WeightedSum, plot_attempt, plot_separation, plot_step
from perckit.replay import Evaluate, Run, Train, errors_by_epoch
from perckit.widgets.explore import explore


def drag_boundary(weighted_sum: WeightedSum, evaluate: Evaluate, X: Rows, y: Labels) -> None:
    """Set w and b by hand, and watch the error."""

    def draw(w1: float, w2: float, b: float) -> Picture:
        w = np.array([w1, w2])
        error = float(evaluate(X, y, w, b))
        return plot_attempt(lambda rows: weighted_sum(rows, w, b), (X, y), w, b, error)

    slider = partial(FloatSlider, min=-2, max=2, step=0.05)
    names = {"w1": "w₁", "w2": "w₂", "b": "b"}
    controls = {name: partial(slider, description=shown) for name, shown in names.items()}
    explore(draw, controls, {"w1": 1.0, "w2": 1.0, "b": 0.0})


def step_through(weighted_sum: WeightedSum, run: Run) -> None:
    """Step or play through a run of `replay`, one row at a time."""
    last = len(run.b) - 1

    def buttons(controls: dict[str, ValueWidget]) -> list[Widget]:
        slider = controls["step"]

        def go_back(_: Button) -> None:
            slider.value = max((t for t in run.updates if t < slider.value), default=1)

        def go_on(_: Button) -> None:
            slider.value = min((t for t in run.updates if t > slider.value), default=last)

        back, on = Button(description="Previous mistake"), Button(description="Next mistake")
        back.on_click(go_back)
        on.on_click(go_on)
        play = Play(min=1, max=last, interval=300)
        link((slider, "value"), (play, "value"))
        return [HBox([play, back, on])]

    # The first update has no old boundary to show, since zero weights draw no line.
    start = max(run.updates[:2], default=1)
    controls = {"step": partial(IntSlider, min=1, max=last, description="step")}
    explore(partial(plot_step, weighted_sum, run), controls, {"step": start}, buttons)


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

    slider = partial(FloatSlider, min=0.25, max=start + 0.5, step=0.25, description="class_sep")
    explore(draw, {"class_sep": slider}, {"class_sep": start})
