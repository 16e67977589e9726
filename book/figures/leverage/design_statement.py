"""The same mammals on different scales."""

import numpy as np
import pandas as pd
from scipy import special

from book.figures.leverage.shared import CROWD, FAR, draw_line
from book.figures.marks import GUIDE, View, note
from lib.datasets import load
from lib.leverage import deviations, effective_points, least_squares, leverage, threshold
from lib.reports.digits import num
from lib.reports.plotting import BLUE, INK, ORANGE, Picture, canvas

BODY = load("mammals", index="species").body
POWERS = {
    1: "weight",
    0.75: "power ¾",
    0.5: "square root",
    0.25: "fourth root",
    0: "logarithm",
    -0.25: "power −¼",
    -0.5: "power −½",
    -1: "reciprocal",
}


def view(*, power: float) -> View:
    """The body weights, raised to a power. Zero stands for the logarithm."""
    x = special.boxcox(BODY.to_numpy(), power)
    z, h, limit = deviations(x) / x.std(), leverage(x), threshold(x.size)
    picture, ax = canvas(
        "Each mammal's leverage against its transformed weight. The tall stems on the right "
        "shrink as the power falls towards the logarithm; beyond it, tall stems rise on the left."
    )
    for chosen, colour, marker in (h <= limit, BLUE, "."), (h > limit, ORANGE, "D"):
        ax.vlines(z[chosen], 0, h[chosen], color=colour, linewidth=1)
        ax.plot(z[chosen], h[chosen], marker, color=colour)
    ax.axhline(limit, **GUIDE)
    note(ax, "threshold", 0, limit, dx=0, dy=8)
    ax.set(xlim=(-8, 8), ylim=(0, 1), xticks=range(-6, 7, 3))
    ax.set(xlabel="Distance from the mean, in s.d.s (heavier →)", ylabel="Leverage")
    return picture, {
        "Effective points": f"{num(float(effective_points(x)), 1)} of {x.size}",
        "Largest leverage": num(h.max(), 2),
        "It belongs to": BODY.index[h.argmax()],
    }


def two_scales(mammals: pd.DataFrame) -> Picture:
    """Brain against body, as weighed and in logarithms, with the elephants marked."""
    alt = "In kilograms only two elephants stand clear. In logarithms all lie along one line."
    picture, (plain, logged) = canvas(alt, columns=2, height=2.7)
    elephant = mammals.index.str.contains("elephant")
    for ax, table in (plain, mammals), (logged, np.log10(mammals)):
        ax.scatter(table.body[~elephant], table.brain[~elephant], **CROWD | {"s": 12})
        ax.scatter(table.body[elephant], table.brain[elephant], **FAR | {"s": 35})
        draw_line(ax, least_squares(table.body, table.brain), color=INK, linewidth=1.2)
    plain.set(title="As weighed", xlabel="Body, kg", ylabel="Brain, g", xticks=[0, 3000, 6000])
    logged.set(title="Log scales", xlabel="Body, kg")
    logged.set_xticks([-1, 1, 3], ["0.1", "10", "1000"])
    logged.set_yticks([0, 1, 2, 3], ["1", "10", "100", "1000"])
    return picture
