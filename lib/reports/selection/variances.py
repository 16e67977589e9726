"""A column of error s.d.s, split into each unit's own part and a profile in the true score."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from lib.montecarlo import Array
from lib.reports.selection.likelihood import Curve
from lib.reports.selection.limits import fallen

MARGINS = np.array([0.01, 0.1, 1])  # beyond the readings, in ranges, where an s.d. may reach 0
POWER_SD = 0.5  # of the prior for each power in the profile: that of a Poisson count is 1/2
# The odds that s.d.s were worked out from the readings: as a rule, and for estimates and zeros.
ODDS = 1 / 3, 20
TIED = 1e-5  # in ranges
NEGLIGIBLE = 1e-6  # of the median variance: the log of a smaller one would swamp the trend
EXACT = 1e30  # degrees of freedom, at which Student's t is normal
ROUNDS = 6  # of reweighting
UNKNOWN = 0.75  # the quantile of the others that stands for an s.d. that is not known
CLEAR = 2  # standard errors, by which a slope must fall short before any s.d. is doubted
NOISIEST = np.pi**2 / 6  # the variance of a log variance on 2 d.f.: any more scatter is real


class Split(NamedTuple):
    """A unit's error is Student's t on ``df``, with the scale exp(``own``) × ``profile(θ)``."""

    own: Array
    df: Array
    profile: Curve = np.ones_like
    whole_profile: Curve = np.ones_like  # were all of the s.d.s' trend due to the readings


def split(x: Array, sd: Array, finite: Any, df: Array | None) -> Split:
    """The s.d.s, which are exact if ``df`` is None. One that is not ``finite`` is given as 0."""
    given = finite * (EXACT * (sd > 0) if df is None else np.minimum(df, EXACT))
    if np.ptp(sd[finite]) == 0:
        return Split(np.full(x.size, np.log(sd.max())), np.full(x.size, given.sum()))
    # In a pile at an end, as of counts of 0, a formula for the s.d. gives 0 or is patched.
    piled = _piled(x) & (df is None)
    piled &= np.sum((given > 0) & ~piled) >= 3
    curves, fitted = _curves(x, x), (given > 0) & ~piled
    trend, powers, prior_df = _trend(curves, sd**2, given * fitted)

    def moderated(trend: Array) -> Array:
        return np.log((prior_df * np.exp(2 * trend) + given * sd**2) / (prior_df + given)) / 2

    whole, whole_profile = curves @ powers, _profile(x, powers)
    unknown = np.where(given > 0, piled * fallen(whole_profile, x, x), 1)
    # True scores may follow precision instead, so the profile counts as far as it explains.
    odds = np.interp(unknown[finite].max() + (df is not None), (0, 1), ODDS) * whole[fitted].var()
    part = odds / (odds + np.var((moderated(trend) - trend)[fitted]) + np.finfo(float).tiny)
    own = moderated(trend - (1 - part) * (whole - whole.mean())) - part * whole
    own += unknown * (np.quantile(own[fitted], UNKNOWN) - own)
    profile = _profile(x, part * powers)
    middle = profile(np.median(x))
    if df is None:
        own[fitted] = _evened(x[fitted] / middle, own[fitted])
    else:  # estimates follow the reading, so by true score they are averaged over its error
        beside = profile(np.median(x) + np.exp(own) * middle * np.array([[-1], [1]]))
        own += np.log(np.mean(beside**2, axis=0) / middle**2) / 2
    return Split(own, given * (unknown < 1) + prior_df, profile, whole_profile)


def _piled(x: Array) -> Any:
    """Which readings share the lowest value, or the highest."""
    ends = abs(x - np.array([[x.min()], [x.max()]])) < TIED * np.ptp(x)
    return ends[ends.sum(axis=1) > 1].any(axis=0)


def _curves(x: Array, at: Array) -> Array:
    """The logs of the distances from ``at`` to points below and above all the readings."""
    place = (at - x.min())[:, None] / np.ptp(x)
    return np.log(np.hstack([place + MARGINS, 1 - place + MARGINS]))


def _profile(x: Array, powers: Array) -> Curve:
    """A product of powers of those distances, such as √x, x or √(x (1 − x)). It has no dip."""
    at = x.min() + np.ptp(x) * (1 - np.cos(np.linspace(0, np.pi, 100))) / 2  # closest at the ends
    heights = np.exp(_curves(x, at) @ powers)
    return partial(np.interp, xp=at, fp=heights) if powers.any() else np.ones_like


def _trend(curves: Array, variance: Array, df: Array) -> tuple[Array, Array, float]:
    """The log s.d.s' trend, its powers, and the d.f. of the scatter about it (Smyth 2004)."""
    usable = (variance > NEGLIGIBLE * np.median(variance[variance > 0])) & (df > 0)
    size = np.log(np.where(df, df, df.max()) + 1)
    df = df * (usable | (df < EXACT))  # an estimate may be 0 by chance, and still counts
    design = np.column_stack([np.ones(df.size), size - size.mean(), curves])
    shrinkage = np.append([1e-6, 1e-6], np.full(curves.shape[1], POWER_SD**-2))
    bounds = np.append([-np.inf, -np.inf], np.zeros(curves.shape[1])), np.inf
    halves, places = np.unique(np.where(df, df, 1) / 2, return_inverse=True)
    noise = special.polygamma(1, halves)[places]  # the variance of a log variance; then its bias
    log = np.log(np.where(usable, variance, 1)) - (special.psi(halves) - np.log(halves))[places]
    y, weights, trust = log / 2, 4 * usable / (noise + 1), usable / (noise + 1) ** 2
    candidates = np.geomspace(usable.sum(), 0.5, 50)  # no more d.f. than there are other units
    for _ in range(ROUNDS):
        root = np.linalg.cholesky((design.T * weights) @ design + np.diag(shrinkage))
        target = np.linalg.solve(root, design.T @ (weights * y))
        found = optimize.lsq_linear(root.T, target, bounds, method="bvls").x
        trend = design @ found
        excess = np.cov(log - 2 * trend, aweights=trust, ddof=0) - np.average(noise, weights=trust)
        prior_df = np.interp(excess, special.polygamma(1, candidates / 2), candidates)
        # A scoring step, since the ratios of the variances to their trend follow an F law.
        ratio, total = variance * np.exp(-2 * trend), prior_df + df
        y = trend + ((ratio - 1) / (prior_df + df * ratio) * (total + 2) / 2).clip(-1, None)
        weights = 2 * df * prior_df / (total + 2)
    return trend, found[2:], float(prior_df)


def _evened(x: Array, own: Array) -> Array:
    """Log s.d.s drawn together, so far as the noisier units' readings plainly spread too little.

    Squared deviations should rise with the stated variance, at a slope of 1 or more.
    """
    variance, design = np.exp(2 * own), np.column_stack([np.ones(x.size), own - own.mean()])
    weights = 1 / (variance + np.median(variance))
    gaps = x - design @ np.linalg.lstsq((design.T * weights) @ design, design.T @ (weights * x))[0]
    lever = weights**2 * (variance - np.average(variance, weights=weights**2))
    shortfall = lever * (variance - gaps**2 - np.average(variance - gaps**2, weights=weights**2))
    clear = max(shortfall.sum() - CLEAR * np.linalg.norm(shortfall), 0)
    noise = clear / max(clear, lever @ variance, np.finfo(float).tiny)
    evened = variance ** (1 - min(noise, NOISIEST / max(float(np.var(2 * own)), NOISIEST)))
    return np.log(evened * variance.mean() / evened.mean()) / 2
