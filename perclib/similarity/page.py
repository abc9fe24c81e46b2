"""The instructor's page: each pair side by side, with what they share marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import get_args

from perclib.exercises.cell_titles import cell_titles
from perclib.grading.assignment import Assignment
from perclib.report.pages import render
from perclib.similarity.authors import OWN_CODE, OWN_TEXT, Response, Slot
from perclib.similarity.material import Medium, of_mistake
from perclib.similarity.ranking import Pair, Ranking
from perclib.similarity.words import Fingerprint

MOST_SHOWN = 100  # pairs side by side; the rest are only listed
FAINTEST_SHOWN = 0.5  # an answer's surprise


@dataclass(frozen=True)
class Stretch:
    text: str
    others: int | None  # how many besides the pair have it; None if it is not shared, or common


@dataclass(frozen=True)
class SideBySide:
    title: str
    is_code: bool
    surprise: float
    sides: list[list[Stretch]]
    others: dict[Medium, int]
    mistakes: list[tuple[str, int]]
    same_code: int | None  # how many others' code is alike as a whole, if this pair's is


def evidence_page(assignment: Assignment, ranking: Ranking) -> str:
    titles = _titles(assignment)
    numbers = {id(pair): number for number, pair in enumerate(ranking.pairs, start=1)}
    return render(
        "similar.html.j2",
        assignment=assignment.name,
        ranking=ranking,
        cautions=list(widely_known(assignment, ranking)),
        groups=[[(numbers[id(pair)], pair) for pair in group] for group in ranking.groups()],
        shown=[(pair, _compared(pair, ranking, titles)) for pair in ranking.pairs[:MOST_SHOWN]],
    )


def widely_known(assignment: Assignment, ranking: Ranking) -> Iterator[str]:
    """What is common ranks nobody, but a model answer should never be common."""
    for slot, title in _titles(assignment).items():
        index = ranking.indexes.get((slot, "words"))
        if index and (count := index.with_most_of(len(ranking.authors) - 1)):
            yield f"{title}: {count} answers have most of the model answer's words. Is it public?"


def _titles(assignment: Assignment) -> dict[Slot, str]:
    titles: dict[Slot, str] = {}
    for template in assignment.templates:
        known = cell_titles(template.source.solved.cells, assignment.course.config)
        own = {place.grade_id: known[place.grade_id] for place in template.answers}
        own |= {OWN_CODE: "Code cells that they added", OWN_TEXT: "Text cells that they added"}
        prefix = f"{template.source.id}: " * (len(assignment.templates) > 1)
        titles |= {(template.source.id, cell): prefix + title for cell, title in own.items()}
    return titles


def _compared(pair: Pair, ranking: Ranking, titles: dict[Slot, str]) -> list[SideBySide]:
    found = []
    for slot, title in titles.items():
        shared = {m: pair.shared[slot, m] for m in get_args(Medium) if (slot, m) in pair.shared}
        surprise, same = sum(each.surprise for each in shared.values()), pair.same_code.get(slot)
        if surprise < FAINTEST_SHOWN and same is None:
            continue
        responses = [author.responses[slot] for author in pair.authors]
        prints: list[list[Fingerprint]] = [[], []]
        rare: dict[int, int] = {}
        for medium in shared:
            own = [ranking.material.fingerprints(response, medium) for response in responses]
            prints = [a + b for a, b in zip(prints, own, strict=True)]
            for value in dict(own[0]).keys() & dict(own[1]).keys():
                if (others := ranking.indexes[slot, medium].others_with(value)) is not None:
                    rare[value] = others
        mistakes = [
            (words, rare[value])
            for key, words in responses[0].mistakes.items()
            if (value := of_mistake(key)[0]) in rare
        ]
        sides = [_marked(*side, rare) for side in zip(responses, prints, strict=True)]
        counts = {medium: each.others for medium, each in shared.items()}
        found.append(
            SideBySide(title, responses[0].is_code, surprise, sides, counts, mistakes, same)
        )
    return sorted(found, key=lambda each: -each.surprise)


def _marked(response: Response, prints: list[Fingerprint], rare: dict[int, int]) -> list[Stretch]:
    """A line or a passage is marked with the count of its rarest part."""
    text = response.text
    counts: list[int | None] = [None] * len(text)
    for others, (start, end) in sorted(
        ((rare[v], s) for v, s in prints if v in rare), reverse=True
    ):
        start = end - len(text[start:end].lstrip())
        counts[start:end] = [others] * (end - start)
    stretches = []
    for is_marked, run in groupby(zip(text, counts, strict=True), lambda at: at[1] is not None):
        characters, found = zip(*run, strict=True)
        stretches.append(Stretch("".join(characters), min(found) if is_marked else None))
    return stretches
