"""The selection report in plain words."""

import math
from typing import Any

import numpy as np

from lib.reports.digits import num, pct
from lib.reports.layout import Table
from lib.reports.selection.results import Results

Summary = dict[str, Any]

UNITS_LISTED, LEAGUE_LISTED = 10, 30
ONE_END = 0.5  # the balance of the retests, below which the report says what it assumes of drift
WORTH_SAYING = 0.025  # a weight that can move an end of the interval
UNCONVERGED = "The fit did not converge, so do not rely on these figures."
ERRORS = {
    "normal": "Errors are taken as normal, with the s.d. that was given.",
    "t": "The error s.d.s are taken as estimates, and each is moderated by the others.",
    "evened": "The readings spread too little for the larger s.d.s, so s.d.s are drawn together.",
    "level": "The error s.d.s follow the readings, so each is taken to follow the true score.",
    "retests": "The error's size and tails are learnt from the retests.",
    "binomial": "The readings are taken as binomial counts, and every result is a rate.",
    "poisson": "The readings are taken as Poisson counts, and every result is a rate.",
}


def blocks(report: Results) -> list[str | Table]:
    """The report's paragraphs and tables, in order."""
    s = report.summary()
    parts: list[str | Table] = ["" if s["converged"] else UNCONVERGED, _group(s)]
    if s["share_kept"] is not None:
        parts += [_estimates(s), _verdict(s, report)]
    parts += [_follow_up(s), _error(s), _units(s, report)]
    return [part for part in parts if part] + [f"For a paper: {sentence(s)}"]


def sentence(s: Summary) -> str:
    """The result as a paper would state it."""
    which = "selected" if s["side"] == "group" else s["side"]
    some = "" if s["selected"] == s["n"] else f"{which} {s['selected']:,} of "
    return (
        f"The {some}{s['n']:,} units had a mean reading of "
        f"{_score(s['reading'], s)}; corrected for selection by empirical Bayes, their mean true "
        f"score is estimated at {_score(s['expected'], s)} (95% interval {_range(s)}), where the "
        f"correlation rule gives {_score(s['rule_expected'], s)}."
    )


def _group(s: Summary) -> str:
    size, readings = _counted(s["selected"], "unit"), f"{s['n']:,} readings"
    if s["selected"] == s["n"]:
        opening = f"The group is all {size}."
    elif s["side"] == "group":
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
    opening += f" The group's mean reading is {_score(s['reading'], s)}"
    if s["benchmark"] != s["mean"]:
        return f"{opening}, against a benchmark of {s['benchmark']:g}."
    if s["share_kept"] is None:
        return f"{opening}. That is the mean of all units, so there is no lead to keep."
    return f"{opening}, against {_score(s['mean'], s)} for all units."


def _estimates(s: Summary) -> Table:
    kept, rule = ("none" if s[k] < 0 else pct(s[k], 0) for k in ("share_kept", "reliability"))
    rows = [
        ["estimate", _score(s["expected"], s), _range(s), kept],
        ["correlation rule", _score(s["rule_expected"], s), "", rule],
    ]
    return Table(["method", "mean true score", "95% interval", "fraction kept"], rows)


def _verdict(s: Summary, report: Results) -> str:
    mark = "the mean of all units" if s["benchmark"] == s["mean"] else "the benchmark"
    beyond = "above" if report.upward else "below"
    none = f"The interval does not lie wholly {beyond} {mark}, so no lead is shown to be real. "
    verb = "exceeds" if s["gap_exceeds_noise"] else "is within"
    marked = (
        " The readings cannot show whether this group was chosen for them, and will fall back, or "
        "was marked beforehand, and will not. The estimate and its interval allow for both. With "
        "the mark among the covariates, the two agree."
    ) * (s["marked_beforehand"] > WORTH_SAYING)
    gap = f"The gap between the estimate and the rule {verb} noise."
    return none * (not s["lead_is_real"]) + gap + marked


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


def _error(s: Summary) -> str:
    far = f"Too far from the rest to correct: {_counted(s['isolated'], 'reading')}."
    words = [ERRORS[s["likelihood"]], *[far] * bool(s["isolated"])]
    if limits := [f"{k:g}" for k in s["limits"] if k is not None]:
        words.insert(0, f"Readings pile up at {' and '.join(limits)}, and are taken to stop there.")
    if (r := s["retests"]) is None:
        return " ".join(words)
    words += [f"Given {_counted(r['count'], 'retest')}, its s.d. is put at {r['error_sd']:.3g}."]
    if r["dispersion"] is None:
        words += [f"About {pct(r['gross_errors'])} of readings may be gross errors."]
    else:
        words[-1] = f"Retests put their variance at {r['dispersion']:.2f} times what chance gives."
    if r["balance"] < ONE_END:
        words += [
            "The retests come from one end of the readings, where a drift cannot be told from "
            "regression to the mean, so second readings are assumed to have little or no drift."
        ]
    elif (drift := _score(r["drift"], s)).strip("0.e+"):
        words += [
            f"Second readings drift by {drift}, which is not counted as error; true scores are on "
            "the first readings' scale."
        ]
    return " ".join(words)


def _units(s: Summary, report: Results) -> Table:
    """The group's most extreme readings or, if the group is everyone, the head of the league."""
    rows = report.ranked[:UNITS_LISTED]
    if s["selected"] == s["n"]:
        rows = np.argsort(-report.sign * report.corrected, kind="stable")[:LEAGUE_LISTED]
    heading = "unit" if rows.size == s["selected"] else f"first {rows.size}"
    lines = []
    for u in report.units(rows):
        scores = [_score(u["reading"], u), _score(u["corrected"], u), _range(u)]
        ranks = "–".join(f"{rank:,}" for rank in dict.fromkeys(u["rank_interval"]))
        lines.append([str(u["label"]), *scores, _chance(u["chance_above"]), ranks])
    above = "above mean" if s["benchmark"] == s["mean"] else f"above {s['benchmark']:g}"
    return Table([heading, "reading", "corrected", "95% interval", above, "rank"], lines)


def _chance(chance: float) -> str:
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else pct(chance, 0)


def _range(s: Summary) -> str:
    return " to ".join(_score(end, s) for end in s["interval"])


def _score(value: float, s: Summary) -> str:
    """A value to about a twentieth of the width of the interval in ``s``."""
    ends = s["interval"]
    last_digit = math.floor(math.log10(max(ends[1] - ends[0], 1e-15 * abs(value), 1e-300) / 12))
    if -9 < last_digit < 9 and abs(value) < 1e15:
        return num(value, -last_digit)
    digits = math.floor(math.log10(abs(value))) - last_digit if value else 0
    return f"{value:.{min(max(digits, 0), 16)}e}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
