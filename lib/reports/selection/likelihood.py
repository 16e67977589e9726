"""What the model needs to know of any sort of reading."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from lib.montecarlo import Array
from lib.reports.selection.limits import Limit

DOUBT = 0.05  # no likelihood is exact, so a correction has a further s.d. of this part of itself
LEAST_LOG = -200  # a smaller power of e is as good as 0, and far slower

Curve = Callable[..., Any]
Learnt = dict[str, float]  # a value for each of the error's unknowns


class Unknown(NamedTuple):
    """The normal prior for one of the error's parameters, and where the search for it starts."""

    mean: float
    sd: float
    guess: float = 0  # above the mean


@dataclass(frozen=True, kw_only=True)
class Likelihood(ABC):
    """Each array is a column, with a row for each unit. ``at`` is on the scale of the link."""

    x: Array  # the first reading; for counts, the rate
    w: Array  # how noisy the unit is, on a log scale, apart from what its reading adds
    second: Array  # the retest, or 0
    paired: Array  # 1 if there is a retest, and 0 if not
    unknowns: dict[str, Unknown] = field(default_factory=dict)
    limits: tuple[Limit, ...] = ()
    doubt: float = DOUBT

    def map(self, function: Curve) -> Self:
        """The likelihood with a function applied to every column, to pick or to pool rows."""
        columns = {k: function(v) for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **columns)

    def linked(self, x: Array) -> tuple[Array, Array]:
        """Readings on the scale of the link, and their rough standard errors."""
        return x, np.sqrt(self.error_variance(x, {}))

    def plain_variance(self) -> Array:
        """Each reading's error variance as the correlation rule takes it, with nothing learnt."""
        return self.error_variance(self.x, {})

    def working(self, at: Array) -> tuple[Array, Array]:
        """The first readings made linear about ``at``, as a generalised linear model needs."""
        return self.linked(self.x)

    def peak(self, nodes: Array, learnt: Learnt) -> tuple[Array, Array]:
        """Each unit's own estimate of its true score, and the variance of that."""
        x, se = self.linked(self.x)
        return x, se**2

    def reading(self, learnt: Learnt) -> Array:
        """The true score that a unit's own readings point to."""
        return self.true_score(self.peak(self.x, learnt)[0], learnt)

    def doubts(self, corrected: Array, learnt: Learnt) -> Array:
        """By column, independent errors in these scores that come of no likelihood being exact."""
        return self.doubt * (corrected - self.reading(learnt))

    @abstractmethod
    def log(self, at: Array, variance: Array, learnt: Learnt) -> Array:
        """The log-likelihood of true scores ``at``, given the variance that ``peak`` gave."""

    @abstractmethod
    def true_score(self, at: Array, learnt: Learnt) -> Array:
        """The mean of a great many readings."""

    @abstractmethod
    def error_variance(self, score: Any, learnt: Learnt) -> Array:
        """The variance of a reading about this true score; with nothing learnt, a first guess."""


def balance(x: Array, paired: Any) -> float:
    """1 if the retested units' mean rank is the middle one, and 0 if it is at either end."""
    ordered, retested = np.sort(x), np.sort(x[paired])
    ranks = ordered.searchsorted(retested, "left") + ordered.searchsorted(retested, "right")
    return float(1 - (ranks.mean() / x.size - 1) ** 2)


def drift(x: Array, changes: Array, error_sd: float) -> Unknown:
    """A shift in every retest. At one end it would pass for regression, so is taken to be small."""
    paired = ~np.isnan(changes)
    odds = 1 / max(1 / balance(x, paired) - 1, 1e-4)  # at most, as good as a flat prior
    return Unknown(0, odds * error_sd, float(np.median(changes[paired])) / (1 + odds**-2))
