"""The growing spline: a log-density that may bend in more places as the readings multiply.

A natural cubic spline is a chain of cubics that meet smoothly at knots. Unlike a polynomial, it
can follow a tail without being dragged about by the middle, and it straightens out at its ends.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from lib.montecarlo import Array, as_count, as_positive
from lib.selection import LogSpline, Tweedie
from lib.selection.estimators import bin_counts, midpoints, poisson_regression

BINS = LogSpline.bins


@dataclass(frozen=True)
class GrowingSpline(Tweedie):
    """Tweedie's formula on a natural spline with evenly spaced knots, by Lindsey's method.

    ``padding`` extends the bins that far beyond the extreme readings, in the readings' units.
    """

    padding: float = 0.5

    def __post_init__(self) -> None:
        as_positive(self.padding, "padding")

    def _log_slope(self, readings: Array, at: Array) -> Array:
        counts, middle, half = bin_counts(readings, BINS, self.padding)
        basis = _basis(degrees_of_freedom(readings.shape[1]))
        # One imaginary reading, shared among the bins, stops the curve from plunging through a
        # long empty stretch and then rocketing up to meet a lone far reading.
        heights = poisson_regression(counts + 1 / BINS, basis(midpoints(BINS)))
        slopes = basis(((at - middle) / half).clip(-1, 1), nu=1)  # straight beyond the end knots
        return np.vecdot(slopes, heights[:, None]) / half


def degrees_of_freedom(n: int) -> int:
    """How many ways the curve can bend with ``n`` readings: :math:`1.5 n^{1/5}`, rounded.

    >>> [degrees_of_freedom(n) for n in (250, 1000, 4000, 16000)]
    [5, 6, 8, 10]
    """
    return round(1.5 * as_count(n, "n") ** 0.2)


def _basis(df: int) -> CubicSpline:
    """One natural spline for each knot on −1 to 1, with height 1 there and 0 at the others."""
    return CubicSpline(np.linspace(-1, 1, df + 1), np.eye(df + 1), bc_type="natural")
