"""The nonparametric maximum likelihood estimate (NPMLE): the likeliest population of all.

Of every possible law of true scores, the one that makes the readings most probable puts all its
weight on a few points. This finds the weights by the constrained Newton method of Wang (2007),
and then corrects each reading by Bayes' theorem.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.optimize import nnls
from scipy.special import softmax

from lib.montecarlo import Array
from lib.selection import Estimator

STEPS_PER_SD = 8  # readings and true scores are rounded to an eighth of the error's s.d.
MAX_ITERATIONS = 200
TOLERANCE = 1e-9  # on how far the mean log-likelihood can still be below its maximum
LEAST_RATIO = 0.1  # of any reading's likelihood after a step to its likelihood before
ROUNDING = 1e-14  # a fall in the mean log-likelihood this small is no fall


@dataclass(frozen=True)
class NPMLE(Estimator):
    """Bayes' theorem, with the likeliest law of true scores. Errors are taken to be normal."""

    def _correct(self, readings: Array, at: Array, error_variance: Array) -> Array:
        if (error_variance == 0).any():
            raise ValueError("the NPMLE needs an error_variance above zero")
        sds = np.broadcast_to(np.sqrt(error_variance[:, 0]), len(readings))
        corrected = []
        for study, points, sd in zip(readings, at, sds, strict=True):
            scores, weights = likeliest_population(study, sd)
            logs = np.log(weights) - 0.5 * np.square((points[:, None] - scores) / sd)
            corrected.append(softmax(logs, axis=1) @ scores)
        return np.array(corrected)


def likeliest_population(readings: Array, error_sd: float) -> tuple[Array, Array]:
    """One study's fitted true scores, and the weight on each."""
    origin, step = np.median(readings), error_sd / STEPS_PER_SD
    cells, counts = np.unique(np.round((readings - origin) / step), return_counts=True)
    # The maximum puts no weight further than one error s.d. from a reading.
    grid = np.unique(cells[:, None] + np.arange(-STEPS_PER_SD, STEPS_PER_SD + 1))
    grid = grid[(cells[0] <= grid) & (grid <= cells[-1])]
    likelihood = np.exp(-0.5 * np.square((cells[:, None] - grid) / STEPS_PER_SD))
    weights = _likeliest_weights(likelihood, counts / counts.sum())
    return origin + step * grid[weights > 0], weights[weights > 0]


def _likeliest_weights(likelihood: Array, frequency: Array) -> Array:
    """The weights, summing to 1, that maximise ``frequency @ log(likelihood @ weights)``.

    No weights can beat the present ones by more than the steepest slope less 1, so the search
    stops with proof that it has arrived.
    """
    weights = (frequency @ likelihood) * (np.arange(likelihood.shape[1]) % STEPS_PER_SD == 0)
    weights /= weights.sum()  # a rough start, on points one error s.d. apart
    for _ in range(MAX_ITERATIONS):
        ratios = likelihood / (likelihood @ weights)[:, None]
        slopes = frequency @ ratios
        if slopes.max() - 1 < TOLERANCE:
            return weights
        tried = (weights > 0) | (slopes == maximum_filter1d(slopes, 3))  # and the local peaks
        target = _newton_target(ratios[:, tried], frequency)
        length = _damping(ratios[:, tried] @ target, frequency)
        weights[tried] = (1 - length) * weights[tried] + length * target
    raise ValueError("the NPMLE did not settle on these readings")


def _newton_target(ratios: Array, frequency: Array) -> Array:
    """The top of the log-likelihood's local parabola, among weights that are not negative."""
    rows = np.vstack([np.sqrt(frequency)[:, None] * (ratios - 2), np.ones(ratios.shape[1])])
    target, _ = nnls(rows, np.append(np.zeros(len(ratios)), 1), maxiter=30 * rows.shape[1])
    return target / target.sum()


def _damping(change: Array, frequency: Array) -> float:
    """The fraction of a step to take, halved until the likelihood does not fall."""
    length = 1.0 if change.min() > LEAST_RATIO else 1 - LEAST_RATIO
    while frequency @ np.log1p(length * (change - 1)) < -ROUNDING:
        length /= 2
    return length
