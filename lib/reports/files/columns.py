"""What the cells of a file's column mean: numbers as people write them, categories or labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from pyarrow import compute

from lib.montecarlo import Array
from lib.reports.cells import Column, Factor, factor_of
from lib.reports.files.sheets import SAMPLE, as_numpy, matches, take
from lib.reports.files.table import Table, find, letters
from lib.reports.spelling import MISSING, amount, is_quantity, key, marks, quoted, tidy

CODES = -99, -999, -9999, -99999, 999, 9999, 99999  # that people type for a missing value
FAR = 5  # times the size of every other value, from which such a number looks like a code
DOUBTFUL = "NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "?", ".", '"', "〃", "ditto"  # as categories
ASK = "which may not be a real value: mend it, list it with --missing, or give --missing none"


class FileColumn(Column):
    """A column of a table. Only the rows still in use can raise an error."""

    cells: Any
    blank = 0  # in a file's column of yes and no

    def __init__(self, table: Table, name: str, given: dict[str, Any]) -> None:
        self.table, self.place, self.name = table, find(name, table.names), f"column {quoted(name)}"
        self.cells = table.sheet.cells(self.place, table.rows)
        self.missing, self.mark = given.get("missing", ()), given.get("decimal")
        self.as_typed = self.place in [find(n, table.names) for n in given.get("categories", ())]

    def where(self, row: int) -> str:
        return f"in cell {letters(self.place)}{self.table.rows[row] + 1}"

    def refuse(self, rows: Any, problem: str) -> None:
        super().refuse(rows & self.table.used, problem)

    def _decimal_mark(self) -> tuple[str, str]:
        """The mark that the column shows, or else the other columns; and the marks in doubt."""
        sheet, own = self.table.sheet, list(map(tidy, self.cells[: 10 * SAMPLE].to_pylist()))
        others = (cell for row in self.table.rows[:SAMPLE] for cell in sheet.texts(row))
        usual = {"."} if sheet.separator != ";" and "." in "".join(own) else set()
        if len(found := (sure := _marks_shown(own)) or _marks_shown(others) or usual) != 1:
            return ".", ".,"
        if sheet.separator == ",":  # here, as in a workbook, 1.234 is unlikely to be 1234
            return min(found), "." * ("," in found)
        hundreds = any(re.fullmatch(r"-?\d{3}", cell) for cell in own)  # by 875, 1.050 may be 1050
        return min(found), min(found) * (hundreds and not sure)

    @cached_property
    def amounts(self) -> tuple[Array, Any]:
        """Each cell's number, and its sign: a % or currency, ? for a word, or ! for a doubt."""
        mark, doubt = (self.mark, "") if self.mark else self._decimal_mark()
        with suppress(ValueError):  # most columns need none of what follows
            if mark == "." and not (doubt or self.missing):
                return as_numpy(self.cells, "float64"), np.zeros(len(self.cells), "U1")
        cells = compute.utf8_trim_whitespace(self.cells)
        plain = matches(cells, rf"^-?\d+([{mark}]\d+)?([eE][-+]?\d+)?$|^[iI]nf$")
        digits = take(cells, np.flatnonzero(plain))
        digits = digits if mark == "." else compute.replace_substring(digits, mark, ".")
        words, codes = _distinct(take(cells, np.flatnonzero(~plain)))
        blank = MISSING | set(map(str.lower, self.missing))
        found = [
            amount(w, mark) or (np.nan, "" if w.lower() in blank else "!" if marks(w) else "?")
            for w in words
        ]
        x, signs = np.empty(plain.size), np.zeros(plain.size, "U1")
        x[plain] = as_numpy(digits, "float64")
        x[~plain], signs[~plain] = (np.array([f[k] for f in found])[codes] for k in (0, 1))
        x[np.isin(x, [code[0] for word in self.missing if (code := amount(word, mark))])] = np.nan
        if doubt:
            signs[matches(cells, rf"^\D*[1-9]\d?\d?[{doubt}]\d{{3}}\D*$")] = "!"
        return x, signs

    def numbers(self, *, infinite: bool = True, advice: str = "--missing") -> Array:
        """An infinite value is left for the report to judge."""
        x, signs = self.amounts
        self.refuse(signs == "!", "whose mark may be for decimals or thousands: give --decimal")
        self.refuse(signs == "?", f"which is not a number: mend it, or use --skip-rows or {advice}")
        for usual in signs[(signs != "") & self.table.used][:1]:  # $5 by 6 is safe, and 5% is not
            other = (signs != usual) & ~np.isnan(x) & ((signs != "") | (usual == "%"))
            self.refuse(other, f"but other cells are in {usual}")
        coded = np.isin(x, CODES) & ("none" not in self.missing)
        if coded.any() and (real := x[~coded & ~np.isnan(x) & self.table.used]).size:
            far = (abs(x) > FAR * abs(real).max()) | ((x < 0) & (real.min() >= 0))
            self.refuse(coded & far, ASK)
        return x

    def covariate(self) -> Array | Factor:
        """Numbers, if any cell is a number or a date."""
        used = np.flatnonzero(self.table.used)
        words = np.isnan(self.amounts[0][used]).all() and _distinct(take(self.cells, used))[0]
        if self.as_typed or (words and not any(map(is_quantity, words))):
            return self.factor()
        return self.numbers(advice="--missing; for categories, use --categories")

    def factor(self) -> Factor:
        """Unless taken as typed, north and NORTH are North. Aa and aa, or a and A, stay apart."""
        words, codes = _distinct(self.cells)
        words = ["" if word in self.missing else word for word in words]
        if not self.as_typed and "none" not in self.missing:
            self.refuse(np.isin(words, DOUBTFUL)[codes], ASK)
        uses = Counter(map(key, set(words)))
        alike = [word for word in words if uses[key(word)] > 1 and not self.as_typed]
        if alike and all(map(_is_ordinary, alike)):
            usual = {key(words[k]): words[k] for k in np.bincount(codes).argsort()}
            words = [usual[key(word)] for word in words]
            note = f"Letter case and a final stop are ignored in {self.name}; see --categories."
            self.table.notes.append(note)
        return factor_of(words, codes)


