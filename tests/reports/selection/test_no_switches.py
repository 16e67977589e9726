"""Small changes in the input make small changes in the result, and nothing is guessed."""

import numpy as np
import pytest

from benchmarks import selection_cases as cases
from lib import selection_report


def rng():
    return np.random.default_rng(0)


def test_an_sd_in_proportion_to_the_reading_gives_a_smooth_answer():
    true, given = cases.part_of_the_reading(rng())
    x = given["readings"]
    reports = [selection_report(x, error_sd=k * x, top=0.05) for k in (0.19, 0.2, 0.21)]
    low, middle, high = (report.share_kept for report in reports)
    assert low > middle > high > low - 0.07 and middle == pytest.approx((low + high) / 2, abs=0.005)
    assert reports[1].interval[0] < true[reports[1].chosen].mean() < reports[1].interval[1]


@pytest.mark.parametrize(
    "name",
    [
        "retests with a ceiling", "quiz of 20 items, twice", "root of a count", "Wald error",
        "exact s.d.s", "ratings", "two exact values", "group marked beforehand",
    ],
)  # fmt: skip
def test_a_millionth_added_to_one_reading_changes_next_to_nothing(name):
    _, given = cases.CASES[name](rng())
    given["readings"] = x = given["readings"].astype(float)
    given |= {} if "group" in given else {"above": np.quantile(x, 0.9)}
    before = selection_report(**given)
    nudged = selection_report(**given | {"readings": x + 1e-6 * (np.arange(x.size) == x.argmax())})
    assert nudged.interval == pytest.approx(before.interval, abs=0.01 * np.ptp(before.interval))
    assert nudged.corrected == pytest.approx(
        before.corrected, abs=0.01 * np.median(before.error_sd)
    )


def test_sds_that_barely_differ_are_as_good_as_one():
    x = rng().laplace(size=300)
    one = selection_report(x, error_sd=0.7, top=0.05)
    many = selection_report(x, error_sd=0.7 + 1e-7 * np.sin(np.arange(300)), top=0.05)
    assert many.interval == pytest.approx(one.interval, abs=1e-4)


def test_exact_sds_are_believed():
    random = rng()
    for _ in range(6):
        given = cases.exact_sds(random)[1]
        report = selection_report(**given, top=0.05)
        assert report.error_sd == pytest.approx(given["error_sd"], rel=0.01)
        assert report.to_dict()["likelihood"] == "normal"


def test_sds_that_the_readings_do_not_bear_out_are_evened():
    given = cases.CASES["four replicates, undeclared"](rng())[1]
    report = selection_report(**given, top=0.05)
    used, stated = report.error_sd, given["error_sd"]
    assert report.to_dict()["likelihood"] == "evened"
    assert used.std() < stated.std() / 2
    assert np.mean(used**2) == pytest.approx(np.mean(stated**2), rel=0.02)


@pytest.mark.parametrize("df", [None, 30])
def test_two_sizes_of_experiment_do_not_pass_for_an_sd_that_follows_the_reading(df):
    random, sd = rng(), np.repeat([0.5, 2.0], [800, 200])
    for _ in range(8):
        x = sd * random.normal(size=(2, 1000)).sum(axis=0)
        report = selection_report(x, error_sd=sd, error_df=df, top=0.05)
        assert report.to_dict()["likelihood"] != "level" and report.share_kept < 0.75


@pytest.mark.parametrize("floor", [0, 1e-9, 0.1, 0.5])
def test_units_with_no_event_are_corrected_whatever_their_sd_was_patched_to(floor):
    random = rng()
    true, exposure = random.gamma(6, 1 / 6, 600), random.lognormal(1.5, 1, 600)
    counts = random.poisson(true * exposure)
    sd = np.maximum(np.sqrt(counts), floor) / exposure
    report = selection_report(counts / exposure, error_sd=sd, below=0)
    assert report.league_table()["low"].min() >= -1e-9
    assert report.interval[0] < true[report.chosen].mean() < report.interval[1] < 1.5


def test_a_units_score_does_not_depend_on_the_group():
    _, given = cases.marked(rng())
    marked = selection_report(**given)
    other = selection_report(**given | {"group": None, "bottom": 0.1})
    assert (marked.corrected == other.corrected).all()


def test_a_group_marked_beforehand_shows_no_effect_of_no_treatment():
    random, effects, widths = rng(), 0, []
    for _ in range(60):
        true, given = cases.marked(random)
        report = selection_report(**given, follow_up=random.normal(true))
        low, high = report.to_dict()["follow_up"]["interval"]
        effects += not low < 0 < high
        widths.append(np.ptp(report.interval))
    assert effects <= 9 and "marked beforehand" in " ".join(str(report).split())
    declared = selection_report(**given, covariates=given["group"])
    assert declared.expected == pytest.approx(declared.reading, abs=0.05)
    assert np.ptp(declared.interval) < 0.8 * widths[-1]


