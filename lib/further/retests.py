"""Studies that must estimate the error variance too, by reading some of their units twice."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from lib import montecarlo
from lib.further.rule import FittedRule
from lib.montecarlo import Array, Estimate, as_count, as_numbers
from lib.selection import (
    ESTIMATORS,
    Estimator,
    Performance,
    Population,
    draw_studies,
    exact_share,
    group_size,
    share_kept,
    simulate,
)
from lib.selection.populations import as_population
from lib.selection.studies import over_studies

METHODS: Mapping[str, Estimator] = {"rule": FittedRule(), **ESTIMATORS}


def error_variance(first: ArrayLike, second: ArrayLike) -> Array:
    """Half the mean squared change between two readings: a change holds two errors.

    >>> float(error_variance([1, 2, 3], [2, 1, 4]))
    0.5
    """
    changes = as_numbers(second, "second") - as_numbers(first, "first")
    return np.square(changes).mean(axis=-1) / 2


def retester(
    population: str | Population, n: int, retests: int, rng: np.random.Generator | None = None
) -> Callable[[Array], Array]:
    """A function from true scores to retests of each study's first few units, a random sample."""
    population = as_population(population)
    if as_count(retests, "retests", at_least=0) > n:
        raise ValueError(f"a study of {n} units cannot retest {retests} of them")
    again = rng or montecarlo.stream("retests", population.name, n, retests)
    return lambda scores: population.read(scores[:, :retests], again)


def simulate_retests(
    population: str | Population,
    estimators: Mapping[str, Estimator] = METHODS,
    *,
    retests: int,
    n: int = 1000,
    depth: float = 0.01,
    studies: int | None = None,
    rng: np.random.Generator | None = None,
) -> dict[str, Performance]:
    """How each estimator does when every study hands it that study's own error variance."""
    retest = retester(population, n, as_count(retests, "retests"), rng)

    def estimates(scores: Array, readings: Array) -> list[Array]:
        variance = error_variance(readings[:, :retests], retest(scores))
        return [share_kept(each, readings, depth, variance) for each in estimators.values()]

    shares = over_studies(estimates, draw_studies(population, n, studies, rng))
    truth = exact_share(population, depth)
    return {name: Performance(row, truth) for name, row in zip(estimators, shares, strict=True)}


def with_known_variance(
    population: str | Population, n: int = 1000, depth: float = 0.01
) -> dict[str, Performance]:
    """How each of the three methods does when it is told the error variance."""
    return simulate(population, METHODS, n=n, depth=depth, studies=studies_for(n, depth))


def studies_for(n: int, depth: float) -> int:
    """How many studies to simulate. Large groups are slow to correct, and get fewer."""
    return 1600 if group_size(n, depth) <= 10 else 400


def error_with(retests: int, known: Performance) -> Estimate:
    """A method's RMSE with so many retests, from its estimates when the variance is known.

    With normal errors, the estimated variance is the true one times a factor of mean 1 and
    variance 2 / retests. That factor multiplies the part of the lead which is given back.
    """
    miss, cost = _miss_and_cost(known)
    return montecarlo.rms(np.sqrt(miss + cost / as_count(retests, "retests")))


def break_even(known: Performance, rule: Performance) -> Estimate | None:
    """The number of retests at which a method's RMSE equals the rule's, on the same studies.

    Beyond it, whichever does better with the variance known is ahead. It is None when one of the
    two is ahead at every number.
    """
    extra_miss, extra_cost = np.subtract(_miss_and_cost(known), _miss_and_cost(rule))
    if extra_miss.mean() * extra_cost.mean() >= 0:
        return None
    return _ratio(extra_cost, -extra_miss)


def enough(known: Performance) -> Estimate:
    """The number of retests that leaves a method's RMSE a tenth above its least possible."""
    miss, cost = _miss_and_cost(known)
    return _ratio(cost, (1.1**2 - 1) * miss)


def _miss_and_cost(known: Performance) -> tuple[Array, Array]:
    """The two parts of each study's expected squared error: miss + cost / retests."""
    return np.square(known.shares - known.truth), 2 * np.square(1 - known.shares)


def _ratio(above: Array, below: Array) -> Estimate:
    """One mean over another from the same studies, with its error by the delta method."""
    ratio = float(above.mean() / below.mean())
    return Estimate(ratio, montecarlo.mean(above - ratio * below).se / abs(float(below.mean())))
