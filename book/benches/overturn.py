"""Strike out countries until a real slope changes sign, and then see how few a search needs."""

import math
from dataclasses import dataclass, field

import numpy as np

from book.benches.model import Bench, Event, Json, Readout, View, slope_text
from book.benches.plot import Axis, Plot
from lib import datasets, leverage
from lib.reports.design.search import flip_slope

FEWEST = 10  # rows that must stay, so that the line means something
TICKS_A_ROW = 14  # the search's answer is played slowly enough to follow
TRADE = Axis(0, 2.1, "Trade / GDP")
GROWTH = Axis(-3.5, 8, "Growth, % a year")


@dataclass
class Overturn(Bench):
    """``struck`` lists rows in the order of their removal: the reader's, or else the search's."""

    struck: list[int] = field(default_factory=list)
    best: int | None = None  # the fewest with which the reader has flipped the sign
    selected: int = 0
    search_ticks: int = 0  # how much of the search has been shown
    searching: bool = False

    hint = "Tap a country to strike it out, or to bring it back. How few make the line slope down?"
    keys = "The arrows go from country to country, and Enter or Space strikes one out."

    @classmethod
    def prepare(cls) -> Json:
        table = datasets.load("growth", index="country")
        return {"names": [*table.index], "x": [*table.tradeshare], "y": [*table.growth]}

    def __post_init__(self) -> None:
        super().__post_init__()
        self.x, self.y = np.array(self.given["x"]), np.array(self.given["y"])

    @property
    def running(self) -> bool:
        return self.searching

    def line(self, struck: list[int]) -> leverage.Line:
        return leverage.least_squares(np.delete(self.x, struck), np.delete(self.y, struck))

    def flipped(self) -> bool:
        return bool(self.line(self.struck).slope * self.line([]).slope < 0)

    def found(self) -> list[int]:
        """As many of the search's rows as have been shown."""
        shown = math.ceil(self.search_ticks / TICKS_A_ROW)
        return [int(row) for row in flip_slope(self.x, self.y)[0][:shown]] if shown else []

    def on_press(self, event: Event) -> None:
        if not event.target:
            return
        self.selected, self.searching = int(event.target), False
        others = [row for row in self.struck if row != self.selected]
        self.struck = others if self.selected in self.struck else [*others, self.selected]
        if self.x.size - len(self.struck) < FEWEST:
            raise ValueError(f"leave at least {FEWEST} countries")
        if self.flipped() and not (self.found() and {*self.struck} >= {*self.found()}):
            self.best = min(len(self.struck), self.best or self.x.size)

    def on_key(self, event: Event) -> None:
        right, up = event.arrow
        if event.value in ("Enter", " "):
            self.on_press(event)
        elif right or up:
            order = (self.x if right else self.y).argsort(kind="stable").tolist()
            self.selected = order[(order.index(int(event.target)) + right + up) % len(order)]

    def on_undo(self, event: Event) -> None:
        self.struck, self.searching = self.struck[:-1], False

    def on_restart(self, event: Event) -> None:
        self.struck, self.search_ticks, self.searching = [], 0, False

    def on_search(self, event: Event) -> None:
        self.struck, self.search_ticks, self.searching = [], 0, True

    def on_tick(self, event: Event) -> None:
        if self.searching:
            self.search_ticks += 1
            self.struck = self.found()
            self.searching = not self.flipped()

    def view(self) -> View:
        whole, now, count = self.line([]), self.line(self.struck), len(self.struck)
        flipped = self.flipped()
        by_search = bool(self.struck) and self.struck == self.found()
        alt = (
            f"Growth against trade in {self.x.size} countries, with the line through those left in."
        )
        plot = Plot(alt, TRADE, GROWTH, height=17, name="countries", look="tappable")
        colour = "red" if flipped else "blue"
        for line, look in (whole, "grey dashed"), (now, f"{colour} solid"):
            plot.line(TRADE.ends, line.intercept + line.slope * TRADE.ends, look)
        for row, name in enumerate(self.given["names"]):
            out, active = row in self.struck, row == self.selected
            look = "red struck" if out else "blue"
            plot.checkbox(row, self.x[row], self.y[row], look, name, on=out, active=active)
        latest = self.given["names"][self.struck[-1]] if count else "–"
        readouts = {
            "Slope": [
                Readout("As it stands", slope_text(now), f"{colour} solid headline"),
                Readout("All countries", slope_text(whole), "grey dashed"),
            ],
            "Countries": [
                Readout("Struck out", f"{count} of {self.x.size}"),
                Readout("The latest", latest),
                Readout("Your best", str(self.best or "–")),
            ],
        }
        verdict = "The line slopes up: more trade, more growth."
        if flipped and by_search:
            names = ", ".join(self.given["names"][row] for row in self.struck)
            verdict = f"The search found {count}: {names}."
        elif flipped:
            verdict = f"Overturned, with {count} of {self.x.size} countries struck out."
        buttons = {"undo": "Undo", "restart": "Start again", "search": "Show the search’s answer"}
        plots = [plot, self._slope_history()]
        return View(plots, readouts, buttons, verdict, "red" if flipped else "")

    def _slope_history(self) -> Plot:
        """The slope after each removal in turn."""
        slopes = [float(self.line(self.struck[:k]).slope) for k in range(len(self.struck) + 1)]
        across = Axis(-0.3, max(12, len(slopes)) + 0.3, "Countries struck out", ticks=6)
        up = Axis(min(-1, min(slopes) - 0.5), max(3, max(slopes) + 0.5), "Slope", ticks=2)
        plot = Plot("The slope after each removal in turn.", across, up, height=5)
        plot.area(across.ends, up.low, 0, "red faint")
        plot.line(range(len(slopes)), slopes, "blue thin still")
        for k, slope in enumerate(slopes):
            plot.marker(k, slope, "red" if slope < 0 else "blue")
        return plot
