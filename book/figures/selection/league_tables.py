"""Eighteen batters pulled together, schools pulled by their size, and how far a rank can move."""

from collections.abc import Callable
from typing import Any

import numpy as np

from book.figures.marks import GUIDE, View, log_x, note
from lib.montecarlo import Array
from lib.reports.digits import num, pct
from lib.reports.plotting import BLUE, GREY, INK, ORANGE, Picture, canvas


def batters(names: Any, early: Array, shrunk: Array, later: Array) -> Picture:
    """A row for each batter, with his two forecasts and what he went on to do."""
    picture, ax = canvas(
        "Eighteen batters in order of their early averages, which run from 0.156 to 0.400. The "
        "James-Stein forecasts huddle near 0.265, and most later averages lie closer to them.",
        height=5,
    )
    rows = np.arange(len(early))
    ax.hlines(rows, early, shrunk, GREY, linewidth=1)
    ax.plot(early, rows, "o", color=GREY, markerfacecolor="none", label="first 45")
    ax.plot(shrunk, rows, "o", color=BLUE, label="James–Stein")
    ax.plot(later, rows, "D", color=ORANGE, markeredgecolor=INK, mew=0.6, label="rest of 1970")
    ax.set_yticks(rows, [name.split()[-1] for name in names])
    ax.set(ylim=(len(rows) - 0.4, -0.8), xticks=[0.2, 0.3, 0.4], xlabel="batting average")
    picture.legend(loc="outside upper center", ncols=3, columnspacing=0.6, handletextpad=0)
    return picture


def pooling(pupils: Any, readings: Any, pooled: Any, centre: float) -> Picture:
    """Each school's reading and its partly pooled estimate, against its size."""
    picture, ax = canvas(
        "Value added against number of pupils, for 65 schools. A short stroke joins each reading "
        "to its pooled estimate, nearer the centre. The longest belongs to the lowest school, "
        "which has eight pupils.",
        height=3.6,
    )
    ax.axhline(centre, **GUIDE)
    ax.vlines(pupils, readings, pooled, GREY, linewidth=1)
    ax.plot(pupils, readings, "o", color=GREY, markerfacecolor="none", ms=4, label="reading")
    ax.plot(pupils, pooled, "o", color=BLUE, ms=4, label="partly pooled")
    lowest = readings.idxmin()
    note(ax, f"school {lowest}", pupils[lowest], readings[lowest], -6)
    log_x(ax, [2, 5, 10, 20, 50, 100, 200])
    ax.set(xlabel="pupils", ylabel="value added", yticks=[-1, -0.5, 0, 0.5])
    ax.legend(loc="upper left", handletextpad=0)
    return picture


def view(ranks_with: Callable[[int], Array], *, pupils: int) -> View:
    """Each school's 95% interval of ranks, when so many of its pupils are counted at most."""
    ranks = ranks_with(pupils)
    ranks = ranks[:, ranks.mean(axis=0).argsort()]
    low, high = np.quantile(ranks, [0.025, 0.975], axis=0, method="inverted_cdf")
    picture, ax = canvas(
        "An upright bar for each school spans the ranks that it could plausibly hold. The bars "
        "are longest in the middle of the table, and shorten as more pupils are counted.",
        height=3.4,
    )
    places = np.arange(1, len(low) + 1)
    ax.vlines(places, low - 0.5, high + 0.5, BLUE, linewidth=2.2)
    ax.plot(places, places, color=INK, linewidth=1)
    ticks = [1, 20, 40, len(low)]
    ax.set(xlim=(0, len(low) + 1), ylim=(len(low) + 1, 0), xticks=ticks, yticks=ticks)
    ax.set(xlabel="place in the table", ylabel="plausible true ranks")
    return picture, {
        "Places in a typical interval": num(np.median(high - low + 1), 0),
        "Chance that the leader is the best": pct(np.mean(ranks[:, 0] == 1), 0),
    }
