"""Which of a model's own factors its intervals are clustered by, when no clusters are given.

A few units followed over time make the same table as a few kinds of people, and in a short panel no
test tells them apart reliably. So there the model is taken at its word: the first absorbed factor
is its unit, and is clustered. So is any factor of many levels, which costs little. Any other is a
plain covariate, unless its rows show serial correlation along another factor, as along the years.
"""

from itertools import permutations

import numpy as np
from scipy import special

from lib.reports.cells import Factor
from lib.reports.design.columns import Columns
from lib.reports.design.fit import PERFECT, Fit
from lib.reports.design.hat import Array

MANY_LEVELS = 10  # from this many, needless clustering widens an interval by about 15% or less
LONG_SERIES = 50  # along so many levels, the test finds serial correlation even in two units
FALSE_ALARMS = 0.03  # what needless clustering by fewer levels may add to the average width
MATERIAL = 0.05  # the part of a variance that serial correlation must add, to matter


def groupings(data: Columns) -> list[str]:
    """The factors that are clustered whatever the outcome."""
    absorbed = {n: len(data.factors[n].levels) for n in data.absorbed if n in data.factors}
    long = any(levels >= LONG_SERIES for levels in absorbed.values())
    unit = None if long else next(iter(absorbed), None)
    return [n for n, f in data.factors.items() if n == unit or len(f.levels) >= MANY_LEVELS]


class Groupings:
    """The ways in which each of a fit's intervals is worked out. None stands for "by rows"."""

    def __init__(self, data: Columns, fit: Fit) -> None:
        self.data, self.always = data, groupings(data)
        self.factors = {} if data.independent or data.clusters else data.factors
        self.serial = []
        for name, along in permutations(self.factors, 2):
            if name not in self.always:
                cells = _Cells(self.factors[name], self.factors[along], along in self.always)
                if correlation := cells.correlation(fit):
                    self.serial.append((name, along, cells, correlation))

    def of(self, coefficient: str, weights: Array) -> list[str | None]:
        """A level of a factor is one cluster, so its own factor plays no part."""
        own, found = self.data.term_of.get(coefficient), set(self.always)
        for name, along, cells, correlation in self.serial:
            if along != own and correlation * cells.products(weights) > MATERIAL:
                found.add(name)
        return [*self.data.clusters] or [None, *(n for n in self.factors if n in found - {own})]


class _Cells:
    """Rows in a table of units by times. W is 1 for two rows in one cell, and a half if they are
    in one unit and one time apart. If the times are clusters already, then so are the cells, and
    the rows of each are ``merged`` into one.
    """

    def __init__(self, units: Factor, times: Factor, merged: bool) -> None:
        self.shape, self.merged = (len(units.levels), len(times.levels)), merged
        self.codes = units.codes * self.shape[1] + times.codes
        self.rows = self._sums(None)

    def products(self, values: Array) -> float:
        """v'Wv / v'v: the products of neighbours, over the squares."""
        sums = self._sums(values) / np.sqrt(self.rows.clip(1) if self.merged else 1)
        squares = np.vdot(sums, sums) if self.merged else values @ values
        return float(np.vdot(sums, _near(sums)) / squares - 1) if squares > PERFECT**2 else 0

    def correlation(self, fit: Fit) -> float:
        """That of neighbours' errors; or 0, if it passes a test like Durbin and Watson's.

        The fewer the units, the more width a false alarm costs, and the stricter is the test.
        """
        rows, units = self.rows.clip(max=1) if self.merged else self.rows, self.shape[0]
        neighbours, sizes = _near(rows) - 1, rows.sum(axis=1)  # of a row in each cell; of each unit
        pairs, n = np.vecdot(rows, neighbours), sizes.sum()
        dof = min(fit.dof, n - sum(self.shape) + 1)
        if not pairs.any() or dof < 1 or fit.perfect:
            return 0
        # Fitting the two factors lowers e'We even for independent errors: add that much back.
        lost = np.sum(pairs / sizes - pairs / n) + np.sum(rows * (rows - 1) / rows.sum(axis=0))
        excess = self.products(fit.residual) * dof + lost
        squares = np.vdot(rows, _near(rows, 1 / 4) - 1 - 2 * neighbours**2 / sizes[:, None])
        se = np.sqrt(2 * abs(squares + np.sum((pairs / sizes) ** 2)) * (1 - 1 / units))
        cost = special.stdtrit(units - 1, 0.975) / special.ndtri(0.975) - 1
        return excess / pairs.sum() if excess > -special.ndtri(FALSE_ALARMS / cost) * se > 0 else 0

    def _sums(self, values: Array | None) -> Array:
        return (
            np.bincount(self.codes, values, np.prod(self.shape)).reshape(self.shape).astype(float)
        )


def _near(table: Array, next_time: float = 1 / 2) -> Array:
    """Each cell, plus a part of the cells before and after it."""
    padded = np.pad(table, [(0, 0), (1, 1)])
    return table + next_time * (padded[:, :-2] + padded[:, 2:])
