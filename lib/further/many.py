"""Designs with several correlated covariates. A design is an array of n rows by p columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lib import montecarlo
from lib.leverage import even_design, geometry
from lib.leverage.covariates import as_family
from lib.montecarlo import Array, as_count

TAIL = 0.05  # of a covariate at each end, which leaves its middle 90%


@dataclass(frozen=True)
class Designs:
    """What the first coefficient rests on, in each of many simulated designs.

    The deciding point is the one with its largest share. It is ``inside_fences`` if no covariate's
    boxplot would single it out, and ``central`` if it is in the middle 90% of every covariate.
    """

    effective_points: Array
    largest_leverage: Array
    inside_fences: NDArray[np.bool_]
    central: NDArray[np.bool_]


def draw(
    family: str, n: int, p: int, correlation: float, replicates: int, rng: np.random.Generator
) -> Array:
    """Normal covariates with one correlation for every pair, each then given the family's shape."""
    if not 0 <= correlation < 1:
        raise ValueError(f"correlation must be at least 0 and below 1, not {correlation}")
    p = as_count(p, "p")
    z = rng.standard_normal((replicates, p + 1, as_count(n, "n", at_least=p + 2)))
    z = np.sqrt(correlation) * z[:, :1] + np.sqrt(1 - correlation) * z[:, 1:]
    return (z if family == "normal" else as_family(family).quantile(special.ndtr(z))).mT


def clinic() -> dict[str, Array]:
    """A made-up clinic where dose rises with age. The last of its 100 patients breaks the rule."""
    z = even_design("normal", 99)
    age, scatter = 55 + 12 * z, z[(np.arange(99) * 61 + 30) % 99]  # a shuffle with no randomness
    return {"age": np.append(age, 40), "dose": np.append(age - 5 + 4 * scatter, 64)}


def partial_out(x: Array) -> Array:
    """Each column's residuals from a regression on all the others and a constant.

    By the Frisch-Waugh-Lovell theorem, a coefficient is the plain slope on its column of these.
    """
    d = x - x.mean(axis=-2, keepdims=True)
    inverse = np.linalg.inv(d.mT @ d)
    return d @ (inverse / np.linalg.diagonal(inverse)[..., None, :])


def hat_values(x: Array) -> Array:
    """The leverages: the diagonal of the hat matrix of these columns and a constant."""
    d = x - x.mean(axis=-2, keepdims=True)
    return 1 / x.shape[-2] + np.einsum("...ij,...ij->...i", d @ np.linalg.inv(d.mT @ d), d)


def fences(x: Array) -> tuple[Array, Array]:
    """Each column's boxplot limits: the quartiles, moved out by 1.5 times the gap between them."""
    low, high = np.quantile(x, [0.25, 0.75], axis=-2, keepdims=True)
    return low - 1.5 * (high - low), high + 1.5 * (high - low)


def simulate(
    family: str,
    n: int,
    p: int,
    correlation: float,
    replicates: int = 4000,
    rng: np.random.Generator | None = None,
) -> Designs:
    """Draw many designs, and keep the four facts about each that :class:`Designs` holds."""
    name = "many covariates", family, n, p, float(correlation)
    rng = montecarlo.stream(*name) if rng is None else np.random.default_rng(rng)
    sizes = montecarlo.batches(as_count(replicates, "replicates"), max(1, n * p))
    facts = [_facts(draw(family, n, p, correlation, size, rng)) for size in sizes]
    return Designs(*map(np.concatenate, zip(*facts, strict=True)))


def _facts(x: Array) -> tuple[Any, ...]:
    residualised = partial_out(x)[..., 0]
    deciding = np.take_along_axis(x, np.abs(residualised).argmax(axis=-1)[:, None, None], axis=-2)
    low, high = fences(np.sort(x, axis=-2))  # quantiles of sorted columns are quicker to find
    beyond = np.minimum((x <= deciding).mean(axis=-2), (x >= deciding).mean(axis=-2))
    return (
        geometry.effective_points(residualised),
        hat_values(x).max(axis=-1),
        ((low <= deciding) & (deciding <= high)).all(axis=(-2, -1)),
        (beyond > TAIL).all(axis=-1),
    )
