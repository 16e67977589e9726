"""The prior for true scores: a shape, moved and stretched to suit each unit, and then bent."""

from typing import NamedTuple

import numpy as np

from lib.montecarlo import Array
from lib.reports.cells import Codes
from lib.reports.selection.grid import Grid
from lib.reports.selection.likelihood import LEAST_LOG


class Shape(NamedTuple):
    """A generalised t law, with the s.d.s of the priors for its skew and for the bumps on it."""

    power: float
    df: float
    skew_sd: float
    bump_sd: float
    bump_spacing: int  # in nodes
    spike: float = 0  # the usual height of one more bump, a narrow one at the centre


SHAPES = {
    "normal": Shape(2, 1000, 0.1, 0.2, 12),
    "long tails": Shape(2, 4, 0.1, 0.2, 12),
    "peaked": Shape(1.2, 1000, 0.1, 0.2, 12),
    "lopsided": Shape(1.5, 20, 1, 0.2, 12),
    "box": Shape(8, 1000, 0.1, 0.2, 12),
    "spike": Shape(2, 4, 0.3, 0.5, 12, spike=4),
    "wavy": Shape(2, 8, 0.3, 1, 6),
    "lumpy": Shape(2, 8, 0.3, 3, 1),
}
SPIKE_WIDTH = 2  # nodes
# The centre and the log spread are cubics in tanh(w / 2), which levels off at the extremes. These
# are the s.d.s of the priors for their coefficients.
CENTRE_SDS, LOG_SPREAD_SDS, TERMS = (2, 1, 2, 1), (1, 0.5, 0.5, 0.5), 4


class Prior:
    """The prior of one shape, for each of some values of w."""

    def __init__(self, shape: Shape, grid: Grid, w: Array) -> None:
        self.shape, self.grid = shape, grid
        terms = np.tanh((w - grid.usual_w) / 2) ** np.arange(TERMS)
        self.centre, self.log_spread = terms * CENTRE_SDS, terms * LOG_SPREAD_SDS
        number = grid.number[:, None]
        knots = number[number % shape.bump_spacing == 0]
        bumps = np.exp(np.maximum(((number - knots) / shape.bump_spacing) ** 2 / -2, LEAST_LOG))
        self.spike = shape.spike * np.exp((grid.number / SPIKE_WIDTH) ** 2 / -2)
        self.bends = np.column_stack([shape.bump_sd * bumps, self.spike / 2])
        self.size = 2 * TERMS + 1 + self.bends.shape[1]

    def at(self, coefficients: Array) -> tuple[Array, Array]:
        """By w and node: the prior, and its log's slopes in the centre, log spread and skew."""
        power, df, skew_sd, *_ = self.shape
        centre, spread, skew, heights = np.split(coefficients, np.cumsum([TERMS, TERMS, 1]))
        gap = self.grid.z - (self.centre @ centre)[:, None]
        side = np.sign(gap)
        log_spread = (self.log_spread @ spread)[:, None] + skew_sd * skew * side
        raised = (abs(gap) * np.exp(-log_spread)) ** power
        log = self.spike + self.bends @ heights - (df + 1) / power * np.log1p(raised / df)
        mass = np.exp(np.maximum(log - log.max(axis=1)[:, None], LEAST_LOG)) * self.grid.spacing
        in_spread = (df + 1) * raised / (df + raised)
        slopes = [in_spread / np.where(gap, gap, 1), in_spread, in_spread * side * skew_sd]
        return mass / mass.sum(axis=1, keepdims=True), np.stack(slopes, axis=-1)

    def scores(self, weights: Array, strata: Codes, mass: Array, slopes: Array) -> Array:
        """For each row of weights on the nodes, the weighted sum of the log prior's gradient."""
        total = weights.sum(axis=1, keepdims=True)
        local = (weights[:, None] @ slopes[strata])[:, 0]
        centre, spread, skew = np.hsplit(local - total * (mass[:, None] @ slopes)[strata, 0], 3)
        bends = weights @ self.bends - total * (mass @ self.bends)[strata]
        return np.hstack(
            [centre * self.centre[strata], spread * self.log_spread[strata], skew, bends]
        )
