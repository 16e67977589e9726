"""Labels, guide lines and axes that the pictures of both parts share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import PercentFormatter

from lib.montecarlo import Array, Estimate
from lib.reports.plotting import GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, Picture

View = tuple[Picture, Mapping[str, str | float | Estimate]]

GUIDE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1.2}
# A colour that suits a line can be too pale to read. These shades contrast 4.5 to 1 with white.
LETTERING = {ORANGE: "#9e6d00", SKY: "#187cb5", PURPLE: "#b8508a", GREEN: "#008561", RED: "#c25400"}


def note(
    ax: Axes, text: str, x: float, y: float, dx: float = 5, dy: float = 0, **style: Any
) -> None:
    """A label beside a place in the data, shifted by so many points."""
    side = "left" if dx > 0 else "right" if dx < 0 else "center"
    colour = style.get("color", INK)
    style = {"ha": side, "va": "center", **style, "color": LETTERING.get(colour, colour)}
    ax.annotate(text, (x, y), (dx, dy), textcoords="offset points", **style)


def percent(axis: Axis) -> None:
    """Show an axis of fractions as percentages."""
    axis.set_major_formatter(PercentFormatter(1, decimals=0))


def log_x(ax: Axes, ticks: Sequence[float], labels: Sequence[str] | None = None) -> None:
    """A logarithmic x axis with just these ticks, by default written as plain numbers."""
    ax.set_xscale("log")
    ax.set_xticks(ticks, labels or [f"{tick:,g}" for tick in ticks])
    ax.minorticks_off()


def histogram(ax: Axes, values: Array, edges: Array, colour: str) -> None:
    """A filled histogram whose tallest bar has height 1, with headroom and no vertical scale."""
    counts, _ = np.histogram(values, edges)
    ax.stairs(counts / max(counts.max(), 1), edges, fill=True, color=colour, alpha=0.8)
    ax.set(xlim=(edges[0], edges[-1]), yticks=[], ylim=(0, 1.3))
    ax.spines["left"].set_visible(False)
