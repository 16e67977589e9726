"""The ways in which real data depart from the essay's model, each with known true scores."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

from lib import selection_report


def spread_follows_error(rng):
    sd = rng.lognormal(0, 0.4, 1000)
    true = sd * rng.normal(size=1000)
    return true, rng.normal(true, sd), {"error_sd": sd}


def root_of_count(rng):
    counts = rng.poisson(100, 500)
    return np.full(500, 100.0), counts, {"error_sd": np.sqrt(counts)}


def root_of_a_rare_count(rng):
    true, exposure = rng.gamma(4, 0.5, 500), rng.uniform(1, 3, 500)
    counts = rng.poisson(true * exposure)
    return true, counts / exposure, {"error_sd": np.sqrt(counts) / exposure}


def wald_error_in_percent(rng):
    true, trials = rng.beta(50, 150, 500), rng.integers(50, 400, 500)
    rate = rng.binomial(trials, true) / trials
    return 100 * true, 100 * rate, {"error_sd": 100 * np.sqrt(rate * (1 - rate) / trials)}


def a_tenth_of_the_reading(rng):
    true = rng.lognormal(3, 0.1, 500)
    x = true * rng.gamma(100, 0.01, 500)
    return true, x, {"error_sd": x / 10}


def rare_events(rng):
    trials, true = rng.integers(8, 60, 400), rng.beta(3, 40, 400)
    return true, rng.binomial(trials, true), {"trials": trials}


def counts_over_exposure(rng):
    exposure, true = rng.lognormal(1, 1, 400), rng.gamma(3, 0.5, 400)
    return true, rng.poisson(true * exposure), {"exposure": exposure}


def replicates(count, declared):
    def case(rng):
        true = rng.normal(size=600)
        values = rng.normal(true, count**0.5, (count, 600))
        given = {"error_sd": stats.sem(values), "error_df": count - 1 if declared else None}
        return true, values.mean(axis=0), given

    return case


def skewed_replicates(rng):
    true = rng.lognormal(0, 0.5, 600)
    values = true * rng.gamma(4, 0.25, (4, 600))
    return true, values.mean(axis=0), {"error_sd": stats.sem(values), "error_df": 3}


def exact_values(values, sd):
    def case(rng):
        true = rng.choice(values, 600)
        return true, rng.normal(true, sd), {"error_sd": sd}

    return case


def retested(draw):
    def case(rng):
        true, read = draw(rng)
        return true, read(), {"retest": np.where(np.arange(true.size) < 200, read(), np.nan)}

    return case


@retested
def error_in_proportion(rng):
    true = rng.lognormal(3, 0.5, 400)
    return true, lambda: true * rng.normal(1, 0.25, 400)


@retested
def skewed_error(rng):
    true = rng.normal(size=400)
    return true, lambda: true + 0.8 * (rng.exponential(size=400) - 1)


@retested
def ceiling(rng):
    latent = rng.normal(85, 12, 400)
    z = (latent - 100) / 8
    mean_reading = latent - 8 * (z * stats.norm.cdf(z) + stats.norm.pdf(z))
    return mean_reading, lambda: np.minimum(rng.normal(latent, 8), 100)


CASES = {
    "spread follows the error": spread_follows_error,
    "root of a count": root_of_count,
    "root of a rare count": root_of_a_rare_count,
    "Wald error in percent": wald_error_in_percent,
    "a tenth of the reading": a_tenth_of_the_reading,
    "rare events": rare_events,
    "counts over exposure": counts_over_exposure,
    "three replicates": replicates(3, declared=True),
    "four replicates, undeclared": replicates(4, declared=False),
    "skewed replicates": skewed_replicates,
    "two exact values": exact_values([-1.0, 1.0], 0.05),
    "five exact values": exact_values(np.arange(5.0), 0.2),
    "exact values, tiny error": exact_values([0.0, 3.0, 10.0], 1e-4),
    "error in proportion": error_in_proportion,
    "skewed error": skewed_error,
    "ceiling": ceiling,
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_intervals_cover_and_are_no_wider_than_they_need_be(name):
    """Of 24 intervals that each cover 90% of the time, fewer than 18 do so once in 130 runs."""
    rng, z, units = np.random.default_rng(0), [], []
    for study in range(24):
        true, x, given = CASES[name](rng)
        report = selection_report(x, **given, **{("top", "bottom")[study % 2]: 0.05})
        (low, high), actual = report.interval, true[report.chosen].mean()
        z.append((actual - report.expected) / (high - low) * 2 * 1.96)
        ends, own = report.unit_intervals(np.arange(0, true.size, 5)), true[::5]
        units.append(np.mean((ends[:, 0] <= own) & (own <= ends[:, 1])))
    assert np.sum(np.abs(z) <= 1.96) >= 18
    assert np.sqrt(np.mean(np.square(z))) > 0.4
    assert np.mean(units) > 0.88


def test_a_units_interval_holds_95_in_100_of_true_scores():
    rng = np.random.default_rng(0)
    true = rng.laplace(size=8000)
    report = selection_report(rng.normal(true), error_sd=1, top=0.01)
    low, high = report.unit_intervals(np.arange(true.size)).T
    assert np.mean(true < low) == pytest.approx(0.025, abs=0.007)
    assert np.mean(true > high) == pytest.approx(0.025, abs=0.007)


def test_a_large_normal_study_has_the_textbook_interval():
    """With so many readings the prior is known, and only the group's own luck is left."""
    x = stats.norm.ppf((np.arange(50_000) + 0.5) / 50_000)
    group = np.isin(np.arange(x.size), [30_000, 35_000, 40_000, 45_000])
    report = selection_report(
        x, error_sd=0.4**0.5, group=group, follow_up=np.where(group, 2, np.nan)
    )
    assert report.expected == pytest.approx(0.6 * x[group].mean(), abs=0.01)
    assert np.ptp(report.interval) / 2 == pytest.approx(1.96 * (0.24 / 4) ** 0.5, rel=0.02)
    later = report.to_dict()["follow_up"]
    assert later["change"] == pytest.approx(2 - x[group].mean())
    assert later["expected_change"] == pytest.approx(-0.4 * x[group].mean(), abs=0.01)
    assert later["beyond"] == pytest.approx(later["change"] - later["expected_change"])
    assert np.ptp(later["interval"]) / 2 == pytest.approx(1.96 * (0.64 / 4) ** 0.5, rel=0.02)


