"""The text that the search page looks through. Sphinx's own index has no numbers or snippets."""

import json
import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import Any

from docutils import nodes
from pylatexenc.latex2text import LatexNodes2Text
from sphinx import addnodes
from sphinx.application import Sphinx

from book.extension.gathered import is_explanation
from lib.reports.spelling import tidy

Passage = tuple[str, str, str]  # its anchor, the name that it is listed under if any, and its text

NAMES = (nodes.title, nodes.term, addnodes.desc_signature)
UNLISTED = {"quibble", "functions"}  # one is not shown in its chapter, and the other is only links
LATEX = LatexNodes2Text()


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", lambda app: setattr(app.builder, "search", False))
    app.connect("html-collect-pages", lambda app: [("search", {}, "search.html")])
    app.connect("doctree-read", _note_text, priority=900)
    app.connect("build-finished", _write)


def _note_text(app: Sphinx, doctree: nodes.document) -> None:
    app.env.metadata[app.env.docname]["passages"] = list(_passages(doctree))


def _passages(doctree: nodes.document) -> Iterator[Passage]:
    node: Any
    for node in doctree.findall(nodes.Element):
        if isinstance(node, nodes.raw):  # the rows of the essay's figures
            for anchor, row in re.findall(r'<tr id="([^"]*)">(.*?)</tr>', node.astext()):
                cells = unescape(re.sub(r"(<[^>]*>)+", " · ", row))
                yield anchor, "", tidy(cells).strip(" ·")
        elif isinstance(node, NAMES) and (anchors := node["ids"] or node.parent["ids"]):
            opening = node.parent.next_node(nodes.paragraph)
            name = node.get("fullname") or _words(node)
            yield anchors[0], name, _words(opening) if opening else ""
        elif isinstance(node, nodes.paragraph | nodes.caption) and (home := _home(node)):
            term = f"{_words(home)}: " if isinstance(home, nodes.term) else ""
            yield home["ids"][0], "", term + _words(node)


def _home(node: Any) -> Any:
    """The nearest node with an anchor, at or above this one.

    What is left out of the search has none: the ``UNLISTED``, and the answer to a question.
    """
    while node is not None and UNLISTED.isdisjoint(node["classes"]) and not is_explanation(node):
        is_entry = isinstance(node, addnodes.desc | nodes.definition_list_item)
        if (home := node[0] if is_entry else node)["ids"]:
            return home
        node = node.parent
    return None


def _words(node: nodes.Node) -> str:
    """A node's text, with its formulas spelt out."""
    return tidy("".join(_pieces(node)))


def _pieces(node: Any) -> Iterator[str]:
    if isinstance(node, nodes.Text):
        yield node.astext()
    elif isinstance(node, nodes.math):
        yield LATEX.latex_to_text(node.astext())
    elif isinstance(node, addnodes.pending_xref) and node["reftype"] == "numref":
        yield "the figure"  # it has no number yet
    elif isinstance(node, addnodes.pending_xref) and node["refdomain"] == "cite":
        yield re.sub(r"(\d{4})", r" \1", node["reftarget"]).title().join("()")
    elif not isinstance(node, nodes.raw):
        for child in node.children:
            yield from _pieces(child)


def _write(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        pages = sorted(app.env.found_docs)
        found = [(p, _words(app.env.titles[p]), app.env.metadata[p]["passages"]) for p in pages]
        # A script, because a page that is opened from disk may not fetch.
        (Path(app.outdir) / "passages.js").write_text(f"const PAGES = {json.dumps(found)};")
