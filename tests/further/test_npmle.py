import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from lib.further import npmle
from lib.further.npmle import NPMLE, likeliest_population
from lib.further.shapes import SHAPES
from lib.selection import share_kept

SD = 0.4**0.5


def log_likelihood(readings, scores, weights):
    return np.log(stats.norm.pdf(readings[:, None], scores, SD) @ weights).mean()


def plain_em(readings, steps=3000):
    """Unrounded readings, an even grid, and the slow iteration that is plainly right."""
    scores = np.linspace(readings.min(), readings.max(), 100)
    likelihood, weights = stats.norm.pdf(readings[:, None], scores, SD), np.full(100, 0.01)
    for _ in range(steps):
        weights = (weights * (1 / (likelihood @ weights) @ likelihood) / readings.size).clip(1e-100)
    return scores, weights


def posterior_means(at, scores, weights):
    joint = stats.norm.pdf(at[:, None], scores, SD) * weights
    return joint @ scores / joint.sum(axis=1)


@pytest.mark.parametrize("name", SHAPES)
def test_it_matches_plain_em_up_to_the_rounding(name):
    _, readings = SHAPES[name].draw(400, np.random.default_rng(0))
    slow = plain_em(readings)
    ours = log_likelihood(readings, *likeliest_population(readings, SD))
    assert ours == pytest.approx(log_likelihood(readings, *slow), abs=3e-4)
    gaps = NPMLE().correct(readings, readings) - posterior_means(readings, *slow)
    assert np.sqrt(np.mean(gaps**2)) < 0.015


def test_the_fixed_sample_matches_a_general_optimiser():
    readings = stats.t.ppf((np.arange(1000) + 0.5) / 1000, 5) * 0.6**0.5
    cells, counts = np.unique(np.round(readings / (SD / 8)), return_counts=True)
    scores = np.arange(cells[-1] + 1) * SD / 8  # the sample is symmetric, so half will do
    likelihood = sum(stats.norm.pdf(cells[:, None] * SD / 8, s, SD) for s in (scores, -scores))

    def loss(roots):
        density = likelihood @ roots**2
        slope = counts.sum() - (counts / density) @ likelihood
        return counts.sum() * roots @ roots - counts @ np.log(density), 2 * roots * slope

    start = np.full(scores.size, scores.size**-0.5)
    roots = optimize.minimize(loss, start, jac=True, method="BFGS", tol=1e-6).x
    both_halves = np.append(scores, -scores), np.tile(roots**2, 2)
    expected = posterior_means(readings[-10:], *both_halves).mean() / readings[-10:].mean()
    assert share_kept(NPMLE(), readings) == pytest.approx(expected, abs=1e-6)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(-50, 50), min_size=10, max_size=60, unique=True), st.floats(0.01, 100))
def test_corrected_scores_keep_their_order_and_stay_among_the_readings(values, variance):
    readings = np.sort(values)
    corrected = NPMLE().correct(readings, readings, variance)
    rounding = variance**0.5 / npmle.STEPS_PER_SD
    assert (np.diff(corrected) > -1e-9).all()
    assert readings[0] - rounding <= corrected[0] <= corrected[-1] <= readings[-1] + rounding


def test_it_follows_a_change_of_units_study_by_study():
    _, readings = SHAPES["t"].draw(501, np.random.default_rng(1))
    both = np.array([readings, 100 + 15 * readings])
    plain, raw = NPMLE().correct(both, both, [0.4, 0.4 * 15**2])
    np.testing.assert_allclose(raw, 100 + 15 * plain, atol=1e-4)


def test_a_far_reading_stands_and_leaves_the_rest_alone():
    _, readings = SHAPES["normal"].draw(500, np.random.default_rng(2))
    with_far = np.append(readings, 1e6)
    corrected = NPMLE().correct(with_far, with_far)
    assert corrected[-1] == pytest.approx(1e6, abs=SD / 8)
    np.testing.assert_allclose(corrected[:-1], NPMLE().correct(readings, readings), atol=0.05)


def test_an_unfinished_search_is_refused(monkeypatch):
    monkeypatch.setattr(npmle, "MAX_ITERATIONS", 2)
    with pytest.raises(ValueError, match="did not settle"):
        NPMLE().correct(np.linspace(-3, 3, 50), [1])


def test_it_needs_some_error():
    with pytest.raises(ValueError, match="above zero"):
        NPMLE().correct(np.linspace(-3, 3, 50), [1], 0)
