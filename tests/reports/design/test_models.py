"""Formulas and fitted models, against the same model given in another way."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from lib import design_report
from lib.reports.design.models import columns_in


def firms():
    rng = np.random.default_rng(0)
    firm, year = np.divmod(np.arange(96), 8)
    x, z, y = rng.normal(size=(3, 96))
    columns = {"y": y, "x": x, "z": z, "firm": firm, "year": 2000 + year, "region": firm % 3}
    return pd.DataFrame(columns | {"b": z > 0, "k": rng.choice(list("uvw"), 96)})


def summary(model, **options):
    data = {"data": firms()} if isinstance(model, str) else {}
    return design_report(model, overturn=False, **data | options).to_dict()


def estimates(model, **options):
    return {name: c["estimate"] for name, c in summary(model, **options)["coefficients"].items()}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("x | firm + region:year", "x + C(firm) + C(region):C(year)"),
        ("x + C(firm):year | firm + year", "x + C(firm):I(year - 2004) + C(firm) + C(year)"),
        ("x + C(firm):year + C(firm) + C(year)", "x + C(firm):I(year - 2004) + C(firm) + C(year)"),
        ("x + I((firm > 3) | (year > 2002))", "x + I((firm > 3) | (year > 2002))"),
        ("x + I(~b)", "x + b"),
        ("x + I((z > 0).astype(int))", "x + b"),
        (". - b - k | firm + year + region", "x + z + C(firm) + C(year)"),
        ("0 + k + x", "k + x"),
        ("0 + x | C(firm)", "x + C(firm)"),
    ],
)
@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_a_formula_gives_what_statsmodels_gives(ours, theirs):
    expected = smf.ols(f"y ~ {theirs}", firms()).fit().params["x"]
    assert estimates(f"y ~ {ours}")["x"] == pytest.approx(expected)


def test_a_spare_trend_is_named_and_a_covariate_that_the_trends_explain_is_refused():
    assert summary("y ~ x + C(firm):year | firm + year")["redundant"] == ["C(firm)[11]:year"]
    with pytest.raises(ValueError, match=r"worked out from.*'x'"):
        summary("y ~ x + C(firm):year | firm + year", data=firms().eval("x = year * (firm < 3)"))


def test_a_dot_leaves_out_the_columns_that_have_another_job():
    frame = firms()[["y", "x", "z", "firm"]].assign(w=1.0)
    assert list(estimates("y ~ .", data=frame, weights="w", cluster="firm")) == ["x", "z"]
    names = ["y", "a b", "scale", "g"]
    assert columns_in("y ~ poly(`a b`, 2) + log(scale) + typo | g", names) == (
        ["a b", "scale", "typo", "y"],
        ["g"],
    )


def test_crossed_factors_and_two_clusters_can_be_named():
    named = summary("y ~ x", absorb=["firm", "region:year"], cluster=["firm", "year"])
    assert named["absorbed"] == {"firm": 12, "region:year": 24}
    assert (named["clustered_by"], named["also_clustered_by"]) == ("firm", "year")
    assert "clustered by firm and year" in named["sentence"]
    assert "with fixed effects for firm and region:year" in named["sentence"]


def test_the_focus_is_the_first_term():
    frame = firms().eval("lag = (year - 2002 - firm % 4) * (firm < 8)").eval("z = z ** 3")
    for model in ("y ~ x + z + k", smf.ols("y ~ x + z + k", frame).fit()):
        assert summary(model, data=frame)["focus"] == "x"
    study = summary("y ~ C(lag, Treatment(0)) + z | firm + year", data=frame)
    counts = {n: c["effective_points"] for n, c in study["coefficients"].items() if n != "z"}
    assert study["focus"] == max(counts, key=counts.get)


def test_a_fit_whose_dummies_stand_for_the_intercept_is_reported_from_a_baseline():
    cell_means, usual = (smf.ols(f"y ~ {terms}", firms()).fit() for terms in ("0 + k + x", "k + x"))
    assert estimates(cell_means) == pytest.approx(usual.params.drop("Intercept").to_dict())


@pytest.mark.parametrize(("kind", "groups"), [("Cluster", "firm"), ("cluster", ["firm", "year"])])
def test_a_fits_clusters_are_honoured(kind, groups):
    options = {"cov_type": kind, "cov_kwds": {"groups": firms()[groups].to_numpy()}}
    ours = summary(smf.ols("y ~ x", firms()).fit(**options))["coefficients"]["x"]
    named = summary("y ~ x", cluster=groups)["coefficients"]["x"]
    assert ours["interval"] == pytest.approx(named["interval"])


def test_clusters_lose_the_rows_that_a_fit_dropped():
    frame = firms()
    frame.loc[3, "x"] = np.nan
    fit, expected = (
        smf.ols("y ~ x", frame).fit(),
        summary("y ~ x", data=frame.drop(3), cluster="firm"),
    )
    for cluster in ("firm", frame.firm, [frame.firm]):
        assert summary(fit, cluster=cluster)["sentence"] == expected["sentence"]


def emptied(model):
    fit = model.fit()
    fit.remove_data()
    return fit


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda model: model.fit(cov_type="HAC", cov_kwds={"maxlags": 3}), "has HAC errors"),
        (lambda model: model.fit_regularized(alpha=0.05), "regularised"),
        (lambda model: model.fit_regularized(alpha=0.5, L1_wt=0), "regularised"),
        (lambda model: model.fit_regularized(alpha=[0, 0, 9], refit=True), "regularised"),
        (emptied, "remove_data"),
    ],
)
def test_a_fit_that_would_not_be_reproduced_is_refused_by_name(fit, message):
    with pytest.raises(ValueError, match=message):
        design_report(fit(smf.ols("y ~ x + z", firms())))


def test_only_columns_follow_the_bar():
    with pytest.raises(ValueError, match="only names of columns"):
        summary("y ~ x | np.log(year)")


def test_a_formulas_factor_keeps_the_name_of_its_baseline():
    frame = firms().eval("y = y + 0.3 * x")
    formula = "y ~ x + k + C(firm, Treatment(4))"
    for model in (formula, smf.ols(formula, frame).fit()):
        found = design_report(model, data=frame).to_dict()
        assert found["baselines"] == {"k": "u", "C(firm, Treatment(4))": "4"}
        assert set(found["overturn"]["clusters"]["sign"]["labels"]) <= set(range(12))


@pytest.mark.parametrize("term", ["C(firm, Sum)", "opened", "C(day)", "C(code)"])
def test_a_factor_is_a_grouping_however_it_is_coded_or_spelt(term):
    frame = firms()
    frame["opened"], frame["day"] = frame.firm.map("9:{:02}".format), pd.to_datetime(frame.firm)
    frame["code"] = frame.firm.astype(str).replace("3", "2b")
    found, plain = summary(f"y ~ x + {term}", data=frame), summary("y ~ x | firm")
    assert found["groupings"] == [term]
    assert found["coefficients"]["x"]["interval"] == pytest.approx(
        plain["coefficients"]["x"]["interval"]
    )


def test_true_and_false_from_a_file_can_be_negated():
    spelt = firms().assign(b=firms().b.map({True: "TRUE", False: "FALSE"}))
    assert estimates("y ~ I(~b)", data=spelt) == estimates("y ~ I(~b)")


@pytest.mark.parametrize("role", ["absorb", "cluster"])
def test_a_list_of_columns_with_one_name_is_two_factors(role):
    frame = firms()
    twins = [frame.firm.rename("date"), frame.year.rename("date")]
    expected = summary("y ~ x", **{role: ["firm", "year"]})["coefficients"]["x"]["interval"]
    for model in ("y ~ x", smf.ols("y ~ x", frame).fit()):
        found = summary(model, **{role: twins})["coefficients"]["x"]["interval"]
        assert found == pytest.approx(expected)


@pytest.mark.parametrize("role", ["absorb", "cluster", "weights"])
def test_a_column_in_another_order_is_refused(role):
    with pytest.raises(ValueError, match="different indexes"):
        summary("y ~ x", **{role: firms().year[::-1]})
    if role != "weights":
        with pytest.raises(ValueError, match="different indexes"):
            summary(smf.ols("y ~ x", firms()).fit(), **{role: firms().year[::-1]})


def test_a_column_named_after_another_is_not_taken_for_one_of_its_levels():
    frame = firms().eval("region_x = x").eval("region_z = z")
    assert summary("y ~ region_x + region_z + region", data=frame)["baselines"] == {}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("formula", ["~ x", "~ x | firm"])
def test_a_formula_needs_no_outcome(formula):
    assert "estimate" not in summary(formula)["coefficients"]["x"]
