"""The average over the prior's shapes, and what it says of units and groups."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from lib.montecarlo import Array
from lib.reports.cells import Codes
from lib.reports.selection.grid import Grid, offsets
from lib.reports.selection.likelihood import Likelihood
from lib.reports.selection.model import Point, Rows, fit_all
from lib.reports.selection.pools import means, pooled
from lib.reports.selection.prior import CENTRE_SDS, Prior
from lib.reports.selection.retests import Retested, bias

NEGLIGIBLE = 0.01  # is taken off every fit's weight, so that the least fade out and are skipped
WILDEST = 5  # in the grid's scale: a retest further than this from its score counts as this far
ENDS = np.array([0.025, 0.975])
BATCH = 500  # units at a time, which bounds the memory


class Summary(NamedTuple):
    """What the fits say of some rows."""

    chances: Array  # by row and node, averaged over the fits
    centres: Array  # likewise, the mean true score that the node gives
    within: Array  # and its variance
    means: Array  # by fit and row
    variances: Array  # likewise, were the coefficients known
    pulls: Array  # likewise, the mean's slope in the unit's offset
    errors: list[Array]  # for each fit, how each row's mean moves with each independent error


class Normals(NamedTuple):
    """A mixture of normal laws for a group's mean true score."""

    weights: Array
    means: Array
    estimation: Array  # the variance that comes of estimating the model
    luck: Array  # and that which would remain if it were known

    @property
    def mean(self) -> float:
        return float(self.weights @ self.means)

    @property
    def estimation_sd(self) -> float:
        return float(np.sqrt(self.weights @ (self.estimation + (self.means - self.mean) ** 2)))

    def interval(self, noise: float = 0.0) -> list[float]:
        """The central 95%, once an independent variance has been added."""
        sd = np.sqrt(self.estimation + self.luck + noise) + np.spacing(abs(self.mean))
        low, high = (self.means - 3 * sd).min(), (self.means + 3 * sd).max()

        def excess(value: float, level: float) -> float:
            return self.weights @ special.ndtr((value - self.means) / sd) - level

        return [optimize.brentq(excess, low, high, (p,), xtol=1e-9 * sd.min()) for p in ENDS]


class Posterior:
    """A fit of every shape to pools of like units, weighted by its evidence."""

    def __init__(self, data: Likelihood, covariates: Array) -> None:
        self.data = data = data.map(lambda column: column[:, None])
        self.offset, self.offset_errors = offsets(data, covariates)
        x, se = data.linked(data.x)
        self.grid = grid = Grid((x - self.offset)[:, 0], se[:, 0], data.w)
        self.retests = int(data.paired.sum())
        self.pool, strata = pooled(data, grid, self.offset)
        self.counts, offset = np.bincount(self.pool).astype(float), means(self.pool, self.offset)
        self.pools = Rows(data.map(lambda column: means(self.pool, column)), grid, offset, strata)

        fits = fit_all(self.pools, self.counts)
        weights = np.maximum(special.softmax([fit.log_evidence for fit in fits]) - NEGLIGIBLE, 0)
        self.fits = [fit for fit, weight in zip(fits, weights, strict=True) if weight]
        self.weights, self.best = weights[weights > 0] / weights.sum(), fits[weights.argmax()]
        self.learnt = {
            name: float(self.weights @ [fit.point.learnt[name] for fit in self.fits])
            for name in data.unknowns
        }
        if isinstance(pools := self.pools.data, Retested):
            first_only = Rows(replace(pools, paired=0 * pools.paired), grid, offset, strata)
            self.bias = np.array([self._bias(pools, rows) for rows in (first_only, self.pools)])

    def _points(self, rows: Rows) -> Iterator[Point]:
        for point, *_ in self.fits:
            yield Point(rows, Prior(point.prior.shape, self.grid, rows.w), point.coefficients)

    def _bias(self, data: Retested, rows: Rows) -> Array:
        """Whatever the error's law, retests must on average agree with the corrected scores."""
        chances = np.tensordot(self.weights, [each.posterior for each in self._points(rows)], 1)
        scores, most = np.vecdot(chances, rows.moments(self.learnt)[0]), WILDEST * self.grid.scale
        misses = (data.second[:, 0] - self.learnt["drift"] - scores).clip(-most, most)
        return bias(data.nearness(), self.counts * data.paired[:, 0], misses)

    def _summarise(self, rows: Rows, offset_errors: Array, held: bool = False) -> Summary:
        data, (centres, within), misfit = rows.data, rows.moments(self.learnt), []
        if isinstance(data, Retested):
            shift, sd = data.nearness() * self.bias[data.paired[:, 0].astype(int)].swapaxes(0, 1)
            centres, misfit = centres + shift.sum(axis=1, keepdims=True), [sd]
        # A reading far vaguer than the prior is all but ignored, whatever its likelihood.
        relevance = np.minimum(1, self.grid.scale / data.linked(data.x)[1])
        chances, found = np.zeros(centres.shape), []
        for weight, fit, point in zip(self.weights, self.fits, self._points(rows), strict=True):
            chances += weight * point.posterior
            mean = np.vecdot(point.posterior, centres)[:, None]
            gradient = point.scores(centres - mean, held)
            pull = gradient[:, [len(self.learnt)]] / (CENTRE_SDS[0] * self.grid.scale)
            doubts = relevance * data.doubts(mean, self.learnt)
            errors = np.hstack([gradient @ fit.errors, pull * offset_errors, doubts, *misfit])
            variance = np.vecdot(point.posterior, (centres - mean) ** 2 + within)
            found.append((mean[:, 0], variance, pull[:, 0], errors))
        mean, variance, pull = (np.array([each[k] for each in found]) for k in range(3))
        if self.learnt:  # a few retests leave the error's size in doubt, as in Student's t
            extra = variance * 3 / (self.retests + 2)
            variance, within = variance + extra, within + (self.weights @ extra)[:, None]
        return Summary(chances, centres, within, mean, variance, pull, [each[3] for each in found])

    def summaries(self, units: Codes) -> Iterator[tuple[Likelihood, Summary]]:
        """For each batch of these units, each taken as itself."""
        for batch in np.array_split(units, -(-units.size // BATCH)):
            data = self.data.map(itemgetter(batch))
            strata = np.unique(data.w[:, 0], return_inverse=True)[1]
            rows = Rows(data, self.grid, self.offset[batch], strata)
            yield data, self._summarise(rows, self.offset_errors[batch])

    @cached_property
    def of_pools(self) -> Summary:
        """For ranks and the error's mean size, which need not allow for doubt in its unknowns."""
        return self._summarise(self.pools, np.empty((self.counts.size, 0)), held=True)

    def noise(self, data: Likelihood, summary: Summary) -> Array:
        """The variance of a new reading of each row about its true score."""
        return np.vecdot(summary.chances, data.error_variance(summary.centres, self.learnt))

    def group(self, units: Codes) -> tuple[Normals, float]:
        """The mean true score of these units, and the variance of a new reading of one of them."""
        totals: Any = [0.0] * (3 + len(self.fits))
        for data, summary in self.summaries(units):
            parts = summary.means.T, summary.variances.T, self.noise(data, summary), *summary.errors
            totals = [a + b.sum(axis=0) / units.size for a, b in zip(totals, parts, strict=True)]
        mean, variance, noise, *errors = totals
        estimation = np.array([each @ each for each in errors])
        return Normals(self.weights, mean, estimation, variance / units.size), noise
