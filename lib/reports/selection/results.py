"""What the posterior says of the selected group, in the readings' own units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from lib.montecarlo import Array, group_size
from lib.reports.cells import label_at
from lib.reports.selection.errors import LARGEST, SMALLEST, Correction
from lib.reports.selection.inputs import Selection
from lib.reports.selection.likelihoods import LearntError
from lib.reports.selection.posterior import Mask, Posterior, Z, normal_prior

FEWEST_TO_CHECK = 10  # later readings in the group, before their own scatter is believed
MISFIT_CHANCE = 0.1  # that the model is wrong about a group, before its retests are seen
WILD = 6  # error s.d.s between two readings, beyond which the model takes one for a slip
HEAVY_TAIL = 0.45  # the tail weight of Johnson's law from which errors are called heavy-tailed
KEYS = (
    "selected", "mean", "reading", "expected", "share_kept", "lead_is_real", "reliability",
    "rule_expected", "gap_exceeds_noise", "added_by_ties",
)  # fmt: skip


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """Arrays are in the order of the readings. Counts have become rates."""

    readings: Array
    labels: Any
    selection: Selection
    correction: Correction
    retest: Array | None
    follow_up: Array | None

    @property
    def chosen(self) -> Mask:
        """Which units are in the group."""
        return self.selection.chosen

    @property
    def selected(self) -> int:
        """The size of the group, ties included."""
        return int(self.chosen.sum())

    @property
    def added_by_ties(self) -> int:
        """How many more units were selected than asked for, because they tied at the cut."""
        fraction = self.selection.fraction
        return self.selected - group_size(self.readings.size, fraction) if fraction else 0

    @property
    def error_sd(self) -> Array:
        """Every unit's error s.d.: as given, as moderated, or as learnt."""
        return self.correction.sd

    @cached_property
    def mean(self) -> float:
        """The mean of all readings, from which a lead is measured."""
        return float(self.readings.mean())

    @cached_property
    def reading(self) -> float:
        """The group's mean reading."""
        return float(self.readings[self.chosen].mean())

    @cached_property
    def corrected(self) -> Array:
        """Every unit's expected true score, given all first readings and retests."""
        return self._modelled + self._misfit[0] * self.chosen

    @cached_property
    def expected(self) -> float:
        """The group's expected mean true score."""
        return float(self.corrected[self.chosen].mean())

    @cached_property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the group's mean true score."""
        if self.selected == 1:  # one unit's posterior may be far from normal
            return tuple(self.unit_intervals(self.ranked)[0].tolist())
        margin = Z * self._sd(self.chosen)[1]
        low, high = np.clip([self.expected - margin, self.expected + margin], *self._possible)
        return float(low), float(high)

    def unit_intervals(self, units: NDArray[np.intp]) -> Array:
        """A 95% interval for the true score of each of these units, given by position."""
        ends = self.correction.origin + self.correction.unit * self._posterior.intervals(units)
        shift = self._misfit[0] * self.chosen[units]  # the model's own interval is kept inside
        ends += np.column_stack([np.minimum(shift, 0), np.maximum(shift, 0)])
        return ends.clip(*self._possible)

    @cached_property
    def rule(self) -> Array:
        """Every unit's score by the correlation rule: noisier readings keep less of their lead."""
        unit = self.correction.unit
        x, sd = (self.readings - self.mean) / unit, self.error_sd / unit
        sd = sd.clip(SMALLEST, LARGEST * (1 + abs(x).max()))
        centre, spread = normal_prior(x, sd, np.ones(x.size))
        return self.mean + unit * (centre + spread**2 / (spread**2 + sd**2) * (x - centre))

    @cached_property
    def rule_expected(self) -> float:
        """The group's mean true score by the correlation rule."""
        return float(self.rule[self.chosen].mean())

    @property
    def share_kept(self) -> float | None:
        """The expected lead over the observed one; None if the group has no lead."""
        return self._share(self.expected)

    @property
    def reliability(self) -> float | None:
        """The share that the rule keeps."""
        return self._share(self.rule_expected)

    @property
    def gap_exceeds_noise(self) -> bool:
        """Whether the estimate differs from the rule by more than its own uncertainty explains."""
        return bool(abs(self.expected - self.rule_expected) > Z * self._sd(self.chosen)[0])

    @property
    def lead_is_real(self) -> bool:
        """Whether the whole interval lies beyond the mean, on the group's side of it."""
        low, high = self.interval
        beyond = low > self.mean if self.reading > self.mean else high < self.mean
        return beyond and self.share_kept is not None

    @cached_property
    def ranked(self) -> NDArray[np.intp]:
        """The positions of the selected units, the most extreme reading first."""
        members = np.flatnonzero(self.chosen)
        sign = 1 if self.selection.side == "bottom" else -1
        return members[np.argsort(sign * self.readings[members], kind="stable")]

    def summary(self) -> dict[str, Any]:
        """Everything but the list of units, as plain values."""
        selection, correction = self.selection, self.correction
        near = abs(self.readings - self.readings[self.ranked[-1]]) <= self.error_sd
        return {
            "n": self.readings.size,
            "side": selection.side,
            "fraction": selection.fraction or self.selected / self.readings.size,
            "cut": selection.cut,
            **{name: getattr(self, name) for name in KEYS},
            "interval": list(self.interval),
            "tail_readings": int((self.chosen | near & (selection.side != "group")).sum()),
            "isolated": self._posterior.outliers,
            "converged": self._posterior.best.converged,
            "likelihood": correction.kind,
            "inferred_df": correction.inferred_df,
            "retests": self._retests(),
            "follow_up": self._follow_up(),
        }

    def units(self, most: int | None = None) -> list[dict[str, Any]]:
        """The selected units in order, each with its corrected score and interval."""
        rows = self.ranked[:most]
        columns = rows, self.readings[rows], self.corrected[rows], self.unit_intervals(rows)
        return [
            {"label": label_at(self.labels, row), "reading": x, "corrected": y, "interval": ends}
            for row, x, y, ends in zip(*(each.tolist() for each in columns), strict=True)
        ]

    @property
    def _posterior(self) -> Posterior:
        return self.correction.posterior

    @cached_property
    def _modelled(self) -> Array:
        scores = self.correction.origin + self.correction.unit * self._posterior.mean
        if self.correction.kind == "normal" and (self.error_sd == self.error_sd[0]).all():
            order = np.argsort(self.readings)  # exact scores keep this order; binned ones may not
            rising = np.maximum.accumulate(scores[order])
            falling = np.minimum.accumulate(scores[order[::-1]])
            scores[order] = rising / 2 + falling[::-1] / 2
        return scores

    @property
    def _possible(self) -> tuple[float, float]:
        ranges = {"binomial": (0, self.correction.unit), "poisson": (0, np.inf)}
        return ranges.get(self.correction.kind, (-np.inf, np.inf))

    def _share(self, score: float) -> float | None:
        lead = self.reading - self.mean
        return None if self.chosen.all() or not lead else (score - self.mean) / lead

    def _sd(self, group: Mask) -> Array:
        """Of a group's mean true score: from estimating the model, and in all."""
        estimation, luck = self._posterior.variances(group)
        return self.correction.unit * np.sqrt(np.cumsum([estimation + self._misfit[1], luck]))

    @cached_property
    def _drift(self) -> float:
        learnt = self._posterior.weights @ [each.model.phi[0] for each in self._posterior.fits]
        return float(self.correction.drift + self.correction.drift_unit * learnt)

    @cached_property
    def _misfit(self) -> tuple[float, float]:
        """A shift in the group's scores, and its variance, where its retests belie the model.

        The mean of those retests is unbiased whatever the error's law, so it has the last word.
        """
        done = None if self.retest is None else self.chosen & ~np.isnan(self.retest)
        if self.retest is None or done is None or done.sum() < FEWEST_TO_CHECK:
            return 0.0, 0.0
        misses = (self.retest - self._drift - self._modelled)[done] / self.correction.unit
        error = self._posterior.error_variance[done].mean()
        miss, noise = misses.mean(), max(misses.var(ddof=1), error / 4) / misses.size
        wild = abs(self.retest - self._drift - self.readings)[done] > WILD * self.error_sd[0]
        scatter = np.var(self.retest[done] / self.correction.unit, ddof=1) / misses.size
        # More wild pairs than slips explain are how these units behave, and count as error.
        unexplained = scatter * (wild.sum() > 1 + MISFIT_CHANCE * wild.size)
        noise = max(noise, unexplained)
        wide = noise + error + miss**2  # the variance of the miss, if the model is wrong
        log_odds = (miss**2 * (1 / noise - 1 / wide) - np.log(wide / noise)) / 2
        chance = expit(log_odds + np.log(MISFIT_CHANCE / (1 - MISFIT_CHANCE)))
        shift = chance * miss * (1 - noise / wide)
        return self.correction.unit * shift, max(
            chance * (noise + (1 - chance) * miss**2), unexplained
        )

    def _retests(self) -> dict[str, Any] | None:
        data = self._posterior.data
        if not isinstance(data, LearntError):
            return None
        heavy = [data.shape(each.model.phi)[0] > HEAVY_TAIL for each in self._posterior.fits]
        gross = [data.gross_share(each.model.phi) for each in self._posterior.fits]
        return {
            "count": int((~np.isnan(data.second)).sum()),
            "error_sd": float(self.error_sd[0]),
            "drift": self._drift,
            "heavy_tails": float(self._posterior.weights @ heavy),
            "gross_errors": float(self._posterior.weights @ gross),
            "shift": float(self._misfit[0]),
        }

    def _follow_up(self) -> dict[str, Any] | None:
        """How much of the group's change is more than regression to the mean."""
        if self.follow_up is None:
            return None
        done, unit = self.chosen & ~np.isnan(self.follow_up), self.correction.unit
        beyond = (self.follow_up - self.corrected)[done]
        estimation, total = self._sd(done) / unit
        noise = self._posterior.error_variance[done].mean()
        if beyond.size >= FEWEST_TO_CHECK:  # a treatment may add scatter of its own
            noise = max(
                noise, np.var(beyond / unit, ddof=1) - beyond.size * (total**2 - estimation**2)
            )
        margin = Z * unit * np.sqrt(total**2 + noise / beyond.size)
        return {
            "count": beyond.size,
            "change": float((self.follow_up - self.readings)[done].mean()),
            "expected_change": float((self.corrected - self.readings)[done].mean()),
            "beyond": float(beyond.mean()),
            "interval": [float(beyond.mean() - margin), float(beyond.mean() + margin)],
        }
