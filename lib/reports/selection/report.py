"""How much of a selected group's lead is real: the report for a reader's own data."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from lib.reports import cells
from lib.reports.layout import Report, Table
from lib.reports.selection import groups, inputs, wording
from lib.reports.selection.results import Results
from lib.reports.selection.study import Study

if TYPE_CHECKING:
    from lib.reports.plotting import Picture


class SelectionReport(Results, Report):
    """The result of :func:`selection_report`."""

    title = "How much of the lead is real"

    def to_dict(self) -> dict[str, Any]:
        summary = self.summary()
        return summary | {"sentence": wording.sentence(summary), "units": self.units(self.ranked)}

    def blocks(self) -> list[str | Table]:
        return wording.blocks(self)

    def _draw(self) -> "Picture":
        from lib.reports.selection.plot import caterpillar

        return caterpillar(self)


def selection_report(
    readings: Any,
    *,
    error_sd: Any = None,
    error_df: Any = None,
    retest: Any = None,
    trials: Any = None,
    exposure: Any = None,
    top: float | None = None,
    bottom: float | None = None,
    above: float | None = None,
    below: float | None = None,
    group: Any = None,
    follow_up: Any = None,
    labels: Any = None,
    benchmark: float | None = None,
    covariates: Any = None,
) -> SelectionReport:
    """Estimate the true scores of a group that was selected for its readings, and of every unit.

    Parameters
    ----------
    readings
        Everyone's first reading. Any column may be a list, or NumPy's, pandas', polars' or Arrow's.
    error_sd, trials, exposure
        Give one, or ``retest``. The error's s.d. or, if the readings are binomial or Poisson
        counts, what they are out of. Results for counts are rates.
    error_df
        The degrees of freedom behind ``error_sd``, if it is an estimate.
    retest
        Second readings, NaN where there is none, from which the error is learnt.
    top, bottom, above, below, group
        Give one. A fraction, where 1 is everyone; a cut-off, itself included; or a mask chosen
        without later readings.
    follow_up
        Later readings of the group, say after a treatment. They are never used in the fit.
    labels
        Names for the units. By default a pandas index, or else positions from 0.
    benchmark
        The value from which a lead is measured. By default, the mean of the readings.
    covariates
        A table or a dict of columns, known before the readings, that true scores may follow.

    Examples
    --------
    >>> from scipy.special import ndtri
    >>> readings = 100 + 15 * ndtri((np.arange(1000) + 0.5) / 1000)
    >>> report = selection_report(readings, error_sd=9, top=0.01)
    >>> report.selected, round(report.reading), round(report.rule_expected)
    (10, 140, 125)
    >>> report.interval[0] < 125 < report.interval[1], report.gap_exceeds_noise
    (True, False)
    """
    n, named = inputs.count(readings), inputs.named(covariates)
    how, depth = inputs.one_of(top=top, bottom=bottom, above=above, below=below, group=group)
    sources = [each for each in (error_sd, trials, exposure) if each is not None]
    if len(sources) > 1 or not (sources or retest is not None):
        raise ValueError(
            "give exactly one of error_sd, trials and exposure, unless you give retest"
        )
    if error_df is not None and error_sd is None:
        raise ValueError("error_df is the degrees of freedom behind error_sd, so it needs error_sd")
    aligned = [readings, *sources, error_df, retest, group, follow_up, *named.values()]
    names = cells.row_labels(labels, aligned, n)
    read = inputs.Columns(n, None if isinstance(names, range) else names)
    x = read.column(readings, "readings").complete().astype(float)
    second, later = read.later(retest, "retest"), read.later(follow_up, "follow_up")
    size, binomial = None, trials is not None
    if binomial or exposure is not None:
        size = read.sizes(sources[0], "trials" if binomial else "exposure")
        counts = {"readings": x, "retest": second, "follow_up": later}
        x, second, later = (read.rates(v, name, size, binomial) for name, v in counts.items())
    if x.min() == x.max():
        raise ValueError(f"all {n:,} readings are the same ({x[0]:g}), so none has a lead")
    selection = groups.select(x, how, depth)
    if follow_up is not None and np.isnan(later[selection.chosen]).all():
        raise ValueError("follow_up has no reading for any unit in the group")
    if retest is not None:
        inputs.check_retests(x, second, sized=bool(sources))
    mark = x.mean() if benchmark is None else cells.Column([benchmark], "benchmark").complete()[0]
    if binomial and not 0 <= mark <= 1:
        raise ValueError(f"benchmark must be a rate between 0 and 1, like the results, not {mark}")

    if size is not None:
        study = Study.of_counts(x, second, size, binomial, read.covariates(named))
    else:
        sd = None if error_sd is None else read.error_sds(error_sd, x, error_df is not None)
        df = None if error_df is None else read.sizes(error_df, "error_df", infinite=True)
        study = Study.of_measurements(x, second, sd, df, read.covariates(named))
    if not study.posterior.best.converged:
        warnings.warn(wording.UNCONVERGED, RuntimeWarning, stacklevel=2)
    return SelectionReport(x, names, selection, study, float(mark), later)
