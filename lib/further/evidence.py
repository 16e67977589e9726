"""Tests of claims about selection: whether a population is normal, and which estimator wins."""

import math
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from scipy import stats

from lib.montecarlo import Array, Estimate, mean, quantile, rate_above, stream
from lib.selection import (
    ESTIMATORS,
    Performance,
    Population,
    draw_studies,
    exact_share,
    group_size,
    simulate,
)
from lib.selection.populations import as_population
from lib.selection.studies import corrected_top

LEVEL = 0.05  # the rate of false alarms that each test of normality is allowed
MARGIN = 2.8  # standard errors: a true gap this wide is measured as over 2 in four runs out of five
KNOTS = 20  # simulate_depths corrects this many top readings in full, and as many of the rest


@cache
def shapiro_rate(population: str | Population, n: int, studies: int = 400) -> Estimate:
    """The proportion of studies whose readings the Shapiro–Wilk test rejects at the 5% level."""
    population = as_population(population)
    drawn = draw_studies(population, n, studies, stream("normality", population.name, n))
    return mean(np.hstack([stats.shapiro(x, axis=1).pvalue < LEVEL for _, x in drawn]))


def share_test(estimator: str, n: int) -> tuple[Estimate, Estimate]:
    """The top 1%'s estimated fraction kept as a test of normality: its 5% threshold, and its power.

    The power is against the t population, and its error includes the threshold's.
    """
    normal, heavy = (simulate(name, n=n)[estimator].shares for name in ("normal", "t"))
    threshold = quantile(normal, 1 - LEVEL)
    return threshold, rate_above(heavy, threshold)


def paired_gap(one: Performance, other: Performance) -> Estimate:
    """How far one mean squared error lies above another, when both come from the same studies."""
    return mean((one.shares - one.truth) ** 2 - (other.shares - other.truth) ** 2)


def studies_needed(one: Performance, other: Performance, *, paired: bool) -> Estimate:
    """How many studies of each method would tell these two apart, in four runs out of five."""
    gap = paired_gap(one, other)
    apart = math.hypot(*(mean((each.shares - each.truth) ** 2).se for each in (one, other)))
    needed = one.shares.size * (MARGIN * (gap.se if paired else apart) / gap.value) ** 2
    return Estimate(needed, needed * 2 * gap.se / abs(gap.value))


def rerun(
    one: Performance,
    other: Performance,
    studies: int,
    *,
    paired: bool,
    runs: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Each run's gap in mean squared error, and its standard error, from resampled studies."""
    first, second = rng.integers(one.shares.size, size=(2, runs, studies))
    gaps = (one.shares[first] - one.truth) ** 2
    gaps -= (other.shares[first if paired else second] - other.truth) ** 2
    return gaps.mean(axis=1), gaps.std(axis=1, ddof=1) / np.sqrt(studies)


def least_error(results: Mapping[str, Performance]) -> str:
    """Which of the rule and two estimators has the least RMSE, by two standard errors or more.

    It is "either" if both estimators clearly beat the rule but neither clearly beats the other,
    and "close" if no clear verdict can be given.
    """
    first = next(iter(results.values()))
    rule = Performance(np.full_like(first.shares, first.truth + first.rule_error), first.truth)
    methods = {**results, "rule": rule}
    best, second, third = sorted(methods, key=lambda name: methods[name].error.value)

    def beats(one: str, other: str) -> bool:
        gap = paired_gap(methods[other], methods[one])
        return gap.value > 2 * gap.se

    if beats(best, second):
        return best
    return "either" if third == "rule" and beats(second, third) else "close"


def simulate_depths(
    population: str | Population, n: int, depths: Sequence[float], studies: int = 200
) -> dict[float, dict[str, Performance]]:
    """What ``simulate`` gives at each depth, for about the cost of one.

    Each study is corrected at its highest readings, and at a thinning sample of the rest. The
    other corrections are interpolated, and running sums then give every depth's fraction kept.
    """
    population, sizes = as_population(population), np.array([group_size(n, d) for d in depths])
    shares: dict[str, list[Array]] = {name: [] for name in ESTIMATORS}
    for _, readings in draw_studies(population, n, studies):
        leads = np.sort(readings)[:, ::-1].cumsum(axis=1)[:, sizes - 1]
        for name, estimator in ESTIMATORS.items():
            corrected = corrected_top(
                estimator, readings, sizes.max(), population.error_variance, KNOTS
            )
            shares[name].append(corrected.cumsum(axis=1)[:, sizes - 1] / leads)
    columns = {name: np.vstack(each).T for name, each in shares.items()}
    return {
        depth: {
            name: Performance(columns[name][k], exact_share(population, depth)) for name in shares
        }
        for k, depth in enumerate(depths)
    }
