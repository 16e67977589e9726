"""The arguments of ``selection_report``, checked and made ready for use."""

from collections.abc import Sized
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from lib.montecarlo import Array
from lib.reports import cells

MIN_READINGS, MAX_READINGS = 3, 5_000_000
MAX_COVARIATES = 200  # columns, with one for each category
# Readings are refused if their variance is under this part of their error's, and so low a variance
# would come about less often than this by chance.
TOO_NARROW, TOO_RARE = 0.7, 1e-4


def count(readings: Any) -> int:
    """How many readings there are, if that is enough and not too many."""
    sized = isinstance(readings, Sized) and getattr(readings, "ndim", None) != 0
    n = len(readings) if sized else 1
    if n > MAX_READINGS:
        raise ValueError(f"too many readings: the limit is {MAX_READINGS:,}, not {n:,}")
    if n < MIN_READINGS:
        raise ValueError(f"too few points: readings needs at least 3, and has {n}")
    return n


def one_of(**options: Any) -> tuple[str, Any]:
    """The name and the value of the only option that was given."""
    given = [(name, value) for name, value in options.items() if value is not None]
    if len(given) != 1:
        *others, last = options
        hint = "top=0.01 is the top 1%"
        raise ValueError(f"give exactly one of {', '.join(others)} and {last} ({hint})")
    return given[0]


@dataclass(frozen=True)
class Columns:
    """Reads arguments that have a row for each unit, and names a faulty row by its label."""

    n: int
    labels: Any

    def column(self, values: Any, name: str) -> cells.Column:
        return cells.Column(values, name, size=self.n, labels=self.labels)

    def later(self, values: Any, name: str) -> Array:
        """Later readings, NaN where there is none."""
        if values is None:
            return np.full(self.n, np.nan)
        return self.column(values, name).numbers().astype(float)

    def sizes(self, values: Any, name: str, *, zero: Any = False, infinite: bool = False) -> Array:
        """A positive number for each unit, or one for all. ``zero`` says which rows may be 0."""
        if np.isscalar(values) or getattr(values, "shape", None) == ():
            (value,) = cells.Column([values], name).complete(infinite=infinite)
            if value <= 0:
                raise ValueError(f"{name} must be positive, not {value:g}")
            return np.full(self.n, float(value))
        x = self.column(values, name).complete(infinite=infinite).astype(float)
        self.refuse(x, name, {"but must be positive": (x < 0) | (x == 0) & ~np.asarray(zero)})
        return x

    def error_sds(self, values: Any, x: Array, estimated: bool) -> Array:
        """An s.d. may be 0 if it is an estimate, or at an end of the scale, as for a count of 0."""
        zero = estimated | (x == x.min()) | (x == x.max())
        sd = self.sizes(values, "error_sd", zero=zero, infinite=True)
        usable = np.isfinite(sd) & (sd > 0)
        if usable.sum() < MIN_READINGS or np.ptp(x[np.isfinite(sd)]) == 0:
            raise ValueError("error_sd is 0 or infinite for nearly every unit, so it tells nothing")
        return sd

    def rates(self, events: Array, name: str, size: Array, binomial: bool) -> Array:
        """The rates, if these can be counts out of these trials or over this exposure."""
        faults = {
            "which is below 0": events < 0,
            "which is not a whole number: give counts, not rates": abs(events - events.round())
            > 1e-6,
            "which is more than its trials": binomial & (events > size),
        }
        self.refuse(events, name, faults)
        return events / size

    def refuse(self, values: Array, name: str, faults: dict[str, Any]) -> None:
        for fault, where in faults.items():
            if where.any():
                raise self.column(values, name).error(int(where.argmax()), fault)

    def covariates(self, named: dict[Any, Any]) -> Array:
        """Centred columns: numbers in standard deviations, and a 0 or 1 for each category."""
        blocks = [np.empty((self.n, 0))]
        for name, values in named.items():
            read = self.column(values, f"covariate {name}").complete_covariate()
            width = len(read.levels) if isinstance(read, cells.Factor) else 1
            if width + sum(block.shape[1] for block in blocks) > MAX_COVARIATES:
                raise ValueError(
                    f"covariate {name} takes the covariates past {MAX_COVARIATES} columns, "
                    "counting one for each category"
                )
            if isinstance(read, cells.Factor):
                blocks.append(np.eye(width)[read.codes])
            elif np.ptp(read):
                scaled = (read - read.min()) / np.ptp(read)
                blocks.append(scaled[:, None] / scaled.std())
        design = np.hstack(blocks)
        return design - design.mean(axis=0)


def named(covariates: Any) -> dict[Any, Any]:
    """Columns by name, from a table, a dict, an array with a row for each unit, or one column."""
    if covariates is None:
        return {}
    names = getattr(covariates, "column_names", getattr(covariates, "columns", None))
    if names is not None or isinstance(covariates, dict):
        return {name: covariates[name] for name in (covariates if names is None else names)}
    if getattr(covariates, "ndim", 1) == 2:
        return dict(enumerate(covariates.T, 1))
    if isinstance(covariates, list | tuple) and all(map(np.ndim, covariates)):
        return dict(enumerate(covariates, 1))
    return {1: covariates}


def check_retests(x: Array, second: Array, sized: bool) -> None:
    """Retests must be enough to teach the error, unless its size is known in another way."""
    done, fewest = ~np.isnan(second), 1 if sized else MIN_READINGS
    if done.sum() < fewest:
        raise ValueError(f"too few points: retest needs at least {fewest}, and has {done.sum()}")
    if not sized and np.ptp((second - x)[done]) <= 1e-15 * np.abs([x[done], second[done]]).max():
        raise ValueError("every retest differs from its reading by the same amount: no error shows")


def check_spread(x: Array, sd: Array, excess_kurtosis: Any = 0) -> None:
    """Readings are true scores plus errors, so they cannot vary much less than the errors do."""
    x, sd, excess = np.broadcast_arrays(x, sd, excess_kurtosis)
    x, sd, excess = (each[np.isfinite(sd) & (sd > 0)] for each in (x, sd, excess))
    z = (x - np.average(x, weights=(sd.min() / sd) ** 2)) / sd
    ratio = np.square(z.clip(-1e6, 1e6)).sum() / (x.size - 1)
    df = (x.size - 1) / (1 + excess.mean() / 2)  # Satterthwaite's
    if ratio < TOO_NARROW and special.chdtr(df, df * ratio) < TOO_RARE:
        raise ValueError(
            f"the readings spread only {ratio**0.5:.2g} times as widely as their error alone would "
            "make them. Most likely these are only the units that were selected, such as the "
            "significant results: give every unit's reading. Or the error is overstated, as when "
            "a standard deviation is given for a standard error"
        )
