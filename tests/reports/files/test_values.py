"""The one reader: a file as people save it gives the clean file's values, or names the cause."""

import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lib import design_report, selection_report
from lib.reports import spelling
from lib.reports.files import sheets
from lib.reports.files.columns import FileColumn, Labels
from lib.reports.files.reports import design_from, selection_from
from lib.reports.files.sheets import read_sheets
from lib.reports.files.summaries import settle_summaries
from lib.reports.files.table import Table, find_header
from lib.reports.options import checked

CLEAN = "name,dose,gain\nAnn,1.5,2\nBob,-2.25,3\nCy,1234.5,7\nDi,4,1\nEd,6,5\n"
DOSES = [1.5, -2.25, 1234.5, 4, 6]
ROWS = [["name", "dose", "gain"], *zip("ABCDE", DOSES, [2, 3, 7, 1, 5], strict=True)]


def workbook(**pages):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in pages.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def read(file, **given):
    """Text stands for a CSV file, and bytes for a workbook."""
    data, name = (file.encode(), "a.csv") if isinstance(file, str) else (file, "a.XLSX")
    return read_sheets(data, name, given)


def column(file, name, **settings):
    given = checked({}, settings) | {"x": name}
    return FileColumn(Table(read(file, **given), given), name, given)


def words_of(factor):
    return [factor.levels[code] if code >= 0 else None for code in factor.codes]


def of(*cells, separator=","):
    """A file whose column v holds these cells."""
    return f"id{separator}v\n" + "".join(f'r{i}{separator}"{c}"\n' for i, c in enumerate(cells))


