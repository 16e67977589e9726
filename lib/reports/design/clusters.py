"""Cluster-robust errors: CR2, with Bell and McCaffrey's degrees of freedom.

With z a coefficient's partial column and e the residuals, CR2 is Σ (e_g' t_g)² over clusters g,
where t_g = (I − H_gg)^(−1/2) z_g. No H_gg is formed: Lanczos' method finds every t_g at once from
a few products with all of them.
"""

from typing import Any

import numpy as np

from lib.montecarlo import Array
from lib.reports.cells import Factor
from lib.reports.design.projection import Projection, blocks

TOLERANCE = 1e-11  # on what is left of a cluster's t
MOST_STEPS = 200
SINGULAR = 1e-9  # an eigenvalue of I − H_gg below this is 0: the fit has matched that cluster


def cluster_shares(design: Projection, factor: Factor, j: int) -> Array:
    """Each cluster's share of the information about coefficient j."""
    return np.bincount(factor.codes, np.square(design.partial[:, j])).astype(float)


class Clusters:
    """The design's rows in clusters. ``basis`` is sparse, and its BB' is H within each cluster."""

    def __init__(self, design: Projection, factor: Factor) -> None:
        from scipy import sparse

        self.design, self.codes, self.count = design, factor.codes, len(factor.levels)
        n, width = design.q.shape
        cells, in_cell = np.unique(design.groups * self.count + self.codes, return_inverse=True)
        self.cells = np.divmod(cells, self.count)  # the group and the cluster of each
        kind = np.int32 if n * (width + 1) + self.count * width < 2**31 else np.int64
        places, values = np.empty((n, width + 1), kind), np.empty((n, width + 1))
        for rows in blocks(n, 1):
            values[rows, 0], values[rows, 1:] = design.s[rows], design.q[rows]
            places[rows, 0] = in_cell[rows]
            places[rows, 1:] = cells.size + self.codes[rows, None] * width + np.arange(width)
        starts = np.arange(0, values.size + 1, width + 1, dtype=kind)
        self.basis = sparse.csr_array(
            (values.ravel(), places.ravel(), starts), (n, cells.size + self.count * width)
        )

    def cr2(self, j: int, residual: Array) -> tuple[float, float]:
        """The standard error over the coefficient's units, and its degrees of freedom.

        Both are NaN if the coefficient depends on something that only one cluster determines.
        """
        from scipy import sparse

        z = self.design.partial[:, j]
        if (t := self._adjusted(z)) is None:
            return np.nan, np.nan
        # Satterthwaite's approximation needs Γ = diag(t_g't_g) − P'P, where P_g = [S Q]_g' t_g.
        in_s, in_q = np.split(self.basis.T @ t, [self.cells[0].size])
        p_q = in_q.reshape(self.count, -1)
        p_s = sparse.csr_array((in_s, self.cells), (self.design.group_weights.size, self.count))
        gram = p_s @ p_s.T if p_s.shape[0] < self.count else p_s.T @ p_s
        whole = sum(
            np.square(part).sum() for part in (gram.data, 2**0.5 * (p_s @ p_q), p_q.T @ p_q)
        )
        diagonal = np.bincount(self.cells[1], in_s**2) + np.vecdot(p_q, p_q)
        shares = self._sums(z * z)  # Γ's diagonal, whose sum is 1
        df = 1 / (shares @ shares + whole - diagonal @ diagonal)
        return float(np.linalg.norm(self._sums(residual * t))), float(df)

    def _sums(self, values: Array) -> Array:
        return np.bincount(self.codes, values, self.count).astype(float, copy=False)

    def _normalised(self, values: Array, least: Any) -> tuple[Array, Array]:
        length = np.sqrt(self._sums(values * values))
        length[length <= least] = 0
        return values * np.divide(1, length, out=0 * length, where=length > 0)[self.codes], length

    def _adjusted(self, z: Array) -> Array | None:
        vector, length = self._normalised(z, self.design.rounding)
        vectors, alphas, betas = [vector], list[Array](), list[Array]()
        left, pivot, beta = np.ones(self.count), np.ones(self.count), np.zeros(self.count)
        while len(alphas) < MOST_STEPS:
            product = self.basis @ (self.basis.T @ vectors[-1])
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
        weights, singular = turns[:, 0] * length[:, None], 1 - values < SINGULAR
        if np.square(weights[singular]).sum() > SINGULAR:
            return None
        weights = np.where(singular, 0, weights / np.sqrt(np.maximum(1 - values, SINGULAR)))
        mix = np.vecdot(turns, weights[:, None]).T
        return sum((v * part[self.codes] for v, part in zip(vectors, mix, strict=False)), 0 * z)
