"""The model on a grid of knots for u, and its posterior mode by Fisher scoring.

The parameters η are a shift in m, the slopes of m and of log s in w, and then the likelihood's own,
φ. The last column of every table by unit and knot is for outliers: units so far
from the rest that they are taken as they stand.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from lib.montecarlo import Array
from lib.reports.selection.likelihoods import ROOT_TWO_PI, Likelihood

EVEN, STEP = 2.5, 1 / 21  # knots are about EVEN × STEP apart, and spread out beyond EVEN
FEWEST_KNOTS, MOST_KNOTS = 54, 130  # on each side: as far as 16 and 600 standard deviations
KNOT_WIDTH = 0.65  # in spacings: normal curves this wide add up to a smooth density
OUTLIERS = 1e-4  # the prior share of units in the last column
PRIOR_DF = 1  # each parameter's prior is a t: it shrinks noise to 0, and lets a clear effect stand
PRIOR_WIDENING = 2  # its central 80% is over twice as wide as a normal law's of that curvature
SPLINE_SPACING = 2  # knots between the spline's basis functions
MAX_STEPS = 100
TOLERANCE = 0.02  # on the gain in log posterior that a further step promises, per 1,000 readings
UNLIKELY = 1e-5  # a knot with less of a unit's posterior is left out of derivatives
DIFFERENCE = 1e-6  # of a parameter's prior scale, for derivatives


def knot(number: Array) -> Array:
    """Where a knot lies."""
    return EVEN * np.sinh(number * STEP)


def knot_number(u: Array) -> Array:
    """Where a value lies among the knots."""
    return np.arcsinh(u / EVEN) / STEP


class Table(NamedTuple):
    """By unit and knot: the likelihood, scaled by exp(−``log_scale``), and where θ then lies."""

    likelihood: Array
    log_scale: Array
    theta: Array
    sd: Array


@dataclass(frozen=True)
class Model:
    """Where the knots lie for each unit, given η."""

    centre: float
    spread: float
    eta: Array
    prior_scales: Array  # 0 holds a parameter fixed
    w_range: tuple[float, float, float]  # the least, the middle and the most that w is taken to be
    grain: float  # the step to which readings were rounded
    reach: int = FEWEST_KNOTS
    atoms: tuple[float, ...] = ()  # exact values of θ, in columns before the knots'

    @property
    def knots(self) -> Array:
        return knot(np.arange(-self.reach, self.reach + 1.0))

    @property
    def phi(self) -> Array:
        return self.eta[3:]

    def location_scale(self, data: Likelihood) -> tuple[Array, Array]:
        """Each unit's m(w) and s(w)."""
        low, middle, high = self.w_range
        w, eta = data.w.clip(low, high) - middle, self.eta
        log_spread = np.clip(eta[2] * w, -30, 30)
        return self.centre + eta[0] + eta[1] * w, self.spread * np.exp(log_spread)

    def covering(self, data: Likelihood) -> "Model":
        """The model with enough knots to reach every reading that says anything about θ."""
        m, s = self.location_scale(data)
        telling = (data.sd < 20 * s) | (abs(data.x - m) > 4 * data.sd)
        needed = knot_number(abs(data.x - m) / s) + 4
        reach = needed[telling & (needed < MOST_KNOTS)].max(initial=FEWEST_KNOTS)
        return replace(self, reach=int(reach))

    def at(self, data: Likelihood, u: Array) -> tuple[Array, Array, Array]:
        """The log-likelihood of each u, and the mean and the s.d. of θ there.

        A likelihood narrower than the knots' spacing is stretched to it, keeping its area. That is
        the same as letting each knot stand for a narrow normal curve, and so the step from the
        reading to θ is shortened as it is for a normal prior.
        """
        m, s = (each[:, None] for each in self.location_scale(data))
        x, width = data.x[:, None], np.minimum(data.width(self.phi), 1e12)[:, None]
        gap = m - x + s * u
        spacing = np.maximum(s * (STEP * np.sqrt(EVEN**2 + u * u)), self.grain)
        ratio = np.minimum(1, width / KNOT_WIDTH / spacing)
        near = ratio * gap
        step = np.where(abs(near) > 6 * width, gap, ratio * near)  # so far off, it is all error
        log_likelihood = data.log_density(x + near, self.phi) + np.log(ratio)
        return log_likelihood, x + step, width * np.sqrt(1 - ratio * ratio)

    def table(self, data: Likelihood) -> Table:
        """The same for every column: any atoms, the knots, and outliers."""
        m, s = (each[:, None] for each in self.location_scale(data))
        x, sd = data.x[:, None], np.minimum(data.width(self.phi), 3 * data.sd)[:, None]
        # Outliers come from a Cauchy law three spreads wide. A vague reading cannot show one.
        cauchy = 3 * s / np.pi / (9 * s**2 + (x - m) ** 2 + sd**2) * np.minimum(1, 3 * s / sd)
        outlier = data.log_density(x, self.phi) + np.log(cauchy * ROOT_TWO_PI * sd)
        parts = [self.at(data, self.knots), (outlier, x, sd)]
        if self.atoms:
            theta = 0 * x + self.atoms
            parts.insert(0, (data.log_density(theta, self.phi), theta, 0 * theta))
        log_likelihood, theta, sd = map(np.hstack, zip(*parts, strict=True))
        log_scale = log_likelihood.max(axis=1)
        likelihood = np.exp(np.maximum(log_likelihood - log_scale[:, None], -200))
        return Table(likelihood, log_scale, theta, sd)


