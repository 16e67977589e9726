"""A design's results as plain values, ready for JSON. What is undefined is None."""

import re
from typing import Any

import numpy as np
from scipy import special

from lib.montecarlo import Array
from lib.reports.cells import Factor
from lib.reports.design.alarm import leverage_alarm
from lib.reports.design.clusters import Clusters, cluster_shares
from lib.reports.design.columns import MANY_LEVELS, Columns
from lib.reports.design.fit import BUDGET, Fit
from lib.reports.design.masking import masked_group
from lib.reports.design.projection import Projection

Summary = dict[str, Any]

SIDES = np.array([-1, 1])
CR2_STEPS = 400  # what one coefficient's CR2 costs, in multiplications for each entry of Q


def summarise(
    data: Columns, design: Projection, fit: Fit | None, focus: str | None, independent: bool
) -> Summary:
    """Everything that the report says. Its size grows with the columns, not with the rows."""
    coefficients = {name: _shares(data, design, j) for j, name in enumerate(design.names)}
    focus = _focus(data, coefficients, focus)
    summary = _design(data, design) | {"focus": focus, "coefficients": coefficients}
    summary["independent"] = independent
    if fit is None:
        return summary
    order = sorted(range(design.p), key=lambda j: design.names[j] != focus)
    for j, errors in _errors(data, fit, order, independent).items():
        dfbetas, row = (None, None) if design.unchecked[j] else _largest(data, fit.dfbetas(j))
        estimate = {"estimate": float(fit.estimate[j]), "se": float(fit.se[j])}
        coefficients[design.names[j]] |= (
            estimate | errors | {"largest_dfbetas": dfbetas, "dfbetas_row": row}
        )
    return summary | _diagnostics(data, fit)


def _focus(data: Columns, coefficients: Summary, asked: str | None) -> str:
    """The coefficient asked for; else the one on fewest points, passing over factors' dummies."""
    if asked is not None:
        levels = data.dummies[asked].names.values() if asked in data.dummies else ()
        alike = (name for name in coefficients if _plain_name(name) == _plain_name(asked))
        named = [asked] if asked in coefficients else [*levels, *alike]
        named = named or [name for name in coefficients if name.startswith(f"{asked}[")]
        if not named:
            known = ", ".join(list(coefficients)[:15])
            raise ValueError(f"focus is {asked!r}, which is not a coefficient: choose from {known}")
    else:
        few = [(len(each.names), list(each.names.values())) for each in data.dummies.values()]
        named = [*data.numbers, *(names[0] for count, names in few if count == 1)]
        named = named or [name for count, names in few if count + 1 < MANY_LEVELS for name in names]
    return min(named or coefficients, key=lambda name: coefficients[name]["effective_points"])


def _plain_name(name: object) -> str:
    return "".join(str(name).replace("[T.", "[").casefold().split())


def _design(data: Columns, design: Projection) -> Summary:
    level, over = leverage_alarm(design)
    largest, row = _largest(data, design.leverage)
    return {
        "n": design.n,
        "weighted": data.weights is not None,
        "zero_weight_rows": len(data.labels) - design.n,
        "baselines": {name: d.factor.levels[d.baseline] for name, d in data.dummies.items()},
        "absorbed": {name: len(factor.levels) for name, factor in data.absorbed.items()},
        "clustered_by": data.cluster and data.cluster[0],
        "clusters": data.cluster and len(data.cluster[1].levels),
        "groupings": list(data.groupings),
        "largest_leverage": largest,
        "largest_leverage_row": row,
        "continuous": design.continuous,
        "threshold": level,
        "flagged": over > 0,
        "rows_over_threshold": over,
        "leverage_one_rows": [data.label(row) for row in design.leverage_one.tolist()],
    }


def _shares(data: Columns, design: Projection, j: int) -> Summary:
    name, (partial, row) = design.names[j], _largest(data, design.partial[:, j])
    positive = name in data.numbers and data.numbers[name].min() > 0
    logged = design.points_if_replaced(name, _log(data.numbers[name])) if positive else None
    return {
        "effective_points": float(design.effective_points[j]),
        "largest_share": partial**2,
        "row": row,
        "effective_points_if_logged": logged,
    } | (_cluster_shares(design, data.cluster[1], j) if data.cluster else {})


