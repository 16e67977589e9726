"""Any warning fails the build, and a page is reused only if it has passed as it now stands.

A page's proof is a hash of all that its results depend on: its text, ``lib``, the versions of
the packages that compute, and the seed. Proofs are written only when a whole build passes.
"""

import hashlib
import json
import logging
import shutil
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.logging import getLogger

from book.outputs import checksums, fingerprint

logger = getLogger(__name__)

TARGETS = "(link targets)"  # one more proof, for every page, anchor and file that a page can name
PAGE_FOLDERS = ("chapters", "_modules", "_sources")


def setup(app: Sphinx) -> None:
    build = Build(app)
    app.connect("env-get-outdated", build.unproven_pages)
    app.connect("env-before-read-docs", build.withdraw_proofs)
    logging.getLogger("sphinx").addHandler(build)
    app.connect("env-updated", build.pages_with_unproven_links)
    app.connect("build-finished", build.finish, priority=400)


class Build(logging.Handler):
    """Counts the warnings, and keeps the proofs from one build to the next."""

    def __init__(self, app: Sphinx) -> None:
        super().__init__(logging.WARNING)
        self.warnings = 0
        self.path = Path(app.doctreedir) / "proofs.json"
        self.proven = json.loads(self.path.read_text()) if self.path.exists() else {}
        self.current: dict[str, str] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.warnings += 1

    def unproven_pages(self, app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
        shared = fingerprint().encode()
        for page in env.found_docs:
            text = Path(env.doc2path(page)).read_bytes()
            self.current[page] = hashlib.sha256(shared + text).hexdigest()
        return [page for page, proof in self.current.items() if self.proven.get(page) != proof]

    def withdraw_proofs(self, app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
        withdrawn = {*pages, TARGETS}
        self._save({page: proof for page, proof in self.proven.items() if page not in withdrawn})

    def pages_with_unproven_links(self, app: Sphinx, env: BuildEnvironment) -> set[str]:
        """A page shows others' titles, anchors and terms. If any changed, all are written anew."""
        targets = [
            str(target) for domain in env.domains.values() for target in domain.get_objects()
        ]
        for page, metadata in env.metadata.items():
            for kind in ("myst_slugs", "terms", "everyday"):
                targets += [f"{page} {kind} {name}" for name in metadata.get(kind, ())]
        for citation in env.domaindata["cite"]["citation_refs"]:
            targets += [work.key for work in citation.targets]
        targets += [
            *env.domaindata["math"]["objects"],
            str(env.toctree_includes.get(app.config.root_doc)),
            str(app.config.html_context),
            fingerprint(),
            str(checksums()),  # a page names each style sheet and script with its checksum
        ]
        self.current[TARGETS] = hashlib.sha256(str(sorted(targets)).encode()).hexdigest()
        if self.proven.get(TARGETS) == self.current[TARGETS]:
            return set()
        for folder in PAGE_FOLDERS:  # so that a page that has left the book leaves the site
            shutil.rmtree(Path(app.outdir) / folder, ignore_errors=True)
        return env.found_docs

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if error is None and self.warnings == 0:
            self._save(self.current)
        elif error is None:
            logger.error("The build failed: each warning above counts as an error.")
            app.statuscode = 1

    def _save(self, proofs: dict[str, str]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(json.dumps(proofs))
