"""Benches: pictures that a reader moves by hand, while ``lib`` recomputes them.

Python writes each bench's whole scene as HTML. The build shows the first scene, and after that a
script passes on what the reader does, to a worker in the page or to a kernel. Everything here but
``widget`` and each bench's ``prepare`` runs with NumPy alone.
"""

from dataclasses import dataclass

from book import building
from book.benches import markup
from book.benches.events import NAMES, answer, bench_class
from book.benches.model import Json

__all__ = ["NAMES", "OnSite", "answer", "bench", "bench_class"]


def bench(name: str) -> object:
    """One of the four benches: a page's HTML in the build, and a widget under a kernel."""
    given = bench_class(name).prepare()
    if building():
        return OnSite(name, given)
    from book.benches.widget import LiveBench  # the site has no use for ipywidgets

    return LiveBench(name, given)


@dataclass(frozen=True)
class OnSite:
    """A bench as HTML that may stand on any page of the site, and any number of times."""

    name: str
    given: Json

    def _repr_html_(self) -> str:
        return markup.frame(self.name, self.given, **answer(self.name, self.given, {}))
