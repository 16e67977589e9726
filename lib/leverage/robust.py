"""Two lines that resist outliers. Stacks of data sets run along the last axis."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lib.leverage.geometry import ROUNDING, deviations
from lib.leverage.lines import Line, as_pairs, weighted_line
from lib.montecarlo import Array, as_count

HUBER_K = 1.345  # the tuning constant: it costs 5% of the efficiency when the errors are normal
NORMAL_MAD = NormalDist().inv_cdf(0.75)  # the median absolute deviation of a standard normal
MAX_ITERATIONS = 20_000  # an ordinary fit takes about 20
TINY = 1e-300  # keeps a constant y from giving weights of 0 / 0
TOLERANCE = 1e-9  # on the change in any point's weight from one step to the next


def huber(x: ArrayLike, y: ArrayLike) -> Line:
    r"""Huber's line: least squares, refitted to convergence with less weight on large residuals.

    The errors' scale is estimated afresh at each step, from the median absolute residual.
    A point's weight is :math:`\min(1, 1.345\, \hat\sigma / |e_i|)`.

    Examples
    --------
    >>> print(huber(range(7), [0, 1, 2, 3, 4, 50, 6]).slope.round(2))
    1.0
    """
    x, y = as_pairs(x, y)
    weights = np.ones(x.shape)
    active = np.ones(x.shape[:-1], dtype=bool)
    for _ in range(MAX_ITERATIONS):
        before = weights[active]
        after = _huber_weights(weighted_line(x[active], y[active], before).residuals, y[active])
        weights[active] = after
        active[active] = np.abs(after - before).max(axis=-1) > TOLERANCE
        if not active.any():
            return weighted_line(x, y, weights)
    raise ValueError(f"Huber's line did not converge in {MAX_ITERATIONS:,} steps")


def _huber_weights(residuals: Array, y: Array) -> Array:
    scale = np.median(np.abs(residuals), axis=-1, keepdims=True) / NORMAL_MAD
    floor = ROUNDING * np.ptp(y, axis=-1, keepdims=True) + TINY  # for points exactly on a line
    cutoff = np.maximum(HUBER_K * scale, floor)
    return cutoff / np.maximum(np.abs(residuals), cutoff)


def least_trimmed_squares(x: ArrayLike, y: ArrayLike, trials: int = 200) -> Line:
    """The least-squares line through the best-fitting half of the points, ``(n + 3) // 2`` of them.

    Sort the points by their height above a line of the right slope, and the best half are
    neighbours. That order changes only where the slope passes that of a pair of points, so trying
    one slope in each gap is exact. With more gaps than ``trials``, evenly spaced gaps are tried.

    Examples
    --------
    >>> print(least_trimmed_squares([0, 1, 2, 3, 4, 50], [0, 1, 2, 3, 4, 5]).slope.round(2))
    1.0
    """
    x, y = as_pairs(x, y)
    n, trials = x.shape[-1], as_count(trials, "trials")
    xs, ys = deviations(x).reshape(-1, n), (y - y.mean(axis=-1, keepdims=True)).reshape(-1, n)
    weights = np.zeros(xs.shape)
    for row, (one_x, one_y) in enumerate(zip(xs, ys, strict=True)):
        weights[row, _best_half(one_x, one_y, _trial_slopes(one_x, one_y, trials))] = 1
    return weighted_line(x, y, weights.reshape(x.shape))


def _trial_slopes(x: Array, y: Array, trials: int) -> Array:
    run, rise = x[:, None] - x, y[:, None] - y
    slopes = np.unique(rise[run > 0] / run[run > 0])
    margin = 1 + np.abs(slopes).max()
    edges = np.concatenate([[slopes[0] - margin], slopes, [slopes[-1] + margin]])
    gaps = (edges[:-1] + edges[1:]) / 2
    return gaps[np.linspace(0, gaps.size - 1, min(trials, gaps.size)).round().astype(int)]


def _best_half(x: Array, y: Array, slopes: Array) -> NDArray[np.intp]:
    keep = (x.size + 3) // 2
    order = np.argsort(y - slopes[:, None] * x, axis=-1)
    rss = _window_rss(x[order], y[order], keep)
    trial, start = np.unravel_index(rss.argmin(), rss.shape)
    return order[trial, start : start + keep]


def _window_rss(x: Array, y: Array, keep: int) -> Array:
    """The residual sum of squares of a line through each window of ``keep`` neighbours."""

    def sums(values: Array) -> Array:
        running = np.cumsum(values, axis=-1)
        running[:, keep:] -= running[:, :-keep]
        return running[:, keep - 1 :]

    sx, sy, squares = sums(x), sums(y), sums(x * x)
    sxx = squares - sx * sx / keep
    sxy = sums(x * y) - sx * sy / keep
    syy = sums(y * y) - sy * sy / keep
    sloped = sxx > ROUNDING * squares  # a window at a single x value fixes no line
    return np.where(sloped, syy - sxy**2 / np.where(sloped, sxx, 1), np.inf)