def design(file, *x, **settings):
    return design_from(read(file), x=x or ["dose"], **settings).to_dict()


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "byte-order mark": "\ufeffdose\n1.5\n-2.25\n1234.5\n4\n6",
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Doses, by patient\n\n" + CLEAN,
    "title with more commas than the table": "a, b, c, d, e, f\n" + CLEAN,
    "title over decimal commas": "Doses, 2024\n" + CLEAN.replace(",", ";").replace(".", ","),
    "export details": "Exported,2024-01-02,\nRows,5,\n\n" + CLEAN,
    "group names": "who,what,what\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": "\n \n" + CLEAN.replace("Cy", "\n,,\n  \nCy") + ",,\n\n",
    "spaces and case": CLEAN.replace("dose", "  DOSE\u00a0").replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace("gain,", "gain"),
    "unnamed row names": CLEAN.removeprefix("name"),
    "semicolons in the text": CLEAN.replace("Ann", "A;n;n").replace("Bob", "B;o;b"),
    "a line break in a cell": CLEAN.replace("Ann", '"Ann,\nLee"'),
    "a real minus sign": CLEAN.replace("-", "−"),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "thousands spaces": CLEAN.replace("1234", "1\u202f234"),
    "currency": CLEAN.replace("1.5", "$1.5").replace("-2.25", "-$2.25"),
    "exponents": CLEAN.replace("1234.5", "1.2345E+03"),
    "one column under a title": "Doses, in mg\ndose\n1.5\n-2.25\n1234.5\n4\n6\n",
    "one column of decimal commas": "dose\n1,5\n-2,25\n1234,5\n4\n6\n",
    "an unused name twice": CLEAN.replace("name", "gain"),
    "footers": CLEAN + "Total,1243.75,18\nMean,248.75,3.6\nMax,1234.5,7\n\nSource: Trial, 2024\n",
    "an accountant's negative": CLEAN.replace("-2.25", "(2.25)"),
    "an accountant's debt": CLEAN.replace("-2.25", "($2.25)"),
    "a two-line cell with commas": CLEAN.replace("Ann", '"late, wet, cold,\nwindy,"'),
    "a cell whose lines look like rows": CLEAN.replace("Ann", '"a,1,2\nb,3,4\nc"'),
    "a two-line cell from Windows": CLEAN.replace("Ann", '"Ann\nLee"').replace("\n", "\r\n"),
    "a cell between line breaks": CLEAN.replace("Ann", '"\nAnn\n"'),
    "spaces before quotation marks": CLEAN.replace(",1.5", ', "1.5"'),
    "a note under the numbers": "dose,b\n1.5,1\n-2.25,1\n1234.5,1\n4,1\n6,1\nAll doses in mg\n",
    "workbook": workbook(data=ROWS),
    "workbook with a title": workbook(data=[[], ["Doses"], [], *([None, *row] for row in ROWS)]),
    "workbook with other sheets": workbook(empty=[], about=[["Doses"]], data=ROWS),
    "workbook of text": workbook(data=[["dose"], *([str(d).replace(".", ",")] for d in DOSES)]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_saved_gives_the_clean_values(form):
    doses = column(SAVED[form], "dose")
    settle_summaries(doses.table, [doses.amounts[0]])
    assert doses.numbers()[doses.table.used].tolist() == DOSES


@pytest.mark.parametrize(
    "form",
    sorted(
        set(SAVED)
        - {"group names", "title with more commas than the table", "one column under a title"}
    ),
)
def test_the_header_is_found_with_no_names_to_look_for(form):
    *_, sheet = read(SAVED[form]).values()
    assert find_header(sheet, {})[1] == find_header(sheet, {"x": ["dose"]})[1]


def test_years_can_be_column_names():
    file = "Batting\nplayer,2023,2024\nAnn,0.285,0.3\nBob,0.25,0.2\n"
    assert column(file, "2024").numbers().tolist() == [0.3, 0.2]


def test_an_exact_name_settles_a_tie_of_letter_case():
    assert column("x,X\n1,2\n3,4\n", "X").numbers().tolist() == [2, 4]


@pytest.mark.parametrize(
    ("file", "decimal", "values"),
    [
        (of("1.234", "2.345"), None, [1.234, 2.345]),
        (of("1.234", "2.345", separator="\t"), None, [1.234, 2.345]),
        (of("1,234", "0,345", separator=";"), None, [1.234, 0.345]),
        (of("1.234", "2,5", separator=";"), None, [1234, 2.5]),
        (of("1,234", "1,234,567"), None, [1234, 1234567]),
        ("v;w\n1,234;0,5\n2,345;1,5\n", None, [1.234, 2.345]),
        ("v;w\n1.234;0,5\n2.345;1,5\n", None, [1234, 2345]),
        ('v,w\n"1,234",0.5\n"2,345",1.5\n', None, [1234, 2345]),
        (of("1,234", "987", separator=";"), "comma", [1.234, 987]),
        (of("1,234", "987", separator=";"), "point", [1234, 987]),
        (workbook(a=[["v"], [1.234], ["2,5"]]), "comma", [1.234, 2.5]),
        (of("0.7%", "45 %"), None, [0.007, 0.45]),
        (of("1,50 €", "−2 €", separator=";"), None, [1.5, -2]),
        (of("130000000000001", ".5"), None, [130000000000001, 0.5]),
    ],
)
def test_numbers_are_read_as_the_file_shows_them_to_be_meant(file, decimal, values):
    assert column(file, "v", decimal=decimal).numbers().tolist() == values


@pytest.mark.parametrize("word", ["", "NA", "n/a", "NaN", "NULL", "#N/A", "#DIV/0!", ".", "-", "?"])
def test_spellings_of_a_missing_value(word):
    assert np.isnan(column(of(1, word, 3), "v").numbers()).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (
            of(1, "absent", 3),
            "column 'v' has 'absent' in cell B3, which is not a number.*--skip-rows or --missing",
        ),
        (of("absent", "absent", 3), "cell B2, .*not a number"),
        ("Title\n\nv\n1\n\n\nabsent\n3\n", "cell A7, .*not a number"),
        ('id,v\n"two\nlines",1\nb,absent\n', "cell B3, .*not a number"),
        (workbook(a=[[], [], [None, "v"], [None, 1], [], [None, "oops"]]), "'oops' in cell B6"),
        (workbook(a=[["v"], [1.234], ["2,5"]]), "cell A2, .* --decimal"),
        (workbook(a=[["v", "w"], ["1.234", "0,5"], ["875", "1,5"]]), "cell A2, .*--decimal"),
        (of(1, "(2"), "cell B3, .* not a number"),
        (of("0", "1", "2", "3+"), "cell B5, .* not a number.*--categories"),
        ('id,v\na,1\n"b,2\nc,3\nd,4\n', "line 3 opens a quotation mark"),
        ('v,g\n1,a\n2,"b\n\n3,c\n4,d\n', "line 3 opens a quotation mark"),
        ('v,g\r\n1,a\r\n2,"\r\n3,"\r\n4,b\r\n', "line 3 opens a quotation mark"),
        ('v,g,h\n1,a,b\n"2,c,d', "line 3 opens a quotation mark"),
        ('v,g\n1,a\n2,"b\n' + "3,c\n" * (sheets.BLOCK // 2 + 9), "line 3 opens a quotation mark"),
        ("v,w\n1,2\n3," + "a" * 2 * sheets.BLOCK, "a row is over the limit"),
        ("v,w\n1,5,2\n7,5,3\n", "row 2 has more cells"),
        ('v,g\n1,a\n2,"\n3,"\n4,b\n', "line 3 opens a quotation mark"),
        (of(1, "10²"), "cell B3, .*not a number"),
        (of(1, "1_000"), "cell B3, .*not a number"),
        (of("1,234", "987", separator=";"), "cell B2, .*decimals or thousands.*--decimal"),
        (of("987", "1.234", separator=";"), "cell B3, .*decimals or thousands"),
        (of("1,234", "987"), "decimals or thousands"),
        (of("1.5", "2,5"), "cell B3, .* --decimal"),
        (of("5%", "6%", "0.07"), "cell B4, but other cells are in %"),
        (of("$5", "$6", "£7"), r"cell B4, but other cells are in \$"),
        ("v,w,v \n1,2,3\n", "more than one column is named 'v'"),
        ("Title\na,b\n1,2\n", "no column is named 'v': the names are 'a', 'b'"),
        ("id,v\n", "no rows of data"),
        ("", "empty"),
        (",,\n \n", "empty"),
        (workbook(a=[]), "empty"),
        (b"id,v\n1,2\n", "not an .xlsx workbook"),
        (workbook(data=ROWS)[:-200], "damaged"),
        ("id,v\na,1\nb,1,234\nc,3\n", "row 3 has more cells than the 2 of the header"),
        ("id,v,w\na,1,\nb,1,234,\nc,3,\n", "row 3 has more cells"),
        (of("1.475", "185", "1.265", separator="\t"), "cell B2, .*decimals or thousands"),
        ("v,w\n" + "\0\1\2" * 9, "unreadable.*--encoding"),
        (workbook(a=[["v"], [1]], b=[["v"], [2]]), "choose among 'a', 'b' with --sheet"),
        (workbook(a=[["x"], [1]], b=[["y"], [2]]), "with --sheet"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "workbook",
)
def test_what_cannot_be_read_gets_a_message_that_names_the_cause(file, cause):
    with pytest.raises(ValueError, match=cause):
        column(file, "v").covariate()


PLACES = {
    "utf-8": "Zoë Москва 東京",
    "utf-16": "Zoë Москва 東京",
    "cp1252": "José Muñoz Peña Madrid León",
    "cp1251": "Москва Казань Иванов Петров Омск",
    "cp1250": "Łódź Kraków Gdańsk Wrocław Poznań",
    "cp932": "東京 大阪 さくら 田中 名古屋",
}


def places_in(saved_as, names, **given):
    data = "".join(f"{name},{k}\r\n" for k, name in enumerate(["place", *names])).encode(saved_as)
    table = Table(read_sheets(data, "a.csv", given), {})
    return list(Labels(table, "place")), table.sheet.note


@pytest.mark.parametrize("encoding", PLACES)
def test_text_is_decoded_and_an_encoding_that_was_guessed_is_named(encoding):
    names, note = places_in(encoding, PLACES[encoding].split())
    assert names == PLACES[encoding].split()
    assert ("--encoding" in note) == encoding.startswith("cp")


def test_any_other_encoding_can_be_given():
    assert places_in("koi8-r", ["Омск"], encoding="koi8-r") == (["Омск"], "")
    for wrong in "utf-8", "klingon", "hex":
        with pytest.raises(ValueError, match="unreadable: give its --encoding"):
            places_in("koi8-r", ["Омск"], encoding=wrong)


@pytest.mark.parametrize(
    "date", ["2024-01-31", "1/31/24", "31.01.2024", "2024-01-31T09:30", datetime.date(2024, 1, 31)]
)
def test_a_date_may_be_a_trend_or_a_category_so_the_reader_asks(date):
    with pytest.raises(ValueError, match=r"cell A2, .*--categories"):
        column(workbook(a=[["v"], [date], [date]]), "v").covariate()


@pytest.mark.parametrize(
    "cells",
    [
        "AA Aa aa BB", "AABB AaBb aabb", "a A b", "Na K Ca", "wt het null", "A B -", "red None",
        "<30 30-50 >50", "5mg 10mg", "2020Q1 2020Q2", "May June",
    ],
)  # fmt: skip
def test_categories_stand_as_spelt(cells):
    assert words_of(column(of(*cells.split()), "v").covariate()) == cells.split()


def test_a_words_case_spacing_and_accents_do_not_make_a_new_category():
    found = column(of("North", "north ", "North", "NORTH.", "caf\u00e9", "cafe\u0301", ""), "v")
    assert words_of(found.covariate()) == ["North"] * 4 + ["café"] * 2 + [None]
    assert "are ignored in column 'v'" in found.table.notes[-1]


@pytest.mark.parametrize("word", ["NA", "?", "〃"])
def test_a_category_that_may_mean_missing_is_asked_about(word):
    file = of("EU", word, "APAC")
    with pytest.raises(ValueError, match=r"cell B3, .*--missing none"):
        column(file, "v").covariate()
    assert words_of(column(file, "v", missing=word).covariate()) == ["EU", None, "APAC"]
    assert words_of(column(file, "v", missing="none").covariate()) == ["EU", word, "APAC"]


@pytest.mark.parametrize("code", [-99, -999, 999, 9999])
def test_a_number_that_may_be_a_code_is_asked_about(code):
    file = of(12, 30.5, code, 7, 41)
    with pytest.raises(ValueError, match=r"cell B4, .*--missing none"):
        column(file, "v").numbers()
    assert np.isnan(column(file, "v", missing=[f"{code}.0"]).numbers()).tolist().index(True) == 2
    assert column(file, "v", missing=["none"]).numbers()[2] == code


def test_settling_one_code_does_not_pass_another_and_a_likely_value_is_no_code():
    with pytest.raises(ValueError, match="'-99' in cell B3"):
        column(of(12, -99, -999, 7), "v", missing=["-999"]).numbers()
    assert column(of(400, 999, -99, -60), "v").numbers().tolist() == [400, 999, -99, -60]
    assert np.isnan(column(of(1, "lost", 3), "v", missing=["lost"]).numbers()[1])


def test_named_categories_are_taken_as_typed():
    file = of(*["North", "north", "007", "7", "NA"] * 2)
    names = design(file, "v", categories=["V"])["coefficients"]
    assert set(names) == {"v[7]", "v[NA]", "v[North]", "v[north]"}


def test_labels_stay_as_typed():
    def labels(file):
        return list(Labels(Table(read(file), {}), "v"))

    typed = labels(of("007", "NA", "1.50", "", "twin", "twin"))
    assert typed == ["007", "NA", "1.50", "unlabelled (row 5)", "twin (row 6)", "twin (row 7)"]
    book = workbook(a=[["v"], ["007"], ["NA"], [12], [datetime.date(2024, 1, 31)]])
    assert labels(book) == ["007", "NA", "12", "2024-01-31"]
    assert labels(of(*range(300), 299))[-3:] == ["298", "299 (row 301)", "299 (row 302)"]
    several = Labels(Table(read(of("a", "b", "a")), {}), "v")
    assert (several.take([]), several.take([2, 1])) == ([], ["a (row 4)", "b"])


@settings(derandomize=True, deadline=None)
@given(st.text("-+0123456789eE.,", min_size=1, max_size=7), st.sampled_from(["point", "comma"]))
def test_arrows_numbers_are_those_of_the_plain_rule(cell, decimal):
    (value,), _ = column(f"v;w\n{cell};1\n", "v", decimal=decimal).amounts
    plain = spelling.amount(cell, "." if decimal == "point" else ",")
    assert value == plain[0] if plain else not np.isfinite(value)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.text('ab1 ,"é'), min_size=1, max_size=4), min_size=1, max_size=6),
    st.sampled_from([",", ", "]),
)
def test_rows_of_any_lengths_keep_their_cells_and_their_order(rows, between):
    rows = [["v", "w"], *rows]
    lines = (between.join('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows)
    (sheet,) = read("\n".join(lines)).values()
    assert sheet.lengths.tolist() == list(map(len, rows))
    for k in range(len(sheet.columns)):
        cells = sheet.cells(k, np.arange(len(rows))).to_pylist()
        assert cells == [row[k] if k < len(row) else "" for row in rows]


@settings(derandomize=True, deadline=None)
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_survives_either_convention(value):
    english = f"{value:,}"
    assert spelling.amount(english, ".") == (value, "")
    assert spelling.amount(english.translate(str.maketrans(".,", ",.")), ",") == (value, "")


def test_rows_left_out_are_named_by_their_row_in_the_file():
    file = "Trial\n\n" + CLEAN + "\nFay,,1\nGus,3,NA\nHal,,\nTotal,1246.75,19\n"
    report = design_from(read(file), x=["dose"], y="gain")
    result = report.to_dict()
    assert result["n"] == 5
    assert [entry["row"] for entry in result["left_out"]] == [10, 11, 12, 13]
    assert result["coefficients"]["dose"]["row"] == 6
    for shown in (" ".join(repr(report).split()), report.to_html().replace("&#x27;", "'")):
        assert "Left out: rows 10, 12 (no value for 'dose'). Left out: row 11" in shown


def test_a_long_list_of_rows_is_cut_short_in_words_only():
    report = design_from(read(of(*(i if i % 2 else "" for i in range(300)))), x=["v"])
    assert "198, 200 and 50 more" in report.blocks()[-1]
    assert len(report.to_dict()["left_out"]) == 150


def test_short_rows_are_named():
    result = design(CLEAN.replace("Di,4,1", "Di,4"))
    assert result["n"] == 5
    assert any("taken as blank in row 5" in note for note in result["file_notes"])


def test_a_sheet_can_be_chosen():
    book = workbook(Old=ROWS[:-1], New=ROWS)
    assert (design(book, sheet="old")["n"], design(book, sheet="New")["n"]) == (4, 5)
    with pytest.raises(ValueError, match=r"no sheet is named 'x'.*'Old', 'New'"):
        design(book, sheet="x")


def test_a_design_from_a_file_equals_the_function_on_its_values():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.lognormal(size=(30, 3)), columns=["a", "y", "w"])
    data["g"], data["id"] = list("pqr") * 10, [f"u{i}" for i in range(30)]
    data.loc[29, "w"] = 0
    result = design(data.to_csv(sep=";", decimal=","), "A", "g", y="y", weights="w", label="id")
    kept = data[:29]
    direct = design_report(kept[["a", "g"]], kept.y, weights=kept.w, labels=kept.id).to_dict()
    assert result["coefficients"].keys() == direct["coefficients"].keys()
    for name, coefficient in direct["coefficients"].items():
        for field in ("estimate", "robust_se", "effective_points", "row"):
            assert result["coefficients"][name][field] == pytest.approx(coefficient[field])
    assert result["left_out"] == [{"row": 31, "reason": "a weight of zero"}]


def test_a_missing_retest_keeps_its_row():
    rng = np.random.default_rng(0)
    first, again = rng.normal(size=120) + rng.normal(0, 0.5, size=(2, 120))
    again[40:] = np.nan
    file = pd.DataFrame({"first": first, "again": again}).to_csv()
    result = selection_from(read(file), reading="first", retest="again", top="10%").to_dict()
    assert (result["n"], result["left_out"]) == (120, [])
    assert result["expected"] == pytest.approx(
        selection_report(first, retest=again, top=0.1).expected
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"x": ["dose"], "y": "dose"}, "'dose' is named twice"),
        ({"x": ["dose"], "formula": "gain ~ dose"}, "--x or --formula, not both"),
        ({"x": ["dose"], "cluster": "name", "independent": True}, "--independent, not both"),
        ({"x": ["dose"], "skip_rows": ["1.5"]}, "--skip-rows must be a plain number"),
        ({"x": ["dose"], "decimal": "dot"}, "point or comma"),
        ({"x": ["dose"], "header": 9}, "no rows of data below the names in row 9"),
        ({"x": ["gain"], "weights": "dose"}, "in row 3, .*negative"),
        ({"x": ["gain"], "y": "name"}, "cell A2, .*not a number"),
        ({"reading": "dose", "retest": "dose", "top": "0.2"}, "'dose' is named twice"),
        ({"reading": "gain", "error_sd": "dose", "top": "0.2"}, "row 3"),
        ({"reading": "gain", "error_sd": "six", "top": "0.2"}, "no column is named 'six'"),
        (
            {"reading": "gain", "error_sd": "1,234", "top": "0.2"},
            "--error-sd must be a plain number",
        ),
        ({"reading": "gain", "error_sd": "1", "top": "5"}, "such as 0.05 or 5%, not '5'"),
        ({"reading": "gain", "error_sd": "1", "bottom": "few"}, "such as 0.05 or 5%"),
    ],
)
def test_settings_that_cannot_be_met(settings, cause):
    with pytest.raises(ValueError, match=cause):
        (design_from if "x" in settings else selection_from)(read(CLEAN), **settings)


