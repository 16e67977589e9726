"""Two real seasons, the four populations, and the slope that corrects a reading."""

from typing import Any

import numpy as np

from book.figures.marks import GUIDE, View, note
from book.figures.selection.shared import POPULATION_LINES, READINGS, RULE, true_curve
from lib.reports.digits import num, pct
from lib.reports.plotting import BLUE, GREY, INK, PALE, RED, Picture, canvas
from lib.selection import LABELS, POPULATIONS, RELIABILITY, density, exact_share, regression

ROWS = {"t": "heavy tails", "laplace": "heavy tails", "normal": "bell curve", "uniform": "no tails"}


def two_seasons(players: Any, best: Any) -> Picture:
    """Each player's second batting average against his first, with the leaders marked."""
    picture, axes = canvas(
        "A loose, rising cloud of batting averages in 2023 against 2022. Of the ten furthest "
        "right, most lie below the line of no change, and around a shallower line.",
        height=4.2,
    )
    first, second = players.columns
    axes.plot(players[first], players[second], ".", color=GREY, alpha=0.45, markeredgewidth=0)
    axes.plot(best[first], best[second], "o", color=RED)
    ends = np.array([0.13, 0.37])
    rule = players[second].mean() + players.corr().iloc[0, 1] * (ends - players[first].mean())
    axes.plot(ends, ends, **GUIDE | {"linestyle": ":"})
    axes.plot(ends, rule, color=INK)
    note(axes, "no change", 0.145, 0.14, 8, color=GREY)
    note(axes, "the rule", 0.37, rule[1], -1, -22, color=INK)
    note(axes, "best ten of 2022", 0.37, 0.23, -1, color=RED)
    axes.set(xlim=ends, ylim=(0.11, 0.37), xlabel=f"average in {first}")
    axes.set_ylabel(f"average in {second}")
    return picture


def view(*, depth: float) -> View:
    """Each population's shape, beside a bar for the fraction of its lead that the top keeps."""
    kept = {name: exact_share(name, depth) for name in ROWS}
    words = ", ".join(f"{LABELS[name]} {pct(each, 0)}" for name, each in kept.items())
    picture, axes = canvas(f"Bars for the fraction of its lead a group keeps: {words}.", height=4)
    scores = np.linspace(-3, 3, 121)
    for row, (name, fraction) in enumerate(kept.items()):
        colour, shape = POPULATION_LINES[name]["color"], POPULATIONS[name].scores.pdf(scores)
        axes.fill_between(scores / 11 - 0.42, 0.66 * shape - row, -row, color=colour, linewidth=0)
        axes.barh(0.25 - row, [1, fraction], 0.62, color=[PALE, colour])
        note(axes, f"{LABELS[name]}: {ROWS[name]}", -0.42, -row, 0, -9)
        note(axes, pct(fraction, 0), 1, 0.24 - row, 5, size=15, weight="bold")
    axes.plot([RELIABILITY] * 2, [-3.2, 0.7], **RULE | {"color": INK})
    note(axes, "the rule says 60%", RELIABILITY, 0.7, 0, 8)
    note(axes, "true scores", -0.42, 0.7, 0, 8)
    axes.set_title(f"How much of its lead does the top {pct(depth)} keep?")
    axes.set(xlim=(-0.85, 1.3), ylim=(-3.4, 1.1), xticks=[], yticks=[], frame_on=False)
    gap = np.ptp(np.round(100 * np.array(list(kept.values()))))  # between the figures as shown
    return picture, {
        "Correlation, in all four": "0.6",
        "Widest gap between bars": f"{num(gap, 0)} points",
    }


def uphill() -> Picture:
    """Two log-densities, with an arrow from each of a few readings to its mean true score."""
    picture, panels = canvas(
        "Two hills of log-density, with arrows that point from readings towards the summit. On "
        "the normal hill they lengthen all the way out. On the heavy-tailed one they shorten.",
        rows=2, height=5, sharex=True, sharey=True,
    )  # fmt: skip
    titles = {"normal": "Bell curve: ever steeper", "t": "Heavy tails: the slope eases"}
    x, readings = np.linspace(-3.2, 5.3, 86), np.array([-2.5, 1.5, 2.5, 3.5, 4.5])
    for axes, (name, title) in zip(panels, titles.items(), strict=True):
        axes.plot(x, np.log(density(name, x)), color=GREY)
        heights, ends = np.log(density(name, readings)), regression(name, readings)
        axes.plot(readings, heights, "o", color=INK)
        arrow = {"arrowstyle": "-|>", "color": BLUE, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
        for start, end, height in zip(readings, ends, heights, strict=True):
            axes.annotate("", (end, height), (start, height), arrowprops=arrow)
            if start > 0:
                note(axes, num(end - start, 1), start, height, 5, 6, color=BLUE)
        axes.set(title=title, ylabel="log-density", xlim=(-3.2, 5.6), ylim=(-12.5, 0.5))
        axes.set_yticks([-10, -5, 0])
    panels[1].set_xlabel("reading")
    return picture


def regressions() -> Picture:
    """The mean true score behind each reading, in each population."""
    picture, axes = canvas(
        "Four curves of mean true score against reading. The normal's is straight. Far out, the "
        "Laplace and t bend above it and the uniform flattens below it.",
        height=3.6,
    )
    for name, label in LABELS.items():
        style, curve = POPULATION_LINES[name], true_curve(name)
        axes.plot(READINGS, curve, **style)
        text = "normal:\nthe rule" if name == "normal" else label
        note(axes, text, 5.5, curve[-1], 4, 8 * (name == "t"), color=style["color"], weight="bold")
    axes.set(xlim=(0, 5.5), ylim=(0, 5.6), xlabel="reading", ylabel="mean true score")
    return picture
