"""Exercises in a notebook, where the reader's cells and the book's share one kernel.

The chapter's names are set aside before the exercises. Solutions and checks then run among those,
so that nothing a reader writes can disturb them, and they disturb nothing of the reader's.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from html import escape
from numbers import Real
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import display
from IPython.utils.capture import RichOutput, capture_output

from book import marking
from lib.montecarlo import Estimate
from lib.reports.digits import shown

HEADINGS = {"right": "✓ Right.", "wrong": "Not yet.", "error": "Python stopped with an error."}
MOST_FIGURES = 10  # in one value: more are a sample, not a result

_chapter: dict[str, Any] = {}


def begin() -> None:
    """Set aside the chapter's names, with copies of the values that a reader could alter."""
    shell: Any = get_ipython()
    copies: dict[int, Any] = {}
    _chapter.clear()
    for name, value in shell.user_ns.items():
        _chapter[name] = value
        if not name.startswith("_") and name not in shell.user_ns_hidden:
            with suppress(Exception):  # modules and widgets refuse to be copied, each in its way
                _chapter[name] = deepcopy(value, copies)


def run(code: str) -> Any:
    """Run one of the book's cells among the chapter's names, and return its last line's value."""
    with _as_the_chapter_left_them() as names:
        return marking.evaluate(code, names, "<the book's cell>")


def solution(code: str) -> None:
    """Run a solution, and fold its code and its result away until the reader asks for them."""
    before = dict(_chapter)
    with capture_output() as captured:
        if (value := run(code)) is not None:
            display(value)
    result = "".join([_preformatted(captured.stdout), *map(_html, captured.outputs)])
    if not result:  # then its result is the values that it has named
        named = {name: _figures(v) for name, v in _chapter.items() if v is not before.get(name)}
        result = _preformatted(
            "\n".join(f"{name} = {text}" for name, text in named.items() if text)
        )
    _show(
        '<details><summary style="cursor: pointer">Show the solution</summary>'
        f"{_preformatted(code)}{result and '<hr>'}{result}</details>"
    )


def check(code: str) -> None:
    """Mark the names that the reader's cells have defined."""
    shell: Any = get_ipython()
    mark = marking.judge(shell.user_ns, code)
    words = escape(mark["message"]).replace("\n", "<br>")
    _show(f"{_preformatted(mark['output'])}<p><b>{HEADINGS[mark['verdict']]}</b> {words}</p>")


@contextmanager
def _as_the_chapter_left_them() -> Iterator[dict[str, Any]]:
    """Swap the contents of the kernel's namespace, where the chapter's functions find names."""
    if not _chapter:
        raise RuntimeError("The cells above this one have not all been run. Run them first.")
    shell: Any = get_ipython()
    names, readers = shell.user_ns, dict(shell.user_ns)
    _refill(names, _chapter)
    try:
        yield names
    finally:
        _refill(_chapter, names)
        _refill(names, readers)


def _refill(names: dict[str, Any], contents: dict[str, Any]) -> None:
    names.clear()
    names.update(contents)


def _figures(value: Any) -> str:
    """A number, or a few of them, as the book rounds them. Anything else gives no text."""
    if isinstance(value, Real | Estimate):
        return shown(value if isinstance(value, Estimate) else float(value))
    if isinstance(value, np.ndarray):
        return _figures(value.tolist()) if value.size <= MOST_FIGURES else ""
    if not isinstance(value, dict | list | tuple) or len(value) > MOST_FIGURES:
        return ""
    texts = list(map(_figures, value.values() if isinstance(value, dict) else value))
    if not texts or not all(texts):
        return ""
    keys = [f"{key}: " for key in value] if isinstance(value, dict) else [""] * len(texts)
    return f"({'; '.join(map(str.__add__, keys, texts))})"


def _show(html: str) -> None:
    display({"text/html": html}, raw=True)


def _preformatted(text: str) -> str:
    return f'<pre style="margin: .6em 0">{escape(text.rstrip())}</pre>' if text else ""


def _html(output: RichOutput) -> str:
    return output.data.get("text/html") or _preformatted(output.data.get("text/plain", ""))
