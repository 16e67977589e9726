"""Which likelihood the data call for. A column of standard errors is not always what it seems.

It may have been computed from the readings themselves, as the root of a count is; or from a few
replicates, so that the smallest are small by luck.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from lib.montecarlo import Array
from lib.reports.selection.likelihoods import (
    GROSS_WIDTH,
    MOST_GROSS,
    Counts,
    Curve,
    LearntError,
    StatedError,
)
from lib.reports.selection.posterior import Mask, Posterior, normal_prior

FEWEST_FOR_PATTERNS = 20  # with fewer units, error s.d.s are taken as they are stated
FEWEST_TO_POOL = 5
LARGEST_DF = 1e6  # as good as infinite
SIZE_DOUBT = 0.1  # in the log of s.e.s from replicates that are plainly not normal
WELL_KNOWN = 20  # degrees of freedom, from which an s.d. says more of precision than a size does
SAMPLE = 4000  # units enough to see a pattern in
WHOLE = 0.6  # the mean of cos(2πk) over implied counts k, beyond which they are whole numbers
DF_TRIED = np.array([1, 2, 3, 4, 5, 7, 9, 14, 19, 29, np.inf])
PRIOR_DF_TRIED = np.geomspace(1, 3000, 20)
WILD = 8  # error sizes between two readings, beyond which one of them is a gross error
USUAL_GROSS = 0.005  # the guess at their share, unless wild pairs show more
STRONG = 5.0  # a log Bayes factor
SMALLEST, LARGEST = 1e-12, 1e9  # error s.d.s over the readings' spread: exact, and saying nothing


@dataclass(frozen=True)
class Correction:
    """A posterior, whose true scores are ``origin`` + ``unit`` × the model's own."""

    posterior: Posterior
    kind: str  # "normal", "t", "level", "binomial", "poisson" or "retests"
    sd: Array  # each unit's error s.d., as the correlation rule needs it
    origin: float = 0.0
    unit: float = 1.0
    inferred_df: float | None = None
    drift: float = 0.0  # a first guess, already taken off the retests
    drift_unit: float = 0.0  # of the rest of the drift, which the model learns


def from_counts(events: Array, size: Array, binomial: bool, unit: float = 1.0) -> Correction:
    rate = (events.sum() + 0.5) / (size.sum() + binomial)
    sd = unit * np.sqrt(rate * (1 - binomial * rate) / size)
    posterior = Posterior(Counts.of(events, size, binomial))
    return Correction(posterior, "binomial" if binomial else "poisson", sd, unit=unit)


def from_retests(x: Array, second: Array) -> Correction:
    origin, unit = _frame(x)
    first, second = (x - origin) / unit, (second - origin) / unit
    grain, limits = _grain_and_limits(first)
    changes = (second - first)[~np.isnan(second)]
    drift = float(np.median(changes))
    distance = abs(changes - drift)
    usual = distance <= 4 * np.quantile(distance[distance > 0], 0.75, method="lower")
    size = max(np.hypot.reduce(distance[usual]) / np.sqrt(2 * usual.sum() - 2), SMALLEST)
    drift *= bool(np.isinf(limits).all())  # a retest at a limit must stay there
    second = second - drift
    # Of two readings that disagree wildly, the likelier is the one nearer the other units'.
    own = np.where(abs(second) < abs(first), second, first)
    own = np.where(abs(second - first) < WILD * size, (first + second) / 2, own)
    z = np.linspace(-1, 1, 9) * min(3.0, -special.ndtri(2 / max(x.size, 10)))
    levels = np.quantile(first, special.ndtr(z)) + 0.2 * size * z
    data = LearntError(
        x=own, sd=size / np.sqrt(2 - np.isnan(second)), w=0 * own, count=np.ones(x.size),
        first=first, second=second, limits=limits, size=size,
        least_size=max(0.45 * grain, size / 100), gross=_gross_share(distance / size),
        normal_score=partial(np.interp, xp=levels, fp=z),
    )  # fmt: skip
    posterior = Posterior(data)
    sd = np.full(x.size, unit * np.sqrt(posterior.error_variance.mean()))
    return Correction(posterior, "retests", sd, origin, unit, None, unit * drift, unit * size)


