"""Colours, labels and guide lines that mean the same in every selection picture."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.integrate import cumulative_trapezoid, trapezoid

from book.figures.marks import histogram
from lib.montecarlo import Array
from lib.reports.plotting import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY
from lib.selection import RELIABILITY, Performance, exact

COLOURS = {"kernel": BLUE, "log-spline": ORANGE}
POPULATION_LINES: dict[str, dict[str, Any]] = {
    "normal": {"color": GREY, "linestyle": "--"},
    "laplace": {"color": PURPLE, "linestyle": "-."},
    "t": {"color": RED, "linestyle": "-"},
    "uniform": {"color": SKY, "linestyle": (0, (1, 0.7))},
}
TRUTH: dict[str, Any] = {"color": INK, "linewidth": 1.5}
RULE: dict[str, Any] = {"color": GREY, "linewidth": 1.5, "linestyle": "--"}
BAND: dict[str, Any] = {"color": GREY, "alpha": 0.13, "linewidth": 0}
LOOKS: dict[str, dict[str, Any]] = {
    "rule": {"color": GREY, "marker": "x", "linestyle": "--"},
    "kernel": {"color": COLOURS["kernel"], "marker": "o"},
    "log-spline": {"color": COLOURS["log-spline"], "marker": "s"},
    "growing": {"color": SKY, "marker": "v"},
    "NPMLE": {"color": PURPLE, "marker": "^"},
    "report": {"color": GREEN, "marker": "D"},
}
READINGS = np.linspace(-4, 5.5, 77)


@cache
def true_curve(population: str) -> Array:
    """The exact regression along ``READINGS``."""
    return exact.regression(population, READINGS)


def upright(
    axes: Axes, x: float, text: str, style: Mapping[str, Any] = TRUTH, *, right: bool = True
) -> None:
    """A vertical line, labelled at the top on its right or its left."""
    axes.axvline(x, **style)
    axes.annotate(
        text, (x, 1), (4 if right else -4, -2), axes.get_xaxis_transform(), "offset points",
        ha="left" if right else "right", va="top", color=style["color"],
    )  # fmt: skip


def contest(axes: Axes, result: Performance, span: tuple[float, float], colour: str) -> None:
    """An estimator's answers over many studies, with the zone where it beats the rule shaded."""
    miss = result.rule_error
    axes.axvspan(result.truth - miss, result.truth + miss, **BAND)
    histogram(axes, result.shares.clip(*span), np.linspace(*span, 41), colour)
    upright(axes, result.truth, "truth", right=result.truth >= RELIABILITY)
    upright(axes, RELIABILITY, "rule", RULE, right=result.truth < RELIABILITY)


def log_density(x: Array, slope: Array) -> Array:
    """The log-density that has this slope along ``x``, and all its mass within that range."""
    height = cumulative_trapezoid(slope, x, initial=0)
    height -= height.max()
    return height - np.log(trapezoid(np.exp(height), x))


def log_counts(axes: Axes, readings: Array, edges: Array, **style: Any) -> None:
    """A dot at the logarithm of each bin's count. An empty bin has no logarithm, and no dot."""
    counts, _ = np.histogram(readings, edges)
    middles = (edges[1:] + edges[:-1]) / 2
    axes.plot(middles[counts > 0], np.log(counts[counts > 0]), "o", color=GREY, **style)
