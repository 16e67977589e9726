"""Questions and exercises that a reader answers in the page.

This marks them up so that they read well on paper and with no scripts. ``static/predict.js`` and
``static/try-it.js`` then make them answer back.
"""

from html import escape
from itertools import count
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

logger = logging.getLogger(__name__)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _mark_up_questions)
    app.connect("doctree-read", _mark_up_editors)


def _mark_up_questions(app: Sphinx, doctree: nodes.document) -> None:
    """Turn a Predict box's task list into plain choices, and pair it with the next Solution."""
    box: Any
    for box in list(doctree.findall(nodes.admonition)):
        choices = box.next_node(lambda node: "contains-task-list" in _classes(node))
        if "predict" not in box["classes"] or choices is None:
            continue
        ticks = [raw for raw in choices.findall(nodes.raw) if "task-list-item" in raw.astext()]
        right = [place for place, tick in enumerate(ticks) if "checked" in tick.astext()]
        solution = box.next_node(_is_solution, descend=False, ascend=True)
        if len(right) != 1 or len(ticks) != len(choices) or solution is None:
            message = "a Predict box needs one ticked choice, and a Solution after it"
            logger.warning(message, location=box)
            continue
        for tick, item in zip(ticks, choices.children, strict=True):
            tick.parent.remove(tick)
            item["classes"] = []
        choices["classes"] = ["choices", f"key-{right[0]}"]
        solution["container_classes"] = [*solution["container_classes"], "explanation"]


def _classes(node: Any) -> list[str]:
    return node["classes"] if isinstance(node, nodes.Element) else []


def _is_solution(node: Any) -> bool:
    is_dropdown = isinstance(node, nodes.Element) and node.get("design_component") == "dropdown"
    return is_dropdown and node[0].astext() == "Solution"


def _mark_up_editors(app: Sphinx, doctree: nodes.document) -> None:
    """Wrap each starter in an element that carries its check."""
    numbers = count(1)
    cell: Any
    for cell in list(doctree.findall(nodes.container)):
        if check := cell.get("cell_metadata", {}).get("check"):
            opening = (
                f'<div class="try-it tex2jax_ignore" id="try-it-{next(numbers)}" '
                f'data-check="{escape(check)}">'
            )
            closing = (
                "<noscript><p>With scripts on, you can edit and run this.</p></noscript></div>"
            )
            starter = cell.next_node(nodes.literal_block)
            cell.parent.replace(cell, [_html(opening), starter, _html(closing)])


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")
