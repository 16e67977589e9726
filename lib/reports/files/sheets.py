"""From the bytes of a CSV, TSV or xlsx file to sheets of cells, each cell as it was typed."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow

from lib.reports.cells import Codes
from lib.reports.spelling import marks, text_of, tidy

MAX_BYTES, MAX_ROWS, MAX_WIDTH, MAX_CELLS = 150_000_000, 2_000_000, 16_384, 25_000_000
SAMPLE, SAMPLE_BYTES = 100, 100_000  # rows, and bytes, that are enough to show a file's layout
BLOCK = 2**21  # bytes that Arrow parses at once, and so the most in one row
WORKBOOKS = ".xlsx", ".xlsm"
UNICODE = "ascii", "utf-8", "utf-8-sig", "utf-16"
USUAL = *UNICODE, "cp1250", "cp1251", "cp1252", "cp1253", "cp932", "cp949", "gb18030"  # Excel's
# A separator or line break, a quoted cell's text, and its closing mark if that ends the cell.
QUOTED_CELL = rb'([\n%b]) *"((?:[^"]++|"")*+)("(?=[\r\n%b]))?'


class Sheet:
    """A rectangle of text. Its rows count from 0, and ``lengths`` has the cells typed in each.

    Arrow reads the rows of the usual ``width`` and hands back any others, such as a title. Those
    are padded, read in the same way and stored last. ``places`` says where each row is stored.
    """

    def __init__(self, text: bytes, separator: str, width: int) -> None:
        others: list[Any] = []

        def set_aside(row: Any) -> str:
            others.append(row)
            return "skip"

        usual = _parse(text, separator, width, set_aside)
        self.separator, self.note, size = separator, "", len(usual[0]) + len(others)
        self.lengths, self.places = np.full(size, width), np.empty(size, np.intp)
        self.lengths[[row.number - 1 for row in others]] = [row.actual_columns for row in others]
        self.places[np.argsort(self.lengths != width, kind="stable")] = np.arange(size)
        _check_size(size, widest := int(self.lengths.max(initial=width)))
        lines = [row.text + separator * (widest - row.actual_columns) for row in others]
        padded = _parse("\n".join([*lines, "\n"]).encode(), separator, widest)
        if widest > width:  # the usual rows are blank in the further columns
            usual += [compute.utf8_slice_codeunits(usual[0], 0, 0)] * (widest - width)
        self.columns = [pa.chunked_array(a.chunks + padded[k].chunks) for k, a in enumerate(usual)]
        blank = np.arange(size)
        for column in range(widest):
            blank = blank[~has_text(self.cells(column, blank))]
        self.filled = np.delete(np.arange(size), blank)

    def cells(self, column: int, rows: Codes) -> Any:
        return take(self.columns[column], self.places[rows])

    def texts(self, row: int) -> list[str]:
        return [tidy(column[self.places[row]].as_py()) for column in self.columns]


def _parse(text: bytes, separator: str, width: int, on_other_width: Any = None) -> list[Any]:
    """Columns of text. Arrow numbers the rows that it hands back only if it runs in one thread."""
    names = list(map(str, range(width)))
    style = {"delimiter": separator, "newlines_in_values": True, "ignore_empty_lines": False}
    return arrow.read_csv(
        pa.BufferReader(text),
        arrow.ReadOptions(column_names=names, block_size=BLOCK, use_threads=False),
        arrow.ParseOptions(**style, invalid_row_handler=on_other_width),
        arrow.ConvertOptions(column_types=dict.fromkeys(names, "string")),
    ).columns


def take(cells: Any, rows: Codes) -> Any:
    """Some cells. Arrow's usual ways to and from NumPy would wait for pandas to load."""
    if (np.diff(rows) == 1).all():
        return cells.slice(rows[0] if rows.size else 0, rows.size)
    return cells.take(pa.Array.from_buffers(pa.int64(), rows.size, [None, pa.py_buffer(rows)]))


def has_text(cells: Any) -> Any:
    return as_numpy(compute.binary_length(compute.utf8_trim_whitespace(cells)), "int32") > 0


def matches(cells: Any, pattern: str) -> Any:
    return as_numpy(compute.match_substring_regex(cells, pattern), "uint8") > 0


def as_numpy(cells: Any, kind: str) -> Any:
    return np.concatenate([np.empty(0, kind), *map(np.from_dlpack, cells.cast(kind).chunks)])


def read_sheets(data: bytes, name: str, given: dict[str, Any]) -> dict[str, Sheet]:
    """The sheets that are not empty. Of the settings, the encoding and decimal mark matter."""
    _within(len(data), MAX_BYTES, "bytes")
    is_workbook, mark = name.lower().endswith(WORKBOOKS), given.get("decimal", ".")
    sheets = _workbook(data, mark) if is_workbook else {"": _text(data, given.get("encoding"))}
    if filled := {name: sheet for name, sheet in sheets.items() if sheet.filled.size}:
        return filled
    raise ValueError("the file is empty")


