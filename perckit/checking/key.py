"""What the judge knows of an exercise: inputs, outputs and messages, and no code that solves it."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

from perckit.checking.observe import Observation
from perckit.checking.plain import digest, outline, rounded, shape

FORMAT = 1
PACKAGED = Path(__file__).parent.parent / "keys"
BESIDE_NOTEBOOK = "checks.json"


@dataclass(frozen=True)
class KeyCase:
    about: str
    code: str
    expected: Observation


@dataclass(frozen=True)
class KeyMistake:
    id: str
    message: str
    observations: list[Observation]
    share: float | None = None  # of the marks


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

    @property
    def code(self) -> list[str]:
        return [case.code for case in self.cases]

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "cases": [KeyCase(**case) for case in fields["cases"]],
            "steps": [KeyCase(**step) for step in fields["steps"]],
            "mistakes": [KeyMistake(**mistake) for mistake in fields["mistakes"]],
        }
        return cls(**fields | nested)


def sealed(observation: Observation, code: str, decimals: int | None) -> Observation:
    """With numbers worked out by hand, a digest of the rounded value stands in for the value."""
    if decimals is None or shape(observation.get("value")) is None:
        return observation
    value = rounded(observation["value"], decimals)
    return {"sealed": digest([code, value]), "outline": outline(value)}


def dumps(keys: Iterable[Key]) -> str:
    """One exercise a line, to keep the file small and its diffs local."""
    lines = ",\n".join(json.dumps(asdict(key), ensure_ascii=False) for key in keys)
    return f'{{"format": {FORMAT}, "exercises": [\n{lines}\n]}}\n'


def loads(text: str | bytes) -> list[Key]:
    return [Key.from_dict(fields) for fields in json.loads(text)["exercises"]]


def public_keys() -> dict[str, Key]:
    """The lessons' own keys, then those that an instructor has put beside the notebook."""
    return _packaged_keys() | _keys_in(Path.cwd().glob(BESIDE_NOTEBOOK))


@cache
def _packaged_keys() -> dict[str, Key]:
    return _keys_in(sorted(PACKAGED.glob("*.json")))


def _keys_in(files: Iterable[Path]) -> dict[str, Key]:
    return {key.name: key for file in files for key in loads(file.read_bytes())}
