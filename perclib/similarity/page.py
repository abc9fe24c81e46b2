"""The instructor's page: each pair side by side, with what they share marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from perclib.exercises.cell_titles import cell_titles
from perclib.grading.assignment import Assignment
from perclib.report.pages import render
from perclib.similarity.authors import OWN_CODE, OWN_TEXT, Response, Slot
from perclib.similarity.code import code_fingerprints
from perclib.similarity.material import mistake_fingerprints
from perclib.similarity.ranking import Pair, Ranking
from perclib.similarity.words import Fingerprint

MOST_SHOWN = 100  # pairs side by side; the rest are only listed


@dataclass(frozen=True)
class Passage:
    text: str
    others: int | None  # how many besides the pair have it; None if it is not shared, or common


@dataclass(frozen=True)
class SideBySide:
    title: str
    is_code: bool
    exclusive: float  # how much they share that is rare
    sides: list[list[Passage]]
    mistakes: list[tuple[str, int]]
    same: int | None  # if the two answers are the same, how many others' are too


def evidence_page(assignment: Assignment, ranking: Ranking) -> str:
    titles = _titles(assignment)
    return render(
        "similar.html.j2",
        assignment=assignment.name,
        ranking=ranking,
        cautions=list(leak_warnings(assignment, ranking)),
        groups=ranking.groups(),
        shown=[(pair, _compared(pair, ranking, titles)) for pair in ranking.pairs[:MOST_SHOWN]],
    )


def leak_warnings(assignment: Assignment, ranking: Ranking) -> Iterator[str]:
    """Warns of each model answer whose words many students have, since that lists none of them."""
    for slot, title in _titles(assignment).items():
        index = ranking.answers.get(slot, {}).get("words")
        if index and (count := index.count_like_model()):
            yield f"{title}: {count} answers have most of the model answer's words. Is it public?"


def _titles(assignment: Assignment) -> dict[Slot, str]:
    titles: dict[Slot, str] = {("", name): name for name in assignment.stubs}
    for template in assignment.templates:
        known = cell_titles(template.source.solved.cells, assignment.course.config)
        own = {place.grade_id: known[place.grade_id] for place in template.answers}
        own |= {OWN_CODE: "Code cells that they added", OWN_TEXT: "Text cells that they added"}
        prefix = f"{template.source.id}: " * (len(assignment.templates) > 1)
        titles |= {(template.source.id, cell): prefix + title for cell, title in own.items()}
    return titles


def _compared(pair: Pair, ranking: Ranking, titles: dict[Slot, str]) -> list[SideBySide]:
    """The answers in which a pair shares anything, those with most that is rare first."""
    found = []
    for slot, title in titles.items():
        responses = [a.responses[slot] for a in pair.authors if slot in a.responses]
        if len(responses) < 2:
            continue
        prints: list[list[Fingerprint]] = [[], []]
        rare: dict[int, int] = {}
        for medium, index in ranking.notebooks.items():
            own = [ranking.material.fingerprints(response, medium) for response in responses]
            prints = [a + b for a, b in zip(prints, own, strict=True)]
            for value in dict(own[0]).keys() & dict(own[1]).keys():
                if (others := index.others_with(value)) is not None:
                    rare[value] = others
        whole, same = _whole(responses[0]), None
        if whole == _whole(responses[1]):
            answers = (a.responses[slot] for a in ranking.authors if slot in a.responses)
            same = sum(_whole(answer) == whole for answer in answers) - 2
        mistakes = [
            (words, rare[value])
            for key, words in responses[0].mistakes.items()
            if (value := mistake_fingerprints(key)[0]) in rare
        ]
        if rare or same is not None:
            sides = [_marked(*side, rare) for side in zip(responses, prints, strict=True)]
            exclusive = sum(1 / (others + 1) for others in rare.values())
            found.append(SideBySide(title, responses[0].is_code, exclusive, sides, mistakes, same))
    return sorted(found, key=lambda each: -each.exclusive)


@cache
def _whole_code(code: str) -> int:
    return code_fingerprints(code)[-1][0]


def _whole(response: Response) -> object:
    return _whole_code(response.text) if response.is_code else response.text


def _marked(response: Response, prints: list[Fingerprint], rare: dict[int, int]) -> list[Passage]:
    """A line or a passage is marked with the count of its rarest part."""
    text = response.text
    counts: list[int | None] = [None] * len(text)
    for others, (start, end) in sorted(
        ((rare[v], s) for v, s in prints if v in rare), reverse=True
    ):
        start = end - len(text[start:end].lstrip())
        counts[start:end] = [others] * (end - start)
    passages = []
    for is_marked, run in groupby(zip(text, counts, strict=True), lambda at: at[1] is not None):
        characters, found = zip(*run, strict=True)
        passages.append(Passage("".join(characters), min(found) if is_marked else None))
    return passages
