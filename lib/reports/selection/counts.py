"""Binomial counts with a logit link, and Poisson counts with a log link."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from lib.montecarlo import Array
from lib.reports.selection.likelihood import DOUBT, Learnt, Likelihood, Unknown, drift

STRAY = Unknown(-1, 1.5)  # the log s.d. of a rate between readings, in typical standard errors


@dataclass(frozen=True, kw_only=True)
class Counts(Likelihood):
    """With retests, rates may stray between readings: beta-binomial, or negative binomial."""

    size: Array  # trials, or exposure
    binomial: bool

    def true_score(self, at: Array, learnt: Learnt) -> Array:
        return special.expit(at.clip(-700, 36)) if self.binomial else np.exp(at.clip(-300, 300))

    def linked(self, x: Array) -> tuple[Array, Array]:
        events = x * self.size + 0.5
        others = self.size - events + 1 if self.binomial else self.size
        return np.log(events / others), np.sqrt(1 / events + self.binomial / others)

    def working(self, at: Array) -> tuple[Array, Array]:
        rate = self.true_score(at, {})
        slope = rate * (1 - self.binomial * rate)
        return at + (self.x - rate) / slope, 1 / np.sqrt(self.size * slope)

    def peak(self, nodes: Array, learnt: Learnt) -> tuple[Array, Array]:
        x, se = self.linked((self.x + self.second) / (1 + self.paired))
        return x, (se**2 + np.exp(2 * learnt.get("stray", -np.inf))) / (1 + self.paired)

    def log(self, at: Array, variance: Array, learnt: Learnt) -> Array:
        if learnt:
            later = self._overdispersed(self.second, at + learnt["drift"], learnt["stray"])
            return self._overdispersed(self.x, at, learnt["stray"]) + self.paired * later
        total = np.logaddexp(0, at) if self.binomial else self.true_score(at, learnt)
        return self.size * (self.x * at - total)

    def _overdispersed(self, x: Array, at: Array, stray: float) -> Array:
        events, rate, shape = x * self.size, self.true_score(at, {}), np.exp(-2 * stray)
        if self.binomial:
            a, b = shape / (1 - rate), shape / rate
            return special.betaln(a + events, b + self.size - events) - special.betaln(a, b)
        odds = rate * self.size / shape
        rising = special.gammaln(events + shape) - special.gammaln(shape)
        return rising + events * np.log(odds) - (events + shape) * np.log1p(odds)

    def error_variance(self, score: Any, learnt: Learnt) -> Array:
        one = score * (1 - self.binomial * score)
        shared = one * np.exp(2 * learnt.get("stray", -np.inf))
        correlation = shared / (1 + self.binomial * shared)
        return one / self.size * (1 + (self.size - self.binomial) * correlation)

    def plain_variance(self) -> Array:
        """The error variance of each rate, were every true rate the same and steady."""
        return self.error_variance(np.average(self.x, weights=self.size), {})


def counted(rates: Array, size: Array, binomial: bool, second: Array) -> Counts:
    """The likelihood of these rates. ``second`` is NaN where there is no retest."""
    paired = ~np.isnan(second)
    data = Counts(
        x=rates, size=size, binomial=binomial, w=-np.log(size) / 2,
        second=np.where(paired, second, 0), paired=1.0 * paired,
    )  # fmt: skip
    if not paired.any():
        return data
    (first, se), (later, _) = data.linked(rates), data.linked(second)
    typical = float(np.median(se))
    stray = Unknown(STRAY.mean + np.log(typical), STRAY.sd)
    unknowns = {"stray": stray, "drift": drift(rates, later - first, typical)}
    return replace(data, unknowns=unknowns, doubt=2 * DOUBT)