def test_half_of_the_top_readings_are_not_taken_for_a_marked_group():
    x = rng().normal(0, 2**0.5, 600)
    report = selection_report(x, error_sd=1, group=(x > 1.5) & (np.arange(600) % 2 == 0))
    assert report.to_dict()["marked_beforehand"] < 0.01


def test_significant_results_are_not_taken_for_a_marked_group():
    random = rng()
    sd = random.lognormal(0, 0.7, 400)
    x = random.normal(random.normal(0, 0.3, 400), sd)
    report = selection_report(x, error_sd=sd, group=x / sd > 1.96, benchmark=0)
    assert report.marked_beforehand < 0.02 and report.share_kept < 0.4


def test_rare_counts_keep_some_of_their_lead():
    """A gamma prior with these counts' mean and variance gives 0.37."""
    report = selection_report(np.repeat([0, 1, 2, 3], [167, 28, 4, 1]), exposure=1, above=1)
    assert report.expected == pytest.approx(0.37, abs=0.08) and report.interval[1] > 0.5


def test_one_trial_each_leaves_the_spread_unknown():
    report = selection_report(np.arange(1000) % 2, trials=1, above=1)
    assert report.interval[0] < 0.52 and report.interval[1] > 0.75


def test_retests_of_counts_show_overdispersion():
    random = rng()
    first, second = random.poisson(40 * random.gamma(10, 0.1, (2, 200)))
    report = selection_report(first, retest=second, exposure=40, top=0.05)
    assert report.interval[0] < 1.05 and report.expected < 1.2 < 1.6 < report.reading
    assert report.to_dict()["retests"]["dispersion"] == pytest.approx(5, rel=0.25)


def test_retests_of_the_top_alone_are_accepted_and_the_assumption_is_stated():
    report = selection_report(**cases.retested(rng(), "t", 10, top=True)[1])
    assert abs(report.to_dict()["retests"]["drift"]) < 0.01
    assert "assumed to have little or no drift" in " ".join(str(report).split())


def test_a_file_of_winners_alone_is_refused():
    z = rng().normal(0, 2**0.5, 1000)
    with pytest.raises(ValueError, match="only the units that were selected"):
        selection_report(z[z > 1.96], error_sd=1, top=0.1)
    with pytest.raises(ValueError, match="only the units that were selected"):
        selection_report(np.sort(rng().poisson(20, 1000))[-100:], exposure=1, top=0.1)


@pytest.mark.parametrize("error", ["retested", "stated"])
@pytest.mark.slow
def test_readings_that_pile_up_at_a_maximum_have_true_scores_below_it(error):
    random, covered = rng(), []
    for _ in range(4):
        true, given = cases.ceiling(random, stated=error == "stated")
        report = selection_report(**given, above=100)
        low, high = report.unit_intervals(np.arange(true.size)).T
        assert max(high.max(), report.corrected.max(), report.interval[1]) <= 100 + 1e-9
        covered.extend(((low <= true) & (true <= high))[report.chosen])
    assert 0.9 < np.mean(covered) < 0.995 and "pile up at 100" in " ".join(str(report).split())


def test_a_floor_is_a_ceiling_upside_down():
    x = cases.ceiling(rng())[1]["readings"]
    ceiling, floor = (selection_report(v, error_sd=8, top=1) for v in (x, 100 - x))
    assert 100 - floor.corrected == pytest.approx(ceiling.corrected, abs=0.01)
    assert floor.to_dict()["limits"] == [0, None]


def test_a_worthless_reading_under_a_ceiling_gets_the_mean_true_score():
    x = cases.ceiling(rng())[1]["readings"]
    report = selection_report([*x, 1e6], error_sd=[*[8] * x.size, np.inf], top=1)
    assert report.corrected[-1] == pytest.approx(x.mean(), abs=1)


def test_precise_readings_at_a_ceiling_are_left_as_they_are():
    x = cases.ceiling(rng())[1]["readings"]
    assert selection_report(x, error_sd=1e-3, top=1).corrected == pytest.approx(x, abs=1e-3)


def test_a_detached_pile_of_failed_readings_is_no_floor():
    x = np.append(rng().normal(70, 8, 300), np.zeros(10))
    assert selection_report(x, error_sd=4, bottom=0.05).to_dict()["limits"] == [None, None]


def test_rounding_does_not_pass_for_a_limit():
    for x in np.rint(rng().normal(0, 2**0.5, (10, 500))):
        assert selection_report(x, error_sd=1, top=0.02).to_dict()["limits"] == [None, None]


def test_numbers_are_numbers():
    x = np.array([-99.0, 3, 5, 8, 13, 21, 999, 999])
    assert selection_report(x, error_sd=1, top=1).corrected == pytest.approx(x, abs=0.5)
