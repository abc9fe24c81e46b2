"""Inputs for cases. They are multiples of 1/4, so that sums are exact in any order."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def floats(values: ArrayLike) -> NDArray[np.float64]:
    return np.array(values, dtype=float)


def quarters(seed: int, *shape: int) -> NDArray[np.float64]:
    """Arbitrary numbers from -3 to 3."""
    return np.random.default_rng(seed).integers(-12, 13, size=shape) / 4


def labels(seed: int, n: int) -> NDArray[np.int_]:
    """Arbitrary labels, -1 or +1."""
    return np.random.default_rng(seed).choice([-1, 1], size=n)
