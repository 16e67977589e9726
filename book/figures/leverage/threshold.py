"""A threshold on the largest leverage, and the designs that pass it."""

from collections.abc import Mapping

import numpy as np

from book.figures.leverage.shared import COLOURS, FAR, long_run
from book.figures.marks import GUIDE, View, histogram, log_x, note
from lib.leverage import LABELS, leverage, threshold
from lib.montecarlo import Array
from lib.reports.digits import pct
from lib.reports.plotting import GREY, INK, Picture, canvas


def chart(designs: Mapping[str, Array]) -> Picture:
    """The threshold against the number of points, with some real designs marked."""
    picture, ax = canvas("The threshold falls as n grows. The nebulae are below it; two are above.")
    sizes = np.unique(np.geomspace(10, 1000, 60).round().astype(int))
    ax.plot(sizes, [threshold(n) for n in sizes], color=INK)
    ax.plot(sizes, 2 / sizes, **GUIDE)
    note(ax, "threshold", 350, threshold(350), dx=4, dy=7)
    note(ax, "average leverage", 100, 2 / 100, dx=-8, dy=-8)
    for name, x in designs.items():
        ax.scatter(x.size, leverage(x).max(), **FAR)
        note(ax, name, x.size, leverage(x).max(), *((0, 14) if x.size > 100 else (9, 0)))
    log_x(ax, [10, 30, 100, 300, 1000])
    ax.set(yscale="log", xlim=(10, 1000), ylim=(0.008, 1), xlabel="Points")
    ax.set_yticks([0.01, 0.03, 0.1, 0.3, 1], ["0.01", "0.03", "0.1", "0.3", "1"])
    ax.set_ylabel("Largest leverage")
    ax.minorticks_off()
    return picture


def view(*, family: str, n: int) -> View:
    """The largest leverage of normal designs and of another family, and the line between them."""
    normal, other, limit = long_run("normal", n), long_run(family, n), threshold(n)
    picture, ax = canvas("Two histograms of the largest leverage, cut by a vertical threshold.")
    for designs, colour in (other, COLOURS[family]), (normal, GREY):
        histogram(ax, designs.largest_leverage, np.geomspace(0.003, 1, 60), colour)
    ax.legend([LABELS[family], "normal"], loc="upper left", ncols=2, borderaxespad=0)
    ax.plot([limit, limit], [0, 1.12], color=INK, linewidth=1.5)
    note(ax, "threshold", limit, 1.07, dx=-5)
    log_x(ax, [0.003, 0.01, 0.03, 0.1, 0.3, 1])
    ax.set_xlabel("Largest leverage (log scale)")
    return picture, {
        "Threshold": limit,
        "Normal designs flagged": pct(normal.above(limit), 0),
        "This family flagged": pct(other.above(limit), 0),
    }
