import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from lib.reports.design.columns import gather
from lib.reports.design.report import design_report

X = [1.0, 2, 4, 7, 11, 16]


def columns(x, y=None, weights=None, labels=None):
    return gather(x, y, weights, labels)


def test_categories_match_a_formula_fit():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "dose": rng.normal(size=60),
            "region": rng.choice(["west", "east", "north"], 60),
            "smoker": rng.random(60) < 0.4,
            "grade": pd.Categorical(rng.choice([1, 2, 3], 60), categories=[3, 9, 1, 2]),
        }
    )
    y = rng.normal(size=60)
    ours = design_report(frame, y).to_dict()
    used = frame.assign(y=y, grade=frame.grade.cat.remove_unused_categories())
    peer = smf.ols("y ~ dose + region + smoker + grade", used).fit().params.drop("Intercept")
    expected = {name.replace("[T.True]", "").replace("T.", ""): b for name, b in peer.items()}
    assert {n: c["estimate"] for n, c in ours["coefficients"].items()} == pytest.approx(expected)
    assert ours["baselines"] == {"region": "east", "grade": "3"}


def test_the_baseline_is_never_a_lone_row_or_one_of_zero_weight():
    assert design_report({"g": list("abbccc")}).to_dict()["baselines"] == {"g": "b"}
    assert list(columns({"g": list("aabbcc")}, weights=[0, 0, 1, 1, 1, 1]).x) == ["g[c]"]


def test_numbers_are_numbers_and_labels_are_as_spelt():
    labels = ["Na", "a", "A", "null", "<30", "-"] * 2
    data = columns({"dose": [-99, 999, *range(10)], "g": labels})
    assert data.x["dose"][:2].tolist() == [-99, 999]
    assert sorted(data.terms["g"].factor.levels) == sorted(labels[:6])
    assert design_report(range(12), range(12), cluster=labels).to_dict()["clusters"] == 6


def test_names_and_labels():
    series = pd.Series(X, index=list("uvwxyz"), name="dose")
    assert (list(columns(X).x), columns(X).named([5])[0]) == (["x"], 5)
    assert list(columns(np.c_[X, X]).x) == ["x1", "x2"]
    assert (list(columns(series).x), columns(series).named([5])[0]) == (["dose"], "z")
    assert columns(series.to_frame()).named([0])[0] == columns(X, y=series).named([0])[0] == "u"
    assert (
        columns(series, labels=pd.Series(range(10, 16), index=range(6)[::-1])).named([0])[0] == 10
    )


def stray(cell, dtype=object):
    return {"x": pd.DataFrame({"a": pd.array([1, 2, 4, cell, 1, 2], dtype)}, index=list("uvwxyz"))}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (stray("lost"), "'a' has 'lost' in row x, which is not a number"),
        (stray(None), "'a' has a missing value in row x"),
        (stray(pd.NA, "Int64"), "'a' has a missing value in row x"),
        (stray(np.nan, float), "'a' has a missing value in row x"),
        (stray(np.inf, float), "in row x, an infinite value"),
        ({"x": [1, 2, "?", 4, 5, 3]}, r"'\?' in row 2, which is not a number"),
        ({"x": ["a", "b", None, "a", "b"]}, "missing value in row 2"),
        ({"x": pd.Series(["a", "b", None, "a"], dtype="category")}, "missing value in row 2"),
        ({"x": [[1, "a"], [2, np.nan], [4, "b"]]}, "'x2' has a missing value in row 1"),
        ({"x": np.ma.masked_equal(X, 4)}, "missing value in row 2"),
        ({"x": pd.Series(pd.date_range("2020", periods=5))}, "not a number"),
        ({"x": np.multiply(X, 1j)}, "not a number"),
        ({"x": X, "y": [1, 2, np.nan, 4, 5, 6]}, "y has a missing value in row 2"),
        ({"x": X, "y": list("abcabc")}, "y has .* not a number"),
        ({"x": X, "y": [1, 2]}, "y must be one column with one entry for each of 6 rows"),
        ({"x": pd.Series(X), "y": pd.Series(X)[::-1]}, "different indexes"),
        ({"x": X, "weights": [1, 1, -2, 1, 1, 1]}, "'-2' in row 2, but weights cannot be negative"),
        ({"x": X, "weights": [0] * 6}, "all zero"),
        ({"x": X, "weights": [1, 1, 0, 0, 0, 0]}, "too few points"),
        ({"x": X, "labels": ["a"]}, "one label for each"),
        ({"x": [1, 2]}, "too few points"),
        ({"x": []}, "too few points"),
        ({"x": {}}, "at least one column"),
        ({"x": 3}, "must be a vector, a matrix or a DataFrame"),
        ({"x": [[1, 2], [3]]}, "same length"),
        ({"x": {"id": list("abcdef")}}, "'id' has 6 categories"),
        ({"x": {"a": X, "g": ["same"] * 6}}, "'g' is constant"),
        ({"x": pd.DataFrame(np.c_[X, X], columns=["a", "a"])}, "duplicate column name.*'a'"),
        ({"x": {"g[b]": X, "g": list("aaabbb")}}, "duplicate column name"),
        ({"x": {c: [f"p{i % 600}" for i in range(2000)] for c in "ab"}}, "columns: 1,198"),
        ({"x": np.broadcast_to(1.0, (10**9,))}, "too many rows"),
        ({"x": np.broadcast_to(1.0, (10**4, 10**6))}, "too many columns"),
        ({"x": np.broadcast_to(1.0, (10**6, 900))}, "too many cells"),
        ({"x": {"id": [f"p{i // 2}" for i in range(9000)]}}, "too many columns.*4,500 categories"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        design_report(**arguments)
