"""A formula, or a fitted statsmodels result, as the plain arguments of ``design_report``."""

import ast
import builtins
import math
import warnings
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from lib.reports.cells import Column, Factor, row_labels
from lib.reports.design.columns import check_size, factor_columns, named_columns

Arguments = dict[str, Any]

ROW_BY_ROW = {"nonrobust", "hc0", "hc1", "hc2", "hc3"}  # errors that take rows as independent
CLOSE = 1e-6  # what rounding may leave of a quantity that least squares makes zero


def resolve(given: Arguments, data: Any) -> Arguments:
    """The arguments as columns, whatever form the model came in."""
    x = given["x"]
    if hasattr(type(x), "predict") or type(x).__module__.startswith("statsmodels"):
        return _from_result(given, data)
    named = given if data is None else _by_name(given, data)
    if not isinstance(named["x"], str):
        return named
    others = [name for role in given if role != "x" for name in _names_in(given[role])]
    return _from_formula(named, data, {*others, *":".join(others).split(":")})


def columns_in(formula: str, names: Iterable[str]) -> tuple[list[str], list[str]]:
    """The columns that a formula uses as variables, and those that it absorbs.

    ``names`` are the table's columns. A name that is not among them is returned all the same.

    >>> columns_in("np.log(y) ~ . | firm + region:year", ["y", "x", "firm", "region", "year"])
    (['x', 'y'], ['firm', 'region', 'year'])
    """
    outcome, terms, absorbed = _parse(formula, names := list(names))
    used = {name for term in (*outcome, *terms) for name in _columns(term, names)}
    return sorted(used), sorted({name for parts in absorbed for name in parts})


def _parse(formula: str, names: list[str]) -> tuple[list[Any], list[Any], list[list[str]]]:
    """The terms before the ~ and after it, as written, and the columns of each absorbed factor."""
    from formulaic import Formula, SimpleFormula
    from formulaic.errors import FormulaicError

    def sides(available: list[str]) -> tuple[Any, ...]:
        context = {"__formulaic_variables_available__": available}  # what a dot stands for
        parsed = Formula(formula, _context=context, _ordering="none")
        if isinstance(parsed, SimpleFormula):
            return [], parsed
        right = parsed.rhs if "rhs" in parsed else parsed.root
        return getattr(parsed, "lhs", []), *(right if isinstance(right, tuple) else [right])

    try:
        outcome, _, *after = sides(names)
        factors = [term for part in after for term in part if str(term) != "1"]
        if isinstance(outcome, tuple) or len(after) > 1 or (after and not factors):
            raise ValueError("a formula takes one bar, and factors after it: y ~ x | unit + year")
        absorbed = [_columns(term, names) for term in factors]
        for term, parts in zip(factors, absorbed, strict=True):
            for each in term.factors:
                if not any(each.expr == name or _in_c(each, name) for name in parts):
                    raise ValueError(f"only names of columns can follow the bar, not {each.expr}")
        taken = {name for term in (*outcome, *factors) for name in _columns(term, names)}
        return list(outcome), list(sides([n for n in names if n not in taken])[1]), absorbed
    except (FormulaicError, SyntaxError) as error:
        raise ValueError(
            f"the formula cannot be read: {str(error).splitlines()[0].rstrip('.')}. "
            "A name with spaces or signs goes in backticks, as in y ~ `Spend (£)`"
        ) from None


def _columns(term: Any, names: list[str]) -> list[str]:
    """The columns in a term.

    Formulaic's own list lacks the columns inside poly() and its like, so read the Python instead.
    """
    from formulaic.transforms import TRANSFORMS
    from formulaic.utils.code import sanitize_variable_names

    found = []
    for factor in term.factors:
        if factor.eval_method.value == "lookup":
            found.append(factor.expr)
        if factor.eval_method.value != "python":
            continue
        aliases: dict[str, str] = {}
        tree = ast.parse(sanitize_variable_names(factor.expr, {}, aliases).strip(), mode="eval")
        called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Q":
                found += [each.value for each in node.args if isinstance(each, ast.Constant)]
            elif isinstance(node, ast.Name) and node not in called:
                name = aliases.get(node.id, node.id)
                if name in names or not (name in TRANSFORMS or hasattr(builtins, name)):
                    found.append(name)
    return list(dict.fromkeys(map(str, found)))


