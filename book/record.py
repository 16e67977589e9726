"""Run one chapter without Sphinx, first filling in any of its ledger rows that are blank.

Usage: python -m book.record CHAPTER.md

A blank row gets the mean of four runs on seeds of their own, and the standard error of one run.
A row that has a value is never touched.
"""

import math
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from book import cells, execution, ledger
from book.ledger import Outcome
from book.pages import chapter_name

SEEDS = (101, 102, 103, 104)


def outcomes(chapter: Path, **environment: str) -> dict[str, Outcome]:
    """Run a chapter, and return what it rebuilt for each ledger row."""
    found: dict[str, Outcome] = {}

    def keep(notebook: object, outputs: execution.Outputs) -> None:
        for output in (each for step in outputs for each in step):
            for record in ledger.records_in(output.get("data", {}).get("text/html", "")):
                found.update((id, Outcome(**outcome)) for id, outcome in record["figures"])

    notebook = cells.read(chapter.read_text(encoding="utf-8"))
    execution.run({chapter: notebook}, keep, print, **environment)
    return found


def entry(row: ledger.Row, runs: list[Outcome]) -> dict[str, str]:
    """A row's value and error as the ledger writes them."""
    value, se = fmean(r.value for r in runs), math.sqrt(fmean((r.se or 0) ** 2 for r in runs))
    if row.kind == "exact":
        if len({f"{r.value:.6g}" for r in runs}) > 1:
            raise ValueError(f"{row.id} is marked exact, but it changes with the seed")
        return {"expected": f"{value:#.6g}".removesuffix("."), "se": ""}
    if se == 0:
        raise ValueError(f"{row.id} is marked simulated, but has no error: make it a verdict")
    places = ledger.error_places(se)
    return {"expected": f"{value:.{places}f}", "se": f"{se:.{places}f}"}


def main(chapter: Path) -> None:
    rows, name = ledger.load(), chapter_name(chapter)
    own = [row for row in rows.values() if row.chapter == name]
    if blank := [row for row in own if not row.expected]:
        runs = [outcomes(chapter, BOOK_SEED=str(seed)) for seed in SEEDS]
        for row in blank:
            rows[row.id] = replace(row, **entry(row, [run[row.id] for run in runs]))
            print("recorded", row.id, rows[row.id].expected, rows[row.id].se)
        ledger.save(rows.values())
    if unchecked := {row.id for row in own} - outcomes(chapter).keys():
        sys.exit(f"{name} never checks {', '.join(sorted(unchecked))}")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except execution.ChapterFailed as error:
        sys.exit(str(error))
