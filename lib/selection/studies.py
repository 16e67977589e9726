"""Simulated studies: draw readings, select the top group, and score each estimator on it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lib import montecarlo
from lib.montecarlo import Array, Estimate, as_count, as_numbers, batches, group_size, scipy, stream
from lib.selection.estimators import (
    FEWEST_READINGS,
    KERNEL_CUTOFF,
    Estimator,
    Kernel,
    LogSpline,
    as_studies,
)
from lib.selection.exact import exact_share
from lib.selection.populations import ERROR_VARIANCE, RELIABILITY, Population, as_population

ESTIMATORS: Mapping[str, Estimator] = {"kernel": Kernel(), "log-spline": LogSpline()}


def top(readings: Array, depth: float) -> Array:
    """Each study's highest readings, :func:`~lib.montecarlo.group_size` of them, in rising order.

    Examples
    --------
    >>> top(np.array([5, 9, 1, 7]), depth=0.5)
    array([7, 9])
    """
    size = group_size(readings.shape[-1], depth)
    return np.sort(np.partition(readings, -size)[..., -size:])


def share_kept(
    estimator: Estimator,
    readings: ArrayLike,
    depth: float = 0.01,
    error_variance: ArrayLike = ERROR_VARIANCE,
) -> Array:
    r"""Each study's estimated fraction kept, :math:`\sum \hat\theta_i / \sum x_i` over its top.

    Examples
    --------
    >>> print(share_kept(Kernel(), np.linspace(-2, 2, 99), depth=0.1).round(2))
    0.72
    """
    rows = as_studies(readings)
    group = top(rows, depth)
    shares = estimator.correct(rows, group, error_variance).mean(axis=1) / group.mean(axis=1)
    return shares if np.ndim(readings) == 2 else shares[0]


def corrected_top(
    estimator: Estimator, readings: Array, size: int, error_variance: ArrayLike, knots: int
) -> Array:
    """Each study's ``size`` highest readings, corrected, from the highest down.

    Running sums of these give the fraction kept at every depth, for about the cost of one. To
    save time, only the highest ``knots`` are corrected in full, and as many again at ever wider
    ranks. The rest are interpolated.
    """
    thinned = np.geomspace(knots, size, knots + 1).round().astype(int)
    ranks = np.unique(np.r_[1:knots, thinned].clip(max=size))[::-1]
    group = np.sort(readings)[:, -size:]
    places = group[:, -ranks]
    corrected = estimator.correct(readings, places, error_variance)
    return np.array(list(map(np.interp, group, places, corrected)))[:, ::-1]


def draw_studies(
    population: str | Population, n: int, studies: int | None = None, rng: Generator | None = None
) -> Iterator[tuple[Array, Array]]:
    """Batches of true scores and readings, with one row for each study.

    Parameters
    ----------
    population : str or Population
        Where the true scores come from.
    n : int
        The readings in each study.
    studies : int, optional
        By default four times the essay's number: 1,600, or 400 when ``n`` is over 4,000.
    rng : numpy.random.Generator, optional
        By default the draws depend on nothing but the population's name and ``n``.

    Examples
    --------
    >>> [readings.shape for _, readings in draw_studies("t", n=1000, studies=600)]
    [(500, 1000), (100, 1000)]
    """
    population, n = as_population(population), as_count(n, "n", at_least=FEWEST_READINGS)
    if studies is None:
        studies = 1600 if n <= 4000 else 400
    rng = rng or stream("studies", population.name, n)
    sizes = batches(as_count(studies, "studies", at_least=2), n)
    return (population.draw((size, n), rng) for size in sizes)


def over_studies(
    statistics: Callable[[Array, Array], list[Array]], drawn: Iterator[tuple[Array, Array]]
) -> Array:
    """Apply ``statistics(scores, readings)`` to each batch, and join them study by study."""
    return np.hstack([statistics(scores, readings) for scores, readings in drawn])


@dataclass(frozen=True, eq=False)
class Performance:
    """One estimator's fractions kept in many studies (``shares``), and the exact one (``truth``).

    Examples
    --------
    >>> Performance(np.array([0.7, 0.8, 0.9]), truth=0.78).bias
    0.02 ± 0.06
    """

    shares: Array
    truth: float

    @property
    def mean(self) -> Estimate:
        """The average estimate."""
        return montecarlo.mean(self.shares)

    @property
    def bias(self) -> Estimate:
        """How far the average estimate lies above the truth."""
        return self.mean - self.truth

    @property
    def spread(self) -> Estimate:
        """The standard deviation from study to study."""
        return montecarlo.spread(self.shares)

    @property
    def error(self) -> Estimate:
        """The RMSE, which is the root mean square distance from the truth."""
        return montecarlo.rms(self.shares - self.truth)

    @property
    def rule_error(self) -> float:
        """The correlation rule's miss, which is the same in every study."""
        return abs(RELIABILITY - self.truth)

    @property
    def win_rate(self) -> Estimate:
        """The proportion of studies in which the estimate is nearer the truth than the rule."""
        return montecarlo.mean(abs(self.shares - self.truth) < self.rule_error)


