"""The threshold for leverage, against simulated designs."""

import numpy as np
import pandas as pd
import pytest

from lib import design_report

SOUND = {
    "plain": lambda rng: ({}, None),
    "weights": lambda rng: ({}, rng.lognormal(0, 0.8, 120)),
    "a rare indicator": lambda rng: ({"rare": np.arange(120) < 6}, None),
    "categories": lambda rng: ({"site": rng.choice(list("abcdefghijkl"), 120)}, None),
    "both": lambda rng: ({"arm": rng.choice(list("abc"), 120)}, rng.uniform(0.2, 5, 120)),
}


def largest_leverages(fixed, weights, p, rng):
    """In 4,000 designs with these columns and weights, and p normal covariates."""
    root = np.sqrt(weights)[:, None]
    basis, x = np.linalg.qr(root * fixed)[0], root * rng.normal(size=(4000, root.size, p))
    own = np.linalg.qr(x - basis @ (basis.T @ x))[0]
    return (np.vecdot(basis, basis) + np.vecdot(own, own)).max(axis=1)


@pytest.mark.parametrize("name", SOUND)
def test_the_alarm_flags_one_sound_design_in_twenty(name):
    rng = np.random.default_rng(0)
    more, weights = SOUND[name](rng)
    x = {"a": rng.normal(size=120), "b": rng.normal(size=120)} | more
    summary = design_report(x, weights=weights).to_dict()
    fixed = pd.get_dummies(pd.DataFrame(more | {"one": np.ones(120)}), drop_first=True, dtype=float)
    largest = largest_leverages(
        fixed.to_numpy(float), np.ones(120) if weights is None else weights, 2, rng
    )
    assert np.mean(largest > summary["threshold"]) == pytest.approx(0.05, abs=0.03)
    assert summary["flagged"] == (summary["largest_leverage"] > summary["threshold"])
    x["a"][-1] = 30
    assert design_report(x, weights=weights).to_dict()["flagged"]


def test_the_alarm_allows_for_weights_that_differ_between_small_groups():
    rng, group = np.random.default_rng(0), np.arange(120) // 4
    weights = rng.lognormal(0, 1, 30)[group] * rng.uniform(0.7, 1.3, 120)
    report = design_report(rng.normal(size=120), weights=weights, absorb=group)
    largest = largest_leverages(np.eye(30)[group], weights, 1, rng)
    assert np.mean(largest > report.to_dict()["threshold"]) == pytest.approx(0.05, abs=0.03)
