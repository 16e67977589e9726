"""Hold the whole book against the ledger, and write ``claims.json``."""

import json
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from book import ledger
from book.ledger import Outcome, Row

logger = logging.getLogger(__name__)

SAME_WITHIN = 1e-9  # relative: two chapters may do the same sum in different orders


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", lambda app: _claims_file(app).unlink(missing_ok=True))
    app.connect("doctree-read", _note_checks)
    app.connect("env-updated", _audit)
    app.connect("build-finished", _write_claims)


def page_of(chapter: str) -> str:
    """The Sphinx name of a chapter that the ledger names."""
    return f"chapters/{chapter}"


def judged(env: BuildEnvironment) -> list[tuple[Row, Outcome]]:
    """Each ledger row that its own chapter checked, with the outcome."""
    return [
        (row, Outcome(**outcome))
        for row in ledger.load().values()
        if (outcome := dict(_noted(env, page_of(row.chapter), "figures")).get(row.id))
    ]


def _note_checks(app: Sphinx, doctree: nodes.document) -> None:
    # Sphinx purges and merges a page's metadata for us, across builds and processes.
    app.env.metadata[app.env.docname]["checks"] = [
        record for node in doctree.findall(nodes.raw) for record in ledger.records_in(node.astext())
    ]


def _noted(env: BuildEnvironment, page: str, what: str) -> list[Any]:
    return [
        item for record in env.metadata.get(page, {}).get("checks", []) for item in record[what]
    ]


def _audit(app: Sphinx, env: BuildEnvironment) -> None:
    values = {row.id: outcome.value for row, outcome in judged(env)}
    for row in ledger.load().values():
        if not row.expected:
            logger.warning(f"{row.id} has no value yet: run make record CHAPTER={row.chapter}")
        elif row.id not in values:
            logger.warning(f"{page_of(row.chapter)} never checks the ledger row {row.id}")
    for said in ledger.statements().values():
        page = page_of(said.chapter)
        if said.id not in _noted(env, page, "statements"):
            logger.warning(f"{page} never checks the statement {said.id}")
    for page in env.found_docs:
        for id, outcome in _noted(env, page, "figures"):
            here = outcome["value"]
            if abs(here - values.get(id, here)) > SAME_WITHIN * abs(here):
                logger.warning(f"{page} has {here} for {id}, but its own chapter has {values[id]}")


def _write_claims(app: Sphinx, error: Exception | None) -> None:
    if error or app.statuscode:
        return
    claims = [
        {
            "id": row.id,
            "chapter": f"{page_of(row.chapter)}.html",
            "kind": row.kind,
            "quantity": row.quantity,
            "quoted": row.expected if row.is_quoted else None,
            "source": row.source,
            "value": outcome.value,
            "se": outcome.se,
            "status": "illustrated" if row.kind == "borrowed" else "pass",
        }
        for row, outcome in judged(app.env)
    ]
    _claims_file(app).write_text(json.dumps(claims, indent=1), encoding="utf-8")


def _claims_file(app: Sphinx) -> Path:
    return Path(app.outdir) / "claims.json"
