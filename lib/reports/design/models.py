"""A formula, or a fitted statsmodels result, as the plain arguments of ``design_report``."""

import ast
import math
import re
import warnings
from typing import Any

import numpy as np

from lib.reports.cells import Column, Factor, row_labels
from lib.reports.design.columns import check_size, named_columns

Arguments = dict[str, Any]

RESERVED = {"np", "contr", "Treatment", "Sum", "Helmert", "Poly", "Diff"}  # names, but not columns
IN_C = r"C\((?:`([^`]+)`|(\w+))[,)]"  # a column taken as categories, as in C(year)


def parse(formula: str) -> tuple[Any, list[str], list[str]]:
    """The formula before any bar; the columns that it uses; and the factors after the bar."""
    from formulaic import Formula
    from formulaic.errors import FormulaicError

    model, *after = re.split(r"\|(?![^(]*\))", formula)
    absorbed = [name.strip(" `") for part in after for name in part.split("+")]
    if len(after) > 1 or not all(absorbed):
        raise ValueError("a formula takes one bar, and column names after it: y ~ x | unit + year")
    try:
        parsed = Formula(model)
        used = {name for term in _terms(parsed) for each in term.factors for name in _names(each)}
        return parsed, sorted(used), absorbed
    except (FormulaicError, SyntaxError) as error:
        raise ValueError(f"the formula cannot be read: {str(error).splitlines()[0]}") from None


def _terms(formula: Any) -> list[Any]:
    return [*formula.lhs, *formula.rhs] if hasattr(formula, "rhs") else list(formula)


def _names(factor: Any) -> set[str]:
    """The columns in one factor. Formulaic's own list lacks those inside poly() and its like."""
    if factor.eval_method.value != "python":
        return set(map(str, factor.required_variables))
    quoted = r"`([^`]*)`|\bQ\(['\"](.*?)['\"]\)"
    nodes = list(ast.walk(ast.parse(re.sub(quoted, "np", factor.expr))))
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    bare = {node.id for node in nodes if isinstance(node, ast.Name) and node not in called}
    return bare - RESERVED | set(map("".join, re.findall(quoted, factor.expr)))


def from_formula(given: Arguments, data: Any) -> Arguments:
    import pandas as pd
    from formulaic import ModelMatrix
    from formulaic.errors import FormulaicError

    if data is None or given["y"] is not None:
        raise ValueError("a formula needs data=, a table of its columns, and takes no y")
    (formula, used, absorbed), table = parse(given["x"]), named_columns(data)
    columns = {name: _column(table, name) for name in used}
    n = len(next(iter(table.values())))
    check_size(n, len(formula.rhs if hasattr(formula, "rhs") else formula) - 1)
    labels, widths = row_labels(given["labels"], columns.values(), n), {}
    frame: dict[str, Any] = {}
    factors = (re.match(IN_C, each.expr) for term in _terms(formula) for each in term.factors)
    declared = {found[1] or found[2] for found in factors if found}
    for name, values in columns.items():
        frame[name] = read = Column(values, f"column {name!r}", n, labels).complete_covariate()
        if isinstance(read, Factor):
            frame[name] = pd.Categorical.from_codes(read.codes, read.levels)
            widths[name] = len(read.levels) - 1
        elif name in declared:  # whole numbers keep their type, so that a level is not 1990.0
            frame[name] = read if (read % 1).any() else read.astype(int)
            widths[name] = np.unique(read).size - 1
        check_size(n, widths.get(name, 1), f" (column {name!r} is categories)")
    for term in _terms(formula):
        names = set().union(*map(_names, term.factors))
        check_size(n, math.prod(widths.get(name, 1) for name in names), f" (in the term {term})")
    try:
        with warnings.catch_warnings(action="ignore"):  # a value that is not finite is named later
            made = formula.get_model_matrix(
                pd.DataFrame(frame, index=range(n)), context={"np": np}, na_action="ignore"
            )
    except FormulaicError as error:
        raise ValueError(f"the formula cannot be used: {str(error).splitlines()[0]}") from None
    x, y = (made, None) if isinstance(made, ModelMatrix) else (made.rhs, made.lhs)
    if "Intercept" not in x.columns:
        raise ValueError("an intercept is always fitted: take the 0 or the −1 out of the formula")
    if y is not None and y.shape[1] != 1:
        raise ValueError("a formula needs one column of numbers before the ~")
    after_bar = {name: _column(table, name) for name in absorbed}
    return given | {
        "x": {name: x[name].to_numpy() for name in x.columns if name != "Intercept"},
        "y": None if y is None else y.to_numpy()[:, 0],
        "labels": labels,
        "absorb": after_bar | ({} if given["absorb"] is None else named_columns(given["absorb"])),
    }


def from_result(given: Arguments) -> Arguments:
    result, model = given["x"], given["x"].model
    if type(model).__name__ not in ("OLS", "WLS") or not hasattr(result, "cov_type"):
        raise refusal(model)
    if given["y"] is not None or given["weights"] is not None:
        raise ValueError("a fitted model has its own outcome and weights, so give neither")
    varies = np.ptp(model.exog, axis=0) > 0
    if varies.all():
        raise ValueError("the fitted model has no intercept, and one is always fitted here")
    rows, cluster = model.data.row_labels, given["cluster"]
    if cluster is None and result.cov_type == "cluster":
        cluster = np.asarray(result.cov_kwds["groups"])
    elif rows is not None and hasattr(cluster, "loc") and len(cluster) > len(rows):
        cluster = cluster.loc[rows]  # the fit dropped rows with missing values
    return given | {
        "x": {
            n: v for n, v, used in zip(model.exog_names, model.exog.T, varies, strict=True) if used
        },
        "y": model.endog,
        "weights": model.weights if type(model).__name__ == "WLS" else None,
        "labels": rows if given["labels"] is None else given["labels"],
        "cluster": cluster,
    }


def refusal(model: Any) -> ValueError:
    return ValueError(
        f"a {type(model).__name__} model is not supported: give a fitted statsmodels OLS or WLS "
        "result, a formula, or the columns themselves"
    )


def by_name(given: Arguments, data: Any) -> Arguments:
    """The arguments, with column names replaced by those columns of ``data``."""
    table, found = named_columns(data), dict(given)
    for role, value in given.items():
        is_formula = role == "x" and isinstance(value, str) and "~" in value
        names = [value] if isinstance(value, str) else value
        if role in ("x", "absorb") and isinstance(names, list | tuple) and not is_formula:
            if all(isinstance(name, str) for name in names) and len(names) <= len(table):
                found[role] = {name: _column(table, name) for name in names}
        elif isinstance(value, str) and not is_formula:
            found[role] = (
                {value: _column(table, value)} if role == "cluster" else _column(table, value)
            )
    return found


def _column(table: dict[str, Any], name: str) -> Any:
    if name not in table:
        raise ValueError(f"data has no column named {name!r}: it has {', '.join(list(table)[:15])}")
    return table[name]
