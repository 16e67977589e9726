"""More on a least-squares line: its interval, its R², and what one point does to it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from lib.leverage import deleted_residuals, deviations, information, least_squares
from lib.leverage.geometry import ROUNDING, as_leverages
from lib.leverage.lines import as_pairs, residual_variance, residuals_and_total
from lib.montecarlo import Array, as_count, as_numbers


def interval_covers(x: ArrayLike, y: ArrayLike, slope: float) -> NDArray[np.bool_]:
    """Whether the textbook 95% confidence interval for the slope includes this value."""
    line = least_squares(x, y)
    freedom = line.residuals.shape[-1] - 2
    error = np.sqrt(np.square(line.residuals).sum(axis=-1) / freedom / information(x))
    return np.abs(line.slope - slope) <= special.stdtrit(freedom, 0.975) * error


def r_squared(x: ArrayLike, y: ArrayLike) -> Array:
    """The fraction of the variance of y that the least-squares line accounts for."""
    x, y = as_pairs(x, y)
    if not np.ptp(y, axis=-1).all():
        raise ValueError("y is constant, so it has no variance to account for")
    return 1 - least_squares(x, y).residuals.var(axis=-1) / y.var(axis=-1)


def deleted_t(x: ArrayLike, y: ArrayLike) -> Array:
    """Each deleted residual over its standard error. On a true line it follows t on n − 3 d.f.

    It is infinite where the other points lie exactly on a line, and NaN if all of them do.
    """
    e, total = residuals_and_total(x, y)
    freedom = as_count(e.shape[-1], "the number of points", at_least=4) - 3
    others = total - e**2 / residual_variance(x)
    others = np.where(others < ROUNDING * total, 0, others)
    with np.errstate(divide="ignore"):
        return e / np.sqrt(residual_variance(x) * others / freedom)


def slope_shifts(x: ArrayLike, y: ArrayLike) -> Array:
    """The slope with each point, less the slope without it."""
    return deviations(x) * deleted_residuals(x, y) / information(x)[..., None]


def detection_chance(h: ArrayLike, n: int, blunder: float) -> Array:
    """The power of a 5% test of one deleted residual, at a point of leverage h named in advance.

    ``blunder`` is the mistake in that point's outcome, in error standard deviations.
    """
    freedom = as_count(n, "n", at_least=4) - 3
    signal = as_numbers(blunder, "blunder") ** 2 * (1 - as_leverages(h, lowest=0))
    return 1 - special.ncfdtr(1, freedom, signal, special.fdtri(1, freedom, 0.95))
