"""Checks on arguments, kept apart so that the reference reads like its formulas."""

from numbers import Integral, Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]


def finite(value: ArrayLike, name: str) -> Floats:
    """A float copy of `value`, which must hold only finite numbers."""
    try:
        array = np.asarray(value).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of real numbers") from error
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must not contain NaN or infinity")
    return array


def rows(X: ArrayLike, name: str = "X") -> Floats:
    """A matrix with at least one row."""
    X = finite(X, name)
    if X.ndim != 2 or 0 in X.shape:
        raise ValueError(f"{name} must have shape (n, p) with n, p >= 1, not {X.shape}")
    return X


def vector(value: ArrayLike, length: int, name: str) -> Floats:
    """One number for each row, or each column, of X."""
    array = finite(value, name)
    if array.shape != (length,):
        raise ValueError(f"{name} must have shape ({length},) to match X, not {array.shape}")
    return array


def labelled_rows(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """A matrix, and a label of -1 or +1 for each of its rows."""
    X = rows(X)
    y = vector(y, len(X), "y")
    if not np.isin(y, (-1, 1)).all():
        raise ValueError("y must contain only the labels -1 and +1")
    return X, y


def scalar(value: ArrayLike, name: str) -> float:
    array = finite(value, name)
    if array.ndim:
        raise ValueError(f"{name} must be a single number, not an array of shape {array.shape}")
    return float(array)


def positive(value: float, name: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive number, not {value!r}")
    return float(value)


def count(value: int, name: str, least: int = 0) -> int:
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
