"""From a file's sheets and the names of its columns to a report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import lib
from lib.montecarlo import Array
from lib.reports.files.rows import FileReport, Source
from lib.reports.files.sheets import MAX_BYTES, MAX_CELLS, Sheet, read_sheets
from lib.reports.spelling import amount, is_number, quoted

File = str | Path | Sequence[Sheet]

MAX_COLUMNS = 500
LAYOUT = {"label", "sheet", "header", "decimal"}
EITHER = {"error_sd", "error_df", "trials", "exposure"}  # a number, or a column
ONE_OF = ("error_sd", "retest", "trials", "exposure"), ("top", "bottom", "above", "below", "group")


def _sheets(file: File) -> Sequence[Sheet]:
    if not isinstance(file, str | Path):
        return file
    with open(file, "rb") as stream:
        return read_sheets(stream.read(MAX_BYTES + 1), str(file))


def selection_from(file: File, *, reading: str | None = None, **settings: Any) -> FileReport:
    """``selection_report`` on a file. Settings are the command's options, as they were typed."""
    if reading is None:
        raise ValueError("name a column with --reading")
    layout = {name: settings.pop(name) for name in settings.keys() & LAYOUT}
    given = {name: text for name, text in settings.items() if text is not None}
    arguments = _numbers_among(given)
    columns = {name: text for name, text in given.items() if name not in arguments}
    try:
        source = Source(_sheets(file), [reading, *columns.values()], [given.get("group")], **layout)
    except ValueError as error:
        unknown = (n for n in columns.keys() & EITHER if f"named {quoted(given[n])}:" in str(error))
        hint = "".join(
            f"{_flag(name)} must be a number in digits or a column; " for name in unknown
        )
        raise ValueError(f"{hint}{error}") from None
    source.refuse_repeats(reading, *columns.values())
    if both := {given[name] for name in arguments.keys() & EITHER} & set(source.table.names):
        raise ValueError(f"{both.pop()} is both a number and a column's name: rename the column")
    readings = source.need(reading)
    for role, name in columns.items():
        if role in EITHER:
            arguments[role] = source.need(name, _positive(source, name, role))
        else:
            arguments[role] = source[name].flags() if role == "group" else source[name].numbers()
    arguments = {role: source.kept(values) for role, values in arguments.items()}
    report = lib.selection_report(source.kept(readings), labels=source.labels(), **arguments)
    return source.account_in(report)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _numbers_among(given: dict[str, str]) -> dict[str, Any]:
    """The settings that are numbers, and not names of columns."""
    for *others, last in ONE_OF:
        if len(given.keys() & {*others, last}) != 1:
            raise ValueError(f"give just one of {', '.join(map(_flag, others))} and {_flag(last)}")
    numbers = {name: _depth(given[name]) for name in given.keys() & {"top", "bottom"}}
    for name in given.keys() & {"above", "below", *EITHER}:
        if (number := _typed_number(given[name])) is not None:
            numbers[name] = number
        elif name not in EITHER:
            raise ValueError(f"{_flag(name)} must be a number, not {quoted(given[name])}")
    return numbers


def design_from(
    file: File,
    *,
    x: Sequence[str] = (),
    y: str | None = None,
    formula: str | None = None,
    weights: str | None = None,
    categories: Sequence[str] = (),
    cluster: str | None = None,
    independent: bool = False,
    absorb: Sequence[str] = (),
    focus: str | None = None,
    **layout: Any,
) -> FileReport:
    """``design_report`` on a file. Covariates also named in ``categories`` are taken as typed."""
    from lib.reports.design.models import parse

    if formula and (x or y):
        raise ValueError("a formula names its own columns: give --formula, or --x and --y")
    x, after_bar = parse(formula)[1:] if formula else (x, [])
    if not 0 < len(x) <= MAX_COLUMNS:
        raise ValueError(f"choose from 1 to {MAX_COLUMNS} covariates with --x, not {len(x):,}")
    groups = [*absorb, *after_bar, *filter(None, [cluster])]
    source = Source(_sheets(file), [*x, y, weights], [*categories, *groups], **layout)
    source.refuse_repeats(*x, y)
    as_typed = [source[name] for name in categories]
    if stray := [c for c in as_typed if c not in [source[name] for name in (*x, *groups)]]:
        raise ValueError(f"{stray[0].name} is named as categories but is not a covariate")
    data: dict[str, Any] = {
        name: source[name].factor(as_typed=source[name] in as_typed) for name in groups
    }
    data |= {
        n: source[n].factor(as_typed=True) if source[n] in as_typed else source[n].covariate()
        for n in x
    }
    data |= {y: source[y].numbers()} if y else {}
    data |= {weights: _positive(source, weights, "weights")} if weights else {}
    for name, values in data.items():
        source.need(name, values)
    if weights:
        source.leave_out(data[weights] == 0, "a weight of zero")
    data = {name: source.kept(values) for name, values in data.items()}
    covariates = {source[name].heading: data[name] for name in x}
    _refuse_wide(covariates)
    report = lib.design_report(
        formula or covariates, y, weights=weights, labels=source.labels(), focus=focus, data=data,
        cluster=False if independent else cluster, absorb=list(absorb) or None,
    )  # fmt: skip
    return source.account_in(report)


def _positive(source: Source, name: str, role: str) -> Array:
    values = source[name].numbers(infinite=role in ("error_sd", "error_df"))
    zero_allowed = role in ("error_sd", "weights")
    if (bad := values < 0 if zero_allowed else values <= 0).any():
        rule = "not be below" if zero_allowed else "be above"
        raise source[name].error(int(np.argmax(bad)), f"but must {rule} zero")
    return values


def _refuse_wide(x: dict[str, Any]) -> None:
    """Refuse a design that is too large, before any indicator column is made."""
    widths = {name: len(v.levels) - 1 if hasattr(v, "levels") else 1 for name, v in x.items()}
    widest = max(widths, key=widths.__getitem__)
    limit = min(MAX_COLUMNS, MAX_CELLS // len(x[widest]))
    if sum(widths.values()) > limit:
        raise ValueError(
            f"the design has {sum(widths.values()):,} columns once categories are expanded, "
            f"{widths[widest]:,} of them from {quoted(widest)}: the limit for {len(x[widest]):,} "
            f"rows is {limit:,}, and --absorb can take one factor of any size"
        )


def _typed_number(text: str) -> float | None:
    """A number typed as a setting, with a decimal point or a decimal comma; None for a name."""
    text = text.strip()
    if not is_number(text):
        return None
    point, comma = amount(text, "."), amount(text, ",")
    if point and comma and "," in text:
        raise ValueError(f"{quoted(text)} can be read in two ways: write it with no comma")
    return next(filter(None, (point, comma)))[0]


def _depth(text: str) -> float:
    """The fraction selected. A bare 5 could mean five units or five in a hundred."""
    value = _typed_number(text)
    if value is None or not 0 < value < 1:
        raise ValueError(
            "the group selected must be a fraction between 0 and 1 or a percentage, "
            f"such as 0.05 or 5%, not {quoted(text)}"
        )
    return value
