"""Which of a model's factors its intervals are clustered by, and what the report says of that."""

import numpy as np
import pandas as pd
import pytest

from lib import design_report
from lib.reports.design.columns import gather
from lib.reports.design.fit import Fit
from lib.reports.design.groupings import Groupings
from lib.reports.design.projection import Projection


def panel(units, years, people=1):
    """In no order. ``walk`` persists from year to year, and ``luck`` is shared within a cell."""
    rng = np.random.default_rng(0)
    unit, year = np.divmod(rng.permutation(units * years * people) // people, years)
    steps, noise = rng.normal(size=(units, years)), rng.normal(size=unit.size)
    outcomes = {"noise": noise, "luck": steps[unit, year] + noise}
    outcomes["walk"] = steps.cumsum(axis=1)[unit, year]
    law = 1 * ((unit < units // 2) & (year >= years // 2))
    return pd.DataFrame(outcomes | {"unit": unit, "year": year, "law": law, "one": 1})


def report(formula, frame, **options):
    """The summary, the focus's results and the words."""
    made = design_report(formula, data=frame, **options)
    summary = made.to_dict()
    return summary, summary["coefficients"][summary["focus"]], " ".join(str(made).split())


@pytest.mark.parametrize("factors", ["unit", "unit + year", "one + unit"])
def test_the_first_absorbed_factor_is_clustered_however_few_its_levels(factors):
    formula, frame = f"noise ~ law | {factors}", panel(4, 6)
    summary, c, words = report(formula, frame)
    assert c["interval"] == report(formula, frame, cluster="unit")[1]["interval"]
    assert summary["groupings"] == ["unit"] and "there are only 4 clusters" in words
    assert "are only" not in report(formula, frame, cluster=False)[2]


def test_beside_many_units_two_periods_may_be_absorbed_first():
    frame = panel(60, 2)
    first, last = (report(f"noise ~ law | {k}", frame)[1] for k in ("year + unit", "unit + year"))
    assert first["interval"] is not None and first["interval"] == pytest.approx(last["interval"])


def test_a_law_in_one_unit_of_two_gets_no_interval():
    _, c, words = report("walk ~ law | unit", panel(2, 20))
    assert c["interval"] is None and "leans on a single unit" in words


@pytest.mark.parametrize("factors", ["| year + unit", "+ C(year) + C(unit)"])
def test_another_factor_is_clustered_if_errors_and_covariate_both_persist(factors):
    frame = panel(8, 9).eval("flicker = (unit + year) % 2")
    assert report(f"walk ~ law {factors}", frame)[1]["interval_clustered_by"].count("unit")
    assert report(f"walk ~ flicker {factors}", frame)[0]["not_clustered_by"][-1].count("unit")


def test_luck_shared_in_a_cell_clusters_a_small_factor_unless_the_unit_holds_the_cells():
    frame = panel(8, 2, people=30)
    assert not report("luck ~ law + C(unit) + C(year)", frame)[0]["not_clustered_by"]
    summary, c, _ = report("luck ~ law | unit + year", frame)
    assert summary["not_clustered_by"] == ["year"] and c["interval"]


@pytest.mark.parametrize("formula", ["luck ~ law + C(unit)", "luck ~ C(year) + C(unit)"])
@pytest.mark.parametrize("units", [2, 4])
def test_a_plain_covariate_is_not_clustered_and_the_report_says_so(formula, units):
    frame = panel(units, 4, people=10)
    _, c, words = report(formula, frame)
    assert c["interval"] == report(formula, frame, cluster=False)[1]["interval"]
    assert "assumes that rows are not clustered by C(unit)" in words


def test_a_one_way_analysis_of_variance_has_nothing_to_assume():
    summary, c, words = report("luck ~ C(unit)", panel(4, 4, people=10))
    assert c["interval_clustered_by"] is None and summary["not_clustered_by"] == []
    assert "assumes" not in words


@pytest.mark.parametrize(("years", "people"), [(6, 1), (3, 4), (12, 2)])
def test_the_test_for_serial_correlation_keeps_within_its_level_and_is_not_inert(years, people):
    frame = panel(9, years, people)
    data = gather(frame[["law", "unit", "year"]].astype({"unit": "category", "year": "category"}))
    design, errors = Projection(data), np.random.default_rng(1).normal(size=(500, len(frame)))
    found = [[each[0] for each in Groupings(data, Fit(design, e)).serial] for e in errors]
    rate = np.mean(["unit" in each for each in found])
    assert 0.05 < rate < 0.17, rate


def test_a_refit_keeps_its_clustering_when_fewer_than_ten_levels_are_left():
    frame = panel(10, 4).eval("x = walk + law")
    found = report("luck ~ x + C(unit)", frame)[0]["overturn"]["clusters"]["sign"]
    rest = frame[~frame.unit.isin(found["labels"])]
    each = [report("luck ~ x + C(unit)", rest, cluster=c)[1]["interval"] for c in (False, "unit")]
    assert found["interval"] == pytest.approx(max(each, key=np.ptp))
