"""Totals, headers and workbooks as people lay them out, and the fast path for large files."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from lib.reports.files import sheets
from lib.reports.files.delimited import LargeText
from lib.reports.files.reports import design_from, selection_from
from lib.reports.files.rows import Source
from lib.reports.files.sheets import read_sheets

RNG = np.random.default_rng(0)
X = RNG.integers(5, 90, 15)
Y = (2 * X + RNG.normal(20, 9, 15)).round(1)
DATA = [[f"u{k}", x, y] for k, (x, y) in enumerate(zip(X.tolist(), Y.tolist(), strict=True))]
NAMES, SLOPE = ["id", "x", "y"], np.polyfit(X, Y, 1)[0]


def summary(label, statistic, rows=slice(None)):
    return [label, round(float(statistic(X[rows])), 2), round(float(statistic(Y[rows])), 2)]


def sd(values):
    return values.std(ddof=1)


def text(*rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def report(file, name="a.csv", **settings):
    data = file.encode() if isinstance(file, str) else file
    return design_from(read_sheets(data, name), **{"x": ["x"], "y": "y"} | settings).to_dict()


def blocks(label, statistic, leading=False):
    rows = []
    for start in (0, 5, 10):
        line = [summary(label, statistic, slice(start, start + 5))]
        rows += line * leading + DATA[start : start + 5] + line * (not leading)
    return rows


SUMMARISED = {
    "a total with no label": [*DATA, summary("", np.sum)],
    "a total in another language": [*DATA, summary("Gesamt", np.sum)],
    "a total at the top": [summary("Nation", np.sum), *DATA],
    "a mean at the top": [summary("Moyenne", np.mean), *DATA],
    "totals at both ends": [summary("Total", np.sum), *DATA, summary("Total", np.sum)],
    "a total that includes rows not shown": [*DATA, summary("Total", lambda v: 1.1 * v.sum())],
    "a mean and an s.d.": [*DATA, summary("Media", np.mean), summary("DE", sd)],
    "the extremes too": [*DATA, *map(summary, ["Min", "Avg", "Max"], [min, np.mean, max])],
    "a median alone": [*DATA, summary("Median", np.median)],
    "subtotals": [*blocks("Zwischensumme", np.sum), summary("Summe", np.sum)],
    "subtotals that lead": [summary("All", np.sum), *blocks("Region", np.sum, leading=True)],
    "subtotals under a total": [summary("All", np.sum), *blocks("Region", np.sum)],
    "a mean for each block": blocks("Group mean", np.mean),
}


@pytest.mark.parametrize("form", SUMMARISED)
def test_summaries_are_known_by_their_arithmetic_and_named(form):
    result = report(text(NAMES, *SUMMARISED[form]))
    extra = [number for number, row in enumerate(SUMMARISED[form], start=2) if row not in DATA]
    assert [entry["row"] for entry in result["left_out"]] == extra
    assert result["coefficients"]["x"]["estimate"] == pytest.approx(SLOPE)


@pytest.mark.parametrize("name", ["Total", "Average", "Max", "N"])
@pytest.mark.parametrize("row", [0, 7, 14])
def test_a_unit_named_like_a_summary_stays(name, row):
    rows = [[name, *each[1:]] if k == row else each for k, each in enumerate(DATA)]
    assert report(text(NAMES, *rows))["left_out"] == []


@pytest.mark.parametrize("n", [8, 30, 400])
@pytest.mark.slow
def test_ordinary_rows_are_hardly_ever_taken_for_summaries(n):
    rng, lost = np.random.default_rng(n), 0
    for study in range(120):
        x = [rng.integers(1, 6, n), rng.normal(50, 9, n).round(), rng.lognormal(size=n).round(2)]
        y = [rng.poisson(4, n), rng.normal(size=n).round(1)][study % 2]
        file = text(["x", "y"], *zip(x[study % 3], y, strict=True))
        lost += bool(Source(read_sheets(file.encode(), "a.csv"), ["x", "y"]).left_out)
    assert lost <= 1


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("step", [1, -1])
def test_even_steps_are_not_a_subtotal_though_one_and_two_make_three(first, step):
    steps = np.arange(first, 40)[::step]
    noise = np.random.default_rng(0).normal(size=steps.size).round(2)
    rows = zip(steps * 0.125, steps * 7.5, steps * 450, noise, strict=True)
    assert report(text(["x", "minutes", "seconds", "y"], *rows))["left_out"] == []


LAID_OUT = {
    "units": text(NAMES, ["", "mg", "(cm)"], *DATA),
    "R's row names": text(NAMES[1:], *DATA, separator="\t"),
    "R's defaults": text(['"x"', '"y"'], *([f'"{u}"', x, y] for u, x, y in DATA), separator=" "),
    "a nickname": text(NAMES, ['"Old" field', *DATA[0][1:]], *DATA[1:]),
    "an unclosed quotation mark": text(NAMES, *DATA[:3], ['"Old', *DATA[3][1:]], *DATA[4:]),
    "bare ditto marks": text([*NAMES, "g"], [*DATA[0], "a"], *([*row, '"'] for row in DATA[1:])),
    "a code for missing": text(NAMES, *DATA, ["v", 20, -999], ["w", -99, 3]),
}


@pytest.mark.parametrize("form", LAID_OUT)
def test_a_layout_gives_the_clean_slope(form):
    result = report(LAID_OUT[form])
    assert (result["n"], result["coefficients"]["x"]["estimate"]) == (15, pytest.approx(SLOPE))


def test_a_file_with_no_names_loses_no_row_unmentioned():
    file = text(*DATA)
    assert report(file, x=["B"], y="C", header=0)["n"] == 15
    lost = report(file, x=[str(X[2])], y=str(Y[2]))["left_out"]
    assert [entry["row"] for entry in lost] == [1, 2, 3]
    with pytest.raises(ValueError, match="--header 0"):
        report(file)


def saved(rows, change):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(buffer)
    return buffer.getvalue()


def test_merged_cells_and_a_header_of_two_rows():
    rows = [["id", "Before", None, "After", None, "site"], [None, "x", "y", "x", "y", None]]
    rows += [[u, x, 0, 0, y, "ab"[k > 6]] for k, (u, x, y) in enumerate(DATA)]
    spans = "A1:A2", "B1:C1", "D1:E1", "F1:F2", "F3:F9", "F10:F17"
    file = saved(rows, lambda sheet: list(map(sheet.merge_cells, spans)))
    result = report(file, "a.xlsx", x=["Before x", "site"], y="After y", label="id")
    columns = np.column_stack([X, np.arange(15) > 6, np.ones(15)])
    assert result["coefficients"]["Before x"]["estimate"] == pytest.approx(
        np.linalg.lstsq(columns, Y)[0][0]
    )


def test_a_far_formatted_cell_is_passed_over_and_hidden_rows_are_named():
    def change(sheet):
        sheet["XFD1048576"].number_format, sheet.row_dimensions[4].hidden = "0.0", True

    result = report(saved([NAMES, *DATA], change), "a.xlsx")
    assert (
        result["n"] == 15
        and "Hidden in the workbook, and used all the same: row 4." in result["file_notes"]
    )


def large_files():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": [f"{k:05}" for k in range(1500)], "x": rng.integers(1, 900, 1500)})
    frame["y"], frame["g"] = rng.normal(size=1500).round(4), rng.choice(["a, b", "c", "C"], 1500)
    clean, last = frame.to_csv(index=False), "99999,{},1.5,c\n"
    yield "clean", clean
    yield "decimal commas", frame.to_csv(index=False, sep=";", decimal=",")
    yield "a title, blanks and a note", f'Trial\n\n{clean},,,\n \n"",\n\nSource: us\n'
    yield "a total", clean + f"Total,{frame.x.sum()},{frame.y.sum():.4f},\n"
    yield "short rows", clean + "1,2\n\n3\n" + last.format(7)
    yield "codes that look like numbers", frame.assign(id=np.tile(["1.1", "1.10"], 750)).to_csv()
    yield "spaces after the commas", frame.assign(g=frame.g.str[0]).to_csv().replace(",", ", ")
    for late in (
        "0x1F",
        "9007199254740993",
        "",
        "NA",
        "n/a",
        "$5",
        "1.050",
        "oops",
        "inf",
        "-999",
        "1,2",
    ):
        yield f"{late!r} late in a column", clean + last.format(late) + last.format(7)


@pytest.mark.parametrize("file", dict(large_files()).values(), ids=dict(large_files()))
def test_a_large_file_is_read_as_a_small_one_is(monkeypatch, file):
    def outcome():
        try:
            return report(file, x=["x", "g"], label="id", cluster="id")
        except ValueError as error:
            return str(error)

    careful = outcome()
    monkeypatch.setattr(sheets, "LARGE", 0)
    assert isinstance(read_sheets(file.encode(), "a.csv")[0].cells, LargeText)
    assert outcome() == careful


@pytest.mark.parametrize("separator", ["\t", ";", ",", "|", " "])
def test_too_many_cells_are_refused_before_the_rows_are_split(monkeypatch, separator):
    monkeypatch.setattr(sheets, "MAX_CELLS", 10)
    monkeypatch.delattr(sheets, "split")
    with pytest.raises(ValueError, match="limit of 10 cells"):
        report(text(['"id"', '"x"', '"y"'], *DATA, separator=separator))


def test_a_large_file_may_mark_its_group_with_ones_and_blanks():
    readings = np.random.default_rng(0).normal(size=40_000).round(5)
    file = text(["score", "chosen"], *((x, "1" * int(x > 2)) for x in readings))
    (sheet,) = read_sheets(file.encode(), "a.csv")
    made = selection_from([sheet], reading="score", error_sd="0.5", group="chosen")
    assert isinstance(sheet.cells, LargeText) and made.report.selected == (readings > 2).sum()


def test_every_argument_of_the_two_reports_has_a_setting():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"n": rng.integers(20, 90, 60), "unit": np.arange(60) // 5})
    frame["k"], frame["later"] = rng.binomial(frame.n, 0.3, (2, 60))
    frame["chosen"] = np.where(frame.k / frame.n > 0.35, "Yes", "")
    file = read_sheets(frame.to_csv().encode(), "a.csv")
    by_mask = selection_from(file, reading="k", trials="n", group="chosen", follow_up="later")
    by_cut = selection_from(file, reading="k", trials="n", above="35.001%", follow_up="later")
    assert by_mask.to_dict()["follow_up"] == by_cut.to_dict()["follow_up"] is not None
    moderated = selection_from(file, reading="k", error_sd="n", error_df="3", below="9")
    assert moderated.to_dict()["likelihood"] == "t"
    named = design_from(file, x=["n"], y="k", absorb=["unit"], cluster="unit").to_dict()
    written = design_from(file, formula="k ~ n | unit", cluster="unit", focus="n").to_dict()
    assert named["coefficients"] == written["coefficients"] and named["clusters"] == 12
    assert design_from(file, formula="k ~ n | unit", independent=True).to_dict()["independent"]
