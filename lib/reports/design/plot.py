"""The picture in a design report: each coefficient's count, and the rows behind one of them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from lib.montecarlo import Array
from lib.reports.design.summary import Summary
from lib.reports.design.wording import findings, listed, many, points
from lib.reports.plotting import BLUE, GREY, ORANGE, PALE, Picture, canvas
from lib.reports.spelling import printable


def overview(summary: Summary, shares: Array) -> Picture:
    """``shares`` are those of the coefficient in focus."""
    name, bars = summary["focus"], len(listed(summary))
    found = [each for _, _, each in findings(summary, summary.get("overturn")) if each]
    fits = {"all rows": summary["coefficients"][name]}
    fits |= {f"without {many(each['count'], 'row')}": each for each in reversed(found)}
    heights = [0.1 + 0.27 * bars, 1.7, *([0.1 + 0.3 * len(fits)] if len(fits) > 1 else [])]
    picture, axes = canvas(
        "First, a bar for each coefficient's effective points, against the number of rows. Then "
        f"how the information about {name} builds up as rows are added, largest share first."
        + " Last, its interval with all the rows, and without those that overturn it."
        * (len(fits) > 1),
        rows=len(heights),
        height=sum(heights) + 0.7 * len(heights),
        gridspec_kw={"height_ratios": heights, "hspace": 0.1},
    )
    _counts(axes[0], summary)
    _build_up(axes[1], shares, summary["coefficients"][name]["row"])
    axes[1].set_title(f"Rows behind {_short(name)}")
    if len(fits) > 1:
        _intervals(axes[2], fits)
    return picture


def _intervals(axes: Axes, fits: dict[str, Summary]) -> None:
    axes.axvline(0, color=GREY, linewidth=1)
    for place, fit in enumerate(fits.values()):
        colour = BLUE if place else ORANGE
        axes.plot(fit["interval"] or [np.nan] * 2, [place] * 2, color=colour)
        axes.plot(fit["estimate"], place, "o", color=colour)
    axes.set_yticks(range(len(fits)), list(fits))
    axes.set(ylim=(len(fits) - 0.5, -0.5), title="What overturns it")


def _counts(axes: Axes, summary: Summary) -> None:
    counts = {name: c["effective_points"] for name, c in listed(summary).items()}
    places, n = range(len(counts)), summary["n"]
    colours = [ORANGE if name == summary["focus"] else BLUE for name in counts]
    axes.barh(places, n, color=PALE, alpha=0.5, height=0.7)
    axes.barh(places, list(counts.values()), color=colours, height=0.7)
    for place, count in enumerate(counts.values()):
        axes.text(count + 0.01 * n, place, points(count), va="center")
    axes.set_yticks(places, [_short(name) for name in counts])
    axes.set(xlim=(0, n), ylim=(len(counts) - 0.5, -0.5), xticks=[])
    axes.set_title(f"Effective points of {n:,}")
    axes.spines[:].set_visible(False)
    axes.tick_params(left=False)


def _build_up(axes: Axes, shares: Array, row: object) -> None:
    n = shares.size
    rows = np.unique(np.geomspace(1, n, 200).round().astype(int))
    held = np.cumsum(np.sort(shares)[::-1])[rows - 1]
    axes.plot(
        rows, held, color=ORANGE, marker="o", markevery=[0], clip_on=False, label="this design"
    )
    axes.plot(rows, rows / n, color=GREY, linestyle="--", linewidth=1.2, label="equal shares")
    axes.annotate(
        _short(row) if isinstance(row, str) else f"row {row}",
        (1, held[0]),
        xytext=(5, -14 if held[0] > 0.15 else 14),
        textcoords="offset points",
    )
    axes.set(xscale="log", xlim=(0.9, n), ylim=(0, 1.02), ylabel="information held")
    axes.set_xlabel("rows, largest share first (log scale)")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(which="minor", labelbottom=False)
    axes.legend(loc="best")


def _short(text: str) -> str:
    return printable(text if len(text) <= 16 else f"{text[:7]}…{text[-8:]}")
