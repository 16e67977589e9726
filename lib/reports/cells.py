"""A column given to a function, taken as it is: numbers as numbers, and labels as spelt."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lib.reports.spelling import is_quantity, quoted, text_of

Label = int | str
Codes = NDArray[np.intp]

TRUTH = {"true": 1, "t": 1, "yes": 1, "y": 1, "1": 1, "false": 0, "f": 0, "no": 0, "n": 0, "0": 0}


@dataclass(frozen=True)
class Factor:
    """Categories in order, and each row's place among them: −1 where it is missing."""

    levels: list[str]
    codes: Codes

    def __len__(self) -> int:
        return self.codes.size

    def __getitem__(self, rows: Any) -> "Factor":
        """The factor on some rows, without the levels that they leave empty."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.levels)) > 0
        return Factor([self.levels[k] for k in np.flatnonzero(used)], (used.cumsum() - 1)[codes])


class Column:
    """A list, a Factor, or a NumPy, pandas, polars or Arrow column. Errors call it by ``name``."""

    blank = -1  # is neither true nor false

    def __init__(self, values: Any, name: str, size: int | None = None, labels: Any = None) -> None:
        self.values, self.name, self.labels = values, name, labels
        values = values.codes if isinstance(values, Factor) else values
        values = values.tolist() if np.ma.is_masked(values) else values
        cells = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if cells.shape not in ((rows := cells.size if size is None else size,), (rows, 1)):
            each = "" if size is None else f" with one entry for each of {size:,} rows"
            raise ValueError(f"{name} must be one column{each}, not of shape {cells.shape}")
        self.cells = cells.reshape(-1)

    def where(self, row: int) -> str:
        return f"at position {row}" if self.labels is None else f"in row {self.labels[row]}"

    def error(self, row: int, problem: str) -> ValueError:
        cell = quoted(text) if (text := text_of(self.cells[row])) else "a missing value"
        return ValueError(f"{self.name} has {cell} {self.where(row)}, {problem}")

    def refuse(self, rows: NDArray[np.bool_], problem: str) -> None:
        if rows.any():
            raise self.error(int(rows.argmax()), problem)

    def numbers(self, *, infinite: bool = False) -> NDArray[Any]:
        """Floats, NaN where there is none. Single precision stays, since it shows the rounding."""
        x = self.cells
        if x.dtype.kind not in "biuf":
            x = np.array([self._number(row, cell) for row, cell in enumerate(x)])
        x = np.ascontiguousarray(x, dtype=np.float32 if x.dtype == np.float32 else float)
        self.refuse(np.isinf(x) & (not infinite), "an infinite value, which is not a number")
        return x

    def _number(self, row: int, cell: Any) -> float:
        try:
            return float(cell if type(cell) in (float, bool, np.bool_) else text_of(cell) or "nan")
        except ValueError:
            raise self.error(row, "which is not a number") from None

    def complete(self, *, infinite: bool = False) -> NDArray[Any]:
        """Numbers, with none missing."""
        self.refuse(absent(x := self.numbers(infinite=infinite)), "so drop the row or fill it in")
        return x

    def factor(self) -> Factor:
        """The cells as categories, in their declared order if they have one."""
        if isinstance(self.values, Factor):
            return self.values
        declared: Any = getattr(getattr(self.values, "dtype", None), "categories", None)
        order = list(map(text_of, declared)) if hasattr(declared, "to_list") else []
        if self.cells.dtype.kind in "biuf":
            distinct, codes = np.unique(self.cells, return_inverse=True)
            return factor_of(words := list(map(text_of, distinct)), codes, order + words)
        places: dict[str, int] = {}
        codes = np.array([places.setdefault(text_of(c), len(places)) for c in self.cells], int)
        return factor_of(list(places), codes, order)

    def flags(self) -> NDArray[np.bool_]:
        """True or false in every row: booleans, 1 and 0, or yes and no."""
        factor = self.factor()
        x = np.array([*(TRUTH.get(w.lower(), -1) for w in factor.levels), self.blank])[factor.codes]
        self.refuse(x < 0, "but must be a mask of true and false")
        return x > 0

    def covariate(self) -> NDArray[Any] | Factor:
        """Categories if the column is declared so or holds only words, and otherwise numbers."""
        kind = str(getattr(self.values, "dtype", getattr(self.values, "type", ""))).lower()
        if isinstance(self.values, Factor) or kind.startswith(("categor", "enum", "dictionary")):
            return self.factor()
        is_text = isinstance(next(filter(text_of, self.cells), None), str | bytes)
        if is_text and not any(map(is_quantity, (factor := self.factor()).levels)):
            return factor
        try:
            return self.numbers()
        except ValueError as error:
            raise ValueError(f"{error}; if it holds categories, make it categorical") from None

    def complete_covariate(self, as_factor: bool = False) -> NDArray[Any] | Factor:
        """A covariate, or categories whatever the cells are, with none missing."""
        values = self.factor() if as_factor else self.covariate()
        self.refuse(absent(values), "so drop the row or fill it in")
        return values


def absent(values: NDArray[Any] | Factor) -> NDArray[np.bool_]:
    return values.codes < 0 if isinstance(values, Factor) else np.isnan(values)


def factor_of(words: list[str], codes: Codes, order: Sequence[str] = ()) -> Factor:
    """Each row's word, where a blank is missing. Beyond ``order``, site 2 precedes site 10."""
    present = dict.fromkeys(filter(None, words))
    rest = sorted(present, key=lambda word: (re.sub(r"\d+", lambda n: n[0].zfill(20), word), word))
    levels = [word for word in dict.fromkeys([*order, *rest]) if word in present]
    places = {word: code for code, word in enumerate(levels)}
    return Factor(levels, np.array([places.get(word, -1) for word in words], int)[codes])


def labels_at(labels: Any, rows: Any) -> list[Label]:
    """These rows' labels, as whole numbers or as text. For a file, ask for many at once."""
    rows = np.asarray(rows, np.intp)
    found = labels.take(rows) if hasattr(labels, "take") else [labels[k] for k in rows.tolist()]
    return [int(label) if isinstance(label, Integral) else str(label) for label in found]


def row_labels(labels: Any, columns: Iterable[Any], n: int) -> Any:
    """The labels given; else the pandas index, which all columns must share; else positions."""
    indexes = [each.index for each in columns if hasattr(each, "iloc") and len(each) == n]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise ValueError("the columns have different indexes, so their rows may not match")
    if labels is None:
        return indexes[0] if indexes else range(n)
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise ValueError(f"labels must be a list with one label for each row, not {labels!r}")
    if not (isinstance(labels, Sequence | np.ndarray) or hasattr(labels, "get_loc")):
        labels = labels.to_pylist() if hasattr(labels, "to_pylist") else list(labels)
    if len(labels) != n:
        raise ValueError(f"labels needs one label for each of the {n:,} rows, not {len(labels):,}")
    return labels
