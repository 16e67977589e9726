"""Rows of totals, means and the like, known by their arithmetic wherever they stand.

A row is a summary when its agreement with a statistic of other rows is too close for chance. A
label such as "Total" lowers the bar, and never clears it alone.
"""

import re
import warnings
from collections.abc import Callable, Iterator
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from lib.montecarlo import Array

WORDS = re.compile(
    r"total|\b(sum|all|overall|mean|average|avg|median|min(imum)?|max(imum)?|n|count|var(iance)?"
    r"|s\.?[de]\.?m?|std?\.? ?(dev|err)\w*|std|standard (dev|err)\w*)\b",
    re.IGNORECASE,
)
TOTAL = "a total"
# The chance of a coincidence below which a row is a summary: with a label, a total, any other.
LABELLED_CHANCE, TOTAL_CHANCE, CHANCE = 0.02, 2e-3, 2e-6
BESIDE = 1000  # times as much is allowed in a row beside a sure summary
FINER = 100  # times less likely in data is a number with more decimals than its column
DISAGREEMENT = 10  # what a column that agrees with nothing multiplies that chance by
AT_FOOT = 12  # rows tried as summaries of the whole table
MOST_TRIED = 50  # coincidences looked into in one stretch of rows
FEW_STEPS = 3  # 0 + 1 + 2 is 3, so even steps begin with what looks like one subtotal
MOST_PLACES = 12  # decimal places that a number is taken to have
BLOCK = 16_000  # rows that stay in the cache


