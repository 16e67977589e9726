"""Four 95% intervals for a slope, and how often each covers it. Each row of x is a design."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lib import montecarlo
from lib.leverage import draw, geometry
from lib.montecarlo import Array, Estimate, as_count

METHODS = ("classical", "HC1", "HC3", "HC2 + BM")


@dataclass(frozen=True)
class Studies:
    """Each study's effective points, its slope's miss (``error``), and each method's margin."""

    effective_points: Array
    error: Array
    margins: dict[str, Array]

    def coverage(self, method: str, low: float = 0, high: float = np.inf) -> Estimate:
        """How often the interval holds the true slope, for effective points in this range."""
        margin = self.margins[method]
        return montecarlo.mean((np.abs(self.error) <= margin)[self.between(low, high)])

    def between(self, low: float, high: float) -> NDArray[np.bool_]:
        """Which studies have at least ``low`` effective points, and fewer than ``high``."""
        return (low <= self.effective_points) & (self.effective_points < high)


def degrees_of_freedom(x: Array) -> Array:
    r"""Satterthwaite's degrees of freedom for HC2, as Bell and McCaffrey (BM) give them.

    This is for one covariate, where the hat matrix is
    :math:`1/n + (x_i - \bar x)(x_k - \bar x) / S_{xx}`.

    >>> print(degrees_of_freedom(np.array([0, 0, 0, 1, 1, 1])).round(6))
    4.0
    """
    d, n = geometry.deviations(x), x.shape[-1]
    d /= np.linalg.norm(d, axis=-1, keepdims=True)
    s = np.square(d)
    u = s / (1 - s - 1 / n)
    pairs = (u.sum(axis=-1) / n) ** 2 + 2 * np.vecdot(u, d) ** 2 / n + np.vecdot(u, s) ** 2
    return 1 / (np.vecdot(s, s) + pairs - np.square(u * (s + 1 / n)).sum(axis=-1))


def slope_and_margins(x: Array, y: Array) -> tuple[Array, dict[str, Array]]:
    """The least-squares slope, and the half-width of each method's interval."""
    d, n = geometry.deviations(x), x.shape[-1]
    sxx = np.vecdot(d, d)
    slope = np.vecdot(d, y) / sxx
    squares = np.square(y - y.mean(axis=-1, keepdims=True) - slope[..., None] * d)
    s = np.square(d) / sxx[..., None]
    variances = (
        squares.sum(axis=-1) / (n - 2),
        np.vecdot(s, squares) * n / (n - 2),
        np.vecdot(s, squares / np.square(1 - s - 1 / n)),
        np.vecdot(s, squares / (1 - s - 1 / n)),
    )
    t = [special.stdtrit(df, 0.975) for df in (n - 2, n - 2, n - 2, degrees_of_freedom(x))]
    return slope, {m: t[k] * np.sqrt(variances[k] / sxx) for k, m in enumerate(METHODS)}


def conditional_coverage(x: Array, repeats: int, rng: np.random.Generator) -> dict[str, Array]:
    """Each method's coverage in each design, over so many sets of normal errors of one variance."""
    errors = (rng.standard_normal(x.shape) for _ in range(as_count(repeats, "repeats")))
    fits = [slope_and_margins(x, y) for y in errors]
    return {m: np.mean([abs(b) <= margins[m] for b, margins in fits], axis=0) for m in METHODS}


def error_sd(x: Array, growth: float) -> Array:
    """√(1 + growth × z²) at a point z standard deviations from the mean of its design."""
    if not growth >= 0:
        raise ValueError(f"growth must be zero or more, not {growth}")
    return np.sqrt(1 + growth * x.shape[-1] * geometry.shares(x))


def simulate(
    family: str,
    n: int,
    growth: float = 0,
    replicates: int = 20_000,
    rng: np.random.Generator | None = None,
) -> Studies:
    """A new design and new normal errors for each study. Results are in true standard errors."""
    rng = montecarlo.stream("intervals", family, n) if rng is None else np.random.default_rng(rng)
    parts = []
    for size in montecarlo.batches(as_count(replicates, "replicates"), max(1, 10 * n)):
        x = draw(family, n, size, rng)
        sd = error_sd(x, growth)
        error, margins = slope_and_margins(x, sd * rng.standard_normal(x.shape))
        true_se = np.sqrt(np.vecdot(geometry.shares(x), sd**2) / geometry.information(x))
        parts.append([geometry.effective_points(x), *([error, *margins.values()] / true_se)])
    counts, error, *widths = np.concatenate(parts, axis=-1)
    return Studies(counts, error, dict(zip(METHODS, widths, strict=True)))
