"""A search for far rows that mask each other: harmless one at a time, decisive together.

Candidate groups are chosen from the covariates alone. So with normal errors of constant variance
each group's F test is exact, and Bonferroni's bound holds false alarms under ``LEVEL``.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lib.montecarlo import Array
from lib.reports.design.fit import Fit
from lib.reports.design.projection import Projection, blocks

LEVEL = 0.01
POOL = 60  # rows of highest leverage, among which small groups are sought
APART = 0.1  # the least gap that sets a large group off from the rest, over its own distance
MOST_LEVELS = 200  # of the swept factor, in a group that is tried
CANDIDATES = 12
FAR = 0.25  # the least part of the information, in some direction, that a far group holds
ALONE = 1e-12  # a group that leaves the other rows less than this cannot be checked by them
MISS = 3  # error s.d.s by which a row must miss the others' fit to be blamed

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Group:
    """What deleting some rows together would do."""

    rows: Rows
    misses: Array  # from the fit to the other rows, in their error s.d.s
    chance: float  # the F test's p-value
    cooks_distance: float
    estimate_without: Array


def masked_group(fit: Fit) -> Group | None:
    """The group that most clearly masks itself, if there is one."""
    candidates = [] if fit.perfect or not fit.design.continuous else far_groups(fit.design)
    found = []
    for rows in candidates:
        group = delete(fit, rows)
        if group and group.chance < LEVEL / len(candidates):
            blamed = delete(fit, _blamed(fit.design, group))
            if blamed and _masks(fit, blamed):
                found.append(blamed)
    return min(found, key=lambda group: (group.chance, -group.rows.size), default=None)


def far_groups(design: Projection) -> list[Rows]:
    """Rank the rows along each far direction, on one side or both, and cut at the widest gaps."""
    q = design.q[:, -design.continuous :]
    distance, largest = np.einsum("ij,ij->i", q, q), (design.n - design.rank) // 2
    pool = np.argpartition(-distance, min(POOL, design.n - 1))[:POOL]
    pool = pool[design.complement[pool] > 0]
    near = np.square(np.maximum(q[pool] @ q[pool].T, 0)) @ q[pool]
    along = _unit(np.vstack([q[pool], near])) @ q[pool].T
    groups: dict[bytes, Rows] = {}
    for rows in _cuts(np.vstack([along, abs(along[: pool.size])]), largest, 2, 0):
        if len(groups) == CANDIDATES:
            break
        groups[rows.tobytes()] = np.sort(pool[rows])
    large: Iterable[Rows] = ()
    if design.n > POOL:  # a large group hides its leverage, but shows in the skewness or kurtosis
        moments = [(q[rows].T * distance[rows]) @ q[rows] for rows in blocks(*q.shape)]
        fourth = np.linalg.eigh(np.sum(moments, axis=0))[1].T[[0, -1]]
        skew = _unit(np.square((_unit((distance @ q)[None]) @ q.T).clip(0)) @ q)
        large = _cuts(np.vstack([skew @ q.T, abs(fourth @ q.T)]), largest, POOL // 4, APART)
    return [*groups.values(), *islice(large, 3)]


def _cuts(along: Array, largest: int, smallest: int, apart: float) -> Iterator[Rows]:
    """From rows of positions, the farthest few wherever they hold much: widest gaps first."""
    along = along[np.square(along.clip(0)).sum(axis=1) > FAR]
    ranked = np.sort(along, axis=1)[:, : -largest - 2 : -1]
    last, gaps = ranked[:, :-1], ranked[:, :-1] - ranked[:, 1:]
    held, sizes = np.cumsum(np.square(last), axis=1), np.arange(1, ranked.shape[1])
    wide = (last > 0) & (gaps > np.maximum(apart * last, 1e-9)) & (sizes >= smallest)
    wide &= np.square(last) * sizes > FAR / 10  # a gap among rows near the centre sets nothing off
    ways, cuts = np.nonzero(wide & (held > FAR) & (held < 1 - ALONE))
    for k in np.argsort(-gaps[ways, cuts] * np.sqrt(sizes[cuts])).tolist():
        yield np.flatnonzero(along[ways[k]] >= last[ways[k], cuts[k]])


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=1)[:, None].clip(min=1e-100)


def delete(fit: Fit, rows: Rows) -> Group | None:
    """The closed form for deleting two rows or more; None if the rest could not be fitted."""
    design, e = fit.design, fit.residual[rows]
    levels = np.unique(design.groups[rows])
    if rows.size < 2 or levels.size > MOST_LEVELS:
        return None
    basis = np.hstack(
        [design.s[rows, None] * (design.groups[rows, None] == levels), design.q[rows]]
    )
    u, s, vt = np.linalg.svd(basis, full_matrices=False)
    if 1 - s[0] ** 2 < ALONE:
        return None
    shift = (e @ u * s / (1 - s**2)) @ vt
    miss = e + basis @ shift
    left, dof = max(fit.rss - e @ miss, fit.noise**2), fit.dof - rows.size
    return Group(
        rows,
        misses=miss / np.sqrt(left / dof),
        chance=float(special.betainc(dof / 2, rows.size / 2, min(left / fit.rss, 1))),
        cooks_distance=float(shift @ shift / design.rank / (fit.rss / fit.dof)),
        estimate_without=fit.estimate - fit.units * (miss @ design.partial[rows]),
    )


def _blamed(design: Projection, group: Group) -> Rows:
    """The rows that miss, if they are most of the group and all pull the fit the same way."""
    wide = np.abs(group.misses) > MISS
    pulls = design.q[group.rows[wide], -design.continuous :] * group.misses[wide, None]
    agreed = wide.mean() > 0.5 and (pulls @ pulls.sum(axis=0) > 0).all()
    return group.rows[wide & agreed]


def _masks(fit: Fit, group: Group) -> bool:
    """Cook's distance passes 1 only jointly, or the fit moves twice the sum of the single moves."""
    singly, together = fit.cooks_distance[group.rows], group.cooks_distance
    hidden = singly.max() < 1 or np.sqrt(together) > 2 * np.sqrt(singly).sum()
    return bool(together > 1 and hidden and np.abs(group.misses).min() > MISS)
