"""Yohai's MM line: as robust as the trimmed line, and nearly as precise as least squares.

Stacks of data sets run along the last axis.
"""

import numpy as np
from numpy.typing import ArrayLike

from lib.leverage import Line, least_trimmed_squares
from lib.leverage.geometry import ROUNDING
from lib.leverage.lines import as_pairs, weighted_line
from lib.leverage.robust import MAX_ITERATIONS
from lib.montecarlo import Array

SCALE_CUTOFF = 1.54764  # makes the scale of normal errors their standard deviation
WEIGHT_CUTOFF = 4.685061  # in scales; costs 5% of the efficiency when the errors are normal
HALVINGS = 45  # of the range of the scale's logarithm, which leaves twelve digits
TOLERANCE = 1e-7  # on the change in any point's weight from one step to the next
TINY = 1e-100  # keeps the scale of an outcome that is all zeros above zero


def mm(x: ArrayLike, y: ArrayLike, start: Line | None = None) -> Line:
    r"""From a robust start, refit with Tukey's bisquare weights until the line settles.

    ``start`` is a line fitted to the same data, by default the trimmed line. Its residuals fix
    the scale :math:`s`. A point's weight is :math:`(1 - u^2)^2`, or zero if :math:`|u| > 1`,
    where :math:`u = e / (4.685\, s)`.

    Examples
    --------
    >>> print(mm([0, 1, 2, 3, 4, 5, 60], [0, 1.1, 1.9, 3.1, 3.9, 5, 6]).slope.round(1))
    1.0
    """
    x, y = as_pairs(x, y)
    residuals = (start or least_trimmed_squares(x, y)).residuals
    if residuals.shape != y.shape:
        raise ValueError("the start was fitted to data of another shape")
    floor = ROUNDING * np.ptp(y, axis=-1, keepdims=True) + ROUNDING * np.abs(y[..., :1]) + TINY
    cutoff = WEIGHT_CUTOFF * _scale(residuals, floor)  # the floor is for points exactly on a line
    weights = _closeness(residuals, cutoff) ** 2
    for _ in range(MAX_ITERATIONS):
        line = weighted_line(x, y, weights)
        weights = _closeness(line.residuals, cutoff) ** 2
        if np.abs(weights - line.weights).max() < TOLERANCE:
            return line
    raise ValueError(f"the MM line did not settle in {MAX_ITERATIONS:,} steps")


def _closeness(residuals: Array, cutoff: Array) -> Array:
    return np.maximum(1 - np.square(residuals / cutoff), 0)


def _scale(residuals: Array, floor: Array) -> Array:
    """The M-scale: the bisquare losses, each between 0 and 1, add up to half of n − 2."""
    low, high = floor, floor + 10 * np.abs(residuals).max(axis=-1, keepdims=True)
    for _ in range(HALVINGS):
        scale = np.sqrt(low * high)
        close = _closeness(residuals, SCALE_CUTOFF * scale)
        loss = (1 - close * close * close).sum(axis=-1, keepdims=True)
        too_small = loss > (residuals.shape[-1] - 2) / 2
        low, high = np.where(too_small, scale, low), np.where(too_small, high, scale)
    return high
