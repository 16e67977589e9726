"""The fewest rows, or clusters, whose removal changes a coefficient's sign or its significance.

A search proposes them. Only a refit, with the report's own interval, can accept them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from math import ceil
from typing import Any

import numpy as np
from scipy import special

from lib.reports.design import search
from lib.reports.design.hat import Coefficient, Rows
from lib.reports.design.intervals import Interval, Intervals

Units = tuple[int, ...]  # rows, or clusters
Path = Iterator[tuple[int, bool]]  # each unit to delete next, and whether that should be enough

MOST_REFITS = 120  # for one count
REFIT_WORK = 1e7  # entries of Q in all those refits: a very large design only confirms
ROW_COST = 10  # what else a refit does with a row, in entries of Q
CLUSTERED_COST = 5  # a very large design's search stops this much sooner if refits are clustered
COSINES = np.cos(np.pi * (np.arange(400) + 0.5) / 400)  # of evenly spaced angles


@dataclass
class Overturn:
    """The search for one coefficient, among rows or among the clusters of the factor ``by``."""

    c: Coefficient
    intervals: Intervals
    ways: list[str | None]  # of working out the interval, which every refit keeps
    interval: Interval
    scale: float  # of the coefficient, which c holds in other units
    by: str | None = None

    def __post_init__(self) -> None:
        c, by = self.c, self.by
        self.n = c.hat.n if by is None else int(self.intervals.factors[by].max()) + 1
        self.refits = min(MOST_REFITS, int(REFIT_WORK / (c.hat.q.size + ROW_COST * c.hat.n)))
        self.most = search.most_rows(c) if by is None else min(self.refits, self.n - 2)
        if not self.refits and any(self.interval.tried):
            self.most //= CLUSTERED_COST
        self.significant = abs(c.estimate) > self.interval.margin
        self._known: dict[Units, tuple[float, Interval] | None] = {(): (c.estimate, self.interval)}

    def results(self, labels: Callable[[Units], Any]) -> dict[str, Any]:
        sign, proved = self._flip_sign()
        found = {"sign": self._found(sign, proved, 0, labels), "significance": None}
        if np.isfinite(margin := self.interval.margin):
            units = self._shortest(self._path(-np.sign(self.c.estimate) * margin), self.changes)
            found["significance"] = self._found(*self._least(units, self.changes), margin, labels)
        return found | {"searched": self.most}

    def each(self) -> dict[str, Any]:
        """What leaving out each cluster in turn does."""
        moves, changing = self.interval.tried[self.by].moves, None
        if self.n <= self.refits and np.isfinite(self.interval.margin):
            changing = sum(self.changes((unit,)) for unit in range(self.n))
        left = None if moves is None else (self.c.estimate - moves) * self.scale
        span = None if left is None else [float(left.min()), float(left.max())]
        return {"by": self.by, "of": self.n, "range": span, "change_significance": changing}

    def refit(self, units: Units) -> tuple[float, Interval] | None:
        """The estimate and its interval without these units, if the rest determine it."""
        if units not in self._known:
            rows: Rows = np.array(units)
            if self.by is not None:
                rows = np.flatnonzero(np.isin(self.intervals.factors[self.by], units))
            self._known[units] = None
            if c := self.c.without(rows):
                interval = self.intervals.without(rows, c).of(c.weights, self.ways)
                self._known[units] = c.estimate, interval
        return self._known[units]

    def flips(self, units: Units) -> bool:
        return bool((fit := self.refit(units)) and fit[0] / self.c.estimate < -search.TIE)

    def changes(self, units: Units) -> bool:
        """Whether a significant estimate stops being so on its side of zero, or another starts."""
        if not (fit := self.refit(units)):
            return False
        estimate, margin = fit[0] * np.sign(self.c.estimate), fit[1].margin
        return bool(estimate <= margin if self.significant else abs(estimate) > margin)

    def _flip_sign(self) -> tuple[Units, bool]:
        if self.by is not None:
            return self._least(self._shortest(self._path(0), self.flips), self.flips)
        rows, proved = search.flip_sign(self.c, self.most)
        return (tuple(rows), proved) if rows and self.flips(tuple(rows)) else ((), False)

    def _path(self, margin: float) -> Path:
        if self.by is None:
            codes = self.intervals.factors.get(self.interval.by or "")
            return islice(search.deletions(self.c, margin, codes), self.most)
        return islice(self._cluster_deletions(np.sign(margin)), self.most)

    def _cluster_deletions(self, end: float) -> Path:
        """As ``search.deletions``, with a refit at every step."""
        units, side = Units(), np.sign(self.c.estimate + end * np.nan_to_num(self.interval.margin))
        while (fit := self.refit(units)) and (moves := fit[1].tried[self.by].moves) is not None:
            ends = fit[0] - moves
            if end:
                ends += end * fit[1].margin * np.sqrt(1 - moves**2 / (moves @ moves or 1))
            order = np.argsort(side * ends).tolist()
            if (unit := next((k for k in order if k not in units), None)) is None:
                return
            units += (unit,)
            yield unit, (self.changes if end else self.flips)(units)

    def _shortest(self, path: Path, works: Callable[[Units], bool]) -> Units:
        """Follow a path as far as its forecast, go on until a refit agrees, then bisect back."""
        units, fails, step = Units(), 0, 1
        for unit, enough in path:
            units += (unit,)
            if (enough or fails) and len(units) >= fails + step:
                if works(units):
                    break
                fails, step = len(units), 2 * step if fails else 1
        else:
            if not (self.refits and units and works(units)):
                return ()
        step = 1
        while self.refits and len(units) - fails > 1:
            fewer = units[: max(len(units) - step, (len(units) + fails) // 2)]
            units, fails = (fewer, fails) if works(fewer) else (units, len(fewer))
            step *= 2
        return units

    def _least(self, units: Units, works: Callable[[Units], bool]) -> tuple[Units, bool]:
        """Refit without every smaller set, as far as there are few enough."""
        sizes = search.sizes_to_try(self.n, len(units) or self.most + 1, self.refits)
        smaller = (each for size in sizes for each in combinations(range(self.n), size))
        units = next(filter(works, smaller), units)
        return units, len(units) <= len(sizes) + 1

    def _found(
        self, units: Units, proved: bool, margin: float, labels: Callable[[Units], Any]
    ) -> dict[str, Any] | None:
        if not (fit := units and self.refit(units)):
            return None
        se = self.interval.margin / special.stdtrit(self.interval.errors.df, 0.975)
        return {
            "count": len(units),
            "labels": labels(units),
            "estimate": (estimate := float(fit[0] * self.scale)),
            "interval": fit[1].around(estimate, self.scale),
            "proved": proved,
            "typical": typical_count(self.n, self.c.estimate / se, margin / se) if se > 0 else None,
        }


def typical_count(n: int, t: float, critical: float = 0) -> int:
    """How many of n rows must go to take t across a critical value, if x and y are normal.

    With correlation r, the product xy is E (r + cos φ), for an exponential E and a uniform angle.
    The slope is zero once the products above some cut, which sum to nr, have gone. To reach another
    correlation is the same problem, with the difference of the two on Fisher's scale.

    >>> typical_count(100, 3), typical_count(10_000, 3), typical_count(100, 3, critical=2)
    (13, 69, 4)
    """
    now, target = np.arcsinh(np.array([abs(t), critical]) / np.sqrt(max(n - 2, 1)))
    r = np.tanh(abs(now - target))
    scales, cut = (r + COSINES)[r + COSINES > 0], 0.0
    for step in 32 / 2 ** np.arange(20):  # bisection
        if (cut + step + scales) @ np.exp(-(cut + step) / scales) > r * COSINES.size:
            cut += step
    return max(1, ceil(n * np.exp(-cut / scales).sum() / COSINES.size))