class _Columns:
    """Running sums, from which any run of rows has its statistics at once."""

    def __init__(self, x: Array, rows: NDArray[np.intp], labelled: Callable[[int], bool]) -> None:
        self.x, self.rows, self.labelled, self.sign = x, rows, labelled, 1
        sample = x[:: 1 + len(x) // 1000]
        self.centre = np.nanmedian(sample, axis=0)
        self.spread = np.nanmedian(abs(sample - self.centre), axis=0) * 4
        self.unit = np.nanquantile(_last_digit(sample), 0.3, axis=0, method="lower")
        self.varied = np.array([np.unique(column).size > 5 for column in sample.T])
        powers = np.zeros((3, x.shape[1], len(x) + 1))  # a column at a time is fast
        powers[0, :, 1:] = present = np.isfinite(x.T)
        np.subtract(x.T, self.centre[:, None], out=powers[1, :, 1:], where=present)
        np.square(powers[1], out=powers[2])
        self.running = np.cumsum(powers, axis=2, out=powers).mT

    def is_labelled(self, row: int) -> bool:
        return self.labelled(int(self.rows[row]))

    def reverse(self) -> None:
        """Turn the table upside down, since a summary may lead its rows or follow them."""
        self.x, self.rows, self.running = self.x[::-1], self.rows[::-1], self.running[:, ::-1]
        self.sign *= -1

    def statistics(self, start: int, stop: int | slice) -> dict[str, Array]:
        def summed(power: int) -> Array:
            ends = self.running[power, stop], self.running[power, start]
            return np.subtract(*ends[:: self.sign])

        n, offset = summed(0), summed(1)
        n[n < 2] = np.nan
        mean = offset / n + self.centre
        found = {TOTAL: mean * n, "a mean": mean}
        if isinstance(stop, int):
            squares = abs(summed(2) - offset**2 / n)
            sd = np.sqrt(squares / (n - 1))
            found |= {"an s.d.": sd, "an s.d. ": np.sqrt(squares / n), "an s.e.": sd / np.sqrt(n)}
        return found

    def kind(self, row: int, start: int, stop: int, bar: float) -> str | None:
        """What the row is to the rows from ``start`` up to ``stop``, if anything.

        ``bar`` multiplies the chance of a coincidence that is allowed.
        """
        value, n, labelled = self.x[row], stop - start, self.is_labelled(row)
        present, found = ~np.isnan(value), self.statistics(start, stop)
        digit = np.fmin(_last_digit(value), self.unit)
        widths = dict.fromkeys(found, digit) | {TOTAL: digit + self.unit * n**0.5 * (n > 9)}
        agree = {k: abs(value - v) <= widths[k] / 2 + 1e-9 * abs(v) for k, v in found.items()}
        kind = max(agree, key=lambda k: agree[k].sum())
        if n < 2 or not present.any() or not (labelled or agree[kind].any()):
            return None
        run = self.x[start:stop]
        times_largest = abs(value) / np.fmax.reduce(abs(run))
        width = np.maximum(digit, 2 * abs(value - found[kind]))
        chances = width / np.maximum(self.spread, abs(value - self.centre)).clip(1e-300)
        chances = np.where(self.varied | labelled, chances.clip(max=1), 1)
        chances /= np.where(times_largest > 2, n, 1) * np.where(digit < self.unit, FINER, 1)
        chances = np.maximum(chances, (run == value).mean(axis=0))  # ties agree with their mean
        either = agree[kind] | agree["a mean"]  # a total may give the mean of a column of rates
        chance = np.where(either, chances, np.where(present, DISAGREEMENT, 1)).prod()
        if labelled:
            rough = (times_largest > 2) & (abs(value - found[TOTAL]) < abs(value) / 4)
            others = [np.nanmedian(run, axis=0), np.fmin.reduce(run), np.fmax.reduce(run), n]
            ranked = np.any([abs(value - each) <= digit / 2 for each in others], axis=0)
            if 2 * rough.sum() >= present.sum() or chance < LABELLED_CHANCE:
                return TOTAL if rough.any() else kind.strip()
            return "a summary" if ranked[present].all() and present.sum() * bar > 1 else None
        stands_out = (times_largest[agree[kind]] > 1).sum() > 1 or (times_largest > 2).any()
        allowed = TOTAL_CHANCE if kind == TOTAL and stands_out else CHANCE * (kind != TOTAL)
        return kind.strip() if chance < allowed * bar else None


def _last_digit(x: Array) -> Array:
    """The worth of the last decimal place that each number needs."""
    shifted = x[..., None] * 10.0 ** np.arange(MOST_PLACES)
    whole = abs(shifted - np.rint(shifted)) <= 1e-13 * abs(shifted)
    places = np.where(whole.any(axis=-1), whole.argmax(axis=-1), MOST_PLACES)
    return np.where(np.isnan(x), np.nan, 10.0**-places)


def find_summaries(x: Array, labelled: Callable[[int], bool]) -> dict[int, str]:
    """Which rows of a table of numbers summarise others. ``labelled`` asks about a row's words."""
    if (blank := np.isnan(x[:: 1 + len(x) // 1000]).all(axis=0)).any():
        x = x[:, ~blank]
    if len(x) < 3 or x.size == 0:
        return {}
    found: dict[int, str] = {}
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        table = _Columns(x, np.arange(len(x)), labelled)
        for sign, search in product((1, -1), (_at_foot, _subtotals, _at_foot)):
            if len(table.x) != len(x) - len(found):
                rows = np.delete(np.arange(len(x)), list(found))
                table = _Columns(x.T.take(rows, axis=1).T, rows, labelled)
            if table.sign != sign:
                table.reverse()
            found |= {int(table.rows[k]): kind for k, kind in search(table).items()}
    return found


def _subtotals(table: _Columns) -> dict[int, str]:
    """Totals or means of one stretch of rows after another. The table's own total may lead it."""
    for first in (0, 1):
        found, start = dict[int, str](), first
        candidates = islice(_near_summaries(table, start), MOST_TRIED)
        while (row := next(candidates, None)) is not None:
            if kind := table.kind(row, start, row, 1 / len(table.x)):
                found[row], start = kind, row + 1
                candidates = islice(_near_summaries(table, start), MOST_TRIED)
        if len(found) > 1 or any(k - first > FEW_STEPS or table.is_labelled(k) for k in found):
            return found
    return {}


def _near_summaries(table: _Columns, start: int) -> Iterator[int]:
    """Rows that in half of their columns are near the total or mean of those since ``start``."""
    first, reach = start + 2, 64
    while first < len(table.x):
        rows = slice(first, min(start + reach, len(table.x)))
        near = np.zeros(rows.stop - first, dtype=bool)
        for kind, values in table.statistics(start, rows).items():
            slack = table.unit * (reach**0.5 if kind == TOTAL else 0.5)
            values -= table.x[rows]
            agreeing = (np.abs(values, out=values) <= slack).sum(axis=1, dtype=np.int16)
            near |= agreeing >= (table.x.shape[1] + 1) // 2
        yield from (first + np.flatnonzero(near)).tolist()
        first, reach = rows.stop, min(8 * reach, reach + BLOCK)


def _at_foot(table: _Columns) -> dict[int, str]:
    """A run of summaries of the whole table, down to its last row. One must be beyond doubt."""
    n = len(table.x)
    for stop, start in product(range(max(2, n - AT_FOOT), n), (0, 1)):
        foot = range(stop, n)
        if all(table.kind(row, start, stop, BESIDE) for row in foot) and any(
            table.kind(row, start, stop, 1) for row in foot
        ):
            return {row: table.kind(row, start, stop, BESIDE) or "" for row in foot}
    return {}
