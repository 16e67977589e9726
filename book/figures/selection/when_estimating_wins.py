"""Two ways to score a small study's misses, and what a margin of empty bins does."""

import numpy as np

from book.figures.marks import View, note
from book.figures.selection.shared import BAND, RULE, contest, log_density
from lib.montecarlo import Array, median
from lib.reports.digits import num, pct
from lib.reports.plotting import BLUE, GREEN, GREY, ORANGE, Picture, canvas
from lib.selection import LABELS, LogSpline, Performance, simulate


def squared_misses(result: Performance) -> Picture:
    """Every study's squared miss, from least to greatest, against the rule's."""
    picture, axes = canvas(
        "Squared misses in rising order. More than half lie below the rule's level, but the "
        "rest climb far above it, so the area of the losses exceeds the area of the wins."
    )
    levels = np.linspace(0.0025, 0.9975, 200)
    squares, rule = np.quantile((result.shares - result.truth) ** 2, levels), result.rule_error**2
    for side, colour in ((squares < rule, BLUE), (squares >= rule, ORANGE)):
        axes.fill_between(100 * levels, squares, rule, where=side, color=colour, linewidth=0)
    axes.axhline(rule, **RULE)
    note(axes, "the rule's squared miss", 0, rule, 4, 8, color=GREY)
    note(axes, "wins", 0, 0.55 * rule, 4, color="white")
    note(axes, "losses", 92, 0.1, -4, color=ORANGE)
    axes.set(xlim=(0, 100), ylim=(0, None), ylabel="the kernel's squared miss")
    axes.set_xlabel("studies from best to worst, per cent")
    return picture


def empty_bins(readings: Array, padding: float) -> Picture:
    """The right tail of one small study, with the log-spline's curve, padded and not."""
    picture, axes = canvas(
        "Two fitted densities over the highest readings of a small study. The plain one levels "
        "off at the last reading. The padded one keeps falling until it reaches the empty ground."
    )
    for margin, colour, label in ((0, ORANGE, "plain"), (padding, GREEN, "padded")):
        x = np.linspace(readings.min() - margin, readings.max() + margin, 200)
        curve = log_density(x, LogSpline(padding=margin).log_slope(readings, x))
        axes.plot(x, curve, color=colour, label=label)
    axes.plot(readings, np.full_like(readings, -7.7), "|", color=GREY, markersize=10)
    axes.axvspan(readings.max(), readings.max() + padding, **BAND)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 0.1))
    axes.set(xlim=(0, readings.max() + padding), ylim=(-8, 0), xlabel="reading")
    axes.set_ylabel("fitted log-density")
    return picture


def view(*, padding: float, population: str) -> View:
    """The log-spline's estimates over many small studies."""
    result = simulate(population, {"": LogSpline(padding=padding)}, n=250)[""]
    alt = f"A histogram of the log-spline's estimates: {LABELS[population]}, padded by {padding}."
    picture, axes = canvas(alt, height=2.8)
    contest(axes, result, (-0.3, 1.7), ORANGE)
    axes.set(xlabel="estimated fraction kept", xticks=[0, 0.5, 1, 1.5])
    return picture, {
        "Beats the rule": pct(result.win_rate),
        "Median estimate": num(median(result.shares), 2),
        "Truth": num(result.truth, 2),
    }
