"""Harder cases: lopsided and lumpy populations, and errors with heavy tails.

The variances are still 0.6 and 0.4, so the correlation rule gives the same answer for them all.
"""

import math
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from scipy import stats

from lib.montecarlo import Array
from lib.selection import ERROR_VARIANCE, POPULATIONS, Population
from lib.selection.populations import SCORE_VARIANCE, Law, as_population


class Mixture:
    """Laws mixed in given proportions, then shifted to mean 0 and scaled to ``variance``."""

    def __init__(self, *parts: tuple[float, Law], variance: float = SCORE_VARIANCE) -> None:
        self.parts, self.variance = parts, variance
        self.centre = sum(w * law.mean() for w, law in parts)
        unscaled = sum(w * (law.var() + (law.mean() - self.centre) ** 2) for w, law in parts)
        self.scale = math.sqrt(unscaled / variance)

    def pdf(self, x: Array) -> Any:
        return self.scale * sum(w * law.pdf(self.centre + self.scale * x) for w, law in self.parts)

    def sf(self, x: Array) -> Any:
        return sum(w * law.sf(self.centre + self.scale * x) for w, law in self.parts)

    def rvs(self, size: int | tuple[int, ...], random_state: np.random.Generator) -> Array:
        part = random_state.choice(len(self.parts), size, p=[w for w, _ in self.parts])
        draws = np.empty(size)
        for k, (_, law) in enumerate(self.parts):
            draws[part == k] = law.rvs(size=(part == k).sum(), random_state=random_state)
        return (draws - self.centre) / self.scale

    def var(self) -> float:
        return self.variance

    def support(self) -> tuple[float, float]:
        ends = (np.array([law.support() for _, law in self.parts]) - self.centre) / self.scale
        return ends.min(), ends.max()


def shape(label: str, *parts: tuple[float, Law]) -> Population:
    """A population whose true scores are this mixture of laws."""
    return Population(label, label, Mixture(*parts))


SHAPES = POPULATIONS | {
    "right": shape("right-skewed", (1, stats.expon())),
    "left": shape("left-skewed", (1, stats.weibull_max(1))),  # the exponential's mirror image
    "humps": shape(
        "three humps", *((w, stats.norm(k, 0.2)) for k, w in enumerate([0.3, 0.5, 0.2]))
    ),
    "sparse": shape("sparse", (0.9, stats.norm(0, 0.03)), (0.1, stats.norm())),
}


def student(variance: float, df: float = 4) -> Law:
    """Student's t with mean 0 and this variance."""
    return stats.t(df, scale=math.sqrt(variance * (df - 2) / df))


@cache
def with_heavy_error(population: str | Population) -> Population:
    """The same true scores, read with errors from Student's t on 4 degrees of freedom."""
    each = as_population(population)
    return replace(each, name=f"{each.name} with heavy error", error=student(ERROR_VARIANCE))
