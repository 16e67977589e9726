"""An explorer with no kernel: native sliders over frames that are drawn in the build."""

import itertools
import json
import math
import operator
import re
from dataclasses import dataclass
from html import escape
from typing import Any

from book import FRAMES
from book.explorer.renderer import Renderer
from book.explorer.scene import Scene, Slider
from lib.reports.plotting import Picture

MOST_FRAMES = 500  # about half a megabyte, compressed
SAMPLES, FEWER_SAMPLES = 5, 3  # that the New sample button goes round
FEW_SETTINGS = 9  # with more, five samples of each would pass a chapter's 45 frames


@dataclass(frozen=True)
class Frames:
    """Shows itself as HTML and frames, which ``static/explorer.js`` brings to life.

    Most of a picture is the same from frame to frame. So each piece of SVG is sent once, and a
    frame lists its pieces by number.
    """

    scene: Scene

    @property
    def samples(self) -> int:
        if not self.scene.is_random:
            return 1
        settings = math.prod(len(slider.values) for slider in self.scene.sliders.values())
        return SAMPLES if settings <= FEW_SETTINGS else FEWER_SAMPLES

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        sliders = self.scene.sliders.values()
        steps = [range(len(slider.values)) for slider in sliders] + [range(self.samples)]
        if math.prod(map(len, steps)) > MOST_FRAMES:
            raise ValueError(f"an explorer may have at most {MOST_FRAMES} frames")
        start = (*(list(slider.values).index(slider.start) for slider in sliders), 0)
        first = self._view(start)
        html, renderer = self._html(*first), Renderer(first[0])
        # The frames that one move reaches from the start are sent first, in a file of their own.
        places: dict[str, list[tuple[int, ...]]] = {"near": [], "far": []}
        for place in itertools.product(*steps):
            moves = sum(map(operator.ne, place[:-1], start)) + place[-1]  # samples come in turn
            places["far" if moves > 1 else "near"].append(place)
        files, pieces = {}, dict[str, int]()
        for part in places:
            frames, sent = {}, len(pieces)
            for place in places[part]:
                picture, numbers = first if place == start else self._view(place)
                svg = re.split("(?=<g[ >])", renderer.svg(picture))
                frames[",".join(map(str, place))] = {
                    "svg": [pieces.setdefault(piece, len(pieces)) for piece in svg],
                    "alt": picture.alt,
                    "numbers": numbers,
                }
            files[part] = {"pieces": list(pieces)[sent:], "frames": frames}
        return {"text/plain": f"An explorer. {self.scene.hint}", "text/html": html, FRAMES: files}

    def _html(self, picture: Picture, numbers: str) -> str:
        controls = "".join(map(_control, self.scene.sliders, self.scene.sliders.values()))
        if self.samples > 1:
            controls += (
                f'<div class="sample"><button type="button" data-samples="{self.samples}" disabled>'
                f"New sample</button><span>Stored sample <b>1 of {self.samples}</b></span></div>"
            )
        return (
            '<div class="explorer tex2jax_ignore" role="group" aria-label="Explorer" data-frames>'
            f'<p class="hint"><strong>Try it.</strong> {escape(self.scene.hint)}</p>'
            f'<div class="controls">{controls}</div>{picture._repr_html_()}'
            f'<div class="numbers" aria-live="polite">{numbers}</div>'
            "<noscript><p>With scripts off, the sliders stay at these settings.</p></noscript>"
            "</div>"
        )

    def _view(self, place: tuple[int, ...]) -> tuple[Picture, str]:
        *steps, sample = place
        sliders = zip(self.scene.sliders.items(), steps, strict=True)
        return self.scene.view({name: s.values[step] for (name, s), step in sliders}, sample)


def _control(name: str, slider: Slider) -> str:
    texts = [str(slider.text(value)) for value in slider.values]
    start = list(slider.values).index(slider.start)
    label, text = escape(slider.label), escape(texts[start])
    return (
        f'<div class="control"><span aria-hidden="true">{label}</span><b aria-hidden="true">{text}'
        f'</b><input type="range" name="{name}" min="0" max="{len(texts) - 1}" step="1" '
        f'value="{start}" disabled autocomplete="off" aria-label="{label}" '
        f'aria-valuetext="{text}" data-texts="{escape(json.dumps(texts))}" '
        f'data-values="{escape(json.dumps(list(map(str, slider.values))))}"></div>'
    )
