"""What random retests buy, what heavy-tailed errors undo, and what retesting the top shows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from book.figures.marks import View, log_x, note
from book.figures.selection.shared import BAND, LOOKS, RULE, TRUTH
from lib.further.retests import error_with
from lib.montecarlo import Array, rms
from lib.reports.digits import num
from lib.reports.plotting import BLUE, GREEN, GREY, INK, RED, Picture, canvas
from lib.selection import ERROR_VARIANCE, LABELS, Performance, Population, exact

COUNTS = np.unique(np.geomspace(5, 1000, 24).round().astype(int))
PLANS: dict[str, dict[str, Any]] = {
    "fitted rule": {"color": GREY, "marker": "x"},
    "kernel": LOOKS["kernel"],
    "the ten again": {"color": GREEN, "marker": "D"},
}


def curves(panels: Mapping[str, Mapping[str, Performance]]) -> Picture:
    """RMSE against random retests, beside that of the rule which is handed the correlation."""
    picture, axes = canvas(
        "RMSE against the number of retests. For the top 1% the kernel is below the fitted rule "
        "throughout. For the top tenth the fitted rule is level with the kernel, and the rule "
        "that is handed the correlation lies far below both, almost at zero.",
        columns=len(panels), sharey=True,
    )  # fmt: skip
    for ax, (title, known) in zip(axes, panels.items(), strict=True):
        for name, method in ("fitted rule", "rule"), ("kernel", "kernel"):
            curve = [error_with(m, known[method]).value for m in COUNTS]
            ax.plot(COUNTS, curve, **PLANS[name], markevery=[0, -1], label=name)
        ax.axhline(known["rule"].rule_error, **RULE, label="rule, told 0.6")
        log_x(ax, [5, 30, 200, 1000])
        ax.set(title=title, xlabel="retests", ylim=(-0.01, 0.4), yticks=[0, 0.1, 0.2, 0.3])
    axes[0].set_ylabel("RMSE of the fraction kept")
    picture.legend(
        handles=axes[0].lines,
        loc="outside upper center",
        ncols=3,
        columnspacing=1,
        handlelength=1.6,
    )
    return picture


def parting(population: Population) -> Picture:
    """The true regression beside Tweedie's formula on the exact density."""
    picture, ax = canvas(
        "Mean true score against reading, for normal true scores with heavy-tailed error. The "
        "truth rises and then falls back, while Tweedie's formula goes on climbing."
    )
    x, cut = np.linspace(0, 5, 51), exact.cutoff(population, 0.01)
    truth = exact.regression(population, x)
    formula = x + ERROR_VARIANCE * exact.log_slope(population, x)
    ax.axvspan(cut, 5, **BAND)
    ax.plot(x, truth, **TRUTH)
    ax.plot(x, (1 - ERROR_VARIANCE) * x, **RULE)
    ax.plot(x, formula, color=RED, linewidth=2.5)
    note(ax, "top 1%", cut, 4.7, color=GREY)
    note(ax, "Tweedie's formula", 4.2, formula[42], -8, 6, color=RED)
    note(ax, "rule", 4.9, 2.45, -1, color=GREY)
    note(ax, "truth", 4.9, truth[-1] + 0.4, -1)
    ax.set(xlim=(0, 5), ylim=(0, 5), xlabel="reading", ylabel="mean true score")
    return picture


def view(
    misses: Mapping[tuple[str, str], Mapping[int, Mapping[str, Array]]],
    *,
    population: str,
    errors: str,
) -> View:
    """Each plan's RMSE against the number of appointments that it uses."""
    picture, ax = canvas(
        f"RMSE against appointments, for {LABELS[population]} true scores and {errors} errors. "
        "Reading the ten again gives the lowest curve, and the only one that falls towards zero."
    )
    runs = misses[population, errors]
    for name, look in PLANS.items():
        ax.plot(list(runs), [rms(run[name]).value for run in runs.values()], **look, label=name)
    log_x(ax, list(runs))
    ax.set(ylim=(0, 1.6), yticks=[0, 0.4, 0.8, 1.2], xlabel="appointments")
    ax.set_ylabel("RMSE of the ten's mean")
    ax.legend(loc="upper center", ncols=3, columnspacing=0.7, handlelength=1.2, borderpad=0)
    return picture, {f"With 30: {name}": num(rms(runs[30][name]), 2) for name in PLANS}


def visits(groups: Mapping[str, Array], kernel: Mapping[str, float]) -> Picture:
    """Each group's mean at three visits, with the kernel's forecast of the second."""
    picture, ax = canvas(
        "Mean blood pressure at three visits. The highest 1% fall steeply at the second visit and "
        "again at the third. The lowest 1% rise at the second and stay there. The kernel's "
        "forecast is close for the lowest and far too high for the highest. The mean of everyone "
        "hardly changes.",
        height=3.6,
    )
    for name, readings in groups.items():
        means, colour = readings.mean(axis=0), GREEN if name in kernel else GREY
        ax.plot([1, 2, 3], means, color=colour, marker="D")
        note(ax, name, 3, means[2], 8, color=INK)
        if name in kernel:
            ax.plot([1, 2], [means[0], kernel[name]], ":o", color=BLUE, markevery=[1])
            note(ax, "kernel's forecast", 2, kernel[name], 8, -6, color=BLUE)
    ax.set_xticks([1, 2, 3], ["first", "second", "third"])
    ax.set(xlim=(0.85, 3.9), xlabel="visit", ylabel="mean reading (mmHg)")
    return picture
