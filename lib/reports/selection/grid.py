"""The grid of true scores on which the prior lives, and each unit's offset from it."""

import numpy as np
from scipy import ndimage

from lib.montecarlo import Array
from lib.reports.selection.likelihood import Likelihood

STEP = 0.1  # between nodes, in asinh z: even near the centre, and in proportion far out
CROWDED, FEW = 30, 300  # further nodes, which go where the readings are; half, for so few readings
BLUR = 0.02, 0.3  # the least and the most by which the readings are smoothed to place them
FINE = 0.01  # the bins in which they are counted
LEAST_RANGE, MARGIN = 3, 0.5  # in asinh z: nodes reach z = 10, and this far past any reading
VAGUE, FAR = 10, 4  # a reading with so large an s.e. is ignored, unless it is so many s.e.s out
WIDTH = 0.6  # of a node's curve, in spacings: the least at which the curves add up smoothly
OUTLIERS = 1e-4  # the part of every prior that is a Cauchy law, so that no reading is impossible
ROUNDS = 8  # of reweighting; the results are starting points, and need no more


class Grid:
    """On the scale of the link, a unit's nodes are at its offset + ``centre`` + ``scale`` × z."""

    def __init__(self, x: Array, se: Array, w: Array) -> None:
        (self.centre, self.scale), self.usual_w = _centre_and_scale(x, se), np.median(w)
        z, se = (x - self.centre) / self.scale, se / self.scale
        seen = np.arcsinh(z[(se < VAGUE) | (abs(z) > FAR * se)])
        ends = np.append([seen - MARGIN, seen + MARGIN], [-LEAST_RANGE, LEAST_RANGE])
        fine = FINE * np.arange(np.floor(ends.min() / FINE), np.ceil(ends.max() / FINE) + 1)
        crowd = np.histogram(seen, fine.size - 1, (fine[0], fine[-1]))[0] / (seen.size + FEW)
        crowd = ndimage.gaussian_filter1d(crowd, np.clip(np.median(se) / 2, *BLUR) / FINE)
        place = np.append(0, np.cumsum(FINE / STEP + CROWDED * crowd))
        place -= np.interp(0, fine, place)
        self.number = np.arange(np.ceil(place[0]), np.floor(place[-1]) + 1)  # 0 at the centre
        self.z = np.sinh(np.interp(self.number, place, fine))
        self.spacing = np.gradient(self.z)
        self.widths = WIDTH * self.scale * self.spacing  # each node stands for a normal curve
        cauchy = self.spacing / (3**2 + self.z**2)
        self.outliers = OUTLIERS * cauchy / cauchy.sum()

    def place(self, x: Array) -> Array:
        """Where readings lie, counted in nodes from the centre."""
        z = (x - self.centre) / self.scale
        return np.interp(z, self.z, self.number) + np.arcsinh(z - z.clip(*self.z[[0, -1]])) / STEP


def _centre_and_scale(x: Array, se: Array) -> tuple[float, float]:
    """Those of a t law on 3 d.f. fitted to the readings. Wild or vague ones count for little."""
    centre, least = np.median(x), np.quantile(se, 0.05)
    square, noise = least**2 + np.quantile(abs(x - centre), 0.25) ** 2, se**2
    for _ in range(ROUNDS):
        gaps, total = (x - centre) ** 2, square + noise
        weights = 1 / (total * (3 * total + gaps))
        centre, square = weights @ x / weights.sum(), weights @ gaps / weights.sum() + least**2
    return float(centre), float(np.sqrt(square))


def offsets(data: Likelihood, covariates: Array) -> tuple[Array, Array]:
    """What the covariates add to each unit's centre, and independent errors of that by column.

    A unit's offset is predicted from the other units, so that its own luck does not enter.
    """
    if not covariates.size:
        return np.zeros((len(covariates), 1)), covariates
    design = np.column_stack([np.ones(len(covariates)), covariates])
    centre, scale = _centre_and_scale(*(column[:, 0] for column in data.linked(data.x)))
    fitted, between = np.full(len(design), centre), scale**2
    shrinkage = np.diag(np.append(0, np.full(covariates.shape[1], (2 * scale) ** -2)))
    for _ in range(ROUNDS):
        y, se = (column[:, 0] for column in data.working(fitted[:, None]))
        weights = 1 / (between + se**2)
        root = np.linalg.inv(np.linalg.cholesky((design.T * weights) @ design + shrinkage))
        errors = design @ root.T
        leverage = weights * np.vecdot(errors, errors)
        fitted += (errors @ (errors.T @ (weights * y)) - fitted).clip(-10 * scale, 10 * scale)
        excess = (y - fitted) ** 2 / (1 - leverage) - se**2
        between = max(np.average(excess, weights=weights**2), (scale / 10) ** 2)
    own = leverage - weights / weights.sum()  # the common centre is the prior's to find
    left_out = fitted - own / (1 - leverage) * (y - fitted)
    return (left_out - left_out.mean())[:, None], errors[:, 1:]