class Labels(Sequence[str]):
    """A column as typed. A label that is blank or shared gains the number of its row."""

    def __init__(self, table: Table, name: str) -> None:
        self.rows = table.rows[table.used]
        self.cells = table.sheet.cells(find(name, table.names), self.rows)

    def __len__(self) -> int:
        return self.rows.size

    def take(self, rows: Any) -> list[str]:
        """Several labels, for one pass over the column."""
        rows = np.asarray(rows, np.intp)
        wanted = take(self.cells, rows).combine_chunks()
        uses = Counter(self.cells.filter(compute.is_in(self.cells, wanted)).to_pylist())
        return [
            tidy(text if text.strip() and uses[text] == 1 else f"{text or 'unlabelled'} (row {n})")
            for text, n in zip(wanted.to_pylist(), (self.rows[rows] + 1).tolist(), strict=True)
        ]

    def __getitem__(self, row: Any) -> Any:
        return self.take([range(len(self))[row]])[0]


def _marks_shown(cells: Iterable[str]) -> set[str]:
    return {found[0] for found in map(marks, cells) if len(found) == 1}


def _is_ordinary(word: str) -> bool:
    """Whether its capitals are those of a word, and not of a code or a genotype."""
    styles = word.lower(), word.upper(), word.title(), word.capitalize()
    return word in styles and len(set(filter(str.isalpha, styles[0]))) > 1


def _distinct(cells: Any) -> tuple[list[str], Any]:
    """The different cells, and each row's place among them."""
    encoded = cells.combine_chunks().dictionary_encode()
    return list(map(tidy, encoded.dictionary.to_pylist())), np.from_dlpack(encoded.indices)
