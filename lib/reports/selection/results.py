"""What the posterior says of the selected group and of each unit, in the readings' own units."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from lib.montecarlo import Array
from lib.reports.cells import Codes, labels_at
from lib.reports.selection import league
from lib.reports.selection.groups import Group, marked_beforehand
from lib.reports.selection.posterior import ENDS, Normals
from lib.reports.selection.study import Study

KEYS = (
    "selected", "mean", "benchmark", "reading", "expected", "share_kept", "lead_is_real",
    "reliability", "rule_expected", "gap_exceeds_noise",
)  # fmt: skip


class Results:
    """Attributes mean what the keys of the same names do. Arrays are in the readings' order."""

    def __init__(
        self, x: Array, labels: Any, group: Group, study: Study, benchmark: float, later: Array
    ) -> None:
        self.readings, self.labels, self.group, self.study = x, labels, group, study
        self.benchmark, self.follow_up, self.chosen = benchmark, later, group.chosen
        self.error_sd, self.rule = study.error_sd, study.rule(x)
        members = np.flatnonzero(self.chosen)
        self.sign = -1 if group.side == "bottom" else 1
        self.ranked = members[np.argsort(-self.sign * x[members], kind="stable")]
        self.selected, self.mean = members.size, float(x.mean())
        self.reading, self.rule_expected = (
            float(x[members].mean()),
            float(self.rule[members].mean()),
        )

        self.marked_beforehand = marked_beforehand(x, self.error_sd, self.chosen)
        true, _ = self._mean_of(members)
        self.expected, ends = float(study.in_units(true.mean)), study.in_units(true.interval())
        if members.size == 1 and not self.marked_beforehand:  # it may be far from normal
            ends = self.unit_intervals(members)[0]
        self.interval = low, high = float(ends[0]), float(ends[1])
        margin = special.ndtri(ENDS[1]) * study.unit * true.estimation_sd
        self.gap_exceeds_noise = bool(abs(self.expected - self.rule_expected) > margin)

        lead = self.reading - benchmark
        self.share_kept = (self.expected - benchmark) / lead if lead else None
        self.reliability = (self.rule_expected - benchmark) / lead if lead else None
        self.upward = lead > 0 if group.side == "group" or self.chosen.all() else self.sign > 0
        self.lead_is_real = bool(lead) and (low > benchmark if self.upward else high < benchmark)

    def _mean_of(self, units: Codes) -> tuple[Normals, float]:
        """``Posterior.group``, allowing that the units' mean reading may need no correction."""
        study, weight = self.study, self.marked_beforehand
        found, noise = study.posterior.group(units)
        if not weight:
            return found, noise
        reading = (self.readings[units].mean() - study.origin) / study.unit
        both = np.column_stack([found, [weight, reading, 0, noise / units.size]])
        both[0, :-1] *= 1 - weight
        return Normals(*both), noise

    @property
    def corrected(self) -> Array:
        """Every unit's expected true score, given all first readings and retests."""
        return self._everyone[:, 0]

    def unit_intervals(self, units: Codes) -> Array:
        """A 95% interval for the true score of each of these units, given by position."""
        return self.scores(np.asarray(units))[:, 2:4]

    def scores(self, units: Codes) -> Array:
        """By unit: the mean, the median, the interval's ends and the chance above the benchmark."""
        if "_everyone" in vars(self):
            return self._everyone[units]
        benchmark = (self.benchmark - self.study.origin) / self.study.unit
        scores = league.scores(self.study.posterior, units, benchmark)
        return np.column_stack([self.study.in_units(scores[:, :4]), scores[:, 4]])

    @cached_property
    def _everyone(self) -> Array:
        return self.scores(np.arange(self.readings.size))

    def summary(self) -> dict[str, Any]:
        """Everything but the list of units, as plain values."""
        x, group, study = self.readings, self.group, self.study
        near = (abs(x - x[self.ranked[-1]]) <= self.error_sd) & (group.side != "group")
        return {
            "n": x.size,
            "side": group.side,
            "fraction": group.fraction or self.selected / x.size,
            "cut": group.cut,
            **{name: getattr(self, name) for name in KEYS},
            "added_by_ties": group.added_by_ties,
            "interval": list(self.interval),
            "marked_beforehand": self.marked_beforehand,
            "tail_readings": int((self.chosen | near).sum()),
            "isolated": study.isolated,
            "converged": study.posterior.best.converged,
            "likelihood": study.kind,
            "limits": study.limits,
            "retests": study.retests(),
            "follow_up": self._follow_up(),
        }

    def units(self, rows: Codes) -> list[dict[str, Any]]:
        """These units, each with its line of the league table."""
        scores = self.scores(rows)
        columns = (c.tolist() for c in (self.readings[rows], scores, self._ranks(rows, scores)))
        lines = zip(labels_at(self.labels, rows), *columns, strict=True)
        return [
            {
                "label": label, "reading": x, "corrected": corrected,
                "interval": ends, "chance_above": chance, "rank_interval": ranks,
            }
            for label, x, (corrected, _, *ends, chance), ranks in lines
        ]  # fmt: skip

    def league_table(self) -> dict[str, Any]:
        """Columns with a row for every unit, in the readings' order. Rank 1 is the highest."""
        corrected, _, low, high, chance = self._everyone.T
        best, worst = self._ranks(np.arange(low.size), self._everyone).T
        return {
            "label": labels_at(self.labels, range(low.size)),
            "reading": self.readings, "corrected": corrected, "low": low, "high": high,
            "chance_above": chance, "rank": 1 + np.sort(-corrected).searchsorted(-corrected),
            "rank_best": best, "rank_worst": worst,
        }  # fmt: skip

    @cached_property
    def _leagues(self) -> Array:
        return league.simulated_leagues(self.study.posterior)

    def _ranks(self, rows: Codes, scores: Array) -> Codes:
        places = (scores[:, 1:4] - self.study.origin) / self.study.unit
        return league.rank_intervals(self._leagues, rows, places)

    def _follow_up(self) -> dict[str, Any] | None:
        """How much of the group's change is more than regression to the mean."""
        done, unit = np.flatnonzero(self.chosen & ~np.isnan(self.follow_up)), self.study.unit
        if not done.size:
            return None
        (true, noise), later = self._mean_of(done), self.follow_up[done]
        if done.size > 1:  # a treatment may add scatter of its own
            scatter = float(np.var((later - self.scores(done)[:, 0]) / unit, ddof=1))
            noise = max(noise, scatter - done.size * float(true.weights @ true.luck))
        seen = float(later.mean()) - self.study.origin
        change, beyond = float(np.mean(later - self.readings[done])), seen - unit * true.mean
        return {
            "count": done.size, "change": change, "expected_change": change - beyond,
            "beyond": beyond,
            "interval": [seen - unit * end for end in true.interval(noise / done.size)[::-1]],
        }  # fmt: skip
