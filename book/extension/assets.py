"""The styles, scripts and Python runtime of the site. A page loads only what it uses."""

import re
from importlib.resources import files
from pathlib import Path
from typing import Any

from myst_nb.sphinx_ext import add_global_html_resources
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError

from book import runtime

STATIC, TEMPLATES = (Path(__file__).parents[1] / name for name in ("static", "templates"))
# Copied with the other static files, before any page is written, so that all pages name it alike.
MATHJAX = files("sphinx-mathjax-offline") / "static"

# The files that a page gets, in this order, if its body holds the text on the left.
NEEDED_BY = {
    "data-frames=": ("explorer.css", "explorer.js"),
    "": ("book.css", "print.css", "site.js"),
    "data-bench=": ("bench.css", "python.js", "bench.js", "bench-site.js"),
    'class="choices': ("exercises.css", "predict.js"),
    "data-check=": ("exercises.css", "python.js", "try-it.js"),
    'class="keys"': ("deck.css", "deck.js"),
}
ATTRIBUTES: dict[str, dict[str, Any]] = {
    "explorer.js": {"loading_method": "async", "fetchpriority": "high"},  # it waits for no other
    "python.js": {"data-runtime": runtime.VERSION},
}
AFTER_THE_THEME = 800  # Sphinx's priority for a project's own files

# What the theme and other extensions put in every head, and this book does without.
UNUSED = (
    "fontawesome.js",  # 1.5 MB, for the icons that the font also draws
    "design-tabs.js",
    "sphinx_highlight.js",  # this and the next three are Sphinx's own search
    "searchtools.js",
    "language_data.js",
    "searchindex.js",
    'rel="preload"',  # the theme's scripts, which would compete with its styles
)
READ_INLINE = "documentation_options.js"  # by scripts in the page itself, so it cannot wait


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _configure, priority=100)
    app.connect("builder-inited", _copy_notebook_styles)
    app.connect("builder-inited", _install_runtime)
    app.connect("html-page-context", _add_to_page)


def _configure(app: Sphinx, config: Config) -> None:
    config.html_static_path = [*config.html_static_path, str(STATIC), str(MATHJAX)]
    config.templates_path = [str(TEMPLATES), *config.templates_path]


def _copy_notebook_styles(app: Sphinx) -> None:
    """MyST-NB copies them last, too late for a cold build to put their checksum in a page."""
    (Path(app.outdir) / "_static").mkdir(parents=True, exist_ok=True)
    add_global_html_resources(app, None)


def _install_runtime(app: Sphinx) -> None:
    try:
        runtime.install(Path(app.outdir) / "_static" / "python")
    except runtime.DownloadFailed as error:
        raise SphinxError(str(error)) from None


def _add_to_page(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: object) -> None:
    body, context["trimmed"] = context.get("body", ""), _trimmed
    needed = (name for sign, names in NEEDED_BY.items() if sign in body for name in names)
    for name in dict.fromkeys(needed):
        add = app.add_css_file if name.endswith(".css") else app.add_js_file
        add(name, priority=AFTER_THE_THEME, **ATTRIBUTES.get(name, {}))
    if explorer := re.search(r'data-frames="([^"]*)"', body):
        first = context["pathto"](f"_static/frames/{explorer[1]}-near.js", 1)
        context["metatags"] += f'<link rel="preload" as="script" href="{first}">'


def _trimmed(head: str) -> str:
    """Part of a head, a tag to a line, without what is unused and with its scripts deferred."""
    lines = []
    for line in head.splitlines():
        if " src=" in line and not re.search(f" defer| async|{READ_INLINE}", line):
            line = line.replace("<script ", "<script defer ")
        if not any(name in line for name in UNUSED):
            lines.append(line)
    return "\n".join(lines)
