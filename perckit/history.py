"""The weights after each epoch of a student's own torch training function."""

from collections.abc import Callable
from itertools import count

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch.optim.optimizer import Optimizer, register_optimizer_step_post_hook


def weights_by_epoch(
    train: Callable[..., ArrayLike], X: torch.Tensor, y: torch.Tensor, n_epochs: int
) -> NDArray[np.float64]:
    """What `train(X, y, n_epochs=k)` returns, for k = 1 to `n_epochs`, one row for each k.

    One run is enough for a function whose optimiser steps once a row, since the optimiser can be
    watched. Any other function is run afresh for each k.
    """
    seen: list[NDArray[np.float64]] = []
    steps = count(1)

    def watch(optimizer: Optimizer, *_: object) -> None:
        if next(steps) % len(X) == 0:
            held = [w.detach().ravel() for group in optimizer.param_groups for w in group["params"]]
            seen.append(torch.cat(held).numpy())

    def run(epochs: int) -> NDArray[np.float64]:
        return np.array(train(X.clone(), y.clone(), n_epochs=epochs), dtype=float)

    with register_optimizer_step_post_hook(watch):
        last = run(n_epochs)
    if len(seen) == n_epochs and np.array_equal(seen[-1], last):
        return np.array(seen)
    return np.array([*map(run, range(1, n_epochs)), last])
