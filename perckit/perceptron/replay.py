"""Watch a student's `train` at work, by calling it on a little of the data at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from perckit.quiet import quietly

from .data import Labels, Rows, Split, toy_split

Train = Callable[..., Any]
Evaluate = Callable[[Rows, Labels, Rows, float], float]


@dataclass(frozen=True)
class Replay:
    """Training from zero. Entry t of `w` and of `b` holds their values after t steps."""

    X: Rows
    y: Labels
    w: Rows
    b: Rows

    @property
    def updates(self) -> list[int]:
        """The steps, counted from 1, that changed the model."""
        return [int(step) + 1 for step in np.flatnonzero(np.diff(self.b))]

    @property
    def mistakes_by_epoch(self) -> list[int]:
        epochs = np.diff(self.b).reshape(-1, len(self.X))
        return [int(np.count_nonzero(changes)) for changes in epochs]


def replay(train: Train, X: Rows, y: Labels, n_epochs: int) -> Replay:
    """Hand `train` one row at a time, and keep the model after every step."""
    models = _in_stages(train, [(X[[i]], y[[i]]) for i in range(len(X))] * n_epochs)
    w, b = zip(*models, strict=True)
    return Replay(X, y, np.array(w), np.array(b))


def errors_by_epoch(
    train: Train,
    evaluate: Evaluate,
    class_sep: float,
    n_epochs: int = 15,
    split: Callable[[float], Split] = toy_split,
) -> tuple[list[float], list[float]]:
    """The training error and the test error on the toy data, after each epoch."""
    X_train, X_test, y_train, y_test = split(class_sep)
    models = _in_stages(train, [(X_train, y_train)] * n_epochs)[1:]
    with quietly():
        training = [float(evaluate(X_train, y_train, w, b)) for w, b in models]
        test = [float(evaluate(X_test, y_test, w, b)) for w, b in models]
    return training, test


def _in_stages(train: Train, stages: list[tuple[Rows, Labels]]) -> list[tuple[Rows, float]]:
    """The zero start, then the model after one epoch on each stage's rows."""
    models = [(np.zeros(stages[0][0].shape[1]), 0.0)]
    with quietly():
        for X, y in stages:
            w, b = models[-1]
            # A right answer may change its arguments in place.
            w, b = train(X.copy(), y.copy(), w.copy(), b, n_epochs=1, eta=0.1)
            models.append((np.array(w, dtype=float), float(b)))
    return models
