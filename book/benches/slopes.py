"""Drag, add and remove points, and see how many of them a slope rests on."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from book.benches.model import Bench, Event, Json, Readout, Slider, View, generator, slope_text
from book.benches.pasted import two_columns
from book.benches.plot import Axis, Plot
from lib import leverage
from lib.montecarlo import Array
from lib.reports.digits import num, pct

SIZES = (5, 10, 15, 20, 30, 50, 70, 100, 200, 300, 500, 1000)
FEWEST, MOST = 4, 2000  # points: a line needs three, and one more to leave out
ROBUST = {"huber": "Huber’s", "trimmed": "trimmed"}
# Hundreds of handles would slow a drag. So in a crowd, only the largest shares have them at first.
CROWD, HANDLES_IN_CROWD = 100, 40
TRIMMED_IN_DRAG = 150  # points: with more, the trimmed line is too slow to follow the hand
PICK_RADIUS = 12  # pixels
POINT_WIDTH, POINT_WIDTH_IN_CROWD = 0.55, 0.3  # ems, for a point with no share
AREA_OF_ALL = 7  # square ems, which the points divide by their shares
CALLOUT_BELOW = 0.85  # of the plot's height: any higher, and a label has no room above its point
NARROWEST_SHARE = 0.004  # that the bar marks off: a narrower one would be all gap
MARGINS = (0.1, 0.45), (0.25, 0.3)  # below and above the points' range, in x and in y
KEY_STEP = 0.02  # of an axis
EDGE, GROWTH = 0.03, 0.3  # a point left this near the end of an axis lengthens it by so much


@dataclass
class Slopes(Bench):
    """The points are ``sample``'s until one is touched, and ``x`` and ``y`` after that."""

    n: int = 30
    family: str = "lognormal"
    robust: str = "huber"
    sample: int = 1
    x: list[float] = field(default_factory=list)
    y: list[float] = field(default_factory=list)
    limits: list[list[float]] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)  # only pasted points have them
    selected: int | None = None  # by default, the point with the largest share
    dragging: bool = False

    hint = "Drag any point, or press an empty spot to add one. A point’s size shows its share."
    keys = "Arrows move the point, Delete removes it, and Space takes the next one along."
    takes_columns = True
    sliders: ClassVar[dict[str, Slider]] = {
        "n": Slider("Points", SIZES, num),
        "family": Slider("Covariate", list(leverage.LABELS), leverage.LABELS.get),
        "robust": Slider("Robust line", list(ROBUST), ROBUST.get),
    }

    @classmethod
    def prepare(cls) -> Json:
        thresholds = [round(leverage.threshold(n), 6) for n in range(FEWEST, MOST + 1)]
        return super().prepare() | {"thresholds": thresholds}

    def points(self) -> tuple[Array, Array]:
        if self.x:
            return np.array(self.x, dtype=float), np.array(self.y, dtype=float)
        rng = generator(self.given["seed"], self.sample)
        x, y = leverage.draw_studies(self.family, self.n, 1, rng)
        return x[0].round(3), y[0].round(3)

    def axes(self) -> tuple[Axis, Axis]:
        """Those of the points as they first came, with room to drag one away."""
        x, y = self.points()
        across, up = self.limits or (_padded(x, *MARGINS[0]), _padded(y, *MARGINS[1]))
        x_title, y_title = self.headings or ("x", "y")
        return Axis(across[0], across[1], x_title, ticks=6), Axis(up[0], up[1], y_title, ticks=7)

    def current(self) -> int:
        """The point that is selected, by the reader or by default."""
        largest = int(leverage.shares(self.points()[0]).argmax())
        return largest if self.selected is None else self.selected

    def slider_text(self, name: str) -> str:
        if name == "n":
            return num(len(self.x) or self.n)
        return "your own" if name == "family" and self.headings else super().slider_text(name)

    def on_slide(self, event: Event) -> None:
        super().on_slide(event)
        if event.target != "robust":
            self._forget_edits()

    def on_sample(self, event: Event) -> None:
        self.sample += 1
        self._forget_edits()

    def on_paste(self, event: Event) -> None:
        self._forget_edits()
        self.headings, self.x, self.y = two_columns(event.value, MOST)
        if len(self.x) < FEWEST:
            raise ValueError(f"paste at least {FEWEST} rows of two numbers")

    def on_press(self, event: Event) -> None:
        """Take the point under the pointer, or make one there."""
        if event.target:
            self.selected = int(event.target)
            return
        (x, y), (across, up), (width, height) = self.points(), self.axes(), event.size
        pixels = np.hypot(
            width * (across.fraction(x) - event.x), height * (up.fraction(y) - event.y)
        )
        if pixels.min() <= PICK_RADIUS:
            self.selected = int(pixels.argmin())
        else:
            self._add(across.value(event.x), up.value(event.y))

    def on_drag(self, event: Event) -> None:
        across, up = self.axes()
        self._edit()
        self.x[self.current()], self.y[self.current()] = across.value(event.x), up.value(event.y)
        self.dragging = True

    def on_release(self, event: Event) -> None:
        if self.dragging:
            self._make_room()
        self.dragging = False

    def on_key(self, event: Event) -> None:
        self.selected = chosen = int(event.target)
        if event.value == " ":
            order = self.points()[0].argsort(kind="stable").tolist()
            self.selected = order[(order.index(chosen) + (-1 if event.shift else 1)) % len(order)]
        elif event.value in ("Delete", "Backspace"):
            self.on_remove(event)
        elif any(event.arrow):
            self._edit()
            for values, axis, steps in zip((self.x, self.y), self.axes(), event.arrow, strict=True):
                if steps:
                    values[chosen] = axis.value(
                        float(axis.fraction(values[chosen])) + KEY_STEP * steps
                    )
            self._make_room()

    def on_add(self, event: Event) -> None:
        self._add(*(float(values.mean()) for values in self.points()))

    def on_remove(self, event: Event) -> None:
        self._edit()
        del self.y[self.current()], self.x[self.current()]
        self.selected = None

    def _add(self, x: float, y: float) -> None:
        self._edit()
        self.selected, self.x, self.y = len(self.x), [*self.x, x], [*self.y, y]

    def _edit(self) -> None:
        """Put the points, the axes and the selection into the state, so that they stay put."""
        self.selected, self.limits = self.current(), [axis.ends.tolist() for axis in self.axes()]
        self.x, self.y = (values.tolist() for values in self.points())

    def _forget_edits(self) -> None:
        self.x, self.y, self.limits, self.headings, self.selected = [], [], [], [], None

    def _make_room(self) -> None:
        limits = []
        for values, axis in zip((self.x, self.y), self.axes(), strict=True):
            along = float(axis.fraction(values[self.current()]))
            limits.append(_padded(axis.ends, GROWTH * (along < EDGE), GROWTH * (along > 1 - EDGE)))
        self.limits = limits

    def view(self) -> View:
        (x, y), chosen = self.points(), self.current()
        if not FEWEST <= x.size <= MOST:
            raise ValueError(f"a bench needs at least {FEWEST} points, and holds at most {MOST:,}")
        shares, leverages = leverage.shares(x), leverage.leverage(x)
        threshold = self.given["thresholds"][x.size - FEWEST]
        count = float(leverage.effective_points(x))
        others = np.delete(x, chosen), np.delete(y, chosen)
        lines = {
            "Least squares": (leverage.least_squares(x, y), "ink solid"),
            "Point left out": (
                leverage.least_squares(*others) if np.ptp(others[0]) else None,
                "orange dashed",
            ),
            f"{ROBUST[self.robust].capitalize()} line": (self._robust(x, y), "green dotted"),
        }
        alt = (
            f"A scatter plot of {x.size:,} points, each sized by its share, and three fitted lines."
        )
        plot = Plot(alt, *self.axes(), height=20, name="points", look="crosshair")
        _draw_alarm_zones(plot, x, threshold)
        for line, look in reversed(lines.values()):
            ends = plot.x.ends if line else np.array([])
            plot.line(ends, line.intercept + line.slope * ends if line else ends, look)
        _draw_points(plot, x, y, shares, leverages > threshold, chosen)
        alarm = bool(leverages.max() > threshold)
        readouts = {
            "Information": [
                Readout(
                    "Effective points",
                    f"{num(count, 1)} of {x.size:,}",
                    "blue headline",
                    count / x.size,
                ),
                Readout("Point’s share", pct(shares[chosen], 1), "orange dot"),
            ],
            "Slope": [
                Readout(label, slope_text(line), look) for label, (line, look) in lines.items()
            ],
            "Leverage": [
                Readout("Largest", num(leverages.max(), 3)),
                Readout("Threshold", num(threshold, 3), "red zone"),
            ],
        }
        buttons = {"sample": "New sample", "add": "Add a point", "remove": "Remove it"}
        verdict = "Alarm: leverage past the threshold" if alarm else "No alarm"
        plots = [plot, _share_bar(shares, chosen)]
        return View(plots, readouts, buttons, verdict, "red" if alarm else "")

    def _robust(self, x: Array, y: Array) -> leverage.Line | None:
        if self.robust == "huber":
            return leverage.huber(x, y)
        waits = self.dragging and x.size > TRIMMED_IN_DRAG
        return None if waits else leverage.least_trimmed_squares(x, y)


