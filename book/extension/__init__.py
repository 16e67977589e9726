"""The Sphinx extension that makes the book's build its regression test."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from book.extension import (
    assets,
    audit,
    buttons,
    exercises,
    gathered,
    reading,
    search,
    strictness,
    terms,
)


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in (reading, strictness, audit, gathered, terms, search, assets, buttons, exercises):
        part.setup(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
