"""Answers that are marked as one: identical ones, and wrong code that behaves alike."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple, Self

from perclib.gradebook.facts import Answer
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.marking.saving import Choice

# "wrong" has an automatic mark short of full, so a person may look at it but need not.
State = Literal["waiting", "asked", "marked", "wrong", "automatic", "blank", "unreadable"]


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
        group = (
            alike or alias,
            state,
            *vars(choice).values(),
            mark.auto_score,
            mark.extra_credit,
            earlier,
        )
        return cls(alias, work, mark, choice, state, answer.text or mark.answer, group)


Group = list[MarkedAnswer]


def grouped(answers: Iterable[MarkedAnswer]) -> list[Group]:
    groups: dict[Hashable, Group] = defaultdict(list)
    for answer in answers:
        groups[answer.group].append(answer)
    return list(groups.values())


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
