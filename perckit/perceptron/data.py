"""The data of the lessons. Labels are always -1 or +1."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import torch

Rows = NDArray[np.float64]
Labels = NDArray[np.int_]
Split = tuple[Rows, Rows, Labels, Labels]


@dataclass(frozen=True)
class ToyData:
    """Two clouds of points in the plane, the same on every call.

    Parameters
    ----------
    seed : int, default=12
        Decides the shapes of the clouds, and their points.
    split_seed : int, default=90051
        Decides which rows are kept for testing, and the order of the others.
    """

    seed: int = 12
    split_seed: int = 90051

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, Integral) or not 0 <= int(value) < 2**32:
                raise ValueError(
                    f"{name} must be a whole number from 0 to {2**32 - 1}, not {value!r}"
                )

    def points(self, n_samples: int = 150, class_sep: float = 1.75) -> tuple[Rows, Labels]:
        """All the rows and their labels. The parameters are those of `create_toy_data`."""
        from sklearn.datasets import make_classification

        _require_count(n_samples, "n_samples")
        _require_size(class_sep, "class_sep")
        X, y = make_classification(
            n_samples=n_samples,
            n_features=2,
            n_informative=2,
            n_redundant=0,
            n_clusters_per_class=1,
            flip_y=0,
            class_sep=class_sep,
            random_state=self.seed,
        )
        return X, 2 * y - 1

    def split(self, class_sep: float = 1.75) -> Split:
        """X_train, X_test, y_train and y_test: 105 rows to train on and 45 to test on."""
        from sklearn.model_selection import train_test_split

        X_train, X_test, y_train, y_test = train_test_split(
            *self.points(class_sep=class_sep), test_size=0.3, random_state=self.split_seed
        )
        return X_train, X_test, y_train, y_test


def create_toy_data(n_samples: int = 150, class_sep: float = 1.75) -> tuple[Rows, Labels]:
    """Two clouds of points in the plane, from the default seed of `ToyData`.

    Parameters
    ----------
    n_samples : int, default=150
        How many points.
    class_sep : float, default=1.75
        How far apart the clouds lie.

    Returns
    -------
    X : ndarray of shape (n_samples, 2)
    y : ndarray of shape (n_samples,)
    """
    return ToyData().points(n_samples, class_sep)


def toy_split(class_sep: float = 1.75) -> Split:
    """The toy data as lesson 1 splits it, from the default seeds of `ToyData`.

    Returns
    -------
    X_train, X_test, y_train, y_test : ndarray
    """
    return ToyData().split(class_sep)


def corridor_data(gap: float = 0.2) -> tuple[Rows, Labels, Rows]:
    """Forty points on either side of an empty corridor, the same on every call.

    Parameters
    ----------
    gap : float, default=0.2
        The distance from the corridor's middle line to the nearest point of each class.

    Returns
    -------
    X : ndarray of shape (40, 2)
    y : ndarray of shape (40,)
    u : ndarray of shape (3,)
        The middle line, as a unit vector of weights with the bias first.
    """
    _require_size(gap, "gap")
    index = np.arange(40)
    y = np.where(index % 2, -1, 1)
    # Multiples of an irrational number scatter evenly, and need no random stream.
    along = 3 * (index * math.sqrt(2) % 1) - 1.5
    beyond = np.maximum(0, 1.5 * (index * math.sqrt(7) % 1) - 0.5)
    across = 0.75 + y * (gap + beyond)
    X = np.outer(across, [0.6, 0.8]) + np.outer(along, [0.8, -0.6])
    return X, y, np.array([-0.6, 0.48, 0.64])


def perceptron_data(
    n_points: int = 300, noise: float = 0.2, p_dims: int = 2
) -> tuple[torch.Tensor, torch.Tensor]:
    """Two noisy clouds, around (0, ..., 0) and (1, ..., 1): usually separable, but not always.

    Parameters
    ----------
    n_points : int, default=300
        How many points. The first half has label -1.
    noise : float, default=0.2
        The standard deviation of each feature, drawn from torch's random stream.
    p_dims : int, default=2
        How many features.

    Returns
    -------
    X : float32 tensor of shape (n_points, p_dims + 1)
        Its last column is all ones.
    y : float32 tensor of shape (n_points,)
    """
    import torch

    scatter = _noise(n_points, noise, p_dims)
    upper = torch.arange(n_points) >= n_points // 2
    return _with_ones_and_signs(upper[:, None] + scatter, upper)


def random_data(
    n_points: int = 300, noise: float = 0.2, p_dims: int = 2
) -> tuple[torch.Tensor, torch.Tensor]:
    """One cloud around the origin, labelled by the toss of a coin: there is nothing to learn.

    The parameters and results are those of `perceptron_data`.
    """
    import torch

    scatter = _noise(n_points, noise, p_dims)
    return _with_ones_and_signs(scatter, torch.rand(n_points) > 0.5)


def _noise(n_points: int, noise: float, p_dims: int) -> torch.Tensor:
    import torch

    _require_count(n_points, "n_points")
    _require_count(p_dims, "p_dims")
    _require_size(noise, "noise")
    return torch.normal(0.0, noise, size=(n_points, p_dims), dtype=torch.float32)


def _with_ones_and_signs(X: torch.Tensor, upper: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    import torch

    return torch.cat((X, X.new_ones(len(X), 1)), dim=1), 2 * upper.to(X.dtype) - 1


def _require_count(value: int, name: str) -> None:
    if not isinstance(value, Integral) or value < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}")


def _require_size(value: float, name: str) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} must be a number of at least 0, not {value!r}")
