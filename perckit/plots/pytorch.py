"""The pictures of lesson 2. Weights come as one vector, with the bias first."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from perckit.plots.canvas import (
    BLUE,
    CROSSES,
    GREEN,
    INK,
    ORANGE,
    PURPLE,
    draw_line,
    drawing,
    scatter_classes,
)

Split = tuple[ArrayLike, ArrayLike]


def plot_kink(slopes: Mapping[str, float]) -> None:
    """max(0, z), and through its kink a line with the slope that each spelling reports there."""
    alt = "The graph of max(0, z), with a line through its kink for each way of spelling it."
    z = np.array([-1.0, 0.0, 1.0])
    looks = [(BLUE, "--"), (GREEN, "-."), (PURPLE, (0, (1, 3))), (ORANGE, (0, (5, 7)))]
    with drawing(alt, size=(6.4, 3.4)) as picture:
        (axes,) = picture.axes
        axes.plot(z, z.clip(min=0), color=INK, linewidth=6, alpha=0.3, label="max(0, z)")
        for i, (name, slope) in enumerate(slopes.items()):
            colour, dashes = looks[i % len(looks)]
            label = f"{name}: slope {slope:g}"
            axes.plot(z, slope * z, color=colour, linestyle=dashes, linewidth=2, label=label)
        axes.set(xlabel="z", ylabel="value", xticks=z, yticks=z, title="One kink, many slopes")
        axes.legend(loc="upper left", handlelength=3.5)
    picture.show()


def plot_boundary(w: ArrayLike, train: Split, test: Split) -> None:
    """The line of `w`, over training points as dots and test points as crosses."""
    w = np.asarray(w)
    alt = "Two classes of training and test points, with the learnt straight boundary between them."
    with drawing(alt, size=(7.2, 4.2)) as picture:
        (axes,) = picture.axes
        scatter_classes(axes, *train, role="train")
        scatter_classes(axes, *test, role="test", markers=CROSSES)
        draw_line(axes, w[1:], w[0], label="boundary")
        axes.set(title="The boundary that your loop found")
        picture.figure.subplots_adjust(right=0.78)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    picture.show()


def plot_errors(curves: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> None:
    """Side by side, each model's training and test error rate after every epoch."""
    alt = f"Training and test error rate against epoch, side by side for {' and '.join(curves)}."
    with drawing(alt, columns=len(curves), size=(8.4, 3.3), sharey=True) as picture:
        for axes, (name, (train, test)) in zip(picture.axes, curves.items(), strict=True):
            epochs = np.arange(1, np.size(train) + 1)
            axes.plot(epochs, train, "o-", color=GREEN, label="training")
            axes.plot(epochs, test, "x--", color=PURPLE, markeredgewidth=1.5, label="test")
            axes.set(xlabel="epoch", title=name)
        picture.axes[0].set(ylabel="error rate", ylim=(0, 0.5))
        picture.axes[-1].legend(loc="lower right")
    picture.show()
