"""Ledger rows beside what was rebuilt for them, as the site shows them."""

import math

from book.ledger import Outcome, Row, error_places
from lib.reports.layout import Table

Judged = list[tuple[Row, Outcome]]

VERDICTS = {
    "exact": "matches",
    "simulated": "within error",
    "single_draw": "a plausible draw",
    "borrowed": "illustrated only",
}
STANDINGS = {"holds": "holds", "partly": "partly right", "wrong": "wrong"}
SOURCES = {"independent": "a second route", "book": "our own record"}
EXTRA_PLACES = 2  # past those of the expected value, so that a reader sees which way it rounds
MOST_DIGITS = 6  # as many as the ledger records


def quoted_table(judged: Judged) -> str:
    """The essay's figures among these. Each row's id is its anchor."""
    judged = [(row, outcome) for row, outcome in judged if row.is_quoted]
    headings = ("Quantity", "As quoted", "Rebuilt", "Tolerance", "Verdict")
    lines = [[*_line(row, outcome), VERDICTS[row.kind]] for row, outcome in judged]
    return _html(Table(headings, lines, [row.id for row, _ in judged])) if lines else ""


def recorded_table(judged: Judged) -> str:
    """The book's own figures among these, each with the source of its expected value."""
    headings = ("Quantity", "Expected", "Rebuilt", "Tolerance", "Expected from")
    lines = [[*_line(row, got), SOURCES[row.source]] for row, got in judged if not row.is_quoted]
    return _html(Table(headings, lines)) if lines else ""


def _html(table: Table) -> str:
    return f'<div class="figures">{table._repr_html_()}</div>'


def _line(row: Row, outcome: Outcome) -> list[str]:
    expected = row.expected
    if se := float(row.se or 0):
        expected += f" ± {se:.{error_places(se)}f}"
    rebuilt = ("mean " if row.kind == "single_draw" else "") + _rebuilt(row, outcome)
    is_rounding = row.kind == "exact" and not row.within
    figures = (expected, rebuilt, "rounding" if is_rounding else outcome.tolerance)
    return [row.quantity.replace(" = ", "\xa0=\xa0"), *(text.replace("-", "−") for text in figures)]


def _rebuilt(row: Row, outcome: Outcome) -> str:
    """The value to its error's first digit, or else to at least the places of the expected one."""
    value, se = outcome.value, outcome.se
    fewest = max(0, -round(math.log10(row.last_digit))) if row.expected else 0
    most = fewest + EXTRA_PLACES if row.expected else MOST_DIGITS
    if se and round(se, most):
        places = max(0, min(-math.floor(math.log10(se)), most))
        return f"{value:z.{places}f}{row.unit} ± {se:.{places}f}"
    before_point = math.floor(math.log10(abs(value) or 1)) + 1
    places = max(0, min(most, MOST_DIGITS - before_point))
    decimals = f"{value:.{places}f}".partition(".")[2].rstrip("0")
    return f"{value:z.{max(fewest, len(decimals))}f}{row.unit}"
