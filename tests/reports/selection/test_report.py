import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lib import selection_report
from lib.further.shapes import SHAPES
from lib.further.trials import simulate_report
from lib.reports.selection import model
from lib.reports.selection.inputs import MAX_READINGS
from lib.selection import POPULATIONS

SD = 0.4**0.5


def study(name="normal", n=1000, seed=0):
    return SHAPES[name].draw(n, np.random.default_rng(seed))


def retested(population, pick, n=1000, drift=0.0, seed=0):
    rng = np.random.default_rng(seed)
    scores, x = population.draw(n, rng)
    return x, np.where(pick(x), population.read(scores, rng) + drift, np.nan)


def first(count):
    return lambda x: np.arange(x.size) < count


def words(report):
    return " ".join(str(report).split())


def test_the_contract():
    _, x = study()
    report = selection_report(x, error_sd=SD, top=0.01)
    results = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    top = np.argsort(-x)[:10]
    lead = x[top].mean() - x.mean()
    assert (results["n"], results["selected"]) == (1000, 10)
    assert results["reading"] == pytest.approx(x[top].mean())
    assert results["expected"] == pytest.approx(report.corrected[top].mean())
    assert results["interval"][0] < results["expected"] < results["interval"][1]
    assert results["share_kept"] == pytest.approx((results["expected"] - x.mean()) / lead)
    assert results["rule_expected"] == pytest.approx(x.mean() + (1 - 0.4 / x.var(ddof=1)) * lead)
    assert results["tail_readings"] == (x >= x[top[-1]] - SD).sum()
    assert [unit["label"] for unit in results["units"]] == top.tolist()
    assert results["sentence"] in words(report)
    assert results == selection_report(list(x), error_sd=[SD] * 1000, top=0.01).to_dict()


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.slow
def test_accuracy_and_coverage(name):
    trial = simulate_report(SHAPES[name], studies=30, rng=np.random.default_rng(0))
    assert trial.error.value < (0.065 if name in POPULATIONS else 0.07) + 2 * trial.error.se
    assert trial.coverage.value >= 0.9


@pytest.mark.parametrize("name", ["t", "uniform", "humps"])
@pytest.mark.slow
def test_the_error_keeps_falling(name):
    rng = np.random.default_rng(0)
    small, middle, large = (
        simulate_report(SHAPES[name], studies=12, n=n, rng=rng) for n in (250, 2000, 16000)
    )
    assert small.error.value > middle.error.value > large.error.value
    assert large.coverage.value >= 0.85


def test_a_shape_that_the_family_lacks():
    rng = np.random.default_rng(0)
    scores = 4.0 * rng.integers(6, size=4000)
    x = rng.normal(scores)
    weights = np.exp(-((x[:, None] - 4 * np.arange(6)) ** 2) / 2)
    best = weights @ (4 * np.arange(6)) / weights.sum(axis=1)
    corrected = selection_report(x, error_sd=1, top=0.1).corrected
    assert np.mean((corrected - scores) ** 2) < np.mean((best - scores) ** 2) + 0.15 < 0.7


@pytest.mark.slow
def test_the_gap_is_flagged_for_heavy_tails_and_rarely_for_normal_scores():
    def flagged(name):
        reports = (
            selection_report(study(name, seed=s)[1], error_sd=SD, top=0.01) for s in range(20)
        )
        return np.mean([report.gap_exceeds_noise for report in reports])

    assert flagged("normal") <= 0.1
    assert flagged("t") >= 0.8


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.floats(-1e6, 1e6), st.integers(-150, 150), st.booleans(), st.sampled_from(list(SHAPES)))
def test_shift_scale_and_reflection(shift, power, flip, name):
    _, x = study(name, 300)
    scale = (-1 if flip else 1) * 10.0**power
    plain = selection_report(x, error_sd=SD, top=0.02)
    side = {"bottom" if flip else "top": 0.02}
    moved = selection_report(scale * (x + shift), error_sd=abs(scale) * SD, **side)
    assert moved.corrected / scale - shift == pytest.approx(plain.corrected, abs=1e-4)
    assert np.ptp(moved.interval) / abs(scale) == pytest.approx(np.ptp(plain.interval), rel=1e-4)
    assert moved.share_kept == pytest.approx(plain.share_kept, abs=1e-4)
    assert moved.reliability == pytest.approx(plain.reliability)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.lists(st.integers(-(10**7), 10**7), min_size=3, max_size=30, unique=True),
    st.floats(1e-3, 1e8),
    st.floats(0.001, 0.999),
)
@pytest.mark.slow
def test_any_readings_give_a_finite_converged_report(readings, sd, depth):
    report = selection_report(readings, error_sd=min(sd, np.std(readings)), top=depth)
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["converged"]
    assert np.isfinite(report.corrected).all()


