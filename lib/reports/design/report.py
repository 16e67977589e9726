"""How many points each coefficient of a regression rests on, and which."""

from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np

from lib.reports.design import models, wording
from lib.reports.design.columns import Columns, gather
from lib.reports.design.fit import Fit
from lib.reports.design.hat import Array
from lib.reports.design.projection import Projection
from lib.reports.design.summary import summarise
from lib.reports.layout import Report, Table

if TYPE_CHECKING:
    from lib.reports.plotting import Picture


def design_report(
    x: Any,
    y: Any = None,
    *,
    weights: Any = None,
    labels: Any = None,
    cluster: Any = None,
    absorb: Any = None,
    focus: str | None = None,
    data: Any = None,
    overturn: bool = True,
) -> "DesignReport":
    """Say what each coefficient of a least-squares fit rests on, with or without an outcome.

    Parameters
    ----------
    x
        A vector, a matrix, a table or a dictionary of columns, to which an intercept is added; a
        formula, such as ``"y ~ law + np.log(size) | state + year"``; or a statsmodels OLS or WLS
        result. A column of words becomes dummies named ``column[level]``.
    y
        The outcome. It adds estimates, intervals and the effect of deleting rows.
    weights
        Precisions, as in weighted least squares. Rows of zero weight are left out.
    labels
        Names for the rows. By default the pandas index, or else positions from 0.
    cluster
        A label for each row, or a list of two such columns; or False, to assert that rows are
        independent. By default, intervals allow for clustering by any factor that has ten levels
        or more, or shows serial correlation, and in a small panel by the first absorbed factor.
    absorb
        Factors that are fitted and not reported. Name the study's unit first.
    focus
        The coefficient that the sentence and the plot are about.
    data
        A table, so that the other arguments can be names of its columns.
    overturn
        Whether to search for the fewest rows that change the focus's sign or significance.

    Examples
    --------
    >>> report = design_report({"dose": [1, 2, 3, 4, 20]}, labels=list("abcde"))
    >>> dose = report.to_dict()["coefficients"]["dose"]
    >>> round(dose["effective_points"], 2), round(dose["largest_share"], 3), dose["row"]
    (1.59, 0.784, 'e')
    """
    given = dict(x=x, y=y, weights=weights, labels=labels, cluster=cluster, absorb=absorb)  # noqa: C408
    try:
        return DesignReport(gather(**models.resolve(given, data)), focus, overturn)
    except MemoryError:
        raise ValueError(
            "this design needs more memory than there is: use fewer columns, or absorb a factor"
        ) from None


class DesignReport(Report):
    """The result of ``design_report``.

    Its arrays have a row for each row given, and where they have columns, one for each of
    ``names``. NaN marks what is undefined, and the rows of zero weight.
    """

    title = "What the coefficients rest on"

    def __init__(self, data: Columns, focus: str | None, overturn: bool) -> None:
        self._design = Projection(data)
        self.names, self.labels, self._kept = self._design.names, data.labels, data.kept
        self._fit = None if data.y is None else Fit(self._design, data.y)
        self._summary = summarise(data, self._design, self._fit, focus, overturn)

    @property
    def leverage(self) -> Array:
        """The weight of each outcome in its own fitted value."""
        return self._by_row(self._design.leverage)

    @property
    def shares(self) -> Array:
        """Each row's share of the information about each coefficient."""
        return self._by_row(np.square(self._design.partial))

    @property
    def deleted_residuals(self) -> Array:
        """Each row's miss from the fit to the others, in standard errors (studentised)."""
        return self._by_row(self._fitted().deleted_residuals)

    @property
    def cooks_distance(self) -> Array:
        """How far deleting each row moves all the coefficients together."""
        return self._by_row(self._fitted().cooks_distance)

    @property
    def dfbetas(self) -> Array:
        """How far each coefficient falls when a row is deleted, in standard errors."""
        return self._by_row(self._fitted().dfbetas(slice(None)))

    def to_dict(self) -> dict[str, Any]:
        return deepcopy(self._summary) | {"sentence": wording.sentence(self._summary)}

    def blocks(self) -> list[str | Table]:
        return wording.blocks(self._summary)

    def _draw(self) -> "Picture":
        from lib.reports.design.plot import overview

        j = self.names.index(self._summary["focus"])
        return overview(self._summary, np.square(self._design.partial[:, j]))

    def _fitted(self) -> Fit:
        if self._fit is None:
            raise ValueError("this needs an outcome: pass y to design_report")
        return self._fit

    def _by_row(self, values: Array) -> Array:
        if self._kept.size == len(self.labels):
            return values
        rows = np.full((len(self.labels), *values.shape[1:]), np.nan)
        rows[self._kept] = values
        return rows
