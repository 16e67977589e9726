"""Select the top of a first reading, and see how far it falls beside three forecasts."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar

import numpy as np

from book.benches.model import Bench, Event, Readout, Slider, View, generator
from book.benches.plot import Axis, Plot
from lib import selection
from lib.montecarlo import Array, group_size, rms
from lib.reports.digits import num, pct
from lib.selection.studies import corrected_top

SIZES = (50, 100, 150, 250, 500, 1000, 2000, 4000, 8000, 16_000)
# In thousandths, and close enough together that the cut seems to follow the hand.
DEPTHS = [
    k / 1000
    for k in (
        *range(1, 10),
        *range(10, 20, 2),
        *range(20, 50, 5),
        *range(50, 100, 10),
        *range(100, 501, 20),
    )
]
RELIABILITIES = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
STUDIES = 100
METHODS = {
    "Rule": selection.Rule(),
    "Kernel": selection.Kernel(),
    "Log-spline": selection.LogSpline(),
}
LOOKS = {
    "Second reading": "green dot",
    "Rule": "grey dashed",
    "Kernel": "blue solid",
    "Log-spline": "orange solid",
}
KNOTS = 60  # with so many, interpolation moves a fraction kept by under 0.002
KEPT = Axis(0, 1.2, "Fraction of the lead kept", ticks=6)
BIN_WIDTHS = 0.005, 0.02  # the finer is for studies that differ too little for the coarser
FULL_BIN = 12  # studies: until a bin holds so many, the histogram is still growing
CURVE_POINTS = 200
DOTS = {250: "large", 2000: "small", SIZES[-1]: "tiny"}  # by the most readings that each suits
FEW = 50  # a top group this small has large dots, whatever the rest have
NEGLIGIBLE = 1e-15  # a chance so small that the regression there is mostly rounding


@dataclass(frozen=True)
class Setting:
    """All that decides a study's readings, but for its number. Readings have variance 1."""

    seed: int
    name: str
    n: int
    reliability: float


@dataclass(frozen=True)
class Study:
    """Two readings of everyone, from the highest first one down, and the top half's forecasts."""

    first: Array
    second: Array
    forecasts: dict[str, Array]


def population(name: str, reliability: float) -> selection.Population:
    each = selection.POPULATIONS[name]
    scores = replace(each.scores, variance=reliability)
    return replace(each, scores=scores, error=replace(each.error, variance=1 - reliability))


@lru_cache(maxsize=2)
def study(setting: Setting, sample: int) -> Study:
    people, rng = population(setting.name, setting.reliability), generator(setting.seed, sample)
    scores, first = people.draw(setting.n, rng)
    order = (-first).argsort()
    first, second = first[order], people.read(scores, rng)[order]
    deepest = group_size(setting.n, DEPTHS[-1])
    forecasts = {
        name: corrected_top(each, first[None], deepest, people.error_variance, KNOTS)[0]
        for name, each in METHODS.items()
    }
    return Study(first, second, forecasts)


@lru_cache(maxsize=20 * STUDIES)  # 2 kB each
def group_means(setting: Setting, sample: int) -> Array:
    """At each depth, the top group's mean first reading, second reading and three forecasts."""
    one, sizes = study(setting, sample), np.array([group_size(setting.n, each) for each in DEPTHS])
    rows = [each[: sizes[-1]] for each in (one.first, one.second, *one.forecasts.values())]
    return (np.cumsum(rows, axis=1)[:, sizes - 1] / sizes).T


def fractions_kept(setting: Setting, depth: float, samples: range) -> Array:
    """A row for each study: the fraction that its top group keeps, and the three forecasts."""
    means = np.array([group_means(setting, sample)[DEPTHS.index(depth)] for sample in samples])
    return means[:, 1:] / means[:, :1]


