"""Controls above a picture that is redrawn as they move."""

from collections.abc import Callable

from perckit.open_notebook import someone_is_watching
from perckit.quiet import quietly

from ..plots.canvas import Picture
from .control import Control

__all__ = ["Control", "explore"]


def explore(draw: Callable[..., Picture], **controls: Control) -> None:
    """Show what `draw` makes of the controls' values. With nobody watching, show only the first."""
    if someone_is_watching():
        from .panel import Panel

        Panel(draw, controls).show()
    else:
        with quietly():
            picture = draw(**{name: control.start for name, control in controls.items()})
        picture.show()
