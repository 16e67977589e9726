"""How readings arise from true scores: with a stated error, as counts, or as retests show."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lib.montecarlo import Array

Cells = NDArray[np.intp]
Curve = Callable[..., Any]

ROOT_TWO_PI = np.sqrt(2 * np.pi)
GROSS_WIDTH = 3  # in error sizes: the scale of the Cauchy law of gross errors, such as typing slips
MOST_GROSS = 0.1  # their largest share


@dataclass(frozen=True, kw_only=True)
class Likelihood(ABC):
    """The data, with an entry for each unit. Methods take θ on the link scale, a row a unit."""

    x: Array  # the unit's own estimate of θ
    sd: Array  # and roughly its error
    w: Array  # the log of that error, less any part that follows the reading itself
    count: Array  # how many units the entry stands for

    prior_scales: tuple[float, ...] = ()  # of the parameters φ, each 0 at its best guess
    identifies_phi: ClassVar[bool] = True  # if not, φ stays at 0 and only widens intervals
    averaged: ClassVar[int | None] = None  # which of them is too uncertain for its mode to serve

    @abstractmethod
    def log_density(self, theta: Array, phi: Array) -> Array:
        """The log-likelihood of each θ."""

    @abstractmethod
    def true_score(self, theta: Array, phi: Array) -> Array:
        """The mean of a great many readings."""

    @abstractmethod
    def error_variance(self, theta: Array, phi: Array) -> Array:
        """The variance of one more reading."""

    def width(self, phi: Array) -> Array:
        """The width of the likelihood's peak."""
        return self.sd

    def features(self) -> tuple[Array, Array, Array]:
        """Three numbers such that units within 1 of each other in all have much the same data."""
        band = np.rint(8 * np.log(self.sd))
        return 4 * self.x / np.exp(band / 8), 8 * np.log(self.sd), 8 * self.w

    def binned(self, fineness: float, most: int) -> tuple[Self, Cells]:
        """Like units merged into at most ``most`` entries, and the entry of each unit.

        After this, the cost of a fit no longer depends on the number of readings.
        """
        level, *others = self.features()
        steps = np.full(2, 1 / fineness)
        while (cells := _cells(level / steps[0], *(v / steps[1] for v in others))).max() >= most:
            excess = max(1.3, (cells.max() / most) ** 0.4)
            steps *= excess, excess if steps[1] < 1 else excess**0.3  # the level matters least
        count = np.bincount(cells, self.count)
        merged: dict[str, Any] = {
            name: np.bincount(cells, self.count * v) / count for name, v in self._columns()
        }
        merged["count"] = count
        return replace(self, **merged), cells

    def take(self, rows: Cells) -> Self:
        return replace(self, **{name: column[rows] for name, column in self._columns()})

    def _columns(self) -> list[tuple[str, Any]]:
        return [(name, v) for name, v in vars(self).items() if isinstance(v, np.ndarray)]


def _cells(*features: Array) -> Cells:
    key = np.zeros(features[0].size)
    for feature in (each for each in features if np.ptp(each) > 0):
        rounded = np.rint(feature)
        rounded -= rounded.min()
        key = key * (rounded.max() + 1) + rounded
        if key.max() > 4 * key.size + 1e4:  # too sparse to count in an array
            key = np.unique(key, return_inverse=True)[1].astype(float)
    index = key.astype(np.intp)
    return (np.cumsum(np.bincount(index) > 0) - 1)[index]


