"""A user's arguments, turned into the named columns and the factors of a regression."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lib.montecarlo import Array
from lib.reports.cells import Column, Factor, Label, labels_at, row_labels

MAX_ROWS = 20_000_000
MAX_COLUMNS = 1_000  # after each category has become a column of its own
MAX_CELLS = 200_000_000
# As formulas and pandas name a factor's indicators: state[T.OH], C(state)[OH] or state_OH.
_INDICATOR = re.compile(r"([^:]+?)\[(?:T\.)?((?:(?!\]:).)*)\]|([^:]+)_([^_:]+)")


@dataclass(frozen=True)
class Term:
    """A factor whose coefficients are reported, under these ``names``."""

    factor: Factor
    names: list[str]
    baseline: str | None


@dataclass(frozen=True)
class Columns:
    """The rows of positive weight."""

    x: dict[str, NDArray[Any]]  # a column for each coefficient
    terms: dict[str, Term]
    absorbed: dict[str, Factor]
    clusters: dict[str, Factor]
    y: Array | None
    weights: Array | None
    labels: Any  # one for every row given
    kept: NDArray[np.intp]  # where the rows of positive weight stood among those given
    independent: bool  # as asserted by cluster=False
    first_term: str | None  # of a formula

    @property
    def factors(self) -> dict[str, Factor]:
        """Those reported, and then those absorbed. One with a single level groups nothing."""
        every = {name: term.factor for name, term in self.terms.items()} | self.absorbed
        return {name: factor for name, factor in every.items() if len(factor.levels) > 1}

    @cached_property
    def term_of(self) -> dict[str, str]:
        """For each indicator, the name of its factor."""
        return {name: factor for factor, term in self.terms.items() for name in term.names}

    def named(self, rows: Any) -> list[Label]:
        """The labels of some of the rows kept."""
        return labels_at(self.labels, self.kept[np.asarray(rows, np.intp)])


def gather(
    x: Any,
    y: Any = None,
    weights: Any = None,
    labels: Any = None,
    cluster: Any = None,
    absorb: Any = None,
    source: Any = None,
    first_term: str | None = None,
) -> Columns:
    """Check the arguments of ``design_report``, and set aside rows of zero weight.

    ``source`` is the table from which a formula has made ``x``.
    """
    given = named_columns(x)
    if not given or not hasattr(first := next(iter(given.values())), "__len__"):
        raise ValueError("x needs at least one column of values")
    check_size(n := len(first), len(given))
    if n < 3:
        raise ValueError(f"too few points: x needs at least 3 rows, and has {n}")
    absorbs, clusters = factor_columns(absorb, n, "absorb"), factor_columns(cluster, n, "cluster")
    if len(clusters) > 2:
        raise ValueError(f"cluster takes one column or two, not {len(clusters)}")
    source = {} if source is None else named_columns(source)
    tables = given, source, absorbs, clusters
    labels = row_labels(labels, [y, weights, *(v for each in tables for v in each.values())], n)
    w = None if weights is None else _weights(Column(weights, "weights", n, labels))
    keep = slice(None) if w is None else w > 0

    def read(columns: dict[str, Any], as_factor: bool) -> dict[str, Any]:
        return {
            name: Column(v, f"column {name!r}", n, labels).complete_covariate(as_factor)[keep]
            for name, v in columns.items()
        }

    covariates, absorbed, clustered = read(given, False), read(absorbs, True), read(clusters, True)
    kept = np.arange(n)[keep]
    _check_width(covariates, absorbed, kept.size)
    if any(len(factor.levels) < 2 for factor in clustered.values()):
        raise ValueError("cluster puts every row in one cluster, and at least two are needed")
    columns, terms = _expanded(covariates, source, kept)
    outcome = None if y is None else Column(y, "y", n, labels).complete()[keep]
    w, independent = None if w is None else w[keep], cluster is False
    return Columns(
        columns, terms, absorbed, clustered, outcome, w, labels, kept, independent, first_term
    )


def named_columns(x: Any) -> dict[str, Any]:
    """The columns of a pandas, polars or Arrow table, a dictionary, a matrix or a vector."""
    if getattr(x, "ndim", None) == 1 or type(x).__name__ == "Series" or isinstance(x, Factor):
        name = getattr(x, "name", None)
        return {"x" if name in (None, "") else str(name): x}
    if hasattr(x, "items"):
        return dict(zip(_distinct(list(map(str, x))), (v for _, v in x.items()), strict=True))
    if hasattr(x, "schema"):
        x = x.collect() if hasattr(x, "collect") else x
        return {name: x[name] for name in _distinct(getattr(x, "column_names", None) or x.columns)}
    try:
        matrix = np.asanyarray(x) if np.ma.isMaskedArray(x) else np.asarray(x)
    except ValueError:
        raise ValueError("the rows of x must all have the same length") from None
    if matrix.ndim == 1:
        return {"x": x}
    if matrix.ndim != 2:
        raise ValueError(f"x must be a vector, a matrix or a DataFrame, not shape {matrix.shape}")
    check_size(*matrix.shape)
    if matrix.dtype.kind == "U":  # or a NaN among words would become the word "nan"
        matrix = np.asarray(x, dtype=object)
    elif not np.ma.isMaskedArray(x):
        matrix = np.asfortranarray(matrix)  # so that each column is in one piece
    return {f"x{j}": column for j, column in enumerate(matrix.T, start=1)}


def factor_columns(values: Any, n: int, role: str) -> dict[str, Any]:
    """A column, or a table or a list of them. One with no name of its own is named for its role."""
    if values is None or values is False:
        return {}
    if isinstance(values, str) or values is True:
        raise ValueError(f"{role} takes a label for each row, or a name with data=")
    if hasattr(values, "items") and getattr(values, "ndim", 2) > 1:
        return named_columns(values)
    several = isinstance(values, list | tuple) and len(values) != n and np.ndim(values[:1]) > 1
    columns = [pair for v in (values if several else [values]) for pair in named_columns(v).items()]
    own = {name for name, count in Counter(name for name, _ in columns).items() if count == 1}
    own -= {"x", *(f"x{k}" for k in range(1, len(columns) + 1))}
    return {
        name if name in own else f"{role}{k if len(columns) > 1 else ''}": column
        for k, (name, column) in enumerate(columns, start=1)
    }


def _distinct(names: list[str]) -> list[str]:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"duplicate column name: {count} columns are called {name!r}")
    return names


def _weights(column: Column) -> Array:
    w = column.complete().astype(float)
    if w.min() < 0:
        raise column.error(int(w.argmin()), "but weights cannot be negative")
    if not w.any():
        raise ValueError("weights are all zero, so no row is left")
    return w / w.max()


def _expanded(
    covariates: dict[str, Any], source: dict[str, Any], kept: NDArray[np.intp]
) -> tuple[dict[str, Any], dict[str, Term]]:
    """Make each factor's indicators, and find the factors behind those that came ready made."""
    columns = {name: x for name, x in covariates.items() if not isinstance(x, Factor)}
    terms, sets = {}, dict[str, dict[str, str]]()
    for name, x in covariates.items():
        if isinstance(x, Factor):
            baseline = int(np.argmax(np.bincount(x.codes) > 1))  # all would rest on a lone row
            levels = {f"{name}[{level}]": k for k, level in enumerate(x.levels) if k != baseline}
            _distinct([*columns, *levels])
            columns |= {indicator: x.codes == k for indicator, k in levels.items()}
            terms[name] = Term(x, list(levels), x.levels[baseline])
        elif found := _INDICATOR.fullmatch(name):
            sets.setdefault(found[1] or found[3], {})[name] = found[2] or found[4] or ""
    for stem, named in sets.items():
        origin = source.get(re.split(r"[,)]", stem.removeprefix("C("))[0].strip("`"))
        by_formula = origin is not None and all(name.endswith("]") for name in named)
        factor = Column(origin, stem).factor()[kept] if by_formula else None
        if stem not in terms and (term := _term(named, columns, factor)):
            terms[stem] = term
            if len(named) > 1:  # a long list of levels goes after the other coefficients
                columns |= {name: columns.pop(name) for name in named}
    return columns, terms


