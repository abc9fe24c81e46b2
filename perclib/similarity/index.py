"""Who has which fingerprint, for one answer in one medium, and what sharing them is worth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from perclib.similarity.material import Medium

Values = NDArray[np.int64]

# What more than a tenth of the class has is common, unless they are too few to be more than a ring.
COMMON_SHARE, LARGEST_RING = 0.1, 8
# Pairs are looked for among fingerprints that at most so many have, which keeps the search linear.
MOST_HOLDERS = 60
# A third author who has this much of what a pair shares "has it too".
NEARLY_ALL = 0.75
# About three lines of code, or a sentence: enough to be as telling as it is rare.
ENOUGH = {"code": 16.0, "words": 12.0}
# Two people who answer one question meet in a phrase or two. Each run of words past that counts.
WORDS_BY_CHANCE, PER_RUN_OF_WORDS, MOST_FOR_WORDS = 8, 0.5, 16.0


@dataclass(frozen=True)
class Shared:
    """What two authors share in one answer."""

    surprise: float  # minus the natural logarithm of a rough chance
    others: int  # how many more have nearly all of it


class FingerprintIndex:
    def __init__(self, medium: Medium, by_author: Sequence[Values]) -> None:
        self.medium = medium
        self._values, columns = np.unique(np.concatenate(by_author), return_inverse=True)
        starts = np.cumsum([0, *map(len, by_author)])
        shape = len(by_author), len(self._values)
        self._has = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
        self._held_by = self._has.T.tocsr()
        self._holders = np.diff(self._held_by.indptr)
        self._size = len(by_author)
        self._common = self._holders > max(LARGEST_RING, COMMON_SHARE * self._size)
        self._rarity = np.where(self._common, 0.0, np.log((self._size + 1) / self._holders))
        self._totals = self._has @ self._rarity
        searched = ~self._common & (self._holders > 1) & (self._holders <= MOST_HOLDERS)
        weights = sparse.diags_array(np.where(searched, self._rarity, 0.0).astype(np.float32))
        self._searched = (weights @ self._held_by).tocsr()
        self._searched.eliminate_zeros()

    def others_with(self, value: int) -> int | None:
        """Besides a pair that shares it; None if it is common."""
        column = np.searchsorted(self._values, value)
        return None if self._common[column] else int(self._holders[column]) - 2

    def with_most_of(self, author: int) -> int:
        """How many others have over half of a long answer of this author, if that is common."""
        columns = self._columns(author)
        if len(columns) < 2 * ENOUGH[self.medium] or self._common[columns].mean() < 0.5:
            return 0
        return int((self._held_by[columns].sum(axis=0) > len(columns) / 2).sum()) - 1

    def likeness(self, rows: slice) -> sparse.csr_array:
        """A quick figure from 0 to 1, for these authors against all, to find pairs worth a look."""
        shared = (self._has[rows] @ self._searched).tocoo()
        larger = np.maximum(self._totals[rows][shared.row], self._totals[shared.col])
        enough = ENOUGH[self.medium] * math.log(self._size + 1)
        shared.data = np.minimum(1.0, shared.data / np.minimum(larger, 2 * enough)) ** 2
        return shared.tocsr()

    def shared(self, first: int, second: int, *, is_secret: bool) -> Shared | None:
        """What `is_secret` is no less telling because several have it."""
        columns = np.intersect1d(self._columns(first), self._columns(second), assume_unique=True)
        columns = columns[~self._common[columns]]
        if not len(columns):
            return None
        weights, holders = self._rarity[columns], self._holders[columns]
        starts, authors = self._held_by.indptr, self._held_by.indices
        holding = np.concatenate([authors[starts[c] : starts[c + 1]] for c in columns])
        held = np.bincount(holding, np.repeat(weights, holders))
        others = int((held >= NEARLY_ALL * weights.sum()).sum()) - 2
        rarity = math.log((self._size - 1) / (others + 1))
        # A fingerprint counts in full only if it is found nowhere but among those who have it all.
        amount = float(np.minimum(1.0, (others + 1) / (holders - 1)).sum())
        enough = amount / ENOUGH[self.medium]
        whole = weights.sum() / max(self._totals[first], self._totals[second])
        if self.medium == "words":
            passage = min(MOST_FOR_WORDS, PER_RUN_OF_WORDS * max(0.0, amount - WORDS_BY_CHANCE))
            ring = 1 if is_secret else others + 1
            telling = max(min(1.0, enough) ** 2, min(1.0, 2 * enough, whole * 1.5))
            return Shared(rarity * telling + passage / ring, others)
        length = 1 + 0.25 * whole * min(2.0, enough) / (others + 1)
        return Shared(rarity * max(whole**2, whole * min(1.0, enough)) * length, others)

    def _columns(self, author: int) -> NDArray[np.intp]:
        columns: NDArray[np.intp] = self._has.indices[slice(*self._has.indptr[author : author + 2])]
        return columns
