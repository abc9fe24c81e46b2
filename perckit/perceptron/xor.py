"""Judge a feature map by what it achieves on XOR, since there are many right ones."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import nnls

from .beyond import xor_data
from .data import Labels, Rows

SEPARATED = "a plane separates the classes"
# Features are scaled to a spread of 1. A gap narrower than this may be mere rounding.
NARROWEST_GAP = 1e-6


def try_on_xor(feature_map: Callable[[Rows], Any], radius: float) -> object:
    """Say in words whether a plane separates `xor_data(radius)` once it is mapped, or why not."""
    X, _ = xor_data()
    result = feature_map(X.copy())
    if result is None or result is ...:
        return result
    Z = np.asarray(result, dtype=float)
    if fault := _fault_of_form(feature_map, X, Z):
        return fault

    points, y = xor_data(radius)
    if _hulls_are_apart(np.asarray(feature_map(points), dtype=float), y):
        return SEPARATED
    return f"no plane separates the classes{_reason(X, Z)}"


def _fault_of_form(feature_map: Callable[[Rows], Any], X: Rows, Z: Rows) -> str:
    if Z.shape == (len(X),):
        return "a flat vector, not a matrix"
    if Z.ndim == 2 and len(Z) != len(X) == Z.shape[1]:
        return "a column for each point, not a row"
    if Z.ndim != 2 or len(Z) != len(X):
        return "not one row for each point"
    if not np.isfinite(Z).all():
        return "some features are nan or infinite"
    others = slice(6, 0, -1)
    again = np.asarray(feature_map(X[others].copy()), dtype=float)
    if again.shape != Z[others].shape or not np.allclose(again, Z[others], atol=NARROWEST_GAP):
        return "a point's features change when it is given with other points"
    return ""


def _hulls_are_apart(Z: Rows, y: Labels) -> bool:
    """Whether a plane separates the classes: it does unless their convex hulls meet."""
    Z = _scaled(Z)
    shares = np.vstack([y > 0, y < 0])
    _, gap = nnls(np.vstack([y * Z.T, shares]), np.append(np.zeros(Z.shape[1]), [1, 1]))
    return bool(gap > NARROWEST_GAP)


def _reason(X: Rows, Z: Rows) -> str:
    Z = _scaled(Z)
    if not Z.size:
        return ": every feature is constant"
    linear = np.column_stack([np.ones(len(X)), X])
    if np.allclose(linear @ np.linalg.lstsq(linear, Z)[0], Z, atol=NARROWEST_GAP):
        return ": every feature is linear"
    # Each four rows form a rectangle, on whose two diagonals f(x₁) + g(x₂) has the same total.
    if np.allclose(Z[0::4] + Z[3::4], Z[1::4] + Z[2::4], atol=NARROWEST_GAP):
        return ": no feature makes x₁ and x₂ act together"
    return ""


def _scaled(Z: Rows) -> Rows:
    varying = Z[:, Z.std(axis=0) > 1e-12]
    return np.asarray((varying - varying.mean(axis=0)) / varying.std(axis=0))
