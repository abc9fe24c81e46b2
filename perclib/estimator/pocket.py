"""The pocket: of all the weights on offer, the earliest with the fewest rows at y·s <= 0.

The pocket has no say in training, so candidates can wait and be judged many at a time, by one
matrix product. A candidate is dropped as soon as it has as many errors as the pocket. That comes
early, because the rows that the pocket finds hardest are tried first.
"""

import numpy as np
from numpy.typing import NDArray

from perclib.estimator.blocks import rows_per_block, take_rows
from perclib.estimator.loop import Floats

CANDIDATES_AT_ONCE = 256
ROWS_AT_ONCE = 256


class Pocket:
    """The best weights so far on the rows X. Weights are rows (w, b), with the bias last."""

    def __init__(self, X: Floats, is_positive: NDArray[np.bool_], first: Floats) -> None:
        self._X, self._y = X, 2 * is_positive.astype(np.int8) - 1
        self._best: Floats = first[0]
        self._errors = len(X) + 1
        self._hardest_first = np.arange(len(X))
        self._waiting = first

    def offer(self, candidates: Floats) -> None:
        self._waiting = np.concatenate([self._waiting, candidates])
        while len(self._waiting) >= CANDIDATES_AT_ONCE:
            self._judge_some()

    def best(self) -> Floats:
        if len(self._waiting):
            self._judge_some()
        return self._best

    def _judge_some(self) -> None:
        """Keep the best of the longest waiting, if it has fewer errors than the pocket."""
        alive, self._waiting = np.split(self._waiting, [CANDIDATES_AT_ONCE])
        errors = np.zeros(len(alive), dtype=np.intp)
        size = min(ROWS_AT_ONCE, rows_per_block(self._X))
        for start in range(0, len(self._X), size):
            rows = self._hardest_first[start : start + size]
            signed = _signed_scores(alive, take_rows(self._X, rows), self._y[rows])
            errors += np.count_nonzero(signed <= 0, axis=1)
            can_win = errors < self._errors
            if not can_win.any():
                return
            if not can_win.all():
                alive, errors = alive[can_win], errors[can_win]
        winner = errors.argmin()
        self._best, self._errors = alive[winner].copy(), int(errors[winner])
        self._hardest_first = _signed_scores(alive[[winner]], self._X, self._y)[0].argsort()


def _signed_scores(weights: Floats, X: Floats, y: NDArray[np.integer]) -> Floats:
    """y·s for each row of `weights` and each row of X."""
    scores: Floats = weights[:, :-1].astype(X.dtype, copy=False) @ X.T + weights[:, -1:]
    scores *= y
    return scores
