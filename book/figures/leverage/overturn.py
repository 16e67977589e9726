"""Trade and growth: the slope as countries are deleted, and the count that normal data need."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.ticker import FuncFormatter

from book.figures.marks import GUIDE, histogram, log_x, note
from lib.montecarlo import Array
from lib.reports.design.overturn import typical_count
from lib.reports.plotting import BLUE, GREEN, GREY, INK, ORANGE, Picture, canvas


def paths(slopes: Mapping[str, Sequence[float]]) -> Picture:
    """The slope after each deletion, or a forecast of it, by three methods."""
    picture, ax = canvas(
        "The slope against the number of countries deleted. Adding up the first changes levels off "
        "well above zero. Ranking once crosses zero at seven, and ranking afresh at six."
    )
    ax.axhline(0, **GUIDE)
    styles = zip((GREY, BLUE, ORANGE), "^so", strict=True)
    for (name, values), (colour, marker) in zip(slopes.items(), styles, strict=True):
        ax.plot(values, color=colour, marker=marker, label=name)
    ax.set(xlabel="Countries deleted", ylabel="Slope", ylim=(-0.6, 2.9))
    ax.legend(loc="upper right")
    return picture


def counts(simulated: Array, found: int) -> Picture:
    """The counts in well-behaved studies, beside the one that we found."""
    picture, ax = canvas(
        "A histogram of the counts in simulated studies, centred near ten. A line at six is at its "
        "far left.",
        height=2.4,
    )
    histogram(ax, simulated, np.arange(2.5, simulated.max() + 2), BLUE)
    ax.axvline(found, color=INK, linewidth=1.5)
    note(ax, "trade and\ngrowth", found, 1.05, dx=-5)
    ax.set(xlabel="Rows that flip the sign", xticks=range(4, int(simulated.max()) + 1, 2))
    return picture


def typical() -> Picture:
    """The proportion of well-behaved rows that flip a sign, by the size of the study."""
    picture, ax = canvas(
        "The percentage of rows that flip a sign falls steadily as a study grows, for t statistics "
        "of 2, 4 and 8 alike."
    )
    sizes = np.geomspace(100, 1e6, 25).astype(int)
    for t, colour in (8, GREEN), (4, BLUE), (2, ORANGE):
        proportions = [typical_count(n, t) / n for n in sizes]
        ax.plot(sizes, proportions, color=colour)
        note(ax, f"t = {t}", sizes[-1], proportions[-1])
    log_x(ax, [100, 10_000, 1e6], ["100", "10,000", "a million"])
    ax.set(yscale="log", xlim=(80, 5e6), xlabel="Rows in the study", ylabel="Rows that must go")
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:g}%"))
    return picture
