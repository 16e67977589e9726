"""The likelihood and the prior together, and the likeliest coefficients by Fisher scoring."""

from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lib.montecarlo import Array
from lib.reports.cells import Codes
from lib.reports.selection.grid import Grid
from lib.reports.selection.likelihood import LEAST_LOG, Learnt, Likelihood
from lib.reports.selection.pools import means
from lib.reports.selection.prior import SHAPES, Prior

DIFFERENCE = 1e-6  # for derivatives in the error's unknowns
UNLIKELY = 1e-4  # a node with less of a row's posterior is left out of those derivatives
HOPELESS = 5  # a shape so far behind in log evidence, with the error held, is not pursued
MAX_STEPS = 500
MEMORY = 2  # past steps, from which the curvature is corrected
TOLERANCE = 1e-4  # on the gain in log posterior that a step promises
USUAL_WORK, USUAL_SIZE = 400, 1000  # in rows and in units: beyond these, the tolerance is looser


class Rows:
    """Units, or pools of them, ready to be weighed against any prior on a grid."""

    def __init__(self, data: Likelihood, grid: Grid, offset: Array, strata: Codes) -> None:
        self.data, self.grid, self.strata, self.w = data, grid, strata, means(strata, data.w)
        self.nodes = (offset if offset.any() else 0) + grid.centre + grid.scale * grid.z
        self.table = lru_cache(maxsize=1)(self._table)

    def _table(self, **learnt: float) -> tuple[Array, Array, Array]:
        """The log-likelihood by row and node, each row's largest, and the likelihood over that."""
        log = blurred(self.data, self.nodes, self.grid.widths, learnt)
        top = log.max(axis=1)
        return log, top, np.exp(np.maximum(log - top[:, None], LEAST_LOG))

    def moments(self, learnt: Learnt) -> tuple[Array, Array]:
        """By row and node, the mean and the variance of a true score that comes from that node."""
        peak, variance = self.data.peak(self.nodes, learnt)
        left = variance / (variance + self.grid.widths**2)  # by the correlation rule
        at, sd = peak + left * (self.nodes - peak), self.grid.widths * np.sqrt(left)
        low, high = (self.data.true_score(end, learnt) for end in (at - sd, at + sd))
        return (low + high) / 2, ((high - low) / 2) ** 2


def blurred(data: Likelihood, nodes: Array, widths: Array, learnt: Learnt) -> Array:
    """The log-likelihood of each node's whole curve, which may be far wider than the error.

    The likelihood is stretched about its peak and keeps its area, which is exact if it is normal.
    """
    peak, variance = data.peak(nodes, learnt)
    stretch = np.sqrt(1 + widths**2 / variance)
    return data.log(peak + (nodes - peak) / stretch, variance, learnt) - np.log(stretch)


class Point:
    """The model at one value of its N(0, 1) coefficients: the error's, and then the prior's."""

    def __init__(self, rows: Rows, prior: Prior, coefficients: Array) -> None:
        self.rows, self.prior, self.coefficients = rows, prior, coefficients
        each = zip(rows.data.unknowns.items(), coefficients, strict=False)
        self.learnt = {name: unknown.mean + unknown.sd * value for (name, unknown), value in each}
        self.log, top, self.likelihood = rows.table(**self.learnt)
        self.mass, self.slopes = prior.at(coefficients[-prior.size :])
        self.joint = self.likelihood * self.mass[rows.strata]
        self.outlying = self.likelihood @ rows.grid.outliers
        self.density = self.joint.sum(axis=1) + self.outlying
        self.log_density = np.log(self.density) + top

    @cached_property
    def posterior(self) -> Array:
        """The chance of each node, by row."""
        return (self.joint + self.likelihood * self.rows.grid.outliers) / self.density[:, None]

    def scores(self, times: Any = 1, held: bool = False) -> Array:
        """Each row's posterior mean of ``times`` × the gradient that a known node would give.

        That is the gradient of its log density or, if ``times`` is the true score less its
        posterior mean, the gradient of that mean. The error's part is 0 if it is ``held``.
        """
        rows, weights = self.rows, self.joint * (times / self.density[:, None])
        in_error = np.zeros((len(weights), len(self.learnt)))
        if self.learnt and not held:
            i, j = np.nonzero(self.posterior > UNLIKELY)
            data = rows.data.map(lambda column: column[i])
            nodes = np.broadcast_to(rows.nodes, self.log.shape)[i, j, None]
            log, chances = self.log[i, j], (self.posterior * times)[i, j] / DIFFERENCE
            for k, (name, unknown) in enumerate(data.unknowns.items()):
                moved = self.learnt | {name: self.learnt[name] + DIFFERENCE}
                change = blurred(data, nodes, rows.grid.widths[j, None], moved)[:, 0] - log
                in_error[:, k] = unknown.sd * np.bincount(i, change * chances)
        in_prior = self.prior.scores(weights, rows.strata, self.mass, self.slopes)
        return np.hstack([in_error, in_prior])


