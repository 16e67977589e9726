"""Simulated values with their standard errors, and the random streams behind them."""

import hashlib
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = [  # noqa: RUF022 (in reading order)
    "Estimate", "stream", "mean", "rms", "spread", "quantile", "median", "rate_above", "group_size",
]  # fmt: skip

Array = NDArray[np.float64]

BATCH_NUMBERS = 500_000  # 4 MB an array, so that a chapter fits in Binder's memory


class _LazySciPy:
    """SciPy, imported at its first use. The Python in the book's pages has only NumPy."""

    def __getattr__(self, submodule: str) -> Any:
        import scipy

        return getattr(scipy, submodule)


scipy = _LazySciPy()


@dataclass(frozen=True)
class Estimate:
    """A simulated ``value`` and its Monte Carlo standard error, ``se``.

    Arithmetic with a plain number carries the error along. Two estimates cannot be combined,
    since they may share their draws: summarise the paired differences instead.

    Examples
    --------
    >>> 100 * (Estimate(0.8192, 0.004) - 0.6)
    21.9 ± 0.4
    """

    value: float
    se: float

    __array_ufunc__ = None  # so that a NumPy scalar on the left defers to the methods below

    def __repr__(self) -> str:
        places = max(0, -math.floor(math.log10(self.se))) if self.se > 0 else 3
        return f"{self.value:z.{places}f} ± {self.se:.{places}f}"

    def __add__(self, number: float) -> "Estimate":
        return Estimate(self.value + float(number), self.se)

    def __sub__(self, number: float) -> "Estimate":
        return self + -float(number)

    def __rsub__(self, number: float) -> "Estimate":
        return self * -1 + number

    def __mul__(self, number: float) -> "Estimate":
        return Estimate(self.value * float(number), self.se * abs(float(number)))

    def __truediv__(self, number: float) -> "Estimate":
        return self * (1 / float(number))

    def __abs__(self) -> "Estimate":
        return Estimate(abs(self.value), self.se)

    __radd__ = __add__
    __rmul__ = __mul__


def stream(*name: str | float) -> np.random.Generator:
    """A random generator fixed by its name and by ``BOOK_SEED``, whichever chapter asks for it.

    Examples
    --------
    >>> stream("studies", "t", 1000).random() == stream("studies", "t", 1000).random()
    True
    """
    seed = os.environ.get("BOOK_SEED") or "0"
    try:
        key = "/".join(map(str, (int(seed), *name)))
    except ValueError:
        raise ValueError(f"BOOK_SEED must be a whole number, not {seed!r}") from None
    return np.random.default_rng(int.from_bytes(hashlib.sha256(key.encode()).digest()))


def mean(draws: ArrayLike) -> Estimate:
    r"""The average of :math:`m` independent draws, with error :math:`s / \sqrt m`.

    Examples
    --------
    >>> mean([True, False, True, True])  # of booleans, the rate
    0.8 ± 0.2
    """
    x = _draws(draws)
    return Estimate(float(x.mean()), float(x.std(ddof=1) / math.sqrt(x.size)))


def rms(errors: ArrayLike) -> Estimate:
    r"""The root mean square, :math:`\sqrt{\sum e_i^2 / m}`, with its error by the delta method.

    Examples
    --------
    >>> rms([1, -7])
    5 ± 2
    """
    square = mean(np.square(_draws(errors)))
    root = math.sqrt(square.value)
    return Estimate(root, square.se / (2 * root) if root else 0.0)


def spread(draws: ArrayLike) -> Estimate:
    r"""The standard deviation, :math:`\sqrt{\sum (x_i - \bar x)^2 / (m - 1)}`, of any law's draws.

    Examples
    --------
    >>> spread([1, 2, 3])
    1.0 ± 0.2
    """
    x = _draws(draws)
    return rms(x - x.mean()) * math.sqrt(x.size / (x.size - 1))


