"""The correlation rule, and Tweedie's formula on two estimates of the density of readings."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike

from lib.montecarlo import Array, as_count, as_numbers, as_positive
from lib.selection.populations import ERROR_VARIANCE

FEWEST_READINGS = 10
KERNEL_CUTOFF = 7  # bandwidths: a kernel further off has under 1e-10 of the nearest one's height
KERNEL_BLOCK = 40  # places handled together, which bounds the memory
NEWTON_STEPS = 500  # an ordinary fit takes about 7
TOLERANCE = 1e-10  # on the gain in log-likelihood that is predicted for a further step
RIDGE = 1e-9  # keeps a fit finite when so few bins hold readings that it has no maximum


class Estimator(ABC):
    """A way to turn readings into expected true scores, for one study or many at once."""

    def correct(
        self, readings: ArrayLike, at: ArrayLike, error_variance: ArrayLike = ERROR_VARIANCE
    ) -> Array:
        """The expected true score behind each reading in ``at``.

        Parameters
        ----------
        readings : array_like
            One study's readings, or a row of them for each study.
        at : array_like
            The readings to correct: one list, or a row for each study.
        error_variance : array_like
            One number, or one for each study.
        """
        rows, places, shape = _as_rows(readings, at)
        variance = as_numbers(error_variance, "error_variance").reshape(-1, 1)
        if (variance < 0).any() or len(variance) not in (1, len(rows)):
            raise ValueError("error_variance must be one number, or one a study, and not negative")
        return self._correct(rows, places, variance).reshape(shape)

    @abstractmethod
    def _correct(self, readings: Array, at: Array, error_variance: Array) -> Array:
        """The same, on checked arrays: (studies, n), (studies, m) and (studies or 1, 1)."""


@dataclass(frozen=True)
class Rule(Estimator):
    r"""The correlation rule, :math:`(1 - \sigma^2)\,x`, for readings of mean 0 and variance 1.

    Examples
    --------
    >>> print(Rule().correct(np.linspace(-2, 2, 99), at=2))
    1.2
    """

    def _correct(self, readings: Array, at: Array, error_variance: Array) -> Array:
        return (1 - error_variance).clip(0) * at


class Tweedie(Estimator):
    r"""Tweedie's formula, :math:`x + \sigma^2 f'(x)/f(x)`. A subclass estimates the slope."""

    def log_slope(self, readings: ArrayLike, at: ArrayLike) -> Array:
        """The estimated slope of the log-density of readings, at each place in ``at``."""
        rows, places, shape = _as_rows(readings, at)
        return self._log_slope(rows, places).reshape(shape)

    def _correct(self, readings: Array, at: Array, error_variance: Array) -> Array:
        return at + error_variance * self._log_slope(readings, at)

    @abstractmethod
    def _log_slope(self, readings: Array, at: Array) -> Array:
        """The same, on checked arrays of shapes (studies, n) and (studies, m)."""


@dataclass(frozen=True)
class Kernel(Tweedie):
    r"""Tweedie's formula on a Gaussian kernel density, with Silverman's bandwidth :math:`h`.

    With :math:`w_i = e^{-(x_i - x)^2 / 2h^2}`, the slope at :math:`x` is
    :math:`\sum w_i (x_i - x) \,/\, (h^2 \sum w_i)`.

    Examples
    --------
    >>> print(Kernel().correct(np.linspace(-2, 2, 99), at=2).round(2))
    1.27
    """

    factor: float = 0.9

    def __post_init__(self) -> None:
        as_positive(self.factor, "the bandwidth factor")

    def silverman(self, sd: Array | float, iqr: Array | float, n: int) -> Array:
        """Silverman's rule: ``factor`` × min(s.d., IQR / 1.34) × :math:`n^{-1/5}`."""
        return self.factor * np.where(iqr > 0, np.minimum(sd, iqr / 1.34), sd) * n**-0.2

    def bandwidth(self, readings: Array) -> Array:
        """Each study's bandwidth, from its own readings."""
        lower, upper = np.quantile(readings, [0.25, 0.75], axis=-1)
        return self.silverman(readings.std(axis=-1, ddof=1), upper - lower, readings.shape[-1])

    def _log_slope(self, readings: Array, at: Array) -> Array:
        ordered = np.sort(readings, axis=1)
        width = self.bandwidth(ordered)[:, None]
        ordered, at = ordered / width, at / width
        slopes = np.empty(at.shape)
        for start in range(0, at.shape[1], KERNEL_BLOCK):
            block = slice(start, start + KERNEL_BLOCK)
            slopes[:, block] = list(map(_mean_shift, ordered, at[:, block]))
        return slopes / width


def _mean_shift(ordered: Array, at: Array) -> Array:
    """The way from each place to the kernel-weighted mean of its neighbours, in bandwidths."""
    after = ordered[1:-1].searchsorted(at) + 1
    gap = np.minimum(abs(at - ordered[after - 1]), abs(at - ordered[after]))
    ends = (at - gap).min() - KERNEL_CUTOFF, (at + gap).max() + KERNEL_CUTOFF
    offsets = ordered[slice(*ordered.searchsorted(ends))] - at[:, None]
    # Weights are relative to the nearest reading's, so that they cannot all round to zero.
    weights = np.square(offsets)
    weights -= np.square(gap)[:, None]
    weights *= -0.5
    np.exp(weights, out=weights)
    return np.vecdot(weights, offsets) / weights.sum(axis=1)


@dataclass(frozen=True)
class LogSpline(Tweedie):
    r"""Tweedie's formula on a polynomial log-density, fitted by Lindsey's method.

    The count in the bin at :math:`x` is taken to be Poisson, with mean
    :math:`\exp \sum_k b_k x^k`, and the slope is the polynomial's derivative. ``padding`` extends
    the bins that far beyond the extreme readings.

    Examples
    --------
    >>> from scipy.special import ndtri
    >>> readings = ndtri(np.linspace(0.0001, 0.9999, 5000))  # normal, with log-slope −x
    >>> LogSpline().log_slope(readings, at=[1, 2]).round(1)
    array([-1., -2.])
    """

    degree: int = 5
    bins: int = 60
    padding: float = 0.0

    def __post_init__(self) -> None:
        as_count(self.bins, "bins", at_least=as_count(self.degree, "degree") + 1)
        if self.padding != 0:
            as_positive(self.padding, "padding")

    def fit(self, counts: Array) -> Array:
        """Each study's polynomial, on −1 to 1. Legendre's basis keeps the fit well conditioned."""
        basis = legendre.legvander(midpoints(self.bins), self.degree)
        return poisson_regression(counts, basis.astype(float))

    def slope_from_counts(self, counts: Array, middle: Array, half: Array, at: Array) -> Array:
        """The fitted polynomial's derivative, for histograms that cover ``middle`` ± ``half``."""
        derivative = legendre.legder(self.fit(counts).T)[..., None]
        return legendre.legval((at - middle) / half, derivative, tensor=False) / half

    def _log_slope(self, readings: Array, at: Array) -> Array:
        return self.slope_from_counts(*bin_counts(readings, self.bins, self.padding), at)


def bin_counts(readings: Array, bins: int, padding: float = 0.0) -> tuple[Array, Array, Array]:
    """Each study's counts in equal bins, and the middle and half-width of the bins' range."""
    low = readings.min(axis=1, keepdims=True) - padding
    high = readings.max(axis=1, keepdims=True) + padding
    cell = ((readings - low) * (bins / (high - low))).astype(np.intp).clip(max=bins - 1)
    cell += bins * np.arange(len(readings))[:, None]
    counts = np.bincount(cell.ravel(), minlength=bins * len(readings)).reshape(-1, bins)
    return counts.astype(float), (low + high) / 2, (high - low) / 2


def midpoints(bins: int) -> Array:
    """The middles of the bins, with a study's range mapped on to −1 to 1."""
    return (2 * np.arange(bins) + 1.0) / bins - 1


def poisson_regression(counts: Array, basis: Array) -> Array:
    """For each row of counts, the likeliest ``b``, if the log of the mean is ``basis @ b``.

    Examples
    --------
    Counts that double from bin to bin have a slope of log 2.

    >>> basis = np.vander([0.0, 1, 2], 2)
    >>> np.exp(poisson_regression(np.array([[10, 20, 40]]), basis)).round(3)
    array([[ 2., 10.]])
    """
    coefficients = np.log(counts + 0.5) @ np.linalg.pinv(basis).T
    active = np.arange(len(counts))
    for _ in range(NEWTON_STEPS):
        step, predicted_gain = _newton_step(counts[active], basis, coefficients[active])
        coefficients[active] += _step_halving(step, counts[active], basis, coefficients[active])
        active = active[~(predicted_gain < TOLERANCE)]
        if active.size == 0:
            return coefficients
    raise ValueError("the Poisson fit did not converge: too few bins hold readings for this curve")


def _newton_step(counts: Array, basis: Array, coefficients: Array) -> tuple[Array, Array]:
    """The step to the top of the log-likelihood's local parabola, and its predicted gain."""
    expected, size = np.exp(coefficients @ basis.T), basis.shape[1]
    gradient = (counts - expected) @ basis - RIDGE * coefficients
    products = (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1)
    curvature = (expected @ products).reshape(-1, size, size) + RIDGE * np.eye(size)
    step = np.linalg.solve(curvature, gradient[..., None])[..., 0].astype(float)
    return step, abs(np.vecdot(gradient, step)) / 2


def _step_halving(step: Array, counts: Array, basis: Array, coefficients: Array) -> Array:
    """Halve each step until the likelihood rises: with most bins empty, a full one overshoots."""
    fitted, step, pending = coefficients @ basis.T, step.copy(), np.arange(len(counts))
    while pending.size:
        before, move = fitted[pending], step[pending] @ basis.T
        with np.errstate(over="ignore"):
            gain = (counts[pending] * move - np.exp(before + move) + np.exp(before)).sum(axis=1)
        gain -= RIDGE * np.vecdot(step[pending], coefficients[pending] + step[pending] / 2)
        pending = pending[gain < -TOLERANCE]
        step[pending] /= 2
    return step


def as_studies(readings: ArrayLike) -> Array:
    """Readings as a table with one row for each study, checked."""
    rows = np.atleast_2d(as_numbers(readings, "readings"))
    if rows.ndim > 2:
        raise ValueError(f"readings must have one row for each study, not shape {rows.shape}")
    as_count(rows.shape[1], "the number of readings", at_least=FEWEST_READINGS)
    if (np.ptp(rows, axis=1) == 0).any():
        raise ValueError("a study's readings are constant, so they say nothing about a density")
    return rows


def _as_rows(readings: ArrayLike, at: ArrayLike) -> tuple[Array, Array, tuple[int, ...]]:
    """Readings and places with one row for each study, and the shape that the answer takes."""
    rows, places = as_studies(readings), np.atleast_2d(as_numbers(at, "at"))
    if places.ndim > 2 or len(places) not in (1, len(rows)) or places.size == 0:
        raise ValueError("at must be one list of readings, or one list for each study")
    places = np.broadcast_to(places, (len(rows), places.shape[1]))
    return rows, places, places.shape if np.ndim(readings) == 2 else np.shape(at)
