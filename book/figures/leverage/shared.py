"""The colours, marks and designs that several figures share."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from book.figures.marks import GUIDE, note
from lib.leverage import Designs, Line, least_squares, simulate
from lib.montecarlo import Array
from lib.reports.plotting import BLUE, GREEN, INK, ORANGE, PURPLE, RED, SKY

COLOURS = {
    "two_group": INK,
    "uniform": SKY,
    "normal": BLUE,
    "exponential": GREEN,
    "t3": PURPLE,
    "lognormal": RED,
}

CROWD: dict[str, Any] = {"color": BLUE, "s": 22, "linewidths": 0, "alpha": 0.8}
FAR: dict[str, Any] = {"color": ORANGE, "s": 60, "marker": "D", "edgecolors": INK, "zorder": 3}
STAR_AXES: dict[str, Any] = {
    "xlim": (3.3, 4.8),
    "ylim": (3.5, 6.6),
    "xlabel": "Log temperature",
    "ylabel": "Log light",
}


def draw_line(ax: Axes, line: Line, **style: Any) -> None:
    """A fitted line, from one side of the axes to the other."""
    ax.axline((0, float(line.intercept)), slope=float(line.slope), **style)


def with_and_without(ax: Axes, x: Array, y: Array, far: NDArray[np.bool_], name: str) -> None:
    """A scatter with its far points marked, and the lines fitted with and without them."""
    ax.scatter(x[~far], y[~far], **CROWD)
    ax.scatter(x[far], y[far], **FAR)
    draw_line(ax, least_squares(x, y), color=INK, linewidth=1.5, label="all points")
    draw_line(ax, least_squares(x[~far], y[~far]), **GUIDE, label=f"without the {name}")


def named_points(
    ax: Axes, x: pd.Series, y: pd.Series, names: Mapping[str, tuple[float, float]]
) -> None:
    """A scatter and its least-squares line. Some rows are named, each label shifted in points."""
    ax.scatter(x.drop(list(names)), y.drop(list(names)), **CROWD)
    ax.scatter(x[list(names)], y[list(names)], **FAR)
    draw_line(ax, least_squares(x, y), color=INK, linewidth=1.5)
    for name, shift in names.items():
        note(ax, name, x[name], y[name], *shift)


@cache
def long_run(family: str, n: int) -> Designs:
    """The chapters' own designs; above a hundred points, only the first thousand, for speed."""
    return simulate(family, n) if n <= 100 else simulate(family, n, 1000)