def _gross_share(changes: Array) -> float:
    """The share of gross errors that the wild pairs point to. One alone is no surprise."""
    seen = 2 * np.arctan(GROSS_WIDTH / WILD) / (np.pi / 2)  # for each pair, if all were gross
    rate = ((changes > WILD).sum() - 1) / changes.size
    return float(np.clip(rate / seen, USUAL_GROSS, MOST_GROSS / 2))


def from_error_sd(x: Array, sd: Array, df: Array | None) -> Correction:
    told = np.isfinite(sd)
    patterned = told.sum() >= FEWEST_FOR_PATTERNS and np.ptp(sd[told]) > 0
    if patterned and df is None and told.all() and (counts := _as_counts(x, sd)):
        return from_counts(*counts)
    if df is None and (sd == 0).any():
        raise ValueError(
            f"error_sd must be positive, not 0 at position {np.argmin(sd)}: for counts give "
            "trials or exposure, and for an s.e. from a few replicates give error_df"
        )
    origin, unit = _frame(x[told])
    first = np.where(told, (x - origin) / unit, 0)
    scaled = np.clip(sd / unit, SMALLEST * (1 + abs(first)), LARGEST)
    grain, limits = _grain_and_limits(first[told])
    data = StatedError(
        x=first, first=first, sd=scaled, w=np.log(scaled), count=np.ones(x.size), limits=limits
    )

    def corrected(data: StatedError, kind: str, inferred_df: float | None = None) -> Correction:
        used = np.where(told, sd if data.df is None else unit * data.sd, np.inf)
        return Correction(Posterior(data, grain), kind, used, origin, unit, inferred_df)

    if df is not None:
        return corrected(_moderated(data, df, told, -origin / unit), "t")
    if patterned and (curve := _follows_level(first[told], scaled[told])):
        return corrected(replace(data, w=data.w - curve(first), log_sd_at=curve), "level")
    stated = corrected(data, "normal")
    likely_df, margin = _replicates(scaled[told]) if patterned else (np.inf, 0.0)
    if np.isinf(likely_df):
        return stated
    estimated = corrected(_moderated(data, np.full(x.size, likely_df), told, None), "t", likely_df)
    gain = estimated.posterior.log_evidence - stated.posterior.log_evidence
    return estimated if gain > margin else stated


def _frame(x: Array) -> tuple[float, float]:
    """A centre and a spread that no wild reading can move."""
    origin = float(np.median(x))
    distance = abs(x - origin)
    return origin, float(np.median(distance[distance > 0])) if distance.any() else 1.0


def _grain_and_limits(x: Array) -> tuple[float, tuple[float, float]]:
    """The step to which readings were rounded; and a floor and a ceiling, if they pile up there."""
    values, counts = np.unique(x, return_counts=True)
    if values.size < 3:
        return 0.0, (-np.inf, np.inf)
    grain = float(np.median(np.diff(values))) if values.size < x.size / 3 else 0.0
    piled = [counts[end] >= max(5, 1.5 * counts[inner]) for end, inner in ((0, 1), (-1, -2))]
    inside = 1e-9 * np.ptp(values[[0, 1]]), 1e-9 * np.ptp(values[[-1, -2]])  # room for rounding
    floor, ceiling = values[0] + inside[0], values[-1] - inside[1]
    return grain, (floor if piled[0] else -np.inf, ceiling if piled[1] else np.inf)


