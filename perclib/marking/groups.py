"""Answers with their marks. Identical ones are marked as one, and so is alike wrong code."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from perclib.gradebook.facts import Answer
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.gradebook.reasons import Reason

# "wrong" has an automatic mark short of full, so a person may look at it but need not.
State = Literal["waiting", "asked", "marked", "wrong", "automatic", "blank", "unreadable"]


@dataclass(frozen=True)
class Choice:
    """What a marker enters for an answer."""

    items: tuple[int, ...] = ()
    typed: float | None = None  # wins over the items
    comment: str = ""
    query: str = ""  # a question for the instructor, which is kept as a review
    again: bool = False  # the answer, its points or its rubric changed, and nobody has looked yet

    @classmethod
    def of(cls, work: StudentMarks, mark: Mark) -> Self:
        query = " ".join(reason.text for reason in queries(work, mark.path))
        again = any(reason in work.reasons for reason in mark.reviews)
        if not (hand := mark.hand):
            return cls(query=query, again=again)
        if hand.typed is None and all(reason.kind != "rubric" for reason in mark.reviews):
            return cls(hand.items, None, hand.comment, query, again)
        return cls((), mark.by_hand, hand.comment, query, again)


class MarkedAnswer(NamedTuple):
    """One submission's answer to one question, with whatever mark it has."""

    alias: str
    work: StudentMarks
    mark: Mark
    choice: Choice
    state: State
    text: str
    group: Hashable  # Its members have the same mark too, so marking it overwrites nothing unseen.

    @classmethod
    def of(cls, alias: str, work: StudentMarks, path: str) -> Self:
        assert work.run
        mark, answer = work.cell(path), work.run.answers.get(path, Answer(""))
        choice = Choice.of(work, mark)
        state = _state(mark, choice)
        alike = "blank" if state == "blank" else answer.alike
        if (verdict := mark.verdict) and verdict.status == "wrong":
            alike = verdict.mistake or verdict.behaviour or alike
        earlier = mark.lapsed and (mark.lapsed.items, mark.lapsed.typed)
        group = alike or alias, state, choice, mark.auto_score, mark.extra_credit, earlier
        return cls(alias, work, mark, choice, state, answer.text or mark.answer, group)


Group = list[MarkedAnswer]


def queries(work: StudentMarks, path: str) -> list[Reason]:
    """What markers have asked the instructor about one answer."""
    return [reason for reason in work.reasons if (reason.kind, reason.cell) == ("asked", path)]


def _state(mark: Mark, choice: Choice) -> State:
    if choice.query:
        return "asked"
    if choice.again or mark.earned is None:
        return "waiting"
    if mark.by_hand is not None or choice.comment:
        return "marked"
    if mark.unread:
        return "unreadable"
    if mark.untouched or (mark.verdict and mark.verdict.status == "not-attempted"):
        return "blank"
    return "wrong" if mark.earned < mark.max_score else "automatic"
