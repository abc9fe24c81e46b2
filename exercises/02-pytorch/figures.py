"""The figures that lesson 2 and its teaching notes quote, from this term's data."""

import numpy as np
from scipy.special import expit

from ..shared.term import TOY_DATA
from ..shared.toy_figures import wrong


def descend(pull, X, y):
    """The weights after each of ten epochs. `pull(m)` is minus the slope of the loss."""
    w, history = np.zeros(3), []
    for _ in range(10):
        for row in y[:, None] * np.insert(X, 0, 1, axis=1):
            w = w + 0.1 * pull(row @ w) * row
        history.append(w)
    return history


def kinked(slope):
    return lambda m: np.heaviside(-m, slope)


def smooth(m):
    return expit(-m)


def curves(pull):
    """The training rows and the test rows that are wrong after each epoch, on overlapping data."""
    X, X_test, y, y_test = TOY_DATA.split(class_sep=0.5)
    return np.array([(wrong(w, X, y), wrong(w, X_test, y_test)) for w in descend(pull, X, y)]).T


X_train, _, y_train, _ = TOY_DATA.split()
full, half, flat = (descend(kinked(slope), X_train, y_train)[-1] for slope in (1, 0.5, 0))
logistic = descend(smooth, X_train, y_train)[-1]

perceptron_training, perceptron_test = curves(kinked(1))
logistic_training, logistic_test = curves(smooth)
settles = next(epoch + 1 for epoch in range(10) if np.ptp(logistic_training[epoch:]) == 0)
