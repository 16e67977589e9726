"""Like units share a row, so that a fit to a million readings is as quick as one to a thousand."""

from typing import Any

import numpy as np

from lib.montecarlo import Array
from lib.reports.cells import Codes
from lib.reports.selection.grid import Grid
from lib.reports.selection.likelihood import Likelihood

# Units are pooled if they share a node, or a pair of nodes if they are retested.
POOL = 0.2  # they must also agree to this in w and in log s.e.
CHANGE = 0.4  # and, in standard errors, in the change at retest; more loosely beyond 3


def pooled(data: Likelihood, grid: Grid, offset: Array) -> tuple[Codes, Codes]:
    """Each unit's pool, and each pool's stratum of w."""
    x, se = data.linked(data.x)
    strata = _codes((data.w - grid.usual_w) / POOL)
    keys: list[Any] = [strata, grid.place(x - offset) / (1 + data.paired), offset / grid.scale]
    keys += [np.log(se / np.median(se)) / POOL]
    if data.unknowns:
        change = (data.linked(data.second)[0] - x - data.unknowns["drift"].guess) / se
        keys += [data.paired, data.paired * 3 * np.arcsinh(change / 3) / CHANGE]
    keys += [limit.stopped(each) > 0 for limit in data.limits for each in (data.x, data.second)]
    pool = _codes(*keys)
    return pool, np.rint(means(pool, strata)[:, 0]).astype(np.intp)


def _codes(*keys: Any) -> Codes:
    """A number for each unit, shared by those that agree in every key when it is rounded."""
    codes = np.zeros(keys[0].size, dtype=np.intp)
    for key in keys:
        whole = np.rint(key.ravel()).astype(np.intp)
        if span := np.ptp(whole):
            codes = codes * (span + 1) + whole - whole.min()
            codes = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
    return codes


def means(codes: Codes, values: Any) -> Array:
    """The mean of a column in each pool, as a column."""
    return (np.bincount(codes, values.ravel()) / np.bincount(codes))[:, None]
