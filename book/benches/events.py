"""From a bench's name, its state and an event to its next state and scene."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

from book.benches import markup
from book.benches.model import Bench, Event, Json

NAMES = ("slopes", "tails", "population", "overturn")


def bench_class(name: str) -> type[Bench]:
    """The class of the bench with this name."""
    if name not in NAMES:
        raise ValueError(f"unknown bench {name!r}: choose from {', '.join(NAMES)}")
    return getattr(import_module(f"book.benches.{name}"), name.capitalize())


def answer(
    name: str, given: Json, state: Json, event: Mapping[str, Any] | None = None, site: bool = True
) -> Json:
    """The ``state`` after an event, its ``scene``, and whether it is ``running`` an animation.

    An event that asks for the impossible leaves the state as it was, and the scene says why.
    """

    @np.errstate(over="raise", invalid="raise", divide="raise")
    def reply(event: Mapping[str, Any] | None, message: str = "") -> Json:
        current = bench_class(name)(given, **state)
        if event:
            current.handle(Event(**event))
        scene = markup.scene(current, message, site)
        return {"state": current.state(), "scene": scene, "running": current.running}

    try:
        return reply(event)
    except ValueError as error:
        message = f"{str(error)[:1].upper()}{str(error)[1:]}."
    except ArithmeticError:
        message = "Those numbers are too large or too small to work with."
    return reply(None, message)
