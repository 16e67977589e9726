"""An explorer's frames as SVG, drawn faster than one by one."""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.axis import Axis

from lib.reports.plotting import Picture


class Renderer:
    """Draws an explorer's pictures with one layout, which holds the axes still.

    Ticks and their labels take half of the time to draw, and seldom change from frame to frame.
    So they are a layer of their own, drawn once for each way that they can look.
    """

    def __init__(self, first: Picture) -> None:
        self.positions = [axes.get_position(original=True) for axes in first.axes]
        self.backgrounds: dict[str, str] = {}

    def svg(self, picture: Picture) -> str:
        if len(picture.axes) != len(self.positions):
            return picture.svg()
        picture.set_layout_engine(None)
        for axes, position in zip(picture.axes, self.positions, strict=True):
            axes.set_position(position)
        scales = [axis for axes in picture.axes for axis in (axes.xaxis, axes.yaxis)]
        back = [picture.patch, *scales, *(axes.patch for axes in picture.axes)]
        key = str([axes.axison for axes in picture.axes] + list(map(_appearance, scales)))
        if key not in self.backgrounds:
            parts = [part for each in (picture, *picture.axes) for part in each.get_children()]
            self.backgrounds[key] = _without(picture, set(parts) - {*back, *picture.axes})
        front = _without(picture, set(back))
        return self.backgrounds[key].removesuffix("</svg>") + front[front.index(">") + 1 :]


def _appearance(axis: Axis) -> list[Any]:
    ticks = axis.get_majorticklocs()
    words = axis.get_major_formatter().format_ticks(list(ticks)), axis.get_label_text()
    return [list(axis.get_view_interval()), axis.get_scale(), list(ticks), words]


def _without(picture: Picture, parts: set[Artist]) -> str:
    shown = [part for part in parts if part.get_visible()]
    for part in shown:
        part.set_visible(False)
    svg = picture.svg()
    for part in shown:
        part.set_visible(True)
    return svg
