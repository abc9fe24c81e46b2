"""The weights after each epoch of a student's own torch training function, and their errors."""

from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from perckit.quiet import quietly


def weights_by_epoch(
    train: Callable[..., ArrayLike], X: torch.Tensor, y: torch.Tensor, n_epochs: int
) -> NDArray[np.float64]:
    """What `train(X, y, n_epochs=k)` returns, for k = 1 to `n_epochs`, one row for each k.

    One run is enough for a function that differentiates one loss a row, since each loss's graph
    leads back to the weights. Any other function is run afresh for each k.
    """

    def run(epochs: int) -> NDArray[np.float64]:
        with quietly():
            return np.array(train(X.clone(), y.clone(), n_epochs=epochs), dtype=float)

    graphs = 0
    weights: list[torch.Tensor] = []
    starts: list[list[torch.Tensor]] = []  # the weights as each epoch begins

    def watching(differentiate: Callable[..., Any]) -> Callable[..., Any]:
        def watched(loss: Any, *arguments: Any, **options: Any) -> Any:
            nonlocal graphs, weights
            if graphs % len(X) == 0:
                weights = _leaves(getattr(loss, "grad_fn", None))
                starts.append([w.detach().clone() for w in weights])
            graphs += 1
            return differentiate(loss, *arguments, **options)

        return watched

    backward, grad = watching(torch.autograd.backward), watching(torch.autograd.grad)
    with patch.multiple(torch.autograd, backward=backward, grad=grad):
        last = run(n_epochs)
    if graphs == n_epochs * len(X) and all(starts):
        for order in (1, -1):  # a bias that is kept apart may come first or last
            if np.array_equal(_joined(weights[::order]), last):
                return np.array([*(_joined(start[::order]) for start in starts[1:]), last])
    return np.array([*map(run, range(1, n_epochs)), last])


def scores(w: ArrayLike, X: ArrayLike) -> NDArray[np.float64]:
    """The score of each row, for weights with the bias first."""
    return np.asarray(np.insert(X, 0, 1, axis=1) @ np.asarray(w), dtype=float)


def count_wrong(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> int:
    """How many rows are given the wrong label by weights with the bias first."""
    return int(np.sum((scores(w, X) >= 0) != (np.asarray(y) > 0)))


def _leaves(node: Any) -> list[torch.Tensor]:
    """The tensors that a graph starts from, each once."""
    if hasattr(node, "variable"):
        return [node.variable]
    earlier = getattr(node, "next_functions", ())
    return list(dict.fromkeys(leaf for before, _ in earlier for leaf in _leaves(before)))


def _joined(tensors: list[torch.Tensor]) -> NDArray[np.float64]:
    return np.concatenate([tensor.detach().numpy().ravel() for tensor in tensors])
