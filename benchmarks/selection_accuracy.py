"""The error and the coverage of selection_report, for the top 1% of a study."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import stats

from lib.further.shapes import SHAPES, Mixture, shape, with_heavy_error
from lib.further.trials import Trial, pooled_error, simulate_report
from lib.montecarlo import mean
from lib.reports.digits import num, pct
from lib.selection import ERROR_VARIANCE, POPULATIONS, Population

Row = tuple[str, str, str, str]

# Shapes on which the report was developed, besides the book's own.
SEEN = {
    "Gumbel": ((1, stats.gumbel_r()),),
    "mirrored Gumbel": ((1, stats.gumbel_l()),),
    "half-normal": ((1, stats.halfnorm()),),
    "mirrored skew-normal": ((1, stats.skewnorm(-5)),),
    "logistic": ((1, stats.logistic()),),
    "ramp": ((1, stats.powerlaw(2)),),
    "five humps": tuple((0.2, stats.norm(centre, 0.15)) for centre in range(5)),
    "small low hump": ((0.25, stats.norm(-2, 0.3)), (0.75, stats.norm(0.5, 0.8))),
    "spike and one-sided slab": ((0.8, stats.norm(0, 0.05)), (0.2, stats.gamma(3))),
    "spike between two humps": (
        (0.05, stats.norm(-3, 0.5)),
        (0.9, stats.norm(0, 0.05)),
        (0.05, stats.norm(3, 0.5)),
    ),
    "Rayleigh": ((1, stats.rayleigh()),),
    "Pareto": ((1, stats.lomax(6)),),
    "two blocks": ((0.6, stats.uniform(0, 1)), (0.4, stats.uniform(2, 1.5))),
    "three unequal humps": (
        (0.6, stats.norm(0, 0.5)),
        (0.3, stats.norm(2.5, 0.3)),
        (0.1, stats.norm(5, 0.8)),
    ),
    "spike and t slab": ((0.7, stats.norm(0, 0.03)), (0.3, stats.t(5))),
    "spike and flat slab": ((0.92, stats.norm(0, 0.05)), (0.08, stats.uniform(1, 4))),
}
# Written after the model was fixed, and never used to change it. If one ever is, replace them all.
UNSEEN = {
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
# One error in fifty is eight times the usual size.
SLIPS = Mixture((0.98, stats.norm()), (0.02, stats.norm(0, 8)), variance=ERROR_VARIANCE)


def measure() -> Iterator[Row]:
    """Rows of (work, ours, peer, target)."""
    seen, unseen = ([shape(k, *parts) for k, parts in each.items()] for each in (SEEN, UNSEEN))
    more = [each for name, each in SHAPES.items() if name not in POPULATIONS]
    heavy = list(map(with_heavy_error, POPULATIONS))
    yield from _rows("The four populations", list(POPULATIONS.values()), 0.065, studies=1000)
    yield from _rows("Other shapes, seen", more + seen, 0.07, studies=200)
    yield from _rows("Other shapes, unseen", unseen, 0.07, studies=400)
    yield from _rows("200 retests", list(POPULATIONS.values()), 0.14, studies=100, retests=200)
    yield from _rows("200 retests, t error", heavy, 0.14, studies=200, retests=200)
    slipping = [replace(p, name=f"{p.name} with slips", error=SLIPS) for p in POPULATIONS.values()]
    yield from _rows("200 retests, slips", slipping, None, studies=100, retests=200)
    for n in (250, 4000, 16000):
        yield from _rows(f"{n:,} readings", list(SHAPES.values()), None, studies=100, n=n)


def _rows(
    case: str, shapes: list[Population], target: float | None, **design: int
) -> Iterator[Row]:
    """The shapes pooled, and the worst of them."""
    with np.errstate(over="ignore"):  # SciPy's Gumbel law, far out in its short tail
        trials: dict[str, Trial] = {p.label: simulate_report(p, **design) for p in shapes}  # type: ignore[arg-type]
    worst = max(trials, key=lambda label: trials[label].error.value)
    coverage = mean(np.concatenate([each.covered for each in trials.values()]))
    least = min(each.coverage.value for each in trials.values())
    rule = max(each.rule_error for each in trials.values())
    yield (
        f"{case}: {len(shapes)} by {design['studies']:,} studies",
        f"error {pooled_error(trials.values())}, at worst {trials[worst].error} ({worst})",
        f"coverage {pct(coverage, 0)}, at least {pct(least, 0)}; the rule's worst {num(rule, 2)}",
        f"target {target}, 90%" if target else "",
    )
