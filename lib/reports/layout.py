"""How a report is laid out: the same paragraphs and tables in a terminal and in HTML."""

import csv
import io
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

from lib.reports.spelling import printable

if TYPE_CHECKING:
    from lib.reports.plotting import Picture

LINE = 72  # characters, which fit a terminal and a notebook's cell

PAGE_STYLE = """
body { font: 17px/1.55 system-ui, sans-serif; color: #222; max-width: 44rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: break-word }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #ddd; text-align: right }
td { white-space: nowrap }
th:first-child { text-align: left }
@media (max-width: 30rem) { table { font-size: .75rem } th, td { padding: .2rem .3rem } }
img { width: 100%; margin-top: 1rem }
"""


@dataclass(frozen=True, repr=False)
class Table:
    """Rows of text under headings. The first entry of a row names it."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    anchors: Sequence[str] = ()  # an HTML id for each row

    def __repr__(self) -> str:
        lines = [[printable(cell) for cell in line] for line in (self.headings, *self.rows)]
        first, *rest = (max(map(len, column)) for column in zip(*lines, strict=True))
        return "\n".join(
            "  ".join([name.ljust(first), *map(str.rjust, cells, rest)]) for name, *cells in lines
        )

    def _repr_html_(self) -> str:
        head = "".join(
            f'<th scope="col">{escape(text)}</th>' if text else "<td></td>"
            for text in self.headings
        )
        ids = [f' id="{escape(anchor)}"' for anchor in self.anchors] or [""] * len(self.rows)
        body = "".join(
            f'<tr{id}><th scope="row">{escape(name)}</th>'
            + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
            + "</tr>"
            for id, (name, *cells) in zip(ids, self.rows, strict=True)
        )
        return (
            '<div class="scroll tex2jax_ignore" tabindex="0"><table class="results">'
            f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        )


def as_csv(columns: dict[str, Any]) -> str:
    """Columns as a file for a spreadsheet. An apostrophe keeps text from running as a formula."""

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return "'" * (text := printable(value)).lstrip().startswith(tuple("=+-@")) + text
        return None if value != value else value  # NaN is a blank

    lists = (each.tolist() if hasattr(each, "tolist") else each for each in columns.values())
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(cell, columns))
    writer.writerows(zip(*(map(cell, each) for each in lists), strict=True))
    return "\ufeff" + text.getvalue()  # the mark by which Excel knows UTF-8


class Report(ABC):
    """A result that explains itself. Subclasses supply the words, the numbers and a drawing."""

    title: str

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The results as plain Python values, ready for JSON. What is undefined is None."""

    @abstractmethod
    def blocks(self) -> list[str | Table]:
        """The report's paragraphs and tables in order, as plain text."""

    @abstractmethod
    def _draw(self) -> "Picture": ...

    def plot(self) -> "Picture":
        """The report's picture, as a matplotlib figure."""
        import matplotlib as mpl

        from lib.reports.plotting import STYLE

        # A label such as "$5 to $10" is the user's text, not mathematics.
        with mpl.rc_context({**STYLE, "text.parse_math": False}):
            return self._draw()

    def __repr__(self) -> str:
        wrap = textwrap.TextWrapper(LINE, break_on_hyphens=False).fill  # so that words paste whole
        blocks = (wrap(printable(b)) if isinstance(b, str) else repr(b) for b in self.blocks())
        return "\n\n".join([f"{self.title}\n{'=' * len(self.title)}", *blocks])

    def _repr_html_(self) -> str:
        heading = f"<p><strong>{escape(self.title)}</strong></p>"
        return f'<div class="report tex2jax_ignore">{heading}{self._body()}</div>'

    def to_html(self) -> str:
        """One self-contained page: the report and its picture."""
        return (
            '<!doctype html><html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(self.title)}</title><style>{PAGE_STYLE}</style></head><body>"
            f"<h1>{escape(self.title)}</h1>{self._body()}{self.plot_html}</body></html>"
        )

    @cached_property
    def plot_html(self) -> str:
        """The picture as an image, drawn once however often it is shown."""
        return self.plot()._repr_html_()

    def _body(self) -> str:
        return "".join(
            f"<p>{escape(block)}</p>" if isinstance(block, str) else block._repr_html_()
            for block in self.blocks()
        )