def _within(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ValueError(f"the file is over the limit of {limit:,} {what}: save a smaller copy")


def _check_size(rows: int, columns: int) -> None:
    _within(rows, MAX_ROWS, "rows")
    _within(columns, MAX_WIDTH, "columns")
    _within(rows * columns, MAX_CELLS, "cells")


def _text(data: bytes, given: str | None) -> Sheet:
    if data.isascii() and b"\0" not in data:  # nothing to decode, and chardet is slow to load
        return _split(data)
    import chardet

    code = given or chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=USUAL)["encoding"]
    try:
        sheet = _split(data.decode(code or "undefined").lstrip("\ufeff").encode())
    except (LookupError, UnicodeError):
        advice = "give its --encoding, or save the file as UTF-8 CSV or as xlsx"
        raise ValueError(f"the text is unreadable: {advice}") from None
    if not given and str(code).lower() not in UNICODE:
        sheet.note = f"The file is read as {code}; if its names look wrong, give --encoding."
    return sheet


def _dialect(text: str) -> tuple[str, int]:
    """The separator that splits most lines alike, and the usual number of cells in a row."""
    lines = re.sub(r'"[^"]*"', "x", text).splitlines()[:SAMPLE]
    decimal = "," not in lines[0] and all(marks(line) for line in lines if "," in line)
    separators = "\t;|" if decimal else "\t;|,"  # a tie goes against the comma
    counts = {s: Counter(line.count(s) for line in lines if s in line) for s in separators}
    best = max(counts, key=lambda separator: max(counts[separator].values(), default=0))
    best = " " if text.startswith('"') and not counts[best] else best  # as R writes a table
    return best, 1 + mode([line.count(best) for line in lines if line] or [0])


def _split(text: bytes) -> Sheet:
    text = re.sub(rb"\r(?!\n)", b"\n", text) if b"\r" in text else text  # as older Macs end a line
    text += b"" if text.endswith(b"\n") else b"\n"
    separator, width = _dialect(text[:SAMPLE_BYTES].decode(errors="ignore"))
    _check_size(lines := text.count(b"\n"), width)
    mark = separator.encode()
    if separator != " " and b'"' in text and b' "' in text:  # Arrow would take that mark as text
        text = re.sub(QUOTED_CELL % (mark, mark), rb'\1"\2\3', b"\n" + text)[1:]
    try:
        sheet = Sheet(text, separator, width)
    except pa.ArrowInvalid:
        _check_quotes(text, mark)
        raise ValueError(f"a row is over the limit of {BLOCK:,} bytes") from None
    if sheet.lengths.size < lines:
        _check_quotes(text, mark)
    return sheet


def _check_quotes(text: bytes, mark: bytes) -> None:
    """A cell may hold several lines, but a stray or ditto mark would swallow the rows below it."""
    for cell in re.finditer(QUOTED_CELL % (mark, mark), text := b"\n" + text):
        if b"\n" in cell[2]:
            start, end = cell.span(2)
            lines = text[text.rfind(b"\n", 0, start) + 1 : text.find(b"\n", end)].split(b"\n")
            marks_alone = {cell[2][0], cell[2][-1]} <= {*mark, *b"\r\n"}
            if not cell[3] or (marks_alone and lines[0].count(mark) == lines[-1].count(mark)):
                line = text.count(b"\n", 0, start)
                raise ValueError(f"line {line} opens a quotation mark and does not close it")


def _workbook(data: bytes, mark: str) -> dict[str, Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        _within(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes unpacked")
        for part in archive.namelist():  # one far value would make the whole rectangle be held
            places = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[vif]', archive.read(part))
            for column in {column for column, _ in places}:
                width = sum((c - ord("A") + 1) * 26**k for k, c in enumerate(reversed(column)))
                _within(width * int(places[-1][1]), MAX_CELLS, "cells")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {name: _worksheet(book, name, mark) for name in book.sheet_names}
    except (zipfile.BadZipFile, zlib.error, CalamineError):
        raise ValueError("the file is not an .xlsx workbook, or is damaged or locked") from None


def _worksheet(book: Any, name: str, mark: str) -> Sheet:
    """Numbers take the given decimal mark, and a merged value fills each row that it covers."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    rows = [
        [text_of(cell).replace(".", mark) if isinstance(cell, float) else str(cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False) or [[]]
    ]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    csv.writer(text := io.StringIO()).writerows(rows)
    return Sheet(text.getvalue().encode(), ",", len(rows[0]) or 1)
