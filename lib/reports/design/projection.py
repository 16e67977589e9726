"""What the covariates alone say about every coefficient."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from lib.reports.cells import Codes, Factor
from lib.reports.design.columns import Columns
from lib.reports.design.hat import ROUNDING, Array, Hat

COLLINEAR = 1e-10  # the least part of a column that the others must leave unexplained
ABSORBED = 3e-8  # the same beside absorbed factors, whose basis comes from squares


class Projection(Hat):
    """The geometry of a least-squares fit, with every row times the root of its weight.

    ``partial[:, j]`` is column j less its regression on the others, cut to length one, so that its
    squares are the shares of the information. ``unit_se`` is each coefficient's standard error
    when σ is 1.
    """

    def __init__(self, data: Columns) -> None:
        self.n = data.kept.size
        self.root_weights = np.ones(self.n) if data.weights is None else np.sqrt(data.weights)
        self._heaviest = self.root_weights.argmax()
        self._weights = np.square(self.root_weights)
        others = sorted(data.absorbed.values(), key=lambda factor: len(factor.levels))
        self.groups: Codes = others.pop().codes if others else np.zeros(self.n, np.intp)
        self.group_weights = np.bincount(self.groups, self._weights).astype(float)
        self.levels = self.group_weights.size
        self.s = self.root_weights / self.spread_out(np.sqrt(self.group_weights))
        # Indicators go first, so that the last columns of Q are the continuous covariates' own.
        continuous = {n for n, x in data.x.items() if n not in data.term_of and not is_indicator(x)}
        self._decompose(data, sorted(data.x, key=continuous.__contains__), others)
        self.continuous = len(continuous.intersection(self.names))
        if self.n <= self.rank:
            raise ValueError(
                f"too few points: the model has {self.rank:,} coefficients, absorbed ones "
                f"included, and only {self.n:,} rows"
            )

    def centre(self, values: NDArray[Any]) -> tuple[Array, float, float, float]:
        """A column swept, weighted and cut to length one; its mean, length and rounding error."""
        size = float(np.ldexp(0.5, np.frexp(max(float(values.max()), -float(values.min())))[1]))
        x = np.divide(values, size, dtype=float)  # by a power of two, so that no square overflows
        origin = x[self._heaviest]
        x -= origin  # first, so that a large offset cannot round the mean
        means = self.group_sums(self._weights, x) / self.group_weights
        x -= self.spread_out(means)
        x *= self.root_weights
        length, means = float(np.linalg.norm(x)), origin + means
        eps = float(np.finfo(values.dtype if values.dtype.kind == "f" else float).eps)
        error, mean = eps * np.sqrt(length**2 + self.group_weights @ means**2), means[0] * size
        if length <= error * (1 if means.size == 1 else 64):
            return np.zeros(self.n), mean, 0.0, 1.0
        x /= length
        return x, mean, length * size, error / length

    def points_if_logged(self, columns: dict[str, NDArray[Any]]) -> dict[str, float]:
        """Each positive column's count if it alone were logged, unless that makes it collinear."""
        places = {name: j for j, name in enumerate(self.names) if columns[name].min() > 0}
        if not places:
            return {}
        logs = np.empty((self.n, len(places)), order="F")
        for column, name in zip(logs.T, places, strict=True):
            column[:] = self.centre(np.log(columns[name], dtype=float))[0]
        in_q, old = logs.T @ self.q, self._partial_in_q[list(places.values())]
        own = in_q[:, -old.shape[1] :]  # the old column explains nothing, so its direction stays
        own -= old * np.vecdot(own, old)[:, None]
        parts = linalg.blas.dgemm(-1, self.q, in_q.T, 1, logs, overwrite_c=True).T
        least = max(COLLINEAR, self.rounding) ** 2
        return {n: count_points(p) for n, p in zip(places, parts, strict=True) if p @ p > least}

    def _absorbed_basis(self, factors: list[Factor], more: int) -> Array:
        """Q's first columns, from the factors' cross-tabulations, with room for more after them."""
        if not factors:
            return np.empty((self.n, more), order="F")
        from scipy import sparse

        def indicators(codes: Codes, values: Array) -> Any:
            return sparse.csr_array((values, codes, np.arange(self.n + 1)))

        d = sparse.hstack([indicators(f.codes, self.root_weights) for f in factors], format="csr")
        overlap = indicators(self.groups, self.s).T @ d
        whole = (d.T @ d).toarray()
        scale = whole.diagonal() ** -0.5
        values, vectors = np.linalg.eigh(scale * (whole - (overlap.T @ overlap)) * scale[:, None])
        kept = values > COLLINEAR  # a level that the other factors imply is dropped
        turn = (scale[:, None] * vectors[:, kept] / np.sqrt(values[kept])).T
        q = np.empty((self.n, len(turn) + more), order="F")
        for column, each in zip(q.T, turn, strict=False):
            np.subtract(d @ each, self.s * self.spread_out(overlap @ each), out=column)
        return q

    def _decompose(self, data: Columns, order: list[str], others: list[Factor]) -> None:
        """Set Q, and from it each coefficient's partial column."""
        self.q = self._absorbed_basis(others, len(order))
        first = self.q.shape[1] - len(order)
        absorbed, matrix = self.q[:, :first], self.q[:, first:]
        means, scales, rounding = np.empty((3, len(order)))
        for j, name in enumerate(order):
            matrix[:, j], means[j], scales[j], rounding[j] = self.centre(data.x[name])
            for _ in range(2 * bool(first)):  # the second pass removes the first's rounding
                matrix[:, j] -= absorbed @ (matrix[:, j] @ absorbed)
        matrix[:], r = linalg.qr(matrix, overwrite_a=True, mode="economic", check_finite=False)
        kept = _independent(r, rounding + (ABSORBED if others else 0), order, list(data.absorbed))
        if len(kept) < len(order):
            turn, r = np.linalg.qr(r[:, list(kept.values())])
            self.q = np.asfortranarray(np.hstack([absorbed, matrix @ turn]))
        self.names = [name for name in data.x if name in kept]
        places = [kept[name] for name in self.names]
        inverse = np.linalg.inv(r)[np.searchsorted(list(kept.values()), places)]
        inflation = np.linalg.norm(inverse, axis=1)
        self._partial_in_q = inverse / inflation[:, None]
        self.partial = (self._partial_in_q @ self.q[:, first:].T).T
        self.means, self.scales = means[places], scales[places]
        self.unit_se = inflation / self.scales
        self.rounding = ROUNDING * np.sqrt(self.n) * inflation.max()


