"""The hill races, the largest leverage over many designs, and what a residual can see."""

import numpy as np
import pandas as pd

from book.figures.leverage.shared import COLOURS, long_run, named_points
from book.figures.marks import GUIDE, View, note, percent
from lib.further.influence import detection_chance
from lib.montecarlo import median
from lib.reports.digits import num, pct
from lib.reports.plotting import BLUE, Picture, canvas


def races(table: pd.DataFrame) -> Picture:
    """Record time against distance, with the two races of the story named."""
    picture, ax = canvas("Times rise with distance. One short race is far too slow.")
    named_points(ax, table.miles, table.minutes, {"Knock Hill": (0, 14), "Lairig Ghru": (0, -16)})
    ax.set(xlim=(-2, 33), ylim=(0, 250), xlabel="Distance, miles", ylabel="Record, minutes")
    return picture


def power(n: int) -> Picture:
    """The chance that a deleted residual catches a blunder, against the point's leverage."""
    picture, ax = canvas("The chance of catching a large blunder collapses only near leverage one.")
    h = np.linspace(0, 1, 201)
    for blunder in (2, 4, 8):
        ax.plot(h, detection_chance(h, n, blunder), color=BLUE)
        note(ax, f"{blunder}σ blunder", 0.5, float(detection_chance(0.5, n, blunder)), dx=9, dy=8)
    ax.axvline(0.5, **GUIDE)
    ax.set(xlim=(0, 1), ylim=(0, 1.1), xlabel="Leverage of the point", ylabel="Chance it is caught")
    percent(ax.yaxis)
    return picture


def view(*, family: str, n: int) -> View:
    """Many designs lined up by their largest leverage."""
    designs, rank = long_run(family, n), np.linspace(0, 1, 201)
    picture, ax = canvas("Designs ranked by their largest leverage, against a line at one half.")
    largest = np.quantile(designs.largest_leverage, rank)
    ax.fill_between(rank, largest, color=COLOURS[family], alpha=0.25, linewidth=0)
    ax.plot(rank, largest, color=COLOURS[family])
    ax.axhline(0.5, **GUIDE)
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="Designs, ranked", ylabel="Largest leverage")
    percent(ax.xaxis)
    return picture, {
        "Median largest leverage": num(median(designs.largest_leverage), 3),
        "Designs above one half": pct(designs.above(0.5)),
        "Average leverage, 2/n": f"{2 / n:.2g}",
    }
