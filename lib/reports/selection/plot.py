"""The selection report's picture: a caterpillar plot of the group."""

import numpy as np

from lib.reports.cells import labels_at
from lib.reports.plotting import GREEN, GREY, INK, ORANGE, Picture, canvas
from lib.reports.selection.results import Results
from lib.reports.spelling import printable

MOST_DRAWN, MOST_NAMED, LONGEST_NAME = 200, 30, 22


def caterpillar(report: Results) -> Picture:
    """The group's units in order of corrected score, each with its reading and its interval."""
    n, named = report.selected, report.selected <= MOST_NAMED
    picture, ax = canvas(
        "A caterpillar plot: units in order of corrected score, each with its reading and its 95% "
        "interval, beside the benchmark. Intervals that exclude the benchmark are highlighted.",
        height=1.6 + 0.2 * n if named else 4.6,
    )
    scores = report.scores(report.ranked)
    places = np.unique(np.linspace(1, n, MOST_DRAWN).round().astype(int))
    order = np.argsort(-scores[:, 0], kind="stable")[places - 1]
    units, (corrected, _, low, high, _) = report.ranked[order], scores[order].T
    clear, size = (low > report.benchmark) | (high < report.benchmark), 5 if named else 2.5
    ax.axvline(report.benchmark, color=INK, ls="--", lw=1, label="benchmark")
    ax.hlines(places, low, high, np.where(clear, GREEN, GREY), lw=size / 2.5, alpha=0.7)
    ax.plot(report.readings[units], places, "x", color=ORANGE, ms=size, label="reading")
    ax.plot(corrected, places, "o", color=INK, ms=size, label="corrected")
    ax.set(xlabel="True score, with 95% interval", ylabel="" if named else "Place in the group")
    ax.invert_yaxis()
    ax.locator_params(axis="x", nbins=5)
    if named:
        names = [printable(str(name))[:LONGEST_NAME] for name in labels_at(report.labels, units)]
        ax.set_yticks(places, names)
    picture.legend(loc="outside upper center", ncols=3, columnspacing=1, handlelength=1.2)
    return picture
