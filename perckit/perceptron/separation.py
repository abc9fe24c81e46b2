"""Tells lesson 4's check whether weights separate the data, since many weights are right."""

from typing import Any

import numpy as np

from .data import Labels, Rows


def describe(u: Any, X: Rows, y: Labels) -> str:
    """What `u`, taken as weights with the bias first, does on the rows X with labels y."""
    if u is None:
        return "no weights"
    if isinstance(u, bool | np.bool_):
        return "True or False"
    try:
        weights = np.asarray(u, dtype=float)
    except (TypeError, ValueError):
        return f"something of type {type(u).__name__}, which is not an array of weights"
    if weights.shape != (X.shape[1] + 1,):
        return f"weights of shape {weights.shape}, where the bias and X need ({X.shape[1] + 1},)"
    if np.array_equal(np.sign(weights[0] + X @ weights[1:]), y):
        return "weights that separate the classes"
    return "weights that leave a row on the boundary or on the wrong side"
