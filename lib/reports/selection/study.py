"""A study's fitted model in the readings' own units, and what it has learnt of the error."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import optimize, special

from lib.montecarlo import Array
from lib.reports.selection import inputs
from lib.reports.selection.counts import Counts, counted
from lib.reports.selection.likelihood import balance
from lib.reports.selection.measured import Measured, stated
from lib.reports.selection.posterior import Posterior
from lib.reports.selection.retests import retested

HEAVY = 0.25  # errors have heavy tails if the odds of a slip times its width squared exceed this
NOTICEABLE = 0.03  # a typical change in the log s.d.s, above which the report mentions it
PRECISION = 1e-12  # no error is taken to be a smaller part of a reading's distance from the median


@dataclass(frozen=True)
class Study:
    """A posterior, whose true scores are ``origin`` + ``unit`` × the model's own."""

    posterior: Posterior
    kind: str  # of likelihood
    origin: float = 0.0
    unit: float = 1.0

    @classmethod
    def of_counts(
        cls, rates: Array, second: Array, size: Array, binomial: bool, covariates: Array
    ) -> "Study":
        data = counted(rates, size, binomial, second)
        if not data.unknowns:
            sd = np.sqrt(data.plain_variance())
            inputs.check_spread(rates, sd, (size * sd) ** -2.0)
        return cls(Posterior(data, covariates), "binomial" if binomial else "poisson")

    @classmethod
    def of_measurements(
        cls, x: Array, second: Array, sd: Array | None, df: Array | None, covariates: Array
    ) -> "Study":
        finite = np.isfinite(x if sd is None else sd)
        origin = float(np.median(x[finite]))
        unit = float(np.median(abs(x - origin)[finite & (x != origin)]))
        x, second = np.where(finite, x - origin, 0) / unit, (second - origin) / unit
        least = PRECISION * (1 + abs(x))
        scaled = np.ones(x.size) if sd is None else np.maximum(sd / unit, least * (sd > 0))
        data = stated(x, scaled, df)
        if np.isnan(second).all():
            used = np.where(finite, data.linked(x)[1], np.inf)
            inputs.check_spread(x, used)
            kind = _kind(data, scaled, used) if df is None else "t"
        else:
            data, kind = retested(data, second, size_is_stated=sd is not None), "retests"
        return cls(Posterior(data, covariates), kind, origin, unit)

    @property
    def limits(self) -> list[float | None]:
        """The floor and the ceiling, where there is a whole pile."""
        digits = round(-np.log10(PRECISION * self.unit))  # so that a floor of 0 is not 1e-16
        ends = {
            limit.side: round(self.origin + self.unit * float(limit.at), digits) + 0.0
            for limit in self.posterior.data.limits
            if limit.pile == 1
        }
        return [ends.get(-1), ends.get(1)]

    def in_units(self, scores: Any) -> Array:
        """The model's scores in the readings' units, and within what a rate or a reading can be."""
        for side, at, _, pile, *_ in self.posterior.data.limits:
            scores = scores - pile * side * np.maximum(side * (np.asarray(scores) - at), 0)
        ends = {"binomial": (0, 1), "poisson": (0, np.inf)}.get(self.kind, (-np.inf, np.inf))
        return np.clip(self.origin + self.unit * np.asarray(scores), *ends)

    def rule(self, readings: Array) -> Array:
        """Scores by the correlation rule, with Paule and Mandel's variance of true scores."""
        x, noise = (readings - self.origin) / self.unit, (self.error_sd / self.unit) ** 2

        def log_mean_square(log_between: float) -> float:
            weights = 1 / (np.exp(log_between) + noise)
            return np.log(weights @ (x - np.average(x, weights=weights)) ** 2 / (x.size - 1))

        ends, between = np.log([1e-9 * noise.min(), 2 * x.var() + noise.min()]), 0.0
        if log_mean_square(ends[0]) > 0:
            between = np.exp(optimize.brentq(log_mean_square, *ends, xtol=1e-9))
        centre = np.average(x, weights=1 / (between + noise))
        return self.origin + self.unit * (centre + between / (between + noise) * (x - centre))

    @cached_property
    def error_sd(self) -> Array:
        """Every unit's error s.d. for the correlation rule: as given, as moderated or as learnt."""
        posterior, variance = self.posterior, self.posterior.data.plain_variance()[:, 0]
        if posterior.learnt:
            noise = posterior.noise(posterior.pools.data, posterior.of_pools)
            variance = variance * np.mean(noise[posterior.pool] / variance)
        return self.unit * np.sqrt(variance)

    @property
    def isolated(self) -> int:
        """How many readings are likelier to be outliers than to come from the fitted prior."""
        far = [fit.point.outlying > fit.point.density / 2 for fit in self.posterior.fits]
        return round(self.posterior.weights @ far @ self.posterior.counts)

    def retests(self) -> dict[str, Any] | None:
        """What the retests have shown."""
        data, learnt = self.posterior.data, self.posterior.learnt
        if not learnt:
            return None
        found: dict[str, Any] = {
            "count": self.posterior.retests,
            "error_sd": float(np.median(self.error_sd)),
            "drift": self.unit * learnt["drift"],
            "balance": balance(data.x[:, 0], data.paired[:, 0] > 0),
        } | dict.fromkeys(("heavy_tails", "gross_errors", "dispersion"))
        if isinstance(data, Counts):
            plain = float(data.plain_variance()[0, 0])
            found["drift"] *= plain * float(data.size[0, 0])  # from the link's scale to the rate's
            return found | {"dispersion": float(self.error_sd[0] ** 2 / plain)}
        slopes = [{"odds": 1, "width": 2}.get(name, 0) * k.sd for name, k in data.unknowns.items()]
        sd = np.linalg.norm(slopes @ self.posterior.best.errors[: len(slopes)])
        heavy = special.ndtr((learnt["odds"] + 2 * learnt["width"] - np.log(HEAVY)) / sd)
        gross = special.expit(learnt["odds"])
        return found | {"heavy_tails": float(heavy), "gross_errors": float(gross)}


def _kind(data: Measured, given: Array, used: Array) -> str:
    """What became of s.d.s that were given as exact."""
    if np.log(data.profile(data.x)).std() > NOTICEABLE:
        return "level"
    usable = np.isfinite(given) & (given > 0)
    change = np.median(abs(np.log(used[usable] / given[usable])))
    return "evened" if change > NOTICEABLE else "normal"
