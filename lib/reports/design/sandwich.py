"""Sandwich and jackknife errors, by rows or by clusters, with Bell–McCaffrey degrees of freedom.

With a the weights of an estimate and e the residuals, both variances are Σ (e_g' t_g)² over
clusters g. For the sandwich (CR2) t_g = (I − H_gg)^(−1/2) a_g. For the jackknife the power is −1,
and then e_g' t_g is how far deleting the cluster lowers the estimate. By rows they are HC2 and HC3.

The jackknife's variance is multiplied by the mean of a_g'a_g / t_g't_g, which for a row is 1 − h.
It then equals the sandwich in a balanced design, and exceeds it in a lopsided one.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from lib.reports.design.hat import Array, Hat, Rows

TOLERANCE = 1e-11  # on what is left of a cluster's t
MOST_STEPS = 200  # of Lanczos' method: each keeps one more number for every row
BLOCK = 4096  # rows of Q that are weighted at a time, so that their copy stays in the cache
SINGULAR = 1e-9  # an eigenvalue of I − H_gg below this is 0: the fit has matched that cluster


@dataclass(frozen=True)
class Errors:
    """All are NaN if the estimate leans on something that one row or cluster alone determines."""

    sandwich: float = np.nan
    se: float = np.nan  # the larger of that and the scaled jackknife
    df: float = np.nan
    moves: Array | None = None  # the estimate's fall as each cluster is deleted

    @cached_property
    def margin(self) -> float:
        return float(special.stdtrit(self.df, 0.975) * self.se)


def by_rows(hat: Hat, weights: Array, residual: Array, exact: bool = True) -> Errors:
    """If not ``exact``, the degrees of freedom are a lower bound that costs next to nothing.

    The bound puts (u_i² + u_k²) / 2 for u_i u_k below, and a factor's levels all but attain it.
    """
    shares = np.square(weights)
    shares /= shares.sum()
    if (shares[hat.leverage_one] > hat.rounding**2).any():
        return Errors()
    scores = weights * residual
    moves = scores * hat.inflation
    scale = (hat.n - hat.rank) / (hat.n - hat.leverage_one.size)
    sandwich, jackknife = np.sqrt([scores @ moves, scale * (moves @ moves)])
    df = _bell_mccaffrey(hat, shares) if exact else 1 / float(shares**2 @ hat.inflation)
    return Errors(sandwich, max(sandwich, jackknife), df)


def _bell_mccaffrey(hat: Hat, shares: Array) -> float:
    """Degrees of freedom for HC2: 1 / (Σ s² + Σ u_i u_k H_ik² over i ≠ k), with u = s / (1 − h).

    The first sum alone would give the effective points. Among rows of low leverage the second is
    the squared norm of the small matrix [S Q]'U[S Q], less its terms with i = k. That subtraction
    would lose every digit near leverage one, so the few high rows are summed directly.
    """
    every = shares * hat.inflation
    u = every.copy() if hat.high.size else every
    u[hat.high] = 0
    blocks = (slice(start, start + BLOCK) for start in range(0, hat.n, BLOCK))
    in_q = sum((hat.q[rows].T * u[rows]) @ hat.q[rows] for rows in blocks)
    us, own = u * hat.s, u * hat.leverage
    mixed = us @ hat.q if hat.levels == 1 else [hat.group_sums(us, column) for column in hat.q.T]
    pairs = np.square(in_q).sum() + 2 * np.square(mixed).sum() - own @ own
    pairs += np.square(hat.group_sums(us, hat.s)).sum()
    for row in hat.high.tolist():  # with a low row it counts twice; a high one comes round again
        pairs += every[row] * (hat.links(row) @ (every + u))
    return float(1 / (shares @ shares + pairs))


class Clusters:
    """The design's rows in clusters. ``basis`` is sparse, and its BB' is H within each cluster.

    No H_gg is formed: Lanczos' method finds every t_g at once from a few products with all of them.
    """

    def __init__(self, hat: Hat, codes: Rows) -> None:
        from scipy import sparse

        self.hat, self.codes, self.count = hat, codes, int(codes.max()) + 1
        n, width = hat.q.shape
        cells, in_cell = np.unique(hat.groups * self.count + codes, return_inverse=True)
        self.cells = np.divmod(cells, self.count)  # the group and the cluster of each
        places: Any = np.empty((n, width + 1), np.int32 if self.count * width < 2**30 else np.int64)
        places[:, 0], places[:, 1:] = in_cell, cells.size + codes[:, None] * width
        places[:, 1:] += np.arange(width, dtype=places.dtype)
        values = np.column_stack([hat.s, hat.q])
        starts = np.arange(0, values.size + 1, width + 1, dtype=places.dtype)
        self.basis = sparse.csr_array(
            (values.ravel(), places.ravel(), starts), (n, cells.size + self.count * width)
        )
        self.transposed = self.basis.T

    def errors(self, weights: Array, residual: Array) -> Errors:
        size = np.linalg.norm(weights)
        if (adjusted := self._adjusted(weights / size)) is None:
            return Errors()
        t, whole_power = adjusted
        shares = self._sums(np.square(weights / size))
        holding = shares > self.hat.rounding**2
        scale = np.mean(shares[holding] / self._sums(t * t)[holding])
        terms, moves = (size * self._sums(residual * each) for each in (t, whole_power))
        sandwich, jackknife = np.sqrt([terms @ terms, scale * (moves @ moves)])
        return Errors(sandwich, max(sandwich, jackknife), self._bell_mccaffrey(t, shares), moves)

    def _bell_mccaffrey(self, t: Array, shares: Array) -> float:
        """1 / Σ Γ², where Γ has the shares on its diagonal, and −P'P off it: P_g = [S Q]_g' t_g."""
        from scipy import sparse

        in_s, in_q = np.split(self.transposed @ t, [self.cells[0].size])
        p_q = in_q.reshape(self.count, -1)
        p_s = sparse.csr_array((in_s, self.cells), (self.hat.levels, self.count))
        gram = p_s @ p_s.T if p_s.shape[0] < self.count else p_s.T @ p_s
        whole = sum(
            np.square(part).sum() for part in (gram.data, 2**0.5 * (p_s @ p_q), p_q.T @ p_q)
        )
        diagonal = np.bincount(self.cells[1], in_s**2) + np.vecdot(p_q, p_q)
        return float(1 / (shares @ shares + whole - diagonal @ diagonal))

    def _sums(self, values: Array) -> Array:
        return np.bincount(self.codes, values, self.count).astype(float, copy=False)

    def _normalised(self, values: Array, least: Any) -> tuple[Array, Array]:
        length = np.sqrt(self._sums(values * values))
        length[length <= least] = 0
        return values * np.divide(1, length, out=0 * length, where=length > 0)[self.codes], length

    def _adjusted(self, z: Array) -> list[Array] | None:
        """z times I − H_gg to the powers −1/2 and −1, in each cluster."""
        vector, length = self._normalised(z, self.hat.rounding)
        vectors, alphas, betas = [vector], list[Array](), list[Array]()
        left, pivot, beta = np.ones(self.count), np.ones(self.count), np.zeros(self.count)
        while len(alphas) < MOST_STEPS:
            product = self.basis @ (self.transposed @ vectors[-1])
            alphas.append(self._sums(product * vectors[-1]))
            for earlier in vectors[::-1] + vectors[-1:]:
                product -= earlier * self._sums(product * earlier)[self.codes]
            pivot = np.maximum(1 - alphas[-1] - beta**2 / pivot, SINGULAR)
            vector, beta = self._normalised(product, np.where(left > TOLERANCE, TOLERANCE, np.inf))
            left *= beta / pivot
            if left.max() <= TOLERANCE:
                break
            vectors.append(vector)
            betas.append(beta)
        steps = np.arange(len(alphas))
        tridiagonal = np.zeros((self.count, steps.size, steps.size))
        tridiagonal[:, steps, steps] = np.transpose(alphas)
        for step, beta in zip(steps[1:], betas, strict=False):
            tridiagonal[:, step, step - 1] = beta
        values, turns = np.linalg.eigh(tridiagonal)
        parts, singular = turns[:, 0] * length[:, None], 1 - values < SINGULAR
        if np.square(parts[singular]).sum() > SINGULAR:
            return None
        rest = np.where(singular, np.inf, 1 - values)
        mixes = (np.vecdot(turns, (parts / rest**power)[:, None]).T for power in (0.5, 1))
        return [
            sum((v * part[self.codes] for v, part in zip(vectors, mix, strict=False)), 0 * z)
            for mix in mixes
        ]
