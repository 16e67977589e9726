"""Link terms to the glossary where they first appear, and each entry back to its definition.

A phrase is a term in every chapter. A single word may have other senses, so it is a term only from
the chapter that defines it to the end of that part.
"""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

logger = logging.getLogger(__name__)

GLOSSARY = "chapters/glossary"
EVERYDAY = "everyday"  # as in the glossary's "Power : everyday": it is linked only where defined


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _note_definitions)
    app.connect("doctree-read", _note_everyday_words)
    app.add_post_transform(LinkTerms)


def _folded(words: str) -> str:
    """Words as they are matched, letter for letter with the original."""
    return words.lower().replace("’", "'").replace("–", "-").replace("\n", " ")


def _key(words: str) -> str:
    return " ".join(_folded(words).split()).removesuffix("s")


def _is_chapter(page: str) -> bool:
    return page.count("/") == 2


def _definitions(page: str, doctree: nodes.Node) -> Iterator[nodes.Element]:
    """A chapter's bold words, but for the numbered names of exercises."""
    bold = doctree.findall(nodes.strong) if _is_chapter(page) else ()
    return (node for node in bold if not re.match(r"\d+\.", node.astext()))


def _note_definitions(app: Sphinx, doctree: nodes.document) -> None:
    defined = app.env.metadata[app.env.docname].setdefault("terms", {})
    for node in _definitions(app.env.docname, doctree):
        if (key := _key(node.astext())) not in defined:
            defined[key] = nodes.make_id(f"defined {key}")
            node["ids"].append(defined[key])


def _note_everyday_words(app: Sphinx, doctree: nodes.document) -> None:
    entries = (entry for index in doctree.findall(addnodes.index) for entry in index["entries"])
    words = [_key(term) for _, term, _, _, group in entries if group == EVERYDAY]
    app.env.metadata[app.env.docname]["everyday"] = words


class LinkTerms(SphinxPostTransform):
    default_priority = 20  # after links are resolved

    def run(self, **kwargs: Any) -> None:
        page, objects = self.env.docname, self.env.domains["std"].get_objects()
        self.anchors = {
            _key(name): anchor for name, _, kind, _, anchor, _ in objects if kind == "term"
        }
        if page == GLOSSARY:
            self._link_back()
        elif _is_chapter(page) and GLOSSARY in self.env.found_docs:
            self._link_forward(page)

    def _to(self, page: str, anchor: str, child: nodes.Node) -> nodes.Node:
        link = make_refnode(self.app.builder, self.env.docname, page, anchor, child)
        link["classes"].append("term" if page == GLOSSARY else "defined-in")
        return link

    def _in_force(self, page: str) -> set[str]:
        """The terms that are linked on a page which does not define them."""
        known = {key for key in self.anchors if " " in key}
        for other, metadata in self.env.metadata.items():
            if other < page and PurePath(other).parent == PurePath(page).parent:
                known.update(metadata.get("terms", ()))
        return known - set(self.env.metadata[GLOSSARY]["everyday"])

    def _link_forward(self, page: str) -> None:
        waiting = self._in_force(page)
        for node in list(_definitions(page, self.document)):
            if (key := _key(node.astext())) in self.anchors:
                node.replace_self(self._to(GLOSSARY, self.anchors[key], node.deepcopy()))
                node["ids"].clear()
                waiting.discard(key)
            else:
                logger.warning(
                    f"the bold term {node.astext()!r} is not in the glossary", location=page
                )
        # Longest first, so that the end of "Silverman's rule" is never taken for "rule".
        keys = sorted(self.anchors, key=len, reverse=True)
        any_term = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, keys))})s?(?![\w-])")
        for paragraph in self.document.findall(nodes.paragraph):
            if "subtitle" not in paragraph["classes"]:
                paragraph[:] = [
                    piece for child in paragraph for piece in self._linked(child, any_term, waiting)
                ]

    def _linked(
        self, node: nodes.Node, any_term: re.Pattern[str], waiting: set[str]
    ) -> Iterator[nodes.Node]:
        """The node, in pieces, with a link on each of the waiting terms that it holds."""
        if not isinstance(node, nodes.Text):
            yield node
            return
        text, done = str(node), 0
        for found in any_term.finditer(_folded(text)):
            if found[1] in waiting:
                waiting.discard(found[1])
                yield nodes.Text(text[done : found.start()])
                words = nodes.Text(text[found.start() : found.end()])
                yield self._to(GLOSSARY, self.anchors[found[1]], words)
                done = found.end()
        yield nodes.Text(text[done:])

    def _link_back(self) -> None:
        entries: Any = self.document.findall(nodes.definition_list_item)
        reading_order = self.env.collect_relations()
        for entry in entries:
            keys, line = [_key(term.astext()) for term in entry.findall(nodes.term)], entry[-1][-1]
            joint = " Defined in "
            for page in reading_order:
                defined = self.env.metadata[page].get("terms", {})
                if anchor := next((defined[key] for key in keys if key in defined), None):
                    title = nodes.Text(self.env.titles[page].astext())
                    line += [nodes.Text(joint), self._to(page, anchor, title)]
                    joint = " and in "
            if not line.astext().rstrip().endswith((".", "?")):
                line += nodes.Text(".")
