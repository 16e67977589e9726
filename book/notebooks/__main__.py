"""``python -m book.notebooks`` writes the chapters into ``notebooks/``."""

import hashlib
import json
from pathlib import Path

import nbformat
from nbformat import v4

from book.notebooks import KERNEL, is_exported, plain
from book.outputs import Store
from book.pages import page_names, title

START = """# Slopes and Tails

Open a chapter, and choose **Run ▸ Run All Cells**. A grey line is folded code: click it to read it.
Change whatever you like, since these copies are yours. To start a chapter afresh, delete it and run
`python -m book.notebooks` in the book's folder. The numbers in the prose are the book's, and do
not follow your changes.

"""


def write_folder(book: Path) -> None:
    """Write every notebook that is missing, or that is still as it was last written."""
    pages = {name: book / "chapters" / f"{name}.md" for name in page_names(book)}
    store, folder = Store(book / "_build" / "outputs"), book / "notebooks"
    store.update(list(pages.values()))
    pages = {name: page for name, page in pages.items() if is_exported(page)}
    notebooks = {name: plain(page, store, alone=False) for name, page in pages.items()}
    contents = "\n".join(f"1. [{title(page)}]({name}.ipynb)" for name, page in pages.items())
    start = v4.new_markdown_cell(START + contents, id="start")
    notebooks["start"] = v4.new_notebook(cells=[start], metadata=KERNEL)
    record = folder / ".written.json"
    written = json.loads(record.read_text()) if record.exists() else {}
    for name, notebook in notebooks.items():
        path = folder / f"{name}.ipynb"
        if not path.exists() or _checksum(path) == written.get(name):
            path.parent.mkdir(parents=True, exist_ok=True)
            nbformat.write(notebook, path)
            written[name] = _checksum(path)
    record.write_text(json.dumps(written))


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


if __name__ == "__main__":
    write_folder(Path.cwd())
