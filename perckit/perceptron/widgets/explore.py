"""Controls above a picture that is redrawn as they move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from perckit.open_notebook import someone_is_watching
from perckit.quiet import quietly

from ..plots.canvas import Picture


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


def explore(draw: Callable[..., Picture], **controls: Control) -> None:
    """Show what `draw` makes of the controls' values. With nobody watching, show only the first."""
    if someone_is_watching():
        from .panel import Panel

        Panel(draw, controls).show()
    else:
        with quietly():
            picture = draw(**{name: control.start for name, control in controls.items()})
        picture.show()
