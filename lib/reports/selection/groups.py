"""The selected group: who is in it, and whether being in it says anything of a true score."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lib.montecarlo import Array, as_fraction, group_size
from lib.reports import cells

PLAUSIBLE = 0.05  # a chance of so sharp an edge, above which it is no evidence of selection
MULTIPLES = np.arange(0, 4.1, 0.25)  # a test selects on the reading less so many error s.d.s

Mask = NDArray[np.bool_]


class Group(NamedTuple):
    """Which units are in the group, and how they were chosen."""

    chosen: Mask
    side: str  # "top", "bottom" or "group"
    fraction: float | None = None
    cut: float | None = None
    added_by_ties: int = 0


def select(x: Array, how: str, value: Any) -> Group:
    """The group that ``top``, ``bottom``, ``above``, ``below`` or ``group`` asks for."""
    side, sign = ("top", 1) if how in ("top", "above") else ("bottom", -1)
    if how == "group":
        group = Group(cells.Column(value, how, size=x.size).flags(), "group")
    elif how == side:
        count = x.size if value == 1 else group_size(x.size, as_fraction(value, how))
        chosen = sign * x >= np.partition(sign * x, -count)[-count]
        group = Group(chosen, side, float(value), added_by_ties=int(chosen.sum()) - count)
    else:
        (cut,) = cells.Column([value], how).complete()
        group = Group(sign * x >= sign * cut, side, cut=float(cut))
    if not group.chosen.any():
        raise ValueError(f"{how} selects no unit: readings run from {x.min():g} to {x.max():g}")
    return group


def marked_beforehand(x: Array, error_sd: Array, chosen: Mask) -> float:
    """The weight, up to a half, on a group's having been marked before it was read.

    Such a group has no luck to lose. Its errors blur its edge, so that members overlap with the
    rest, and trail behind their own mean. A group that was chosen for its readings need not.
    """
    if chosen.all():
        return 0.0
    sign, sd, weight = np.sign(x[chosen].mean() - x[~chosen].mean()) or 1, error_sd[chosen], 0.5
    for k in MULTIPLES if np.ptp(error_sd) else [0]:
        key = sign * x - k * error_sd
        last = key[chosen].min()
        overlap = max((key[~chosen].max() - last) / np.median(sd), 0)
        trails = np.minimum(special.ndtr((last - key[chosen].mean()) / sd), np.mean(key < last))
        if not (weight := min(weight, overlap / 2, np.prod(1 - trails) / PLAUSIBLE / 2)):
            break
    return float(weight)
