"""Readings whose error has a stated s.d."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from lib.montecarlo import Array
from lib.reports.selection import variances
from lib.reports.selection.likelihood import DOUBT, Curve, Learnt, Likelihood
from lib.reports.selection.limits import limits

# Gauss's two-point rule for the mean of a function under the density 2 (1 − t), from 0 to 1.
GAUSS_RULE = (0.155, 0.636), (0.645, 0.364)  # places and weights
WORTHLESS = 1e6  # times the range of the readings, stands for an infinite s.d.
UNEVEN = 0.25  # the s.d. of a column of log s.d.s at which the doubt in them has doubled


@dataclass(frozen=True, kw_only=True)
class Measured(Likelihood):
    """Student's t, which for exact s.d.s is normal. At θ its scale is ``sd`` × ``profile(θ)``."""

    sd: Array
    df: Array
    profile: Curve = np.ones_like
    whole_profile: Curve = np.ones_like  # as much of one as the s.d.s could have

    def scale(self, at: Array, learnt: Learnt) -> Array:
        return self.sd * self.profile(at)

    def error_variance(self, score: Array, learnt: Learnt) -> Array:
        return self.scale(score, learnt) ** 2

    def true_score(self, at: Array, learnt: Learnt) -> Array:
        if not self.limits:
            return at
        # A unit whose reading is worthless has the usual error, as w has it.
        sd = self.scale(at, learnt) * np.exp(self.w) / self.sd
        return at - sum(limit.lost(at, sd) for limit in self.limits)

    def doubts(self, corrected: Array, learnt: Learnt) -> Array:
        # Errors that grow with the true score may be skewed, as a count's are, or may not.
        sd, whole = self.linked(corrected)[1], self.whole_profile
        growth = sd * (whole(corrected + sd) - whole(corrected - sd)) / (2 * whole(corrected))
        return np.hstack([super().doubts(corrected, learnt), growth])

    def log(self, at: Array, variance: Array, learnt: Learnt) -> Array:
        scale = self.sd
        # The quasi-likelihood has the deviance 2 ∫ (x − t) / V(t) dt.
        if self.profile is not np.ones_like:
            between = ((k, at + place * (self.x - at)) for place, k in GAUSS_RULE)
            scale = scale / np.sqrt(sum(k / self.profile(t) ** 2 for k, t in between))
        log = -(self.df + 1) / 2 * np.log1p(((self.x - at) / scale) ** 2 / self.df)
        return self.censored(log, self.x, at, scale, lambda e, side: special.log_ndtr(-side * e))

    def censored(self, log: Array, x: Array, at: Array, scale: Array, log_tail: Curve) -> Array:
        """These log densities, but for a reading at a limit the log chance of reaching it."""
        for limit in self.limits:
            stopped = limit.stopped(x)
            rows = stopped[:, 0] > 0
            error = ((limit.at - limit.side * limit.step / 2 - at) / scale)[rows]
            log[rows] += stopped[rows] * (log_tail(error, limit.side) - log[rows])
        return log


def stated(x: Array, sd: Array, df: Array | None) -> Measured:
    """The likelihood of readings with these s.d.s, of which some may be 0 or infinite."""
    finite, none = np.isfinite(sd), np.zeros(x.size)
    usable = finite & (sd > 0)
    w, total_df, profile, whole = variances.split(x, np.where(finite, sd, 0), finite, df)
    scale = np.where(finite, np.exp(w), WORTHLESS * (np.ptp(x) + sd[finite].max()))
    return Measured(
        x=x, w=w, sd=scale, df=total_df, profile=profile, whole_profile=whole,
        second=none, paired=none,
        doubt=DOUBT * (1 + min(np.log(sd[usable]).std() / UNEVEN, 1)),
        limits=limits(x[finite], np.median(sd[usable]), whole),
    )  # fmt: skip
