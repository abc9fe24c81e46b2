"""What the instructor is told about a submission."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from perclib.terminal import some_of

MOST_NAMED = 8


@dataclass
class Findings:
    notes: list[str] = field(default_factory=list)  # repairs that needed no guess
    review: list[str] = field(default_factory=list)  # reasons why a person should look

    def add(self, other: "Findings", prefix: str = "") -> None:
        self.notes += [prefix + note for note in other.notes]
        self.review += [prefix + reason for reason in other.review]


def listed(names: Iterable[str]) -> str:
    """A list that stays short, however many names there are."""
    return some_of(list(dict.fromkeys(names)), MOST_NAMED)
