"""Records who has which fingerprint, and measures how much any two authors share."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from perclib.similarity.material import Medium

Matrix = NDArray[np.float64]

# What more than a tenth of the class has is common, unless they are few enough to be one ring of
# copiers.
COMMON_SHARE, LARGEST_RING = 0.1, 8
# Rewording makes runs of words that nobody else has, so those say little against copying.
UNSHARED_WEIGHT: dict[Medium, float] = {"code": 1.0, "words": 0.3}
# Added to each answer's size, so that agreeing on a long answer counts more than on a short one.
PADDING = 4
LONG_ANSWER = 32  # fingerprints


class FingerprintIndex:
    """The fingerprints of one medium, by author. The last author is the model."""

    def __init__(self, medium: Medium, by_author: Sequence[Collection[int]]) -> None:
        size = len(by_author)
        values = np.concatenate([np.fromiter(each, np.int64) for each in by_author])
        self._values, columns = np.unique(values, return_inverse=True)
        starts = np.cumsum([0, *map(len, by_author)])
        shape = size, len(self._values)
        self._has = sparse.csr_array((np.ones(len(columns)), columns, starts), shape)
        self._holders = np.bincount(columns)
        self._is_rare = self._holders <= max(LARGEST_RING, COMMON_SHARE * size)
        # Inverse document frequency, scaled to about 1 for what only a pair has.
        self._weights = np.log(size / self._holders) / math.log((size + 1) / 2)
        self._weights[self._holders == 1] *= UNSHARED_WEIGHT[medium]
        self._sizes = self._has @ self._weights + PADDING

    def likeness(self, rows: slice, columns: slice) -> Matrix:
        """For each pair of these authors: how much of the longer answer they share, from 0 to 1."""
        longer: Matrix = np.maximum.outer(self._sizes[rows], self._sizes[columns])
        return self._shared(rows, columns, self._weights) / longer

    def exclusive(self, rows: slice, columns: slice) -> Matrix:
        """How many rare fingerprints they share. One counts in full only if nobody else has it."""
        return self._shared(rows, columns, self._is_rare / np.maximum(self._holders - 1, 1))

    def others_with(self, value: int) -> int | None:
        """How many have a fingerprint besides a pair that shares it; None if it is common."""
        column = np.searchsorted(self._values, value)
        return int(self._holders[column]) - 2 if self._is_rare[column] else None

    def count_like_model(self) -> int:
        """How many have over half of the model answer, if it is long and they are many."""
        *shared, length = self._shared(slice(-1, None), slice(None), np.ones(len(self._values)))[0]
        count = sum(int(each > length / 2) for each in shared)
        return count if length >= LONG_ANSWER and count >= LARGEST_RING else 0

    def _shared(self, rows: slice, columns: slice, weights: Matrix) -> Matrix:
        # With only the rows' own fingerprints one side can be dense, which is much quicker.
        theirs = np.unique(self._has[rows].indices)
        weighted = self._has[rows][:, theirs].toarray() * weights[theirs]
        return np.asarray(weighted @ self._has[columns][:, theirs].T)