def test_an_error_sd_that_is_also_a_name_is_ambiguous():
    with pytest.raises(ValueError, match="both a number and a column's name"):
        selection_from(read("1,2\n5,6\n7,9\n8,3\n"), reading="1", error_sd="2", top="0.3")


def test_a_setting_of_zero_is_a_setting():
    assert selection_from(read(CLEAN), reading="dose", error_sd=1, below=0).report.selected == 1


def test_a_blank_marks_a_row_as_outside_the_group():
    assert column(of("Yes", "", "no", "1"), "v").flags().tolist() == [True, False, False, True]
    with pytest.raises(ValueError, match="'maybe' in cell B3"):
        column(of("yes", "maybe"), "v").flags()


def test_no_complete_row():
    with pytest.raises(ValueError, match="every row is left out"):
        design("a,b\n1,\n,2\n", "a", "b")


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("v\n" + "1\n" * sheets.MAX_ROWS, "2,000,000 rows"),
        ("v," * sheets.MAX_WIDTH + "v\n", "16,384 columns"),
        ("v," * 10_000 + "\n" + "1,2\n" * 3000, "25,000,000 cells"),
    ],
    ids=["rows", "columns", "cells"],
)
def test_a_text_file_past_a_limit_is_refused(file, cause):
    with pytest.raises(ValueError, match=f"over the limit of {cause}"):
        read(file)


def test_a_file_of_too_many_bytes_is_refused():
    with pytest.raises(ValueError, match="over the limit of 150,000,000 bytes"):
        read_sheets(bytes(sheets.MAX_BYTES + 1), "a.csv", {})


def test_a_small_workbook_that_unpacks_to_a_huge_one_is_refused():
    buffer = io.BytesIO(workbook(data=ROWS))
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", bytes(sheets.MAX_BYTES))
    with pytest.raises(ValueError, match="bytes unpacked"):
        read(buffer.getvalue())


def test_a_workbook_with_one_far_cell_is_refused():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "v"
    book.save(buffer)
    with pytest.raises(ValueError, match="25,000,000 cells"):
        read(buffer.getvalue())


def test_a_column_of_names_is_refused_as_a_covariate():
    with pytest.raises(ValueError, match="column 'id' has 5,000 categories"):
        design(of(*range(5000)), "id")
