"""What the two estimators would give with no sampling noise, which leaves their built-in bias."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.interpolate import CubicSpline
from scipy.special import ndtr, ndtri

from lib.montecarlo import Array, as_count, as_numbers, as_positive
from lib.selection import Kernel, LogSpline, Population, exact
from lib.selection.estimators import midpoints
from lib.selection.populations import as_population

FARTHEST = 100  # above the cut-off, in standard deviations of a reading, that an average looks
NEGLIGIBLE = 1e-15  # a weight below this is dropped, before the density rounds to zero
EXACT_QUANTILES = 41  # each takes a search for a root, so the others are interpolated


def bandwidth(population: str | Population, n: int, factor: float = Kernel.factor) -> float:
    """Silverman's bandwidth for ``n`` readings, from the population's own s.d. and quartiles."""
    population = as_population(population)
    sd = np.sqrt(population.scores.var() + population.error_variance)
    iqr = exact.cutoff(population, 0.25) - exact.cutoff(population, 0.75)
    return float(Kernel(factor).silverman(sd, iqr, as_count(n, "n")))


def smoothed_slope(population: str | Population, width: float, x: ArrayLike) -> Array:
    """The log-slope of the exact density once a kernel has smoothed it. Errors must be normal.

    Smoothing with a normal bump is the same as adding its variance to the error's.
    """
    population = as_population(population)
    variance = population.error_variance + as_positive(width, "the bandwidth") ** 2
    return exact.log_slope(replace(population, error=stats.norm(scale=variance**0.5)), x)


def smoothed_share(population: str | Population, width: float, depth: float = 0.01) -> float:
    """The top group's fraction kept, by Tweedie's formula on the smoothed exact density."""
    x, weights = top_group(population, depth)
    slope = weights @ smoothed_slope(population, width, x)
    variance = as_population(population).error_variance
    return float(1 + variance * slope / exact.lead(population, depth))


def polynomial_slope(
    population: str | Population, half_width: float, x: ArrayLike, degree: int = LogSpline.degree
) -> Array:
    """The log-spline's slope when bins out to ± ``half_width`` hold their expected counts."""
    spline, half = LogSpline(degree), np.array([[as_positive(half_width, "half_width")]])
    density = exact.density(population, half * midpoints(spline.bins))
    counts = 1e4 * density / density.sum()  # the slope is the same whatever the total
    return spline.slope_from_counts(counts, 0 * half, half, as_numbers(x, "x"))[0]


def top_group(population: str | Population, depth: float) -> tuple[Array, Array]:
    """Readings and weights that stand in for the top fraction ``depth`` in an average."""
    panels = exact.PANELS[(exact.PANELS >= 0) & (exact.PANELS < FARTHEST)]
    x, widths = exact.quadrature(exact.cutoff(population, depth) + panels)
    weights = widths * exact.density(population, x) / depth
    return x[weights > NEGLIGIBLE], weights[weights > NEGLIGIBLE]


def even_readings(population: str | Population, n: int) -> Array:
    """An ideal sample with no luck in it: ``n`` evenly spaced quantiles of the readings."""
    levels = (np.arange(as_count(n, "n", at_least=2)) + 0.5) / n
    known = np.linspace(ndtri(levels[0]), ndtri(levels[-1]), EXACT_QUANTILES)
    quantiles = [exact.cutoff(population, ndtr(-z)) for z in known]
    return CubicSpline(known, quantiles)(ndtri(levels))
