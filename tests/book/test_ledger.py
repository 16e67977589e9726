import csv
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from book import Checks, ledger, record
from book.checks import CheckFailed
from book.ledger import Outcome, Row, judge
from book.ledger_tables import quoted_table, recorded_table
from lib.montecarlo import Estimate


def row(kind, expected, se="", source="essay"):
    return Row("an.id", "part/chapter", kind, source, "A quantity", expected, se)


def test_the_ledger_holds_every_quoted_figure_and_statement_once():
    with ledger.LEDGER.open(encoding="utf-8") as file:
        assert len(list(csv.DictReader(file))) == len(ledger.load())
    kinds = Counter(row.kind for row in ledger.load().values() if row.source == "essay")
    assert kinds == {"exact": 29, "simulated": 90, "single_draw": 8, "borrowed": 5}
    assert len(ledger.statements()) == 68


@pytest.mark.parametrize(
    ("expected", "value", "passes"),
    [
        ("0.7842", 0.78424, True),
        ("0.7842", 0.78426, False),
        ("76.1%", 0.7612, True),
        ("76.1%", 0.7616, False),
        ("1.50000e-14", 1.500004e-14, True),
        ("1.50000e-14", 1.50001e-14, False),
        ("0.7842", float("nan"), False),
    ],
)
def test_an_exact_figure_must_round_to_the_digits_written(expected, value, passes):
    assert judge(row("exact", expected), value).passed is passes


def test_a_simulated_figure_has_four_combined_errors_and_the_rounding():
    quoted, edge = row("simulated", "0.800", "0.004"), 4 * np.hypot(0.004, 0.002) + 0.0005
    assert judge(quoted, Estimate(0.8 + 0.99 * edge, 0.002)).passed
    assert not judge(quoted, Estimate(0.8 - 1.01 * edge, 0.002)).passed


def test_an_inflated_error_widens_nothing_and_is_itself_a_failure():
    quoted = row("simulated", "0.8000", "0.004")
    assert not judge(quoted, Estimate(0.819, 0.0029)).passed
    assert not judge(quoted, Estimate(0.8, 0.004)).passed
    assert not judge(quoted, Estimate(0.8, float("nan"))).passed


def test_a_single_draw_must_lie_in_the_central_99_per_cent():
    draws = np.linspace(0, 1, 1001)
    assert judge(row("single_draw", "99.4%"), draws).passed
    assert not judge(row("single_draw", "99.6%"), draws).passed
    assert not judge(row("single_draw", "0.004"), draws).passed


def test_a_blank_row_cannot_pass():
    assert not judge(row("exact", ""), 1.0).passed


def test_every_failure_is_reported_at_once():
    checks = Checks("selection/02-twenty-studies")
    checks.figure("tweedie.share.t.top1", 0.79)
    checks.statement("tweedie.says.halfway", False)
    checks.verdict("The kernel wins", False)
    with pytest.raises(CheckFailed) as failure:
        checks.table()
    assert str(failure.value).splitlines() == [
        "checks failed in selection/02-twenty-studies",
        "tweedie.share.t.top1: expected 0.7842, rebuilt 0.79, tolerance ±0.00005",
        "tweedie.says.halfway: the cells do not bear out the standing 'holds'",
        "this does not hold: The kernel wins",
    ]


def test_recording_averages_the_runs_and_keeps_the_error_of_one():
    runs = [Outcome(value, 0.012, False, "") for value in (0.5, 0.52)]
    blank = row("simulated", "", source="book")
    assert record.entry(blank, runs) == {"expected": "0.510", "se": "0.012"}
    assert record.entry(replace(blank, kind="exact"), runs[:1])["expected"] == "0.500000"
    with pytest.raises(ValueError, match="changes with the seed"):
        record.entry(replace(blank, kind="exact"), runs)


def test_every_row_has_a_check_that_can_fail():
    """Unless a range is given, zero must fail for a row whose expected value is not zero."""
    for row in ledger.load().values():
        if row.kind == "borrowed" or row.within:
            low, high = map(float, row.within.split(" to "))
            assert not ledger.judge(row, (low - 1) / row.scale).passed and low < high
        elif row.kind != "single_draw":
            zero = Estimate(0, float(row.se) / row.scale) if row.se else 0.0
            assert row.target == 0 or not ledger.judge(row, zero).passed, row.id


@pytest.mark.parametrize(
    ("figure", "rebuilt", "cells"),
    [
        (row("exact", "1.73514"), 1.735144999, ["1.73514", "1.73514", "rounding"]),
        (
            row("simulated", "9000", "410"),
            Estimate(9100, 200),
            ["9000 ± 410", "9100 ± 200", "±1800"],
        ),
        (
            row("simulated", "76%", "1"),
            Estimate(0.761, 0.005),
            ["76% ± 1.0", "76.1% ± 0.5", "±5 points"],
        ),
    ],
)
def test_a_check_is_shown_rounded_once_in_plain_digits_with_its_unit(figure, rebuilt, cells):
    shown = quoted_table([(figure, judge(figure, rebuilt))])
    assert re.findall(r"<td[^>]*>(.*?)</td>", shown)[:3] == cells


@pytest.mark.parametrize(
    ("expected", "rebuilt", "shown"),
    [("0.720000", 0.72, "0.720000"), ("8", 8, "8"), ("1.7", 1.73514, "1.735"), ("5%", 0.05, "5%")],
)
def test_a_rebuilt_value_has_at_least_the_places_of_the_expected_one(expected, rebuilt, shown):
    row = ledger.Row("a", "part/one", "exact", "book", "A", expected, "")
    cells = re.findall("<td.*?>(.*?)</td>", recorded_table([(row, ledger.judge(row, rebuilt))]))
    assert cells[:2] == [expected, shown]