def scores(data: Likelihood, theta: Array, sd: Array, phi: Array) -> tuple[Array, Array]:
    """The mean and the variance of the true score, where θ has this mean and s.d."""
    low, high = (data.true_score(theta + side * sd, phi) for side in (-1, 1))
    return (low + high) / 2, ((high - low) / 2) ** 2


def with_outliers(weights: Array) -> Array:
    """Weights on the knots, along the last axis, as a prior over a table's columns."""
    shares = weights * ((1 - OUTLIERS) / weights.sum(axis=-1, keepdims=True))
    return np.concatenate([shares, np.full((*shares.shape[:-1], 1), OUTLIERS)], axis=-1)


@dataclass(frozen=True)
class Fit:
    """A model with a few priors G over its columns, and the posterior weight of each."""

    model: Model
    priors: Array
    weights: Array
    log_evidence: float
    # By entry: how its expected true score moves with each independent error of the estimates.
    sensitivity: Array
    covariance: Array  # of η
    converged: bool = True


@cache
def spline_basis(knots: int) -> Array:
    """Overlapping normal curves, whose sum with N(0, 1) heights has variance 1 at every knot."""
    place = (np.arange(knots) - knots // 2) / SPLINE_SPACING
    gaps = place[:, None] - np.arange(-int(place[-1]), int(place[-1]) + 1)
    basis = np.where(np.abs(gaps) < 6, np.exp(-np.minimum(gaps**2, 36) / 1.5), 0)
    return basis / np.linalg.norm(basis, axis=1, keepdims=True)


def log_prior(z: Array) -> Array:
    """Of a parameter in units of its prior scale, less a constant."""
    return -(PRIOR_DF + 1) / 2 * np.log1p(z**2 / PRIOR_DF)


class _Point:
    """The log posterior at one value of η and of the spline's coefficients β."""

    def __init__(
        self, model: Model, data: Likelihood, table: Table, base: Array, basis: Array, beta: Array
    ) -> None:
        self.model, self.data, self.table = model, data, table
        self.base, self.basis, self.beta = base, basis, beta
        tilt = basis @ beta
        self.prior = with_outliers(base * np.exp(np.maximum(tilt - tilt.max(), -200)))
        self.free = np.flatnonzero(model.prior_scales)
        self.scales = model.prior_scales[self.free]
        self.z = model.eta[self.free] / self.scales
        self.density = table.likelihood @ self.prior
        log_likelihood = data.count @ (np.log(self.density) + table.log_scale)
        self.value = log_likelihood + log_prior(self.z).sum() - beta @ beta / 2

    def moved(self, step: Array) -> "_Point":
        model = self._model_moved(step[: self.z.size])
        table = model.table(self.data) if self.z.size else self.table
        beta = self.beta + step[self.z.size :]
        return _Point(model, self.data, table, self.base, self.basis, beta)

    def _model_moved(self, step: Array) -> Model:
        eta = self.model.eta.copy()
        eta[self.free] += self.scales * step
        return replace(self.model, eta=eta)

    def derivatives(self) -> tuple[Array, Array]:
        """The gradient, and the outer-product estimate of the information, in η and then β.

        A unit's score is the posterior mean of what its score would be, were its u known.
        """
        count, on_knots = self.data.count, self.prior[:-1]
        self.posterior = self.table.likelihood * self.prior / self.density[:, None]
        self.centred = self.basis - on_knots @ self.basis / on_knots.sum()
        self.rows, self.columns = np.nonzero(self.posterior[:, :-1] > UNLIKELY)
        self.cells, u = self.data.take(self.rows), self.model.knots[self.columns, None]
        models = [self._model_moved(DIFFERENCE * each) for each in np.eye(self.z.size)]
        self.nearby = [(m.phi, *m.at(self.cells, u)) for m in [self.model, *models] if models]
        in_eta = [self._expected(there[1] - self.nearby[0][1]) for there in self.nearby[1:]]
        score = np.column_stack([*in_eta, self.posterior[:, :-1] @ self.centred])
        score[:, np.flatnonzero(self.free >= 3)] *= self.data.identifies_phi
        precision = np.append((PRIOR_DF + 1) / (PRIOR_DF + self.z**2), np.ones(self.beta.size))
        information = (score.T * count) @ score + np.diag(precision)
        # Weight where the readings want none is curvature that no unit's score shows.
        surplus = np.maximum(count.sum() * on_knots - count @ self.posterior[:, :-1], 0)
        information[self.z.size :, self.z.size :] += (self.centred.T * surplus) @ self.centred
        return count @ score - precision * np.append(self.z, self.beta), information

    def jacobian(self) -> Array:
        """How each entry's expected true score changes with η and β."""
        value, _ = scores(self.data, self.table.theta, self.table.sd, self.model.phi)
        mean = np.vecdot(self.posterior, value)[:, None]
        terms = [
            (scores(self.cells, theta, sd, phi)[0] - mean[self.rows])
            * (1 + log_likelihood - self.nearby[0][1])
            for phi, log_likelihood, theta, sd in self.nearby
        ]
        in_eta = [self._expected(each - terms[0]) for each in terms[1:]]
        return np.column_stack([*in_eta, (self.posterior * (value - mean))[:, :-1] @ self.centred])

    def _expected(self, change: Array) -> Array:
        weighted = self.posterior[self.rows, self.columns] * change[:, 0] / DIFFERENCE
        return np.bincount(self.rows, weighted, self.density.size).astype(float)


def fit(model: Model, data: Likelihood, table: Table, base: Array, height: float) -> Fit:
    """The mode of η and of G ∝ ``base`` × exp(a spline whose prior s.d. is ``height``).

    The search starts at the model's η, whose table is given. The evidence and the errors are by
    Laplace's approximation.
    """
    basis = height * spline_basis(base.size)
    point = _Point(model, data, table, base, basis, np.zeros(basis.shape[1]))
    tolerance = TOLERANCE * max(1, data.count.sum() / 1000)
    length = 1.0  # of the last step, as a fraction of a full one
    for _ in range(MAX_STEPS):
        here, (gradient, information) = point, point.derivatives()
        step = np.linalg.solve(information, gradient).astype(float)
        spans = np.append(1 + abs(here.z), np.ones(here.beta.size))
        step /= max(1, abs(step / spans).max() / 3)  # any further, a parabola is a poor guide
        step *= (length := min(1, 4 * length))
        while not (converged := bool(step @ gradient < 2 * tolerance)):
            if (point := here.moved(step)).value > here.value + 0.1 * step @ gradient:
                break
            step, length = step / 2, length / 2
        if converged := converged or bool(point.value - here.value < tolerance / 2):
            break
    evidence = here.value - np.linalg.slogdet(information)[1] / 2
    # A t prior allows far more than its curvature at the mode suggests.
    own = np.arange(here.z.size)
    information[own, own] -= (1 - PRIOR_WIDENING**-2) * (PRIOR_DF + 1) / (PRIOR_DF + here.z**2)
    root = np.linalg.inv(np.linalg.cholesky(information)).T
    errors = np.zeros((model.eta.size, len(root)))
    errors[here.free] = here.scales[:, None] * root[: here.z.size]
    prior, sensitivity = here.prior[None], here.jacobian() @ root
    return Fit(here.model, prior, np.ones(1), evidence, sensitivity, errors @ errors.T, converged)
