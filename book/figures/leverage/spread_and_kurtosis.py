"""Humason's far nebula, and spread and concentration varied one at a time."""

import numpy as np
import pandas as pd

from book.figures.leverage.shared import COLOURS, named_points
from book.figures.marks import View
from lib.further.constructions import even_errors
from lib.leverage import (
    deviations,
    effective_points,
    even_design,
    population_r_squared,
    standard_error,
)
from lib.reports.digits import num
from lib.reports.plotting import PALE, Picture, canvas


def humason(nebulae: pd.DataFrame) -> Picture:
    """Hubble's diagram, with one far nebula added."""
    picture, ax = canvas("A huddle of 24 nebulae, and one far beyond them, close to the line.")
    named_points(ax, nebulae.distance, nebulae.velocity, {"NGC 7619": (-10, 4)})
    ax.set(xlim=(-0.3, 7.5), ylim=(-400, 4200))
    ax.set(xlabel="Distance, millions of parsecs", ylabel="Speed away from us, km/s")
    return picture


def view(*, family: str, spread: float) -> View:
    """A design of a hundred points, over the band that holds 95% of its fitted values."""
    d = deviations(even_design(family, 100))
    x, grid = spread * d / d.std(), np.linspace(-8, 13, 43)
    margin = 1.96 * np.hypot(1 / np.sqrt(x.size), grid * standard_error(x))
    picture, ax = canvas(
        "A hundred points over a band shaped like a bow tie. The band narrows as the spread "
        "grows, and keeps its width when the family changes."
    )
    ax.fill_between(grid, grid - margin, grid + margin, color=PALE)
    errors = even_errors(x.size)[::-1]  # or the farthest x would get the largest error
    ax.plot(x, x + errors, "o", color=COLOURS[family], markersize=3)
    ax.set(xlim=(-8, 13), ylim=(-12, 19), xticks=range(-5, 11, 5), xlabel="x", ylabel="y")
    return picture, {
        "Slope’s standard error": num(float(standard_error(x)), 2),
        "Long-run R²": num(float(population_r_squared(x)), 2),
        "Effective points": num(float(effective_points(x)), 1),
    }
