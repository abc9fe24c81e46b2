"""Three ways past the straight line: a feature map, a kernel and a hidden layer."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from perclib.reference import arguments
from perclib.reference.arguments import Floats
from perclib.reference.autograd import logistic_loss, untracked


def xor_features(X: ArrayLike) -> Floats:
    """Map each row (x₁, x₂) to (x₁, x₂, x₁·x₂), where a plane separates XOR.

    Parameters
    ----------
    X : array-like of shape (n, 2)

    Returns
    -------
    ndarray of shape (n, 3)

    Examples
    --------
    >>> xor_features([[1, -1]])
    array([[ 1., -1., -1.]])
    """
    X = arguments.rows(X)
    if X.shape[1] != 2:
        raise ValueError(f"X must have shape (n, 2), not {X.shape}")
    return np.column_stack([X, X[:, 0] * X[:, 1]])


def kernel_scores(K: ArrayLike, y: ArrayLike, counts: ArrayLike) -> Floats:
    """Score each point by its likeness to the training rows: s_i = Σ_j counts_j·y_j·K_ij.

    Parameters
    ----------
    K : array-like of shape (n_points, n)
        The kernel of each point to be scored with each training row.
    y : array-like of shape (n,)
        The training labels, each -1 or +1.
    counts : array-like of shape (n,)
        How many updates each training row has made.

    Returns
    -------
    ndarray of shape (n_points,)

    Examples
    --------
    >>> kernel_scores([[1.0, 0.25]], [1, -1], [1, 2])
    array([0.5])
    """
    K, y = _kernel_and_labels(K, y)
    counts = arguments.finite(counts, "counts")
    if counts.shape != y.shape:
        raise ValueError(f"counts must have shape {y.shape} to match y, not {counts.shape}")
    return K @ (counts * y)


def train_kernel_perceptron(K: ArrayLike, y: ArrayLike, n_epochs: int = 10) -> NDArray[np.int_]:
    """Visit the rows in order, and count one update for each that has y·s <= 0.

    Parameters
    ----------
    K : array-like of shape (n, n)
        The kernel of each training row with each other. Add 1 to it to give the model a bias.
    y : array-like of shape (n,)
        The labels, each -1 or +1.
    n_epochs : int, default=10
        How many passes to make over the rows.

    Returns
    -------
    ndarray of shape (n,)
        How many updates each row made.

    Examples
    --------
    >>> train_kernel_perceptron([[1.0, 0.5], [0.5, 1.0]], [1, 1])
    array([1, 0])
    """
    K, y = _kernel_and_labels(K, y)
    if len(K) != len(y):
        raise ValueError(f"K must be square, not of shape {K.shape}")

    counts = np.zeros(len(y), dtype=int)
    for _ in range(arguments.count(n_epochs, "n_epochs")):
        for i, label in enumerate(y):
            if label * (K[i] @ (counts * y)) <= 0:
                counts[i] += 1
    return counts


def network_scores(X: Tensor, parameters: Sequence[Tensor]) -> Tensor:
    """Score each row with a two-layer network: s = w2·tanh(W1·x + b1) + b2.

    Parameters
    ----------
    X : tensor of shape (n, p)
        The rows.
    parameters : four tensors
        W1 of shape (q, p), b1 and w2 of shape (q,), and b2 of shape (), for q hidden units.

    Returns
    -------
    tensor of shape (n,)
        Autograd can follow it back to the parameters.

    Examples
    --------
    >>> parameters = [torch.ones(1, 2), torch.zeros(1), torch.ones(1), torch.tensor(0.5)]
    >>> network_scores(torch.tensor([[1.0, -1.0]]), parameters)
    tensor([0.5000])
    """
    _layers(parameters, arguments.rows(untracked(X)).shape[1], "parameters")
    return _forward(X, parameters)


@torch.enable_grad()
def train_network(
    X: Tensor, y: Tensor, start: Sequence[Tensor], n_epochs: int = 200, eta: float = 1.0
) -> list[Tensor]:
    """Descend the mean cross entropy of `network_scores`, one step on all rows in each epoch.

    Parameters
    ----------
    X : tensor of shape (n, p)
        The training rows.
    y : tensor of shape (n,)
        Their labels, each -1 or +1.
    start : four tensors
        The starting parameters, as for `network_scores`. They are left as they are.
    n_epochs : int, default=200
        How many steps to take.
    eta : float, default=1.0
        The learning rate, above zero.

    Returns
    -------
    list of four float64 tensors
        W1, b1, w2 and b2.
    """
    X, y = map(torch.from_numpy, arguments.labelled_rows(untracked(X), untracked(y)))
    parameters = [torch.tensor(a, requires_grad=True) for a in _layers(start, X.shape[1], "start")]
    optimizer = torch.optim.SGD(parameters, lr=arguments.positive(eta, "eta"))

    for _ in range(arguments.count(n_epochs, "n_epochs")):
        optimizer.zero_grad()
        logistic_loss(y * _forward(X, parameters)).mean().backward()
        optimizer.step()
    return [parameter.detach() for parameter in parameters]


def _forward(X: Tensor, parameters: Sequence[Tensor]) -> Tensor:
    W1, b1, w2, b2 = parameters
    return torch.tanh(X @ W1.T + b1) @ w2 + b2


def _kernel_and_labels(K: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    K, y = arguments.rows(K, "K"), arguments.finite(y, "y")
    if y.shape != K.shape[1:] or not np.isin(y, (-1, 1)).all():
        raise ValueError(f"y must hold a label of -1 or +1 for each of K's {K.shape[1]} columns")
    return K, y


def _layers(parameters: Sequence[Tensor], p: int, name: str) -> list[Floats]:
    arrays = [arguments.finite(untracked(parameter), name) for parameter in parameters]
    shapes = [array.shape for array in arrays]
    q = arrays[0].size // p if arrays else 0
    if shapes != [(q, p), (q,), (q,), ()]:
        raise ValueError(f"{name} must have the shapes (q, {p}), (q,), (q,) and (), not {shapes}")
    return arrays
