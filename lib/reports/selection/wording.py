"""The selection report in plain words."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lib.reports.digits import num, pct
from lib.reports.layout import Table
from lib.reports.selection.results import Results

Summary = dict[str, Any]

UNITS_LISTED = 10
CLEAR_TREND = 0.5  # in spreads, between the most precise units and the noisiest
UNCONVERGED = "The fit did not converge, so do not rely on these figures."
ERRORS = {
    "normal": "Errors are taken as normal, with s.d. {size}.",
    "t": "The error s.d.s are estimates, so each is moderated by the others, to {size}.",
    "level": "The error s.d.s follow the readings, so each is taken to follow the true score.",
    "binomial": "The readings are taken as binomial counts, and every result is a rate.",
    "poisson": "The readings are taken as Poisson counts, and every result is a rate.",
}


def blocks(report: Results) -> list[str | Table]:
    """The report's paragraphs and tables, in order."""
    s = report.summary()
    parts: list[str | Table] = ["" if s["converged"] else UNCONVERGED, _group(s), _estimates(s)]
    parts += [_verdict(s), _follow_up(s), _error(s, report), _units(s, report)]
    return [part for part in parts if part] + [f"For a paper: {sentence(s)}"]


def sentence(s: Summary) -> str:
    """The result as a paper would state it."""
    which = "selected" if s["side"] == "group" else s["side"]
    return (
        f"The {which} {s['selected']:,} of {s['n']:,} units had a mean reading of "
        f"{_score(s['reading'], s)}; corrected for selection by empirical Bayes, their mean true "
        f"score is estimated at {_score(s['expected'], s)} (95% interval {_range(s)}), where the "
        f"correlation rule gives {_score(s['rule_expected'], s)}."
    )


def _group(s: Summary) -> str:
    size, readings = _counted(s["selected"], "unit"), f"{s['n']:,} readings"
    if s["side"] == "group":
        opening = f"The group is {size}, among {readings}."
    elif s["cut"] is None:
        opening = f"The {s['side']} {100 * s['fraction']:g}% of {readings} is {size}."
    else:
        beyond = "above" if s["side"] == "top" else "below"
        opening = f"Of {readings}, those at or {beyond} {s['cut']:g} are {size}."
    if s["added_by_ties"]:
        opening += (
            f" That includes {s['added_by_ties']:,} more than asked for, because every unit tied "
            "at the cut is selected."
        )
    return (
        f"{opening} The group's mean reading is {_score(s['reading'], s)}, against "
        f"{_score(s['mean'], s)} for all units."
    )


def _estimates(s: Summary) -> Table:
    kept, rule = (
        "undefined" if s[k] is None else pct(s[k], 0) for k in ("share_kept", "reliability")
    )
    rows = [
        ["estimate", _score(s["expected"], s), _range(s), kept],
        ["correlation rule", _score(s["rule_expected"], s), "", rule],
    ]
    return Table(["method", "mean true score", "95% interval", "share of lead kept"], rows)


def _verdict(s: Summary) -> str:
    if s["share_kept"] is None:
        return "The group's mean reading is that of all units, so there is no lead to keep."
    none = "The interval reaches the mean of all units, so no lead is shown to be real. "
    verb = "exceeds" if s["gap_exceeds_noise"] else "is within"
    gap = f"The gap between the estimate and the rule {verb} noise."
    if s["gap_exceeds_noise"] and s["interval"][0] < s["rule_expected"] < s["interval"][1]:
        gap += " The interval holds both, because it also allows for the group's own luck."
    tail = (
        f" The tail rests on {_counted(s['tail_readings'], 'reading')}: the group's, and any "
        "within one error s.d. of the cut."
    )
    return none * (not s["lead_is_real"]) + gap + tail * (s["side"] != "group")


def _follow_up(s: Summary) -> str:
    if (f := s["follow_up"]) is None:
        return ""
    shown = f["interval"][0] > 0 or f["interval"][1] < 0
    return (
        f"At follow-up, {_counted(f['count'], 'unit')} of the group changed by "
        f"{_score(f['change'], f)} on average. Regression to the mean predicts "
        f"{_score(f['expected_change'], f)}, which leaves {_score(f['beyond'], f)} (95% interval "
        f"{_range(f)}): {'more than' if shown else 'within what'} chance explains. Anything else "
        "that moves later readings, such as practice, is part of that figure."
    )


def _error(s: Summary, report: Results) -> str:
    if (r := s["retests"]) is None:
        sd = report.error_sd[np.isfinite(report.error_sd)]
        size = " to ".join(dict.fromkeys(f"{each:.3g}" for each in (sd.min(), sd.max())))
        words = [ERRORS[s["likelihood"]].format(size=size)]
    else:
        words = [
            f"{r['count']:,} retests put the error s.d. at {r['error_sd']:.3g}, and the chance "
            f"that its tails are heavy at {pct(r['heavy_tails'], 0)}. About "
            f"{pct(r['gross_errors'])} of readings may be gross errors, so a far reading with no "
            "retest has a wide interval. A unit's own retest counts towards its score."
        ]
        if (drift := _score(r["drift"], s)).strip("0.e+"):
            words += [
                f"Second readings drift by {drift}, which is not counted as error; true scores are "
                "on the first readings' scale."
            ]
        if abs(r["shift"]) > np.ptp(s["interval"]) / 8:
            words += [f"The group's retests overrule the model, by {_score(r['shift'], s)}."]
    if s["inferred_df"]:
        words += [
            f"They look like estimates on about {s['inferred_df']:g} degrees of freedom: if you "
            "know the number, give it."
        ]
    model = report.correction.posterior.best.model
    if abs(model.eta[1]) * np.ptp(model.w_range) > CLEAR_TREND * model.spread:
        words += [
            f"Noisier units tend to read {'higher' if model.eta[1] > 0 else 'lower'}, so each "
            "reading is pulled towards the mean of units with like errors."
        ]
    if s["isolated"]:
        words += [f"Too far from the rest to correct: {_counted(s['isolated'], 'reading')}."]
    return " ".join(words)


def _units(s: Summary, report: Results) -> Table:
    units = report.units(UNITS_LISTED)
    heading = "unit" if len(units) == s["selected"] else f"first {len(units)} units"
    rows = [
        [str(u["label"]), _score(u["reading"], u), _score(u["corrected"], u), _range(u)]
        for u in units
    ]
    return Table([heading, "reading", "corrected", "95% interval"], rows)


def _range(s: Summary) -> str:
    return " to ".join(_score(end, s) for end in s["interval"])


def _score(value: float, s: Summary) -> str:
    """A value to about a twentieth of the width of the interval in ``s``."""
    ends: Sequence[float] = s["interval"]
    last_digit = math.floor(math.log10(max(ends[1] - ends[0], 1e-15 * abs(value), 1e-300) / 12))
    if -9 < last_digit < 9 and abs(value) < 1e15:
        return num(value, -last_digit)
    digits = math.floor(math.log10(abs(value))) - last_digit if value else 0
    return f"{value:.{min(max(digits, 0), 16)}e}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
