"""Stochastic gradient descent in PyTorch: one loop, and a loss for each model."""

from collections.abc import Callable

import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.utils.data import DataLoader, TensorDataset

from perclib.reference import arguments
from perclib.reference.arguments import Floats


def perceptron_loss(m: Tensor) -> Tensor:
    """max(0, -m) for each signed score m = y·s, with slope -1 on the kink at m = 0."""
    # Not clamp, max or relu: each picks its own slope on the kink, and clamp's changed in 2.14.
    return torch.where(m <= 0, -m, 0.0)


def logistic_loss(m: Tensor) -> Tensor:
    """The cross entropy log(1 + exp(-m)) for each signed score m = y·s, without overflow."""
    return -torch.nn.functional.logsigmoid(m)


def train_perceptron_SGD_pytorch(
    X: Tensor | ArrayLike, y: Tensor | ArrayLike, n_epochs: int = 30, eta: float = 0.1
) -> Floats:
    """Descend the perceptron loss max(0, -y·s), a row at a time, in order and from zero.

    A row with y·s = 0 makes a full update, so this is the textbook rule.

    Parameters
    ----------
    X : tensor or array-like of shape (n, p)
        The training rows, without a column of ones.
    y : tensor or array-like of shape (n,)
        Their labels, each -1 or +1.
    n_epochs : int, default=30
        How many passes to make over the rows.
    eta : float, default=0.1
        The learning rate, above zero.

    Returns
    -------
    float64 ndarray of shape (p + 1,)
        The bias, then a weight for each feature.

    Examples
    --------
    >>> train_perceptron_SGD_pytorch(torch.tensor([[2.0, 3.0]]), torch.tensor([1]), eta=0.5)
    array([0.5, 1. , 1.5])
    """
    return _descend(perceptron_loss, X, y, n_epochs, eta)


def train_logistic_regression_SGD_pytorch(
    X: Tensor | ArrayLike, y: Tensor | ArrayLike, n_epochs: int = 100, eta: float = 0.1
) -> Floats:
    """Descend the cross entropy log(1 + exp(-y·s)), a row at a time, in order and from zero.

    Parameters
    ----------
    X, y, eta
        As for `train_perceptron_SGD_pytorch`.
    n_epochs : int, default=100
        How many passes to make over the rows.

    Returns
    -------
    float64 ndarray of shape (p + 1,)
        The bias, then a weight for each feature.

    Examples
    --------
    >>> X, y = torch.tensor([[2.0, 3.0]]), torch.tensor([1])
    >>> train_logistic_regression_SGD_pytorch(X, y, n_epochs=1, eta=1.0)
    array([0.5, 1. , 1.5])
    """
    return _descend(logistic_loss, X, y, n_epochs, eta)


@torch.enable_grad()
def _descend(
    loss: Callable[[Tensor], Tensor],
    X: Tensor | ArrayLike,
    y: Tensor | ArrayLike,
    n_epochs: int,
    eta: float,
) -> Floats:
    rows, labels = map(torch.from_numpy, arguments.labelled_rows(untracked(X), untracked(y)))
    rows = torch.cat([rows.new_ones(len(rows), 1), rows], dim=1)
    w = rows.new_zeros(rows.shape[1], requires_grad=True)
    # A loader draws a seed even when it does not shuffle: keep that off the caller's stream.
    loader = DataLoader(TensorDataset(rows, labels), batch_size=1, generator=torch.Generator())
    optimizer = torch.optim.SGD([w], lr=arguments.positive(eta, "eta"))

    for _ in range(arguments.count(n_epochs, "n_epochs")):
        for x, label in loader:
            optimizer.zero_grad()
            loss(label * (x @ w)).backward()
            optimizer.step()
    return w.detach().numpy()


def untracked(value: Tensor | ArrayLike) -> ArrayLike:
    """A tensor's numbers, whatever its device and whether or not autograd is following it."""
    return value.numpy(force=True) if isinstance(value, Tensor) else value
