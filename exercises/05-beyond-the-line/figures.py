"""The figures that lesson 5 and its teaching notes quote, from this term's split of the digits.

XOR and the spirals are the same every term, so their figures are written in the lesson as they are.
"""

import numpy as np
from perckit.beyond import digits_split
from sklearn.linear_model import Perceptron
from sklearn.metrics import confusion_matrix

from perclib.reference.multiclass import predict_multiclass, train_multiclass

from ..shared.term import DIGITS_SEED

X, X_test, y, y_test = digits_split(DIGITS_SEED)
models = {n: train_multiclass(X, y, np.zeros((10, 64)), np.zeros(10), n) for n in (9, 10, 11)}
W, b = models[10]

# The test images that are wrong after so many epochs.
yours = {n: int(np.sum(predict_multiclass(X_test, *models[n]) != y_test)) for n in models}
library = {
    n: int(
        np.sum(Perceptron(max_iter=n, tol=None, shuffle=False).fit(X, y).predict(X_test) != y_test)
    )
    for n in models
}
wander = int(np.abs(np.diff([list(yours.values()), list(library.values())])).max())

confusions = confusion_matrix(y_test, predict_multiclass(X_test, W, b)) * (
    1 - np.eye(10, dtype=int)
)
taken_for = confusions.sum(axis=0)
commonest_answers = np.flatnonzero(taken_for == taken_for.max())
commonest_confusions = [
    f"{true} read as {read}" for true, read in np.argwhere(confusions == confusions.max())
]
hole = np.unravel_index(W[0].argmin(), (8, 8))
