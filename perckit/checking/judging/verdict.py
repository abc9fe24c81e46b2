"""The outcome of a check, as the student, the gradebook and the reports get it."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal


@dataclass(frozen=True)
class Evidence:
    """One public case that went wrong."""

    about: str
    code: str
    got: str
    expected: str  # empty where it would be the answer
    where: str = ""
    line: str = ""


@dataclass(frozen=True, slots=True)
class Verdict:
    """The outcome of a check. Nothing in it comes from a hidden case, so a student may see it."""

    name: str
    status: Literal["right", "wrong", "not-attempted"]
    passed: int = 0
    total: int = 0
    mistake: str | None = None
    message: str = ""
    evidence: Evidence | None = None
    behaviour: str = ""  # equal for answers that do the same on every case
    cause: str = ""  # an earlier exercise that is at fault
    finding: str = ""  # what is wrong, in a few words and with no line, to group answers by
    line: int | None = None  # where, counted from 1 within the answer's cell
    source: str = ""  # the text of that line
    share: float | None = None  # of the marks, if the known mistake carries one
    one_edit: bool = False  # one small change to that line passes every case that was tried
    edits: int = 0  # the fewest small changes that are known to make it right, if any are
    by_asserts: bool = False  # an instructor's own tests judged it, so it has no cases

    @property
    def diagnosis(self) -> str | None:
        """What is wrong, in words. None if there is only a failing case."""
        return self.message if self.status == "wrong" and self.message else None


def with_sentence(verdict: Verdict, sentence: str, **changes: Any) -> Verdict:
    """With one more thing to tell the student, and any `changes` to its other fields."""
    return replace(verdict, message=f"{verdict.message} {sentence}".strip(), **changes)


def in_cell(verdict: Verdict, cell: str) -> Verdict:
    """With its line counted in the answer's `cell`, or with no line if it lies elsewhere.

    A kernel counts from the first line that is not blank, and may have run the cell in pieces.
    """
    if verdict.line is None:
        return verdict
    lines = [line.strip()[:200] for line in cell.split("\n")]
    guess = verdict.line + next((i for i, line in enumerate(lines) if line), 0)
    places = [i for i, line in enumerate(lines, start=1) if line and line == verdict.source]
    found = min(places, key=lambda place: abs(place - guess), default=None)
    old = f"One change on line {verdict.line} "
    new = f"One change on line {found} " if found else f"{old}of another cell "
    shown = verdict.evidence
    if shown and found and shown.line == verdict.source:
        shown = replace(shown, where=re.sub(r"\d+$", str(found), shown.where))
    source, message = verdict.source if found else "", verdict.message.replace(old, new)
    return replace(verdict, line=found, source=source, message=message, evidence=shown)
