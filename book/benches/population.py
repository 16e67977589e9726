"""Shape the true scores by hand, and see Tweedie's curve bend away from the correlation rule."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from book.benches.model import Bench, Event, Readout, Slider, View
from book.benches.plot import Axis, Plot
from lib import selection
from lib.montecarlo import Array
from lib.reports.digits import num
from lib.selection.populations import Normal

SPACING = 0.5
KNOTS = SPACING * np.arange(-7, 8)
GRID = np.linspace(-4, 4, 129)  # it holds every knot
HEIGHT = Axis(0, 1.12, "Density", ticks=0)
ERROR_VARIANCES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
KEY_STEP, READING_STEP = 0.02, 0.1
POSTERIOR_HEIGHT = 0.4  # it is drawn to a scale of its own, since so few give any one reading
LABEL_LIMIT = 2.6  # farther out, its label would leave the plot
PADDING = 3  # zero heights past each end, for the spline's outer pieces
SHAPES = {
    "Bell": np.exp(-(KNOTS**2) / 1.2),
    "Heavy tails": (1 + KNOTS**2 / 1.2) ** -2.5,
    "Flat": 0.7 * (abs(KNOTS) <= 1),
    "Two humps": np.exp(-((abs(KNOTS) - 1.5) ** 2) / 0.6) * 0.8,
}


def _heights(shape: str) -> list[float]:
    return SHAPES[shape].round(6).tolist()


class Drawn:
    """The law whose density is a smooth curve through a height at each knot."""

    def __init__(self, heights: list[float]) -> None:
        self.roots = np.pad(np.sqrt(heights), PADDING)
        self.area = float(np.trapezoid(self.curve(GRID), GRID))
        if not self.area:
            raise ValueError("a population needs somebody in it, so one handle must stay up")

    def curve(self, x: Array) -> Array:
        """A Catmull-Rom spline through the heights' roots, squared so that it is never negative."""
        place = np.clip((x - KNOTS[0]) / SPACING, -1, KNOTS.size) + PADDING
        k, t = place.astype(int), place % 1
        a, b, c, d = (self.roots[k + step] for step in (-1, 0, 1, 2))
        root = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
        return np.maximum(root, 0) ** 2

    def pdf(self, x: Array) -> Array:
        return self.curve(x) / self.area

    def support(self) -> tuple[float, float]:
        return GRID[0], GRID[-1]

    def mean(self) -> float:
        return float(np.average(GRID, weights=self.curve(GRID)))

    def var(self) -> float:
        return float(np.average((GRID - self.mean()) ** 2, weights=self.curve(GRID)))


