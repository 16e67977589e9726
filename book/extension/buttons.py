"""The buttons above a page: its notebook, the PDF, and the links to Binder, Colab and source."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

from book import notebooks
from book.extension.reading import store
from book.pages import PDF

COLAB_BRANCH = "notebooks"  # Colab opens only what a repository holds; the workflow puts them there


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _configure, priority=100)
    app.connect("html-page-context", _write_notebook, priority=500)  # before the theme lists it
    app.connect("html-page-context", _add_buttons, priority=600)  # after the theme's own


def _configure(app: Sphinx, config: Config) -> None:
    url = os.environ.get("BOOK_REPO_URL", "").strip().rstrip("/").removesuffix(".git")
    if url and not re.fullmatch(r"https://(github|gitlab)\.com(/[\w.-]+){2,}", url):
        raise ConfigError(f"BOOK_REPO_URL must look like https://github.com/OWNER/NAME, not {url}")
    config.html_context["has_pdf"] = bool(url) or (Path(app.outdir) / PDF).exists()
    if url:
        branch = os.environ.get("BOOK_REPO_BRANCH") or "main"
        buttons = dict.fromkeys(("use_repository_button", "use_source_button"), True)
        config.html_theme_options.update(repository_url=url, repository_branch=branch, **buttons)


def _write_notebook(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: object) -> None:
    source = Path(app.env.doc2path(page))
    if page in app.env.found_docs and notebooks.is_exported(source):
        target = Path(app.outdir) / "_sources" / f"{page}.ipynb"
        target.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebooks.plain(source, store(app), alone=True), target)
        context["ipynb_source"] = f"{page}.ipynb"


def launch_links(url: str, branch: str, notebook: str) -> dict[str, str]:
    """Where Binder, and for GitHub also Colab, opens one of the notebooks."""
    host, project = url.removeprefix("https://").split("/", 1)
    on_github = host == "github.com"
    repository = f"gh/{project}" if on_github else f"gl/{quote(project, safe='')}"
    path = f"{quote(branch, safe='')}?urlpath=lab/tree/notebooks/{notebook}"
    colab = f"https://colab.research.google.com/github/{project}/blob/{COLAB_BRANCH}/{notebook}"
    return {"Binder": f"https://mybinder.org/v2/{repository}/{path}"} | (
        {"Colab": colab} if on_github else {}
    )


def _add_buttons(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: object) -> None:
    buttons, options = context.get("header_buttons", []), app.config.html_theme_options
    if context["has_pdf"]:
        link = {"type": "link", "url": context["pathto"](PDF, 1), "icon": "fas fa-book"}
        buttons.insert(0, link | {"tooltip": "The whole book as a PDF", "label": "whole-pdf"})
    if os.environ.get("BOOK_REPO_URL") and "ipynb_source" in context:
        notebook = context["ipynb_source"].removeprefix("chapters/")
        found = launch_links(options["repository_url"], options["repository_branch"], notebook)
        links = [
            {
                "type": "link",
                "text": name,
                "tooltip": f"Run in {name}",
                "icon": "fas fa-play",
                "url": url,
            }
            for name, url in found.items()
        ]
        group = {"type": "group", "tooltip": "Run this chapter", "icon": "fas fa-rocket"}
        buttons.insert(0, group | {"buttons": links, "label": "launch-buttons"})