@pytest.mark.slow
def test_in_a_small_study_not_knowing_the_prior_widens_the_interval():
    rng, z = np.random.default_rng(0), []
    for _ in range(150):
        true = rng.normal(0, 0.6, 200)
        report = selection_report(rng.normal(true), error_sd=1, top=0.25)
        z.append((true[report.chosen].mean() - report.expected) / np.ptp(report.interval) * 3.92)
    assert np.std(z) == pytest.approx(1, abs=0.2)


@pytest.mark.slow
def test_follow_up_finds_a_treatment_and_never_enters_the_fit():
    rng, z = np.random.default_rng(0), []
    for _ in range(120):
        true = rng.laplace(size=300)
        x = rng.normal(true)
        later = np.where(x >= 2, rng.normal(true - 1), np.nan)
        report = selection_report(x, error_sd=1, above=2, follow_up=later)
        found = report.to_dict()["follow_up"]
        z.append((found["beyond"] + 1) / np.ptp(found["interval"]) * 3.92)
    assert abs(np.mean(z)) < 0.35 and np.std(z) == pytest.approx(1, abs=0.2)
    assert report.interval == selection_report(x, error_sd=1, above=2).interval


def test_a_follow_up_of_counts_has_binomial_noise():
    """Rates that are Beta(10, 10) have the posterior Beta(10 + k, 10 + 40 − k)."""
    below = stats.betabinom(40, 10, 10).cdf(np.arange(41))
    events = below.searchsorted((np.arange(50_000) + 0.5) / 50_000)
    group = np.arange(events.size) == 40_000
    report = selection_report(events, trials=40, group=group, follow_up=np.where(group, 20, np.nan))
    later = stats.betabinom(40, 10 + events[40_000], 50 - events[40_000])
    interval = report.to_dict()["follow_up"]["interval"]
    assert np.ptp(interval) / 2 == pytest.approx(1.96 * later.std() / 40, rel=0.02)


