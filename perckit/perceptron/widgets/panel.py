"""The widget behind `explore`. ipywidgets' own sliders and player have no accessible names."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from IPython.display import display
from traitlets import Dict, Unicode, observe

from perckit.checking.running.watchdog import TookTooLong, within
from perckit.quiet import quietly
from perckit.start.forgotten_names import how_to_go_on

from ..plots.canvas import Picture
from .control import Control

STATIC = Path(__file__).parent / "static"
SECONDS_PER_PICTURE = 10
# In a reopened notebook, all that JupyterLab makes of a widget is a line of text about its model.
HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(+ * .perckit-still) > "
    ".jp-OutputArea-output.jupyter-widgets:not(:has(*)) {display: none}</style>"
)


class Panel(AnyWidget):
    """Controls and their picture. The page asks for one at a time, so requests never pile up."""

    _esm = (STATIC / "panel.js").read_text("utf-8")
    _css = (STATIC / "panel.css").read_text("utf-8")

    controls = Dict().tag(sync=True)
    values = Dict().tag(sync=True)
    answer = Dict().tag(sync=True)  # the values last drawn, and a picture or a problem
    still = Unicode().tag(sync=True)  # the class of the still picture, which a live panel hides

    def __init__(self, draw: Callable[..., Picture], controls: Mapping[str, Control]) -> None:
        self._draw = draw
        self._picture: Picture | None = None
        super().__init__(
            controls={
                name: asdict(control) | {"options": list(control.options)}
                for name, control in controls.items()
            }
        )
        self.still = f"still-{self.model_id}"
        self.values = {name: control.start for name, control in controls.items()}

    def show(self) -> None:
        """Display the widget, and a still picture for when the notebook is reopened."""
        widget, metadata = self._repr_mimebundle_() or ({}, {})
        display(widget | {"text/plain": ""}, metadata=metadata, raw=True)
        note = (
            "This is a still picture. To move it, run this cell again. "
            f"After a pause, first click this cell and choose {how_to_go_on()}."
        )
        picture = self._picture.html() if self._picture else ""
        html = f'<div class="perckit-still {self.still}">{picture}<p>{note}</p></div>'
        text = f"{self._picture.description}\n{note}" if self._picture else self.answer["problem"]
        display({"text/html": html + HIDE_DEAD_WIDGET, "text/plain": text}, raw=True)

    @observe("values")
    def _redraw(self, _: Any) -> None:
        try:
            with quietly():
                self._picture = within(SECONDS_PER_PICTURE, lambda: self._draw(**self.values))
            result = {"png": self._picture.png, "alt": self._picture.description}
        except TookTooLong:
            result = {
                "problem": f"No picture: your code was still running after {SECONDS_PER_PICTURE} "
                "seconds. Look for a loop that never ends with this setting."
            }
        except Exception as error:  # it would otherwise go to a log that nobody reads
            result = {"problem": f"No picture for this setting: {error!r}"}
        self.answer = {"values": self.values, **result}