def _from_formula(given: Arguments, data: Any, taken: set[str]) -> Arguments:
    """``taken`` are the columns that other arguments name, which a dot leaves out."""
    import pandas as pd
    from formulaic import Formula
    from formulaic.errors import FormulaicError

    if data is None or given["y"] is not None:
        raise ValueError("a formula needs data=, a table of its columns, and takes no y")
    table = named_columns(data)
    names = list(table)
    outcome, terms, absorbed = _parse(given["x"], [name for name in names if name not in taken])
    used = {name: _column(table, name) for t in (*outcome, *terms) for name in _columns(t, names)}
    check_size(n := len(next(iter(table.values()))), len(terms) - 1)
    labels = row_labels(given["labels"], used.values(), n)
    frame = pd.DataFrame(_typed(used, terms, labels, n), index=range(n), copy=False)
    try:
        with warnings.catch_warnings(action="ignore"):  # a value that is not finite is named later
            y, x = (
                Formula(side).get_model_matrix(frame, context={}, na_action="ignore")
                for side in (outcome, terms)
            )
    except FormulaicError as error:
        raise ValueError(f"the formula cannot be used: {str(error).splitlines()[0]}") from None
    if outcome and y.shape[1] != 1:
        raise ValueError("a formula needs one column of numbers before the ~")
    factors = {":".join(parts): _factor(table, parts, labels) for parts in absorbed}
    factors |= factor_columns(given["absorb"], n, "absorb")
    columns = {name: x[name].to_numpy() for name in x.columns}
    if columns.pop("Intercept", None) is None and not factors:
        columns = _with_baseline(columns)
    return given | {
        "x": columns,
        "y": y.to_numpy()[:, 0] if outcome else None,
        "labels": labels,
        "absorb": factors,
        "source": used,
        "first_term": _first(terms),
    }


def _typed(columns: dict[str, Any], terms: list[Any], labels: Any, n: int) -> dict[str, Any]:
    """The columns as formulaic should see them. Too wide a term is refused before it is made."""
    import pandas as pd

    names, frame, widths = list(columns), dict[str, Any](), {}
    factors = [each for term in terms for each in term.factors]
    for name, values in columns.items():
        column = Column(values, f"column {name!r}", n, labels)
        in_c = any(_in_c(factor, name) for factor in factors)
        words = not isinstance(column.cells[0], Real | np.bool_) if n else False
        frame[name] = read = column.complete_covariate(as_factor=in_c and words)
        if column.cells.dtype == bool or _is_logical(read):  # so that ~, & and | work
            frame[name] = column.flags()
        elif isinstance(read, Factor):
            frame[name] = pd.Categorical.from_codes(read.codes, read.levels)
            widths[name] = len(read.levels) - 1
        elif in_c:
            frame[name] = read if (read % 1).any() else read.astype(int)  # 1990, not 1990.0
            widths[name] = np.unique(read).size - 1
    for term in terms:
        used = [c for c in _columns(term, names) if isinstance(frame[c], pd.Categorical)]
        used += [c for c in widths if any(_in_c(factor, c) for factor in term.factors)]
        width = math.prod(widths[name] for name in set(used))
        check_size(n, width, f" (the categories in the term {term})")
    return frame


def _is_logical(column: Any) -> bool:
    """Whether a column is true and false in words, as a file has them."""
    return isinstance(column, Factor) and [*map(str.lower, column.levels)] == ["false", "true"]


def _in_c(factor: Any, name: str) -> bool:
    """Whether a factor takes this column as categories as it stands, unlike x in C(x > 0)."""
    return bool(factor.expr.replace("`", "").startswith((f"C({name})", f"C({name},")))


def _first(terms: list[Any]) -> str | None:
    return next((":".join(f.expr for f in t.factors) for t in terms if str(t) != "1"), None)


def _with_baseline(columns: dict[str, Any]) -> dict[str, Any]:
    """With no intercept, some dummies must add up to one. The first becomes their baseline."""
    dummies = [name for name, x in columns.items() if np.isin(x, (0, 1)).all()]
    if dummies:
        matrix = np.column_stack([columns[name] for name in dummies]).astype(float)
        parts = np.linalg.lstsq(matrix, np.ones(len(matrix)))[0]
        if np.abs(matrix @ parts - 1).max() < CLOSE:
            first, *others = (name for name, p in zip(dummies, parts, strict=True) if p > CLOSE)
            return {
                name.replace("[", "[T.") if name in others else name: x
                for name, x in columns.items()
                if name != first
            }
    raise ValueError("the model has no intercept, and one is always fitted here: put it back")


