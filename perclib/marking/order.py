"""Which answers are alike, and which of them to show next. Nothing here gives a mark."""

import re
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from scipy import sparse

LONGEST_COMPARED = 4_000  # characters
NEAR_IDENTICAL = 0.85
# How far a mark may stray from what its neighbours suggest, and how much plain likeness counts.
NOISE, LIKENESS = 0.3, 0.15
MOST_STEERING = 300  # marks; the work grows as the cube of this

WORD = re.compile(r"\w+|[-+*/<>=]")
SHORTEST, LONGEST, BUCKETS = 3, 6, 2**20


class Likeness:
    """Of one question's answers: the cosine between their sets of character n-grams."""

    def __init__(self) -> None:
        self._rows: dict[str, int] = {}
        self._grams = sparse.csr_array((0, BUCKETS), dtype=np.float32)
        self._cosines = np.zeros((0, 0), dtype=np.float32)

    def first(self, model: str, free: Sequence[str], taken: Sequence[str] = ()) -> int:
        """The place in `free` of the nearest to the model answer, or the farthest from `taken`."""
        if taken:
            return int(self._between(taken, free).max(axis=0).argmin())
        return int(self._between([model[:LONGEST_COMPARED]], free).argmax())

    def after(self, last: str, free: Sequence[str], marks: Mapping[str, Hashable]) -> int:
        """The place of the one likeliest to earn what `last` did, by kernel ridge regression."""
        promise = LIKENESS * self._between([last], free)[0]
        if last in marks:
            texts = list(marks)
            known = [texts[i] for i in np.argsort(-self._between([last], texts)[0])[:MOST_STEERING]]
            same = np.array([marks[text] == marks[last] for text in known], dtype=float)
            kernel = self._between(known, known) ** 2 + NOISE * np.eye(len(known))
            promise = promise + self._between(free, known) ** 2 @ np.linalg.solve(kernel, same)
        return int(promise.argmax())

    def disagreements(self, scored: Sequence[tuple[str, float]]) -> list[tuple[int, int]]:
        """Places in `scored`: each answer with its nearest of another mark. The closest first."""
        if not scored:
            return []
        texts, scores = zip(*scored, strict=True)
        alike = self._between(texts, texts) * np.not_equal.outer(scores, scores)
        pairs = {(min(i, j), max(i, j)) for i, j in enumerate(alike.argmax(axis=1).tolist())}
        return sorted(
            (p for p in pairs if alike[p] >= NEAR_IDENTICAL), key=lambda p: (-alike[p], p)
        )

    def _between(self, rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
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
