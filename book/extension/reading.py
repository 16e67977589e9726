"""Hand MyST-NB each page as a notebook that has already run."""

import ast
from pathlib import Path

from nbformat import NotebookNode, v4
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging

from book.cells import code_cells, with_exercises
from book.execution import ChapterFailed
from book.outputs import Store

logger = logging.getLogger(__name__)

DOCUMENTED = ("lib.montecarlo", "lib.selection", "lib.leverage", "lib.further")


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _configure, priority=100)
    app.connect("env-before-read-docs", _run_chapters, priority=600)


def store(app: Sphinx) -> Store:
    return Store(Path(app.outdir).parent / "outputs")


def _configure(app: Sphinx, config: Config) -> None:
    outputs = store(app)
    config.nb_custom_formats = {".md": [f"{__name__}.executed", {"folder": str(outputs.folder)}]}
    config.html_static_path = [*config.html_static_path, str(outputs.static)]


def _run_chapters(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    outputs = store(app)
    try:
        outputs.update([Path(env.doc2path(page)) for page in pages], logger.info)
    except ChapterFailed as error:
        raise SphinxError(str(error)) from None
    for path in Path(app.outdir).glob("_static/frames/*"):
        if not (outputs.static / "frames" / path.name).exists():
            path.unlink()


def executed(text: str, folder: str) -> NotebookNode:
    """The notebook, with captions and folds in MyST-NB's terms, and links to its functions."""
    notebook = Store(Path(folder)).executed(text)
    shown = list(with_exercises(notebook))
    notebook.cells = [cell for cell, _ in shown]
    for cell, exercise in shown:
        if exercise:
            cell.metadata["check"] = exercise.check
        options, tags = cell.metadata.setdefault("mystnb", {}), cell.metadata.get("tags", [])
        if "caption" in cell.metadata:
            options["figure"] = {"caption": cell.metadata.caption}
            options["figure"] |= {"name": cell.metadata.label} if "label" in cell.metadata else {}
        folded = "the solution" if "solution" in tags else "the code"
        options |= {"code_prompt_show": f"Show {folded}", "code_prompt_hide": f"Hide {folded}"}
        if "solution" in tags:
            tags.append("hide-cell")
    shows_code = any("remove-input" not in c.metadata.get("tags", []) for c in code_cells(notebook))
    if shows_code and (names := _functions(notebook)):
        links = ", ".join(f"{{py:obj}}`~{name}`" for name in names)
        notebook.cells.append(v4.new_markdown_cell(f"{{.functions}}\nFrom `lib`: {links}."))
    return notebook


def _functions(notebook: NotebookNode) -> list[str]:
    """The functions and classes that the page imports from the documented parts of ``lib``."""
    code = (ast.parse(cell.source) for cell in code_cells(notebook))
    imports = (node for tree in code for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    names = {
        f"{node.module}.{alias.name}"
        for node in imports
        for alias in node.names
        if (node.module == "lib" or (node.module or "").startswith(DOCUMENTED))
        and not alias.name.isupper()
    }
    return sorted(names, key=lambda name: name.rpartition(".")[2].lower())
