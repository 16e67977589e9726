"""How often design_report's 95% interval covers the truth, and what its safety costs in width."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import special

from benchmarks.timing import Row
from lib import design_report
from lib.montecarlo import stream
from lib.reports.cells import Column
from lib.reports.digits import pct

Study = Callable[[np.random.Generator], dict[str, Any]]  # the arguments; the true slope is 0

STUDIES = 2000


def panel(
    units: int, years: int, correlation: float, model: str = "| unit year", people: int = 1
) -> Study:
    """A placebo law in half of the units. People in a cell share a tenth of their error."""
    unit, year = np.divmod(np.arange(units * years).repeat(people), years)
    root = np.linalg.cholesky(correlation ** abs(np.subtract.outer(range(years), range(years))))
    given = _model(model, (unit < units // 2) & (year >= years // 2), unit=unit, year=year)

    def study(rng: np.random.Generator) -> dict[str, Any]:
        y = (rng.normal(size=(units, years)) @ root.T)[unit, year]
        return given | {"y": y + 3 * (people > 1) * rng.normal(size=y.size)}

    return study


def _model(model: str, x: Any, **codes: Any) -> dict[str, Any]:
    """The factors named before a bar are reported, and those after it absorbed."""
    reported, _, absorbed = model.partition("|")
    factors = {name: Column(each, name).factor() for name, each in codes.items()}
    return {
        "x": {"x": x} | {name: factors[name] for name in reported.split()},
        "absorb": {name: factors[name] for name in absorbed.split()},
    }


def wandering(units: int, model: str, staggered: bool) -> Study:
    """Random walks of unequal noise over 15 years, a fifth of them unrecorded.

    The covariate is a law that each unit passes in a year of its own, or else another walk.
    """

    def study(rng: np.random.Generator) -> dict[str, Any]:
        unit, year = np.nonzero(rng.random((units, 15)) < 0.8)
        walk, y = rng.normal(size=(2, units, 15)).cumsum(axis=2)[:, unit, year]
        x = year >= rng.integers(3, 13, units)[unit] if staggered else walk
        y *= rng.uniform(0.5, 1.5, units)[unit]
        return _model(model, x, unit=unit, year=year) | {"y": y}

    return study


def trial(sites: int, n: int, model: str, disagreement: float = 0) -> Study:
    """People randomised one by one. The sites' effects have this s.d., and a mean of zero."""

    def study(rng: np.random.Generator) -> dict[str, Any]:
        site, sex, x = (rng.permutation(n) % levels for levels in (sites, 2, 2))
        y = site + sex + x * rng.normal(0, disagreement, sites)[site] + rng.normal(size=n)
        return _model(model, x, site=site, sex=sex) | {"y": y}

    return study


def clusters(sizes: list[int], treated: range, shared: float) -> Study:
    cluster = np.repeat(range(len(sizes)), sizes)

    def study(rng: np.random.Generator) -> dict[str, Any]:
        luck, own = rng.normal(size=len(sizes))[cluster], rng.normal(size=cluster.size)
        y = np.sqrt(shared) * luck + np.sqrt(1 - shared) * own
        return {"x": np.isin(cluster, treated), "y": y, "cluster": cluster}

    return study


def covariate(family: str, n: int, power: float) -> Study:
    """The error's standard deviation is x to this power."""

    def study(rng: np.random.Generator) -> dict[str, Any]:
        x = getattr(rng, family)(size=n)
        return {"x": x, "y": x**power * rng.normal(size=n)}

    return study


def treated(count: int, n: int, family: str, *parameters: float) -> Study:
    return lambda rng: {"x": np.arange(n) < count, "y": getattr(rng, family)(*parameters, size=n)}


