"""What matplotlib was asked to draw: the data, the kind of plot, the labels and the scales.

Colours, styles and the wording of labels are left to the student, and for a person to mark.
"""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any, NamedTuple

Same = Callable[[Any, Any], bool]
MOST_POINTS = 200  # that are kept of a line, of the points, or of an image
VISIBLE = 0.02  # the gap between two lines that counts, as a share of their height


class Panel(NamedTuple):
    """One pair of axes. Points are [x, y] in order, and bars are [place or name, length]."""

    lines: list[Any]
    points: list[Any]
    bars: list[Any]
    images: list[Any]
    labels: list[str]  # those that it has
    scales: list[str]


class Drawing(list[Panel]):
    """All that some code drew."""


@contextmanager
def unseen_figures() -> Iterator[Callable[[], list[Any]]]:
    """Whatever is drawn inside is never shown. Yields a function that lists those figures."""

    def pyplot() -> Any:
        return sys.modules.get("matplotlib.pyplot")

    def figures() -> list[Any]:
        numbers = pyplot().get_fignums() if pyplot() else []
        return [pyplot().figure(number) for number in numbers if number not in before]

    before = pyplot().get_fignums() if pyplot() else []
    with ExitStack() as restore:
        if before:
            restore.callback(pyplot().figure, pyplot().gcf().number)
            pyplot().figure()
        restore.callback(lambda: [pyplot().close(figure) for figure in figures()])
        for name in ("show", "close") if pyplot() else ():
            restore.callback(setattr, pyplot(), name, getattr(pyplot(), name))
            setattr(pyplot(), name, lambda *_, **__: None)
        yield figures


@contextmanager
def drawing() -> Iterator[Drawing]:
    """Notes what is drawn inside, in place of showing it."""
    import_module("matplotlib.pyplot")
    drawn = Drawing()
    with unseen_figures() as figures:
        yield drawn
        axes = (each for figure in figures() for each in figure.axes)
        drawn += [_panel(a) for a in axes if a.has_data() and a.get_label() != "<colorbar>"]


def observe(item: Any) -> list[Panel] | None:
    return list(item) if isinstance(item, Drawing) else None


