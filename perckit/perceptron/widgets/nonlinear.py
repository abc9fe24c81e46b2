"""Lesson 5's sliders: the width of a kernel, and a network as it learns."""

from collections.abc import Callable, Mapping, Sequence

import torch
from numpy.typing import ArrayLike

from ..plots.canvas import Picture
from ..plots.nonlinear import Score, kernel_picture, network_picture
from .explore import Control, explore

WIDTHS = [0.15, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0]
EPOCHS = [0, 1, 2, 5, 10, 15, 20, 30, 50, 100, 200]

Parameters = Sequence[torch.Tensor]


def explore_width(
    fit: Callable[[float], tuple[ArrayLike, Score]], X: ArrayLike, y: ArrayLike
) -> None:
    """Slide the kernel's width. `fit(width)` gives the counts and a score function."""

    def draw(width: float) -> Picture:
        counts, score = fit(width)
        return kernel_picture(score, X, y, counts, width)

    explore(draw, width=Control("width", WIDTHS, 0.5))


def explore_network(
    train: Callable[..., Parameters],
    scores: Callable[[torch.Tensor, Parameters], torch.Tensor],
    starts: Mapping[str, Parameters],
    X: torch.Tensor,
    y: torch.Tensor,
) -> None:
    """Choose a start and slide through the epochs, with the student's own two functions."""

    def scorer(*parameters: torch.Tensor) -> Score:
        return lambda points: scores(torch.as_tensor(points), parameters).numpy()

    def draw(start: str, epochs: int) -> Picture:
        begun = [tensor.clone() for tensor in starts[start]]
        reached = train(X, y, begun, n_epochs=epochs) if epochs else begun
        W1, b1, w2, b2 = (tensor.detach() for tensor in reached)
        # An output layer that listens to one hidden unit shows that unit's value.
        units = [scorer(W1, b1, only, 0 * b2) for only in torch.eye(len(w2), dtype=w2.dtype)]
        arrays = [tensor.numpy() for tensor in (W1, b1, w2, b2)]
        return network_picture(scorer(W1, b1, w2, b2), units, X.numpy(), y.numpy(), arrays)

    start = Control("start", list(starts), next(iter(starts)))
    explore(draw, start=start, epochs=Control("epochs", EPOCHS, EPOCHS[-1], play=True))