def test_corrected_scores_keep_their_order_and_ignore_the_selection():
    _, x = study("sparse")
    top, bottom = (selection_report(x, error_sd=SD, **s) for s in ({"top": 0.01}, {"bottom": 0.3}))
    assert (np.diff(top.corrected[np.argsort(x)]) >= 0).all()
    assert (top.corrected == bottom.corrected).all()


@pytest.mark.parametrize(("depth", "n", "size"), [(0.07, 100, 7), (0.01, 250, 3), (1e-9, 50, 1)])
def test_group_size(depth, n, size):
    assert selection_report(np.arange(n), error_sd=1, top=depth).selected == size


def test_half_the_readings_tied_at_the_cut():
    _, x = study()
    report = selection_report(np.minimum(x, np.sort(x)[500]), error_sd=0.3, top=0.01)
    assert (report.selected, report.to_dict()["added_by_ties"]) == (500, 490)
    assert "every unit tied at the cut is selected" in words(report)


def test_ties_that_take_in_everyone_leave_the_share_undefined():
    report = selection_report([0, 0, 0, 1], error_sd=0.1, top=0.5)
    assert report.to_dict()["share_kept"] is None
    assert "no lead to keep" in words(report)


@pytest.mark.parametrize("distance", [30, 1e3, 1e6, -1e6, 1e12])
def test_one_wild_reading_barely_moves_the_others(distance):
    _, x = study()
    before = selection_report(x, error_sd=SD, top=0.01)
    after = selection_report(np.append(x, distance * SD), error_sd=SD, top=0.01)
    assert after.corrected[:-1] == pytest.approx(before.corrected, abs=0.01)
    assert after.corrected[-1] == pytest.approx(distance * SD, abs=0.2)
    assert np.isfinite(after.interval).all()


@pytest.mark.parametrize("precise_share", [0.05, 0.5])
def test_precise_units_count_among_errors_250_times_larger(precise_share):
    rng = np.random.default_rng(0)
    scores, precise = rng.normal(size=2000), rng.random(2000) < precise_share
    sd = np.where(precise, 0.5, 125)
    x = rng.normal(scores, sd)
    report = selection_report(x, error_sd=sd, top=0.01)
    assert np.polyfit(x[precise], report.corrected[precise], 1)[0] == pytest.approx(0.8, abs=0.08)
    assert report.interval[0] < scores[report.chosen].mean() < report.interval[1] < 5


def test_true_scores_that_depend_on_precision():
    rng = np.random.default_rng(0)
    sd = rng.uniform(0.5, 2, 2000)
    centres = -2 * np.log(sd)
    x = rng.normal(rng.normal(centres), sd)
    report = selection_report(x, error_sd=sd, top=0.01)
    assert np.std(report.corrected - (centres + (x - centres) / (1 + sd**2))) < 0.08


def test_readings_that_spread_no_more_than_their_error_have_no_real_lead():
    _, x = study()
    report = selection_report(x, error_sd=1.05 * x.std(), top=0.01)
    assert "no lead is shown to be real" in words(report)
    assert report.rule_expected == pytest.approx(x.mean()) and abs(report.share_kept) < 0.05


def test_an_unconverged_fit_is_announced(monkeypatch):
    monkeypatch.setattr(model, "MAX_STEPS", 1)
    monkeypatch.setattr(model, "TOLERANCE", 1e-9)
    with pytest.warns(RuntimeWarning, match="did not converge"):
        report = selection_report(study()[1], error_sd=SD, top=0.01)
    assert "did not converge" in words(report)
    assert report.to_dict()["converged"] is False


def test_retests_teach_the_size_and_separate_drift():
    x, second = retested(POPULATIONS["laplace"], first(400))
    steady, drifting = (selection_report(x, retest=second + d, top=0.01) for d in (0, 50))
    assert steady.error_sd[0] == pytest.approx(SD, rel=0.1)
    assert drifting.to_dict()["retests"]["drift"] == pytest.approx(50, abs=0.15)
    assert drifting.interval == pytest.approx(steady.interval, abs=1e-4)


@pytest.mark.parametrize("pick", [lambda x: x > 1, lambda x: abs(x) > 1.5, lambda x: abs(x) < 0.2])
def test_retests_chosen_by_their_first_reading(pick):
    x, second = retested(POPULATIONS["normal"], pick, n=16000, drift=0.3)
    learnt = selection_report(x, retest=second, top=0.01).to_dict()["retests"]
    assert learnt["error_sd"] == pytest.approx(SD, rel=0.05)
    assert learnt["drift"] == pytest.approx(0.3, abs=0.08)


@pytest.mark.parametrize("unit", [0.1, 0.5, 1])
def test_rounded_readings_do_not_pass_for_exact(unit):
    x, second = (unit * np.rint(v / unit) for v in retested(POPULATIONS["normal"], first(400)))
    report = selection_report(x, retest=second, top=0.05)
    assert report.share_kept == pytest.approx(0.6 / (1 + unit**2 / 12), abs=0.1)


