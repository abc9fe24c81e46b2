"""The kernel's half of a widget. tests/browser/test_jupyterlab.py drives the page's."""

from perckit.plots.canvas import drawing
from perckit.widgets import panel
from perckit.widgets.explore import Control


def draw(size):
    print("a student's leftover print")
    while size == 2:
        pass
    with drawing(f"One over {size} is {1 / size:g}.", size=(2, 2)) as picture:
        pass
    return picture


def test_an_endless_loop_or_an_error_is_named_and_the_next_setting_is_drawn(monkeypatch, capsys):
    opened = panel.Panel(draw, {"size": Control("size", range(5), 1)})
    with monkeypatch.context() as hurried:
        hurried.setattr(panel, "SECONDS_PER_PICTURE", 0.1)
        opened.values = {"size": 2}
    assert "a loop that never ends" in opened.answer["problem"]
    opened.values = {"size": 0}
    assert "ZeroDivisionError" in opened.answer["problem"]
    opened.values = {"size": 4}
    assert opened.answer["alt"] == "One over 4 is 0.25."
    assert not capsys.readouterr().out
