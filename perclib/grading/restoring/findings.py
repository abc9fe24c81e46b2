"""What the instructor is told about a submission."""

from collections.abc import Iterable
from dataclasses import dataclass, field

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
    unique = list(dict.fromkeys(names))
    more = f" and {len(unique) - MOST_NAMED} more" if len(unique) > MOST_NAMED else ""
    return ", ".join(unique[:MOST_NAMED]) + more
