"""The model as the chapter "Many priors are better than one" states it, for readings with retests.

``plain_report`` shares no code with ``lib``, pools nothing, and takes derivatives numerically.
Without a column of s.d.s, w is 0.
"""

import numpy as np
import pytest
from scipy import optimize, special, stats

from lib import selection_report

SHAPES = [  # p, ν, a, b, d, k
    (2, 1000, 0.1, 0.2, 12, 0), (2, 4, 0.1, 0.2, 12, 0), (1.2, 1000, 0.1, 0.2, 12, 0),
    (1.5, 20, 1, 0.2, 12, 0), (8, 1000, 0.1, 0.2, 12, 0), (2, 4, 0.3, 0.5, 12, 4),
    (2, 8, 0.3, 1, 6, 0), (2, 8, 0.3, 3, 1, 0),
]  # fmt: skip
LEVELS = np.arange(-2.5, 2.6, 0.5)


def plain_report(x, y, group):
    """Each unit's corrected score, and the group's 95% interval. ``y`` is NaN if not retested."""
    done, c, s = ~np.isnan(y), np.median(x), x.std()
    distance = abs(y - x - np.nanmedian(y - x))[done]
    sigma0 = np.minimum(distance, np.quantile(distance, 0.8, method="lower")).mean()
    r = 1 - (2 * (stats.rankdata(x)[done].mean() - 0.5) / x.size - 1) ** 2
    for _ in range(8):
        k = 1 / (3 * (s**2 + sigma0**2) + (x - c) ** 2)
        c, s = k @ x / k.sum(), np.sqrt(k @ (x - c) ** 2 / k.sum() + sigma0**2)
    z = np.sinh(np.linspace(-3, 3, 121))
    smooth = (np.arcsinh(z)[:, None] - np.arcsinh((x - c) / s)) / min(sigma0 / s / 2, 0.3)
    t = 10 * np.arcsinh(z) + 30 / (x.size + 300) * special.ndtr(smooth).sum(axis=1)
    theta, t, dz = c + s * z, t - t[60], np.gradient(z)
    places = np.quantile(x, special.ndtr(LEVELS)) + sigma0 * LEVELS / 10
    q, near = (
        np.interp(theta, places, LEVELS),
        np.array([np.interp(x, places, e) for e in np.eye(11)]),
    )

    def model(beta, p, nu, a, b, d, k):
        """By unit: log density, mean, variance, mean without the retest, and the retest less δ."""
        u = (z - 2 * beta[7]) / np.exp(beta[8] + a * beta[9] * np.sign(z - 2 * beta[7]))
        knots = d * np.arange(np.ceil(t[0] / d), t[-1] / d)
        bumps = np.exp(-(((t[:, None] - knots) / d) ** 2) / 2) @ (b * beta[11:])
        g = dz * np.exp(bumps + k * (1 + beta[10] / 2) * np.exp(-(t**2) / 8))
        g = g * (1 + abs(u) ** p / nu) ** (-(nu + 1) / p) + 1e-200
        g = g / g.sum() + 1e-4 * stats.cauchy.pdf(z, scale=3) * dz
        sigma = sigma0 * np.exp(beta[0] + 0.3 * beta[1] * q + 0.1 * beta[2] * (q**2 - 1))
        pi, kappa = special.expit(-3.5 + 1.5 * beta[3]), np.exp(1 + 0.5 * beta[4])
        later = np.nan_to_num(y) - sigma0 * r / (1 - r) * beta[6]
        e = (np.array([x, later])[:, :, None] - theta) / sigma + pi * kappa * beta[5]
        slip = 2 / np.pi / np.sqrt(3) / kappa / (1 + (e / kappa - beta[5]) ** 2 / 3) ** 2
        first, second = ((1 - pi) * np.exp(-(e**2) / 2) / np.sqrt(2 * np.pi) + pi * slip) / sigma
        ways = g * first * np.where(done[:, None], second, 1)
        f, mean = ways.sum(axis=1), ways @ theta / ways.sum(axis=1)
        return (
            np.log(f),
            mean,
            ways @ theta**2 / f - mean**2,
            first @ (g * theta) / (first @ g),
            later,
        )

    def climb(shape, error):
        """Fisher scoring in half steps: first with the error's coefficients held, and then free."""
        beta = np.append(
            error, np.zeros(4 + np.arange(np.ceil(t[0] / shape[4]), t[-1] / shape[4]).size)
        )
        for free in (np.arange(beta.size) >= 7, 1):
            for _ in range(30):
                scores = free * optimize.approx_fprime(beta, lambda at: model(at, *shape)[0])
                information = scores.T @ scores + np.eye(beta.size)
                step = np.linalg.solve(information, gradient := scores.sum(axis=0) - free * beta)
                if step @ gradient < 1e-3:
                    break
                beta += step / max(2, 2 * abs(step).max())
        return beta, information

    error = climb(SHAPES[0], np.zeros(7))[0][:7]

    def fit(shape):
        beta, information = climb(shape, error)
        log, mean, variance, alone, later = model(beta, *shape)
        slope = optimize.approx_fprime(beta, lambda at: model(at, *shape)[1][group].mean())
        doubt = 0.1 * (mean - np.where(done, (x + later) / 2, x))[group].mean()
        total = variance[group].mean() / group.sum() * (1 + 3 / (done.sum() + 2))
        total += slope @ np.linalg.solve(information, slope)
        evidence = log.sum() - beta @ beta / 2 - np.linalg.slogdet(information)[1] / 2
        return evidence, mean, alone, later, total + doubt**2

    evidence, means, alone, later, variances = map(np.array, zip(*map(fit, SHAPES), strict=True))
    weights = np.maximum(special.softmax(evidence) - 0.01, 0)
    weights, shift, spread = weights / weights.sum(), np.zeros(x.size), np.zeros(near.shape)
    for who, scores in ((~done, alone), (done, means)):
        gaps, count = done * (weights @ (later - scores)).clip(-5 * s, 5 * s), near @ done + 1
        m, h2 = near @ gaps / count, near**2 @ gaps**2 / count**2 + 1e-300
        wrong = special.expit(m**2 / (2 * h2) - 1)
        shift[who] = wrong * m @ near[:, who]
        spread[:, who] = np.sqrt(wrong * (h2 + (1 - wrong) * m**2))[:, None] * near[:, who]
    sds = np.sqrt(variances + np.sum(spread[:, group].mean(axis=1) ** 2))
    at = np.linspace(x.min(), x.max(), 5001)
    below = special.ndtr((at[:, None] - (means + shift)[:, group].mean(axis=1)) / sds) @ weights
    return weights @ means + shift, np.interp([0.025, 0.975], below, at)


@pytest.mark.slow
@pytest.mark.parametrize("retested", ["at random", "at the top"])
def test_the_report_agrees_with_the_model_as_the_chapter_states_it(retested):
    rng = np.random.default_rng(0)
    true = rng.gamma(3, size=120)
    x, y = true + rng.standard_t(4, (2, 120)) + [[0], [0.5 * (retested == "at random")]]
    group = x >= np.sort(x)[-12]
    y[~group if retested == "at the top" else np.arange(120) >= 60] = np.nan
    report = selection_report(x, retest=y, top=0.1)
    corrected, interval = plain_report(x, y, group)
    assert np.sqrt(np.mean((report.corrected - corrected) ** 2)) < 0.03 * report.error_sd[0]
    assert report.interval == pytest.approx(interval, abs=0.03 * np.ptp(interval))