@pytest.mark.slow
def test_pure_noise_is_seldom_called_real():
    rng = np.random.default_rng(0)
    draws = (root_of_count(rng) for _ in range(30))
    reports = [selection_report(x, **given, top=0.05) for _, x, given in draws]
    assert np.mean([each.share_kept for each in reports]) < 0.1
    assert sum(each.lead_is_real for each in reports) <= 3


def test_rates_agree_with_the_conjugate_prior_and_stay_possible():
    rng = np.random.default_rng(0)
    trials = rng.integers(5, 80, 5000)
    events = rng.binomial(trials, rng.beta(3, 40, 5000))
    report = selection_report(events, trials=trials, below=0)
    assert np.std(np.log(report.corrected * (trials + 43) / (events + 3))) < 0.03
    assert report.reading == 0 < report.interval[0] < report.expected
    exposure = rng.uniform(1, 9, 5000)
    events = rng.poisson(exposure * rng.gamma(3, 0.5, 5000))
    rates = selection_report(events, exposure=exposure, top=0.1).corrected
    assert np.std(np.log(rates * (exposure + 2) / (events + 3))) < 0.03


def test_huge_counts_are_left_as_they_are():
    rng = np.random.default_rng(0)
    events = rng.binomial(10**12, rng.uniform(0.1, 0.9, 300))
    report = selection_report(events, trials=10**12, top=0.1)
    assert report.corrected == pytest.approx(events / 1e12, abs=2e-6)


def test_a_units_own_retest_counts():
    rng = np.random.default_rng(0)
    true = rng.normal(100, 10, 3000)
    x, second = rng.normal(true, 10, (2, 3000))
    report = selection_report(x, retest=second, top=0.01)
    best = 100 + 2 / 3 * ((x + second) / 2 - 100)
    assert np.std(report.corrected - best) < 0.7
    x[0], second[0] = 1020, 102
    slip = selection_report(x, retest=second, above=1000)
    assert slip.expected == pytest.approx(101, abs=5) and not slip.lead_is_real


def test_the_share_of_gross_errors_is_learnt_from_the_retests():
    rng = np.random.default_rng(0)
    clean = rng.normal(rng.normal(size=1500), 1, (2, 1500))
    slips = 3 * rng.standard_cauchy((2, 1500)) * (rng.random((2, 1500)) < 0.04)
    none, some = (
        selection_report(x, retest=second, top=0.01).to_dict()["retests"]["gross_errors"]
        for x, second in (clean, clean + slips)
    )
    assert none < 0.003 and some == pytest.approx(0.04, abs=0.02)


def test_a_groups_retests_overrule_a_model_that_does_not_fit_them():
    """A tenth of units give a reading of 0 half the time, so their mean reading is 35."""
    rng = np.random.default_rng(0)
    level, faulty = rng.normal(70, 10, 3000), np.arange(3000) < 300
    x, second = np.where(faulty & (rng.random((2, 3000)) < 0.5), 0, rng.normal(level, 4, (2, 3000)))
    report = selection_report(x, retest=second, below=0)
    assert report.interval[0] < 35 < report.interval[1] < report.interval[0] + 20


def test_one_precise_unit_does_not_capture_the_rest():
    x, sd = [-3, -2, -1, 0, 1, 2, 3, 4], [1, 1, 1e-12, 1, 1, 1, 1, 1]
    report = selection_report(x, error_sd=sd, top=0.25)
    assert report.expected == pytest.approx(2.85, abs=0.25)
    assert report.corrected[2] == pytest.approx(-1, abs=1e-9)


