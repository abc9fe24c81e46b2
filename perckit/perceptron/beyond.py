"""The data of lesson 5: more than two classes, and two classes that no line separates."""

import numpy as np
from numpy.typing import NDArray

from .data import Labels, Rows

XOR_CORNERS = ((-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0))
XOR_LABELS = (-1, 1, 1, -1)


def digits_split(seed: int = 90051) -> tuple[Rows, Rows, Labels, Labels]:
    """scikit-learn's handwritten digits: 1,257 to train on and 540 to test on.

    Each row is an 8 x 8 image, with ink from 0 to 1 in sixteenths, so that a perceptron's sums
    are exact on any processor. Classes run from 0 to 9. `seed` decides the split.

    Returns
    -------
    X_train, X_test, y_train, y_test : ndarray
    """
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split

    X, y = load_digits(return_X_y=True)
    X_train, X_test, y_train, y_test = train_test_split(X / 16, y, test_size=0.3, random_state=seed)
    return X_train, X_test, y_train, y_test


def xor_data(radius: float = 0.4) -> tuple[Rows, Labels]:
    """The same ten points round each corner (±1, ±1), labelled +1 where the two signs differ.

    Rows visit the four corners in turn, and the first four are the corners themselves.

    Parameters
    ----------
    radius : float, default=0.4
        How far a point may lie from its corner.

    Returns
    -------
    X : ndarray of shape (40, 2)
    y : ndarray of shape (40,)
    """
    k = np.arange(10)
    # Turning by the golden angle spreads the points evenly, as in a sunflower.
    cloud = _polar(radius * np.sqrt(k / len(k)), 2.4 * k)
    # In 64ths, a perceptron's sums are exact on any processor.
    X = np.round(64 * cloud[:, None]) / 64 + XOR_CORNERS
    return X.reshape(-1, 2), np.tile(XOR_LABELS, len(k))


def spirals_split() -> tuple[Rows, Rows, Labels, Labels]:
    """Two noisy spirals wound round each other: 120 rows to train on and 400 to test on.

    Returns
    -------
    X_train, X_test, y_train, y_test : ndarray
    """
    # NumPy promises never to change this generator's stream.
    stream = np.random.RandomState(5)
    y = np.tile([-1, 1], 260)
    along = np.sqrt(stream.uniform(0.02, 1, len(y)))
    X = y[:, None] * _polar(3 * along, 2.5 * np.pi * along) + stream.normal(0, 0.15, (len(y), 2))
    X = X.round(2)
    return X[:120], X[120:], y[:120], y[120:]


def _polar(radius: NDArray[np.floating], angle: NDArray[np.floating]) -> Rows:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