class Fit(NamedTuple):
    """The mode for one shape, with its errors and evidence by Laplace's approximation."""

    point: Point
    errors: Array  # its columns are independent errors of the coefficients
    log_evidence: float
    converged: bool


def fit_all(rows: Rows, counts: Array) -> list[Fit]:
    """A fit of each shape that stands a chance. The error is slow to fit, so is held at first."""
    priors = [Prior(shape, rows.grid, rows.w) for shape in SHAPES.values()]
    error = np.array([each.guess / each.sd for each in rows.data.unknowns.values()])

    def held(prior: Prior) -> Fit:
        return _climb(Point(rows, prior, np.append(error, np.zeros(prior.size))), counts, True)

    if not error.size:
        return list(map(held, priors))
    # The normal shape blames the error for any heavy tail. Others can take that back as they climb.
    error = _climb(held(priors[0]).point, counts).point.coefficients[: error.size]
    starts = list(map(held, priors))
    best = max(each.log_evidence for each in starts)
    return [_climb(each.point, counts) for each in starts if each.log_evidence > best - HOPELESS]


def _climb(point: Point, counts: Array, held: bool = False) -> Fit:
    """From this point to the mode, halving any step that gains too little."""

    def height(point: Point) -> float:
        return counts @ point.log_density - point.coefficients @ point.coefficients / 2

    work = counts.size * (1 + len(point.learnt))
    tolerance = TOLERANCE * max(1, work / USUAL_WORK, counts.sum() / USUAL_SIZE) ** 1.8
    path: list[tuple[Array, Array]] = []
    for _ in range(MAX_STEPS):
        here, scores = point, point.scores(held=held)
        gradient = counts @ scores - here.coefficients
        gradient[: held * len(here.learnt)] = 0
        information = (scores.T * counts) @ scores + np.eye(gradient.size)
        path = [*path[-MEMORY:], (here.coefficients, gradient)]
        step = np.linalg.solve(_curvature(information, path), gradient)
        step /= max(1, abs(step).max() / 2)  # any further, a parabola is a poor guide
        while step @ gradient > 2 * tolerance:
            point = Point(here.rows, here.prior, here.coefficients + step)
            if height(point) > height(here) + step @ gradient / 4:
                break
            step, point = step / 2, here
        if point is here:
            break
    root = np.linalg.cholesky(information)
    evidence = height(here) - np.log(root.diagonal()).sum()
    return Fit(here, np.linalg.inv(root).T, evidence, point is here)


def _curvature(information: Array, path: list[tuple[Array, Array]]) -> Array:
    """The information, corrected by how the gradient changed over the last steps (BFGS)."""
    for (here, gradient), (there, later) in pairwise(path):
        moved, change = there - here, gradient - later
        if moved @ change > moved @ moved / 2:  # the prior alone would give twice as much
            guess = information @ moved
            information = information + np.outer(change, change / (moved @ change))
            information -= np.outer(guess, guess / (moved @ guess))
    return information
