"""Controls above a picture that is redrawn as they move."""

from collections.abc import Callable, Mapping, Sequence
from html import escape

import ipywidgets
from IPython import get_ipython
from IPython.display import display

from perckit.plots.canvas import Picture


def explore(
    draw: Callable[..., Picture],
    controls: Mapping[str, Callable[[], ipywidgets.ValueWidget]],
    start: Mapping[str, object],
    extras: Callable[[dict[str, ipywidgets.ValueWidget]], Sequence[ipywidgets.Widget]]
    | None = None,
) -> None:
    """Show `draw(**start)`; where someone is watching, with a control for each argument.

    Controls are given as functions that make them, because a run with nobody watching (nbval,
    the grader) gets a still picture and must open no widget. `extras` adds widgets that are
    linked to the controls, such as a play button.
    """
    picture = draw(**start)
    if not _someone_is_watching():
        picture.show()
        return

    made = {name: make() for name, make in controls.items()}
    screen = ipywidgets.HTML(_html(picture))

    def redraw(_: object) -> None:
        try:
            screen.value = _html(draw(**{name: control.value for name, control in made.items()}))
        except Exception as error:
            # An error in a callback would otherwise go to a log that nobody reads.
            screen.value = f'<p role="alert">No picture for this setting: {escape(repr(error))}</p>'

    for name, control in made.items():
        control.value = start[name]
        control.observe(redraw, names="value")
    box = ipywidgets.VBox([*made.values(), *(extras(made) if extras else ()), screen])
    # The still picture is what a viewer without a kernel, such as GitHub's, falls back on.
    still, metadata = picture._repr_mimebundle_()
    display(box._repr_mimebundle_() | still, metadata=metadata, raw=True)


def _html(picture: Picture) -> str:
    return (
        f'<img src="data:image/png;base64,{picture.png}" alt="{escape(picture.alt)}" '
        'style="max-width:100%">'
    )


def _someone_is_watching() -> bool:
    """A front end that can answer `input()` has a person behind it; batch runners cannot."""
    kernel = getattr(get_ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent().get("content", {}).get("allow_stdin"))
