"""Absorbed factors and CR2, against whole matrices; and the ways in which a model can be given."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

from lib import design_report
from lib.reports.design import intervals

FORMULA = "y ~ law + np.log(size) | state + year"


def panel(seed=0, states=14, years=11, treated=4, keep=0.85):
    """Unbalanced, with errors that wander within a state, and a law that does nothing."""
    rng = np.random.default_rng(seed)
    state, year = np.divmod(np.arange(states * years), years)
    frame = pd.DataFrame({"state": [f"s{k}" for k in state], "year": 2000 + year})
    frame["law"] = 1 * ((state < treated) & (year >= years // 2))
    frame["size"], frame["w"] = rng.lognormal(size=state.size), rng.uniform(0.2, 5, state.size)
    frame["y"] = rng.normal(size=(states, years)).cumsum(axis=1).ravel()
    frame["region"], frame["batch"] = state // 2, rng.integers(9, size=state.size)
    return frame[rng.random(state.size) < keep]


def whole_matrices(x, y, w, cluster, j):
    x, y = np.sqrt(w)[:, None] * x, np.sqrt(w) * y
    solver = np.linalg.pinv(x)
    m = np.eye(len(x)) - x @ solver
    t, shares = np.zeros((len(x), np.unique(cluster).size)), []
    for k, name in enumerate(np.unique(cluster)):
        rows = cluster == name
        values, vectors = np.linalg.eigh(m[np.ix_(rows, rows)])
        root = np.where(values > 1e-9, abs(values) + 1e-99, np.inf) ** -0.5
        t[rows, k] = vectors * root @ vectors.T @ solver[j, rows]
        shares.append(np.sum(solver[j, rows] ** 2) / np.sum(solver[j] ** 2))
    gamma = t.T @ m @ t
    df = np.trace(gamma) ** 2 / np.sum(gamma**2)
    return solver[j] @ y, np.linalg.norm(y @ m @ t), df, 1 / np.sum(np.square(shares)), max(shares)


def found(report, name, *keys):
    return [report.to_dict()["coefficients"][name][key] for key in keys]


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("cluster", ["state", "year", "region", "batch"])
@pytest.mark.parametrize(
    "factors", ["| state + year", "+ state + C(year)", "| state", "| state + region", ""]
)
def test_cr2_matches_whole_matrices(factors, cluster, weights):
    frame = panel()
    report = design_report(
        f"y ~ law + size {factors}", data=frame, cluster=cluster, weights=weights
    )
    dummies = [pd.get_dummies(frame[name]) for name in ("state", "year") if name in factors]
    x = np.column_stack([frame.law, frame["size"], np.ones(len(frame)), *dummies]).astype(float)
    w = frame.w.to_numpy() if weights else np.ones(len(frame))
    keys = "estimate", "robust_se", "df", "effective_clusters", "largest_cluster_share"
    for j, name in enumerate(["law", "size"]):
        expected = whole_matrices(x, frame.y.to_numpy(), w, frame[cluster].to_numpy(), j)
        assert_allclose(found(report, name, *keys), expected, rtol=1e-8)


@pytest.mark.parametrize("weights", [None, "w"])
def test_swept_factors_give_what_their_dummies_give(weights):
    frame = panel()
    dummies = pd.get_dummies(frame[["state", "year"]].astype("category"), drop_first=True)
    x = np.column_stack([frame[["law", "size"]], dummies]).astype(float)
    options = {"weights": frame[weights] if weights else None, "cluster": False}
    plain = design_report(x, frame.y, **options)
    absorbed = design_report(
        frame[["law", "size"]], frame.y, absorb=frame[["state", "year"]], **options
    )
    listed = design_report(frame[["law", "size"]].join(dummies), frame.y, **options)
    keys = "estimate", "se", "robust_se", "df", "effective_points", "largest_dfbetas"
    for report in (absorbed, listed):
        for attribute in ("leverage", "deleted_residuals", "cooks_distance"):
            assert_allclose(getattr(report, attribute), getattr(plain, attribute), rtol=1e-8)
        for name, twin in zip(report.names, plain.names, strict=False):
            assert_allclose(found(report, name, *keys), found(plain, twin, *keys), rtol=1e-8)
        logged = "effective_points_if_logged"
        assert_allclose(found(report, "size", logged), found(plain, "x2", logged))
    assert listed.to_dict()["intercept"] == pytest.approx(plain.to_dict()["intercept"])


def test_the_default_is_the_widest_interval_and_the_sentence_says_which():
    frame = panel().astype({"year": "category"})
    report = design_report(["state", "year", "law"], "y", data=frame)
    each = [
        design_report(["state", "year", "law"], "y", data=frame, cluster=c)
        for c in (False, "state", "year")
    ]
    assert found(report, "law", "interval") == max(
        (found(r, "law", "interval") for r in each), key=np.ptp
    )
    assert "coefficient of law" in report.to_dict()["sentence"]
    assert "clustered by state" in report.to_dict()["sentence"]
    assert "by rows, taken as independent" in each[0].to_dict()["sentence"]


@pytest.mark.parametrize("cluster", [None, "state"])
def test_one_treated_cluster_gets_no_interval(cluster):
    report = design_report(FORMULA, data=panel(treated=1), cluster=cluster, focus="law")
    assert found(report, "law", "interval") == [None]
    assert "leans on a single state" in report.to_dict()["sentence"]


def test_every_way_to_give_a_model_agrees():
    frame = panel().reset_index(drop=True)
    long = "y ~ law + np.log(size) + C(state) + C(year)"
    options = {"cluster": "state", "focus": "law"}
    table = pa.Table.from_pandas(frame)
    columns = pl.from_arrow(table).select("law", pl.col("size").log())
    reports = [
        design_report(FORMULA, data=data, weights="w", **options)
        for data in (frame, table, pl.from_arrow(table), frame.to_dict("list"))
    ] + [
        design_report(long, data=frame, weights="w", **options),
        design_report(smf.wls(long, frame, weights=frame.w).fit(), **options),
        design_report(
            smf.wls(long, frame, weights=frame.w).fit(
                cov_type="cluster", cov_kwds={"groups": frame.state}
            )
        ),
        design_report(
            columns, frame.y, weights=frame.w, cluster=frame.state, absorb=[frame.state, frame.year]
        ),
    ]
    first, *others = (found(each, "law", "estimate", "robust_se", "df") for each in reports)
    assert_allclose(others, [first] * len(others), rtol=1e-8)
    assert "state" not in design_report(smf.ols(long, frame).fit()).to_dict()["focus"]


def test_a_yes_or_no_outcome_is_called_a_linear_probability_model():
    assert "linear probability" in design_report("law ~ size", data=panel()).to_dict()["sentence"]
    assert "probability" not in str(design_report("y ~ size", data=panel()))


def test_a_constant_outcome_gets_no_interval():
    report = design_report([1, 2, 4, 8], [5, 5, 5, 5])
    assert found(report, "x", "interval") == [None] and "outcome is constant" in str(report)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ("y ~ lwa", {}, "no column named 'lwa'"),
        ("y ~ law +", {}, "cannot be read"),
        ("y ~ Spend (£)", {}, "backticks"),
        ("y ~ law - 1", {}, "intercept"),
        ("y ~ law | state | year", {}, "one bar"),
        ("y ~ np.log(law)", {}, "infinite value"),
        ("y ~ region | state", {}, "'region' can be worked out from 'state'"),
        ("y ~ law", {"focus": "size"}, "not a coefficient"),
        ("y ~ law", {"cluster": np.zeros(len(panel()))}, "one cluster"),
        ("y ~ law", {"data": None}, "needs data="),
        (smf.logit("law ~ size", panel()).fit(disp=False), {}, "Logit model is not supported"),
        (smf.glm("y ~ size", panel()).fit(), {}, "GLM model is not supported"),
        (sm.OLS(panel().y, panel()["size"]).fit(), {}, "no intercept"),
    ],
)
def test_a_model_that_cannot_be_reported_is_named(x, options, message):
    with pytest.raises(ValueError, match=message):
        design_report(x, **{"data": panel()} | options)


def test_running_out_of_memory_gets_a_sentence(monkeypatch):
    monkeypatch.setattr(np.linalg, "inv", lambda matrix: np.empty(10**15))
    with pytest.raises(ValueError, match="more memory"):
        design_report([1, 2, 4, 8])


@pytest.mark.filterwarnings("error")
def test_chinese_labels_are_drawn_without_a_warning():
    assert "%E6%94%B6" in design_report({"收入": [1, 2, 4, 9]}, labels=list("甲乙丙丁")).to_html()


@pytest.mark.parametrize(
    ("terms", "plain"),
    [
        ("poly(size, 2)", "size + I(size**2)"),
        ("center(size + law)", "I(size + law)"),
        ("scale(np.log(`size`)) + C(state, Sum)", "np.log(Q('size')) + C(state)"),
    ],
)
def test_a_formula_finds_the_columns_inside_a_transform(terms, plain):
    data = panel()
    reports = [design_report(f"y ~ {each}", data=data) for each in (terms, plain)]
    assert_allclose(reports[0].leverage, reports[1].leverage)


def test_an_interaction_that_is_too_wide_is_refused_before_it_is_made():
    rows = np.arange(90_000)
    with pytest.raises(ValueError, match=r"too many columns.*in the term"):
        design_report("y ~ C(a):C(b)", data={"y": rows, "a": rows % 300, "b": rows // 300})


def test_an_interval_that_could_not_be_clustered_is_withheld(monkeypatch):
    monkeypatch.setattr(intervals, "BUDGET", 1)
    report = design_report(FORMULA, data=panel(), focus="law")
    assert found(report, "law", "interval_clustered_by") == ["state"]
    assert found(report, "np.log(size)", "interval") == [None]
    assert "For np.log(size), it is left out" in " ".join(str(report).split())


def test_a_test_inside_c_is_not_taken_for_a_column_of_many_levels():
    x, y = np.random.default_rng(0).normal(size=(2, 2000))
    report = design_report("y ~ C(x > 0)", data={"x": x, "y": y})
    gap = y[x > 0].mean() - y[x <= 0].mean()
    assert found(report, "C(x > 0)[T.True]", "estimate") == pytest.approx([gap])


def test_the_printed_report_names_its_factors_and_clusters():
    words = " ".join(str(design_report(FORMULA, data=panel(), cluster="state")).split())
    assert "state (14 levels) and year (11 levels)" in words and "14 clusters, by state" in words
    assert "effective clusters largest share in cluster" in words
    assert "it is clustered by state" in words