@dataclass(frozen=True, kw_only=True)
class Counts(Likelihood):
    """Binomial counts, with θ the log odds; or Poisson counts, with θ the log rate."""

    events: Array
    size: Array  # trials, or exposure
    binomial: bool
    origin: float  # taken off θ, so that it is near 0
    bounds: tuple[float, float]  # far beyond every count's reach, so that nothing overflows

    @classmethod
    def of(cls, events: Array, size: Array, binomial: bool) -> Self:
        failures = size - events + 0.5 if binomial else size
        x = np.log((events + 0.5) / failures)
        sd, origin = np.sqrt(1 / (events + 0.5) + binomial / failures), float(np.median(x))
        given: dict[str, Any] = {
            "events": events,
            "size": size,
            "binomial": binomial,
            "origin": origin,
        }
        x -= origin
        given["bounds"] = x.min() - 15, x.max() + (15 if binomial else 5)
        return cls(x=x, sd=sd, w=-np.log(size) / 2, count=np.ones(x.size), **given)

    def features(self) -> tuple[Array, Array, Array]:
        root = np.sqrt(self.events / self.size)  # these transforms give every count the same error
        even = 2 * (np.arcsin(root) if self.binomial else root) * np.exp(-np.rint(8 * self.w) / 8)
        rarer = np.minimum(self.events, self.size - self.events) if self.binomial else self.events
        return 4 * even, 4 * np.minimum(rarer, 3), 8 * self.w

    def log_density(self, theta: Array, phi: Array) -> Array:
        events, size = self.events[:, None], self.size[:, None]
        theta, own = self._bounded(theta), self.x[:, None] + self.origin
        gap = theta - own  # measured from the unit's own estimate, or large counts lose every digit
        if self.binomial:
            return events * gap - size * np.log1p(special.expit(own) * np.expm1(gap))
        return events * gap - size * np.exp(own) * np.expm1(gap)

    def true_score(self, theta: Array, phi: Array) -> Array:
        return (special.expit if self.binomial else np.exp)(self._bounded(theta))

    def error_variance(self, theta: Array, phi: Array) -> Array:
        rate = self.true_score(theta, phi)
        return rate * (1 - self.binomial * rate) / self.size[:, None]

    def _bounded(self, theta: Array) -> Array:
        return np.clip(theta, *self.bounds) + self.origin


@dataclass(frozen=True, kw_only=True)
class Measurements(Likelihood):
    """Readings with an added error. One at a floor or a ceiling says only that it got so far."""

    first: Array
    limits: tuple[float, float]

    def at_limit(self, reading: Array) -> Array:
        """1 at the ceiling, −1 at the floor, and otherwise 0."""
        if self.limits == (-np.inf, np.inf):
            return np.zeros(reading.shape)
        return 1.0 * (reading >= self.limits[1]) - (reading <= self.limits[0])

    def true_score(self, theta: Array, phi: Array) -> Array:
        score = theta
        for side, limit in zip((-1, 1), self.limits, strict=True):
            if np.isfinite(limit):
                sd = np.sqrt(self.error_variance(theta, phi))
                z = side * (theta - limit) / sd
                score = score - side * sd * (z * special.ndtr(z) + np.exp(-z * z / 2) / ROOT_TWO_PI)
        return score

    def _censored(self, log_density: Array, reading: Array, z: Array) -> Array:
        if (side := self.at_limit(reading)).any():
            log_density[side != 0] = special.log_ndtr(-side[side != 0, None] * z[side != 0])
        return log_density


@dataclass(frozen=True, kw_only=True)
class StatedError(Measurements):
    """Normal error of a stated size; Student's t, if that size is an estimate on ``df``."""

    df: Array | None = None
    log_sd_at: Curve | None = None  # how the log s.d. follows the level, if it does
    prior_scales: tuple[float, ...] = (0,)  # φ is the log of a factor on every s.d.
    identifies_phi: ClassVar[bool] = False

    def features(self) -> tuple[Array, Array, Array]:
        level, precision, w = super().features()
        side = self.at_limit(self.first)
        return level, precision + 1e3 * side, w

    def width(self, phi: Array) -> Array:
        return np.where(self.at_limit(self.first), np.inf, self.sd)

    def log_density(self, theta: Array, phi: Array) -> Array:
        sd, first = np.exp(phi[0]) * self.sd[:, None], self.first[:, None]
        # Wedderburn's quasi-likelihood, whose integral is weighted two thirds of the way to θ.
        z = (first - theta) / self._sd((first + 2 * theta) / 3 if self.log_sd_at else theta, phi)
        if self.df is None:
            return self._censored(-z * z / 2 - np.log(ROOT_TWO_PI * sd), self.first, z)
        df = self.df[:, None]
        scale = np.log(sd * np.sqrt(df)) + special.betaln(df / 2, 0.5)
        return self._censored(-(df + 1) / 2 * np.log1p(z * z / df) - scale, self.first, z)

    def error_variance(self, theta: Array, phi: Array) -> Array:
        inflation = 1 if self.df is None else 1 + 2 / np.maximum(self.df[:, None] - 2, 1)
        return np.broadcast_to(inflation * self._sd(theta, phi) ** 2, theta.shape)

    def _sd(self, theta: Array, phi: Array) -> Array:
        if self.log_sd_at is None:
            return np.exp(phi[0]) * self.sd[:, None]
        return self.sd[:, None] * np.exp(
            phi[0] + self.log_sd_at(theta) - self.log_sd_at(self.x)[:, None]
        )


