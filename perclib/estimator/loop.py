"""The inner loop: ordinary Python, written so that Numba can compile it as it stands.

Each rounding is the one that scikit-learn's Perceptron makes. One tie decided the other way
would send the two down different paths, and their weights would not even be close.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Codes = NDArray[np.int32]

NOT_FINITE = -1
# With fewer columns than this, vector instructions cost more than they save. It may not be
# less than a cache line of float32, which `simd.dot_by_lines` reads at once.
WIDE = 16


def dot_in_order(X: Floats, i: int, w: Floats) -> np.floating:
    """X[i]·w, added from left to right in float64 and then rounded to the type of w."""
    total = np.float64(0)
    for j in range(len(w)):
        total += X[i, j] * w[j]
    return w.dtype.type(total)


def dot_in_any_order(X: Floats, i: int, w: Floats) -> tuple[np.floating, np.floating]:
    """X[i]·w, and the sum of its terms' sizes. Numba runs `simd.dot_by_lines` in its place."""
    terms = X[i] * w
    return terms.sum(), np.abs(terms).sum()


def score(X: Floats, i: int, w: Floats, b: float) -> np.floating:
    """X[i]·w + b, with the sign that it has when added in order."""
    if len(w) >= WIDE:
        total, size = dot_in_any_order(X, i, w)
        s = np.float64(total) + b
        # Regrouping a sum of p terms moves it by less than this, so the sign is safe.
        if abs(s) > 2 * len(w) * np.finfo(w.dtype).eps * size:
            return s
    return np.float64(dot_in_order(X, i, w)) + b


def accumulate(total: Floats, w: Floats, b: float, times: int) -> None:
    """total += times·(w, b)."""
    for j in range(len(w)):
        total[j] += times * np.float64(w[j])
    total[-1] += times * b


def sweep(
    X: Floats,
    codes: Codes,
    positive: int,
    w: Floats,
    b: float,
    eta: float,
    total: Floats,
    trail: Floats,
) -> tuple[int, float]:
    """Visit the rows in order; where y·s <= 0, w += eta·y·x (in place) and b += eta·y.

    y is +1 where the row's code is `positive`, otherwise -1. Unless they are empty, `total`
    gains (w, b) as it is after each row, and `trail` gets a row (w, b) after each update.
    Returns the number of mistakes, or NOT_FINITE if a score was not finite, and the new b.
    """
    mistakes = held_since = 0
    for i in range(len(X)):
        y = 2.0 * (codes[i] == positive) - 1.0
        s = score(X, i, w, b)
        if not np.isfinite(s):
            return NOT_FINITE, b
        if y * s > 0:
            continue
        if len(total):
            accumulate(total, w, b, i - held_since)
            held_since = i
        step = np.float64(w.dtype.type(eta * y))
        for j in range(len(w)):
            w[j] += step * X[i, j]
        b += eta * y
        if len(trail):
            for j in range(len(w)):
                trail[mistakes, j] = w[j]
            trail[mistakes, -1] = b
        mistakes += 1
    if len(total):
        accumulate(total, w, b, len(X) - held_since)
    return mistakes, b