def _as_counts(x: Array, sd: Array) -> tuple[Array, Array, bool, float] | None:
    """The counts behind readings whose s.d.s are Poisson's or Wald's, if they are whole numbers."""
    for whole in (1.0, 100.0, np.inf):  # a proportion, a percentage, a rate
        inside = (x > 0) & (x < whole)
        if x.min() < 0 or x.max() > whole or (sd[inside] == 0).any() or inside.sum() < 10:
            continue
        rate, binomial = x[inside] / whole, bool(np.isfinite(whole))
        implied = (x[inside] / sd[inside]) ** 2 * (1 - rate)
        for events in (implied, implied + rate):  # the divisor may be n, or n − 1
            if (
                events.min() > 0.5
                and np.cos(2 * np.pi * events).mean() > WHOLE + 1 / events.size**0.5
            ):
                counts, size, unit = np.zeros(x.size), np.empty(x.size), whole if binomial else 1.0
                counts[inside] = np.rint(events)
                size[inside] = counts[inside] / (x[inside] / unit)
                # A count of 0, or of every trial, hides its size: take that of the nearest counts.
                rarer = np.minimum(counts, size - counts) if binomial else counts
                size[~inside] = np.median(size[inside][rarer[inside] < rarer[inside].min() + 0.5])
                return np.where(x == whole, size, counts), size, binomial, unit
    return None


def _broken_line(x: Array, corners: int) -> tuple[Array, Array]:
    """The corners of a broken line in x, and the columns on which to regress for its heights."""
    levels = np.unique(np.quantile(x, special.ndtr(np.linspace(-3.5, 3.5, corners))))
    return levels, np.column_stack([np.interp(x, levels, each) for each in np.eye(levels.size)])