def _independent(
    r: Array, rounding: Array, names: list[str], absorbed: list[str]
) -> dict[str, int]:
    """The columns to keep, and their places. One that the earlier ones explain is refused by name.

    But an interaction with a factor, such as a trend for each unit, may have a column to spare.
    That is left out, so long as no plain covariate's slope depends on the choice.
    """
    kept: list[int] = []
    for place, name in enumerate(names):
        near = abs(r[j := len(kept), j]) < 0.5
        recipe = np.abs(linalg.solve_triangular(r[:j, :j], r[:j, j])) if near else np.zeros(j)
        noise = max(COLLINEAR, rounding[place] + recipe @ rounding[kept])
        if abs(r[j, j]) > noise:
            kept.append(place)
            continue
        least = max(noise, min(100 * noise, recipe.max(initial=0) / 100))
        parts = [names[kept[k]] for k in np.flatnonzero(recipe > least)]
        if ":" in name and all("[" in each for each in (name, *parts)):
            r = linalg.qr_delete(np.eye(len(r)), r, j, which="col")[1]
        elif source := parts or absorbed:
            others = ", ".join(map(repr, source[:8])) + ", …" * (len(source) > 8)
            raise ValueError(
                f"collinear columns: {name!r} can be worked out from {others}, "
                "so their coefficients cannot be told apart: leave one out"
            )
        else:
            raise ValueError(f"column {name!r} is constant, so it has no slope: leave it out")
    if not kept:
        raise ValueError("the absorbed factors explain every column, so no slope is left")
    return {names[place]: place for place in kept}


def is_indicator(x: NDArray[Any], least: int = 2) -> bool:
    """Whether a column has just two values, each in so many rows or more."""
    if np.unique(x[:20]).size > 2:
        return False
    low, high = (x == x.min()).sum(), (x == x.max()).sum()
    return bool(low + high == x.size and min(low, high) >= least)


def count_points(partial: Array) -> float:
    """One over the sum of the squared shares."""
    squares = np.square(partial)
    return float(squares.sum() ** 2 / (squares @ squares))
