"""Rows of totals, means and the like. None is left out for its label or its arithmetic alone."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise, product, takewhile
from typing import Any

import numpy as np

from lib.montecarlo import Array
from lib.reports.cells import Codes
from lib.reports.files.sheets import SAMPLE, matches
from lib.reports.files.table import Table, listed
from lib.reports.spelling import marks

STATISTICS: dict[str, Any] = {
    r"s\.?e\.?m?|st\w*\.? ?err\w*": lambda x: x.std(ddof=1) / x.size**0.5,
    r"s\.?d|std|st\w*\.? ?dev\w*": lambda x: x.std(ddof=1),
    "mean|average|avg": np.mean,
    "median": np.median,
    "min|minimum": np.min,
    "max|maximum": np.max,
    r"\w*totals?|sum|all|overall": np.sum,
    "^n|count": np.size,
}
ROUNDING = 0.05  # of its value and of its column's s.d., by which a summary may be rounded
LONGEST = 10_000  # rows, beyond which the end of a group is not looked for


@np.errstate(over="ignore", invalid="ignore")  # an infinite sum agrees with nothing
def settle_summaries(table: Table, columns: list[Array]) -> None:
    """Leave out a labelled summary at the head or foot that adds up. Ask about any other."""
    free, body = np.flatnonzero(table.used & ~table.kept), table.used.copy()
    ends = (takewhile(lambda k: _stands_out(table, k), run[:SAMPLE]) for run in (free, free[::-1]))
    named = {k: _statistic(table, table.rows[k]) for run in ends for k in run}
    body[list(named)] = False
    for k, statistic in named.items():
        if _agreeing([k], statistic, columns, body):
            table.leave_out([k], "a summary")
        elif body.any() and any(np.isfinite(x[k]) for x in columns):
            table.notes.append(f"Row {table.rows[k] + 1} is used: only its label is a summary's.")
    rows, kept, *columns = map(table.in_use, (table.rows, table.kept, *columns))
    largest = {int(np.fmax(abs(x), 0).argmax()) for x in columns}
    found = {*_labelled(table, rows, columns), *(k for k in largest if _is_total(k, columns))}
    for x, step, start in product(columns, (1, -1), (0, 1)):  # subtotals follow, or lead
        found |= {range(x.size)[::step][k] for k in _subtotals(x[::step], start)}
    if numbers := [rows[k] + 1 for k in sorted(found) if not kept[k]]:
        raise ValueError(
            f"a total or other summary of the data is in {listed(numbers)}: "
            "leave it out with --skip-rows, or keep it as data with --keep-rows"
        )


def _label(table: Table, row: int) -> str:
    return next((cell for cell in table.sheet.texts(row) if cell and not marks(cell)), "")


def _statistic(table: Table, row: int) -> Any:
    """The statistic that a row's label names, if any."""
    label = _label(table, row)
    return next((f for w, f in STATISTICS.items() if re.search(rf"(?i)\b({w})\b", label)), None)


def _stands_out(table: Table, k: int) -> bool:
    """Whether a row's label names a statistic. A label that recurs is a category."""
    label, others = _label(table, table.rows[k]), map(table.sheet.texts, table.rows[:SAMPLE])
    return bool(_statistic(table, table.rows[k])) and sum(label in row for row in others) < 2


def _agreeing(rows: list[int], statistic: Any, columns: list[Array], others: Any) -> set[int]:
    """Those of the rows that hold this statistic of the others, in each column that they fill."""
    misses = np.full((len(columns), len(rows)), np.nan)
    for miss, x in zip(misses, columns, strict=True):
        if (sample := x[others][np.isfinite(x[others])]).size > 1:
            value = statistic(sample)
            miss[:] = abs(x[rows] - value) - ROUNDING * min(sample.std(), max(abs(value), 1))
    wrong = (misses > 0).any(axis=0) & (statistic is not np.sum)  # a total may give a rate's mean
    return set(np.compress((misses <= 0).any(axis=0) & ~wrong, rows))


def _labelled(table: Table, rows: Codes, columns: list[Array]) -> Iterator[int]:
    """Rows that hold the statistic that they name: of all the data, or of the group beside them.

    A rating of Average can do so by chance. So half of the rows that name a statistic must agree,
    and one group's is not enough, unless it is a total.
    """
    texts = (table.sheet.cells(c, rows[:LONGEST]) for c in range(len(table.names))[:SAMPLE])
    worded = np.any([matches(c, rf"(?i)\b({'|'.join(STATISTICS)})\b") for c in texts], axis=0)
    named = {k: f for k in np.flatnonzero(worded)[:SAMPLE] if (f := _statistic(table, rows[k]))}
    groups = [slice(a + 1, b) for a, b in pairwise([-1, *named, rows.size]) if b > a + 1]
    for statistic in set(named.values()):
        own = [k for k in named if named[k] is statistic]
        of_all = _agreeing(own, statistic, columns, np.delete(np.arange(rows.size), list(named)))
        found = set(of_all)
        for k in own:
            below = bisect(groups, k, key=lambda group: group.start)
            for group in groups[max(below - 1, 0) : below + 1]:
                found |= _agreeing([k], statistic, columns, group)
        if 2 * len(found) >= len(own) and (of_all or len(found) > 1 or statistic is np.sum):
            yield from found


def _is_total(k: int, columns: list[Array]) -> bool:
    """Whether a row is the total of two or more others, in two columns or in all that it has."""
    held = [x for x in columns if np.isfinite(x[k])]
    agree = [x for x in held if np.isclose(2 * x[k], x.sum(where=~np.isnan(x)), atol=0)]
    return sum((abs(x) > 0).sum() > 2 for x in agree) >= (2 if held[1:] else 1)


def _subtotals(x: Array, start: int) -> list[int]:
    """Rows that each total the block above them, if such blocks fill the table and most differ."""
    found, large = list[int](), set[float]()  # a large total is above every row of its block
    while (block := np.nan_to_num(x[start : start + LONGEST])).size > 1:
        ends = np.flatnonzero(np.isclose(block[1:], block.cumsum()[:-1], atol=0) & (block[1:] != 0))
        if not ends.size or len(found) > 2 * len(large) + SAMPLE:  # as in a column of 0 and 1
            return []
        found.append(row := start + ends[0] + 1)
        if ends[0] and abs(x[row]) > abs(block[: row - start]).max():
            large.add(x[row])
        start = row + 1
    grand = [k for k in (0, x.size - 1) if np.isclose(x[k], x[found].sum())]
    return found + grand if len(large) > max(1, len(found) / 2) else []
