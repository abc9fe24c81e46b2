"""The pictures of lesson 2. Weights come as one vector, with the bias first."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..history import scores
from . import perceptron
from .canvas import BLUE, GREEN, INK, ORANGE, PURPLE, drawing, listed
from .perceptron import Labelled


def plot_kink(slopes: Mapping[str, float]) -> None:
    """max(0, z), and through its kink a line with the slope that each spelling reports there."""
    alt = "The graph of max(0, z), with a line through its kink for each way of spelling it."
    z = np.array([-1.0, 0.0, 1.0])
    # Two of the lines coincide, so the dots are wider than the line that they may lie on.
    looks = [(BLUE, "--", 1.8), (GREEN, "-.", 1.8), (PURPLE, (0, (1, 3)), 5), (ORANGE, "-", 1.8)]
    with drawing(alt, size=(6.4, 3.4)) as picture:
        (axes,) = picture.axes
        axes.plot(z, z.clip(min=0), color=INK, linewidth=9, alpha=0.25, label="max(0, z)")
        for i, (name, slope) in enumerate(slopes.items()):
            colour, dashes, width = looks[i % len(looks)]
            label = f"{name}: slope {slope:g}"
            axes.plot(z, slope * z, color=colour, linestyle=dashes, linewidth=width, label=label)
        axes.set(xlabel="z", ylabel="value", xticks=z, yticks=z, title="One kink, many slopes")
        axes.legend(loc="upper left", handlelength=3.5)
    picture.result = " ".join(f"{name}: slope {slope:g}." for name, slope in slopes.items())
    picture.show()


def plot_boundary(w: ArrayLike, training: Labelled, test: Labelled) -> None:
    """Lesson 1's picture of a boundary, for these weights."""
    title = "The boundary that your loop found"
    # Rounded, so that right answers in any style get the same picture to the last pixel.
    perceptron.plot_boundary(partial(scores, np.asarray(w).round(10)), training, test, title).show()


def plot_errors(curves: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> None:
    """Side by side, each model's training and test error rate after every epoch."""
    alt = f"Training and test error rate against epoch, side by side for {' and '.join(curves)}."
    with drawing(alt, columns=len(curves), size=(8.4, 3.3), sharey=True) as picture:
        for axes, (name, (train, test)) in zip(picture.axes, curves.items(), strict=True):
            epochs = np.arange(1, np.size(train) + 1)
            axes.plot(epochs, train, "o-", color=GREEN, label="training")
            axes.plot(epochs, test, "x--", color=PURPLE, markeredgewidth=1.5, label="test")
            axes.set(xlabel="epoch", title=name, xticks=epochs[::3])
        top = max(0.5, np.max(np.asarray(list(curves.values()))) + 0.03)
        picture.axes[0].set(ylabel="error rate", ylim=(0, top), yticks=[0, 0.2, 0.4])
        picture.axes[-1].legend(loc="lower right")
    picture.result = " ".join(
        f"For {name}, training: {listed(train)}; test: {listed(test)}."
        for name, (train, test) in curves.items()
    )
    picture.show()
