"""The model written out plainly: SciPy's laws, every unit on its own, and a general optimiser."""

from functools import lru_cache

import numpy as np
import pytest
from scipy import optimize, special, stats

from lib import selection_report
from lib.reports.selection.model import fit, spline_basis
from lib.reports.selection.posterior import FREE_HEIGHT

N = 400


def measurements(rng):
    sd = rng.uniform(0.6, 1.6, N)
    x = 50 + rng.normal(sd * rng.laplace(size=N), sd)
    return x, {"error_sd": sd}, lambda score: stats.norm.pdf(x[:, None], score, sd[:, None])


def successes(rng):
    trials = rng.integers(10, 60, N)
    k = rng.binomial(trials, rng.beta(8, 20, N))
    return k, {"trials": trials}, lambda score: stats.binom.pmf(k[:, None], trials[:, None], score)


def events(rng):
    time = rng.uniform(1, 4, N)
    k = rng.poisson(time * rng.gamma(8, 0.25, N))
    return k, {"exposure": time}, lambda score: stats.poisson.pmf(k[:, None], time[:, None] * score)


class Plain:
    def __init__(self, case):
        readings, given, self.likelihood = case(np.random.default_rng(0))
        self.report = selection_report(readings, **given, top=0.05)
        self.correction = self.report.correction
        self.posterior, self.data = self.correction.posterior, self.correction.posterior.data

    def scores(self, model, eta):
        """By unit and knot: θ = m(w) + s(w) u, through the link and in the readings' units."""
        low, middle, high = model.w_range
        w = self.data.w.clip(low, high)[:, None] - middle
        theta = model.centre + eta[0] + eta[1] * w + model.spread * np.exp(eta[2] * w) * model.knots
        if self.correction.kind == "normal":
            return self.correction.origin + self.correction.unit * theta
        inverse_link = special.expit if self.correction.kind == "binomial" else np.exp
        return inverse_link(theta + self.data.origin)

    def means(self, model, eta, prior):
        scores = self.scores(model, eta)
        likelihood = self.likelihood(scores)
        return (likelihood * scores) @ prior.T / (likelihood @ prior.T)


@pytest.fixture(scope="module", params=[measurements, successes, events])
def plain(request):
    return Plain(request.param)


def test_corrected_scores_are_bayes_rule_averaged_over_the_fitted_priors(plain):
    posterior = plain.posterior
    means = posterior.weights @ [
        plain.means(each.model, each.model.eta, each.priors[:, :-1]) @ each.weights
        for each in posterior.fits
    ]
    # Binning and the outliers' column may move a score by a few hundredths of an error s.d.
    gaps = (plain.report.corrected - means) / plain.report.error_sd
    assert np.sqrt(np.mean(gaps**2)) < 0.01 and abs(gaps).max() < 0.1


@pytest.mark.slow
def test_fisher_scoring_finds_the_mode_that_a_general_optimiser_does(plain):
    start = plain.posterior.best.model
    base = stats.t.pdf(start.knots, 8) * np.gradient(start.knots)
    basis, free = FREE_HEIGHT * spline_basis(base.size), np.flatnonzero(start.prior_scales)
    fast = fit(start, plain.data, start.table(plain.data), base / base.sum(), FREE_HEIGHT)

    def unpacked(values):
        eta, (z, beta) = start.eta.copy(), np.split(values, [free.size])
        eta[free] = z * start.prior_scales[free]
        return eta, special.softmax(np.log(base) + basis @ beta), z, beta

    @lru_cache(maxsize=8)  # most of the optimiser's steps change only the prior
    def likelihood(*eta):
        return plain.likelihood(plain.scores(start, eta))

    def loss(values):
        eta, prior, z, beta = unpacked(values)
        density = likelihood(*eta) @ prior
        return beta @ beta / 2 - np.log(density).sum() - stats.cauchy.logpdf(z).sum()

    slow = optimize.minimize(loss, np.zeros(free.size + basis.shape[1]), method="L-BFGS-B")
    means = plain.means(start, *unpacked(slow.x)[:2])
    gaps = (plain.means(start, fast.model.eta, fast.priors[0, :-1]) - means) / plain.report.error_sd
    assert np.sqrt(np.mean(gaps**2)) < 0.02