def test_a_blunder_among_the_retests_is_ignored():
    x, second = retested(POPULATIONS["normal"], first(200))
    before = selection_report(x, retest=second, top=0.01)
    second[0] = 1e6
    after = selection_report(x, retest=second, top=0.01)
    assert after.share_kept == pytest.approx(before.share_kept, abs=0.02)
    assert after.corrected[abs(x) < 2][1:] == pytest.approx(
        before.corrected[abs(x) < 2][1:], abs=0.2
    )


def test_labels_come_from_the_index_and_stay_text():
    readings = pd.Series([1.0, 2, 3, 9], index=["a", "b", "c", "<b>$x$"])
    report = selection_report(readings, error_sd=0.5, top=0.25)
    assert report.to_dict()["units"][0]["label"] == "<b>$x$"
    assert "&lt;b&gt;$x$" in report.to_html()
    named = selection_report(readings, error_sd=0.5, bottom=0.25, labels=list("wxyz"))
    assert named.to_dict()["units"][0]["label"] == "w"


def test_the_picture_shows_the_group_in_bounded_size():
    report = selection_report(study(n=20000)[1], error_sd=SD, top=0.05)
    lines = {line.get_label(): line for line in report.plot().axes[0].lines}
    drawn, group = lines["corrected"].get_xdata(), report.corrected[report.chosen]
    assert len(drawn) == 200 and drawn[[0, -1]] == pytest.approx([group.max(), group.min()])


NAN = float("nan")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"readings": [0.83] * 3}, "all 3 readings are the same"),
        ({"readings": [1, 2]}, "too few points"),
        ({"readings": [1, NAN, 3, 4]}, "missing value .* position 1"),
        ({"readings": [1, "two", 3, 4]}, "not a number"),
        ({"readings": np.broadcast_to(1.0, MAX_READINGS + 1)}, "the limit is 5,000,000"),
        ({"top": None}, "exactly one of top, bottom"),
        ({"bottom": 0.1}, "exactly one of top, bottom"),
        ({"top": 5}, "fraction between 0 and 1"),
        ({"error_sd": None}, "exactly one of error_sd"),
        ({"trials": 9}, "exactly one of error_sd"),
        ({"error_sd": 0}, "positive"),
        ({"error_sd": [1, 1, -1, 1]}, "at position 2, but must be positive"),
        ({"error_sd": [1, 1]}, "one entry for each of 4"),
        ({"error_sd": [1, 0, 1, 1]}, "at position 1, but must be positive"),
        ({"error_sd": float("inf")}, "tells nothing"),
        ({"error_sd": None, "trials": 4}, "at position 3, which is more than its trials"),
        ({"error_sd": None, "exposure": 1, "readings": [0.1, 2, 3]}, "not a whole number"),
        ({"error_sd": None, "exposure": [1, 0, 1, 1]}, "exposure has .* must be positive"),
        ({"error_sd": None, "trials": 9, "error_df": 2}, "needs error_sd"),
        ({"top": None, "above": 6}, "above selects no unit"),
        ({"top": None, "group": [0, 1, 2, 3]}, "must be a mask"),
        ({"follow_up": [1, NAN, NAN, NAN]}, "no reading for any unit in the group"),
        ({"covariates": {"age": [1, 2, NAN, 4]}}, "covariate age has a missing value"),
        ({"covariates": np.ones((3, 2))}, "one entry for each of 4"),
        ({"benchmark": "none"}, "benchmark"),
        ({"error_sd": None, "trials": 9, "benchmark": 12}, "rate between 0 and 1"),
        ({"labels": ["a"]}, "one label for each of the 4"),
        ({"labels": "abcd"}, "labels must be a list"),
        ({"error_sd": None, "retest": [1, 3, NAN, NAN]}, "retest needs at least 3"),
        ({"error_sd": None, "retest": [1.1, 2.1, 3.1, 5.1]}, "no error shows"),
        (
            {"readings": pd.Series([1, 2, 3]), "error_sd": pd.Series([1, 2, 3], index=[2, 1, 0])},
            "different indexes",
        ),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(ValueError, match=message):
        selection_report(**{"readings": [1, 2, 3, 5], "error_sd": 1, "top": 0.25, **changes})


@pytest.mark.parametrize("drift", [0, 5])
def test_the_printed_report_mentions_a_drift_only_if_there_is_one(drift):
    true = np.tile(np.random.default_rng(0).normal(50, 10, 150), 2)
    error = np.random.default_rng(1).normal(0, 8, (2, 150))
    x, second = true + error.ravel(), true + error[::-1].ravel() + drift
    said = words(selection_report(x, retest=second, top=0.01))
    assert "Given 300 retests" in said and "may be gross errors" in said
    assert ("drift by" in said) == ("drift by 5" in said) == bool(drift)
