"""The figures that lesson 1 and its teaching notes quote, from this term's data."""

from functools import partial
from itertools import product

import numpy as np
from perckit.replay import errors_by_epoch, replay

from perclib.reference.online import evaluate, predict, train

from ..shared.term import TOY_DATA
from ..shared.toy_figures import apart, fewest_wrong, separable, training_separable, wrong

CLASS = {-1: "class $-1$", 1: "class $+1$"}
POINT = {-1: "blue dot", 1: "orange triangle"}

# 1. The data
X, y = TOY_DATA.points()
X_train, X_test, y_train, y_test = TOY_DATA.split()
nearly_separable = fewest_wrong(X, y) <= 5
# Of the rows whose removal brings the data nearer to separable, the nearest to the other class.
_gaps = np.where(y[:, None] != y, np.linalg.norm(X[:, None] - X, axis=2), np.inf).min(axis=1)
_strays = (
    row
    for row in np.argsort(_gaps)[:10]
    if fewest_wrong(np.delete(X, row, axis=0), np.delete(y, row)) < fewest_wrong(X, y)
)
stray = next(_strays, _gaps.argmin())

# 2. The model
guess_wrong = wrong(np.array([0.5, 1.0, 1.0]), X_train, y_train)

# 3. Training
run = replay(train, X_train, y_train, n_epochs=5)
textbook = replay(partial(train, rule="textbook"), X_train, y_train, n_epochs=5)
w, b = run.w[-1], run.b[-1]
left_wrong = [
    step
    for step in run.updates
    if predict(X_train[(step - 1) % 105], run.w[step], run.b[step]) != y_train[(step - 1) % 105]
]

# 4. Evaluation
training_wrong = wrong(np.append(b, w), X_train, y_train)
test_wrong = wrong(np.append(b, w), X_test, y_test)
rows_apart = abs(test_wrong - training_wrong * 45 / 105)  # the two error rates, in test rows
wrong_labels = sorted(set(y[predict(X, w, b) != y]))
by_eye = {
    (-1,): "draw it a little further from the blue dots, which it hugs",
    (1,): "draw it a little further from the orange triangles, which it hugs",
}.get(tuple(wrong_labels), "hardly have drawn exactly this line")
fewest = fewest_wrong(X_train, y_train)

# The best that the sliders of "beat the perceptron" can do, nearest to the learnt weights.
_notches = np.linspace(-2, 2, 81)
_pairs = np.array(list(product(_notches, repeat=2)))
_scores = _pairs @ X_train.T
_errors = np.array([np.sum((_scores >= -bias) != (y_train > 0), axis=1) for bias in _notches])
_best = [np.append(_notches[i], _pairs[j]) for i, j in np.argwhere(_errors == _errors.min())]
by_hand = min(_best, key=lambda weights: np.linalg.norm(weights - np.append(b, w)))

# 5. When the classes overlap
X_near, _, y_near, _ = TOY_DATA.split(class_sep=0.5)
near = replay(train, X_near, y_near, n_epochs=5)
near_wrong = wrong(np.append(near.b[-1], near.w[-1]), *TOY_DATA.points(class_sep=0.5))
curve = np.array(errors_by_epoch(train, evaluate, 0.5, split=TOY_DATA.split)[0])
best_epochs = np.flatnonzero(curve == curve.min()) + 1
close_epochs = np.flatnonzero(curve < curve.min() + 1.5 / 105) + 1
last_separable = next(
    gap for gap in np.arange(apart, 0, -0.25) if not separable(*TOY_DATA.split(gap - 0.25)[::2])
)
