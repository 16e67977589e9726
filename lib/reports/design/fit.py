"""A least-squares fit and the effect of deleting each row, in closed form. NaN is undefined."""

from functools import cached_property

import numpy as np

from lib.montecarlo import Array
from lib.reports.design.projection import Projection, blocks

PERFECT = 1e-13  # residuals this small, beside the terms that were fitted, are rounding
AT_ONCE = 16  # coefficients taken together, to bound the memory
BUDGET = 2e10  # multiplications, for degrees of freedom: a few seconds


class Fit:
    """An outcome regressed on a design. Residuals are in units of the swept outcome's length."""

    def __init__(self, design: Projection, y: Array) -> None:
        self.design = design
        self.dof = design.n - design.rank
        outcome, means, length, grain = design.centre(y)
        self.units = design.unit_se * length
        between = design.root_weights * design.spread_out(means - means[design.baseline])
        self.estimate = self.units * (outcome @ design.partial)
        levels = np.setdiff1d(np.arange(design.p), design.dense)  # of the factor that was swept out
        self.estimate[levels] += design.unit_se[levels] * (between @ design.partial[:, levels])
        slopes = self.estimate[design.dense]
        self.intercept = float(means[design.baseline] - design.means @ slopes)
        self.noise = grain + PERFECT * (
            1 + (np.abs(slopes) @ design.scales / length if length else 0)
        )
        # Twice, because the second pass removes the rounding that swamps a far row's residual.
        self.residual = design.residual(design.residual(outcome))
        self.perfect = bool(np.linalg.norm(self.residual) <= self.noise)
        self.residual[slice(None) if self.perfect else design.leverage_one] = 0
        self.rss = float(self.residual @ self.residual)
        self.se = self.units * np.sqrt(self.rss / self.dof)
        self._complement = np.where(design.complement > 0, design.complement, np.nan)

    @cached_property
    def deleted_residuals(self) -> Array:
        """Each row's miss from the fit to all the others, in standard errors of that miss."""
        if self.perfect or self.dof == 1:
            return np.full(self.design.n, np.nan)
        miss = self.residual / self._complement
        rest = self.rss - self.residual * miss
        for row in np.flatnonzero(rest < 1e-4 * self.rss).tolist():  # digits were lost
            rest[row] = self._rss_without(row, miss[row])
        return self.residual / np.sqrt(self._complement * rest / (self.dof - 1))

    @cached_property
    def cooks_distance(self) -> Array:
        """How far deleting each row moves all the coefficients together."""
        variance = self.rss / self.dof or np.nan
        miss = self.residual / self._complement
        return np.square(miss) * self.design.leverage / (self.design.rank * variance)

    def dfbetas(self, j: int | slice) -> Array:
        """How much of coefficient j each row accounts for, in standard errors without that row."""
        return (self.design.partial[:, j].T * self._dfbetas_factor).T

    def hc2(self, order: list[int]) -> tuple[Array, Array]:
        """HC2 errors, and their degrees of freedom for as many in this order as the budget covers.

        Both are undefined for a coefficient that leans on a row of leverage one.
        """
        design, variances = self.design, np.nan_to_num(np.square(self.residual) / self._complement)
        se = self.units * np.sqrt([np.square(column) @ variances for column in design.partial.T])
        se[design.unchecked], df = np.nan, np.full(design.p, np.nan)
        wanted = [j for j in order if not design.unchecked[j]]
        wanted = wanted[: max(1, int(BUDGET / design.n / (design.q.shape[1] + 1) ** 2))]
        for start in range(0, len(wanted), AT_ONCE):
            df[wanted[start : start + AT_ONCE]] = bell_mccaffrey(
                design, wanted[start : start + AT_ONCE]
            )
        return se, df

    @cached_property
    def _dfbetas_factor(self) -> Array:
        return self.deleted_residuals / np.sqrt(self._complement)

    def _rss_without(self, row: int, miss: float) -> float:
        others = self.residual + self.design.hat_column(row) * miss
        others[row] = 0
        rss = float(others @ others)
        return rss if rss > self.noise**2 / self.design.complement[row] else np.nan


def bell_mccaffrey(design: Projection, coefficients: list[int]) -> Array:
    """Degrees of freedom for HC2: 1 / (Σ s² + Σ u_i u_k H_ik² over i ≠ k), with u = s / (1 − h).

    The first sum alone would give the effective points. Among rows of low leverage the second is
    the squared norm of the small matrix [S Q]'U[S Q], less its terms with i = k. That subtraction
    would lose every digit near leverage one, so the few high rows are summed directly.
    """
    inverse = np.divide(1, design.complement, out=np.zeros(design.n), where=design.complement > 0)
    low = inverse.copy()
    low[design.high] = 0
    pairs = _low_pairs(design, coefficients, low)
    far = np.setdiff1d(design.high, design.leverage_one)
    shares = np.square(design.partial[:, coefficients]) if far.size else np.empty(0)
    for row in far:  # a pair with a low row counts twice; a pair of high rows comes round again
        pairs += shares[row] * inverse[row] * (design.links(row) * (inverse + low) @ shares)
    return 1 / (1 / design.effective_points[coefficients] + pairs)


def _low_pairs(design: Projection, coefficients: list[int], inverse: Array) -> Array:
    """Rows go by in blocks, each small enough to stay in the cache for all the coefficients."""
    width, levels = design.q.shape[1], design.group_weights.size
    small, diagonal = np.zeros((len(coefficients), width, width)), np.zeros(len(coefficients))
    crossed = np.zeros((width + 1, len(coefficients), levels))  # S'U[S Q], by group
    for block in blocks(design.n, width) if levels == 1 else [slice(None)]:
        q, s = design.q[block], design.s[block]
        u = np.square(design.partial[block, coefficients].T) * inverse[block]
        diagonal += np.square(u) @ np.square(design.leverage[block])
        for total, each in zip(small, u, strict=True):
            total += (q.T * each) @ q
        u *= s
        if levels == 1:
            crossed[..., 0] += np.vstack([u @ s, (u @ q).T])
        else:
            crossed += [[design.group_sums(each, column) for each in u] for column in (s, *q.T)]
    groups = np.square(crossed).sum(axis=2)
    return np.einsum("jab,jab->j", small, small) + groups[0] + 2 * groups[1:].sum(axis=0) - diagonal
