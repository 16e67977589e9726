"""Simulated studies that depart from the essay's model, each with known true scores.

A case takes a random stream, and gives the true scores and the arguments of ``selection_report``.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import special, stats

from lib import selection_report
from lib.montecarlo import Array

Study = tuple[Array, dict[str, Any]]
Case = Callable[[Generator], Study]


def exact_sds(rng: Generator, centre: float = 0, spread: float = 0) -> Study:
    """True scores whose centre and log spread follow the log s.d. with these slopes."""
    sd = rng.uniform(0.5, 1.5, 500)
    true = rng.normal(centre * np.log(sd), sd**spread)
    return true, {"readings": rng.normal(true, sd), "error_sd": sd}


def part_of_the_reading(rng: Generator, part: float = 0.2) -> Study:
    true = rng.lognormal(3, 0.4, 500)
    x = true * rng.normal(1, 0.2, 500)
    return true, {"readings": x, "error_sd": part * abs(x)}


def root_of_count(rng: Generator, shape: float, mean: float) -> Study:
    true, exposure = rng.gamma(shape, mean / shape, 500), rng.uniform(1, 3, 500)
    counts = rng.poisson(true * exposure)
    return true, {"readings": counts / exposure, "error_sd": np.sqrt(counts) / exposure}


def wald_error(rng: Generator) -> Study:
    true, trials = rng.beta(20, 60, 500), rng.integers(30, 400, 500)
    rate = rng.binomial(trials, true) / trials
    sd = np.sqrt(rate * (1 - rate) / trials)
    return 100 * true, {"readings": 100 * rate, "error_sd": 100 * sd}


def binomial(rng: Generator, a: float, b: float, fewest: int, most: int) -> Study:
    true, trials = rng.beta(a, b, 400), rng.integers(fewest, most + 1, 400)
    return true, {"readings": rng.binomial(trials, true), "trials": trials}


def by_size(rng: Generator) -> Study:
    """Rates that are lowest for units of middling size."""
    log_size = rng.uniform(1, 5, 2000)
    true = special.expit(rng.normal(0.25 * (log_size - 2.5) ** 2 - 1.5, 0.25))
    trials = np.exp(log_size).astype(int)
    return true, {"readings": rng.binomial(trials, true), "trials": trials}


def poisson(rng: Generator, n: int, shape: float, mean: float, log_sd: float) -> Study:
    true, exposure = rng.gamma(shape, mean / shape, n), rng.lognormal(0, log_sd, n)
    return true, {"readings": rng.poisson(true * exposure), "exposure": exposure}


def replicates(rng: Generator, count: int, declared: bool = True, kind: str = "normal") -> Study:
    true = rng.beta(6, 5, 600)
    values = {
        "normal": lambda size: rng.normal(true, 0.15 * count**0.5, size),
        "skewed": lambda size: true * rng.gamma(4, 0.25, size),
        "ratings": lambda size: rng.binomial(4, true, size) / 4,
    }[kind]((count, 600))
    sd, df = values.std(axis=0, ddof=1) / count**0.5, count - 1 if declared else None
    return true, {"readings": values.mean(axis=0), "error_sd": sd, "error_df": df}


def exact_values(rng: Generator, values: Any, sd: float, chances: Any = None) -> Study:
    true = rng.choice(values, 600, p=chances)
    return true, {"readings": rng.normal(true, sd), "error_sd": sd}


def few_effects(rng: Generator, n: int = 2000, sd: float = 3) -> Study:
    true = rng.normal(0, sd, n) * (rng.random(n) < 0.05)
    return true, {"readings": rng.normal(true), "error_sd": 1}


def small(rng: Generator, n: int, spread: float) -> Study:
    true, sd = rng.normal(0, spread, n), rng.lognormal(0, 0.3, n)
    return true, {"readings": rng.normal(true, sd), "error_sd": sd}


ERRORS: dict[str, Callable[[Generator, Array], Array]] = {
    "normal": lambda rng, true: rng.normal(true, 0.8),
    "t": lambda rng, true: true + 0.57 * rng.standard_t(4, true.size),
    "t3": lambda rng, true: true + 0.5 * rng.standard_t(3, true.size),
    "gross": lambda rng, true: rng.normal(true, np.where(rng.random(true.size) < 0.02, 4.3, 0.54)),
    "skewed": lambda rng, true: true + 0.8 * (rng.exponential(size=true.size) - 1),
    "growing": lambda rng, true: rng.normal(true, 0.6 * np.exp(true / 3)),
}


def retested(
    rng: Generator, error: str, count: int, top: bool = False, depth: float = 0, **more: Any
) -> Study:
    """The first units are retested, or those with the top readings, which are then the group."""
    true = rng.normal(size=1000)
    first, second = ERRORS[error](rng, true), ERRORS[error](rng, true)
    done = first >= np.sort(first)[-count] if top else np.arange(1000) < count
    given = {"readings": first, "retest": np.where(done, second, np.nan), **more}
    depth = count / 1000 if top else depth
    return true, given | ({"top": depth} if depth else {})


def quiz(rng: Generator, items: int) -> Study:
    chance = rng.beta(5, 2, 300)
    first, second = rng.binomial(items, chance, (2, 300))
    return items * chance, {"readings": first, "retest": second}


def ceiling(rng: Generator, stated: bool = False) -> Study:
    latent = rng.normal(85, 12, 400)
    z = (latent - 100) / 8
    first, second = np.minimum(rng.normal(latent, 8, (2, 400)), 100)
    true = latent - 8 * (z * stats.norm.cdf(z) + stats.norm.pdf(z))
    if stated:
        return true, {"readings": first, "error_sd": 8}
    return true, {"readings": first, "retest": np.where(np.arange(400) < 200, second, np.nan)}


def overdispersed(rng: Generator, spread: float, kind: str = "exposure") -> Study:
    true = 0.1 * rng.lognormal(0, spread, 200)
    first, second = rng.binomial(300, (true * rng.gamma(16, 1 / 16, (2, 200))).clip(max=1))
    return true, {"readings": first, "retest": second, kind: 300}


def marked(rng: Generator, lead: float = 1, weight: float = 0, blur: float = 0) -> Study:
    """60 of 300 units, marked beforehand and truly ahead, or picked in part for their readings."""
    first = np.arange(300) < 60
    true = rng.normal(lead * first)
    x = rng.normal(true)
    index = rng.normal(x, blur)
    group = index >= np.sort(index)[-60] if weight else first
    return true, {"readings": x, "error_sd": 1, "group": group}


def covariates(rng: Generator, n: int, counts: bool = False) -> Study:
    age, region = rng.normal(size=n), rng.integers(5, size=n)
    true = rng.normal(age + np.array([0, 1, -1, 0.5, 0])[region], 0.5)
    given: dict[str, Any] = {"covariates": {"age": age, "region": np.array(list("ABCDE"))[region]}}
    if counts:
        true, exposure = np.exp(true / 2), rng.uniform(1, 10, n)
        return true, given | {"readings": rng.poisson(true * exposure), "exposure": exposure}
    return true, given | {"readings": rng.normal(true), "error_sd": 1}


CASES: dict[str, Case] = {
    "exact s.d.s": exact_sds,
    "centre follows the s.d.": partial(exact_sds, centre=-2),
    "spread follows the s.d.": partial(exact_sds, spread=1),
    "s.d. a fifth of the reading": part_of_the_reading,
    "root of a count": partial(root_of_count, shape=100, mean=50),
    "root of a rare count": partial(root_of_count, shape=4, mean=2),
    "Wald error": wald_error,
    "rare events": partial(binomial, a=3, b=40, fewest=8, most=60),
    "rates U-shaped in size": by_size,
    "one trial each": partial(binomial, a=3, b=5, fewest=1, most=1),
    "counts of mean 0.2": partial(poisson, n=200, shape=2, mean=0.2, log_sd=0),
    "counts over exposure": partial(poisson, n=400, shape=3, mean=4, log_sd=1),
    "three replicates": partial(replicates, count=3),
    "four replicates, undeclared": partial(replicates, count=4, declared=False),
    "skewed replicates": partial(replicates, count=4, kind="skewed"),
    "ratings": partial(replicates, count=5, kind="ratings"),
    "two exact values": partial(exact_values, values=[-1.0, 1.0], sd=0.05),
    "five exact values": partial(exact_values, values=np.arange(5.0), sd=0.2),
    "few real effects": few_effects,
    "few small effects": partial(few_effects, n=6000, sd=1.2),
    "8 units": partial(small, n=8, spread=1),
    "40 units, mostly error": partial(small, n=40, spread=0.5),
    "40 units, little error": partial(small, n=40, spread=20),
    "50 retests, t error": partial(retested, error="t", count=50),
    "50 retests, t error, top 1%": partial(retested, error="t3", count=50, depth=0.01),
    "200 retests, gross errors": partial(retested, error="gross", count=200),
    "200 retests, skewed error": partial(retested, error="skewed", count=200),
    "200 retests, error grows": partial(retested, error="growing", count=200),
    "top ten retested": partial(retested, error="normal", count=10, top=True),
    "top ten retested, t error": partial(retested, error="t", count=10, top=True),
    "top ten retested, gross errors": partial(retested, error="gross", count=10, top=True),
    "retests and a stated s.d.": partial(retested, error="t", count=100, error_sd=0.6),
    "quiz of 20 items, twice": partial(quiz, items=20),
    "quiz of 5 items, twice": partial(quiz, items=5),
    "retests with a ceiling": ceiling,
    "a stated s.d. with a ceiling": partial(ceiling, stated=True),
    "overdispersed counts": partial(overdispersed, spread=0.1),
    "overdispersed trials": partial(overdispersed, spread=0.3, kind="trials"),
    "group marked beforehand": marked,
    "group picked roughly by reading": partial(marked, lead=0, weight=1, blur=1),
    "group picked nearly by reading": partial(marked, lead=0, weight=1, blur=0.2),
    "covariates, 40 units": partial(covariates, n=40),
    "covariates, 500 counts": partial(covariates, n=500, counts=True),
}


@dataclass(frozen=True)
class Record:
    """By study: the group's miss, and how its interval and the league table's fared."""

    miss: Array
    covered: Array
    half_width: Array
    scores_covered: Array
    ranks_covered: Array

    @property
    def width(self) -> float:
        """The mean half-width over the RMSE, which is about 2 for an honest interval."""
        return float(self.half_width.mean() / np.sqrt(np.mean(self.miss**2)))


def score(case: Case, studies: int, rng: Generator) -> Record:
    """Unless the case names a group, it is the top and the bottom twentieth in turn."""
    rows = []
    for study in range(studies):
        true, given = case(rng)
        side = {} if {"top", "group"} & set(given) else {("top", "bottom")[study % 2]: 0.05}
        report = selection_report(**given | side)
        league, (low, high) = report.league_table(), report.interval
        actual = true[report.chosen].mean()
        best, worst = (stats.rankdata(-true, ties) for ties in ("min", "max"))
        rows.append([
            report.expected - actual, low <= actual <= high, (high - low) / 2,
            np.mean((league["low"] <= true) & (true <= league["high"])),
            np.mean((league["rank_best"] <= worst) & (best <= league["rank_worst"])),
        ])  # fmt: skip
    return Record(*np.transpose(rows))
