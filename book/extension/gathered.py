"""Pages made from the chapters, so that no result is written down or computed twice.

``{gather} corrections selection`` covers one part, as do ``quibbles``, ``statements`` and
``checks``. ``{gather} explorer selection/02-twenty-studies`` repeats a chapter's first explorer,
``bench`` its bench, and ``vote`` its first Predict question.
"""

from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode

from book import ledger
from book.extension.audit import judged, page_of
from book.ledger_tables import STANDINGS, quoted_table, recorded_table

logger = logging.getLogger(__name__)

LISTS = ("corrections", "quibbles", "statements", "checks")  # of a part, which may have none
SINGLE = ("explorer", "bench", "vote")  # of a chapter, which must have one
WITH_PROSE = ("corrections", "quibbles", "vote")


def setup(app: Sphinx) -> None:
    app.add_directive("gather", Gather)
    app.connect("doctree-read", _anchor_corrections)
    app.add_post_transform(FillIn)
    app.connect("env-updated", _pages_that_gather)


def _anchor_corrections(app: Sphinx, doctree: nodes.document) -> None:
    for note in doctree.findall(nodes.admonition):
        if "correction" in note["classes"]:
            note["ids"].append(nodes.make_id(note[0].astext()))


def _pages_that_gather(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """These are rewritten in every build, since any chapter may have changed."""
    return [page for page, metadata in env.metadata.items() if "gathers" in metadata]


def is_explanation(node: nodes.Element) -> bool:
    """Whether this is the Solution of a Predict question."""
    return "explanation" in node.get("container_classes", ())


class Placeholder(nodes.General, nodes.Element):
    """Holds a place until every chapter has run."""


class Gather(SphinxDirective):
    """Its first argument names a method of ``FillIn``, and its second a part or a chapter."""

    required_arguments = 2

    def run(self) -> list[nodes.Node]:
        if self.arguments[0] not in (*LISTS, *SINGLE):
            raise self.error(f"gather one of {', '.join([*LISTS, *SINGLE])}")
        self.env.metadata[self.env.docname]["gathers"] = True
        # A note may hold mathematics, and MathJax loads only on a page that already has some.
        maths = [nodes.math()] if self.arguments[0] in WITH_PROSE else []
        return [Placeholder("", *maths, arguments=self.arguments)]


class FillIn(SphinxPostTransform):
    default_priority = 1  # before MyST picks output formats and resolves links

    def run(self, **kwargs: Any) -> None:
        for note in list(self.document.findall(nodes.admonition)):
            if "quibble" in note["classes"]:  # written in its chapter, and shown only in a list
                note.parent.remove(note)
        for place in list(self.document.findall(Placeholder)):
            what, where = place["arguments"]
            if not (found := list(getattr(self, what)(where))) and what in SINGLE:
                logger.warning(f"{where} has no {what} to gather", location=self.env.docname)
            place.replace_self(found)

    def corrections(self, part: str, kind: str = "correction") -> Iterator[nodes.Node]:
        for page in sorted(p for p in self.env.found_docs if p.startswith(page_of(part))):
            for note in self.env.get_doctree(page).findall(nodes.admonition):
                if kind in note["classes"]:
                    copy = self._copy(note)
                    anchor = note["ids"][0] if kind == "correction" else None
                    copy += nodes.paragraph("", "The evidence: ", self._link(page, anchor))
                    yield copy

    def quibbles(self, part: str) -> Iterator[nodes.Node]:
        return self.corrections(part, "quibble")

    def statements(self, part: str) -> Iterator[nodes.Node]:
        items = nodes.bullet_list()
        for said in ledger.statements().values():
            if said.chapter.startswith(part):
                standing = STANDINGS[said.standing].capitalize()
                line = nodes.paragraph("", f"{said.claim} ", nodes.strong("", f"{standing}."))
                line += [nodes.Text(f" {said.finding} See "), self._link(page_of(said.chapter))]
                items += nodes.list_item("", line)
        yield items

    def checks(self, part: str) -> Iterator[nodes.Node]:
        pairs = [pair for pair in judged(self.env) if pair[0].chapter.startswith(part)]
        pairs.sort(key=lambda pair: pair[0].chapter)
        for chapter, group in groupby(pairs, key=lambda pair: pair[0].chapter):
            yield nodes.rubric("", "", self._link(page_of(chapter)))
            rows = list(group)
            html = f'<div class="checks">{quoted_table(rows)}{recorded_table(rows)}</div>'
            yield nodes.raw("", html, format="html")

    def explorer(self, chapter: str, kind: str = "explorer") -> Iterator[nodes.Node]:
        outputs = self.env.get_doctree(page_of(chapter)).findall(nodes.raw)
        for html in [node.astext() for node in outputs if f'class="{kind}' in node.astext()][:1]:
            yield nodes.raw("", html, format="html")

    def bench(self, chapter: str) -> Iterator[nodes.Node]:
        return self.explorer(chapter, "bench")

    def vote(self, chapter: str) -> Iterator[nodes.Node]:
        """The chapter's first Predict box, any figure before its Solution, and the Solution."""
        notes = self.env.get_doctree(page_of(chapter)).findall(nodes.admonition)
        if not (question := next((note for note in notes if "predict" in note["classes"]), None)):
            return
        later: Any = list(question.findall(nodes.Element, include_self=False, ascend=True))
        between: Any = list(takewhile(lambda node: not is_explanation(node), later))
        yield self._copy(question)
        figures: Any = [node for node in between if isinstance(node, nodes.figure)]
        for figure in figures[:1]:
            picture, caption = (figure.next_node(kind) for kind in (nodes.raw, nodes.caption))
            yield nodes.raw("", picture.astext(), format="html")
            yield nodes.paragraph("", "", *self._copy(caption).children, classes=["legend"])
        yield self._copy(later[len(between)])
        yield nodes.paragraph("", "Chapter: ", self._link(page_of(chapter)), classes=["source"])

    def _copy(self, note: nodes.Element) -> nodes.Element:
        copy = note.deepcopy()
        for node in copy.findall(nodes.Element):
            node["ids"] = []
        for link in copy.findall(addnodes.pending_xref):
            link["refdoc"] = self.env.docname
        return copy

    def _link(self, page: str, anchor: str | None = None) -> nodes.Node:
        title = nodes.Text(self.env.titles[page].astext())
        return make_refnode(self.app.builder, self.env.docname, page, anchor, title)