@lru_cache(maxsize=len(RELIABILITIES) * len(selection.POPULATIONS))
def true_fractions(name: str, reliability: float) -> Array:
    """``exact_share`` at every depth at once, without the SciPy that it needs."""
    edges = np.sinh(np.linspace(4, -0.1, 206))  # from a reading of 27 down past the median
    people, x = population(name, reliability), (edges[1:] + edges[:-1]) / 2
    chances = -np.diff(edges) * selection.density(people, x)
    x, chances = x[chances > NEGLIGIBLE], chances[chances > NEGLIGIBLE]
    depth, lead, kept = np.cumsum(
        chances * [np.ones(x.size), x, selection.regression(people, x)], axis=1
    )
    return np.interp(DEPTHS, depth, kept / lead)


@dataclass
class Tails(Bench):
    """The picture is of study ``sample``, the last of the ``studies`` run at this setting."""

    n: int = 1000
    depth: float = 0.01
    reliability: float = 0.6
    population: str = "t"
    sample: int = 1
    studies: int = 1
    to_run: int = 0

    hint = "Each dot is one person, read twice. Drag the cut, and see how far the top group falls."
    keys = "The left and right arrows move the cut. Hold Shift for longer steps."
    sliders: ClassVar[dict[str, Slider]] = {
        "n": Slider("Readings", SIZES, num),
        "depth": Slider("Depth", DEPTHS, lambda depth: f"top {pct(depth)}"),
        "reliability": Slider("Reliability", RELIABILITIES),
        "population": Slider("Population", list(selection.LABELS), selection.LABELS.get),
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (1 <= self.studies <= STUDIES and 0 <= self.to_run <= STUDIES):
            raise ValueError(f"a bench runs at most {STUDIES} studies")

    @property
    def running(self) -> bool:
        return self.to_run > 0

    @property
    def setting(self) -> Setting:
        return Setting(self.given["seed"], self.population, self.n, self.reliability)

    def axis(self, title: str = "") -> Axis:
        """Wide enough for most studies at this setting, and the same for all of them."""
        heavy = self.population in ("laplace", "t")
        return Axis(-3.6, 4.2 + heavy * np.log10(self.n / 20), title)

    def cuts(self) -> Array:
        """At each depth, the reading halfway between the last one in and the first one out."""
        first = study(self.setting, self.sample).first
        sizes = np.array([group_size(self.n, depth) for depth in DEPTHS])
        return (first[sizes - 1] + first[sizes]) / 2

    def on_slide(self, event: Event) -> None:
        super().on_slide(event)
        if event.target != "depth":
            self.studies, self.to_run = 1, 0

    def on_drag(self, event: Event) -> None:
        distances = abs(self.cuts() - self.axis().value(event.x))
        self.depth = DEPTHS[np.flatnonzero(distances == distances.min())[-1]]

    def on_press(self, event: Event) -> None:
        if not event.target:
            self.on_drag(event)

    def on_key(self, event: Event) -> None:
        self.depth = DEPTHS[
            np.clip(DEPTHS.index(self.depth) - sum(event.arrow), 0, len(DEPTHS) - 1)
        ]

    def on_sample(self, event: Event) -> None:
        self.sample, self.studies = self.sample + 1, min(self.studies + 1, STUDIES)

    def on_run(self, event: Event) -> None:
        if self.running:
            self.to_run = 0
        else:
            self.sample, self.studies, self.to_run = self.sample + 1, 1, STUDIES - 1

    def on_tick(self, event: Event) -> None:
        if self.running:
            self.to_run -= 1
            self.on_sample(event)

    def view(self) -> View:
        step, size = DEPTHS.index(self.depth), group_size(self.n, self.depth)
        samples = range(self.sample - self.studies + 1, self.sample + 1)
        kept = fractions_kept(self.setting, self.depth, samples)
        lead, *later = group_means(self.setting, self.sample)[step]
        truth = true_fractions(self.population, self.reliability)[step]
        falls = zip(["Real", *METHODS], LOOKS.values(), later, strict=True)
        misses = zip(METHODS, (kept[:, 1:] - truth).T, strict=True)
        readouts = {
            "The group’s fall": [
                Readout(name, num(lead - mean, 2), look, 1 - mean / lead)
                for name, look, mean in falls
            ],
            f"The top {size:,} of {self.n:,}": [
                Readout("Mean lead", num(lead, 2), "ink ring"),
                Readout("Population keeps", num(truth, 2), "ink upright"),
            ],
            f"RMSE in {self.studies} studies" if self.studies > 1 else "Miss in the fraction": [
                Readout(name, num(rms(miss).value if miss.size > 1 else abs(miss[0]), 3))
                for name, miss in misses
            ],
        }
        buttons = {
            "sample": "New sample",
            "run": "Stop" if self.running else f"Run {STUDIES} studies",
        }
        plots = [self._scatter(step, size, lead, later[0]), _fractions(kept, truth)]
        return View(plots, readouts, buttons)

    def _scatter(self, step: int, size: int, lead: float, second: float) -> Plot:
        one, cut = study(self.setting, self.sample), float(self.cuts()[step])
        alt = (
            f"Second readings against first for {self.n:,} people. A cut marks the top {size:,}, "
            "who lie mostly below the diagonal, as do three curves of forecasts."
        )
        across, up = self.axis("First reading"), self.axis("Second reading")
        plot = Plot(alt, across, up, height=17, name="readings", look="sideways")
        plot.area([cut, across.high], up.low, up.high, "green faint")
        plot.line(across.ends, across.ends, "grey thin")
        plot.text(-3.1, -3.1, "no fall", "after")
        dot = next(look for most, look in DOTS.items() if self.n <= most)
        plot.dots(one.first, one.second, f"grey pale {dot}")
        # Anyone off the scale is drawn at its edge, since the top group's mean depends on them.
        x, y = (each[:size].clip(*across.ends) for each in (one.first, one.second))
        plot.dots(x, y, f"green {'large' if size <= FEW else dot}")
        for name, curve in one.forecasts.items():
            ranks = np.unique(np.geomspace(1, curve.size, CURVE_POINTS).astype(int)) - 1
            plot.line(one.first[ranks], curve[ranks], f"{LOOKS[name]} fine still")
        plot.line([cut, cut], up.ends, "green thin")
        plot.line([lead, lead], [lead, second], "ink solid")
        plot.marker(lead, lead, "ink ring large")
        plot.marker(lead, second, "green large")
        value = f"top {pct(self.depth)}"
        plot.handle("cut", cut, up.value(0.09), "green grip", "The cut", value=value)
        plot.text(cut, up.value(0.09), value, "before")
        return plot


def _fractions(kept: Array, truth: float) -> Plot:
    """A row for the second reading and each forecast, with this study's dot and a histogram."""
    alt = "Each study's fraction kept, as read again and as forecast, beside the true fraction."
    plot = Plot(alt, KEPT, Axis(0, len(LOOKS), ticks=0), height=10)
    width = BIN_WIDTHS[int(kept.std(axis=0).max() > 2 * BIN_WIDTHS[1])]
    for row, (name, look) in enumerate(LOOKS.items(), start=1):
        values, colour, floor = kept[:, row - 1], look.split()[0], len(LOOKS) - row + 0.2
        bins = np.round(values.clip(*KEPT.ends) / width).astype(int)  # the rule falls mid-bin
        counts = np.bincount(bins - bins.min())
        edges = width * (bins.min() - 0.5 + np.arange(counts.size + 1))
        heights = 0.72 * counts / max(counts.max(), FULL_BIN) * (len(values) > 1)
        plot.area(edges.repeat(2)[1:-1], floor, floor + heights.repeat(2), f"{colour} strong still")
        plot.line(KEPT.ends, floor, "grey hairline")
        plot.text(KEPT.low, floor, name, "row-name")
        plot.marker(values[-1], floor, colour)
    plot.line([truth, truth], plot.y.ends, "ink thin")
    return plot