def test_a_unit_of_infinite_error_tells_nothing():
    x = stats.norm.ppf((np.arange(200) + 0.5) / 200, 5, 2)
    without = selection_report(x, error_sd=1, top=0.05)
    report = selection_report([*x, 1e6], error_sd=[*[1] * 200, np.inf], top=0.001)
    assert report.corrected[:-1] == pytest.approx(without.corrected, abs=0.05)
    assert report.expected == pytest.approx(5, abs=0.1) == report.rule_expected
    assert report.interval == pytest.approx((5 - 1.96 * 3**0.5, 5 + 1.96 * 3**0.5), abs=0.4)


@pytest.mark.parametrize("seed", range(5))
def test_the_verdict_agrees_with_the_table_for_one_large_effect(seed):
    x = np.random.default_rng(seed).normal(np.arange(1000) == 0, 1 / 7)
    report = selection_report(x, error_sd=1 / 7, top=0.001)
    assert report.lead_is_real and report.interval[0] > report.mean
    assert "no lead" not in str(report) and report.expected == pytest.approx(x[0], abs=0.2)


@pytest.mark.parametrize("sd", [1e-3, 1e-7, 1e-20])
def test_an_interval_never_prints_as_one_number(sd):
    report = selection_report(np.linspace(0, 1, 50), error_sd=sd, top=0.02)
    low, high = report.to_dict()["sentence"].split("interval ")[1].split(")")[0].split(" to ")
    assert low != high


def test_the_rule_shrinks_each_unit_by_its_own_reliability():
    rng = np.random.default_rng(0)
    sd = np.where(np.arange(4000) % 10, 0.5, 30)
    x = rng.normal(rng.normal(size=4000), sd)
    report = selection_report(x, error_sd=sd, group=(x > 2) & (sd < 1))
    assert report.reliability == pytest.approx(0.8, abs=0.03)


def test_cut_offs_and_masks_choose_as_fractions_do():
    x = np.arange(20.0) ** 2
    expected = selection_report(x, error_sd=30, top=0.15).expected
    assert selection_report(x, error_sd=30, above=17**2).expected == expected
    assert selection_report(x, error_sd=30, group=x > 280).expected == expected
    assert selection_report(-x, error_sd=30, below=-(17**2)).expected == pytest.approx(-expected)


@pytest.mark.parametrize(
    "column", [pd.Series, pl.Series, pa.array, lambda v: pa.chunked_array([v])]
)
def test_every_kind_of_column_gives_the_same_report(column):
    x, later, names = [1, 4, 2, 8, 5, 7], [None, None, None, 6.0, None, 5.0], list("abcdef")
    given = {"error_sd": [1, 2, 1, 2, 1, 2], "group": [v > 6 for v in x], "labels": names}
    plain = selection_report(x, follow_up=later, **given).to_dict()
    wrapped = {name: column(values) for name, values in given.items()}
    assert selection_report(column(x), follow_up=column(later), **wrapped).to_dict() == plain


def test_a_group_that_the_model_misjudges_moves_most_of_the_way_to_its_retests():
    rng, group = np.random.default_rng(0), np.arange(600) < 30
    first, second = rng.normal(rng.normal(size=600), 1, (2, 600))
    found = selection_report(first, retest=second + 3 * group, group=group).to_dict()
    left = second[group].mean() + 3 - found["retests"]["drift"] - found["expected"]
    assert 0 < left < found["retests"]["shift"] / 10


def test_two_slips_among_a_hundred_retests_are_not_counted_as_error():
    """If they were, the interval would be as wide as that of the retests' plain mean."""
    rng, group = np.random.default_rng(0), np.arange(600) < 100
    first, second = rng.normal(rng.normal(size=600), 1, (2, 600))
    second[:2] += 60, -60
    report = selection_report(first, retest=second, group=group)
    assert np.ptp(report.interval) < 3.92 * stats.sem(second[group]) / 2
