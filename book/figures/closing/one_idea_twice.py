"""The rule as a weighted vote, the count behind a kernel, and noise turned into eruptions."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from book.figures.leverage.shared import draw_line
from book.figures.marks import GUIDE, View, log_x, note
from book.figures.selection.shared import POPULATION_LINES
from lib.leverage import least_squares, shares
from lib.montecarlo import Array, rms
from lib.reports.digits import num, pct
from lib.reports.plotting import BLUE, GREY, INK, ORANGE, Picture, canvas
from lib.selection import LABELS, Kernel

Denoiser = Callable[[Array], Array]


def scatter(first: Array, second: Array, top: int) -> Picture:
    """Second readings against first ones, which come highest first. Area shows share."""
    picture, ax = canvas(
        "Second season against first, with the least-squares line. Dots near the middle are "
        "specks. The twelve on the far right are the largest, and most lie above the line.",
        height=3.6,
    )
    areas = 1 + 4000 * shares(first)
    ax.scatter(first[top:], second[top:], areas[top:], BLUE, lw=0, alpha=0.5, rasterized=True)
    ax.scatter(first[:top], second[:top], areas[:top], ORANGE, edgecolors=INK, linewidths=0.6)
    draw_line(ax, least_squares(first, second), color=INK, linewidth=1.5)
    note(ax, "top 1%", first[0], second[0], dx=-9)
    ax.set(xlabel="reading in the first season", ylabel="reading in the second")
    return picture


def weights(readings: Array, *, place: int) -> View:
    """Where three estimates put their weight, among readings that come highest first."""
    bandwidth, x = Kernel().bandwidth(readings), readings[place - 1]
    panels = {
        "The mean": (np.ones(readings.size), GREY),
        "The slope": (shares(readings), BLUE),
        "One player’s correction": (np.exp(-0.5 * ((readings - x) / bandwidth) ** 2), ORANGE),
    }
    picture, axes = canvas(
        "Three histograms of the same readings under different weights. The mean's weight is in "
        "the middle, the slope's is pushed out to both sides, and the correction's is a narrow "
        "spike at the chosen player.",
        rows=3, sharex=True, height=3.9,
    )  # fmt: skip
    edges, counts = np.linspace(readings.min() - 0.1, readings.max() + 0.1, 50), {}
    for ax, (title, (w, colour)) in zip(axes, panels.items(), strict=True):
        heights, _ = np.histogram(readings, edges, weights=w)
        ax.stairs(heights / heights.max(), edges, fill=True, color=colour)
        ax.set(title=title, yticks=[], ylim=(0, 1.05), xlim=edges[[0, -1]])
        ax.spines["left"].set_visible(False)
        count = w.sum() ** 2 / np.sum(w**2)
        counts[f"Count for {title.lower()}"] = num(count, int(count < 10))
    axes[-1].set_xlabel("reading in the first season")
    return picture, counts


def calibration(trials: Mapping[str, tuple[Array, Array]], places: Sequence[int]) -> Picture:
    """The RMSE of the correction at each place in a study, against what the count predicts."""
    picture, ax = canvas(
        "Actual against predicted RMSE. From the 500th reading to about the tenth, all four "
        "populations lie close to the diagonal. For the highest few they fan out: the uniform "
        "above it, and the Laplace and the t well below.",
        height=3.8,
    )
    ax.axline((1, 1), (0.1, 0.1), color=INK, linewidth=1)
    for (name, (miss, predicted)), marker in zip(trials.items(), "osD^", strict=True):
        x, y = ([rms(column).value for column in each.T] for each in (predicted, miss))
        ax.plot(x, y, **POPULATION_LINES[name], marker=marker, ms=4, lw=1.2, label=LABELS[name])
        if name == "t":
            for place, text in (1, "1st"), (10, "10th"), (100, "100th"), (500, "500th"):
                k = places.index(place)
                note(ax, text, x[k], y[k], 6, -11)
    ticks = [0.1, 0.2, 0.5, 1]
    ax.set(yscale="log", xlim=(0.055, 1.7), ylim=(0.05, 1.5))
    ax.set_yticks(ticks, map(str, ticks))
    log_x(ax, ticks)
    ax.set(xlabel="RMSE predicted from the count", ylabel="actual RMSE")
    ax.legend(loc="upper left")
    return picture


def paths(levels: Array, walked: Array, data: Array) -> Picture:
    """Some draws on their way from noise to eruptions, beside the real eruptions."""
    picture, (ax, side) = canvas(
        "Eighty paths start widely scattered on the left, funnel inwards as the noise falls, and "
        "part into two streams that end opposite the two humps of the real eruptions' histogram.",
        columns=2, sharey=True, width_ratios=[5, 1], height=3.6,
    )  # fmt: skip
    order = walked[0].argsort()
    chosen = order[len(order) // 160 :: len(order) // 80]
    ax.plot(levels[::2], walked[::2, chosen], color=BLUE, linewidth=0.7, alpha=0.7)
    log_x(ax, [3, 1, 0.3, 0.1, 0.03])
    ax.set(xlim=(4, levels[-1]), ylim=(-1, 8), yticks=[0, 2, 4, 6, 8], ylabel="minutes")
    ax.set_xlabel("noise that remains, σ")
    counts, edges = np.histogram(data, 18)
    side.stairs(counts, edges, orientation="horizontal", fill=True, color=ORANGE)
    side.set(xticks=[], xlabel="real")
    side.spines["bottom"].set_visible(False)
    return picture


def geyser(data: Array, runs: Mapping[int, tuple[Denoiser, Array]], *, knots: int) -> View:
    """One of the learnt denoisers, and the eruptions that such denoisers make."""
    denoise, made = runs[knots]
    picture, (top, bottom) = canvas(
        "Above, the learnt denoiser at one level of noise. Below, a histogram of the eruptions "
        "made, with the real ones in outline. A straight line makes one bell. A curve with two "
        "level stretches makes the two humps.",
        rows=2, sharex=True, height=4.4,
    )  # fmt: skip
    x, edges = np.linspace(0.5, 6.5, 121), np.linspace(0.5, 6.5, 31)
    top.plot(x, x, **GUIDE)
    top.plot(x, denoise(x), color=BLUE)
    top.set(title="The denoiser when σ = 0.5", ylim=(0.5, 6.5), ylabel="its guess")
    for values, look in (made, {"fill": True, "color": BLUE}), (data, {"color": ORANGE, "lw": 2}):
        bottom.stairs(np.histogram(values, edges)[0] / len(values), edges, **look)
    note(bottom, "real", 5, 0.1, 2, color=INK)
    bottom.set(title="The eruptions made", xlabel="minutes", ylim=(0, 0.18), yticks=[])
    bottom.spines["left"].set_visible(False)
    return picture, {
        f"From 2.5 to 3.5 minutes, {name}": pct(float(np.mean(abs(values - 3) < 0.5)), 0)
        for name, values in (("made", made), ("real", data))
    }
