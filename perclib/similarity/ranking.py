"""Rank pairs of authors by how unlikely all that they share is, and join pairs into groups."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import get_args

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from perclib.similarity.authors import Author, Slot
from perclib.similarity.code import code_fingerprints
from perclib.similarity.index import FingerprintIndex, Shared
from perclib.similarity.material import Medium, OwnMaterial

NEIGHBOURS = 10  # the likest of each student are scored in full
FAINTEST_LIKENESS = 0.3
ROWS_AT_ONCE = 200
# In a small class nothing can be known to be rare, so more is asked than its few pairs suggest.
LOWEST_BAR = 8.0
# A common answer lists nobody. But once a pair shares this much that is unusual, their having
# made the same choice among the common answers as well is further evidence.
UNUSUAL_ENOUGH = 3.0


@dataclass(frozen=True)
class Pair:
    authors: tuple[Author, Author]
    score: float
    shared: dict[tuple[Slot, Medium], Shared]
    same_code: dict[Slot, int]  # where their code is alike as a whole, how many others' is too


class Ranking:
    def __init__(self, authors: Sequence[Author], material: OwnMaterial) -> None:
        self.authors, self.material = authors, material
        slots = dict.fromkeys(slot for author in authors for slot in author.responses)
        self.indexes = {
            (slot, medium): index
            for slot in slots
            for medium in get_args(Medium)
            if (index := self._index(slot, medium))
        }
        self._wholes = [
            {slot: code_fingerprints(r.text)[-1][0] for slot, r in a.responses.items() if r.is_code}
            for a in authors
        ]
        self._writers = Counter(whole for each in self._wholes for whole in each.items())
        students = sum(author.role == "student" for author in authors)
        pairs = math.comb(students, 2) + students * (len(authors) - students)
        # Among so many pairs, about one would reach this score by chance.
        self.bar = max(LOWEST_BAR, math.log(max(pairs, 1)))
        scored = (self._pair(*pair) for pair in sorted(set(self._candidates())))
        self.pairs = sorted((p for p in scored if p.score >= self.bar), key=lambda p: -p.score)

    def groups(self) -> list[list[Pair]]:
        """Pairs that are linked by a student, the strongest group first."""
        linked = DisjointSet(author.id for author in self.authors)
        for first, second in (pair.authors for pair in self.pairs):
            if second.role != "model":
                linked.merge(first.id, second.id)
        groups: dict[str, list[Pair]] = {}
        for pair in self.pairs:
            groups.setdefault(linked[pair.authors[0].id], []).append(pair)
        return list(groups.values())

    def _index(self, slot: Slot, medium: Medium) -> FingerprintIndex | None:
        by_author = []
        for author in self.authors:
            response = author.responses.get(slot)
            found = self.material.fingerprints(response, medium) if response else []
            by_author.append(np.array(sorted({value for value, _ in found}), np.int64))
        return FingerprintIndex(medium, by_author) if any(map(len, by_author)) else None

    def _candidates(self) -> Iterator[tuple[int, int]]:
        for start in range(0, len(self.authors), ROWS_AT_ONCE):
            rows = slice(start, min(start + ROWS_AT_ONCE, len(self.authors)))
            likeness = np.zeros((rows.stop - start, len(self.authors)), np.float32)
            for index in self.indexes.values():
                found = index.likeness(rows).tocoo()
                likeness[found.row, found.col] += found.data
            for first, row in enumerate(likeness, start):
                near = np.flatnonzero(row >= FAINTEST_LIKENESS)
                near = near[np.argsort(-row[near].round(4), kind="stable")]
                rivals = (other for other in map(int, near) if self._may_not_share(first, other))
                for _, second in zip(range(NEIGHBOURS), rivals, strict=False):
                    yield min(first, second), max(first, second)
                if self.authors[first].role == "student" and self.authors[-1].role == "model":
                    yield first, len(self.authors) - 1

    def _may_not_share(self, first: int, second: int) -> bool:
        one, other = self.authors[first], self.authors[second]
        partners = one.team and one.team == other.team
        return first != second and not partners and "student" in (one.role, other.role)

    def _pair(self, first: int, second: int) -> Pair:
        one, other = self.authors[first], self.authors[second]
        shared = {
            key: found
            for key, index in self.indexes.items()
            if (found := index.shared(first, second, is_secret=other.role == "model"))
        }
        by_slot = dict.fromkeys(one.responses.keys() & other.responses.keys(), 0.0)
        for (slot, _), found in shared.items():
            by_slot[slot] += found.surprise
        score = _across_answers(by_slot.values())
        same = self._wholes[first].items() & self._wholes[second].items()
        same_code = {whole[0]: self._writers[whole] - 2 for whole in same}
        if score >= UNUSUAL_ENOUGH and other.role != "model":
            for slot, others in same_code.items():
                by_slot[slot] = max(by_slot[slot], math.log((len(self.authors) - 1) / (others + 1)))
            score = _across_answers(by_slot.values())
        return Pair((one, other), score, shared, same_code)


def _across_answers(surprises: Collection[float]) -> float:
    """The sum over the most telling answers, less for the many ways of picking so many."""
    totals = accumulate(sorted(surprises, reverse=True))
    scores = (t - math.log(math.comb(len(surprises), n)) for n, t in enumerate(totals, start=1))
    return round(float(max(scores, default=0.0)), 2)
