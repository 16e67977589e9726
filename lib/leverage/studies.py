"""Many designs from one family, and what is typical of them."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from lib.leverage.covariates import Family, as_family
from lib.leverage.geometry import deletion_chance, effective_points, leverage
from lib.montecarlo import Array, Estimate, as_count, batches, mean, rate_above, stream

REPLICATES = 20_000  # five times the essay's, so that our error is under half of its error


@dataclass(frozen=True)
class Designs:
    """The effective points and the largest leverage of many simulated designs of ``n`` points."""

    n: int
    effective_points: Array
    largest_leverage: Array

    @property
    def largest_share(self) -> Array:
        """The farthest point's share of the information, in each design."""
        return self.largest_leverage - 1 / self.n

    def above(self, level: float | Estimate) -> Estimate:
        """The proportion of designs whose largest leverage exceeds a level, simulated or exact."""
        return rate_above(self.largest_leverage, level)

    def deletion_rate(self) -> Estimate:
        """The average :func:`deletion_chance` of the farthest point. No outcome need be drawn."""
        return mean(deletion_chance(self.largest_leverage, self.n))


def draw(family: str | Family, n: int, replicates: int, rng: Generator | None = None) -> Array:
    """A stack of designs, one in each row.

    Parameters
    ----------
    family : str or Family
        Where the x values come from.
    n, replicates : int
        The points in a design, and the number of designs.
    rng : numpy.random.Generator, optional
        By default the draws depend on nothing but the family and ``n``.

    Examples
    --------
    >>> draw("lognormal", n=100, replicates=5).shape
    (5, 100)
    """
    shape = as_count(replicates, "replicates"), as_count(n, "n", at_least=3)
    return as_family(family).draw(_generator(family, n, rng), shape)


def draw_studies(
    family: str | Family, n: int, replicates: int, rng: Generator | None = None
) -> tuple[Array, Array]:
    r"""The designs of :func:`draw`, with outcomes :math:`y = x + \varepsilon`, errors N(0, 1).

    Examples
    --------
    >>> x, y = draw_studies("uniform", n=100, replicates=500)
    >>> print((y - x).std().round(1))
    1.0
    """
    rng = _generator(family, n, rng)
    (errors,) = rng.spawn(1)  # a stream of their own, so that the designs are those of ``draw``
    x = draw(family, n, replicates, rng)
    return x, x + errors.standard_normal(x.shape)


def simulate(
    family: str | Family, n: int, replicates: int = REPLICATES, rng: Generator | None = None
) -> Designs:
    """Summarise the designs that :func:`draw` would give, without holding them all in memory.

    Examples
    --------
    >>> simulate("two_group", n=8, replicates=3).effective_points
    array([8., 8., 8.])
    """
    n, rng = as_count(n, "n", at_least=3), _generator(family, n, rng)
    counts, largest = [], []
    for size in batches(replicates, n):
        x = draw(family, n, size, rng)
        counts.append(effective_points(x))
        largest.append(leverage(x).max(axis=-1))
    return Designs(n, np.concatenate(counts), np.concatenate(largest))


def _generator(family: str | Family, n: int, rng: Generator | None) -> Generator:
    return rng or stream("designs", as_family(family).label, n)
