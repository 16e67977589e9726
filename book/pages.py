"""The book's pages, and the names by which they go."""

import re
from pathlib import Path

PDF = "slopes-and-tails.pdf"  # all of them in one file


def page_names(book: Path) -> list[str]:
    """The book's pages in reading order, as paths under ``chapters`` with no suffix."""
    return re.findall(r"chapters/(\S+)", (book / "_toc.yml").read_text(encoding="utf-8"))


def chapter_name(page: Path) -> str:
    """What the ledger calls a chapter, such as ``leverage/14-clusters``."""
    return f"{page.parent.name}/{page.stem}"


def title(page: Path) -> str:
    return re.findall(r"^# (.*)", page.read_text(encoding="utf-8"), re.M)[0]