def _term(levels: dict[str, str], columns: dict[str, Any], factor: Factor | None) -> Term | None:
    """The factor that some columns stand for: the one given if it fits, or else one they imply."""
    coded = np.array([columns[name] for name in levels])
    base = ~coded.any(axis=0)
    if factor is None or len(factor.levels) != len(levels) + 1:
        exclusive = np.isin(coded, (0, 1)).all() and coded.sum(axis=0).max() == 1
        if not (len(levels) > 1 and exclusive and base.any() and coded.any(axis=1).all()):
            return None
        codes = np.where(base, 0, coded.argmax(axis=0) + 1)
        factor = Factor(["the one left out", *levels.values()], codes)
    baseline = factor.levels[factor.codes[base.argmax()]] if base.any() else None
    return Term(factor, list(levels), baseline)


def _check_width(covariates: dict[str, Any], absorbed: dict[str, Factor], n: int) -> None:
    """Count the indicators before making any. The largest absorbed factor needs none."""
    levels = {name: len(x.levels) for name, x in covariates.items() if isinstance(x, Factor)}
    if constant := [name for name, count in levels.items() if count == 1]:
        raise ValueError(f"column {constant[0]!r} is constant, so it has no slope: leave it out")
    p = sum(levels.get(name, 2) - 1 for name in covariates)
    others = dict(sorted(((k, len(f.levels)) for k, f in absorbed.items()), key=itemgetter(1))[:-1])
    widest = max((levels | others).items(), key=itemgetter(1), default=None)
    cause = "" if widest is None else f" (column {widest[0]!r} has {widest[1]:,} categories)"
    advice = "; absorb can take one factor of any size" if cause and not absorbed else ""
    check_size(n, p + sum(others.values()) - len(others), cause + advice)
    if n < p + 2:
        raise ValueError(
            f"too few points: an intercept and {p:,} more need at least {p + 2:,} rows "
            f"of positive weight, and there are {n:,}{cause}"
        )


def check_size(n: int, p: int, cause: str = "") -> None:
    sizes = ("rows", n, MAX_ROWS), ("columns", p, MAX_COLUMNS), ("cells", n * p, MAX_CELLS)
    for what, size, limit in sizes:
        if size > limit:
            raise ValueError(f"too many {what}: {size:,}, where the limit is {limit:,}{cause}")
