"""Points that are ordinary in every column, among real occupations and in simulated designs."""

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle

from book.figures.leverage.shared import CROWD, FAR, draw_line
from book.figures.marks import View, note, percent
from lib.further import many
from lib.leverage import effective_points, least_squares, shares
from lib.reports.digits import num, pct
from lib.reports.plotting import GREY, INK, PALE, Picture, canvas

NAMED = {"minister": "ministers", "conductor": "conductors", "RR.engineer": "engine drivers"}
LIMIT = 4.2  # standard deviations: beyond nearly every normal value and fence


def occupations(jobs: pd.DataFrame, extra: pd.Series) -> Picture:
    """Income against education, and then the shares in the coefficient of income."""
    picture, (top, bottom) = canvas(
        "Above, income against education for 45 occupations. Conductors and engine drivers lie far "
        "above the line and ministers far below, though all are within the range of both columns. "
        "Below, shares against extra income: the same three are at the ends of a parabola.",
        rows=2, height=6, gridspec_kw={"hspace": 0.08},
    )  # fmt: skip
    named, share = list(NAMED), pd.Series(shares(extra), extra.index)
    draw_line(top, least_squares(jobs.education, jobs.income), color=INK, linewidth=1.5)
    top.vlines(jobs.education[named], (jobs.income - extra)[named], jobs.income[named], GREY, lw=1)
    for ax, x, y in (top, jobs.education, jobs.income), (bottom, extra, share):
        ax.scatter(x.drop(named), y.drop(named), **CROWD)
        ax.scatter(x[named], y[named], **FAR)
    shifts = [(0, -13), (8, 0), (0, 13)], [(9, 0), (-9, 0), (-9, 0)]
    for (job, text), above, below in zip(NAMED.items(), *shifts, strict=True):
        note(top, text, jobs.education[job], jobs.income[job], *above)
        note(bottom, text, extra[job], share[job], *below)
    top.set(title="As recorded", xlabel="Education (%)", ylabel="Income (%)", ylim=(0, 98))
    bottom.set(title="With education partialled out", ylabel="Share of information")
    bottom.set(xlabel="Extra income (percentage points)", yticks=[0, 0.1, 0.2], ylim=(-0.01, 0.26))
    percent(bottom.yaxis)
    return picture


def view(*, correlation: float, rng: np.random.Generator) -> View:
    """One design of two covariates, its deciding point, and the region that no boxplot flags."""
    (x,) = many.draw("normal", 100, 2, correlation, 1, rng)
    extra = many.partial_out(x)[:, 0]
    picture, ax = canvas(
        "Two covariates plotted against each other. A shaded box spans both boxplots' fences, and "
        "a diamond marks the point with the largest share in the first coefficient."
    )
    (low,), (high,) = many.fences(x)
    row = int(np.abs(extra).argmax())
    ax.add_patch(Rectangle(low, *(high - low), color=PALE, alpha=0.6, zorder=0))
    ax.scatter(*np.delete(x, row, axis=0).T, **CROWD)
    ax.scatter(*x[row], **FAR)
    ax.set(xlim=(-LIMIT, LIMIT), ylim=(-LIMIT, LIMIT), xticks=[-3, 0, 3], yticks=[-3, 0, 3])
    ax.set(xlabel="First covariate", ylabel="Second covariate")
    return picture, {
        "Diamond flagged": "no" if ((low <= x[row]) & (x[row] <= high)).all() else "yes",
        "Its share": pct(shares(extra)[row], 0),
        "Effective points": num(float(effective_points(extra)), 0),
    }
