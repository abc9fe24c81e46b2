"""Which answers are alike, and which to show next. scikit-learn would take a second to load."""

import re
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache

import numpy as np

NEAR_IDENTICAL = 0.85
# How far a mark may stray from what its neighbours suggest, and how much plain likeness counts.
NOISE, LIKENESS = 0.3, 0.15
MOST_STEERING = 300  # marks; the work grows as the cube of this
POOL = 600  # answers to choose among, and marks to steer by, however large the class

WORD = re.compile(r"\w+|[-+*/<>=]")
SHORTEST, LONGEST, DIMENSIONS = 3, 6, 1024


def ngram_vectors(texts: Sequence[str]) -> np.ndarray:
    """Each text's character n-grams as a unit row. The product of two rows is their likeness."""
    return np.array([_hashed_ngrams(text) for text in texts])


def first_to_show(model: str, free: Sequence[str], taken: Sequence[str] = ()) -> int:
    """The place in `free` of the nearest to the model answer, or the farthest from `taken`."""
    nearest = (ngram_vectors(taken or [model]) @ ngram_vectors(free[:POOL]).T).max(axis=0)
    return int(nearest.argmin() if taken else nearest.argmax())


def next_to_show(last: str, free: Sequence[str], marks: Mapping[str, Hashable]) -> int:
    """The place of the one likeliest to earn what `last` did, by kernel ridge regression."""
    candidates, (target,) = ngram_vectors(free[:POOL]), ngram_vectors([last])
    promise = LIKENESS * (candidates @ target)
    if last in marks:
        texts = list(dict.fromkeys([*list(marks)[-POOL:], last]))
        nearest = np.argsort(-(ngram_vectors(texts) @ target))[:MOST_STEERING]
        known = ngram_vectors([texts[i] for i in nearest])
        same = np.array([marks[texts[i]] == marks[last] for i in nearest], dtype=float)
        kernel = (known @ known.T) ** 2 + NOISE * np.eye(len(known))
        promise = promise + (candidates @ known.T) ** 2 @ np.linalg.solve(kernel, same)
    return int(promise.argmax())


def disagreements(scored: Sequence[tuple[str, float]]) -> list[tuple[int, int]]:
    """Places in `scored`: each answer with its nearest of another mark. The closest first."""
    rows, pairs = ngram_vectors([text for text, _ in scored]), {}
    scores = np.array([score for _, score in scored])
    for score in np.unique(scores):
        own, others = np.flatnonzero(scores == score), np.flatnonzero(scores != score)
        for i, likeness in zip(own.tolist(), rows[own] @ rows[others].T, strict=True):
            if likeness.max(initial=0) >= NEAR_IDENTICAL:
                j = int(others[likeness.argmax()])
                pairs[min(i, j), max(i, j)] = likeness.max()
    return sorted(pairs, key=lambda pair: (-pairs[pair], pair))


@lru_cache(maxsize=3 * POOL)
def _hashed_ngrams(text: str) -> np.ndarray:
    """Each n-gram adds 1 or -1 in a dimension that its hash chooses, so that collisions cancel."""
    words = " ".join(WORD.findall(text.lower())) or text.strip() or "?"
    letters = np.frombuffer(f" {words} ".encode("utf-32-le", "replace"), dtype=np.uint32)
    found, rolling = [], np.zeros(len(letters) + 1, dtype=np.uint32)
    for length in range(1, LONGEST + 1):
        rolling = (rolling[:-1] + letters[length - 1 :]) * np.uint32(2_654_435_761)
        if length >= SHORTEST:
            found.append(rolling)
    dimension, sign = np.divmod(np.unique(np.concatenate(found)) // (2**31 // DIMENSIONS), 2)
    vector = np.bincount(dimension, 2.0 * sign - 1, DIMENSIONS).astype(np.float32)
    return np.asarray(vector / np.linalg.norm(vector))
