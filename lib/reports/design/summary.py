"""A design's results as plain values, ready for JSON. What is undefined is None."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lib.reports.cells import Factor, Label
from lib.reports.design.alarm import leverage_alarm
from lib.reports.design.columns import Columns
from lib.reports.design.fit import Fit
from lib.reports.design.groupings import Groupings, groupings
from lib.reports.design.hat import Array
from lib.reports.design.intervals import Interval, Intervals
from lib.reports.design.overturn import Overturn
from lib.reports.design.projection import Projection, count_points, is_indicator

Summary = dict[str, Any]


def summarise(
    data: Columns, design: Projection, fit: Fit | None, focus: str | None, search: bool
) -> Summary:
    """Everything that the report says. Its size grows with the columns, not with the rows."""
    logged = design.points_if_logged(data.x)
    coefficients = {
        name: _shares(data, partial, logged.get(name))
        for name, partial in zip(design.names, design.partial.T, strict=True)
    }
    focus = _focus(data, {name: c["effective_points"] for name, c in coefficients.items()}, focus)
    summary = _design(data, design) | {"focus": focus, "coefficients": coefficients}
    if fit is None:
        return summary
    intervals, grouped, overturn = _intervals(data, fit), Groupings(data, fit), None
    for j, name in sorted(enumerate(design.names), key=lambda each: each[1] != focus):
        ways = grouped.of(name, design.partial[:, j])
        interval = intervals.of(design.partial[:, j], ways)
        coefficients[name] |= _estimate(data, fit, j, interval)
        if name != focus:
            continue
        passed = {*ways, data.term_of.get(name)}
        summary["not_clustered_by"] = [each for each in grouped.factors if each not in passed]
        if search and not fit.perfect and fit.estimate[j]:
            rows = Overturn(fit.coefficient(j), intervals, ways, interval, fit.units[j])
            overturn = _overturn(data, rows)
    return summary | _diagnostics(data, fit) | {"overturn": overturn}


def _focus(data: Columns, counts: dict[str, float], asked: str | None) -> str:
    """As asked; else a formula's first term; else the covariate that rests on fewest points."""
    if asked is not None:
        same = [name for name in counts if _plain_name(name) == _plain_name(asked)]
        if not (named := [asked] if asked in counts else same or _of_term(asked, counts)):
            known = ", ".join(list(counts)[:15])
            raise ValueError(f"focus is {asked!r}, which is not a coefficient: choose from {known}")
    elif named := _of_term(data.first_term or "", counts):
        return max(named, key=counts.__getitem__)  # not an event study's farthest lead
    else:
        levels = {name for term in data.terms.values() if term.names[1:] for name in term.names}
        named = [name for name in counts if name not in levels]
    return min(named or counts, key=counts.__getitem__)


def _of_term(term: str, counts: dict[str, float]) -> list[str]:
    """The coefficients that a term, such as C(site) or a:b, has become."""
    bare = (re.sub(r"\[.*?\]", "", _plain_name(name)) for name in (term, *counts))
    wanted, *parts = (set(name.split(":")) for name in bare)
    return [name for name, each in zip(counts, parts, strict=True) if each == wanted]


def _plain_name(name: object) -> str:
    return "".join(str(name).replace("[T.", "[").replace('"', "'").casefold().split())


def _design(data: Columns, design: Projection) -> Summary:
    level, over = leverage_alarm(design)
    largest, row = _largest(data, design.leverage)
    first, second = [*data.clusters, None, None][:2]
    return {
        "n": design.n,
        "weighted": data.weights is not None,
        "zero_weight_rows": len(data.labels) - design.n,
        "baselines": {name: term.baseline for name, term in data.terms.items() if term.baseline},
        "absorbed": {name: len(factor.levels) for name, factor in data.absorbed.items()},
        "clustered_by": first,
        "also_clustered_by": second,
        "clusters": None if first is None else len(data.clusters[first].levels),
        "independent": data.independent,
        "redundant": [name for name in data.x if name not in design.names],
        "groupings": groupings(data),
        "largest_leverage": largest,
        "largest_leverage_row": row,
        "continuous": design.continuous,
        "threshold": level,
        "flagged": over > 0,
        "rows_over_threshold": over,
        "leverage_one_rows": data.named(design.leverage_one),
    }


