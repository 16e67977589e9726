"""The RMSE and the coverage of selection_report and of its league table."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import stats

from benchmarks.selection_cases import CASES, score
from lib.further.shapes import SHAPES, Mixture, shape, with_heavy_error
from lib.further.trials import Trial, pooled_error, simulate_report
from lib.montecarlo import stream
from lib.reports.digits import num, pct
from lib.selection import ERROR_VARIANCE, POPULATIONS, Population

Row = tuple[str, str, str, str]

# Shapes that had no part in the model's design.
BLIND = {
    "Rayleigh": ((1, stats.rayleigh()),),
    "skew normal, leaning down": ((1, stats.skewnorm(-4)),),
    "trapezium": ((1, stats.trapezoid(0.2, 0.6)),),
    "log-logistic": ((1, stats.fisk(6)),),
    "lopsided Laplace": ((1, stats.laplace_asymmetric(1.4)),),
    "beta, leaning down": ((1, stats.beta(4, 2)),),
    "two equal normals": ((0.5, stats.norm(-1.3)), (0.5, stats.norm(1.3))),
    "spike below an exponential": ((0.7, stats.norm(0, 0.1)), (0.3, stats.expon(0.5))),
    "t with a shoulder": ((0.8, stats.t(7)), (0.2, stats.norm(1.8, 0.5))),
    "Gumbel with a low hump": ((0.9, stats.gumbel_r()), (0.1, stats.norm(-3, 0.6))),
}
# Shapes that were known when the model was designed.
OTHERS = {
    "gamma": ((1, stats.gamma(2.5)),),
    "mirrored gamma": ((1, stats.pearson3(-1.2)),),
    "semicircle": ((1, stats.semicircular()),),
    "hyperbolic secant": ((1, stats.hypsecant()),),
    "inverse Gaussian": ((1, stats.invgauss(0.6)),),
    "two unequal normals": ((0.65, stats.norm(0, 0.6)), (0.35, stats.norm(2.4, 1))),
    "normal cut off above": ((1, stats.truncnorm(-6, 1)),),
    "spike below a block": ((0.5, stats.norm(0, 0.05)), (0.5, stats.uniform(0.5, 3))),
    "a few far below": ((0.94, stats.norm()), (0.06, stats.norm(-4, 1))),
    "a few far above": ((0.98, stats.logistic()), (0.02, stats.norm(7, 1))),
    "triangle": ((1, stats.triang(0.2)),),
    "U-shaped": ((1, stats.beta(0.6, 0.6)),),
    "lognormal": ((1, stats.lognorm(0.7)),),
    "mirrored Weibull": ((1, stats.weibull_max(1.5)),),
    "block with a far hump": ((0.97, stats.uniform(0, 2)), (0.03, stats.norm(3.5, 0.3))),
    "normal with a sharp upper hump": ((0.85, stats.norm()), (0.15, stats.norm(1.5, 0.1))),
    "Laplace above a spike": ((0.4, stats.norm(-1, 0.05)), (0.6, stats.laplace(1, 0.7))),
    "staircase": tuple((w, stats.uniform(k, 1)) for k, w in enumerate([0.5, 0.3, 0.15, 0.05])),
    "long left tail, short right": ((0.8, stats.uniform(-1, 2)), (0.2, stats.t(5, -2, 1.5))),
    "contaminated normal": ((0.95, stats.norm()), (0.05, stats.norm(0, 2.5))),
}
CASE_STUDIES = 100
# One error in fifty is eight times the usual size.
SLIPS = Mixture((0.98, stats.norm()), (0.02, stats.norm(0, 8)), variance=ERROR_VARIANCE)


def measure() -> Iterator[Row]:
    """Rows of (work, ours, peer, target)."""
    blind, others = ([shape(k, *parts) for k, parts in each.items()] for each in (BLIND, OTHERS))
    four, heavy = list(POPULATIONS.values()), list(map(with_heavy_error, POPULATIONS))
    slipping = [replace(p, name=f"{p.name} with slips", error=SLIPS) for p in four]
    yield from _rows("The four populations", four, 0.07, studies=500)
    yield from _rows("Blind shapes", blind, 0.07, studies=200)
    yield from _rows("Other shapes", others, None, studies=100)
    yield from _rows("200 retests", four, None, studies=40, retests=200)
    yield from _rows("200 retests, slips", slipping, None, studies=40, retests=200)
    yield from _rows("50 retests, t error", heavy, None, studies=40, retests=50)
    for n in (250, 4000, 16000):
        yield from _rows(f"{n:,} readings", list(SHAPES.values()), None, studies=50, n=n)
    for name, case in CASES.items():
        record = score(case, CASE_STUDIES, stream(name))
        scores, ranks = (pct(r.mean(), 0) for r in (record.scores_covered, record.ranks_covered))
        yield (
            f"{name}: {CASE_STUDIES} studies",
            f"coverage {pct(record.covered.mean(), 0)}, width {num(record.width, 1)}",
            f"league table: scores {scores}, ranks {ranks}",
            "target 85%",
        )


def _rows(
    case: str, shapes: list[Population], target: float | None, **design: int
) -> Iterator[Row]:
    """The shapes pooled, and the worst of them."""
    with np.errstate(over="ignore"):  # SciPy's Gumbel law, far out in its short tail
        trials: dict[str, Trial] = {p.label: simulate_report(p, **design) for p in shapes}  # type: ignore[arg-type]
    worst = max(trials, key=lambda label: trials[label].error.value)
    coverage = float(np.mean([each.coverage.value for each in trials.values()]))
    least = min(each.coverage.value for each in trials.values())
    rule = max(each.rule_error for each in trials.values())
    yield (
        f"{case}: {len(shapes)} by {design['studies']:,} studies",
        f"RMSE {pooled_error(trials.values())}, at worst {trials[worst].error} ({worst})",
        f"coverage {pct(coverage, 0)}, at least {pct(least, 0)}; the rule's worst {num(rule, 2)}",
        f"target {target}, 92%" if target else "",
    )
