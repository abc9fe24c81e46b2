"""The figures that lesson 4 and its teaching notes quote, from this term's data.

The corridor has no seed, so its figures are written in the lesson as they are.
"""

from itertools import count

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from perclib.reference.convergence import count_mistakes, train_averaged, train_pocket

from ..shared.term import TOY_DATA
from ..shared.toy_figures import apart, fewest_wrong, separable, training_separable, wrong

LEARNERS = {
    "plain": "the plain perceptron",
    "pocket": "the pocket",
    "averaged": "the averaged perceptron",
    "logistic": "logistic regression",
}


def contest(X, X_test, y, y_test):
    """For each learner, how many training rows and how many test rows it gets wrong."""
    logistic = LogisticRegression().fit(X, y)
    plain = count_mistakes(X, y, n_epochs=10)[1][-1]
    yardstick = np.append(logistic.intercept_, logistic.coef_)
    weights = plain, train_pocket(X, y), train_averaged(X, y), yardstick
    return [(wrong(w, X, y), wrong(w, X_test, y_test)) for w in weights]


last_tangled = next(
    gap for gap in count(apart, -0.25) if not separable(*TOY_DATA.points(class_sep=gap))
)

X_near, _, y_near, _ = split = TOY_DATA.split(class_sep=0.5)
pocket, averaged = train_pocket(X_near, y_near), train_averaged(X_near, y_near)

_once = dict(zip(LEARNERS.values(), (test for _, test in contest(*split)), strict=True))
winners = [name for name in _once if _once[name] == min(_once.values())]
lead = int(np.diff(sorted(_once.values()))[0])

_points = TOY_DATA.points(class_sep=0.5)
_splits = (train_test_split(*_points, test_size=0.3, random_state=seed) for seed in range(50))
_errors = np.array([contest(*split) for split in _splits]) / [105, 45]
training, test = (dict(zip(LEARNERS, errors, strict=True)) for errors in _errors.T)
mean = {name: errors.mean() for name, errors in test.items()}
lower, higher = (int(np.sum(side * test["averaged"] < side * test["logistic"])) for side in (1, -1))