@dataclass
class Population(Bench):
    """``heights`` draw the true scores, and ``reading`` is the one that the read-outs follow."""

    heights: list[float] = field(default_factory=lambda: _heights("Heavy tails"))
    error_variance: float = 0.4
    reading: float = 3.0
    selected: int = KNOTS.size // 2

    hint = "Draw on the top panel to shape the true scores. Drag below it to pick a reading."
    keys = "Up and down change a height. Left and right go along, or move the reading."
    sliders: ClassVar[dict[str, Slider]] = {
        "error_variance": Slider("Error variance", ERROR_VARIANCES)
    }

    def on_press(self, event: Event) -> None:
        if event.plot == "scores":
            self.selected = _nearest_knot(event)
        if not event.target:
            self.on_drag(event)

    def on_drag(self, event: Event) -> None:
        if event.plot != "scores":
            self.reading = round(_across().value(event.x), 1)
            return
        # A quick hand skips knots, so those between take heights along a straight line.
        knot, height = _nearest_knot(event), min(HEIGHT.value(event.y), 1)
        start, end = sorted([(self.selected, self.heights[self.selected]), (knot, height)])
        heights = np.array(self.heights, dtype=float)
        heights[start[0] : end[0] + 1] = np.linspace(start[1], end[1], end[0] - start[0] + 1)
        heights[knot] = height
        self.selected, self.heights = knot, heights.round(6).tolist()

    def on_key(self, event: Event) -> None:
        right, up = event.arrow
        if event.target == "reading":
            moved = self.reading + READING_STEP * (right + up)
            self.reading = round(float(np.clip(moved, GRID[0], GRID[-1])), 1)
            return
        self.selected = int(np.clip(int(event.target) + right, 0, KNOTS.size - 1))
        self.heights = list(self.heights)
        self.heights[self.selected] = round(
            min(max(self.heights[self.selected] + KEY_STEP * up, 0), 1), 6
        )

    def on_shape(self, event: Event) -> None:
        self.heights = _heights(event.target)

    def view(self) -> View:
        scores, noise = Drawn(self.heights), self.error_variance
        people = selection.Population("drawn", "drawn", scores, Normal(noise))
        x = np.append(GRID, self.reading)  # so each curve ends with its value at the reading
        density, slope = selection.density(people, x), selection.log_slope(people, x)
        tweedie = x + noise * slope
        # The rule is Tweedie's formula for normal readings with the same mean and variance.
        normal_slope = (scores.mean() - x) / (scores.var() + noise)
        rule = x + noise * normal_slope
        value = num(self.reading, 1)
        readouts = {
            f"True score behind {value}": [
                Readout("Tweedie", num(tweedie[-1], 2), "blue solid headline"),
                Readout("The rule", num(rule[-1], 2), "grey dashed"),
            ],
            f"Slope at {value}": [
                Readout("As drawn", num(slope[-1], 2), "blue solid"),
                Readout("If normal", num(normal_slope[-1], 2), "grey dashed"),
            ],
            "Variance": [
                Readout("True scores", num(scores.var(), 2), "green zone"),
                Readout("Readings", num(scores.var() + noise, 2), "ink solid"),
                Readout("Reliability", num(scores.var() / (scores.var() + noise), 2)),
            ],
        }
        alt = "The slope of the log-density of readings, and the straight line of a normal curve."
        up = Axis(-6, 6, "Slope of the log-density of readings", ticks=2)
        slopes = Plot(alt, _across(), up, height=6.5, name="slope", look="sideways joined")
        alt = "The mean true score at each reading, by Tweedie's formula and by the rule."
        up = Axis(-3.6, 3.6, "Mean true score", ticks=3)
        expected = Plot(alt, _across("Reading"), up, height=12, name="expected", look="sideways")
        expected.line(GRID[[0, -1]], GRID[[0, -1]], "grey hairline")
        for plot, curve, straight in (slopes, slope, normal_slope), (expected, tweedie, rule):
            plot.area(GRID, straight[:-1], curve[:-1], "blue faint")
            plot.line([self.reading] * 2, plot.y.ends, "orange thin")
            plot.line(GRID, straight[:-1], "grey dashed")
            plot.line(GRID, curve[:-1], "blue solid")
        slopes.marker(self.reading, slope[-1], "orange")
        expected.handle(
            "reading",
            self.reading,
            tweedie[-1],
            "orange selected",
            "Reading",
            value=value,
            size=0.9,
        )
        buttons = {f"shape:{name}": name for name in SHAPES}
        return View(
            [self._densities(scores, density * scores.area), slopes, expected], readouts, buttons
        )

    def _densities(self, scores: Drawn, readings: Array) -> Plot:
        alt = "The density of true scores as drawn, and the wider, smoother density of readings."
        plot = Plot(alt, _across(), HEIGHT, height=9.5, name="scores", look="drawable joined")
        plot.area(GRID, 0, scores.curve(GRID), "green")
        plot.line(GRID, scores.curve(GRID), "green thin")
        plot.line([self.reading] * 2, HEIGHT.ends, "orange thin")
        plot.line(GRID, readings[:-1], "ink solid")
        # By Bayes' theorem, these are the true scores of those who give the chosen reading.
        behind = scores.curve(GRID) * Normal(self.error_variance).pdf(self.reading - GRID)
        plot.area(GRID, 0, POSTERIOR_HEIGHT * behind / behind.max(), "orange")
        place = np.clip(np.average(GRID, weights=behind), -LABEL_LIMIT, LABEL_LIMIT)
        plot.text(place, POSTERIOR_HEIGHT, f"who reads {num(self.reading, 1)}", "caption")
        for k, (knot, height) in enumerate(zip(KNOTS, self.heights, strict=True)):
            label, value = f"Height at a true score of {num(knot, 1)}", num(height, 2)
            plot.handle(
                k,
                knot,
                height,
                "green knot upright",
                label,
                value=value,
                active=k == self.selected,
                size=0.8,
            )
        return plot


def _across(title: str = "") -> Axis:
    return Axis(GRID[0], GRID[-1], title, ticks=4)


def _nearest_knot(event: Event) -> int:
    return int(abs(KNOTS - _across().value(event.x)).argmin())
