"""How people write a name, a number or a missing value in one cell."""

import math
import re
import unicodedata
from typing import Any

MISSING = {"", "na", "n/a", "n.a.", "nan", "<na>", "null", ".", "..", "-", "--", "–", "—", "?"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
LONGEST_QUOTE = 40  # characters of a user's text in a message
_NUMBER = {
    mark: re.compile(
        r"([-+−–(]?)([$£€¥₹%]?)\s?([-−–(]?)"
        rf"((?:\d+|[1-9]\d{{0,2}}(?:[{thousands}\s'’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE]([-+]?\d{1,9}))?\s?([$£€¥₹%]?)(\)?)"
    )
    for mark, thousands in {".": ",", ",": "."}.items()
}


def text_of(cell: Any) -> str:
    """A cell of any type as a spreadsheet would show it. One with no value is blank."""
    if isinstance(cell, str):
        return cell
    text = "" if cell is None else str(cell)
    return "" if text in ("nan", "<NA>", "NaT") else text.removesuffix(".0")


def tidy(text: str) -> str:
    """Text on one line, with single spaces and one way to write each accent."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def key(text: str) -> str:
    """What is left of a name without its letter case, its letters' width and a final stop."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold().removesuffix(".")


def printable(text: str) -> str:
    """Text with no line break or control code that would act on a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def quoted(text: str) -> str:
    """A user's text, short enough and safe enough to stand in a one-line message."""
    return repr(text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 3] + "...")


def amount(text: str, mark: str) -> tuple[float, str] | None:
    """The value and the percent or currency sign, if this is a number with that decimal mark."""
    if not (found := _NUMBER[mark].fullmatch(text)):
        return None
    early, before, late, digits, exponent, after, bracket = found.groups("")
    if (early and late) or (before and after) or (early + late == "(") != bool(bracket):
        return None
    digits = re.sub(rf"[^\d{mark}]", "", digits).replace(mark, ".")
    value = float(f"{digits}e{int(exponent or 0) - 2 * (before + after == '%')}")
    return (value if early + late in "+" else -value, before + after) if value < math.inf else None


def marks(text: str) -> list[str]:
    """The decimal marks under which this is a number: none, one, or both as for 1.234."""
    return [mark for mark in ".," if amount(text, mark)]


def is_quantity(text: str) -> bool:
    """A number or a date, which as a covariate may be meant as a trend or as a category."""
    return bool(marks(text.strip()) or re.match(r"\d{1,4}([-/.])\d\d?\1\d{1,4}", text))
