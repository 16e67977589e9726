"""The default interval: its formula against refits, and its coverage from both sides."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from benchmarks.design_coverage import clusters, covariate, coverage, panel, treated
from lib import design_report


def slope(x, y, **options):
    return design_report({"x": x}, y, overturn=False, **options).to_dict()["coefficients"]["x"]


def margin(c):
    return np.ptp(c["interval"]) / 2


def test_by_rows_the_jackknife_is_hc3_scaled_by_the_mean_leverage():
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=31)
    y = x * rng.normal(size=31)
    peer, ours = sm.OLS(y, sm.add_constant(x)).fit(), slope(x, y)
    scale = np.sqrt(1 - np.mean(peer.get_influence().hat_matrix_diag))
    assert ours["interval_se"] == pytest.approx(scale * peer.HC3_se[1])
    assert margin(ours) == pytest.approx(stats.t.ppf(0.975, ours["df"]) * ours["interval_se"])


def test_the_interval_is_never_narrower_than_the_sandwich():
    x, y = np.random.default_rng(0).normal(size=(2, 110))
    group = np.maximum(np.arange(110) // 2, 14)  # most rows are in pairs, which say little of x
    ours = slope(x * np.where(group == 14, 1, 0.01), y, absorb=group, cluster=False)
    assert ours["interval_se"] == ours["robust_se"]


def test_by_clusters_the_jackknife_is_that_of_refits():
    rng, cluster = np.random.default_rng(0), np.repeat(range(20), [300] + [10] * 19)
    x, y = 1.0 * (cluster < 5), rng.normal(size=490) + 3 * (cluster == 0)
    ours = slope(x, y, cluster=cluster)
    left = np.array([np.polyfit(x[cluster != k], y[cluster != k], 1)[0] for k in range(20)])
    scale = 1 - 2 / 20  # a cluster's leverage is its part of its arm, so each arm's add up to one
    assert ours["interval_se"] ** 2 == pytest.approx(scale * sum((left - ours["estimate"]) ** 2))


def test_equal_clusters_give_the_t_test_of_their_means():
    y, cluster = np.random.default_rng(0).normal(size=(10, 6)), np.arange(60) // 6
    expected = stats.ttest_ind(y[:5].mean(axis=1), y[5:].mean(axis=1)).confidence_interval()
    assert_allclose(slope(cluster < 5, y.ravel(), cluster=cluster)["interval"], expected)


@pytest.mark.parametrize("rows", [1, 3])
def test_two_way_clusters_add_two_variances_and_take_off_the_cells(rows):
    rng = np.random.default_rng(0)
    a, b = np.divmod(np.arange(120).repeat(rows), 10)
    x, y = (rng.normal(size=12)[a] + rng.normal(size=10)[b] + rng.normal(size=a.size) for _ in "xy")
    first, second, cells = (slope(x, y, cluster=each) for each in (a, b, 10 * a + b))
    both = slope(x, y, cluster=[a, b])
    expected = first["robust_se"] ** 2 + second["robust_se"] ** 2 - cells["robust_se"] ** 2
    assert both["robust_se"] ** 2 == pytest.approx(expected)
    assert both["df"] == min(first["df"], second["df"])
    assert margin(both) > max(margin(first), margin(second))
    assert both["interval_clustered_by"] == "cluster1 and cluster2"


@pytest.mark.parametrize("unit", [1, 250])
def test_ten_rows_with_no_event_get_the_rule_of_three(unit):
    x, y = np.arange(1000) < 10, unit * (np.arange(1000) % 50 == 49)
    ours = slope(x, y)
    assert ours["interval_widened"] and margin(ours) == pytest.approx(0.3 * unit, rel=0.02)
    assert margin(slope(x, y, weights=1 + 99 * ~x)) == pytest.approx(margin(ours))
    assert not slope(np.arange(1000) % 3 == 0, y)["interval_widened"]


def test_one_wild_outcome_widens_no_further_than_the_classical_interval():
    rng = np.random.default_rng(0)
    x, y = rng.lognormal(size=200), rng.normal(size=200)
    y[np.argmin(abs(x - x.mean()))] = 100
    ours = slope(x, y)
    assert ours["interval_widened"] and margin(ours) == pytest.approx(1.96 * ours["se"], rel=1e-4)


@pytest.mark.parametrize("outcomes", [[0] * 27 + [1] * 3, [0.1] * 10 + [0.3] * 10 + [*range(10)]])
def test_two_groups_that_show_no_error_get_no_interval(outcomes):
    report = design_report({"g": np.repeat(list("abc"), 10)}, outcomes, focus="g[b]").to_dict()
    assert report["coefficients"]["g[b]"]["interval"] is None and "no error" in report["sentence"]
    assert report["coefficients"]["g[c]"]["interval"]


HARD = {  # and how many studies of each
    "eight units over thirty years": (panel(8, 30, 0.8), 300),
    "nine units over nine years, reported": (panel(9, 9, 0.8, "unit year"), 300),
    "four units, and no year": (panel(4, 20, 0.8, "| unit"), 300),
    "one large cluster": (clusters([300] + [10] * 19, range(5), 0.3), 1500),
    "variance that grows with a skewed covariate": (covariate("lognormal", 30, 1), 1500),
    "a rare event": (treated(10, 100, "binomial", 1, 0.1), 300),
    "a rare count": (treated(10, 100, "poisson", 0.15), 300),
}
SOUND = {
    "a small panel of independent errors, reported": panel(6, 6, 0, "unit year"),
    "many units in two years": panel(50, 2, 0),
    "equal clusters": clusters([10] * 20, range(5), 0.3),
    "a normal covariate": covariate("normal", 20, 0),
    "a common event": treated(10, 100, "binomial", 1, 0.5),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", HARD)
def test_hard_designs_are_covered(name):
    given, covered, _, _ = coverage(*HARD[name], np.random.default_rng(0))
    assert given > 0.99 and covered >= 0.92
    assert covered <= 0.98 or "rare" in name  # covering every study with no event costs this


@pytest.mark.slow
@pytest.mark.parametrize("name", SOUND)
def test_sound_designs_are_little_wider(name):
    given, covered, _, width = coverage(SOUND[name], 300, np.random.default_rng(0))
    assert given > 0.98 and 0.92 <= covered <= 0.98 and width <= 1.15
