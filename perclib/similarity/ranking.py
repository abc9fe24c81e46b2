"""Lists the pairs of authors who share more than chance explains, and joins them into groups."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import get_args

from scipy.cluster.hierarchy import DisjointSet

from perclib.similarity.authors import Author, Slot
from perclib.similarity.index import LARGEST_RING, FingerprintIndex
from perclib.similarity.material import Medium, OwnMaterial
from perclib.similarity.scores import PER_FINGERPRINT, surprising_pairs

# One class in so many lists a pair by chance, if answers are independent. They are not quite, so
# this is set well above the 20 that is promised.
CLASSES_PER_FALSE_LISTING = 200


@dataclass(frozen=True)
class Pair:
    authors: tuple[Author, Author]
    score: float


class Ranking:
    """Finds the `pairs` to list, the most suspect first. The last author is the model."""

    def __init__(self, authors: Sequence[Author], material: OwnMaterial) -> None:
        self.authors, self.material = authors, material
        self.answers: dict[Slot, dict[Medium, FingerprintIndex]] = defaultdict(dict)
        self.notebooks = {medium: self._index(medium) for medium in get_args(Medium)}
        students = sum(author.role == "student" for author in authors)
        pairs = math.comb(students, 2) + students * (len(authors) - students)
        self.bar = math.log(CLASSES_PER_FALSE_LISTING * pairs)

        answers = [list(indexes.values()) for indexes in self.answers.values()]
        # With no prose, the words are a few comments, which cannot stand for a whole notebook.
        has_prose = any(not r.is_code for author in authors for r in author.responses.values())
        notebooks = [i for medium, i in self.notebooks.items() if has_prose or medium == "code"]
        alike = surprising_pairs(answers, notebooks, len(authors), self.bar)
        scores = {(a, b): score for a, b, score in sorted([*alike, *self._identical()])}
        self.pairs = [
            Pair((authors[a], authors[b]), round(score, 2))
            for (a, b), score in sorted(scores.items(), key=lambda item: -item[1])
            if score >= self.bar and _must_work_apart(authors[a], authors[b])
        ]

    def groups(self) -> list[dict[int, Pair]]:
        """Pairs that are linked by a student, each by its rank. The strongest group is first."""
        linked = DisjointSet(author.id for author in self.authors)
        for first, second in (pair.authors for pair in self.pairs):
            if second.role != "model":
                linked.merge(first.id, second.id)
        groups: dict[str, dict[int, Pair]] = defaultdict(dict)
        for rank, pair in enumerate(self.pairs, start=1):
            groups[linked[pair.authors[0].id]][rank] = pair
        return list(groups.values())

    def _index(self, medium: Medium) -> FingerprintIndex:
        """Indexes each answer, and returns the index of whole notebooks.

        A fingerprint counts only in its author's first answer to have it, since a habit that shows
        in every answer is one coincidence and not several.
        """
        seen: list[set[int]] = [set() for _ in self.authors]
        for slot in sorted({slot for author in self.authors for slot in author.responses}):
            by_author = []
            for author, earlier in zip(self.authors, seen, strict=True):
                response = author.responses.get(slot)
                found = self.material.fingerprints(response, medium) if response else []
                by_author.append({value for value, _ in found} - earlier)
                earlier.update(by_author[-1])
            if any(by_author):
                self.answers[slot][medium] = FingerprintIndex(medium, by_author)
        return FingerprintIndex(medium, seen)

    def _identical(self) -> Iterator[tuple[int, int, float]]:
        """Pairs whose every answer is the same as typed, though each may be a usual answer."""
        typed = [frozenset((s, r.text) for s, r in a.responses.items()) for a in self.authors]
        writers = Counter(answer for answers in typed for answer in answers)
        rings = defaultdict(list)
        for place, answers in enumerate(typed):
            rings[answers].append(place)
        pairs = math.comb(len(typed), 2)
        for answers, ring in rings.items():
            for first, second in combinations(ring, 2) if len(ring) <= LARGEST_RING else ():
                chances = (math.comb(writers[answer], 2) / pairs for answer in answers)
                pair = slice(first, first + 1), slice(second, second + 1)
                length = sum(index.exclusive(*pair).item() for index in self.notebooks.values())
                yield first, second, PER_FINGERPRINT * length - sum(map(math.log, chances))


def _must_work_apart(one: Author, other: Author) -> bool:
    partners = one.team and one.team == other.team
    return not partners and "student" in (one.role, other.role)
