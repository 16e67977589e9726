"""What the book expects of each number, and whether a rebuilt value meets it."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from html import unescape
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lib import montecarlo
from lib.montecarlo import Estimate

LEDGER = Path(__file__).with_name("ledger.csv")
STATEMENTS = Path(__file__).with_name("statements.csv")

SIGMAS = 4  # standard errors: a sound figure then fails once in 16,000 seeds
CENTRAL = (0.005, 0.995)  # the quantiles between which a quoted single draw must lie
FEWEST_DRAWS = 200  # with fewer, those quantiles are just the extremes
ROUNDING_SLACK = 1e-6  # so that a value that ends in a 5 may round either way
# Our standard error as planned, and the most that it may be, as multiples of the ledger's. We run
# four times an essay's replicates, and the same number as for our own record.
ERROR_FOR_ESSAY, ERROR_FOR_OWN = (0.5, 0.75), (1, 3)

Rebuilt = float | Estimate | ArrayLike


@dataclass(frozen=True)
class Row:
    """One expected figure, quoted from an essay or recorded by the book."""

    id: str
    chapter: str
    kind: str
    source: str
    quantity: str
    expected: str
    se: str
    within: str = ""  # "LOW to HIGH": a further check, for a figure whose own is too loose to fail

    @property
    def is_quoted(self) -> bool:
        return self.source == "essay"

    @property
    def unit(self) -> str:
        return "%" if self.expected.endswith("%") else ""

    @property
    def scale(self) -> int:
        """What turns a fraction into the units that the figure is written in."""
        return 100 if self.unit else 1

    @property
    def target(self) -> float:
        return float(self.expected.removesuffix("%"))

    @property
    def last_digit(self) -> float:
        """The worth of one unit in the last digit written."""
        return 10.0 ** int(Decimal(self.expected.removesuffix("%")).as_tuple().exponent)

    def written(self, value: float, digits: int = 6) -> str:
        """A value of this figure, with its unit."""
        return significant(value, digits) + self.unit

    def margin(self, width: float, digits: int) -> str:
        """A tolerance on either side of this figure, with its unit."""
        return f"±{significant(width, digits)}" + (" points" if self.unit else "")


@dataclass(frozen=True)
class Statement:
    """Something that an essay says in words, and how it stands up."""

    id: str
    chapter: str
    claim: str
    standing: str
    finding: str


@dataclass(frozen=True)
class Outcome:
    """A rebuilt value in the units of its row, and the test that it faced."""

    value: float
    se: float | None
    passed: bool
    tolerance: str
    error_limit: str = ""  # the rest of the tolerance, in words, for a message of failure


def significant(value: float, digits: int) -> str:
    """A number to so many significant digits, with no exponent.

    >>> significant(1849.0, 2), significant(0.0000502, 1)
    ('1800', '0.00005')
    """
    return np.format_float_positional(value, digits, unique=False, fractional=False, trim="-")


def error_places(se: float) -> int:
    """The decimal places that show a standard error to two digits.

    >>> error_places(0.0052), error_places(2.0), error_places(330)
    (4, 1, 0)
    """
    return max(0, 1 - math.floor(math.log10(se)))


def load() -> dict[str, Row]:
    """Every expected figure, by id."""
    return {line["id"]: Row(**line) for line in _read(LEDGER)}


def save(rows: Iterable[Row]) -> None:
    """Write the ledger anew."""
    LEDGER.write_text(as_csv(rows), encoding="utf-8", newline="")


def as_csv(rows: Iterable[Row | Statement]) -> str:
    """Rows or statements, as their file holds them."""
    text, lines = io.StringIO(), [asdict(row) for row in rows]
    headings = [list(line) for line in lines[:1]]
    csv.writer(text, lineterminator="\n").writerows([*headings, *(row.values() for row in lines)])
    return text.getvalue()


def statements() -> dict[str, Statement]:
    """Every statement in words, by id."""
    return {line["id"]: Statement(**line) for line in _read(STATEMENTS)}


def judge(row: Row, rebuilt: Rebuilt) -> Outcome:
    """Put a rebuilt value to the test that its row's kind calls for."""
    tests = {
        "exact": _exact,
        "simulated": _simulated,
        "single_draw": _single_draw,
        "borrowed": _borrowed,
    }
    if not row.expected:
        ours = estimate(row, rebuilt)
        return Outcome(ours.value, ours.se, False, "not yet recorded")
    outcome = tests[row.kind](row, rebuilt)
    if not row.within:
        return outcome
    low, high = map(float, row.within.split(" to "))
    limits = f"within {row.written(low)} to {row.written(high)}"
    if high == math.inf:
        limits = f"at least {row.written(low)}"
    tolerance = " and ".join(filter(None, [outcome.tolerance, limits]))
    passed = outcome.passed and low <= outcome.value <= high
    return replace(outcome, passed=passed, tolerance=tolerance)


def dump(record: dict[str, Any]) -> str:
    """A chapter's outcomes as JSON, for an attribute of its table of checks."""
    return json.dumps(record, default=bool)


def records_in(html: str) -> list[dict[str, Any]]:
    """The outcomes that tables of checks carry."""
    return [json.loads(unescape(text)) for text in re.findall(r'data-checks="([^"]*)"', html)]


def _exact(row: Row, rebuilt: Rebuilt) -> Outcome:
    if isinstance(rebuilt, Estimate):
        raise ValueError(f"{row.id} is exact, and cannot be checked by simulation")
    value = estimate(row, rebuilt).value
    rounding = row.last_digit / 2 * (1 + ROUNDING_SLACK)
    return Outcome(value, None, abs(value - row.target) <= rounding, row.margin(rounding, 1))


def _simulated(row: Row, rebuilt: Rebuilt) -> Outcome:
    ours, theirs = estimate(row, rebuilt), float(row.se)
    planned, most = ERROR_FOR_ESSAY if row.is_quoted else ERROR_FOR_OWN
    tolerance = SIGMAS * math.hypot(theirs, min(ours.se, planned * theirs)) + row.last_digit / 2
    noisiest = most * theirs + row.last_digit
    passed = abs(ours.value - row.target) <= tolerance and ours.se <= noisiest
    error_limit = f", with a standard error of at most {noisiest:.2g}"
    return Outcome(ours.value, ours.se, passed, row.margin(tolerance, 2), error_limit)


def _single_draw(row: Row, rebuilt: Rebuilt) -> Outcome:
    draws = montecarlo.as_numbers(np.asarray(rebuilt), row.id) * row.scale
    montecarlo.as_count(draws.size, f"the number of draws for {row.id}", at_least=FEWEST_DRAWS)
    low, high = np.quantile(draws, CENTRAL)
    mean = montecarlo.mean(draws)
    limits = f"{row.written(low, 3)} to {row.written(high, 3)}"
    return Outcome(mean.value, mean.se, bool(low <= row.target <= high), limits)


def _borrowed(row: Row, rebuilt: Rebuilt) -> Outcome:
    ours = estimate(row, rebuilt)
    return Outcome(ours.value, ours.se or None, bool(row.within), "")


def estimate(row: Row, rebuilt: Rebuilt) -> Estimate:
    """A rebuilt value in the units of its row. A closed form has no error."""
    if isinstance(rebuilt, Estimate):
        return rebuilt * row.scale
    return Estimate(float(np.asarray(rebuilt)), 0.0) * row.scale


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, restval=""))
