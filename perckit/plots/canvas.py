"""One look for every picture, and the pieces that most of them share."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9"
INK = "#222222"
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

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        # nbval compares text/plain, so keep figures that vary between machines out of `alt`.
        return {"image/png": self.png, "text/plain": self.alt}, {"image/png": {"alt": self.alt}}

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
    """Draw on `picture.axes` inside the block; `picture.show()` after it.

    The margins are fixed, in inches: an automatic layout would draw everything twice.
    """
    width, height = size
    with mpl.style.context(STYLE):  # type: ignore[arg-type]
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


def draw_line(axes: Axes, w: ArrayLike, b: float, **style: Any) -> None:
    """The line w·x + b = 0, across the view and without moving it. Zero weights have no line."""
    normal = np.asarray(w, dtype=float)
    if length := float(np.hypot(*normal)):
        normal = normal / length
        nearest = -float(b) / length * normal
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
        along = (nearest[0] - normal[1], nearest[1] + normal[0])
        axes.axline(tuple(nearest), along, **{"color": INK, **style})


def draw_regions(axes: Axes, score: Callable[[Any], ArrayLike], resolution: int = 80) -> None:
    """Shade each side of score = 0, for any function from an (n, 2) array to n scores."""
    xlim, ylim = axes.get_xlim(), axes.get_ylim()
    x1, x2 = np.meshgrid(np.linspace(*xlim, resolution), np.linspace(*ylim, resolution))
    scores = np.asarray(score(np.column_stack([x1.ravel(), x2.ravel()])), dtype=float)
    scores = scores.reshape(x1.shape)
    # The lower band includes its upper edge, and a score of exactly zero means +1.
    levels = [-np.inf, -np.finfo(float).tiny, np.inf]
    axes.contourf(x1, x2, scores, levels=levels, colors=[BLUE, ORANGE], alpha=0.1)
    if scores.min() < 0 < scores.max():
        axes.contour(x1, x2, scores, levels=[0], colors=INK, linewidths=1.5)
    axes.set(xlim=xlim, ylim=ylim)


def ring(axes: Axes, point: ArrayLike) -> None:
    """Mark the row that is being looked at."""
    x1, x2 = np.asarray(point)[:2]
    axes.plot(x1, x2, "o", markersize=15, markerfacecolor="none", color=INK, markeredgewidth=1.8)


def legend_below(axes: Axes) -> None:
    """In one row under the whole figure, where it covers no point and no line."""
    handles, labels = axes.get_legend_handles_labels()
    axes.figure.subplots_adjust(bottom=85 / axes.figure.bbox.height)
    axes.figure.legend(handles, labels, loc="lower center", ncols=len(labels))
