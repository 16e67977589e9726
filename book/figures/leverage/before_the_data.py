"""Davis's weights, Anscombe's quartet, and one point that the reader can move."""

import numpy as np

from book.figures.leverage.shared import CROWD, FAR, draw_line, with_and_without
from book.figures.marks import View
from lib.further.constructions import anscombe, even_errors
from lib.leverage import deleted_residuals, least_squares, leverage
from lib.montecarlo import Array
from lib.reports.digits import num
from lib.reports.plotting import INK, ORANGE, Picture, canvas


def weights(measured: Array, reported: Array) -> Picture:
    """Reported against measured weight, fitted with and without the far point."""
    picture, ax = canvas("A steep crowd of points, and one far to the right that flattens the fit.")
    with_and_without(ax, measured, reported, measured == measured.max(), "diamond")
    ax.legend(loc="upper left")
    ax.set(xlim=(30, 175), ylim=(35, 150))
    ax.set(xlabel="Measured weight, kg", ylabel="Reported weight, kg")
    return picture


def four_sets() -> Picture:
    """The four scatters, each with its least-squares line."""
    alt = "One line fits a cloud, an arch, a row with one stray, and a stack with one far point."
    picture, axes = canvas(alt, rows=2, columns=2, height=3.8, sharex=True, sharey=True)
    for ax, name in zip(axes.flat, ("I", "II", "III", "IV"), strict=True):
        x, y = anscombe(name)
        ax.scatter(x, y, **CROWD)
        if name in ("III", "IV"):
            ax.scatter(x[y.argmax()], y.max(), **FAR)
        draw_line(ax, least_squares(x, y), color=INK, linewidth=1.2)
        ax.set(title=name, xlim=(2, 21), ylim=(2, 14), xlabel="x", ylabel="y")
        ax.label_outer()
    return picture


def view(*, position: float, lift: float) -> View:
    """Ten fixed points, and an eleventh lifted above their line."""
    x = np.arange(1.0, 11)
    y = 2 + x / 4 + even_errors(10) / 2
    ten = least_squares(x, y)
    x, y = np.append(x, position), np.append(y, ten.intercept + ten.slope * position + lift)
    residual = least_squares(x, y).residuals[-1]
    picture, ax = canvas("The farther right the movable point, the closer the line follows it.")
    ax.set(xlim=(0, 45), ylim=(-5, 21), xlabel="x", ylabel="y")
    ax.plot([position, position], [y[-1] - residual, y[-1]], color=ORANGE)
    with_and_without(ax, x, y, np.arange(11) == 10, "diamond")
    ax.legend(loc="upper left")
    return picture, {
        "Leverage": num(leverage(x)[-1], 2),
        "Residual": num(residual, 1),
        "Deleted residual": num(deleted_residuals(x, y)[-1], 1),
    }