LARGE = [300] + [10] * 19
HARD = {
    "10 units by 10 years, correlation 0.8": panel(10, 10, 0.8),
    "9 units by 10 years, correlation 0.8": panel(9, 10, 0.8),
    "8 units by 30 years, correlation 0.8": panel(8, 30, 0.8),
    "8 units by 30 years, correlation 0.3": panel(8, 30, 0.3),
    "6 units by 6 years, correlation 0.8": panel(6, 6, 0.8),
    "4 units by 20 years, correlation 0.8": panel(4, 20, 0.8),
    "8 units by 2 years by 30 people": panel(8, 2, 0, people=30),
    "8 units by 30 years, correlation 0.8, no year in the model": panel(8, 30, 0.8, "| unit"),
    "6 units by 6 years, correlation 0.8, no year in the model": panel(6, 6, 0.8, "| unit"),
    "4 units by 20 years, correlation 0.8, no year in the model": panel(4, 20, 0.8, "| unit"),
    "2 units by 20 years, correlation 0.8, no year in the model": panel(2, 20, 0.8, "| unit"),
    "8 units by 30 years, correlation 0.8, both reported": panel(8, 30, 0.8, "unit year"),
    "6 units by 6 years, correlation 0.8, both reported": panel(6, 6, 0.8, "unit year"),
    "8 units by 4 years by 10 people, both reported": panel(8, 4, 0, "unit year", people=10),
    "50 units by 5 years, correlation 0.8": panel(50, 5, 0.8),
    "30 units by 2 years by 30 people": panel(30, 2, 0, people=30),
    "a treated cluster of 300 and 19 of 10, correlation 0.05": clusters(LARGE, range(5), 0.05),
    "the same, correlation 0.3": clusters(LARGE, range(5), 0.3),
    "the same, with the large one untreated": clusters(LARGE, range(1, 6), 0.3),
    "a 0/1 outcome at 10%, 10 treated of 100": treated(10, 100, "binomial", 1, 0.1),
    "counts of mean 0.15, 10 treated of 100": treated(10, 100, "poisson", 0.15),
    "a lognormal outcome, 10 treated of 100": treated(10, 100, "lognormal"),
    "20 lognormal rows, s.d. proportional to x": covariate("lognormal", 20, 1),
    "100 lognormal rows, s.d. proportional to x": covariate("lognormal", 100, 1),
}
SOUND = {
    "8 units by 30 years, independent, both reported": panel(8, 30, 0, "unit year"),
    "6 units by 6 years, independent, both reported": panel(6, 6, 0, "unit year"),
    "50 units by 2 years, independent": panel(50, 2, 0),
    "20 equal clusters, 5 treated": clusters([20] * 20, range(5), 0.1),
    "a 0/1 outcome at 50%, 10 treated of 100": treated(10, 100, "binomial", 1, 0.5),
    "a 0/1 outcome at 10%, 50 treated of 100": treated(50, 100, "binomial", 1, 0.1),
    "10 normal rows": covariate("normal", 10, 0),
    "100 normal rows": covariate("normal", 100, 0),
    "30 lognormal rows, constant variance": covariate("lognormal", 30, 0),
    "100 lognormal rows, constant variance": covariate("lognormal", 100, 0),
}
NEEDLESS = {  # few units, declared as such, whose rows happen to be independent
    "8 units by 30 years, independent": panel(8, 30, 0),
    "6 units by 6 years, independent": panel(6, 6, 0),
    "4 units by 20 years, independent, no year in the model": panel(4, 20, 0, "| unit"),
}
UNDECLARED = {  # few units that the model does not call units, and the test seldom finds
    "2 units by 20 years, correlation 0.8, both reported": panel(2, 20, 0.8, "unit year"),
    "8 units by 30 years, correlation 0.8, reported, no year": panel(8, 30, 0.8, "unit"),
}
BLIND = {  # these played no part in the making of the interval
    "3 random walks on a random walk, no year in the model": wandering(3, "| unit", False),
    "5 random walks, staggered laws, no year in the model": wandering(5, "| unit", True),
    "5 random walks, staggered laws": wandering(5, "| unit year", True),
    "7 random walks on a random walk, year absorbed first": wandering(7, "| year unit", False),
    "7 random walks, staggered laws, both reported": wandering(7, "unit year", True),
    "a trial in 5 absorbed sites whose effects differ": trial(5, 200, "| site", 0.5),
    "a trial of 40, adjusted for sex": trial(1, 40, "sex"),
    "a trial of 120, adjusted for sex and 4 reported sites": trial(4, 120, "sex site"),
}


def coverage(study: Study, count: int, rng: np.random.Generator) -> tuple[float, ...]:
    """How often an interval is given. Then, of those, its coverage and the plain sandwich's, and
    how many times as wide it is on average.
    """
    reports = (design_report(**study(rng), focus="x", overturn=False) for _ in range(count))
    fits = [c for report in reports if (c := report.to_dict()["coefficients"]["x"])["interval"]]
    if not fits:
        return 0, np.nan, np.nan, np.nan
    miss, se, df = np.array([[abs(c["estimate"]), c["robust_se"], c["df"]] for c in fits]).T
    ours = np.array([np.ptp(c["interval"]) / 2 for c in fits])
    plain = special.stdtrit(df, 0.975) * se
    return len(fits) / count, np.mean(miss <= ours), np.mean(miss <= plain), sum(ours) / sum(plain)


def measure() -> Iterator[Row]:
    targets = dict.fromkeys(HARD | BLIND, " (covers at least 92%)") | dict.fromkeys(
        SOUND, " (1.15)"
    )
    for name, study in (HARD | SOUND | NEEDLESS | UNDECLARED | BLIND).items():
        given, ours, plain, width = coverage(study, STUDIES, stream("design coverage", name))
        work = f"Coverage, {name}" + ", blind" * (name in BLIND)
        if not given:
            yield work, "no interval", "", ""
            continue
        found = pct(ours) + f", with no interval in {pct(1 - given)}" * (given < 1)
        wider = f"{width:.2f} times as wide{targets.get(name, '')}"
        yield work, found, f"HC2 or CR2: {pct(plain)}", wider
