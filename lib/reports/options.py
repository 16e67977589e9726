"""Every option of the two reports, declared once for the command and the forms."""

import re
from collections.abc import Callable
from typing import Any

from lib.reports.spelling import amount, marks, quoted

# By name: what it takes, its label in a form, and its help. N is a column or one number.
Options = dict[str, tuple[str, str, str]]
SELECTION: Options = {
    "reading": ("COL", "First readings", "the first readings"),
    "error_sd": ("N", "Error s.d.", "the s.d. of a reading's error"),
    "trials": ("N", "or Counts out of", "readings are counts out of this many"),
    "exposure": ("N", "or Counts over", "readings are counts over this much exposure"),
    "retest": ("COL", "Retests", "second readings, blank where there is none"),
    "error_df": ("N", "D.f. of the error s.d.", "the degrees of freedom behind the error s.d."),
    "top": ("F", "Select the top", "a fraction, or a percentage with its sign"),
    "bottom": ("F", "or The bottom", "the same, for the lowest readings"),
    "above": ("X", "or At and above", "a cut-off for the readings"),
    "below": ("X", "or At and below", "a cut-off for the readings"),
    "group": ("COL", "or Those marked in", "the rows marked yes, true or 1"),
    "benchmark": ("X", "Benchmark", "what a lead is measured from, if not the mean"),
    "covariates": ("COL...", "Covariates", "what is known before the readings"),
    "follow_up": ("COL", "Follow-up readings", "later readings of the group"),
}
DESIGN: Options = {
    "x": ("COL...", "Covariates", "the covariates"),
    "y": ("COL", "Outcome", "the outcome, if there is one yet"),
    "formula": ("TEXT", "or Formula", "a whole model, as in y ~ x | unit + year"),
    "absorb": ("TERM...", "Absorb", "factors to fit and not report; a:b crosses two"),
    "weights": ("COL", "Weights", "weights for least squares"),
    "cluster": ("COL...", "Cluster by", "one or two columns, whose groups of rows may be alike"),
    "independent": ("", "or Rows are independent", "assert that rows are independent"),
    "focus": ("TEXT", "Coefficient in focus", "what the sentence and plot are about"),
    "no_overturn": ("", "Skip the search for rows", "skip the search for rows that overturn it"),
}
FILE: Options = {
    "label": ("COL", "Labels", "names for the rows"),
    "categories": ("COL...", "Take as categories", "covariates that are categories, as typed"),
    "sheet": ("NAME", "Sheet", "which sheet, if more than one would do"),
    "header": ("ROW", "Names are in", "the row of names; 0 to name columns A, B and so on"),
    "decimal": ("MARK", "Decimal mark", "point or comma"),
    "encoding": ("TEXT", "Encoding", "the text's encoding, if the names look wrong"),
    "missing": ("TEXT...", "Missing values", 'codes such as -999 "no data", or the word none'),
    "keep_rows": ("ROW...", "Keep rows", "numbers of rows that are data, whatever they look like"),
    "skip_rows": ("ROW...", "Skip rows", "numbers of rows to leave out"),
}
MARKS = {"point": ".", "comma": ","}
NEEDED = "reading", "error_sd trials exposure retest", "top bottom above below group", "x formula"
RIVALS = "error_sd trials exposure", *NEEDED[2:], "y formula", "cluster independent"
ONE_ROLE = "y", "reading", "retest", "follow_up"  # like a covariate, each needs a column of its own


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def checked(options: Options, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings that were given, with typed numbers as floats and several values as a list."""
    given = {name: v for name, v in settings.items() if v or (v == 0 and v is not False)}
    for names in map(str.split, NEEDED):
        if names[0] in options and not given.keys() & names:
            raise ValueError(f"give {' or '.join(map(flag, names))}")
    for names in map(str.split, RIVALS):
        if len(both := [flag(name) for name in names if name in given]) > 1:
            raise ValueError(f"give {both[0]} or {both[1]}, not both")
    given = {name: _value(name, (options | FILE)[name][0], value) for name, value in given.items()}
    columns = [*given.get("x", ()), *given.get("covariates", ()), *map(given.get, ONE_ROLE)]
    if twice := [name for name in columns if isinstance(name, str) and columns.count(name) > 1]:
        raise ValueError(f"{quoted(twice[0])} is named twice: use it in one role")
    return given


def _value(name: str, kind: str, value: Any) -> Any:
    if kind.endswith("..."):
        return [_value(name, kind[:-3], v) for v in ([value] if isinstance(value, str) else value)]
    text = str(value).strip()
    if kind == "MARK":
        if text not in MARKS:
            raise ValueError(f"{flag(name)} must be point or comma, not {quoted(text)}")
        return MARKS[text]
    if kind not in ("N", "X", "F", "ROW") or (kind == "N" and not marks(text)):
        return value
    numbers = [found[0] for mark in ".," if (found := amount(text, mark))]
    if kind == "F" and not (numbers and 0 < numbers[0] <= 1):
        raise ValueError(f"{flag(name)} must be a fraction such as 0.05 or 5%, not {quoted(text)}")
    if not numbers or ("," in text and len(numbers) > 1) or (kind == "ROW" and numbers[0] % 1):
        raise ValueError(f"{flag(name)} must be a plain number, not {quoted(text)}")
    return int(numbers[0]) if kind == "ROW" else numbers[0]


def reworded(message: str, spell: Callable[[str], str]) -> str:
    """A message in which each option, and each argument that is not a plain word, is respelt."""
    names = "|".join([*map(flag, SELECTION | DESIGN | FILE), "error_sd|error_df|follow_up"])
    pattern = rf"(?<![\w'-])({names})(?![\w'-])"
    return re.sub(pattern, lambda found: spell(found[0].lstrip("-").replace("-", "_")), message)
