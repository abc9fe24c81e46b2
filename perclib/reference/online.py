"""Rosenblatt's perceptron in NumPy, one row at a time."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perclib.reference import arguments
from perclib.reference.arguments import Floats


def weighted_sum(X: ArrayLike, w: ArrayLike, b: float) -> Floats:
    """Score each row: s = X·w + b.

    Parameters
    ----------
    X : array-like of shape (n, p) or (p,)
        A matrix of rows, or one row.
    w : array-like of shape (p,)
        The weights.
    b : float
        The bias.

    Returns
    -------
    ndarray of shape (n,), or a scalar for one row

    Examples
    --------
    >>> weighted_sum([[1, 2], [0, 1]], [3, -1], 0.5)
    array([ 1.5, -0.5])
    """
    X = arguments.finite(X, "X")
    p = arguments.rows(np.atleast_2d(X) if X.ndim else X).shape[1]
    return X @ arguments.vector(w, p, "w") + arguments.scalar(b, "b")


def predict(X: ArrayLike, w: ArrayLike, b: float) -> NDArray[np.int_]:
    """Label each row: +1 where X·w + b >= 0, otherwise -1.

    Parameters
    ----------
    X, w, b
        As for `weighted_sum`.

    Returns
    -------
    ndarray of shape (n,), or a scalar for one row

    Examples
    --------
    >>> predict([[2.0], [1.0], [0.0]], [1.0], -1.0)
    array([ 1,  1, -1])
    """
    return np.where(weighted_sum(X, w, b) >= 0, 1, -1)[()]


def train(
    X: ArrayLike,
    y: ArrayLike,
    w: ArrayLike,
    b: float,
    n_epochs: int = 10,
    eta: float = 0.1,
    *,
    rule: Literal["prediction", "textbook"] = "prediction",
) -> tuple[Floats, float]:
    """Visit the rows in order; on each mistake, w += eta·y·x and b += eta·y.

    Parameters
    ----------
    X : array-like of shape (n, p)
        The training rows.
    y : array-like of shape (n,)
        Their labels, each -1 or +1.
    w : array-like of shape (p,)
        The starting weights, which are left as they are.
    b : float
        The starting bias.
    n_epochs : int, default=10
        How many passes to make over the rows.
    eta : float, default=0.1
        The learning rate, above zero.
    rule : {"prediction", "textbook"}, default="prediction"
        What counts as a mistake: a prediction that differs from the label, or y·s <= 0.
        The two differ only where s = 0 and y = +1.

    Returns
    -------
    w : ndarray of shape (p,)
    b : float

    Examples
    --------
    >>> train([[1.0], [-1.0]], [1, -1], [0.0], 0.0, n_epochs=1, eta=1.0)
    (array([1.]), -1.0)
    """
    X, y = arguments.labelled_rows(X, y)
    w, b = arguments.vector(w, X.shape[1], "w"), arguments.scalar(b, "b")
    eta = arguments.positive(eta, "eta")
    if rule not in ("prediction", "textbook"):
        raise ValueError(f"rule must be 'prediction' or 'textbook', not {rule!r}")

    for _ in range(arguments.count(n_epochs, "n_epochs")):
        for x, label in zip(X, y, strict=True):
            s = x @ w + b
            mistake = label * s <= 0 if rule == "textbook" else (s >= 0) != (label > 0)
            if mistake:
                w += eta * label * x
                b += eta * label
    return w, float(b)


def evaluate(X: ArrayLike, y: ArrayLike, w: ArrayLike, b: float) -> float:
    """The error rate: the share of rows whose prediction differs from their label.

    Parameters
    ----------
    X, y, w, b
        As for `train`.

    Returns
    -------
    float between 0 and 1

    Examples
    --------
    >>> evaluate([[1.0], [-1.0]], [1, 1], [1.0], 0.0)
    0.5
    """
    X, y = arguments.labelled_rows(X, y)
    return float(np.mean(predict(X, w, b) != y))