def simulate(
    population: str | Population,
    estimators: Mapping[str, Estimator] = ESTIMATORS,
    *,
    n: int = 1000,
    depth: float = 0.01,
    studies: int | None = None,
    rng: Generator | None = None,
) -> dict[str, Performance]:
    """Each estimator's :class:`Performance` on the studies of :func:`draw_studies`.

    Examples
    --------
    >>> simulate("t", n=1000, studies=50)["kernel"].win_rate.value > 0.5
    True
    """
    run = _cached_simulation if rng is None else _cached_simulation.__wrapped__
    results = run(as_population(population), tuple(estimators.values()), n, depth, studies, rng)
    return dict(zip(estimators, results, strict=True))


@lru_cache(maxsize=256)
def _cached_simulation(
    population: Population,
    estimators: tuple[Estimator, ...],
    n: int,
    depth: float,
    studies: int | None,
    rng: Generator | None,
) -> list[Performance]:
    def estimates(scores: Array, readings: Array) -> list[Array]:
        return [share_kept(each, readings, depth, population.error_variance) for each in estimators]

    shares = over_studies(estimates, draw_studies(population, n, studies, rng))
    shares.flags.writeable = False  # every caller sees the same array
    return [Performance(row, exact_share(population, depth)) for row in shares]


def typical_error(population: str | Population, estimator: Estimator, *, n: int) -> Estimate:
    """The RMSE for the top 1% that a run of 400 studies typically finds: the median of 25 runs.

    In small studies the log-spline is now and then wrong by many times the whole lead, and one
    such study can swamp a mean square over thousands.

    Examples
    --------
    >>> round(typical_error("t", LogSpline(), n=250).value, 1)
    0.3
    """
    (result,) = simulate(population, {"": estimator}, n=n, studies=25 * 400).values()
    runs = (result.shares - result.truth).reshape(25, 400)
    return montecarlo.median([montecarlo.rms(errors).value for errors in runs])


def follow_up(
    population: str | Population,
    *,
    n: int = 1000,
    depth: float = 0.01,
    studies: int | None = None,
    rng: Generator | None = None,
) -> Array:
    """Read each study's top group again: its mean first reading, true score and second reading.

    Examples
    --------
    >>> first, true, second = follow_up("normal")
    >>> print((second / first).mean().round(1))
    0.6
    """
    population, size = as_population(population), group_size(n, depth)
    again = rng or stream("follow-up", population.name, n)

    def group_means(scores: Array, readings: Array) -> list[Array]:
        chosen = readings.argpartition(-size)[:, -size:]
        first, true = (np.take_along_axis(each, chosen, axis=1) for each in (readings, scores))
        return [each.mean(axis=1) for each in (first, true, population.read(true, again))]

    return over_studies(group_means, draw_studies(population, n, studies, rng))


def logspline_slopes(
    n: int, at: ArrayLike, samples: int = 4000, rng: Generator | None = None
) -> Array:
    """The log-spline's slopes in large normal samples, a row for each, from bin counts alone.

    This is exact: draw the largest reading, then the smallest, then multinomial counts between.

    Examples
    --------
    >>> logspline_slopes(200_000, at=[1, 2], samples=50).mean(axis=0).round(1)
    array([-1., -2.])
    """
    n, spline = as_count(n, "n", at_least=FEWEST_READINGS), LogSpline()
    rng = rng or stream("large log-spline", n)
    largest = rng.random((as_count(samples, "samples"), 1)) ** (1 / n)
    smallest = largest * (1 - rng.random((samples, 1)) ** (1 / (n - 1)))
    low, high = scipy.special.ndtri(smallest), scipy.special.ndtri(largest)
    chances = np.diff(scipy.special.ndtr(low + (high - low) * np.linspace(0, 1, spline.bins + 1)))
    counts = rng.multinomial(n - 2, chances / chances.sum(axis=1, keepdims=True)).astype(float)
    counts[:, [0, -1]] += 1
    middle, half = (low + high) / 2, (high - low) / 2
    return spline.slope_from_counts(counts, middle, half, as_numbers(at, "at"))


def kernel_slopes(
    n: int, at: ArrayLike, samples: int = 4000, rng: Generator | None = None
) -> Array:
    """The kernel's slopes in large normal samples, a row for each, from multinomial counts.

    Readings are rounded to an eighth of the bandwidth, and the bandwidth is the population's.
    At 200,000 readings, neither shortcut changes the slopes' s.d. by as much as 1%.

    Examples
    --------
    >>> kernel_slopes(200_000, at=[1, 2]).mean(axis=0).round(1)
    array([-1., -2.])
    """
    at, rng = as_numbers(at, "at"), rng or stream("large kernel", n)
    iqr = 2 * scipy.special.ndtri(0.75)
    width = float(Kernel().silverman(sd=1, iqr=iqr, n=as_count(n, "n")))
    margin = KERNEL_CUTOFF * width
    edges = np.arange(at.min() - margin, at.max() + margin, width / 8)
    chances = np.diff(scipy.special.ndtr(edges))
    offsets = (edges[1:, None] + edges[:-1, None]) / 2 - at
    weights = np.exp(-0.5 * (offsets / width) ** 2)
    slopes = []
    for size in batches(samples, len(edges)):
        counts = rng.multinomial(n, [*chances, 1 - chances.sum()], size)[:, :-1].astype(float)
        slopes.append(counts @ (weights * offsets) / (counts @ weights) / width**2)
    return np.vstack(slopes)
