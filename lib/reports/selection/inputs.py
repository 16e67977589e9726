"""The arguments of ``selection_report``, checked and made ready for use."""

import math
from collections.abc import Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from lib.montecarlo import Array, as_fraction, group_size
from lib.reports import cells
from lib.reports.selection.posterior import Mask

MIN_READINGS, MAX_READINGS = 3, 5_000_000
MIN_CHOSEN_RETESTS = 50  # with fewer, the share kept runs low and its interval covers too seldom


def readings(values: Any) -> Array:
    """Enough readings, and not too many."""
    if (
        isinstance(values, Sized)
        and getattr(values, "ndim", None) != 0
        and len(values) > MAX_READINGS
    ):
        raise ValueError(f"too many readings: the limit is {MAX_READINGS:,}, not {len(values):,}")
    x = cells.Column(values, "readings").complete()
    if x.size < MIN_READINGS:
        raise ValueError(f"too few points: readings needs at least 3, and has {x.size}")
    return x.astype(float)


def later(values: Any, name: str, n: int) -> Array:
    """Later readings, NaN where there is none."""
    return cells.Column(values, name, size=n).numbers().astype(float)


def sizes(values: Any, name: str, n: int, *, zero: bool = False, infinite: bool = False) -> Array:
    """A positive number for each unit. One number serves for all."""
    single = np.isscalar(values) or getattr(values, "shape", None) == ()
    column = cells.Column([values] if single else values, name, size=1 if single else n)
    x = column.complete(infinite=infinite).astype(float)
    if x.min() < 0 or (x.min() == 0 and (single or not zero)):
        where = "" if single else f" at position {x.argmin()}"
        raise ValueError(f"{name} must be positive, not {x.min():g}{where}")
    if np.isfinite(x).sum() < min(x.size, MIN_READINGS):
        raise ValueError(f"{name} is infinite for nearly every unit, so the readings tell nothing")
    return np.broadcast_to(x, n).copy()


def counts(events: Array, size: Array, name: str, binomial: bool) -> Array:
    """The events, if they can be counts out of these trials or over this exposure."""
    with np.errstate(invalid="ignore"):
        faults = {
            "is below 0": events < 0,
            "is not a whole number: give counts, not rates": abs(events - events.round()) > 1e-6,
            "is more than its trials": binomial & (events > size),
        }
    for fault, where in faults.items():
        if where.any():
            first = int(where.argmax())
            raise ValueError(f"{name} has {events[first]:g} at position {first}, which {fault}")
    return events


def retests(values: Any, x: Array) -> Array:
    """Second readings that can teach the error."""
    second = later(values, "retest", x.size)
    done = ~np.isnan(second)
    if done.sum() < MIN_READINGS:
        raise ValueError(f"too few points: retest needs at least 3, and has {done.sum()}")
    if np.ptp((second - x)[done]) <= 1e-15 * np.abs([x[done], second[done]]).max():
        raise ValueError("every retest differs from its reading by the same amount: no error shows")
    if done.sum() < MIN_CHOSEN_RETESTS and _from_one_end(x, done):
        raise ValueError(
            f"the {done.sum()} retested units come from one end of the first readings, so a drift "
            "cannot be told from regression to the mean: retest at least "
            f"{MIN_CHOSEN_RETESTS} units, or a random sample, or give the error s.d."
        )
    return second


def _from_one_end(x: Array, done: Mask) -> bool:
    """A rank test, which a random sample fails less than once in a thousand times."""
    ordered = np.sort(x)
    ranks = (np.searchsorted(ordered, x[done]) + np.searchsorted(ordered, x[done], "right")) / 2
    variance = (1 - done.mean()) / (12 * done.sum())
    return bool(not done.all() and abs(ranks.mean() / x.size - 0.5) > 3.3 * math.sqrt(variance))


def one_of(**options: Any) -> tuple[str, Any]:
    """The name and the value of the only option that was given."""
    given = [(name, value) for name, value in options.items() if value is not None]
    if len(given) != 1:
        *others, last = options
        hint = " (top=0.01 is the top 1%)" if "top" in options else ""
        raise ValueError(f"give exactly one of {', '.join(others)} and {last}{hint}")
    return given[0]


@dataclass(frozen=True)
class Selection:
    """Which units are in the group, and how they were chosen."""

    chosen: Mask
    side: str  # "top", "bottom" or "group"
    fraction: float | None = None
    cut: float | None = None


def select(x: Array, how: str, value: Any) -> Selection:
    """The group that ``top``, ``bottom``, ``above``, ``below`` or ``group`` asks for."""
    side = "top" if how in ("top", "above") else "bottom"
    key = x if side == "top" else -x
    if how == "group":
        mask = cells.Column(value, how, size=x.size).flags()
        selection = Selection(mask, "group")
    elif how == side:
        place = x.size - group_size(x.size, as_fraction(value, how))
        selection = Selection(key >= np.partition(key, place)[place], side, float(value))
    else:
        (cut,) = cells.Column([value], how).complete()
        selection = Selection(x >= cut if how == "above" else x <= cut, side, cut=float(cut))
    if not selection.chosen.any():
        raise ValueError(f"{how} selects no unit: readings run from {x.min():g} to {x.max():g}")
    return selection
