"""Many studies of one population: their curves, and their answers."""

from collections.abc import Mapping

import numpy as np

from book.figures.marks import View
from book.figures.selection import shared
from lib.reports.digits import num
from lib.reports.plotting import Picture, canvas
from lib.selection import (
    ESTIMATORS,
    POPULATIONS,
    RELIABILITY,
    Performance,
    cutoff,
    exact_share,
    group_size,
    share_kept,
)


def view(*, n: int, rng: np.random.Generator) -> View:
    """Twenty studies' corrections of their own readings, thinned out in the middle."""
    _, readings = POPULATIONS["t"].draw((20, n), rng)
    alt = "Twenty curves of corrected score for each estimator. They fan out at high readings."
    picture, panels = canvas(alt, columns=2, height=3.4, sharey=True)
    x = np.sort(readings)[:, -np.unique(np.geomspace(1, 0.6 * n, 40).round().astype(int))]
    for axes, (name, estimator) in zip(panels, ESTIMATORS.items(), strict=True):
        curves = np.pad([x, estimator.correct(readings, x)], 1, constant_values=np.nan)[1:3]
        axes.axvspan(cutoff("t", 0.01), 5.5, **shared.BAND)
        axes.plot(*curves.reshape(2, -1), color=shared.COLOURS[name], linewidth=0.7)
        axes.plot(shared.READINGS, shared.true_curve("t"), label="truth", **shared.TRUTH)
        axes.plot([0, 5.5], [0, RELIABILITY * 5.5], label="rule", **shared.RULE)
        axes.set(xlim=(0, 5.5), ylim=(-0.5, 6), xticks=[0, 2, 4], xlabel="reading", title=name)
    panels[0].set_ylabel("corrected score")
    panels[0].legend(loc="upper left", handlelength=1.2, borderaxespad=0)
    numbers: dict[str, str] = {"People in the top 1%": num(group_size(n, 0.01))}
    numbers["True fraction kept"] = num(exact_share("t", 0.01), 2)
    for name, estimator in ESTIMATORS.items():
        kept = share_kept(estimator, readings)
        numbers[f"The {name} says"] = f"{num(kept.min(), 2)} to {num(kept.max(), 2)}"
    return picture, numbers


def estimates(results: Mapping[str, Performance]) -> Picture:
    """Each estimator's answers over many studies, beside the truth and the rule."""
    picture, panels = canvas(
        "A histogram of the estimates over many studies for each estimator, with lines at "
        "the truth and the rule. A shaded zone holds the studies that beat the rule.",
        rows=len(results), sharex=True,
    )  # fmt: skip
    for axes, (name, result) in zip(panels, results.items(), strict=True):
        shared.contest(axes, result, (0.3, 1.2), shared.COLOURS[name])
        axes.set_title(name)
    panels[-1].set_xlabel("estimated fraction kept")
    return picture
