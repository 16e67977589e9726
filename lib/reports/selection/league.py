"""Each unit's place in a league table: its score, its interval, its chance and its rank."""

import numpy as np
from scipy import special

from lib.montecarlo import Array
from lib.reports.cells import Codes
from lib.reports.selection.pools import means
from lib.reports.selection.posterior import ENDS, Posterior, Summary

LEVELS = (np.arange(200) + 0.5) / 200  # the quantiles from which a true score is drawn
DRAWN = 200_000  # true scores in all, over the simulated leagues
FEWEST_LEAGUES, MOST_LEAGUES = 3, 200


def scores(posterior: Posterior, units: Codes, benchmark: float) -> Array:
    """A row for each unit: its mean, median, interval ends, and chance of beating the benchmark."""
    rows, weights = [], posterior.weights
    for _, summary in posterior.summaries(units):
        blur = _blur(summary, weights)
        z = (summary.centres - benchmark) / np.sqrt(blur)
        chance = np.vecdot(summary.chances, special.ndtr(z)).clip(0, 1)
        ends = quantiles(summary, blur, np.append(0.5, ENDS))
        rows.append(np.column_stack([weights @ summary.means, ends, chance]))
    return np.vstack(rows)


def _blur(summary: Summary, weights: Array) -> Array:
    """By row and node, the variance within the node and from doubt about the model."""
    doubt = weights @ [np.vecdot(each, each) for each in summary.errors]
    return summary.within + doubt[:, None] + np.finfo(float).tiny


def quantiles(summary: Summary, blur: Array, levels: Array) -> Array:
    """Each row's quantiles over the nodes, widened as if the rest of its variance were normal."""
    centres, z = summary.centres, special.ndtri(levels)
    edges = np.hstack([centres[:, :1], (centres[:, 1:] + centres[:, :-1]) / 2, centres[:, -1:]])
    row = 2 * np.arange(len(centres))[:, None]  # end to end, one interpolation serves all rows
    below = row + np.pad(np.cumsum(summary.chances, axis=1), ((0, 0), (1, 0)))
    found = np.interp(row + np.append(0.5, levels), below.ravel(), edges.ravel())
    median, rest = found[:, :1], np.vecdot(summary.chances, blur)[:, None]
    return median + np.sign(z) * np.sqrt((found[:, 1:] - median) ** 2 + z**2 * rest)


def simulated_leagues(posterior: Posterior) -> Array:
    """Everyone's true score, drawn several times over. Units of one pool share a distribution."""
    summary, pool, weights = posterior.of_pools, posterior.pool, posterior.weights
    noise = posterior.noise(posterior.pools.data, summary)
    kept = (weights @ summary.variances / noise).clip(max=1)
    columns = posterior.data.reading(posterior.learnt), posterior.offset
    shift = sum(
        slope[pool] * (column - means(pool, column)[pool])[:, 0]
        for slope, column in zip((kept, weights @ summary.pulls), columns, strict=True)
    )
    leagues = np.clip(DRAWN // pool.size, FEWEST_LEAGUES, MOST_LEAGUES)
    drawn = np.random.default_rng(0).integers(LEVELS.size, size=(leagues, pool.size))
    return quantiles(summary, _blur(summary, weights), LEVELS)[pool, drawn] + shift


def rank_intervals(leagues: Array, units: Codes, places: Array) -> Codes:
    """95% intervals for ranks, from these units' medians and interval ends. The highest is 1.

    A rank is in doubt because the unit's own score is, and because its rivals' scores are.
    """
    total, squares = np.zeros((2, *places.shape))
    for league in leagues:
        ahead = league.size - np.sort(league).searchsorted(places, "right")
        ahead -= league[units, None] > places
        total, squares = total + ahead, squares + ahead**2
    ahead = total / len(leagues)
    variance = np.maximum(squares - total * ahead, 0) / (len(leagues) - 1)
    margin = np.sqrt((ahead - ahead[:, :1]) ** 2 + special.ndtri(ENDS[1]) ** 2 * variance)
    ends = 1 + ahead[:, :1] + margin[:, [2, 1]] * [-1, 1]
    return np.rint(ends).clip(1, leagues.shape[1]).astype(np.intp)
