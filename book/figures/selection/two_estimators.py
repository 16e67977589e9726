"""How the two estimators read a slope from one sample, and how that slope varies."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from book.figures.marks import GUIDE, View, note
from book.figures.selection.shared import COLOURS, RULE, log_counts, log_density
from lib.montecarlo import Array, mean
from lib.reports.digits import num
from lib.reports.plotting import BLUE, GREY, INK, Picture, canvas
from lib.selection import ERROR_VARIANCE, ESTIMATORS, RELIABILITY, Kernel, LogSpline, share_kept

# The bandwidth factor that goes with each degree on the slider.
FACTORS = {2: 3.6, 3: 2.4, 4: 1.5, 5: 0.9, 6: 0.7, 7: 0.55, 8: 0.45}
LINES = {"kernel": "-", "log-spline": "--"}
BANDS = [0, 0.05, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 1]  # quantiles that divide the batters


def histogram(readings: Array) -> Picture:
    """The readings' histogram, on an ordinary scale and on a logarithmic one."""
    picture, (upper, lower) = canvas(
        "A nearly bell-shaped histogram, above the logarithms of the same counts. On the right "
        "these stay well above the arch of a normal distribution.",
        rows=2, height=4.4, sharex=True,
    )  # fmt: skip
    edges = np.arange(-3.25, 4.8, 0.5)
    upper.hist(readings, edges, color=GREY)
    log_counts(lower, readings, edges)
    x = np.linspace(-3.3, 3.6, 70)
    lower.plot(x, np.log(0.5 * readings.size / np.sqrt(2 * np.pi)) - x**2 / 2, **GUIDE)
    note(lower, "normal", 3.2, 0.2, -6, color=GREY)
    upper.set_ylabel("batters")
    lower.set(xlabel="reading", ylabel="log of the count", ylim=(-0.7, 6.2))
    return picture


def bumps(readings: Array, bandwidth: float) -> Picture:
    """The kernel's bump on each of the highest readings, and the curve that they add up to."""
    picture, axes = canvas(
        "Small bell-shaped bumps, one on each of the highest readings. Their sum is a higher, "
        "wavy curve that falls to the right, and ends on the bumps of the last two batters.",
        height=2.8,
    )
    x = np.linspace(2.85, 5, 87)
    near = readings[readings > x[0] - 4 * bandwidth]
    each = np.exp(-0.5 * ((x[:, None] - near) / bandwidth) ** 2)
    axes.plot(x, each[:, near > x[0] - bandwidth], color=GREY, linewidth=0.8)
    axes.plot(x, each.sum(axis=1), color=BLUE)
    axes.plot(near, np.zeros_like(near), "|", color=INK, markersize=9)
    note(axes, "the sum of the bumps", 3.45, 4.6, 8, color=BLUE)
    note(axes, "Kendall", readings.max(), 1.4, 4, 6)
    axes.set(xlim=(x[0], x[-1]), ylim=(-0.3, None), xlabel="reading", ylabel="height")
    return picture


def view(readings: Array, *, degree: int) -> View:
    """One study: both log-densities, and the corrections that they imply."""
    estimators = {"kernel": Kernel(FACTORS[degree]), "log-spline": LogSpline(degree)}
    alt = "Two curves through a histogram on a log scale, above the corrections that they give."
    picture, (upper, lower) = canvas(alt, rows=2, height=4.8, sharex=True)
    edges = np.linspace(readings.min(), readings.max(), 61)
    log_counts(upper, readings, edges, markersize=3)
    x, to_counts = np.linspace(edges[0], edges[-1], 200), np.log(readings.size * np.diff(edges)[0])
    for name, estimator in estimators.items():
        slope, style = estimator.log_slope(readings, x), {"c": COLOURS[name], "ls": LINES[name]}
        upper.plot(x, log_density(x, slope) + to_counts, label=name, **style)
        lower.plot(x, ERROR_VARIANCE * slope, **style)
    lower.plot(x, (RELIABILITY - 1) * x, label="rule", **RULE | {"linestyle": ":"})
    picture.legend(loc="outside lower center", ncols=3, handlelength=1.6, columnspacing=1)
    upper.set(ylim=(-2, 5), ylabel="log of the count", title="Fit a curve to the histogram …")
    lower.set(ylim=(-3, 3), xlabel="reading", ylabel="correction")
    lower.set_title("… and move each reading by its slope")
    return picture, {
        f"Top 1% keeps, by the {name}": num(float(share_kept(estimator, readings)), 2)
        for name, estimator in estimators.items()
    }


def next_season(readings: Array, later: Array) -> Picture:
    """Groups' second readings against their first, with three forecasts of them."""
    picture, axes = canvas(
        "Mean second readings of eight groups of batters. The highest groups lie above the "
        "rule's straight line. The two estimators bend upwards too, and overshoot at the top.",
        height=3.8,
    )
    ranks, ends = readings.argsort(kind="stable"), (readings.size * np.array(BANDS)).astype(int)
    groups = [ranks[start:stop] for start, stop in pairwise(ends)]
    first, second = [readings[g].mean() for g in groups], [mean(later[g]) for g in groups]
    axes.plot(first, RELIABILITY * np.array(first), label="rule", **RULE | {"linestyle": ":"})
    for name, estimator in ESTIMATORS.items():
        corrected = estimator.correct(readings, readings)
        forecasts = [corrected[group].mean() for group in groups]
        axes.plot(first, forecasts, LINES[name], color=COLOURS[name], label=name)
    values, bars = [each.value for each in second], [2 * each.se for each in second]
    axes.errorbar(first, values, bars, fmt="o", color=INK, linewidth=1.2, label="what happened")
    axes.legend(loc="upper left")
    axes.set(xlabel="mean reading, first season", ylabel="mean reading, next season")
    return picture


def large_samples(slopes: Mapping[str, Array], quoted: Mapping[str, Sequence[float]]) -> Picture:
    """How far samples' slopes miss at readings of 1, 2 and 3, with single draws marked."""
    picture, axes = canvas(
        "Six ranges of misses, for two estimators at three readings. Each is centred near zero "
        "and holds the one sample's value. The kernel's are far wider."
    )
    for row, (name, x) in enumerate((name, x) for name in slopes for x in (1, 2, 3)):
        ends = np.quantile(slopes[name][:, x - 1] + x, [[0.005, 0.25], [0.995, 0.75]])
        axes.hlines([-row] * 2, *ends, COLOURS[name], linewidth=[3, 10])
        axes.plot(quoted[name][x - 1] + x, 0.3 - row, "v", color=INK, markersize=7)
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    axes.set_yticks(-np.arange(6), [f"{name} at {x}" for name in slopes for x in (1, 2, 3)])
    axes.set_xlabel("estimated slope less true slope")
    return picture
