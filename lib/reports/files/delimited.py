"""Delimited text as rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lib.reports.spelling import MISSING, settled_mark

_DECIMAL_COMMA = re.compile(r"\W*\d[\d.]*,\d+\W*")
LINES_SAMPLED = 1000
BLANKS = sorted({*MISSING, *map(str.upper, MISSING), "NaN"})
BLOCK = 4_000_000  # bytes that Arrow parses at once, and so the most in one row
EXACT = 2**53  # a whole number beyond this would lose digits as a float


def separator_of(text: str) -> str:
    """The separator that splits most of the first lines alike. A tie goes against the comma."""
    unquoted = re.sub(r'"[^"\n]*"', "x", text[:1_000_000])
    lines = list(islice(filter(str.strip, unquoted.split("\n")), LINES_SAMPLED))

    def agreement(separator: str) -> int:
        split = [line for line in lines if separator in line]
        if separator == "," and split != lines and all(map(_DECIMAL_COMMA.fullmatch, split)):
            return 0  # the name has no comma: this is one column with decimal commas
        if len(split) < min(len(lines) // 2, 10):
            return 0  # only a title or a note has it
        return max(Counter(line.count(separator) for line in split).values(), default=0)

    best = max("\t;,|", key=agreement)
    return " " if not agreement(best) and text.startswith('"') else best  # as R writes a table


def split(text: str, separator: str) -> list[list[str]]:
    """Every row's cells. Where a quotation mark encloses nothing, each line is a row."""
    style: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
    literal = style | {"quoting": csv.QUOTE_NONE}
    try:
        rows = list(csv.reader(io.StringIO(text), strict=True, **style))
        width = Counter(map(len, rows)).most_common(1)[0][0]
        long = (c for row in rows for c in row if "\n" in c) if len(rows) < text.count("\n") else ()
        if not any(cell.count(separator) >= max(width - 1, 1) and _is_rows(cell) for cell in long):
            return rows
    except csv.Error:
        pass
    try:
        return [
            next(csv.reader([line], **(literal if line.count('"') % 2 else style)), [])
            for line in text.split("\n")
        ]
    except csv.Error:
        raise ValueError(f"a cell has over {csv.field_size_limit():,} characters") from None


def _is_rows(cell: str) -> bool:
    """Two stray quotation marks, such as ditto marks, enclose the rows between them."""
    return cell.startswith("\n") or cell[-1] in ",;\t|" or cell[0] in ",;\t|"


def _places(data: Any, character: str) -> NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord(character))


class LargeText(Sequence[list[str]]):
    """The same rows, split only when asked for. Whole columns are left to Arrow.

    It serves only if ``is_regular``: quotation marks enclose whole cells, each on one line, and
    spaces do not pad a table that they separate.
    """

    def __init__(self, data: bytes, separator: str) -> None:
        self.data, self.separator = data, separator
        marks = f'{separator}\n"'.encode()
        skeleton = np.frombuffer(
            data.translate(None, bytes(set(range(256)) - set(marks))), np.uint8
        )
        self.is_regular = not (separator == " " and re.search(b"(?m)^ |  ", data))
        if b'"' in data:
            quotes = _places(data, '"')
            beside = np.append(np.maximum(quotes[::2] - 1, 0), quotes[1::2] + 1)
            inside = np.logical_xor.accumulate(skeleton == ord('"'))
            self.is_regular &= bool(
                np.isin(np.frombuffer(data, np.uint8)[beside], list(marks)).all()
                and ord("\n") not in skeleton[inside]  # no cell runs over a line's end
            )
            skeleton = skeleton[~inside & (skeleton != ord('"'))]
        if not self.is_regular:
            return
        self.starts = np.append(0, _places(data, "\n") + 1)
        self.lengths = np.diff(_places(skeleton, "\n"), prepend=-1)
        if b'"' in data or b" " in data:
            bare = data.translate(None, f'{separator} "'.encode())
            self.filled = np.diff(_places(bare, "\n"), prepend=-1) > 1
        else:
            self.filled = np.diff(self.starts) > self.lengths

    def __len__(self) -> int:
        return self.lengths.size

    def __getitem__(self, row: Any) -> Any:
        line = self.data[self.starts[row] : self.starts[row + 1]].decode()
        return split(line, self.separator)[0]

    def columns(
        self, rows: NDArray[np.intp], positions: list[int], as_typed: Collection[int]
    ) -> list[NDArray[Any]]:
        """Unless wanted as typed, a column of plain numbers with a sure decimal mark is numbers."""
        first = [self[row] + [""] * (max(positions) + 1) for row in rows[:LINES_SAMPLED].tolist()]
        cells = {p: [row[p].strip() for row in first] for p in positions if p not in as_typed}
        found = {p: settled_mark(column) for p, column in cells.items()}
        mark = "," if "," in found.values() and self.separator != "," else "."
        plain = re.compile(rf"-?\d+([{mark}]\d+)?([eE][-+]?\d+)?")
        numeric = {p for p in cells if all(plain.fullmatch(c) or c in BLANKS for c in cells[p])}
        try:
            columns = self._read(rows, positions, numeric, mark)
        except ValueError:  # further down, a cell is not so plain
            columns, numeric = self._read(rows, positions, set(), mark), set()
        for p in numeric:
            if (abs(x := columns[p]) >= EXACT).any() or (not found[p] and (x > np.floor(x)).any()):
                columns |= self._read(rows, [p], set(), mark)
        return [columns[p] for p in positions]

    def _read(
        self, rows: NDArray[np.intp], positions: list[int], numeric: set[int], mark: str
    ) -> dict[int, NDArray[Any]]:
        import pyarrow as pa
        import pyarrow.csv as arrow

        starts, lengths = self.starts[rows[0] : rows[-1] + 2], self.lengths[rows[0] : rows[-1] + 1]
        lines = np.frombuffer(self.data, np.uint8)[starts[0] : starts[-1]]
        width = max(lengths.max(), max(positions) + 1)
        if lengths.min() < width:  # Arrow needs every row to be as long as the rest
            ends = np.repeat(starts[1:] - 1 - starts[0], width - lengths)
            lines = np.insert(lines, ends, ord(self.separator))
        types = {str(p): "double" if p in numeric else "string" for p in positions}
        pool = pa.system_memory_pool()  # Arrow's own would reserve a gigabyte
        table = arrow.read_csv(
            pa.BufferReader(lines),
            arrow.ReadOptions(column_names=list(map(str, range(width))), block_size=BLOCK),
            arrow.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
            arrow.ConvertOptions(
                include_columns=list(types), column_types=types, null_values=BLANKS,
                decimal_point=mark,
            ),
            pool,
        )  # fmt: skip

        def column(p: int) -> NDArray[Any]:  # Arrow's own to_numpy would wait for pandas to load
            if p not in numeric:
                return np.fromiter(table[str(p)].to_pylist(), object, len(table))
            (batch,) = table.select([str(p)]).combine_chunks(pool).to_batches()
            return np.asarray(batch.to_tensor(null_to_nan=True, memory_pool=pool))[:, 0]

        wanted = slice(None) if rows.size == len(table) else rows - rows[0]
        return {p: column(p)[wanted] for p in positions}
