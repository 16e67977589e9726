"""Ceilings: a real test's, and the uniform population's, which a kernel rounds off."""

from collections.abc import Mapping

import numpy as np

from book.figures.marks import GUIDE, View, log_x, note
from book.figures.selection.shared import LOOKS, READINGS, RULE, TRUTH, true_curve
from lib.further import limits
from lib.montecarlo import Array
from lib.reports.digits import num
from lib.reports.plotting import BLUE, GREY, INK, RED, Picture, canvas
from lib.selection import ERROR_VARIANCE, Kernel, Performance, draw_studies, simulate, top


def two_tests(first: Array, second: Array, rule: Array) -> Picture:
    """Real children's second scores against their first, with the rule's forecast for each."""
    picture, axes = canvas(
        "A rising cloud of first-grade scores against kindergarten scores, cut off flat at the "
        "top. The rule's straight line runs on through this ceiling.",
        height=3.8,
    )
    axes.plot(first, second, ".", color=GREY, alpha=0.25, markeredgewidth=0, rasterized=True)
    high = first >= np.quantile(first, 0.99)
    axes.plot(first[high], second[high], "o", color=RED, markersize=4)
    ends = [first.argmin(), first.argmax()]
    axes.plot(first[ends], rule[ends], color=INK)
    axes.axhline(second.max(), **GUIDE)
    note(axes, "ceiling", first.min(), second.max(), 1, 9, color=INK)
    note(axes, "the rule", first.max(), rule.max(), -14, color=INK)
    note(axes, "top 1%", 590, 575, color=RED)
    axes.set(xlabel="score in kindergarten", ylabel="score in first grade")
    return picture


def view(*, factor: float) -> View:
    """The kernel's corrections of many top groups, beside what smoothing alone would do."""
    width, x = limits.bandwidth("uniform", 1000, factor), np.linspace(1.5, 4, 26)
    _, readings = next(draw_studies("uniform", 1000, studies=30))
    groups, result = top(readings, 0.01), simulate("uniform", {"": Kernel(factor)})[""]
    alt = f"Corrected scores of top readings at a bandwidth factor of {factor}, and the true curve."
    picture, axes = canvas(alt, height=4)
    axes.plot(groups.flat, Kernel(factor).correct(readings, groups).flat, ".", c=BLUE, alpha=0.5)
    smoothed = x + ERROR_VARIANCE * limits.smoothed_slope("uniform", width, x)
    axes.plot(x, x, label="no correction", **GUIDE | {"linestyle": ":"})
    axes.plot(x, smoothed, "--", color=RED, label="smoothing alone")
    axes.plot(READINGS, true_curve("uniform"), label="truth", **TRUTH)
    axes.set_ylim(-1.5, 4.5)
    axes.set(xlim=(1.8, max(3.8, groups.max() + 0.1)), xlabel="reading", ylabel="corrected score")
    axes.set_xticks([2, 2.5, 3, 3.5])
    axes.legend(loc="lower right", labelspacing=0.2, borderaxespad=0)
    smoothing = num(limits.smoothed_share("uniform", width) - result.truth, 3)
    return picture, {
        "Bias": num(result.bias.value, 3),
        "Of which smoothing": smoothing,
        "S.d. across studies": num(result.spread, 2),
    }


def averages(results: Mapping[int, Mapping[str, Performance]]) -> Picture:
    """Each estimator's average estimate against the number of readings."""
    picture, axes = canvas(
        "Average estimate against the number of readings. The kernel comes down towards "
        "the truth from above. The log-spline passes through the truth and carries on below it."
    )
    for name in ("kernel", "log-spline"):
        means = [each[name].mean.value for each in results.values()]
        axes.plot(list(results), means, label=name, **LOOKS[name])
    log_x(axes, list(results))
    for text, y, style in ("truth", results[250]["kernel"].truth, TRUTH), ("rule", 0.6, RULE):
        axes.axhline(y, **style)
        note(axes, text, 400, y, 1, 8, color=style["color"])
    axes.legend(loc="upper right", bbox_to_anchor=(1, 0.85))
    axes.set(ylim=(0.38, 0.63), xlabel="readings", ylabel="mean estimated fraction kept")
    return picture
