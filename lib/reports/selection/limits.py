"""A floor and a ceiling, at which readings stop: the Tobit model."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from lib.montecarlo import Array

TIED = 0.02  # in error s.d.s: a reading this near to the highest or the lowest ties with it
SHORT = 3  # in error s.d.s: readings that can overshoot a limit also fall this far short of it
FADING = 0.1  # of those that fall short: so many tie at the end of any rounded tail
PILE = 2, 10  # ties: any end has one or two, and ten are a pile
FALLEN = 0.7, 0.9  # of the mean s.d.: one that has fallen, and one that has not


class Limit(NamedTuple):
    """One end of the readings."""

    side: int  # 1 for a ceiling, and −1 for a floor
    at: float
    error_sd: float
    pile: float = 1  # from 0 to 1, how far there is one
    weight: float = 1  # the same, but less if the stated s.d.s already fall towards this end
    step: float = 0  # between possible readings: one within half a step is rounded to the limit

    def stopped(self, x: Array, within: float = TIED) -> Array:
        """How far each reading counts as one that would have gone further."""
        return self.weight * np.maximum(1 - abs(x - self.at) / (within * self.error_sd), 0)

    def lost(self, mean: Array, sd: Array) -> Array:
        """What stopping takes from the mean of normal readings."""
        z = self.side * (mean - self.at) / sd
        beyond = z * special.ndtr(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        return self.weight * self.side * sd * beyond


def fallen(profile: Any, at: Any, readings: Array) -> Any:
    """From 0 to 1, how far the stated s.d.s fall towards these places, as they do at a limit."""
    return np.interp(profile(at) / profile(readings).mean(), FALLEN, (1, 0))


def limits(readings: Array, error_sd: float, profile: Any) -> tuple[Limit, ...]:
    """The ends that have any pile. Ties count only if as many readings fall just short."""
    found = []
    for end in (Limit(-1, readings.min(), error_sd), Limit(1, readings.max(), error_sd)):
        tied = end.stopped(readings).sum()
        short = end.stopped(readings, SHORT).sum() - tied
        if pile := np.interp(min(tied - FADING * short, short), PILE, (0, 1)):
            weight = pile * (1 - fallen(profile, end.at, readings))
            gaps = np.diff(np.sort(np.minimum(abs(readings - end.at), SHORT * error_sd)))
            found.append(end._replace(pile=pile, weight=weight, step=gaps @ gaps / gaps.sum()))
    return tuple(found)
