"""Why the perceptron stops on separable data, and what to keep when it does not.

Everything here works on rows with a column of ones put first, so that one vector of p + 1
weights holds the bias too. Training starts from zero and follows the textbook rule.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from perclib.reference import arguments
from perclib.reference.arguments import Floats

_INFEASIBLE = 2  # linprog's status


def radius(X: ArrayLike) -> float:
    """R: the length of the longest row, its leading 1 included.

    Parameters
    ----------
    X : array-like of shape (n, p)
        The rows, without a column of ones.

    Returns
    -------
    float

    Examples
    --------
    >>> radius([[2, 2], [0, 1]])
    3.0
    """
    return float(np.linalg.norm(_with_ones(arguments.rows(X)), axis=1).max())


def margin(X: ArrayLike, y: ArrayLike, u: ArrayLike) -> float:
    """γ: the smallest signed score under u, divided by the length of u.

    Parameters
    ----------
    X : array-like of shape (n, p)
        The rows, without a column of ones.
    y : array-like of shape (n,)
        Their labels, each -1 or +1.
    u : array-like of shape (p + 1,)
        Weights with the bias first, not all zero.

    Returns
    -------
    float
        Positive exactly when u separates the classes.

    Examples
    --------
    >>> margin([[2], [-1]], [1, -1], [-3, 4])
    1.0
    """
    signed = _signed_rows(X, y)
    u = arguments.vector(u, signed.shape[1], "u")
    if not u.any():
        raise ValueError("u must not be all zeros")
    return float((signed @ u).min() / math.hypot(*u))


def find_separator(X: ArrayLike, y: ArrayLike) -> Floats | None:
    """Weights under which every signed score is at least 1, by linear programming.

    Parameters
    ----------
    X, y
        As for `margin`.

    Returns
    -------
    ndarray of shape (p + 1,), or None if the classes are not linearly separable

    Examples
    --------
    >>> find_separator([[0], [1], [2]], [1, -1, 1]) is None
    True
    """
    from scipy.optimize import linprog

    signed = _signed_rows(X, y)
    n, width = signed.shape
    result = linprog(np.zeros(width), A_ub=-signed, b_ub=-np.ones(n), bounds=(None, None))
    if result.status == _INFEASIBLE:
        return None
    if not result.success:
        raise ValueError(f"X is beyond the solver, and may need rescaling: {result.message}")
    return np.asarray(result.x)


def count_mistakes(
    X: ArrayLike, y: ArrayLike, n_epochs: int = 1000, eta: float = 1.0
) -> tuple[int, Floats]:
    """Train, and keep the weights that each mistake leads to.

    Parameters
    ----------
    X, y
        As for `margin`.
    n_epochs : int, default=1000
        The most passes to make. A pass without a mistake is the last.
    eta : float, default=1.0
        The learning rate, above zero.

    Returns
    -------
    mistakes : int
    path : ndarray of shape (mistakes + 1, p + 1)
        Row k holds the weights after k mistakes.

    Examples
    --------
    >>> count_mistakes([[2], [-2]], [1, -1])
    (1, array([[0., 0.],
           [1., 2.]]))
    """
    signed = _signed_rows(X, y)
    path = [np.zeros(signed.shape[1]), *_updates(signed, n_epochs, eta)]
    return len(path) - 1, np.array(path)


def progress_floor(k: int, gamma: float, eta: float) -> float:
    """kηγ: the least that u·w can be after k mistakes, for a unit vector u with margin γ."""
    k, eta = arguments.count(k, "k"), arguments.positive(eta, "eta")
    return k * eta * arguments.positive(gamma, "gamma")


def length_ceiling(k: int, R: float, eta: float) -> float:
    """√k ηR: the most that the length of w can be after k mistakes, on rows of radius R."""
    k, eta = arguments.count(k, "k"), arguments.positive(eta, "eta")
    return math.sqrt(k) * eta * arguments.positive(R, "R")


def mistake_bound(X: ArrayLike, y: ArrayLike, u: ArrayLike) -> float:
    """(R/γ)²: the most mistakes that training can make, given that u separates the classes.

    Parameters
    ----------
    X, y, u
        As for `margin`.

    Returns
    -------
    float
        Infinity if u does not separate the classes, since it then promises nothing.

    Examples
    --------
    >>> round(mistake_bound([[2], [-1]], [1, -1], [-3, 4]), 6)
    5.0
    """
    gamma = margin(X, y, u)
    return (radius(X) / gamma) ** 2 if gamma > 0 else math.inf


def train_pocket(X: ArrayLike, y: ArrayLike, n_epochs: int = 10, eta: float = 1.0) -> Floats:
    """Of the weights after each update, the earliest with the fewest rows at y·s <= 0.

    Parameters
    ----------
    X, y, n_epochs, eta
        As for `count_mistakes`.

    Returns
    -------
    ndarray of shape (p + 1,)

    Examples
    --------
    >>> train_pocket([[1], [2], [3]], [1, -1, 1], n_epochs=1)
    array([1., 1.])
    """
    signed = _signed_rows(X, y)
    return min(
        _updates(signed, n_epochs, eta),
        key=lambda w: np.count_nonzero(signed @ w <= 0),
        default=np.zeros(signed.shape[1]),
    )


def train_averaged(X: ArrayLike, y: ArrayLike, n_epochs: int = 10, eta: float = 1.0) -> Floats:
    """The mean of the weights after every row of every epoch.

    Parameters
    ----------
    X, y, eta
        As for `count_mistakes`.
    n_epochs : int, default=10
        How many passes to make, at least 1. Passes without a mistake count too.

    Returns
    -------
    ndarray of shape (p + 1,)

    Examples
    --------
    >>> train_averaged([[1], [2]], [1, -1], n_epochs=1)
    array([0.5, 0. ])
    """
    signed, eta = _signed_rows(X, y), arguments.positive(eta, "eta")
    w, total = np.zeros((2, signed.shape[1]))
    for _ in range(arguments.count(n_epochs, "n_epochs", least=1)):
        for row in signed:
            if row @ w <= 0:
                w = w + eta * row
            total = total + w
    return np.asarray(total / (n_epochs * len(signed)))


def _updates(signed: Floats, n_epochs: int, eta: float) -> Iterator[Floats]:
    """The weights after each mistake."""
    w, eta = np.zeros(signed.shape[1]), arguments.positive(eta, "eta")
    for _ in range(arguments.count(n_epochs, "n_epochs")):
        clean = True
        for row in signed:
            if row @ w <= 0:
                w, clean = w + eta * row, False
                yield w
        if clean:
            return


def _with_ones(X: Floats) -> Floats:
    return np.column_stack([np.ones(len(X)), X])


def _signed_rows(X: ArrayLike, y: ArrayLike) -> Floats:
    """y·(1, x) for each row, whose dot product with the weights is the row's signed score."""
    X, y = arguments.labelled_rows(X, y)
    return y[:, None] * _with_ones(X)
