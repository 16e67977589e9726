"""A bench under a kernel: the same scene through anywidget, with ipywidgets sliders.

Every update is made in answer to a message, on the kernel's own thread, since Colab passes on no
others. So an animation is paced by the browser, which asks for each frame.
"""

from functools import partial
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets

from book.benches.events import answer, bench_class
from book.benches.model import Json

STATIC = Path(__file__).parents[1] / "static"


class Scene(anywidget.AnyWidget):
    """The part that ``bench.js`` draws."""

    _esm = "".join(
        path.read_text(encoding="utf-8")
        for path in (STATIC / "bench.js", Path(__file__).with_suffix(".js"))
    )
    _css = (STATIC / "bench.css").read_text(encoding="utf-8")
    html = traitlets.Unicode().tag(sync=True)


class LiveBench(widgets.VBox):
    """Sliders over a scene. A drag that changes a slider's value moves the slider too."""

    def __init__(self, name: str, given: Json) -> None:
        self.name, self.given, self.state = name, given, dict[str, Any]()
        self.scene, self.steps = Scene(), bench_class(name).sliders
        self.scene.on_msg(self._receive)
        self.sliders = {
            field: widgets.SelectionSlider(
                description=slider.label,
                options=[(str(slider.text(value)), value) for value in slider.values],
                style={"description_width": "8em"},
                layout={"width": "95%", "max_width": "48em"},
            )
            for field, slider in self.steps.items()
        }
        self.act(None)
        for field, slider in self.sliders.items():
            slider.observe(partial(self._slide, field), names="index")
        super().__init__([*self.sliders.values(), self.scene])
        self.add_class("bench-widget")

    def act(self, event: Json | None) -> bool:
        """Answer one event, and say whether an animation is running."""
        reply = answer(self.name, self.given, self.state, event, site=False)
        self.state, self.scene.html = reply["state"], reply["scene"]
        for field, slider in self.sliders.items():
            slider.value = self.state[field]
        return reply["running"]

    def _slide(self, field: str, change: Any) -> None:
        if self.steps[field].values[change["new"]] != self.state[field]:
            self.act({"type": "slide", "target": field, "value": change["new"]})

    def _receive(self, scene: Scene, message: Json, buffers: object) -> None:
        running = False
        try:
            running = self.act(message["event"])
        finally:  # the browser sends nothing more until it has an answer
            scene.send({"id": message["id"], "running": running})
