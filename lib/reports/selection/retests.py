"""Readings whose error is learnt from retests."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from lib.montecarlo import Array
from lib.reports.selection.likelihood import DOUBT, LEAST_LOG, Curve, Learnt, Unknown, drift
from lib.reports.selection.limits import limits
from lib.reports.selection.measured import Measured

UNKNOWNS = {
    # The usual error's log s.d. is a parabola in the true score's normal score.
    "size": Unknown(0, 1),
    "slope": Unknown(0, 0.3),
    "bend": Unknown(0, 0.1),
    "odds": Unknown(-3.5, 1.5),  # of a slip, in logs: from 2 readings in 1,000 to a third
    "width": Unknown(1, 0.5),  # of slips, in logs: from 1 to 7 times the usual error
    "lean": Unknown(0, 1),  # their mean, in their own widths
}
STATED_SIZE = Unknown(0, 0.5)
WILD = 1e-8  # the least density of an error, so that a wild one says nothing of the rest
LEVELS = np.arange(-2.5, 2.6, 0.5)  # the normal scores at which the retests check the model
MISFIT_LOG_ODDS = -1  # that the model is wrong at one of those, before its retests are seen


@dataclass(frozen=True, kw_only=True)
class Retested(Measured):
    """Errors are normal as a rule, and now and then a slip from a wide t law on 3 d.f."""

    level: Curve  # a value's normal score among the readings
    rounding: float  # the least part of ``sd`` that the error can be, as readings were rounded

    def scale(self, at: Array, learnt: Learnt) -> Array:
        if not learnt:
            return super().scale(at, learnt)
        t = self.level(at)
        log = learnt["size"] + learnt["slope"] * t + learnt["bend"] * (t**2 - 1)
        return self.sd * (self.profile(at) * np.sqrt(np.exp(2 * log) + self.rounding**2))

    def error_variance(self, score: Array, learnt: Learnt) -> Array:
        if not learnt:
            return super().error_variance(score, learnt)
        rate, square = special.expit(learnt["odds"]), np.exp(2 * learnt["width"])
        slips = rate * square * (3 + (1 - rate) * learnt["lean"] ** 2)
        return super().error_variance(score, learnt) * (1 - rate + slips)

    def peak(self, nodes: Array, learnt: Learnt) -> tuple[Array, Array]:
        half = self.paired * (self.second - learnt["drift"] - self.x) / 2
        return self.x + half, self.scale(nodes, learnt) ** 2 / (1 + self.paired)

    def log(self, at: Array, variance: Array, learnt: Learnt) -> Array:
        scale, paired = np.sqrt(variance * (1 + self.paired)), np.flatnonzero(self.paired)
        log = self._one(self.x, at, scale, learnt)
        second, at, scale = (each.take(paired, axis=0) for each in (self.second, at, scale))
        log[paired] += self._one(second, at + learnt["drift"], scale, learnt)
        return log

    def _one(self, x: Array, at: Array, scale: Array, learnt: Learnt) -> Array:
        rate, width, lean = special.expit(learnt["odds"]), np.exp(learnt["width"]), learnt["lean"]
        at = at - rate * lean * width * scale  # slips lean one way, so usual errors lean the other

        def log_tail(error: Array, side: int) -> Array:
            t = side * (lean - error / width) / np.sqrt(3)
            slip = np.maximum(0.5 + (np.arctan(t) + t / (1 + t**2)) / np.pi, 1e-30)
            return np.log((1 - rate) * special.ndtr(-side * error) + rate * slip)

        error = (x - at) / scale
        usual = (1 - rate) / np.sqrt(2 * np.pi) * np.exp(np.maximum(error**2 / -2, LEAST_LOG))
        slip = rate * 6 * np.sqrt(3) / np.pi / width / (3 + (error / width - lean) ** 2) ** 2
        return self.censored(np.log((usual + slip + WILD) / scale), x, at, scale, log_tail)

    def nearness(self) -> Array:
        """Each first reading's weights on the two ``LEVELS`` that it lies between."""
        return np.maximum(1 - abs(self.level(self.x) - LEVELS) / (LEVELS[1] - LEVELS[0]), 0)


def retested(data: Measured, second: Array, size_is_stated: bool) -> Retested:
    """The likelihood with these second readings, which are NaN where there is none."""
    paired, changes = ~np.isnan(second), second - data.x
    distance = abs(changes - np.nanmedian(changes))[paired]
    capped = np.minimum(distance, np.quantile(distance, 0.8, method="lower"))  # lest one is wild
    guess = 1.0 if size_is_stated else capped.mean() or distance.mean()
    typical = guess * float(np.median(data.linked(data.x)[1]))
    stated = {"size": STATED_SIZE} if size_is_stated else {}
    places = np.quantile(data.x, special.ndtr(LEVELS)) + typical * LEVELS / 10  # which parts ties
    return Retested(
        x=data.x, w=data.w + np.log(guess), sd=data.sd * guess, df=data.df, profile=data.profile,
        whole_profile=data.whole_profile, second=np.where(paired, second, 0), paired=1.0 * paired,
        doubt=2 * DOUBT,
        unknowns=UNKNOWNS | {"drift": drift(data.x, changes, typical)} | stated,
        level=partial(np.interp, xp=places, fp=LEVELS),
        limits=limits(np.append(data.x, second[paired]), typical, data.whole_profile),
        # Rounding by k error s.d.s makes about k of the pairs tie. Twice that is a floor for the
        # error, which would otherwise shrink to nothing to explain the ties.
        rounding=2 * np.mean(abs(changes[paired]) <= typical / 1000),
    )  # fmt: skip


def bias(near: Array, counts: Array, misses: Array) -> Array:
    """At each level, the mean and the s.d. of the model's bias, given how retests missed it."""
    total = counts @ near + 1
    mean, variance = (counts * misses) @ near / total, (counts * misses**2) @ near**2 / total**2
    chance = special.expit(MISFIT_LOG_ODDS + mean**2 / (2 * variance + np.finfo(float).tiny))
    return np.array([chance * mean, np.sqrt(chance * (variance + (1 - chance) * mean**2))])
