"""Each likelihood against the law that it stands for."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

from lib.reports.selection.counts import counted
from lib.reports.selection.limits import limits
from lib.reports.selection.measured import stated
from lib.reports.selection.model import blurred
from lib.reports.selection.retests import retested

NONE = np.full(200, np.nan)


def table(data, at, widths=1e-9, **learnt):
    """The log-likelihood by unit and node."""
    return blurred(data.map(lambda column: column[:, None]), np.array(at), widths, learnt)


def shape_of(log):
    return log - log[:, :1]


def test_an_sd_in_proportion_to_the_reading_gives_a_gamma_likelihood():
    x, at = np.geomspace(5, 50, 200), [10, 14, 25]
    data = stated(x, x / 5, None)
    exact = stats.gamma.logpdf(x[:, None], 25, scale=np.divide(at, 25))
    near = (x > 8) & (x < 30)
    assert shape_of(table(data, at))[near] == pytest.approx(shape_of(exact)[near], 0.04, 0.1)


def test_estimated_sds_are_moderated_as_their_own_prior_would_have_it():
    rng = np.random.default_rng(0)
    variance = 6 / rng.chisquare(6, 20_000) * rng.chisquare(3, 20_000) / 3
    x = rng.normal(size=20_000)
    data = stated(x, np.sqrt(variance), np.full(x.size, 3.0))
    exact = stats.t.logpdf(x[:, None], 9, [0, 4], np.sqrt((6 + 3 * variance) / 9)[:, None])
    assert data.df == pytest.approx(9, abs=0.6)
    assert np.mean(abs(shape_of(table(data, [0, 4])) - shape_of(exact))[:, 1]) < 0.05


def test_a_node_wider_than_a_counts_error_gives_the_average_over_it():
    events, at, widths = np.arange(900, 1100.0), np.log([950, 1100]), np.array([0.05, 0.15])
    data = counted(events, np.ones(200), False, NONE)
    rates = np.exp(stats.norm.ppf((np.arange(2000)[:, None] + 0.5) / 2000, at, widths))
    exact = np.log(stats.poisson.pmf(events[:, None, None], rates).mean(axis=1))
    assert shape_of(table(data, at, widths)) == pytest.approx(shape_of(exact), abs=0.1)


@pytest.mark.parametrize("binomial", [True, False])
def test_retested_counts_are_beta_binomial_or_negative_binomial(binomial):
    first, second = np.random.default_rng(0).integers(0, 30, (2, 200))
    data = counted(first / 40, np.full(200, 40.0), binomial, second / 40)
    rate = np.array([0.1, 0.3, 0.6])
    law = stats.nbinom(25, 25 / (25 + 40 * rate))
    if binomial:
        law = stats.betabinom(40, 25 / (1 - rate), 25 / rate)
    exact = law.logpmf(first[:, None]) + law.logpmf(second[:, None])
    at = special.logit(rate) if binomial else np.log(rate)
    found = table(data, at, stray=np.log(0.2), drift=0)
    assert shape_of(found) == pytest.approx(shape_of(exact))


LEARNT = {"size": 0.2, "slope": 0.3, "bend": -0.1, "odds": -2, "width": 1, "lean": 1, "drift": 0.5}


@pytest.mark.parametrize("true", [-1, 0, 2])
def test_a_learnt_error_is_a_law_with_mean_zero_and_the_variance_that_it_reports(true):
    first, second = np.random.default_rng(0).normal(size=(2, 200))
    data = retested(stated(first, np.ones(200), None), second, size_is_stated=False)
    error = np.sinh(np.linspace(-6, 6, 4001))
    one = replace(data.map(lambda column: np.full(error.size, column[0])), x=true + error)
    alone = replace(one, paired=0 * error)
    mass = np.exp(table(alone, [true], **LEARNT)[:, 0]) * np.gradient(error)
    assert (mass.sum(), mass @ error) == pytest.approx((1, 0), abs=0.002)
    assert mass @ error**2 == pytest.approx(data.error_variance(true, LEARNT)[0], rel=0.08)


def test_a_reading_at_a_ceiling_has_the_chance_of_reaching_it():
    x, at = np.minimum(np.rint(np.linspace(80, 104, 200)), 100), np.array([90.0, 100, 110])
    data = stated(x, np.full(200, 5.0), None)
    assert table(data, at)[-1] == pytest.approx(stats.norm.logsf(99.5, at, 5))
    readings = np.minimum(stats.norm.ppf((np.arange(9999)[:, None] + 0.5) / 9999, at, 5), 100)
    scores = data.map(lambda column: column[:1]).true_score(at, {})
    assert scores == pytest.approx(readings.mean(axis=0), abs=0.01)


def test_a_limit_gains_its_weight_by_degrees():
    x = np.linspace(0, 1, 100)
    weights = [
        sum(k.weight for k in limits(np.append(x, [1] * n), 0.1, np.ones_like)) for n in range(15)
    ]
    assert weights[:2] == [0, 0] and weights[-1] == 1 and np.diff(weights).max() < 0.13
