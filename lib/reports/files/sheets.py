"""From the bytes of a CSV, TSV or xlsx file to sheets of cells, each cell as it was typed."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import unescape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lib.reports.files.delimited import LargeText, separator_of, split
from lib.reports.spelling import text_of

Rows = NDArray[np.intp]  # positions on a sheet: one less than the numbers that a spreadsheet shows

MAX_BYTES = 150_000_000
MAX_ROWS = 2_000_000
MAX_WIDTH = 16_384  # as in a spreadsheet
MAX_CELLS = 25_000_000
LARGE = 300_000  # characters, beyond which Arrow saves more time than it takes to load
ENCODINGS = {"ascii": "", "utf_8": "", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class Sheet:
    """Rows of cells. A workbook's cells keep their types, and a text file's are text."""

    name: str
    cells: Sequence[list[Any]]
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    hidden: Sequence[int] = ()

    @cached_property
    def filled(self) -> Rows:
        """The rows that hold something."""
        if isinstance(self.cells, LargeText):
            return np.flatnonzero(self.cells.filled)
        return np.flatnonzero([any(str(cell).strip() for cell in row) for row in self.cells])

    @cached_property
    def lengths(self) -> Rows:
        if isinstance(self.cells, LargeText):
            return self.cells.lengths
        return np.fromiter(map(len, self.cells), np.intp)

    def texts(self, row: int, width: int = 0) -> list[str]:
        """One row as text, with blanks added to make up the width."""
        cells = [text_of(cell).strip() for cell in self.cells[row]]
        return cells + [""] * (width - len(cells))

    def columns(
        self, rows: Rows, positions: list[int], as_typed: Collection[int]
    ) -> list[NDArray[Any]]:
        if isinstance(self.cells, LargeText):
            return self.cells.columns(rows, positions, as_typed)
        some = [self.cells[row] for row in rows.tolist()]
        return [np.array([r[p] if p < len(r) else "" for r in some], object) for p in positions]


def read_sheets(data: bytes, filename: str) -> list[Sheet]:
    """Every sheet that is not empty. A text file has one."""
    within(len(data), MAX_BYTES, "bytes")
    is_workbook = filename.lower().endswith((".xlsx", ".xlsm"))
    sheets = [s for s in (_workbook(data) if is_workbook else _text(data)) if s.filled.size]
    if not sheets:
        raise ValueError("the file is empty")
    return sheets


def within(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ValueError(
            f"the file is over the limit of {limit:,} {what}: "
            "save a copy with only the rows and columns that you need"
        )


def _text(data: bytes) -> list[Sheet]:
    from charset_normalizer import from_bytes

    for marks, limit, what in (b"\n\r", MAX_ROWS, "rows"), (b"\t;,|", MAX_CELLS, "cells"):
        within(max(data.count(mark) if mark in data else 0 for mark in marks), limit, what)
    decoded = from_bytes(data, cp_isolation=list(ENCODINGS), threshold=1).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise ValueError('the file is not text that can be read: save it as "CSV UTF-8" or as xlsx')
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    text, separator = text if text.endswith("\n") else text + "\n", separator_of(text)
    if separator == " ":  # any text has spaces, so these could not be counted sooner
        within(text.count(separator), MAX_CELLS, "cells")
    large = LargeText(text.encode(), separator) if len(text) > LARGE else None
    cells = large if large is not None and large.is_regular else split(text, separator)
    encoding = ENCODINGS[decoded.encoding]
    sheet = Sheet("", cells, separator, [f"The file is read as {encoding}."] if encoding else [])
    within(sheet.lengths.max(), MAX_WIDTH, "columns")
    within(sheet.lengths.size * sheet.lengths.max(), MAX_CELLS, "cells")
    return [sheet]


def _workbook(data: bytes) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        within(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes once unpacked")
        hidden = {name: _inspect(archive.read(part)) for name, part in _parts(archive).items()}
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [Sheet(name, _unmerged(book, name), hidden=rows) for name, rows in hidden.items()]
    except (zipfile.BadZipFile, zlib.error, KeyError, CalamineError):
        raise ValueError(
            "the file is not an .xlsx workbook, or is damaged or locked by a password: "
            "open it in a spreadsheet and save it again"
        ) from None


def _parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each worksheet is, by its name."""

    def tags(part: str, tag: str) -> list[dict[str, str]]:
        found = re.findall(rf"<(?:\w+:)?{tag} [^>]*>", archive.read(f"xl/{part}").decode())
        return [dict(re.findall(r'(\w+)="([^"]*)"', each)) for each in found]

    links = {t["Id"]: t["Target"] for t in tags("_rels/workbook.xml.rels", "Relationship")}
    paths = {unescape(t["name"]): links[t["id"]] for t in tags("workbook.xml", "sheet")}
    return {n: "xl/" + p.removeprefix("/xl/") for n, p in paths.items() if "worksheets" in p}


def _inspect(xml: bytes) -> list[int]:
    """A worksheet's hidden rows. One whose values lie too far apart to hold is refused first."""

    def span(places: list[tuple[bytes, bytes]]) -> int:
        letters = max((column for column, _ in places), key=lambda c: (len(c), c), default=b"")
        width = sum((letter - 64) * 26**k for k, letter in enumerate(reversed(letters)))
        return width * max((int(row) for _, row in places), default=0)

    stated = span(re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml[:2000]))
    if not 0 < stated <= MAX_CELLS:  # formatting alone may have stretched it
        used = span(re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[vif]', xml))
        within(used, MAX_CELLS, "cells, counting the empty ones up to the last in use")
    rows = re.findall(rb'<row [^>]*hidden="(?:1|true)"[^>]*', xml) if b"hidden=" in xml else []
    return [int(number) - 1 for row in rows for number in re.findall(rb' r="(\d+)"', row)]


def _unmerged(book: Any, name: str) -> list[list[Any]]:
    """A merged cell's value belongs to each row that it covers."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if rows and left < len(rows[0]) else ():
            row[left] = rows[top][left]
    return list(rows)
