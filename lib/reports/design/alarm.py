"""The largest leverage that normal covariates would reach, given the weights and the indicators.

A row has leverage h₀ from the intercept, the factors and any two-valued columns. Normal covariates
add (1 − h₀) T / (1 + T), where T is a multiple of an F variable: exactly so with equal weights, and
by Satterthwaite's approximation otherwise. Bonferroni's bound then sums the rows' chances.
"""

import numpy as np
from scipy import special

from lib.leverage import threshold
from lib.reports.design.hat import NEAR_ONE
from lib.reports.design.projection import Projection

LEVEL = 0.05
KINDS = 400  # rows are sorted into this many, by each of h₀ and weight
HALVINGS = 30


def leverage_alarm(design: Projection) -> tuple[float, int]:
    """The level that one such design in twenty exceeds, and how many rows here are above it."""
    p, w = design.continuous, np.square(design.root_weights)
    if design.rank == p + 1 and w.min() == w.max():
        level = threshold(design.n, p, LEVEL)
        return level, int((design.leverage > level).sum())
    own = design.q[:, design.q.shape[1] - p :]
    base = design.leverage - np.einsum("ij,ij->i", own, own)
    open_rows = base < NEAR_ONE  # the others are alone in a category, whatever their covariates
    if p == 0:
        return float(design.leverage[open_rows].max(initial=0)), 0
    typical = design.group_sums(np.square(design.s), w)[design.groups]  # each group's weight
    base, w, typical = base[open_rows], w[open_rows], typical[open_rows]
    free = design.n - design.rank + p
    variance = np.maximum(w * (1 - 2 * base) + base * typical, w * (1 - base) ** 2) / (1 - base)
    total = variance @ (1 - base)
    squares = np.square(variance) @ (1 - base)
    kinds = (KINDS * base / base.max()).astype(int) * (KINDS + 1)
    kinds += (KINDS * variance / variance.max()).astype(int)
    count = np.bincount(kinds)
    h0, v = (np.bincount(kinds, each)[count > 0] / count[count > 0] for each in (base, variance))
    rest = np.maximum(total - v, 1e-12 * total)
    df = np.clip(rest**2 / np.maximum(squares - v**2, 1e-300), p, max(free - 1, p))
    level = 1.0
    for step in (1 - h0.max()) / 2 ** np.arange(1, HALVINGS + 1):
        ratio = (level - step - h0) / (1 - level + step) * rest / df / v
        if count[count > 0] @ special.betainc((df - p + 1) / 2, p / 2, 1 / (1 + ratio)) <= LEVEL:
            level -= float(step)
    return level, int((design.leverage[open_rows] > level).sum())