@dataclass(frozen=True, kw_only=True)
class LearntError(Measurements):
    """Error from Johnson's S_U family, with mean 0 and a size that may follow the level.

    φ holds the retests' drift; the log size, with its slope and curvature in the normal score of
    the level; the log tail weight and the skew; and the log odds of a gross error, less the guess.
    Retests may be chosen by their first reading.
    """

    second: Array  # NaN where there is none
    size: float  # a first guess
    least_size: float  # or rounded readings would pass for exact ones
    normal_score: Curve
    gross: float  # a first guess at the share of errors that are gross

    prior_scales: tuple[float, ...] = (30, 1, 0.04, 0.01, 0.6, 0.12, 1)
    averaged: ClassVar[int | None] = 4  # heavy tails in the error look much like those in scores
    USUAL_TAIL: ClassVar[float] = 0.35  # 0 is normal, and 0.65 is like t on 4 degrees of freedom

    def features(self) -> tuple[Array, Array, Array]:
        change = np.nan_to_num(4 * np.arcsinh((self.second - self.first) / self.size / 3) * 3)
        kind = 9 * np.isnan(self.second) + 3 * self.at_limit(self.first)
        level = np.where(np.isnan(self.second), self.first, (self.first + self.second) / 2)
        return 4 * level / self.size, change / 2, 1e3 * (kind + self.at_limit(self.second))

    def width(self, phi: Array) -> Array:
        lone = np.isnan(self.second)
        width = self._size(self.x, phi) / np.sqrt(2.0 - lone)
        if (side := self.at_limit(self.first)).any():
            width[side * np.where(lone, 1, self.at_limit(self.second)) != 0] = np.inf
        return width

    def log_density(self, theta: Array, phi: Array) -> Array:
        size, lone = self._size(theta, phi), np.isnan(self.second)
        again = np.flatnonzero(~lone) if lone.any() else slice(None)
        both = self._one_reading(self.first, theta, size, phi)
        drifted = theta[again] + phi[0] * self.size
        both[again] += self._one_reading(self.second[again], drifted, size[again], phi)
        return both

    def error_variance(self, theta: Array, phi: Array) -> Array:
        tail, skew = self.shape(phi)
        variance = np.expm1(tail**2) * (np.exp(tail**2) * np.cosh(2 * skew) + 1) / 2
        return self._size(theta, phi) ** 2 * variance / (tail * np.cosh(skew)) ** 2

    def shape(self, phi: Array) -> tuple[float, float]:
        """The a and c of the error, which is sinh(a Z + c), centred and scaled."""
        return self.USUAL_TAIL * np.exp(min(phi[4], 1.3)), np.clip(phi[5], -4, 4)

    def gross_share(self, phi: Array) -> float:
        return MOST_GROSS * special.expit(phi[6] + special.logit(self.gross / MOST_GROSS))

    def _size(self, theta: Array, phi: Array) -> Array:
        z = self.normal_score(theta)
        log_size = np.clip(phi[1] + z * (phi[2] + phi[3] * z) - phi[3], -12, 12)
        return np.sqrt(np.exp(2 * log_size) * self.size**2 + self.least_size**2)

    def _one_reading(self, reading: Array, theta: Array, size: Array, phi: Array) -> Array:
        (tail, skew), share = self.shape(phi), self.gross_share(phi)
        error, stretch = (reading[:, None] - theta) / size, tail * np.cosh(skew)
        y = error * stretch + np.exp(tail**2 / 2) * np.sinh(skew)
        root = np.sqrt(1 + y * y)
        z = (np.copysign(np.log(abs(y) + root), y) - skew) / tail
        height = (1 - share) * stretch / (tail * ROOT_TWO_PI)
        density = np.exp(np.maximum(-0.5 * z * z, -600)) * height / root
        density += share * GROSS_WIDTH / np.pi / (GROSS_WIDTH**2 + error * error)
        log_density = self._censored(np.log(density / size), reading, z)
        if (side := self.at_limit(reading)).any():
            beyond = np.arctan2(GROSS_WIDTH, side[:, None] * error)[side != 0] / np.pi
            usual = log_density[side != 0] + np.log1p(-share)
            log_density[side != 0] = np.logaddexp(usual, np.log(share * beyond + 1e-300))
        return log_density
