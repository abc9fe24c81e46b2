"""Inputs for the cases. Their numbers are exact in float32, so a tie is a tie on any processor."""

from typing import NamedTuple

import numpy as np

from perclib.exercises import Tensor


class Batch(NamedTuple):
    """Rows that end in a one, their labels, and the weights to try on them."""

    X: Tensor
    y: Tensor
    w: Tensor


def batch(X: object, y: object, w: object) -> Batch:
    return Batch(Tensor(X), Tensor(y), Tensor(w))


def drawn(n: int, p: int) -> Batch:
    """A larger batch. Its first two rows, one of each label, lie exactly on the boundary."""
    random = np.random.default_rng([n, p])
    X = random.integers(-12, 13, (n, p)) / 4
    w = random.integers(-8, 9, p) / 4
    y = random.choice([-1, 1], n)
    X[:, -1], w[0], y[:2] = 1, 0.5, (1, -1)
    X[:2, 0] -= X[:2] @ w / w[0]
    return batch(X, y, w)


ONE_RIGHT = batch([[3, 1]], [1], [2, -1])
ONE_WRONG = batch([[3, 1]], [-1], [2, -1])
TIE_POSITIVE = batch([[2, 1]], [1], [1, -2])
TIE_NEGATIVE = batch([[2, 1]], [-1], [1, -2])
ALL_RIGHT = batch([[2, 3, 1], [-1, 0, 1]], [1, -1], [1, 0.5, -1])
SQUARE = batch([[2, 0, 1], [-1, 3, 1], [4, 1, 1]], [-1, 1, 1], [1, -1, 0.5])
BOTH_CLASSES = batch(
    [[3, 1], [-2, 1], [0.25, 1], [5, 1], [-1, 1], [0.75, 1], [2, 1]],
    [-1, 1, 1, 1, -1, 1, 1],
    [1, -0.5],
)
NEAR_TIES = batch([[1e-20, 1], [-1e-20, 1]], [1, -1], [1, 0])

HIDDEN = {f"{n} rows of {p} columns": drawn(n, p) for n, p in [(2, 2), (3, 6), (7, 7), (40, 5)]}
HIDDEN["The lesson's example"] = batch(
    [[2, 0, 1], [-1, 3, 1], [4, 1, 1], [0.5, 1, 1]], [-1, 1, 1, -1], [1, -1, 0.5]
)
