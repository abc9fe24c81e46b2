"""What the figures of lessons 1, 2 and 4 have in common."""

from itertools import count

import numpy as np

from perclib.reference.convergence import find_separator

from .term import TOY_DATA


def separable(X, y):
    return find_separator(X, y) is not None


def wrong(w, X, y):
    """How many rows get the wrong label from weights with the bias first."""
    return int(np.sum((X @ w[1:] + w[0] >= 0) != (y > 0)))


def fewest_wrong(X, y):
    """The errors of the best line. It can be moved until it grazes two rows, so try every pair."""
    first, second = np.triu_indices(len(X), 1)
    normals = (X[second] - X[first]) @ [[0, 1], [-1, 0]]
    signed = y * (normals @ X.T - np.sum(normals * X[first], axis=1, keepdims=True))
    return int(min(np.sum(side * signed < -1e-9, axis=1).min() for side in (1, -1)))


training_separable = separable(*TOY_DATA.split()[::2])
# The first notch of lesson 1's slider, from 2 up, at which a line separates the classes.
apart = next(gap for gap in count(2.0, 0.25) if separable(*TOY_DATA.points(class_sep=gap)))