def quantile(draws: ArrayLike, level: float) -> Estimate:
    r"""The quantile at ``level``, :math:`p`.

    Its error is a quarter of the gap between the quantiles at :math:`p \pm 2\sqrt{p(1 - p)/m}`.

    Examples
    --------
    >>> quantile(range(101), 0.9)
    90 ± 3
    """
    x, level = _draws(draws), as_fraction(level, "level")
    margin = 2 * math.sqrt(level * (1 - level) / x.size)
    low, value, high = np.quantile(x, np.clip([level - margin, level, level + margin], 0, 1))
    return Estimate(float(value), float(high - low) / 4)


def median(draws: ArrayLike) -> Estimate:
    """The middle draw: the quantile at :math:`p = 1/2`.

    Examples
    --------
    >>> median(range(101))
    50 ± 5
    """
    return quantile(draws, 0.5)


def rate_above(draws: ArrayLike, level: float | Estimate) -> Estimate:
    """The proportion of draws above a level.

    A level that was itself simulated, from other draws, passes its error on: the rate is
    uncertain by as much as it changes when the level moves by one standard error.

    Examples
    --------
    >>> rate_above(range(100), 89.5), rate_above(range(100), Estimate(89.5, 5))
    (0.10 ± 0.03, 0.10 ± 0.06)
    """
    x, level = _draws(draws), level if isinstance(level, Estimate) else Estimate(level, 0)
    high, rate, low = (mean(x > level.value + step * level.se) for step in (-2, 0, 2))
    return Estimate(rate.value, math.hypot(rate.se, (high.value - low.value) / 4))


def group_size(n: int, depth: float) -> int:
    r"""How many of ``n`` draws are the top fraction: :math:`\lceil \text{depth} \times n \rceil`.

    Examples
    --------
    >>> group_size(250, 0.01), group_size(100, 0.07)  # though 0.07 * 100 is 7.000000000000001
    (3, 7)
    """
    return math.ceil(as_fraction(depth, "depth") * n * (1 - 1e-12))


def batches(replicates: int, numbers_each: int) -> Iterator[int]:
    """Split the replicates into batches that each hold a bounded count of numbers."""
    size = max(1, BATCH_NUMBERS // numbers_each)
    for start in range(0, as_count(replicates, "replicates"), size):
        yield min(size, replicates - start)


def as_numbers(values: ArrayLike, name: str) -> Array:
    """The values as an array of finite numbers, or an error that names the first that is not."""
    try:
        x = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers only ({error})") from None
    if not np.isfinite(x).all():
        first = int(np.argmin(np.isfinite(x)))
        what = "a missing value (NaN)" if np.isnan(x.flat[first]) else "an infinite value"
        raise ValueError(f"{name} has {what} at position {first}")
    return x


def as_count(value: int, name: str, at_least: int = 1) -> int:
    """The value, if it is a whole number that is large enough."""
    if not isinstance(value, Integral):
        raise ValueError(f"{name} must be a whole number, not {value}")
    if value < at_least:
        raise ValueError(f"too few: {name} must be at least {at_least}, not {value}")
    return int(value)


def as_fraction(value: float, name: str) -> float:
    """The value, if it lies strictly between 0 and 1."""
    if not (isinstance(value, Real) and 0 < value < 1):
        raise ValueError(f"{name} must be a fraction between 0 and 1 (0.01 for 1%), not {value}")
    return float(value)


def as_positive(value: float, name: str) -> float:
    """The value, if it is finite and above zero."""
    if not (isinstance(value, Real) and 0 < value < math.inf):
        raise ValueError(f"{name} must be a positive number, not {value}")
    return float(value)


def _draws(draws: ArrayLike) -> Array:
    x = as_numbers(draws, "draws")
    if x.ndim != 1 or x.size < 2:
        raise ValueError(f"draws must be one list of at least 2 numbers, not shape {x.shape}")
    return x
