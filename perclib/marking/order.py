"""Which answers are alike, and which of them to show next. Nothing here gives a mark."""

import re
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from scipy import sparse

NEAR_IDENTICAL = 0.85
# How far a mark may stray from what its neighbours suggest, and how much plain likeness counts.
NOISE, LIKENESS = 0.3, 0.15
MOST_STEERING = 300  # marks; the work grows as the cube of this
POOL = 600  # answers to choose among, and marks to steer by, however large the class
SKETCH = 512  # dimensions, in which near-identical answers are still each other's nearest

WORD = re.compile(r"\w+|[-+*/<>=]")
SHORTEST, LONGEST, BUCKETS = 3, 6, 2**20


class Likeness:
    """Of one question's answers: the cosine between their sets of character n-grams."""

    def __init__(self) -> None:
        self._forget()

    def _forget(self) -> None:
        self._rows: dict[str, int] = {}
        self._grams = sparse.csr_array((0, BUCKETS), dtype=np.float32)
        self._cosines = np.zeros((0, 0), dtype=np.float32)

    def first(self, model: str, free: Sequence[str], taken: Sequence[str] = ()) -> int:
        """The place in `free` of the nearest to the model answer, or the farthest from `taken`."""
        free = free[:POOL]
        if taken:
            return int(self._between(taken, free).max(axis=0).argmin())
        return int(self._between([model], free).argmax())

    def after(self, last: str, free: Sequence[str], marks: Mapping[str, Hashable]) -> int:
        """The place of the one likeliest to earn what `last` did, by kernel ridge regression."""
        free = free[:POOL]
        promise = LIKENESS * self._between([last], free)[0]
        if last in marks:
            texts = list(dict.fromkeys([*list(marks)[-POOL:], last]))
            known = [texts[i] for i in np.argsort(-self._between([last], texts)[0])[:MOST_STEERING]]
            same = np.array([marks[text] == marks[last] for text in known], dtype=float)
            kernel = self._between(known, known) ** 2 + NOISE * np.eye(len(known))
            promise = promise + self._between(free, known) ** 2 @ np.linalg.solve(kernel, same)
        return int(promise.argmax())

    def _between(self, rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
        if len(self._rows) > 3 * POOL:
            self._forget()
        if new := [text for text in dict.fromkeys((*rows, *columns)) if text not in self._rows]:
            self._add(new)
        return self._cosines[
            np.ix_([self._rows[t] for t in rows], [self._rows[t] for t in columns])
        ]

    def _add(self, texts: list[str]) -> None:
        """Only the new rows are worked out, since answers keep coming while a grader runs."""
        old, grams = len(self._rows), _grams(texts)
        self._rows |= {text: old + place for place, text in enumerate(texts)}
        self._grams = sparse.vstack([self._grams, grams], format="csr")
        block = (self._grams @ grams.T).toarray()
        self._cosines = np.pad(self._cosines, (0, len(texts)))
        self._cosines[:, old:], self._cosines[old:] = block, block.T
        np.fill_diagonal(self._cosines, 1)  # even for a text with no word in it


def disagreements(scored: Sequence[tuple[str, float]]) -> list[tuple[int, int]]:
    """Places in `scored`: each answer with its nearest of another mark. The closest first."""
    if not scored:
        return []
    grams, scores = _grams([text for text, _ in scored]), np.array([score for _, score in scored])
    signs = np.where(grams.indices & SKETCH, grams.data, -grams.data)
    shape, pairs = (len(scored), SKETCH), {}
    sketch = sparse.csr_array((signs, grams.indices % SKETCH, grams.indptr), shape=shape).toarray()
    for rows in np.array_split(np.arange(len(scored)), len(scored) // POOL + 1):
        differs = np.not_equal.outer(scores[rows], scores)
        nearest = np.where(differs, sketch[rows] @ sketch.T, -1).argmax(axis=1)
        cosines = grams[rows].multiply(grams[nearest]).sum(axis=1)
        for i, j, cosine in zip(rows.tolist(), nearest.tolist(), cosines, strict=True):
            if scores[i] != scores[j] and (
                cosine >= NEAR_IDENTICAL or scored[i][0] == scored[j][0]
            ):
                pairs[min(i, j), max(i, j)] = cosine
    return sorted(pairs, key=lambda pair: (-pairs[pair], pair))


def _grams(texts: list[str]) -> sparse.csr_array:
    """Unit rows of hashed n-grams. Loading scikit-learn for this would delay the page a second."""
    rows = [_hashes(f" {' '.join(WORD.findall(text.lower()))} ") for text in texts]
    sizes = np.array([len(row) for row in rows])
    weights = np.repeat(np.maximum(sizes, 1) ** -0.5, sizes).astype(np.float32)
    parts = weights, np.concatenate(rows), np.r_[0, sizes.cumsum()]
    return sparse.csr_array(parts, shape=(len(texts), BUCKETS))


def _hashes(text: str) -> np.ndarray:
    letters = np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32)
    found, rolling = [], np.zeros(len(letters) + 1, dtype=np.uint32)
    for length in range(1, LONGEST + 1):
        rolling = (rolling[:-1] + letters[length - 1 :]) * np.uint32(2_654_435_761)
        if length >= SHORTEST:
            found.append(rolling // (2**32 // BUCKETS))
    return np.unique(np.concatenate(found))