def _from_result(given: Arguments, data: Any) -> Arguments:
    result = given["x"]
    model: Any = getattr(result, "model", result)
    _check_result(result, model, given)
    rows = model.data.row_labels
    frame = _on_rows(getattr(model.data, "frame", None), rows)
    if data is not None or frame is not None:
        given = _by_name(given, frame if data is None else _on_rows(data, rows))
    given = {role: _on_rows(value, rows) for role, value in given.items()}
    if given["cluster"] is None and result.cov_type.lower() == "cluster":
        given["cluster"] = np.asarray(result.cov_kwds["groups"])
    named = zip(model.exog_names, model.exog.T, strict=True)
    columns = {name: x for name, x in named if np.ptp(x) > 0}
    constant = (model.exog[0] != 0) & (np.ptp(model.exog, axis=0) == 0)
    try:
        first = _first(_parse(model.formula, [])[1])
    except (AttributeError, ValueError):  # it had no formula, or one that only patsy can read
        first = None
    return given | {
        "x": columns if constant.any() else _with_baseline(columns),
        "y": model.data.orig_endog,  # with its index, which the other columns must share
        "weights": model.weights if type(model).__name__ == "WLS" else None,
        "labels": rows if given["labels"] is None else given["labels"],
        "source": frame if hasattr(frame, "loc") and len(frame) == len(model.endog) else None,
        "first_term": first,
    }


def _check_result(result: Any, model: Any, given: Arguments) -> None:
    """Refuse a fit that the report would not reproduce."""
    if (kind := type(model).__name__) not in ("OLS", "WLS") or model is result:
        raise ValueError(f"a {kind} model is not supported: give a fitted statsmodels OLS or WLS")
    if model.exog is None:
        raise ValueError("remove_data() has taken this fit's rows, which are needed: fit it again")
    if given["y"] is not None or given["weights"] is not None:
        raise ValueError("a fitted model has its own outcome and weights, so give neither")
    slopes = (model.wendog - model.wexog @ np.asarray(result.params)) @ model.wexog
    allowed = CLOSE * np.linalg.norm(model.wendog) * np.linalg.norm(model.wexog, axis=0)
    if not hasattr(result, "cov_type") or (np.abs(slopes) > allowed).any():
        raise ValueError("a regularised fit is not least squares, so it cannot be checked here")
    if given["cluster"] is None and result.cov_type.lower() not in {"cluster", *ROW_BY_ROW}:
        raise ValueError(
            f"this fit has {result.cov_type} errors, which the report cannot reproduce: give "
            "cluster= for clustered ones, or cluster=False if the rows are independent"
        )


def _on_rows(table: Any, rows: Any) -> Any:
    """A fit drops the rows with missing values, so drop them from the other arguments too."""
    if isinstance(table, list) and table and hasattr(table[0], "loc"):
        return [_on_rows(each, rows) for each in table]
    longer = rows is not None and hasattr(table, "loc") and len(table) > len(rows)
    return table.loc[table.index.isin(rows)] if longer else table


def _names_in(value: Any) -> list[str]:
    """An argument as a list of names; empty if it is something else."""
    names = [value] if isinstance(value, str) else value
    listed = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    return list(names) if listed else []


def _by_name(given: Arguments, data: Any) -> Arguments:
    """The arguments, with column names replaced by those columns of ``data``."""
    table, found = named_columns(data), dict(given)
    n = len(next(iter(table.values()), ()))
    for role, value in given.items():
        names = _names_in(value)
        a_label_each = len(names) == n and not set(names) <= set(table)
        if not names or a_label_each or (role == "x" and isinstance(value, str) and "~" in value):
            continue
        if role == "x":
            found[role] = {name: _column(table, name) for name in names}
        elif role in ("absorb", "cluster"):
            parts = {name: [name] if name in table else name.split(":") for name in names}
            found[role] = {name: _factor(table, each) for name, each in parts.items()}
        elif isinstance(value, str):
            found[role] = _column(table, value)
    return found


def _factor(table: dict[str, Any], parts: list[str], labels: Any = None) -> Any:
    """One column as it is, or a level for each combination of several."""
    if len(parts) == 1:
        return _column(table, parts[0])
    columns = (Column(_column(table, name), f"column {name!r}", None, labels) for name in parts)
    factors: list[Any] = [column.complete_covariate(as_factor=True) for column in columns]
    cells = np.ravel_multi_index([f.codes for f in factors], [len(f.levels) for f in factors])
    _, rows, codes = np.unique(cells, return_index=True, return_inverse=True)
    return Factor([":".join(f.levels[f.codes[row]] for f in factors) for row in rows], codes)


def _column(table: dict[str, Any], name: str) -> Any:
    if name not in table:
        raise ValueError(f"data has no column named {name!r}: it has {', '.join(list(table)[:15])}")
    return table[name]
