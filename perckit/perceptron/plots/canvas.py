"""One look for every picture, and the pieces that most of them share."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from io import BytesIO
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

from perckit.open_notebook import someone_is_watching
from perckit.quiet import quietly

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9"
INK, HATCH = "#222222", "#d9b8a0"
COLOURS = {-1: BLUE, 1: ORANGE}
DOTS = {-1: "o", 1: "^"}
CROSSES = {-1: "x", 1: "+"}

STYLE = [
    "seaborn-v0_8-darkgrid",
    {
        "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE, SKY]),
        "font.family": "DejaVu Sans",
        "axes.titlesize": 11,
        "axes.titley": 1.0,  # left to itself, matplotlib measures every tick to place a title
        "hatch.linewidth": 0.6,
        "legend.fontsize": 9,
        "legend.frameon": True,
        "legend.facecolor": "white",
    },
]


@dataclass
class Picture:
    """A figure, with words for a reader who cannot see it. Make one with `drawing`."""

    figure: Figure
    axes: list[Axes]
    alt: str
    png: str = ""  # base64
    result: str = ""  # what this run gave. nbval compares `alt`, and these figures may vary.

    @property
    def description(self) -> str:
        return f"{self.alt} {self.result}".strip()

    def html(self) -> str:
        source, alt = f"data:image/png;base64,{self.png}", escape(self.description)
        return f'<img src="{source}" alt="{alt}" style="max-width:100%">'

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        data = {"image/png": self.png, "text/plain": self.alt}
        if someone_is_watching():  # JupyterLab gives an image/png no alt text
            data["text/html"] = self.html()
        return data, {"image/png": {"alt": self.description}}

    def show(self) -> None:
        from IPython.display import display

        display(self)


@contextmanager
def drawing(
    alt: str,
    rows: int = 1,
    columns: int = 1,
    size: tuple[float, float] = (6.4, 4.2),
    **sharing: Any,
) -> Iterator[Picture]:
    """Make a picture: draw on `picture.axes` in the block, and call `picture.show()` after it.

    The margins are fixed, in inches: an automatic layout would draw everything twice.
    """
    width, height = size
    with quietly(), mpl.style.context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=size, dpi=96)
        grid = figure.subplots(rows, columns, squeeze=False, **sharing)
        figure.subplots_adjust(
            left=0.8 / width,
            right=1 - 0.2 / width,
            bottom=0.55 / height,
            top=1 - 0.35 / height,
            wspace=0.1 if sharing.get("sharey") else 0.27,
            hspace=0.25 if sharing.get("sharex") else 0.45,
        )
        picture = Picture(figure, list(grid.flat), alt)
        yield picture
        png = BytesIO()
        figure.savefig(png, format="png", metadata={"Software": None})
        picture.png = b64encode(png.getvalue()).decode()


def scatter_classes(
    axes: Axes, X: ArrayLike, y: ArrayLike, role: str = "", markers: dict[int, str] = DOTS
) -> None:
    """The first two columns of X, with classes told apart by marker and by colour."""
    X, y = np.asarray(X), np.asarray(y)
    for label, marker in markers.items():
        axes.plot(
            *X[y == label, :2].T,
            linestyle="",
            marker=marker,
            markersize=5.5 if marker == "o" else 7,  # a dot covers more of its box
            markeredgewidth=0 if markers is DOTS else 1.5,
            color=COLOURS[label],
            alpha=0.85,
            label=f"{role} y = {label:+d}".strip().replace("-", "−"),
        )
    axes.set(xlabel="x₁", ylabel="x₂")


def draw_line(axes: Axes, w: ArrayLike, b: float, **style: Any) -> bool:
    """The line w·x + b = 0, without moving the view. Returns whether it crosses the view."""
    normal = np.asarray(w, dtype=float)
    xlim, ylim = axes.get_xlim(), axes.get_ylim()
    corners = [normal @ (x1, x2) + float(b) for x1 in xlim for x2 in ylim]
    if not min(corners) < 0 < max(corners):
        return False
    length = float(np.hypot(*normal))
    normal = normal / length
    nearest = -float(b) / length * normal
    axes.set(xlim=xlim, ylim=ylim)
    along = (nearest[0] - normal[1], nearest[1] + normal[0])
    axes.axline(tuple(nearest), along, **{"color": INK, **style})
    return True


def draw_regions(axes: Axes, score: Callable[[Any], ArrayLike], resolution: int = 80) -> bool:
    """Shade each side of score = 0, and hatch the +1 side. Returns whether both are in view.

    `score` is any function from an (n, 2) array to n scores.
    """
    xlim, ylim = axes.get_xlim(), axes.get_ylim()
    x1, x2 = np.meshgrid(np.linspace(*xlim, resolution), np.linspace(*ylim, resolution))
    scores = np.asarray(score(np.column_stack([x1.ravel(), x2.ravel()])), dtype=float)
    scores = scores.reshape(x1.shape)
    # The lower band includes its upper edge, and a score of exactly zero means +1.
    levels = [-np.inf, -np.finfo(float).tiny, np.inf]
    shades = [to_rgba(BLUE, 0.1), to_rgba(ORANGE, 0.1)]
    with mpl.rc_context({"hatch.color": HATCH}):
        axes.contourf(x1, x2, scores, levels=levels, colors=shades, hatches=["", "//"])
        axes.fill([], [], facecolor=shades[1], edgecolor=HATCH, hatch="///", label="predicts +1")
    if divided := bool(scores.min() < 0 < scores.max()):
        axes.contour(x1, x2, scores, levels=[0], colors=INK, linewidths=1.5)
    axes.set(xlim=xlim, ylim=ylim)
    return divided


def rows_wrong(score: Callable[[Any], ArrayLike], X: ArrayLike, y: ArrayLike) -> str:
    """How many rows `score` labels wrongly, in words such as "2 of 105"."""
    return f"{np.sum((np.asarray(score(X)) >= 0) != (np.asarray(y) > 0))} of {np.size(y)}"


def listed(values: ArrayLike, decimals: int = 2) -> str:
    return ", ".join(f"{value:g}" for value in np.asarray(values).round(decimals) + 0.0)


def classes_in_words(X: ArrayLike, y: ArrayLike) -> str:
    points, labels = np.asarray(X, dtype=float)[:, :2], np.asarray(y)
    return " ".join(
        f"The {np.sum(labels == label)} {name} lie around "
        f"({listed(points[labels == label].mean(axis=0), 1)})."
        for label, name in {-1: "dots of class −1", 1: "triangles of class +1"}.items()
        if label in labels
    )


def ring(axes: Axes, point: ArrayLike) -> None:
    """Mark the row that is being looked at."""
    x1, x2 = np.asarray(point)[:2]
    axes.plot(x1, x2, "o", markersize=15, markerfacecolor="none", color=INK, markeredgewidth=1.8)


def legend_beside(axes: Axes) -> None:
    """Put the legend to the right, where it covers no point, whatever the data."""
    axes.figure.subplots_adjust(right=1 - 150 / axes.figure.bbox.width)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def legend_below(axes: Axes) -> None:
    """Put the legend in one row under the whole figure, where it covers no point and no line."""
    handles, labels = axes.get_legend_handles_labels()
    axes.figure.subplots_adjust(bottom=85 / axes.figure.bbox.height)
    axes.figure.legend(handles, labels, loc="lower center", ncols=len(labels))