def _follows_level(x: Array, sd: Array) -> Curve | None:
    """The log s.d. as a function of the reading, if stated s.d.s would give a reading away.

    They do when readings with like s.d.s vary less than those errors alone would make them.
    """
    x, sd = (each[np.argsort(x)[:: 1 + x.size // SAMPLE]] for each in (x, sd))
    levels, basis = _broken_line(x, min(9, x.size // 6))
    heights = np.linalg.lstsq(basis, np.log(sd))[0]
    explained = 1 - np.var(np.log(sd) - basis @ heights) / np.var(np.log(sd))
    trend = np.polynomial.Polynomial.fit(np.log(sd), x, 1, w=1 / sd)
    too_close = np.mean(((x - trend(np.log(sd))) / sd) ** 2) < 1
    if explained > 0.9 or (too_close and explained > 3 * levels.size / x.size):
        return partial(np.interp, xp=levels, fp=heights)
    return None


def _f_fits(log_variance: Array, df: Array) -> tuple[Array, Array]:
    """For each prior d.f. tried: the log of the prior variance, and the log-likelihood.

    Sample variances whose true values are scaled inverse χ² follow a scaled F law (Smyth 2004).
    """
    prior_df = PRIOR_DF_TRIED[:, None]
    half, prior_half = np.minimum(df, LARGEST_DF) / 2, prior_df / 2
    bias = special.digamma(half) - np.log(half) - special.digamma(prior_half) + np.log(prior_half)
    log_scale = (log_variance - bias).mean(axis=1, keepdims=True)
    y = log_variance - log_scale + np.log(half / prior_half)
    terms = half * y - (half + prior_half) * np.logaddexp(0, y) - special.betaln(half, prior_half)
    return log_scale[:, 0], terms.sum(axis=1)


def _moderated(data: StatedError, df: Array, told: Mask, zero: float | None) -> StatedError:
    """Variances shrunk towards their trend, as limma does, and an error that is then t.

    ``zero`` is where a reading of 0 lies on the data's scale, or None to allow no trend by level.
    """
    df, variance = np.minimum(df, LARGEST_DF), data.sd**2
    above_zero = data.sd > 2 * SMALLEST * (1 + abs(data.x))
    some = np.flatnonzero(told & above_zero)
    if some.size < FEWEST_TO_POOL:
        if not above_zero.all():
            raise ValueError("too few error s.d.s are above 0 to tell what those of 0 should be")
        return replace(data, df=df)
    some = some[np.argsort(variance[some])][:: 1 + df.size // SAMPLE]
    size = np.log(df + 1) - np.log(df[some] + 1).mean()
    slope, curve = _variance_trend(data.x[some], size[some].round(9), variance[some], df[some])
    trend = slope * size
    levels = np.quantile(data.x[some], [0.01, 0.5, 0.9, 0.99])
    if curve and (zero is None or curve(levels[1]) < curve(levels[[0, -1]]).min()):
        curve = None  # large variances at both ends are there because noisy units stray furthest
    positive = zero is not None and levels[0] > zero
    grows = curve is not None and positive and bool((np.diff(curve(levels)) > 0).all())
    if curve and grows:  # as with amounts and counts, which have no ceiling
        trend += 2 * curve(data.x)
    elif curve:
        # Near the end of a scale a few replicates must be alike, which exaggerates the curve. So
        # read it where quasi-likelihood would: two thirds of the way to a guess at the true score.
        sd = np.exp(trend / 2) * np.sqrt(np.mean((variance / np.exp(trend))[some]))
        mean, spread = normal_prior(data.x[some], sd[some], data.count[some])
        trend += 2 * curve(data.x + 2 / 3 * (mean - data.x) * sd**2 / (sd**2 + spread**2))
    log_scales, fits = _f_fits((np.log(variance) - trend)[some], df[some])
    prior_df = PRIOR_DF_TRIED[fits.argmax()].clip(max=some.size)
    prior = np.exp(log_scales[fits.argmax()] + trend)
    if prior_df > 8:  # a mean variance is unbiased whatever the replicates' law; a mean log is not
        prior *= np.average((variance / prior)[told], weights=df[told]) * (1 - 2 / prior_df)
    sd = np.sqrt((prior_df * prior + df * variance) / (prior_df + df)).clip(max=LARGEST)
    by_size = curve or (np.ptp(size) > 0 and np.median(df) < WELL_KNOWN)  # s.d.s would mislead
    w = -size / 2 if by_size else np.log(sd)
    doubt, curve = SIZE_DOUBT if curve else 0, curve if grows else None
    return replace(data, sd=sd, w=w, df=df + prior_df, log_sd_at=curve, prior_scales=(doubt,))


def _variance_trend(
    x: Array, size: Array, variance: Array, df: Array
) -> tuple[float, Curve | None]:
    """The slope of log variance in log size; and the log s.d. by level, if it follows the level."""
    y, weights = (
        np.log(variance) - special.digamma(df / 2) + np.log(df / 2),
        np.sqrt(df.clip(max=30)),
    )
    options = []
    for corners in (1, 3, 5, 7) if y.size >= 5 * FEWEST_FOR_PATTERNS else (1,):
        levels, basis = _broken_line(x, corners)
        columns = np.column_stack([size, basis]) * weights[:, None]
        slopes = np.linalg.lstsq(columns, y * weights)[0]
        misfit = y.size * np.log(np.var(y * weights - columns @ slopes) + 1e-9)
        options.append((misfit + corners * np.log(y.size), levels, slopes))  # Schwarz's criterion
    _, levels, slopes = min(options, key=lambda option: option[0])
    return slopes[0], partial(np.interp, xp=levels, fp=slopes[1:] / 2) if levels.size > 1 else None


def _replicates(sd: Array) -> tuple[float, float]:
    """The d.f. on which s.d.s look like estimates, and the evidence that readings must then add."""
    log_variance = 2 * np.log(np.sort(sd)[:: 1 + 4 * sd.size // SAMPLE])
    fits = [_f_fits(log_variance, np.array(df)) for df in DF_TRIED]
    best = int(np.argmax([fit.max() for _, fit in fits]))
    (log_scales, fit), n = fits[best], log_variance.size
    if fit.max() < max(fits[-1][1].max(), -n / 2 * np.log(2 * np.pi * np.e * log_variance.var())):
        return np.inf, 0.0
    ratios = np.exp(log_variance - log_scales[fit.argmax()])
    below = special.fdtr(min(DF_TRIED[best], LARGEST_DF), PRIOR_DF_TRIED[fit.argmax()], ratios)
    agrees = abs(below - (np.arange(n) + 0.5) / n).max() < 1.63 / np.sqrt(n)  # Kolmogorov, at 1%
    return float(DF_TRIED[best]), -STRONG / 2 if agrees else STRONG
