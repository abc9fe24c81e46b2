"""What a student moves above a picture."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Control:
    """A list to choose from if `options` are words, and otherwise a slider with those notches.

    A number between two notches can be typed beside the slider.
    """

    label: str
    options: Sequence[float] | Sequence[str]
    start: float | str
    play: bool = False
    stops: Sequence[int] = ()  # where the buttons "Previous" and "Next" lead
    stop_name: str = ""
