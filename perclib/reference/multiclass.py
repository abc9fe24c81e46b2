"""The multiclass perceptron: one score for each class, and the highest wins."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perclib.reference import arguments
from perclib.reference.arguments import Floats


def predict_multiclass(X: ArrayLike, W: ArrayLike, b: ArrayLike) -> NDArray[np.intp]:
    """Give each row the class k with the highest score W[k]·x + b[k]; on a tie, the lowest k.

    Parameters
    ----------
    X : array-like of shape (n, p)
        The rows.
    W : array-like of shape (n_classes, p)
        One row of weights for each class.
    b : array-like of shape (n_classes,)
        One bias for each class.

    Returns
    -------
    ndarray of shape (n,)
        Classes, numbered from 0.

    Examples
    --------
    >>> predict_multiclass([[2.0], [0.0], [-2.0]], [[-1.0], [0.0], [1.0]], [0.0, 1.0, 0.0])
    array([2, 1, 0])
    """
    X = arguments.rows(X)
    W, b = _model(W, b, X.shape[1])
    return np.asarray(np.argmax(X @ W.T + b, axis=1))


def train_multiclass(
    X: ArrayLike, y: ArrayLike, W: ArrayLike, b: ArrayLike, n_epochs: int = 10, eta: float = 1.0
) -> tuple[Floats, Floats]:
    """Visit the rows in order; on each mistake, raise the true class and lower the predicted one.

    Parameters
    ----------
    X : array-like of shape (n, p)
        The training rows.
    y : array-like of shape (n,)
        Their classes, from 0 to n_classes - 1.
    W : array-like of shape (n_classes, p)
        The starting weights, which are left as they are.
    b : array-like of shape (n_classes,)
        The starting biases, likewise.
    n_epochs : int, default=10
        How many passes to make over the rows.
    eta : float, default=1.0
        The learning rate, above zero.

    Returns
    -------
    W : ndarray of shape (n_classes, p)
    b : ndarray of shape (n_classes,)

    Examples
    --------
    >>> W, b = train_multiclass([[2.0]], [1], [[0.0], [0.0]], [0.0, 0.0])
    >>> W.tolist(), b.tolist()
    ([[-2.0], [2.0]], [-1.0, 1.0])
    """
    X = arguments.rows(X)
    W, b = _model(W, b, X.shape[1])
    y = arguments.vector(y, len(X), "y")
    if not np.isin(y, range(len(W))).all():
        raise ValueError(
            f"y must contain only the classes 0 to {len(W) - 1}, one for each row of W"
        )
    eta = arguments.positive(eta, "eta")

    for _ in range(arguments.count(n_epochs, "n_epochs")):
        for x, label in zip(X, y.astype(int), strict=True):
            guess = np.argmax(W @ x + b)
            if guess != label:
                W[label] += eta * x
                b[label] += eta
                W[guess] -= eta * x
                b[guess] -= eta
    return W, b


def _model(W: ArrayLike, b: ArrayLike, p: int) -> tuple[Floats, Floats]:
    W, b = arguments.finite(W, "W"), arguments.finite(b, "b")
    if W.shape[1:] != (p,) or not len(W):
        raise ValueError(f"W must have shape (n_classes, {p}) to match X, not {W.shape}")
    if b.shape != (len(W),):
        raise ValueError(f"b must have shape ({len(W)},) to match W, not {b.shape}")
    return W, b