def _shares(data: Columns, partial: Array, logged: float | None) -> Summary:
    row = _peak(partial)
    found = {
        "effective_points": count_points(partial),
        "largest_share": float(partial[row] ** 2),
        "row": data.named([row])[0],
        "effective_points_if_logged": logged,
    }
    if factor := next(iter(data.clusters.values()), None):
        shares = np.bincount(factor.codes, np.square(partial))
        found["effective_clusters"] = float(1 / (shares @ shares))
        found["largest_cluster_share"] = float(shares.max())
        found["cluster"] = _level(factor, _peak(shares))
    return found


def _level(factor: Factor, code: int) -> Label:
    level = factor.levels[code]
    return int(level) if re.fullmatch(r"0|-?[1-9]\d{0,17}", level) else level


def _intervals(data: Columns, fit: Fit) -> Intervals:
    factors = {name: f.codes for name, f in (data.clusters or data.factors).items()}
    step = None
    if data.y is not None and is_indicator(data.y, least=1):
        step = fit.design.root_weights * np.ptp(data.y) / fit.length
    return Intervals(fit.design, fit.residual, factors, step)


def _estimate(data: Columns, fit: Fit, j: int, interval: Interval) -> Summary:
    design, estimate, units = fit.design, float(fit.estimate[j]), fit.units[j]
    unchecked = (np.abs(design.partial[design.leverage_one, j]) > design.rounding).any()
    dfbetas, row = (None, None) if unchecked else _largest(data, fit.dfbetas(j))
    stated = interval.tried.get(" and ".join(data.clusters) or None, interval.errors)
    return {
        "estimate": estimate,
        "se": float(fit.se[j]),
        "largest_dfbetas": dfbetas,
        "dfbetas_row": row,
        "robust_se": _plain(stated.sandwich * units),
        "df": _plain(stated.df),
        "interval": interval.around(estimate, units),
        "interval_se": _plain(interval.errors.se * units),
        "interval_df": _plain(interval.errors.df),
        "interval_clustered_by": interval.by,
        "interval_widened": bool(interval.margin > interval.errors.margin),
    }


def _overturn(data: Columns, rows: Overturn) -> Summary:
    """By rows, and by the first cluster asked for or else the factor that widens the most."""
    tried = {name: errors for name, errors in rows.interval.tried.items() if name is not None}
    widest = max(tried, key=lambda name: tried[name].margin, default=None)
    found = rows.results(data.named) | {"clusters": None}
    if (by := next(iter(data.clusters), widest)) is not None:
        factor, clusters = (data.factors | data.clusters)[by], replace(rows, by=by)
        named = clusters.results(lambda codes: [_level(factor, code) for code in codes])
        found["clusters"] = named | clusters.each()
    return found


def _diagnostics(data: Columns, fit: Fit) -> Summary:
    residual, residual_row = _largest(data, fit.deleted_residuals)
    cook, cook_row = _largest(data, fit.cooks_distance)
    lone = np.flatnonzero(np.isnan(fit.deleted_residuals) & (fit.design.complement > 0)).tolist()
    lone_misses = [] if fit.perfect or fit.dof == 1 else data.named(lone)
    level = None if fit.dof == 1 else float(-special.stdtrit(fit.dof - 1, 0.025 / fit.design.n))
    return {
        "intercept": None if data.absorbed else fit.intercept,
        "linear_probability": data.y is not None
        and bool(np.ptp(data.y) == 1 and np.isin(data.y, (0, 1)).all()),
        "perfect_fit": fit.perfect,
        "perfect_fit_without": lone_misses,
        "largest_deleted_residual": residual,
        "deleted_residual_row": residual_row,
        "deleted_residual_threshold": level,
        "largest_cooks_distance": cook,
        "cooks_distance_row": cook_row,
    }


def _largest(data: Columns, values: Array) -> tuple[float | None, Label | None]:
    """The defined value farthest from zero, and its row."""
    row = _peak(values)
    return (None, None) if np.isnan(values[row]) else (float(values[row]), data.named([row])[0])


def _peak(values: NDArray[Any]) -> int:
    """Where the size is greatest, passing over NaN: the first place, where several tie."""
    sizes = np.abs(values)
    return int(np.argmax(sizes >= np.fmax.reduce(sizes) * (1 - 1e-12)))


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
