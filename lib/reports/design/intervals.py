"""A coefficient's standard errors and its 95% interval.

The interval is estimate ± t × s.e., on Bell and McCaffrey's degrees of freedom. The s.e. is the
larger of the sandwich (HC2 or CR2) and the jackknife. It is worked out for each way in which the
rows may be alike, and the widest is kept.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from lib.reports.design.fit import PERFECT
from lib.reports.design.hat import Array, Coefficient, Hat, Rows
from lib.reports.design.sandwich import Clusters, Errors, by_rows

BUDGET = 1e10  # multiplications, for all of one fit's intervals: a few seconds
CR2_STEPS = 400  # what one coefficient's CR2 costs, in multiplications for each entry of Q
RULE_OF_THREE = 3  # −log 0.05: the most events that could be expected where none was seen


@dataclass(frozen=True)
class Interval:
    """``tried`` has the errors under each clustering, where None stands for "by rows"."""

    tried: dict[str | None, Errors]
    floor: float

    @cached_property
    def by(self) -> str | None:
        """The clustering that gives the widest interval, or the first that gives none."""
        return list(self.tried)[np.argmax([each.margin for each in self.tried.values()])]

    @property
    def errors(self) -> Errors:
        return self.tried[self.by]

    @property
    def margin(self) -> float:
        """NaN if there is no interval, as when the rows behind the estimate show no error."""
        return max(self.errors.margin, self.floor) if self.errors.se > PERFECT else np.nan

    def around(self, estimate: float, units: float) -> list[float] | None:
        margin = float(self.margin * units)
        return [estimate - margin, estimate + margin] if margin > 0 else None


@dataclass
class Intervals:
    """For the coefficients of one fit, each given by its weights.

    Once the budget is spent, degrees of freedom are a bound, and no more intervals are clustered.
    """

    hat: Hat
    residual: Array
    factors: dict[str, Rows]
    step: Array | None  # for an outcome of two values, their distance in each weighted row

    def __post_init__(self) -> None:
        self._clusters: dict[str, Clusters] = {}
        self._spent = 0

    def of(self, weights: Array, ways: list[str | None]) -> Interval:
        """The widest of these ways. Two factors with no None beside them are also tried at once."""
        hat, exact, clustered = self.hat, self._spent < BUDGET, ways != [None]
        if clustered and not exact:
            return Interval({None: Errors()}, 0)
        self._spent += (hat.q.size + hat.n) * (hat.q.shape[1] + 1 + CR2_STEPS * clustered)
        tried = {
            name: by_rows(hat, weights, self.residual, exact)
            if name is None
            else self._clustered(name, self.factors[name], weights)
            for name in ways
        }
        if len(tried) == 2 and None not in tried:
            tried[" and ".join(self.factors)] = self._two_way(weights, *tried.values())
        return Interval(tried, self._floor(weights))

    def without(self, rows: Rows, refit: Coefficient) -> "Intervals":
        """The same for a refit that lacks these rows."""
        factors = {name: np.delete(codes, rows) for name, codes in self.factors.items()}
        step = None if self.step is None else np.delete(self.step, rows)
        return Intervals(refit.hat, refit.residual, factors, step)

    def _clustered(self, name: str, codes: Rows, weights: Array) -> Errors:
        if name not in self._clusters:
            self._clusters[name] = Clusters(self.hat, codes)
        return self._clusters[name].errors(weights, self.residual)

    def _two_way(self, weights: Array, first: Errors, second: Errors) -> Errors:
        """Add the two variances, and take off that of the cells, which both have counted."""
        a, b = self.factors.values()
        cells = np.unique(a * (b.max() + 1) + b, return_inverse=True)[1]
        if cells.max() + 1 == cells.size:
            both = by_rows(self.hat, weights, self.residual)
        else:
            both = self._clustered("", cells, weights)
        one, other, twice = np.square([[e.sandwich, e.se] for e in (first, second, both)])
        sandwich, se = np.sqrt(np.max([one, other, one + other - twice], axis=0))
        return replace(first, sandwich=sandwich, se=se, df=np.minimum(first.df, second.df))

    def _floor(self, weights: Array) -> float:
        """Ten rows with no event show no variance, though their rate may be three in ten.

        So the margin is at least three events' effect on the estimate, up to what a variance
        common to all rows would give. It vanishes if the design or the residuals are symmetric.
        """
        if self.step is None:
            event, sd = self._event_and_sd
        else:
            weights, event, sd = weights * self.step, 1.0, 0.5
        squares = np.square(weights)
        size = squares.sum()
        effect = event * abs(squares @ weights) / size
        return float(min(RULE_OF_THREE * effect, special.ndtri(0.975) * sd * np.sqrt(size)))

    @cached_property
    def _event_and_sd(self) -> tuple[float, float]:
        """The residuals' third moment over their second is, for counts, one event."""
        squares = np.square(self.residual)
        rss, dof = squares.sum(), max(self.hat.n - self.hat.rank, 1)
        return float(abs(squares @ self.residual) / (rss or 1)), np.sqrt(rss / dof)
