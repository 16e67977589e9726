"""RMSE against the number of readings, and a polynomial stretched over a widening range."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from book.figures.marks import View, log_x, note
from book.figures.selection.shared import (
    BAND,
    LOOKS,
    READINGS,
    RULE,
    TRUTH,
    log_counts,
    log_density,
    true_curve,
)
from lib.further import limits
from lib.montecarlo import Array, Estimate
from lib.reports.digits import num
from lib.reports.plotting import GREEN, GREY, ORANGE, Picture, canvas
from lib.selection import ERROR_VARIANCE, RELIABILITY, LogSpline, cutoff, exact_share, regression


def dow(changes: Array) -> Picture:
    """A real heavy tail's histogram on a log scale, with the log-spline's polynomial."""
    picture, axes = canvas(
        "Log counts of daily changes form a sharp peak with long skirts, and one lone dot far to "
        "the left. A polynomial rounds the peak, dives under the skirts and returns for far dots."
    )
    _fit_days(axes, changes, partial(LogSpline().log_slope, changes), ORANGE)
    note(axes, "19 October 1987", changes.min(), 0, 1, 14)
    note(axes, "polynomial", -16.5, -3, color=ORANGE)
    return picture


def dow_spline(changes: Array, slope: Callable[[Array], Array]) -> Picture:
    """The same histogram, with the spline that has this slope."""
    picture, axes = canvas(
        "The same log counts, with a spline that follows the sharp peak and both of its skirts. "
        "It plunges through the empty bins, and comes straight back up for the lone far dot."
    )
    _fit_days(axes, changes, slope, GREEN)
    note(axes, "spline", 3, 5, 6, color=GREEN)
    return picture


def _fit_days(axes: Axes, changes: Array, slope: Callable[[Array], Array], colour: str) -> None:
    edges = np.linspace(changes.min(), changes.max(), 61)
    log_counts(axes, changes, edges, markersize=4)
    # The curves were fitted at the bins' middles, and shoot upwards beyond the outermost.
    x = np.linspace(edges[0], edges[-1], 241)[1:-1]
    counts = log_density(x, slope(x)) + np.log(changes.size * (edges[1] - edges[0]))
    axes.plot(x, counts, color=colour)
    axes.set(ylim=(-6, 9), xlabel="change in a day, per cent", ylabel="log of the count")


def rmse_by_size(results: Mapping[str, Mapping[int, Estimate]]) -> Picture:
    """Each estimator's RMSE in the t population, on logarithmic scales."""
    picture, axes = canvas(
        "RMSE against readings. The kernel's falls steadily. The log-spline's falls as far as "
        "4,000 readings, and then rises."
    )
    sizes = list(results["kernel"])
    for name, rmse in results.items():
        heights = [rmse[n].value for n in sizes]
        axes.plot(sizes, heights, **LOOKS[name])
        note(axes, name, sizes[-1], heights[-1], 7, color=LOOKS[name]["color"])
    rule = exact_share("t", 0.01) - RELIABILITY
    axes.plot(sizes, [rule] * len(sizes), **RULE)
    note(axes, "rule", sizes[-1], rule, 7, color=GREY)
    axes.set(yscale="log", ylim=(0.018, 0.4), xlabel="readings", ylabel="RMSE")
    axes.set_yticks([0.02, 0.05, 0.1, 0.2], ["0.02", "0.05", "0.1", "0.2"])
    log_x(axes, sizes)
    return picture


def view(*, n: int, degree: int) -> View:
    """The log-spline's correction when its bins hold exactly their expected counts."""
    largest = cutoff("t", 1 - 0.5 ** (1 / n))  # the median of a study's largest reading
    x = READINGS[(READINGS >= 0) & (largest > READINGS)]
    fitted = x + ERROR_VARIANCE * limits.polynomial_slope("t", largest, x, degree)
    picture, axes = canvas(f"The true t regression, and a degree {degree} fit for {n:,} readings.")
    axes.axvspan(cutoff("t", 0.01), 5.5, **BAND)
    axes.plot(x, fitted, color=ORANGE, linewidth=3, label="log-spline")
    axes.plot(READINGS, true_curve("t"), label="truth", **TRUTH)
    axes.plot(READINGS, RELIABILITY * READINGS, label="rule", **RULE)
    axes.set(xlim=(0, 5.5), ylim=(0, 6.5), xlabel="reading", ylabel="corrected score")
    axes.legend(loc="upper left", labelspacing=0.25)
    return picture, {
        "Bins reach": f"±{num(largest, 1)}",
        "A reading of 3 becomes": num(np.interp(3, x, fitted), 2),
        "It should become": num(float(regression("t", 3)), 2),
    }