def _panel(axes: Any) -> Panel:
    lines, points = [], []
    for line in axes.lines:
        is_joined = line.get_linestyle() != "None" and line.get_linewidth() > 0
        if is_joined and len(line.get_xydata()) > 1:
            lines.append(_thinned(line.get_xydata().tolist()))
        else:
            points += line.get_xydata().tolist()
    for each in axes.collections:
        points += each.get_offsets().tolist() if type(each).__name__ == "PathCollection" else []
    groups = [each for each in axes.containers if type(each).__name__ == "BarContainer"]
    bars = [_bar(axes, bar, each.orientation == "horizontal") for each in groups for bar in each]
    meshes = [each for each in axes.collections if type(each).__name__ == "QuadMesh"]
    pixels = [each.get_array().ravel() for each in (*axes.images, *meshes)]
    texts = {
        "a label on the x-axis": axes.get_xlabel(),
        "a label on the y-axis": axes.get_ylabel(),
        "a title": axes.get_title() or axes.get_title("left") or axes.figure.get_suptitle(),
        "a legend": axes.get_legend() or axes.figure.legends,
    }
    return Panel(
        lines,
        _thinned(points),
        sorted(bars, key=lambda bar: (isinstance(bar[0], str), bar)),
        [each[:: len(each) // MOST_POINTS + 1].tolist() for each in pixels],
        [name for name, text in texts.items() if text],
        [axes.get_xscale(), axes.get_yscale()],
    )


def _thinned(points: list[Any]) -> list[Any]:
    """A sample of the points, with the last. It is sorted, as the order does not show."""
    finite = (p for p in points if None not in p and all(map(math.isfinite, p)))
    kept = sorted(finite, key=lambda point: (float(f"{point[0]:.9g}"), point[1]))
    return kept[: -1 : len(kept) // MOST_POINTS + 1] + kept[-1:]


def _bar(axes: Any, bar: Any, is_lying: bool) -> list[Any]:
    axis, place = (
        (axes.yaxis, bar.get_center()[1]) if is_lying else (axes.xaxis, bar.get_center()[0])
    )
    formatter, ticks = axis.get_major_formatter(), list(axis.get_majorticklocs())
    if ticks and type(formatter).__name__.startswith(("StrCategory", "Fixed", "Func")):
        nearest = min(ticks, key=lambda tick: abs(tick - place))
        place = formatter(nearest, ticks.index(nearest))
    with suppress(ValueError):
        place = float(place)
    return [place, bar.get_width() if is_lying else bar.get_height()]


def describe(content: Any) -> str:
    if len(content) != 1:
        return f"{len(content)} plots" if content else "no plot"
    return f"a plot of {_contents(Panel(*content[0]))}"


def _contents(panel: Panel) -> str:
    lines = len(panel.lines)
    found = ["a line" if lines == 1 else f"{lines} lines"] * bool(lines)
    found += ["points"] * bool(panel.points) + ["bars"] * bool(panel.bars)
    return " and ".join(found + ["an image"] * bool(panel.images)) or "other shapes"


def difference(got: Any, expected: Any, same: Same) -> str:
    if len(got) != len(expected):
        return f"Your code draws {describe(got)}, and should draw {describe(expected)}."
    for number, (ours, theirs) in enumerate(zip(got, expected, strict=True), start=1):
        if found := next(_faults(Panel(*ours), Panel(*theirs), same), None):
            return f"{'The plot' if len(expected) == 1 else f'Plot {number}'} {found}."
    return ""


def _faults(ours: Panel, theirs: Panel, same: Same) -> Iterator[str]:
    if _contents(ours) != _contents(theirs):
        yield f"shows {_contents(ours)}, and should show {_contents(theirs)}"
    if not same(ours.points, theirs.points):
        is_swapped = same(_thinned([[y, x] for x, y in ours.points]), theirs.points)
        yield "has x and y the wrong way round" if is_swapped else "does not show the right points"
    for line in theirs.lines:
        if not any(same(each, line) or _follows(each, line) for each in ours.lines):
            yield "has a line that does not follow the right values"
    if len(ours.bars) != len(theirs.bars):
        yield f"has {len(ours.bars)} bars, and should have {len(theirs.bars)}"
    if not same([bar[0] for bar in ours.bars], [bar[0] for bar in theirs.bars]):
        yield "does not have its bars at the right places or names"
    if not same(ours.bars, theirs.bars):
        yield "has bars that are not of the right length"
    if not same(ours.images, theirs.images):
        yield "shows an image that does not hold the right values"
    for axis, scale, wanted in zip("xy", ours.scales, theirs.scales, strict=True):
        if scale != wanted:
            yield f"should have a {wanted} scale on its {axis}-axis"
    if missing := [label for label in theirs.labels if label not in ours.labels]:
        yield f"needs {' and '.join(missing)}"


def _follows(line: list[Any], wanted: list[Any]) -> bool:
    """Whether it looks the same over most of the way, though drawn through other points."""
    if len(line) < 2 or len(wanted) < 2:
        return False
    np = import_module("numpy")
    (x, y), (wanted_x, wanted_y) = np.array(line, float).T, np.array(wanted, float).T
    low, high = max(x[0], wanted_x[0]), min(x[-1], wanted_x[-1])
    places = np.clip([*x, *wanted_x], low, high)
    gap = np.abs(np.interp(places, x, y) - np.interp(places, wanted_x, wanted_y)).max()
    covers = high - low > 0.75 * (wanted_x[-1] - wanted_x[0])
    return bool(covers and gap <= VISIBLE * np.ptp(wanted_y) + 1e-9)
