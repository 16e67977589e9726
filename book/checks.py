"""A chapter's last cell: its numbers and verdicts, held against the ledger."""

from dataclasses import asdict
from html import escape

from IPython.display import HTML

from book import ledger
from book.ledger import Rebuilt, Row
from book.ledger_tables import STANDINGS, quoted_table, recorded_table
from lib.reports.layout import Table


class CheckFailed(AssertionError):
    """A rebuilt number, or a verdict in words, is not what the book says it is."""


class Checks:
    """Collects a chapter's checks, so that one run reports every failure."""

    def __init__(self, chapter: str) -> None:
        self.chapter = chapter
        self.rebuilt: list[tuple[Row, Rebuilt]] = []
        self._rows, self._statements = ledger.load(), ledger.statements()
        self._stated: list[str] = []
        self._words: list[tuple[str, str]] = []
        self._failures: list[str] = []

    def figure(self, id: str, rebuilt: Rebuilt) -> None:
        """Check a number, an estimate, or the draws behind a single draw. Rates are fractions."""
        if id not in self._rows:
            raise CheckFailed(f"{self.chapter}: the ledger has no row {id}")
        self.rebuilt.append((self._rows[id], rebuilt))

    def statement(self, id: str, confirmed: bool) -> None:
        """Check that the cells bear out the standing given to one of the essays' statements."""
        if id not in self._statements:
            raise CheckFailed(f"{self.chapter}: the ledger has no statement {id}")
        said = self._statements[id]
        self._stated.append(id)
        self._words.append((f"Source essay: {said.claim}", STANDINGS[said.standing]))
        if not confirmed:
            self._failures.append(f"{id}: the cells do not bear out the standing {said.standing!r}")

    def verdict(self, words: str, holds: bool) -> None:
        """Check something that the chapter itself says in words."""
        self._words.append((words, "holds"))
        if not holds:
            self._failures.append(f"this does not hold: {words}")

    def table(self) -> HTML:
        """Raise if anything failed. Otherwise show the essay's figures, and fold the book's own."""
        judged = [(row, ledger.judge(row, rebuilt)) for row, rebuilt in self.rebuilt]
        failures = [_failure(row, got) for row, got in judged if row.expected and not got.passed]
        if failures := failures + self._failures:
            raise CheckFailed("\n".join([f"checks failed in {self.chapter}", *failures]))
        figures = [(row.id, asdict(outcome)) for row, outcome in judged]
        record = escape(ledger.dump({"figures": figures, "statements": self._stated}))
        counts = {"figures": sum(not row.is_quoted for row, _ in judged), "words": len(self._words)}
        summary = ", ".join(f"{count} in {what}" for what, count in counts.items() if count)
        words = Table(("In words", "Verdict"), self._words)._repr_html_() if self._words else ""
        own = f"<summary>The book’s own checks: {summary}</summary>{recorded_table(judged)}{words}"
        fold = f"<details>{own}</details>" if summary else ""
        html = f'<div class="checks" data-checks="{record}">{quoted_table(judged)}{fold}</div>'
        return HTML(html)


def _failure(row: Row, outcome: ledger.Outcome) -> str:
    error = f" (standard error {outcome.se:.2g})" if outcome.se else ""
    return (
        f"{row.id}: expected {row.expected}, rebuilt {outcome.value:.7g}{error}, "
        f"tolerance {outcome.tolerance}{outcome.error_limit}"
    )
