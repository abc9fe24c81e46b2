"""Runs the epochs of training: one perceptron for two classes, or one for each of many."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Literal

import numpy as np

from perclib.estimator import loop
from perclib.estimator.blocks import blocks, rows_per_block
from perclib.estimator.loop import Codes, Floats
from perclib.estimator.pocket import Pocket

Weights = Literal["plain", "pocket", "averaged"]

_NO_TOTAL = np.empty(0)
_NO_TRAIL = np.empty((0, 0))


@cache
def fastest_sweep() -> Callable[..., tuple[int, float]]:
    """`loop.sweep`, compiled if Numba can be loaded."""
    try:
        from perclib.estimator.compiled import sweep
    except ImportError as error:
        warnings.warn(
            f"Numba could not be loaded ({error}). PerceptronClassifier will find the same weights "
            "without it, hundreds of times more slowly. To get it, run `pip install numba`, or "
            "install perclib[fast].",
            RuntimeWarning,
            stacklevel=1,
        )
        return loop.sweep
    return sweep  # type: ignore[no-any-return]


class Training:
    """The state of training, which `partial_fit` continues from. It holds no data.

    Two classes need one perceptron, for code 1. More need one each, against the rest.
    """

    def __init__(self, X: Floats, n_classes: int, weights: Weights, seed: int) -> None:
        self.weights = weights
        self.positives = [1] if n_classes == 2 else list(range(n_classes))
        self.w = np.zeros((len(self.positives), X.shape[1]), dtype=X.dtype)
        self.b = np.zeros(len(self.positives))
        # For each perceptron, (w, b) summed over the rows seen, or the (w, b) in its pocket.
        self.kept = np.zeros((len(self.positives), 0 if weights == "plain" else X.shape[1] + 1))
        self.rows_seen = 0
        self.random = np.random.default_rng(seed)

    def run(self, X: Floats, codes: Codes, n_epochs: int, eta: float, shuffle: bool) -> list[int]:
        """Learn, and return each epoch's mistakes. Raises FloatingPointError on NaN or infinity."""
        pockets = self._open_pockets(X, codes) if self.weights == "pocket" else []
        learning = list(range(len(self.positives)))
        mistakes = []
        for _ in range(n_epochs):
            if self.weights == "averaged" and len(learning) < len(self.positives):
                resting = np.setdiff1d(range(len(self.positives)), learning)
                self.kept[resting] += len(X) * self._current()[resting]
            counts = self._epoch(X, codes, eta, shuffle, learning, pockets) if learning else {}
            # After an epoch without a mistake, these rows can never move the weights again.
            learning = [k for k in learning if counts[k]]
            mistakes.append(sum(counts.values()))
            self.rows_seen += len(X)
        for k, pocket in enumerate(pockets):
            self.kept[k] = pocket.best()
        if not all(np.isfinite(part).all() for part in (self.w, self.b, self.kept)):
            raise FloatingPointError
        return mistakes

    def coef_and_intercept(self) -> tuple[Floats, Floats]:
        """The chosen kind of weights, in the types that scikit-learn's Perceptron gives."""
        chosen = self._current() if self.weights == "plain" else self.kept
        if self.weights == "averaged":
            chosen = chosen / self.rows_seen
        intercept_type = np.float64 if len(chosen) == 1 else self.w.dtype
        return chosen[:, :-1].astype(self.w.dtype), chosen[:, -1].astype(intercept_type)

    def _current(self) -> Floats:
        return np.column_stack([self.w, self.b])

    def _open_pockets(self, X: Floats, codes: Codes) -> list[Pocket]:
        """What an earlier call kept, and where it left off, are judged afresh on these rows."""
        return [
            Pocket(X, codes == positive, np.stack([kept, current]))
            for positive, kept, current in zip(
                self.positives, self.kept, self._current(), strict=True
            )
        ]

    def _epoch(
        self,
        X: Floats,
        codes: Codes,
        eta: float,
        shuffle: bool,
        learning: list[int],
        pockets: list[Pocket],
    ) -> dict[int, int]:
        """One pass over X for all the perceptrons still learning; the mistakes of each."""
        sweep = fastest_sweep()
        order = self.random.permutation(len(X)) if shuffle else None
        usable_as_it_is = X.flags.c_contiguous and X.flags.aligned and X.dtype == self.w.dtype
        in_one_go = usable_as_it_is and len(learning) == 1 and not shuffle and not pockets
        size = len(X) if in_one_go else rows_per_block(X)
        trail = np.empty((size, X.shape[1] + 1)) if pockets else _NO_TRAIL
        counts = dict.fromkeys(learning, 0)
        for rows, row_codes in blocks(X, codes, order, size, self.w.dtype):
            for k in learning:
                total = self.kept[k] if self.weights == "averaged" else _NO_TOTAL
                mistakes, self.b[k] = sweep(
                    rows, row_codes, self.positives[k], self.w[k], self.b[k], eta, total, trail
                )
                if mistakes == loop.NOT_FINITE:
                    raise FloatingPointError
                if pockets and mistakes:
                    pockets[k].offer(trail[:mistakes])
                counts[k] += mistakes
        return counts
