"""What the x values alone say about a slope."""

import numpy as np
from numpy.typing import ArrayLike

from lib.montecarlo import Array, as_count, as_fraction, as_numbers, as_positive, scipy

ROUNDING = 1e-12  # a relative difference this small is taken to be zero


def deviations(x: ArrayLike) -> Array:
    r"""Each point's signed distance from the mean of its design, :math:`d_i = x_i - \bar x`.

    Examples
    --------
    >>> deviations([0, 0, 0, 4])
    array([-1., -1., -1.,  3.])
    """
    x = np.atleast_1d(as_numbers(x, "x"))
    if x.shape[-1] < 3:
        raise ValueError(f"too few points: x needs at least 3, and has {x.shape[-1]}")
    d = x - x[..., :1]  # first, so that a large offset cannot round the mean
    if not d.any(axis=-1).all():
        raise ValueError("x is constant, so it holds no information about a slope")
    return d - d.mean(axis=-1, keepdims=True)


def information(x: ArrayLike) -> Array:
    r"""The sum of squared deviations, :math:`S_{xx} = \sum d_i^2`.

    Examples
    --------
    >>> print(information([0, 0, 0, 4]))
    12.0
    """
    return np.square(deviations(x)).sum(axis=-1)


def standard_error(x: ArrayLike) -> Array:
    r"""The slope's standard error, :math:`\sigma / \sqrt{S_{xx}}`, when :math:`\sigma = 1`.

    Examples
    --------
    >>> print(standard_error([-1, -1, 1, 1]))
    0.5
    """
    return 1 / np.sqrt(information(x))


def shares(x: ArrayLike) -> Array:
    """Each point's share of the information, :math:`s_i = d_i^2 / S_{xx}`. Shares sum to one.

    Examples
    --------
    >>> shares([0, 0, 0, 4]).round(3)
    array([0.083, 0.083, 0.083, 0.75 ])
    """
    squares = np.square(deviations(x))
    return squares / squares.sum(axis=-1, keepdims=True)


def leverage(x: ArrayLike) -> Array:
    """The weight of each outcome in its own fitted value, :math:`h_i = s_i + 1/n`.

    Examples
    --------
    >>> leverage([0, 0, 0, 4]).round(3)
    array([0.333, 0.333, 0.333, 1.   ])
    """
    s = shares(x)
    return np.minimum(s + 1 / s.shape[-1], 1)


def effective_points(x: ArrayLike) -> Array:
    r"""How many equal shares would be as concentrated as these: :math:`1 / \sum s_i^2`.

    Examples
    --------
    >>> print(effective_points([0, 0, 1, 1]), effective_points([0, 1, 1, 2]))
    4.0 2.0
    """
    return 1 / np.square(shares(x)).sum(axis=-1)


def kurtosis(x: ArrayLike) -> Array:
    r"""The sample kurtosis, :math:`n \sum d_i^4 / S_{xx}^2`: near 3, not 0, for a normal design.

    Examples
    --------
    >>> print(kurtosis([0, 1, 1, 2]))
    2.0
    """
    squares = np.square(deviations(x))
    return np.square(squares / squares.mean(axis=-1, keepdims=True)).mean(axis=-1)


def threshold(n: int, p: int = 1, level: float = 0.05) -> float:
    """The leverage that at most ``level`` of normal designs exceed, with n rows and p covariates.

    At each row, :math:`(h - 1/n) / (1 - 1/n)` follows a Beta law with shapes :math:`p/2` and
    :math:`(n - p - 1)/2`, whatever the correlations. Allowing each row a chance of ``level / n``
    (Bonferroni's bound) is almost exact, because two rows seldom pass together.

    Examples
    --------
    >>> round(threshold(100), 4)
    0.1257
    """
    p = as_count(p, "p")
    n = as_count(n, "n", at_least=p + 2)
    chance = as_fraction(level, "level") / n
    return float(1 / n + (1 - 1 / n) * scipy.special.betainccinv(p / 2, (n - p - 1) / 2, chance))


def deletion_chance(h: ArrayLike, n: int) -> Array:
    r"""The chance that deleting a point of leverage ``h`` moves the slope by a standard error.

    On a true line with normal errors it is :math:`2\,\Phi(-\sqrt{(1 - h) / (h - 1/n)})`.

    Examples
    --------
    >>> print(deletion_chance(0.5, n=100).round(2))
    0.31
    """
    h = as_leverages(h, lowest=1 / as_count(n, "n", at_least=3))
    with np.errstate(divide="ignore"):
        return 2 * scipy.special.ndtr(-np.sqrt((1 - h) / np.maximum(h - 1 / n, 0)))


def population_r_squared(x: ArrayLike, slope: float = 1.0, sigma: float = 1.0) -> Array:
    r"""The limit of :math:`R^2` as this design is repeated, :math:`b^2 v / (b^2 v + \sigma^2)`.

    Here :math:`b` is the true slope, and :math:`v` the variance of ``x``.

    Examples
    --------
    >>> print(population_r_squared([-1, -1, 1, 1]))
    0.5
    """
    signal = slope**2 * deviations(x).var(axis=-1)
    return signal / (signal + as_positive(sigma, "sigma") ** 2)


def as_leverages(h: ArrayLike, lowest: float) -> Array:
    """The values as an array, if each could be a leverage."""
    h = as_numbers(h, "h")
    if (h < lowest - ROUNDING).any() or (h > 1).any():
        raise ValueError(f"a leverage must lie between {lowest:g} and 1")
    return h
