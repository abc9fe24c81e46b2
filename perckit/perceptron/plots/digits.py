"""Lesson 5's pictures of the digits: images, weights and the confusion matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from .canvas import INK, drawing

SIDE = 8


def plot_digits(X: ArrayLike, titles: Sequence[str], alt: str) -> None:
    """Each row of X as an image, side by side, under its title."""
    width = 0.88 * len(titles)
    with drawing(alt, columns=len(titles), size=(width, 1.35)) as picture:
        picture.figure.subplots_adjust(left=0.01, right=0.99, bottom=0.02, top=0.68, wspace=0.12)
        for axes, row, title in zip(picture.axes, np.asarray(X), titles, strict=True):
            _draw_image(axes, row, title, cmap="gray_r", vmin=0, vmax=1)
    picture.result = f"In order: {'; '.join(' '.join(title.split()) for title in titles)}."
    picture.show()


def plot_weights(W: ArrayLike) -> None:
    """The ten rows of W as images on one scale: white for zero, and a sign on strong weights."""
    W = np.asarray(W)
    limit = np.abs(W).max()
    alt = "Each digit's weights as an image: red plus signs for it, and blue minuses against."
    with drawing(alt, rows=2, columns=5, size=(8.0, 3.4)) as picture:
        picture.figure.subplots_adjust(left=0.01, right=0.88, bottom=0.03, wspace=0.08, hspace=0.25)
        for digit, (axes, row) in enumerate(zip(picture.axes, W, strict=True)):
            image = _draw_image(axes, row, f"class {digit}", cmap="RdBu_r", vmin=-limit, vmax=limit)
            for sign, marker in ((1, "+"), (-1, "_")):
                strength = sign * row.reshape(SIDE, SIDE) / (limit or 1)
                for low, high, colour in ((0.15, 0.6, INK), (0.6, 1, "white")):
                    down, across = np.nonzero((low < strength) & (strength <= high))
                    axes.plot(across, down, marker, color=colour, markersize=6, markeredgewidth=1)
        bar = picture.figure.add_axes((0.9, 0.05, 0.02, 0.83))
        picture.figure.colorbar(image, cax=bar, label="weight")
    picture.result = " ".join(
        f"Class {digit}: highest weight at {_pixel(row.argmax())}; "
        f"lowest at {_pixel(row.argmin())}."
        for digit, row in enumerate(W)
    )
    picture.show()


def plot_confusion(counts: ArrayLike) -> None:
    """A confusion matrix, shaded by its mistakes, which the diagonal would otherwise drown."""
    counts = np.asarray(counts)
    mistakes = counts - np.diag(np.diag(counts))
    classes = range(len(counts))
    alt = "The confusion matrix: a row for each true digit and a column for each predicted one."
    with drawing(alt, size=(5.2, 4.8)) as picture:
        (axes,) = picture.axes
        axes.imshow(mistakes, cmap="Oranges", vmin=0, vmax=1.6 * max(mistakes.max(), 1))
        for true, predicted in np.argwhere(counts):
            weight = "normal" if true == predicted else "bold"
            text = str(counts[true, predicted])
            axes.text(predicted, true, text, ha="center", va="center", color=INK, weight=weight)
        axes.set(xticks=classes, yticks=classes, xlabel="predicted digit", ylabel="true digit")
        axes.set(title="Test images, by true and predicted digit")
        axes.grid(visible=False)
    confusions = (
        f"{true} read as {predicted}: {mistakes[true, predicted]}."
        for true, predicted in np.argwhere(mistakes)
    )
    picture.result = " ".join([f"{np.trace(counts)} of {counts.sum()} are right.", *confusions])
    picture.show()


def _pixel(index: int) -> str:
    return f"row {index // SIDE + 1}, column {index % SIDE + 1}"


def _draw_image(axes: Axes, row: ArrayLike, title: str, **colours: Any) -> AxesImage:
    axes.set(xticks=[], yticks=[])
    axes.set_title(title, fontsize=10)
    axes.spines[:].set(color="#bbbbbb", linewidth=0.8)
    return axes.imshow(np.reshape(row, (SIDE, SIDE)), **colours)
