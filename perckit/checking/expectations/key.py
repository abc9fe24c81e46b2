"""An exercise's key: its cases, their results and its messages, with no solution in it."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from perckit.checking.expectations.rules import Rule
from perckit.checking.reading.answer_text import defining_cell
from perckit.checking.reading.dependencies import answer_place, as_last_checked
from perckit.checking.results.compare import agree, agree_in_any_order
from perckit.checking.results.spelling import outline
from perckit.checking.results.values import digest, opaque, rounded
from perckit.checking.running.observe import Observation

FORMAT = 2
BESIDE_NOTEBOOK = "checks.json"


@dataclass(frozen=True)
class KeyCase:
    """A case to run, and the result that a right answer gives."""

    about: str
    code: str
    expected: Observation
    rule: Rule | None = None  # what counts as right, if not just `expected`
    matters: list[str] = field(default_factory=list)  # arguments whose variation changes the result
    has_tie: bool = False  # the result depends on which way a comparison of equals goes

    def judged(self, seen: Observation, decimals: int | None) -> Observation:
        """`seen` as it is compared: reduced by the rule, and with a digest if that is needed."""
        if self.rule and "value" in seen and not _is_blank(seen["value"]):
            value = self.rule.essence(seen["value"], self.expected.get("value"), self.code)
            seen = {**seen, "value": {"object": "no measure"} if value is None else value}
        if decimals is None or self.is_bounded or "value" not in seen or _is_blank(seen["value"]):
            return seen
        value = rounded(seen["value"], decimals)
        return {**seen, "sealed": digest([self.code, value]), "outline": outline(value)}

    def accepts(self, judged: Observation, tolerance: float) -> bool:
        """Whether a result is right, once it has been `judged`."""
        if "value" not in judged:
            return False
        if "sealed" in self.expected:
            return judged.get("sealed") == self.expected["sealed"]
        got, expected = judged["value"], self.expected.get("value")
        if self.rule and self.is_bounded:
            has_form = bool(self.rule.measure) or outline(got) == self.expected["outline"]
            return has_form and self.rule.holds(got)
        if self.rule and self.rule.kind == "order" and type(got) is type(expected) is list:
            return agree_in_any_order(got, expected, tolerance)
        return agree(got, expected, tolerance)

    @property
    def is_bounded(self) -> bool:
        return self.rule is not None and self.rule.kind == "bounds"

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        rule: dict[str, Any] = {"rule": Rule(**fields["rule"])} if fields.get("rule") else {}
        return cls(**fields | rule)


@dataclass(frozen=True)
class KeyMistake:
    """A known mistake, and the results that it gives on each case."""

    id: str
    message: str
    observations: list[Observation]
    share: float | None = None  # of the marks
    review_if_uses: dict[str, str] = field(default_factory=dict)  # only in the grader's key
    ignores: list[str] = field(default_factory=list)  # parameters that it fails to use


@dataclass(frozen=True)
class Key:
    """The cases of one exercise, with what right and known wrong answers do on them."""

    name: str
    names: list[str]  # the student's variables that the cases use
    needs: list[str]  # earlier exercises that an answer may call
    cases: list[KeyCase]  # smallest first; the first `shown` are public
    shown: int
    steps: list[KeyCase]  # one run, cut ever later, to find where it first goes astray
    mistakes: list[KeyMistake]
    hints: list[str]
    tolerance: float
    decimals: int | None  # set where the values are the answer, and so are kept as digests
    forbidden: list[str] = field(default_factory=list)  # modules and callables, by dotted name
    defines: list[str] = field(default_factory=list)  # by an answer; a method is "Class.method"
    parts: list[str] = field(default_factory=list)  # of a result, in words
    stub: str = ""  # the code of the answer's cell, as students were given it
    supplied: list[str] = field(default_factory=list)  # functions and classes of the cells above

    @property
    def code(self) -> list[str]:
        return [case.code for case in self.cases]

    @property
    def is_cell(self) -> bool:
        """Whether the answer is a cell to run again, as against something to call or to read."""
        return self.names == [cell_name(self.name)]

    @property
    def is_quiz(self) -> bool:
        return any(case.rule and case.rule.kind == "given" for case in self.cases[:1])

    def answer_in(self, cells: Sequence[str]) -> str | None:
        """The one of `cells` that holds the answer."""
        if not self.is_cell:
            return defining_cell(self.defines[0], cells)
        place = answer_place(self.name, self.defines, as_last_checked(self.name, cells))
        return None if place is None else cells[place]

    def public(self) -> Self:
        """Without the hidden cases, or the mistakes that would rule out a quiz's choices."""
        mistakes = [
            replace(m, observations=m.observations[: self.shown], review_if_uses={})
            for m in self.mistakes
            if not self.is_quiz
        ]
        return replace(self, cases=self.cases[: self.shown], mistakes=mistakes)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "cases": [KeyCase.from_dict(case) for case in fields["cases"]],
            "steps": [KeyCase.from_dict(step) for step in fields["steps"]],
            "mistakes": [KeyMistake(**mistake) for mistake in fields["mistakes"]],
        }
        return cls(**fields | nested)


def cell_name(exercise: str) -> str:
    """What cases call the cell of an exercise by."""
    return "cell_" + re.sub(r"\W", "_", exercise)


def _is_blank(value: object) -> bool:
    return value is None or opaque(value) is not None


def dumps(keys: Iterable[Key]) -> str:
    """One exercise a line, to keep the file small and its diffs local."""
    lines = ",\n".join(json.dumps(asdict(key), ensure_ascii=False) for key in keys)
    return f'{{"format": {FORMAT}, "exercises": [\n{lines}\n]}}\n'


def loads(text: str | bytes) -> list[Key]:
    return [Key.from_dict(fields) for fields in json.loads(text)["exercises"]]
