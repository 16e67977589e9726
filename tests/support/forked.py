"""Runs a script as ``python`` does, but in a process that already has Sphinx loaded.

Loading it is half of a tiny build. ``lib`` and ``book`` are never loaded beforehand, so each run
has those of its own folder.
"""

import multiprocessing
import os
import runpy
import sys
import tempfile

LOADED = [
    "jupyter_book.cli.main",
    "jupyter_book.sphinx",
    "jupytext",
    "myst_nb.sphinx_ext",
    "numpy",
    "pylatexenc.latex2text",
    "sphinx.builders.html",
    "sphinx.builders.latex",
    "sphinx.ext.autodoc",
    "sphinx_book_theme",
    "sphinxcontrib.bibtex",
]


def run(script, arguments, folder, environment):
    """The exit status, and all that was printed."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LOADED)
    with tempfile.NamedTemporaryFile("r") as log:
        child = context.Process(
            target=_main, args=(script, arguments, folder, environment, log.name)
        )
        child.start()
        child.join()
        return child.exitcode, log.read()


def _main(script, arguments, folder, environment, log):
    assert not {"lib", "book"} & sys.modules.keys()
    with open(log, "a") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, str(folder))
    sys.argv, sys.dont_write_bytecode = [str(script), *arguments], True
    runpy.run_path(str(script), run_name="__main__")
