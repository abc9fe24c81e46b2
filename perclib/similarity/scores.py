"""Scores each pair by a permutation test: would shuffled answers make two authors so alike?

Each answer gives a pair some evidence. If people work alone, a pair's total is a sum of independent
draws from the class's own evidence on each answer, so its distribution is their convolution.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from perclib.similarity.index import COMMON_SHARE, LARGEST_RING, FingerprintIndex, Matrix

Levels = NDArray[np.intp]  # whole numbers, so that they can be counted

LEVELS_OF_LIKENESS, LEVELS_PER_NAT = 1000, 10
FOR_ANY_MATCH = 2  # nats; a copier shares the common answers too
ROWS_AT_ONCE = 200  # keeps memory linear in the size of the class
# Shuffling cannot judge one answer alone, or a class of three. So each exclusive fingerprint also
# counts, beyond those that two notebooks could share by chance if the rest of them differs.
BY_CHANCE, PER_FINGERPRINT = 150, 0.3


def surprising_pairs(
    answers: Sequence[Sequence[FingerprintIndex]],
    notebooks: Sequence[FingerprintIndex],
    size: int,
    least: float,
) -> Iterator[tuple[int, int, float]]:
    """The pairs of `size` authors whose surprise, or minus the log of its chance, reaches `least`.

    `answers` has each answer's indexes, and `notebooks` those of all the answers together.
    """
    evidence = [_evidence(indexes, size) for indexes in answers]
    chances = reduce(np.convolve, (_distribution(each, size) for each in evidence), np.ones(1))
    surprise_of_total = _surprise(chances)
    crowd = max(LARGEST_RING, int(COMMON_SHARE * size / 2))
    found, typicality = [], np.zeros(size)
    for rows in _batches(size):
        surprise = surprise_of_total.take(sum(each(rows) for each in evidence), mode="clip")
        np.fill_diagonal(surprise[:, rows], 0)
        if size > crowd:
            # Able students write the usual answer every time, so answers are not quite
            # independent. Being like a whole crowd is no evidence against any one of them.
            like_crowd = np.sort(surprise)[:, -crowd]
            typicality[rows] = np.maximum(0, like_crowd - math.log(math.e * size / crowd))
        surprise += sum(_beyond_chance(index, rows) for index in notebooks)
        for row, second in np.argwhere(np.triu(surprise >= least, rows.start + 1)):
            found.append((rows.start + int(row), int(second), surprise[row, second]))
    for first, second, value in found:
        if (value := value - max(typicality[first], typicality[second])) >= least:
            yield first, second, float(value)


def _evidence(indexes: Iterable[FingerprintIndex], size: int) -> Callable[[slice], Levels]:
    """For one answer: high if a pair shares much of it, and few pairs share as much."""

    def in_medium(index: FingerprintIndex) -> Callable[[slice], Matrix]:
        def levels(rows: slice) -> Levels:
            return (index.likeness(rows) * LEVELS_OF_LIKENESS).astype(np.intp)

        surprise = _surprise(_distribution(levels, size))
        table = (surprise + FOR_ANY_MATCH) * np.sqrt(np.arange(len(surprise)) / LEVELS_OF_LIKENESS)
        return lambda rows: table.take(levels(rows), mode="clip")

    media = list(map(in_medium, indexes))
    return lambda rows: np.rint(LEVELS_PER_NAT * sum(each(rows) for each in media)).astype(np.intp)


def _distribution(levels: Callable[[slice], Levels], size: int) -> Matrix:
    """The share of all pairs that are at each level."""
    counts = np.zeros(LEVELS_OF_LIKENESS + 1)
    for rows in _batches(size):
        is_pair = np.arange(size) > np.arange(size)[rows, None]
        counts += np.bincount(levels(rows)[is_pair], minlength=len(counts))
    return np.asarray(np.trim_zeros(counts, "b") / counts.sum())


def _surprise(chances: Matrix) -> Matrix:
    """For each level, minus the logarithm of the chance of reaching it."""
    return -np.log(np.maximum(np.cumsum(chances[::-1])[::-1], np.finfo(float).tiny))


def _beyond_chance(index: FingerprintIndex, rows: slice) -> Matrix:
    by_chance = BY_CHANCE * (1 - index.likeness(rows))
    return PER_FINGERPRINT * np.maximum(0, index.exclusive(rows) - by_chance)


def _batches(size: int) -> Iterator[slice]:
    return (slice(start, start + ROWS_AT_ONCE) for start in range(0, size, ROWS_AT_ONCE))
