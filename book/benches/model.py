"""What every bench is made of: a state, the events that change it, and a view of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np

from book.benches.plot import Plot
from lib.leverage import Line
from lib.montecarlo import stream
from lib.reports.digits import num

Json = dict[str, Any]

ARROWS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowDown": (0, -1), "ArrowUp": (0, 1)}
PLAIN_SLOPES = (0.095, 1e5)  # the sizes that two decimal places suit
SHIFT_STEPS = 5  # an arrow key goes this many times as far with Shift held


@dataclass(frozen=True)
class Event:
    """Something that the reader did. Its ``type`` names the bench's method, after ``on_``.

    ``press``, ``drag`` and ``release`` have a ``plot``, and a place in it from (0, 0) at the bottom
    left to (1, 1). ``key`` has the key as its ``value``, and ``slide`` has the slider's step.
    """

    type: str
    target: str = ""  # the handle or slider, if any
    value: Any = None
    plot: str = ""
    x: float = 0.0
    y: float = 0.0
    size: Sequence[float] = (1, 1)  # of the plot, in pixels
    shift: bool = False

    @property
    def arrow(self) -> tuple[int, int]:
        """The steps to the right and upwards that a key asks for."""
        right, up = ARROWS.get(self.value, (0, 0))
        steps = SHIFT_STEPS if self.shift else 1
        return steps * right, steps * up


@dataclass(frozen=True)
class Slider:
    """The values that one field of the state may take, and how each is worded."""

    label: str
    values: Sequence[Any]
    text: Callable[[Any], Any] = str


@dataclass(frozen=True)
class Readout:
    """A number beside the picture. With the ``look`` of a line or dot, it is also its legend."""

    label: str
    value: str
    look: str = ""
    bar: float | None = None  # how much of a bar to fill, from 0 to 1


@dataclass(frozen=True)
class View:
    """Plots, read-outs in titled groups, and buttons by the type of event that each sends."""

    plots: list[Plot]
    readouts: dict[str, list[Readout]]
    buttons: dict[str, str]
    verdict: str = ""
    verdict_look: str = ""


@dataclass
class Bench(ABC):
    """A subclass's fields are its whole state, and are plain JSON, so that a link can hold them.

    ``given`` is what :meth:`prepare` returned. It never changes.
    """

    given: Json = field(repr=False)

    hint: ClassVar[str]
    keys: ClassVar[str]  # help for the keyboard, shown when a handle has the focus
    sliders: ClassVar[dict[str, Slider]] = {}
    takes_columns: ClassVar[bool] = False  # whether it has ``on_paste``

    def __post_init__(self) -> None:
        for name, slider in self.sliders.items():
            if getattr(self, name) not in slider.values:
                raise ValueError(f"the slider for {name} has no such step")

    @classmethod
    def prepare(cls) -> Json:
        """Whatever a page cannot work out: it has no ``BOOK_SEED``, SciPy, pandas or data sets."""
        return {"seed": int(stream("bench", cls.__name__).integers(2**31))}

    @property
    def running(self) -> bool:
        """Whether an animation is under way, so that the bench wants a ``tick``."""
        return False

    def state(self) -> Json:
        return {each.name: getattr(self, each.name) for each in fields(self)[1:]}

    def handle(self, event: Event) -> None:
        if method := getattr(self, f"on_{event.type}", None):
            method(event)

    def on_slide(self, event: Event) -> None:
        setattr(self, event.target, self.sliders[event.target].values[event.value])

    def slider_text(self, name: str) -> str:
        return str(self.sliders[name].text(getattr(self, name)))

    @abstractmethod
    def view(self) -> View:
        """What to show. A state that cannot be shown raises ``ValueError``, with the reason."""


def slope_text(line: Line | None) -> str:
    """A slope to two places, or to two digits if that would hide it or run too long."""
    if line is None:
        return "–"
    slope = float(line.slope)
    is_plain = PLAIN_SLOPES[0] <= abs(slope) < PLAIN_SLOPES[1]
    return num(slope, 2) if is_plain else f"{slope:z.2g}".replace("-", "−")


def generator(seed: int, sample: int) -> np.random.Generator:
    """The random numbers of one sample. The same in the build, in the page and under a kernel."""
    return np.random.default_rng([seed, sample])
