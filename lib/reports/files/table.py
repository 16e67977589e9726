"""Finding the table in a file, and keeping an account of the rows that are left out."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import mode
from typing import Any

import numpy as np

from lib.reports.files.sheets import SAMPLE, Sheet, has_text
from lib.reports.spelling import MISSING, key, marks, quoted, tidy


class Table:
    """The rows below the names, which of them are still ``used``, and why the others are not."""

    def __init__(self, sheets: dict[str, Sheet], given: dict[str, Any]) -> None:
        names = list(sheets)
        names = [names[find(given["sheet"], names, "sheet")]] if "sheet" in given else names
        *others, (most, header, name) = sorted((*find_header(sheets[n], given), n) for n in names)
        if others and others[-1][0] == most:
            raise ValueError(f"choose among {', '.join(map(quoted, names))} with --sheet")
        self.sheet, header = sheets[name], given.get("header", header + 1) - 1
        self.rows = self.sheet.filled[self.sheet.filled > header]
        if self.rows.size == 0:
            raise ValueError(f"there are no rows of data below the names in row {header + 1}")
        self.names, self.used = names_in(self.sheet, header), np.ones(self.rows.size, bool)
        self.notes = [self.sheet.note, f"The sheet is {quoted(name)}." * (len(sheets) > 1)]
        self.left_out: dict[str, list[int]] = {}
        self.kept = np.isin(self.rows + 1, given.get("keep_rows", []))
        self.leave_out(np.isin(self.rows + 1, given.get("skip_rows", [])), "skipped")
        self._leave_out_remarks()
        self.rows, self.kept, self.used = map(self.in_use, (self.rows, self.kept, self.used))
        self._check_lengths()

    def leave_out(self, rows: Any, reason: str) -> None:
        if numbers := (self.rows[rows][self.used[rows]] + 1).tolist():
            self.left_out[reason] = sorted(self.left_out.get(reason, []) + numbers)
        self.used[rows] = False
        if not self.used.any():
            raise ValueError(f"every row is left out, the last of them for this reason: {reason}")

    def in_use(self, column: Any) -> Any:
        return column if self.used.all() else column[self.used]

    def _leave_out_remarks(self) -> None:
        """Notes at the foot, and units under the names. Neither is a row of numbers."""
        for k in np.flatnonzero(self.used & ~self.kept)[:0:-1][:SAMPLE]:
            first, *others = [cell for cell in self.sheet.texts(self.rows[k]) if cell] or [""]
            phrase = " " in first and not (others or marks(first)) and any(self.names[1:])
            if not (phrase or re.match(r"(?i)(source|note)s? ?:", first)):
                break
            self.leave_out([k], "a note")
        top, below = self.sheet.texts(self.rows[0]), self.sheet.texts(self.rows[:2][-1])
        units = [bool(marks(below[k])) for k, cell in enumerate(top) if cell.lower() not in MISSING]
        if sum(units) >= min(len(units), 2) > 0 and not any(re.match(r"\W*\d", c) for c in top):
            self.leave_out([] if self.kept[0] else [0], "units")

    def _check_lengths(self) -> None:
        """A separator inside a value pushes the rest of its row under the wrong names."""
        rows, named = self.rows, len(self.names)
        long = self.sheet.lengths[rows] > max(named, mode(self.sheet.lengths[rows[:SAMPLE]]))
        for column in range(named, len(self.sheet.columns)):
            long |= has_text(self.sheet.cells(column, rows))
        if long.any():
            raise ValueError(
                f"row {rows[long][0] + 1} has more cells than the {named} of the header: "
                f"put any value that contains {self.sheet.separator!r} in quotation marks"
            )
        if (short := rows[self.sheet.lengths[rows] < named - (not self.names[-1])] + 1).size:
            self.notes.append(f"The last cells are taken as blank in {listed(short)}.")


def names_in(sheet: Sheet, row: int) -> list[str]:
    """A row's names, or letters for row −1. A blank or shared name takes the heading above it."""
    if row < 0:
        return list(map(letters, range(len(sheet.columns))))
    names, above, heading = sheet.texts(row)[: sheet.lengths[row]], sheet.texts(max(row - 1, 0)), ""
    below = sheet.filled[np.searchsorted(sheet.filled, row, "right") :][:SAMPLE]
    last = sheet.texts(below[-1]) if set(sheet.lengths[below]) == {len(names) + 1} else []
    if last and last[len(names)] and (sheet.separator != "," or last[0] == str(below.size)):
        return ["", *names]  # R's write.table has no name for the row names
    if row and sum(map(bool, above)) > 1 and not any(map(marks, above)):
        uses = Counter(names)
        for k, name in enumerate(names):
            heading = above[k] or heading
            names[k] = f"{heading} {name}".strip() if name and uses[name] > 1 else name or above[k]
    return names


def find_header(sheet: Sheet, given: dict[str, Any]) -> tuple[int, int]:
    """The most names from the settings that any row has, and the first full row with so many."""
    texts = [v for each in given.values() for v in np.ravel(each).tolist() if isinstance(v, str)]
    texts += re.findall(r"(?<=`)[^`]+(?=`)|\w+", given.get("formula", ""))
    wanted = set(map(key, texts)) - {""}
    rows = {row: list(map(key, names_in(sheet, row))) for row in sheet.filled[:SAMPLE]}
    found = {row: len(wanted.intersection(names)) for row, names in rows.items()}
    filled = {row: sum(map(bool, names[1:])) for row, names in rows.items()}  # row names have none
    best = max(rows, key=lambda row: (found[row], filled[row] >= mode(filled.values())))
    return found[best], int(best)


def find(name: str, names: Sequence[str], what: str = "column") -> int:
    """Where a name stands among others. Letter case and spacing matter only to settle a tie."""
    alike = [k for k, own in enumerate(names) if own and key(own) == key(name)]
    found = [k for k in alike if names[k] == tidy(name)] or alike
    if len(found) > 1:
        raise ValueError(f"more than one {what} is named {quoted(name)}: rename one")
    if not found:
        known = ", ".join(quoted(own) for own in names[:SAMPLE] if own) or "none"
        advice = "; if the file has no names, give --header 0" * any(map(marks, names))
        raise ValueError(f"no {what} is named {quoted(name)}: the names are {known}{advice}")
    return found[0]


def letters(position: int) -> str:
    """A column as a spreadsheet names it: A to Z, and then AA."""
    return (letters(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)


def listed(rows: Any) -> str:
    more = f" and {len(rows) - SAMPLE:,} more" * (len(rows) > SAMPLE)
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:SAMPLE]))}{more}"
