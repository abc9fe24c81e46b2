"""Answers that are marked as one: identical ones, and wrong code that behaves alike."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal

from perclib.gradebook.hand_marks import Choice, HandMark
from perclib.marking.answers import Answer, Answers
from perclib.marking.questions import Question

# "wrong" has an automatic mark short of full, so a person may look at it but need not.
State = Literal["waiting", "asked", "marked", "wrong", "automatic"]


@dataclass
class Group:
    """Its members also have the same mark and comment, so marking it overwrites nothing unseen."""

    state: State
    choice: Choice
    text: str
    marks: dict[str, HandMark] = field(default_factory=dict)  # by student

    @property
    def first(self) -> HandMark:
        return next(iter(self.marks.values()))


def grouped(question: Question, marks: dict[str, HandMark], answers: Answers) -> list[Group]:
    """In the order of nbgrader's random ids, which says nothing of who the students are."""
    groups: dict[Hashable, Group] = {}
    for student, mark in sorted(marks.items(), key=lambda pair: pair[1].submission):
        answer = answers.of(student, question)
        identity, is_wrong = answer.identity, False
        if question.kind == "test" and (mark.auto_score or 0) < question.max_score:
            behaviour, is_wrong = _behaviour(question, student, answers)
            identity = behaviour or identity
        choice = (
            mark.choice._replace(again=True) if _changed(question, mark, answer) else mark.choice
        )
        state = _state(mark, choice, is_wrong)
        key = identity or student, state, choice, mark.auto_score
        if key not in groups:
            groups[key] = Group(state, choice, answer.text)
        groups[key].marks[student] = mark
    return list(groups.values())


def _behaviour(question: Question, student: str, answers: Answers) -> tuple[str, bool]:
    """What code that lost marks does, if that is known, and whether it was an attempt at all."""
    if (results := answers.results(student)) is None:
        return "", True
    result = results.get((question.place.notebook, question.place.cell))
    if not result or not (verdict := result.verdict):
        return "", bool(result)
    return verdict.mistake or verdict.behaviour, verdict.status != "not-attempted"


def _changed(question: Question, mark: HandMark, answer: Answer) -> bool:
    """`perclib grade` raises a review for this, but nbgrader's own autograde does not."""
    # What counts as the work for a task shifts when the instructor edits the text around it.
    known = question.kind != "task" and mark.work and answer.work
    return bool(known) and mark.score is not None and mark.work != answer.work


def _state(mark: HandMark, choice: Choice, is_wrong: bool) -> State:
    if choice.query:
        return "asked"
    if choice.again or (mark.score is None and mark.auto_score is None):
        return "waiting"
    if mark.score is not None or (mark.entry and choice.comment):
        return "marked"
    return "wrong" if is_wrong else "automatic"
