"""Chapters as plain notebooks, which need no MyST: for download, JupyterLab, Binder and Colab.

``markdown`` converts the prose, and ``bundle`` packs the code that a download needs. Under the
reader's kernel, ``book.homework`` keeps their exercises apart from the book's cells.
"""

from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode, v4

from book import ledger
from book.cells import code_cells, part, with_exercises
from book.notebooks.bundle import left_to_the_reader, setup_cell
from book.notebooks.markdown import Converter
from book.outputs import Store
from book.pages import chapter_name

KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
HOMEWORK = "from book import homework as _homework"
HOMEWORK_CALLS = "from book.homework import begin, check, run, solution"


def plain(page: Path, store: Store, *, alone: bool) -> NotebookNode:
    """The page with plain Markdown and no outputs. One that stands ``alone`` carries its code."""
    text = page.read_text(encoding="utf-8")
    source = store.executed(text)
    cells = list(_cells(source, Converter(page, lambda other: not alone and is_exported(other))))
    if alone:
        code = [cell.source for cell in code_cells(source)]
        chapter = chapter_name(page)
        setup = setup_cell(
            [*code, HOMEWORK_CALLS] if code else left_to_the_reader(text), chapter, _checked(source)
        )
        cells.insert(0, _folded(setup))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return v4.new_notebook(cells=cells, metadata=KERNEL)


def _cells(source: NotebookNode, prose: Converter) -> Iterator[NotebookNode]:
    """The reader's cells. From the first exercise on, the book's own run apart from them."""
    begun = answered = False
    for cell, exercise in with_exercises(source):
        if part(cell) and not begun:
            begun = True
            yield _folded(f"{HOMEWORK}\n_homework.begin()", "Set up the exercises (run this too)")
        if cell.cell_type != "code":
            yield v4.new_markdown_cell(prose.blocks(cell.source))
        elif exercise:
            answered = True
            yield v4.new_code_cell(exercise.starter)
            yield _homework("check", exercise.check, "Check your answer")
        elif part(cell) == "solution":
            yield from [] if answered else [v4.new_code_cell("# Your turn")]
            answered = False
            yield _homework("solution", cell.source, "Solution")
        elif begun:
            yield _homework("run", cell.source, "Code")
        elif {"hide-input", "remove-input"} & set(cell.metadata.get("tags", [])):
            yield _folded(cell.source, "Code")
        else:
            yield v4.new_code_cell(cell.source)
        if "caption" in cell.metadata and (caption := prose.caption(cell.metadata.caption)):
            yield from [] if part(cell) else [v4.new_markdown_cell(caption)]


def _folded(code: str, name: str = "") -> NotebookNode:
    """JupyterLab shows only its first line, and Colab only its title."""
    folded = {"jupyter": {"source_hidden": True}, "cellView": "form"}
    return v4.new_code_cell(f"#@title {name}\n{code}" if name else code, metadata=folded)


def _homework(function: str, code: str, name: str) -> NotebookNode:
    """A folded cell that hands some code to ``book.homework``, and keeps it readable."""
    quoted = code.replace("\\", "\\\\").replace("'''", "\\'" * 3)
    return _folded(f"{HOMEWORK}\n_homework.{function}('''\\\n{quoted}\n''')", name)


def _checked(source: NotebookNode) -> set[str]:
    """The ids of the figures and statements that a chapter checked when it ran."""
    shown = (output.get("data", {}) for cell in code_cells(source) for output in cell.outputs)
    records = [each for data in shown for each in ledger.records_in(data.get("text/html", ""))]
    return {id for each in records for id in [*dict(each["figures"]), *each["statements"]]}


def is_exported(page: Path) -> bool:
    """The chapters, and the reference."""
    return page.parent.name != "chapters" or page.stem == "reference"
