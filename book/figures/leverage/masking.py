"""Far points that hide one another from Cook's distance."""

import numpy as np
from numpy.typing import NDArray

from book.figures.leverage.shared import STAR_AXES, draw_line, with_and_without
from book.figures.marks import GUIDE, View, note
from lib.leverage import cooks_distance, effective_points, least_squares, masking
from lib.montecarlo import Array
from lib.reports.digits import num
from lib.reports.plotting import BLUE, INK, ORANGE, Picture, canvas


def stars(heat: Array, light: Array, giant: NDArray[np.bool_]) -> Picture:
    """Light against temperature, fitted with and without the giants."""
    picture, ax = canvas("A steep band of stars, and four giants that tip the line downwards.")
    with_and_without(ax, heat, light, giant, "giants")
    note(ax, "giants", heat[giant].mean(), light[giant].mean(), dx=10)
    ax.set(**STAR_AXES)
    picture.legend(loc="outside upper center", ncols=2)
    return picture


def view(*, far_points: int, distance: float) -> View:
    """The line through all the points, and the line with one far point deleted."""
    x, y = masking(far_points, distance)
    line, cook = least_squares(x, y), cooks_distance(x, y)
    picture, ax = canvas(
        "A rising crowd of points, bad points far below it to the right, and a falling fitted "
        "line. Deleting a lone bad point swings the line round. Deleting one of several does not."
    )
    ax.plot(x[:-far_points], y[:-far_points], "o", color=BLUE, markersize=3)
    ax.plot(x[-1], y[-1], "D", color=ORANGE, markersize=8, markeredgecolor=INK, zorder=3)
    note(ax, f"× {far_points}", x[-1], y[-1], dx=-7, dy=-8)
    draw_line(ax, line, color=INK, linewidth=1.5, label="all points")
    draw_line(ax, least_squares(x[:-1], y[:-1]), **GUIDE, label="one deleted")
    ax.set(xlim=(-2, 18), ylim=(-18, 6), xticks=range(0, 16, 5), xlabel="x", ylabel="y")
    ax.legend(loc="lower left")
    return picture, {
        "Slope": num(float(line.slope), 2),
        "Cook’s distance, bad point": num(cook[-1], 2),
        "Largest among the good": num(cook[:-far_points].max(), 2),
        "Effective points": f"{num(float(effective_points(x)), 1)} of {x.size}",
    }