def _cluster_shares(design: Projection, factor: Factor, j: int) -> Summary:
    shares = cluster_shares(design, factor, j)
    level = factor.levels[int(np.argmax(shares >= shares.max() * (1 - 1e-12)))]
    return {
        "effective_clusters": float(1 / (shares @ shares)),
        "largest_cluster_share": float(shares.max()),
        "cluster": int(level) if re.fullmatch(r"0|-?[1-9]\d{0,17}", level) else level,
    }


def _errors(data: Columns, fit: Fit, order: list[int], independent: bool) -> dict[int, Summary]:
    """Robust errors and intervals. Unless told otherwise, rows in a group may be alike."""
    design = fit.design
    se, df = np.full((2, design.p), np.nan) if data.cluster else fit.hc2(order)
    margins, by = special.stdtrit(df, 0.975) * se, dict[int, str]()
    factors = dict([data.cluster]) if data.cluster else {} if independent else data.groupings
    for name, factor in factors.items():
        same = (d for d in data.dummies.values() if np.array_equal(d.factor.codes, factor.codes))
        own = {each for dummies in same for each in dummies.names.values()}  # one cluster each
        wanted = [j for j in order if design.names[j] not in own]
        most = max(1, int(BUDGET / CR2_STEPS / (design.q.size + design.n)))
        margins[wanted[most:]] = np.nan  # or they would pass for intervals that allow for clusters
        clusters = Clusters(design, factor)
        for j in wanted[:most]:
            error, freedom = clusters.cr2(j, fit.residual)
            margin = special.stdtrit(freedom, 0.975) * error * fit.units[j]
            if data.cluster:
                se[j], df[j], margins[j], by[j] = error * fit.units[j], freedom, margin, name
            elif np.isfinite(margins[j]) and not margin <= margins[j]:  # NaN is the widest of all
                margins[j], by[j] = margin, name
    defined = np.isfinite(margins) & (not fit.perfect)
    return {
        j: {
            "robust_se": _plain(se[j]),
            "df": _plain(df[j]),
            "interval": (fit.estimate[j] + margins[j] * SIDES).tolist() if defined[j] else None,
            "interval_clustered_by": by.get(j),
        }
        for j in range(design.p)
    }


def _log(x: Array) -> Array:
    """The logarithm, up to a constant, without losing small differences between large values."""
    x, low = np.asarray(x, dtype=float), float(x.min())
    return np.log1p((x - low) / low) if x.max() / 2 < low else np.log(x)


def _diagnostics(data: Columns, fit: Fit) -> Summary:
    residual, residual_row = _largest(data, fit.deleted_residuals)
    cook, cook_row = _largest(data, fit.cooks_distance)
    lone = np.flatnonzero(np.isnan(fit.deleted_residuals) & (fit.design.complement > 0)).tolist()
    lone_misses = [] if fit.perfect or fit.dof == 1 else [data.label(row) for row in lone]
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
        "masking": _masking(data, fit),
    }


def _masking(data: Columns, fit: Fit) -> Summary | None:
    group = masked_group(fit)
    if group is None:
        return None
    return {
        "rows": [data.label(row) for row in group.rows],
        "cooks_distance_together": group.cooks_distance,
        "largest_cooks_distance_alone": float(fit.cooks_distance[group.rows].max()),
        "estimates_without": dict(
            zip(fit.design.names, group.estimate_without.tolist(), strict=True)
        ),
    }


def _largest(data: Columns, values: Array) -> tuple[Any, Any]:
    """The defined value farthest from zero, and its row: the first, where several tie."""
    sizes = np.abs(values)
    top = np.fmax.reduce(sizes)
    if np.isnan(top):
        return None, None
    row = int(np.argmax(sizes >= top * (1 - 1e-12)))
    return float(values[row]), data.label(row)


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
