"""Evidence against normality: one study's quantile plot, and its estimate as a test."""

import numpy as np
from scipy.special import ndtri

from book.figures.marks import View
from book.figures.selection.shared import COLOURS, RULE, upright
from lib.further.evidence import shapiro_rate, share_test
from lib.montecarlo import Array
from lib.reports.digits import num, pct
from lib.reports.plotting import GREY, INK, Picture, canvas
from lib.selection import simulate

WIDEST = 2.2  # far enough to show the log-spline's threshold in the smallest studies


def quantile_plot(readings: Array) -> Picture:
    """Sorted readings against those that a normal sample would give."""
    picture, axes = canvas("A normal quantile plot that bends above its line at the right.")
    axes.axline((0, readings.mean()), slope=readings.std(), **RULE)
    axes.plot(ndtri((np.arange(readings.size) + 0.5) / readings.size), np.sort(readings), ".",
              color=INK, rasterized=True)  # fmt: skip
    axes.set(xlabel="what a normal sample would give", ylabel="readings, in order")
    return picture


def view(*, n: int, estimator: str) -> View:
    """Estimates from normal and t studies, and the threshold that 5% of the normal ones pass."""
    picture, axes = canvas(f"The {estimator}'s estimates in normal and t studies of {n}.")
    (threshold, power), edges = share_test(estimator, n), np.linspace(0, WIDEST, 67)
    for name, colour in {"normal": GREY, "t": COLOURS[estimator]}.items():
        counts, _ = np.histogram(simulate(name, n=n)[estimator].shares.clip(0, WIDEST), edges)
        axes.stairs(counts, edges, fill=True, color=colour, alpha=0.55, label=f"{name} studies")
    picture.legend(loc="outside upper center", ncols=2)
    upright(axes, threshold.value, "alarm", right=threshold.value < WIDEST - 0.4)
    axes.set(xlim=(0, WIDEST), ylim=(0, 399), xticks=[0, 0.5, 1, 1.5, 2], ylabel="studies")
    axes.set_xlabel("estimated fraction kept")
    return picture, {
        "Alarm set at": num(threshold, 2),
        "t studies caught": pct(power, 0),
        "Caught by Shapiro–Wilk": pct(shapiro_rate("t", n), 0),
    }
