"""How often an interval covers the slope, against the count behind it."""

from collections.abc import Mapping
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from book.figures.leverage.shared import named_points
from book.figures.marks import GUIDE, View, log_x, note, percent
from lib.further.intervals import METHODS, Studies, simulate
from lib.montecarlo import median
from lib.reports.digits import num, pct
from lib.reports.plotting import BLUE, GREEN, GREY, ORANGE, Picture, canvas

BANDS = list(pairwise((1, 2, 3, 5, 8, 12, 20, 35)))
COLOURS = GREY, ORANGE, BLUE, GREEN


def states(income: pd.Series, spending: pd.Series) -> Picture:
    """Spending on schools against income, with the two richest places named."""
    picture, ax = canvas(
        "Spending on schools against income, with a rising line. The points scatter more widely "
        "on the right, where Alaska lies far above the line and Washington DC below it."
    )
    named_points(ax, income, spending, {"Alaska": (-9, 0), "Washington DC": (0, -13)})
    ax.set(xlabel="Income a head ($1,000)", ylabel="Spending a head ($)", xlim=(5.4, 11.4))
    ax.set_ylim(200, 880)
    return picture


def coverage(panels: Mapping[str, Studies]) -> Picture:
    """Each method's coverage in bands of effective points, in a panel for each set of studies."""
    picture, axes = canvas(
        "Coverage against effective points. HC1 falls away as the count shrinks, and HC3 falls a "
        "little. The classical interval is right only under constant variance. HC2 with "
        "Bell-McCaffrey degrees of freedom stays near or above the promised level in both panels.",
        rows=len(panels), sharex=True, height=6,
    )  # fmt: skip
    for ax, (title, studies) in zip(axes, panels.items(), strict=True):
        ax.axhline(0.95, **GUIDE)
        for method, colour, marker in zip(METHODS, COLOURS, "s^Do", strict=True):
            rates = [studies.coverage(method, *band).value for band in BANDS]
            ax.plot(np.sqrt(np.prod(BANDS, 1)), rates, color=colour, marker=marker, label=method)
        ax.set(title=title, ylabel="Coverage", ylim=(0.15, 1.03))
        percent(ax.yaxis)
    log_x(axes[-1], [2, 5, 10, 20])
    axes[-1].set_xlabel("Effective points")
    axes[0].legend(loc="lower right")
    return picture


@cache
def long_run(family: str, n: int) -> Studies:
    """The studies behind one setting of the explorer, with growing variance."""
    return simulate(family, n, growth=1, replicates=3000)


def view(*, family: str, n: int) -> View:
    """How often each interval misses the slope."""
    studies = long_run(family, n)
    misses = [1 - studies.coverage(method) for method in METHODS]
    picture, ax = canvas("A bar for each interval's rate of misses, and a line at 5%.", height=2.4)
    ax.barh(METHODS, [miss.value for miss in misses], 0.6, color=COLOURS)
    ax.axvline(0.05, **GUIDE)
    for place, miss in enumerate(misses):
        note(ax, pct(miss, 0), max(miss.value, 0.05), place)
    ax.set(xlim=(0, 0.72), ylim=(3.5, -0.5), xticks=[0.05, 0.2, 0.4, 0.6])
    ax.set_xlabel("Intervals that miss the slope")
    percent(ax.xaxis)
    return picture, {"Median effective points": num(median(studies.effective_points), 1)}
