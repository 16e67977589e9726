"""Totals, headers and workbooks as people lay them out."""

import io

import numpy as np
import openpyxl
import pytest

from lib.reports.files.reports import design_from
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
    return design_from(read_sheets(data, name, {}), **{"x": ["x"], "y": "y"} | settings).to_dict()


def blocks(label, statistic, leading=False):
    rows = []
    for start in (0, 5, 10):
        line = [summary(label, statistic, slice(start, start + 5))]
        rows += line * leading + DATA[start : start + 5] + line * (not leading)
    return rows


SUMMARIES = {
    "a total": [*DATA, summary("All plots", np.sum)],
    "a total at the top": [summary("Grand total", np.sum), *DATA],
    "a total that gives one column's mean": [*DATA, ["Total", X.sum(), Y.mean().round(1)]],
    "a mean and an s.d.": [*DATA, summary("Mean", np.mean), summary("Std. dev.", sd)],
    "the extremes too": [*DATA, *map(summary, ["Min", "Avg", "Max"], [min, np.mean, max])],
    "a median alone": [*DATA, summary("Median", np.median)],
}
TOTALS = {
    "with no label": [*DATA, summary("", np.sum)],
    "in another language": [*DATA, summary("Gesamt", np.sum)],
    "at the top": [summary("Nation", np.sum), *DATA],
    "in the middle": [*DATA[:9], summary("Total", np.sum), *DATA[9:]],
    "one subtotal": [*DATA[:4], summary("North total", np.sum, slice(4)), *DATA[4:]],
    "a mean in the middle": [*DATA[:7], summary("OECD average", np.mean), *DATA[7:]],
    "a mean after each group": blocks("Mean", np.mean),
    "a median before each group": blocks("Median", np.median, leading=True),
    "a mean and an s.d. after each group": [
        row
        for group in (slice(8), slice(8, 15))
        for row in [*DATA[group], summary("Mean", np.mean, group), summary("SD", sd, group)]
    ],
    "subtotals": blocks("Subtotal", np.sum),
    "subtotals and a total": [*blocks("Zwischensumme", np.sum), summary("Summe", np.sum)],
    "subtotals that lead": [summary("Land", np.sum), *blocks("Region", np.sum, leading=True)],
    "subtotals under a total": [summary("Land", np.sum), *blocks("Region", np.sum)],
}


def extra_rows(rows):
    return [number for number, row in enumerate(rows, start=2) if row not in DATA]


@pytest.mark.parametrize("form", SUMMARIES)
def test_a_labelled_summary_at_an_end_is_left_out_unless_it_is_kept(form):
    file, extra = text(NAMES, *SUMMARIES[form]), extra_rows(SUMMARIES[form])
    result = report(file)
    assert [entry["row"] for entry in result["left_out"]] == extra
    assert result["coefficients"]["x"]["estimate"] == pytest.approx(SLOPE)
    assert report(file, keep_rows=extra)["left_out"] == []


@pytest.mark.parametrize("form", TOTALS)
def test_any_other_summary_stops_the_report_and_either_answer_settles_it(form):
    file, extra = text(NAMES, *TOTALS[form]), extra_rows(TOTALS[form])
    with pytest.raises(ValueError, match=f"rows? {', '.join(map(str, extra))}: .*--keep-rows"):
        report(file)
    assert report(file, skip_rows=extra)["coefficients"]["x"]["estimate"] == pytest.approx(SLOPE)
    assert report(file, keep_rows=extra)["n"] == len(TOTALS[form])


@pytest.mark.parametrize("name", ["Total", "Average", "Max", "N"])
@pytest.mark.parametrize("row", [0, 7, 14])
def test_a_label_alone_drops_no_row(name, row):
    rows = [[name, *each[1:]] if k == row else each for k, each in enumerate(DATA)]
    result = report(text(NAMES, *rows))
    assert result["left_out"] == []
    assert (f"Row {row + 2} is used" in " ".join(result["file_notes"])) == (row != 7)


RESEMBLING = {
    "a centre point": [[k, x, 2 * x] for k, x in enumerate([-1, 1, -1, 1, 0])],
    "a rating": [["Average", 2, 4], ["Good", 5, 9], ["Poor", 2, 2], ["Average", 3, 5]],
    "one rating that is its neighbours' mean": [
        *DATA[:2],
        ["Average", X[:2].mean(), Y[:2].mean()],
        *DATA[2:],
    ],
    "many ratings, some at the mean": [
        [["Poor", "Average", "Good"][k % 3], *row]
        for k, row in enumerate(RNG.integers(1, 4, (300, 2)).tolist())
    ],
    "doses that repeat": [[k, 10 * (k % 3 + 1), y] for k, y in enumerate(Y)],
    "zeros and ones": [[k, [1, 1, -1, -1][k % 4], k // 2 % 2] for k in range(40)],
    "even steps": [[k, k + 1, 7.5 * (k + 1)] for k in range(40)],
    "a total in one column of two": [*DATA, ["big", X.sum(), 3]],
}


@pytest.mark.parametrize("form", RESEMBLING)
def test_data_that_resemble_a_summary_stay(form):
    assert report(text(NAMES, *RESEMBLING[form]))["n"] == len(RESEMBLING[form])


LAID_OUT = {
    "units": text(NAMES, ["", "mg", "(cm)"], *DATA),
    "R's row names": text(NAMES[1:], *DATA, separator="\t"),
    "R's defaults": text(['"x"', '"y"'], *([f'"{u}"', x, y] for u, x, y in DATA), separator=" "),
    "R's row numbers": text(NAMES[1:], *([k + 1, x, y] for k, (_, x, y) in enumerate(DATA))),
    "a nickname": text(NAMES, ['"Old" field', *DATA[0][1:]], *DATA[1:]),
    "a total over a note": text(NAMES, *DATA, summary("Total", np.sum), ["Source: us", 2024]),
}


@pytest.mark.parametrize("form", LAID_OUT)
def test_a_layout_gives_the_clean_slope(form):
    result = report(LAID_OUT[form])
    assert (result["n"], result["coefficients"]["x"]["estimate"]) == (15, pytest.approx(SLOPE))


def test_a_file_with_no_names_is_read_by_letters():
    file = text(*DATA)
    assert report(file, x=["B"], y="C", header=0)["n"] == 15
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


def test_a_chart_and_a_far_formatted_cell_are_passed_over_and_a_hidden_row_is_used():
    def change(sheet):
        sheet.parent.create_chartsheet().add_chart(openpyxl.chart.BarChart())
        sheet["XFD1048576"].number_format, sheet.row_dimensions[4].hidden = "0.0", True

    assert report(saved([NAMES, *DATA], change), "a.xlsx")["n"] == 15


@pytest.mark.parametrize("title", ["", "A title\n"])
def test_a_file_of_many_blocks_is_read_to_its_last_row(title):
    x = np.arange(60_000) % 977 / 8
    rows = [[f'"{k:040}\nb"' if title else f"{k:040}", v, 2 * v] for k, v in enumerate(x.tolist())]
    result = report(title + text(NAMES, *rows, ["late", "NA", 1], ["last", "$5", 10]), label="id")
    assert (result["n"], result["coefficients"]["x"]["estimate"]) == (60_001, pytest.approx(2))