def _padded(values: Array, below: float, above: float) -> list[float]:
    span = np.ptp(values) or 1.0
    return [float(values.min() - below * span), float(values.max() + above * span)]


def _draw_alarm_zones(plot: Plot, x: Array, threshold: float) -> None:
    """Shade the x values at which a point of this design is past the threshold."""
    distance = np.sqrt((threshold - 1 / x.size) * leverage.information(x))
    for edge, end in (x.mean() - distance, plot.x.low), (x.mean() + distance, plot.x.high):
        plot.area([np.clip(edge, *plot.x.ends), end], plot.y.low, plot.y.high, "red faint")


def _draw_points(
    plot: Plot, x: Array, y: Array, shares: Array, flagged: np.ndarray, chosen: int
) -> None:
    count = x.size if x.size <= CROWD else HANDLES_IN_CROWD
    handles = sorted({*shares.argsort()[-count:].tolist(), chosen})
    plot.dots(np.delete(x, handles), np.delete(y, handles), "blue small")
    least = POINT_WIDTH if x.size <= CROWD else POINT_WIDTH_IN_CROWD
    widths = np.sqrt(least**2 + AREA_OF_ALL * shares).tolist()
    for k in handles:
        look = ("orange selected" if k == chosen else "blue") + (" flagged" if flagged[k] else "")
        value = f"x {x[k]:g}, y {y[k]:g}, share {100 * shares[k]:.1f}%"
        plot.handle(
            k, x[k], y[k], look, f"Point {k + 1}", value=value, active=k == chosen, size=widths[k]
        )
    side = "under" if plot.y.fraction(y[chosen]) > CALLOUT_BELOW else "over"
    plot.text(x[chosen], y[chosen], pct(shares[chosen], 0), f"callout {side}")


def _share_bar(shares: Array, chosen: int) -> Plot:
    """The shares end to end, from the largest to the smallest."""
    across = Axis(0, 1, "All the shares end to end, the largest first", ticks=0)
    plot = Plot(
        "A bar divided into the points' shares.", across, Axis(0, 1, ticks=0), 1.2, look="strip"
    )
    order = (-shares).argsort(kind="stable")
    ends = np.append(0, shares[order].cumsum())
    place = order.tolist().index(chosen)
    plot.area([0, 1], 0, 1, "blue strong")
    plot.area(ends[place : place + 2], 0, 1, "orange full")
    cuts = ends[1:-1][shares[order][:-1] > NARROWEST_SHARE]
    plot.line(cuts.repeat(2), np.resize([-1, 2, 2, -1], 2 * cuts.size), "paper thin")
    return plot
