"""What a population does with no sampling: densities, regressions and leads, by integration."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from lib.montecarlo import Array, as_fraction, as_numbers, scipy
from lib.selection.populations import Law, Population, as_population

# Gauss-Legendre panels: a tenth wide near zero, and widening so as to reach far into a power tail.
PANELS = np.sinh(np.arange(-140, 141) / 10)
NODES, WEIGHTS = np.polynomial.legendre.leggauss(10)
STEP = 1e-5  # of a central difference: its truncation and rounding errors are then both near 1e-10


def density(population: str | Population, x: ArrayLike) -> Array:
    r"""The density of readings, :math:`f(x) = \int g(\theta)\,\phi(x - \theta)\,d\theta`.

    Here :math:`g` is the density of true scores, and :math:`\phi` that of the error.

    Examples
    --------
    >>> print(density("normal", 0).round(4))
    0.3989
    """
    _, joint = _joint(as_population(population), x)
    return joint.sum(axis=-1)


def regression(population: str | Population, x: ArrayLike) -> Array:
    r"""The mean true score of those who read ``x``, by Bayes' theorem.

    .. math:: E[\theta \mid x] = \frac{\int \theta\, g(\theta)\,\phi(x - \theta)\,d\theta}{f(x)}

    Examples
    --------
    >>> regression("normal", [1, 2]).round(6)
    array([0.6, 1.2])
    """
    scores, joint = _joint(as_population(population), x)
    return joint @ scores / joint.sum(axis=-1)


def log_slope(population: str | Population, x: ArrayLike) -> Array:
    """The slope of the log-density of readings, :math:`f'(x) / f(x)`, by a central difference.

    Examples
    --------
    >>> log_slope("normal", [1, 2]).round(6)
    array([-1., -2.])
    """
    x = as_numbers(x, "x")
    return np.log(density(population, x + STEP) / density(population, x - STEP)) / (2 * STEP)


@lru_cache(maxsize=1024)
def cutoff(population: str | Population, depth: float) -> float:
    """The reading :math:`c` at which :math:`P(x > c)` equals ``depth``.

    Examples
    --------
    >>> round(cutoff("normal", 0.025), 2)
    1.96
    """
    population, depth = as_population(population), as_fraction(depth, "depth")

    def excess(cut: float) -> float:
        _, mass = _above(population.scores, population.error, cut)
        return float(mass.sum() - depth)

    bound = np.sqrt((population.scores.var() + population.error_variance) / min(depth, 1 - depth))
    return float(scipy.optimize.brentq(excess, -bound, bound))  # Chebyshev's bound brackets it


def lead(population: str | Population, depth: float) -> float:
    r"""The mean reading of the top fraction ``depth``, :math:`E[x \mid x > c]`.

    Examples
    --------
    >>> round(lead("t", 0.01), 2)
    3.19
    """
    return sum(_parts_of_lead(as_population(population), depth))


def exact_share(population: str | Population, depth: float) -> float:
    r"""The fraction of its lead that the top fraction ``depth`` keeps.

    .. math:: E[\theta \mid x > c] \,/\, E[x \mid x > c]

    Examples
    --------
    >>> round(exact_share("t", 0.01), 4)
    0.7842
    """
    score, error = _parts_of_lead(as_population(population), depth)
    return score / (score + error)


@lru_cache(maxsize=1024)
def _parts_of_lead(population: Population, depth: float) -> tuple[float, float]:
    """The top group's mean true score and its mean error."""
    cut = cutoff(population, depth)
    scores, score_mass = _above(population.scores, population.error, cut)
    errors, error_mass = _above(population.error, population.scores, cut)
    return float(scores @ score_mass / depth), float(errors @ error_mass / depth)


def _joint(population: Population, x: ArrayLike) -> tuple[Array, Array]:
    """True scores, and the joint density of each with each reading."""
    scores, mass = _discretise(population.scores)
    errors = as_numbers(x, "x")[..., None] - scores
    return scores, mass * population.error.pdf(errors)


def _above(law: Law, other: Law, cut: float) -> tuple[Array, Array]:
    """Values of one term, and the chance of each with the two terms' sum above the cut."""
    values, mass = _discretise(law, breakpoints=cut - np.array([0, *other.support()]))
    return values, mass * other.sf(cut - values)


def _discretise(law: Law, breakpoints: ArrayLike = ()) -> tuple[Array, Array]:
    """Points and masses for integrating over a law. No panel straddles a breakpoint."""
    edges = np.append(PANELS, breakpoints).clip(PANELS[0], PANELS[-1])
    points, widths = quadrature(np.unique(edges.clip(*law.support())))
    mass = widths * law.pdf(points)
    return points[mass > 0], mass[mass > 0]


def quadrature(edges: Array) -> tuple[Array, Array]:
    """Gauss-Legendre points between the edges, and the width that each stands for."""
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + NODES)).ravel(), (half * WEIGHTS).ravel()
