"""Scores each pair by a permutation test: would shuffled answers make two authors so alike?

Each answer gives a pair some evidence. If people work alone, a pair's total is a sum of independent
draws from the class's own evidence on each answer, so its distribution is their convolution.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from perclib.similarity.index import COMMON_SHARE, LARGEST_RING, FingerprintIndex, Matrix

# A whole number for each pair, so that they can be counted. They take 36 MB for 6,000 students.
Levels = NDArray[np.uint16]

LEVELS_OF_LIKENESS, LEVELS_PER_NAT = 1000, 10
FOR_ANY_MATCH = 2  # nats; a copier shares the common answers too
ROWS_AT_ONCE, PAIRS_AT_ONCE = 50, 100_000  # so that few floats are in memory together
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
    totals, chances = np.zeros(math.comb(size, 2), np.uint16), np.ones(1)
    for indexes in answers:
        evidence = _evidence([_likeness(index, size) for index in indexes])
        totals += evidence
        chances = np.convolve(chances, _distribution(evidence))
    surprise_of, total_of_pair = _surprise(chances), squareform(totals)
    typicality, crowd = np.zeros(size), max(LARGEST_RING, int(COMMON_SHARE * size / 2))
    if size > crowd:
        # Able students write the usual answer every time, so answers are not quite independent.
        # Being like a whole crowd is no evidence against any one of them.
        like_crowd = surprise_of[[np.partition(row, -crowd)[-crowd] for row in total_of_pair]]
        typicality = np.maximum(0, like_crowd - math.log(math.e * size / crowd))
    for rows, columns in _blocks(size):
        scores = surprise_of[total_of_pair[rows, columns]]
        scores += sum(_beyond_chance(index, rows, columns) for index in notebooks)
        scores -= np.maximum.outer(typicality[rows], typicality[columns])
        for row, column in np.argwhere(np.triu(scores >= least, 1)).tolist():
            yield rows.start + row, columns.start + column, float(scores[row, column])


def _likeness(index: FingerprintIndex, size: int) -> Levels:
    blocks = (index.likeness(*block) * LEVELS_OF_LIKENESS for block in _blocks(size))
    rows = (row[place + 1 :] for each in blocks for place, row in enumerate(each.astype(np.uint16)))
    return np.concatenate(list(rows))


def _evidence(media: list[Levels]) -> Levels:
    """Each pair's evidence from one answer: high if they share much, and few share as much."""
    tables = [_surprise(_distribution(likeness)) + FOR_ANY_MATCH for likeness in media]
    tables = [table * np.sqrt(np.arange(len(table)) / LEVELS_OF_LIKENESS) for table in tables]
    nats = (sum(map(np.take, tables, parts)) for parts in zip(*map(_parts, media), strict=True))
    return np.concatenate([np.rint(LEVELS_PER_NAT * part).astype(np.uint16) for part in nats])


def _distribution(levels: Levels) -> Matrix:
    """The share of all pairs that are at each level."""
    length = int(levels.max()) + 1
    counts = sum(np.bincount(part, minlength=length) for part in _parts(levels))
    return np.asarray(counts / len(levels))


def _parts(levels: Levels) -> list[Levels]:
    return np.array_split(levels, len(levels) // PAIRS_AT_ONCE + 1)


def _surprise(chances: Matrix) -> Matrix:
    """For each level, minus the logarithm of the chance of reaching it."""
    return -np.log(np.maximum(np.cumsum(chances[::-1])[::-1], np.finfo(float).tiny))


def _beyond_chance(index: FingerprintIndex, rows: slice, columns: slice) -> Matrix:
    by_chance = BY_CHANCE * (1 - index.likeness(rows, columns))
    return PER_FINGERPRINT * np.maximum(0, index.exclusive(rows, columns) - by_chance)


def _blocks(size: int) -> Iterator[tuple[slice, slice]]:
    """All the pairs, a few authors at a time: those against themselves and everybody after them."""
    for start in range(0, size, ROWS_AT_ONCE):
        yield slice(start, start + ROWS_AT_ONCE), slice(start, size)
