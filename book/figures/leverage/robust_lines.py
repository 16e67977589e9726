"""Least squares and three robust lines, on the telephone calls and on the stars."""

from typing import Any

import numpy as np

from book.figures.leverage.shared import CROWD, FAR, STAR_AXES, draw_line
from book.figures.marks import View, note
from lib.datasets import load
from lib.further.mm import WEIGHT_CUTOFF, mm
from lib.leverage import huber, least_squares, least_trimmed_squares
from lib.leverage.robust import HUBER_K
from lib.montecarlo import Array
from lib.reports.digits import num
from lib.reports.plotting import GREEN, GREY, INK, PURPLE, RED, Picture, canvas

FITS: dict[str, Any] = {
    "least squares": least_squares,
    "Huber": huber,
    "trimmed": least_trimmed_squares,
    "MM": mm,
}
LOOKS: dict[str, dict[str, Any]] = {
    "least squares": {"color": INK, "linewidth": 1.5},
    "Huber": {"color": RED, "linestyle": "--"},
    "trimmed": {"color": PURPLE, "linestyle": ":"},
    "MM": {"color": GREEN, "linestyle": "-."},
}
STARS = load("stars", index="star")
GIANTS = [11, 20, 30, 34]


def phones(year: Array, calls: Array) -> Picture:
    """The calls in each year, with three of the lines."""
    picture, ax = canvas("Six years stand far above a gentle trend, and lift least squares.")
    minutes = (year >= 1964) & (year <= 1969)
    ax.scatter(year[~minutes], calls[~minutes], **CROWD, zorder=3)
    ax.scatter(year[minutes], calls[minutes], **FAR)
    for name in ("least squares", "Huber", "MM"):
        draw_line(ax, FITS[name](year, calls), label=name, **LOOKS[name])
    ax.set(xlim=(1949, 1974), ylim=(-15, 225), xlabel="Year", ylabel="Calls, millions")
    ax.legend(loc="upper left")
    return picture


def pulls() -> Picture:
    """Residual times weight, under three sets of weights."""
    alt = "Least squares pulls ever harder, Huber levels off, and the bisquare falls back to zero."
    picture, ax = canvas(alt, height=2.6)
    e = np.linspace(0, 8, 161)
    ax.plot(e, e, **LOOKS["least squares"])
    ax.plot(e, np.minimum(e, HUBER_K), **LOOKS["Huber"])
    ax.plot(e, e * np.maximum(1 - (e / WEIGHT_CUTOFF) ** 2, 0) ** 2, **LOOKS["MM"])
    note(ax, "least squares", 2.6, 2.6, dx=8)
    note(ax, "Huber", 6.5, HUBER_K, dx=0, dy=9)
    note(ax, "bisquare", 6.5, 0, dx=0, dy=9)
    ax.set(xlim=(0, 8), ylim=(-0.1, 3), yticks=[0, 1, 2, 3], ylabel="Pull")
    ax.set_xlabel("Residual, in standard deviations")
    return picture


def with_giants(giants: int) -> Array:
    """The x and y of the main sequence, followed by so many giants, repeated if need be."""
    rows = [*STARS.index.drop(GIANTS), *np.resize(GIANTS, giants)]
    return STARS.loc[rows].to_numpy().T


def view(*, giants: int) -> View:
    """All four lines through the stars."""
    x, y = with_giants(giants)
    picture, ax = canvas(
        "A steep band of stars, and giants to its upper left. A few giants capture least squares "
        "and Huber's line. Six capture the trimmed and MM lines too.",
        height=3.7,
    )
    crowd = x.size - giants
    ax.scatter(x[:crowd], y[:crowd], **CROWD | {"color": GREY})
    ax.scatter(x[crowd:], y[crowd:], **FAR)
    if giants > len(GIANTS):
        note(ax, f"{giants} giants", x[crowd:].max(), y[crowd:].max(), dx=10)
    slopes = {}
    for name, fit in FITS.items():
        line = fit(x, y)
        draw_line(ax, line, label=name, **LOOKS[name])
        slopes[f"Slope, {name}"] = num(float(line.slope), 1)
    ax.set(**STAR_AXES)
    picture.legend(loc="outside upper center", ncols=2)
    return picture, slopes
