"""How the typical count depends on the family that is assumed, and forecasts of real counts."""

from collections.abc import Mapping

import numpy as np

from book.figures.leverage.shared import FAR
from book.figures.marks import View, histogram, log_x, note
from lib.leverage import lognormal, simulate
from lib.montecarlo import Array, median
from lib.reports.digits import num, pct
from lib.reports.plotting import BLUE, INK, RED, Picture, canvas


def view(*, log_sd: float) -> View:
    """The effective points of many lognormal designs of a hundred."""
    designs = simulate(lognormal(log_sd), 100)
    middle = median(designs.effective_points)
    low, high = np.quantile(designs.effective_points, [0.05, 0.95])
    picture, ax = canvas(
        "A histogram of effective points on a log scale. It slides from about thirty towards "
        "three as the incomes grow more unequal.",
        height=2.7,
    )
    histogram(ax, designs.effective_points, np.geomspace(1, 60, 50), RED)
    ax.plot([middle.value] * 2, [0, 1.1], color=INK, linewidth=1.5)
    note(ax, "median", middle.value, 1.1, dx=0, dy=8)
    log_x(ax, [1, 2, 5, 10, 20, 50])
    ax.set_xlabel("Effective points out of 100 (log scale)")
    return picture, {
        "Median count": num(middle, 1),
        "Nine designs in ten": f"{num(low, 0)} to {num(high, 0)}",
        "With a leverage above\xa0½": pct(designs.above(0.5), 0),
    }


def states(forecasts: Mapping[str, Mapping[str, Array]], actual: Mapping[str, float]) -> Picture:
    """Two forecasts of each state's count, and the count itself."""
    alt = "Every true count is below the lognormal's median. Illinois is below both bars."
    picture, ax = canvas(alt, height=3.5)
    looks = ("fitted", "fitted lognormal", RED, -0.17), ("bootstrap", "bootstrap", BLUE, 0.17)
    rows = np.arange(len(actual))
    for method, label, colour, shift in looks:
        counts = [forecasts[name][method] for name in actual]
        low, middle, high = np.quantile(counts, [0.05, 0.5, 0.95], axis=1)
        ax.hlines(rows + shift, low, high, color=colour)
        ax.plot(middle, rows + shift, "o" if shift < 0 else "s", color=colour, label=label)
    ax.scatter(list(actual.values()), rows, **FAR, label="truth")
    log_x(ax, [1, 2, 5, 10, 20])
    ax.set_yticks(rows, list(actual))
    ax.set(xlim=(0.9, 20), ylim=(rows.size - 0.5, -0.5), xlabel="Effective points (log scale)")
    picture.legend(loc="outside upper center", ncols=3, handletextpad=0, columnspacing=0.8)
    return picture
