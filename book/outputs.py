"""Keep the chapters' outputs for as long as they must stay the same.

A chapter's outputs are filed under a hash of all that they depend on: every line that its kernel
runs, in order; the code and data of ``lib`` and ``book``; Python and every package that the project
needs; and the seed. Its prose is not among them, so an edit to the words alone runs nothing.
"""

import hashlib
import json
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict

from book import FRAMES, source_files
from book.cells import read
from book.execution import INLINE, ChapterFailed, Outputs, run, steps
from book.packages import installed_versions
from book.pages import chapter_name

NEVER_RUN = (".css", ".js", ".md")  # files that only a browser or a person reads


@cache
def fingerprint() -> str:
    """A hash of what every chapter's results depend on, as it stood when the build began."""
    return _present_fingerprint()


def _present_fingerprint() -> str:
    files = {name: each for name, each in checksums().items() if not name.endswith(NEVER_RUN)}
    return _hash([sys.version, installed_versions(), os.environ.get("BOOK_SEED") or "0", files])


def checksums() -> dict[str, str]:
    """A checksum for each file of ``lib`` and ``book``."""
    files = source_files().items()
    return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files}


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


class Store:
    """A folder of outputs. Explorers' frames go to ``static/frames`` in it, for the site."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.static = folder, folder / "static"
        (self.static / "frames").mkdir(parents=True, exist_ok=True)

    def update(self, pages: list[Path], log: Callable[[str], None] = print) -> None:
        """Run the pages whose outputs are not on file, and discard those that no page now has."""
        notebooks = {page: read(page.read_text(encoding="utf-8")) for page in pages}
        paths = {
            page: self._path(each) for page, each in notebooks.items() if _has_steps(page, each)
        }
        index = self.folder / "pages.index"
        keys = json.loads(index.read_text()) if index.exists() else {}
        keys |= {chapter_name(page): paths[page].stem if page in paths else "" for page in pages}
        index.write_text(json.dumps(keys))
        current = {key for key in keys.values() if key.startswith(fingerprint())}
        for path in [*self.folder.glob("*.json"), *self.static.glob("frames/*")]:
            if path.stem.partition("-")[0] not in current:
                path.unlink()
        run({page: notebooks[page] for page in paths if not paths[page].exists()}, self._save, log)

    def executed(self, text: str) -> NotebookNode:
        """The page with its outputs, and its inline values written into the prose."""
        notebook = read(text)
        if cells := [cell for cell, _ in steps(notebook)]:
            saved = json.loads(self._path(notebook).read_text(encoding="utf-8"))
            for cell, outputs in zip(cells, saved, strict=True):
                if cell.cell_type == "code":
                    cell.outputs = from_dict(outputs)
                else:
                    cell.source = _filled_in(cell.source, outputs[-1]["data"]["application/json"])
        return notebook

    def _path(self, notebook: NotebookNode) -> Path:
        return self.folder / f"{fingerprint()}{_hash([code for _, code in steps(notebook)])}.json"

    def _save(self, notebook: NotebookNode, outputs: Outputs) -> None:
        if _present_fingerprint() != fingerprint():
            raise ChapterFailed("lib or book changed while the chapters ran. Build again.")
        path = self._path(notebook)
        shown = (output.get("data", {}) for step in outputs for output in step)
        for number, data in enumerate(each for each in shown if FRAMES in each):
            name = f"{path.stem}-{number}"
            data["text/html"] = data["text/html"].replace("data-frames", f'data-frames="{name}"')
            for part, frames in data.pop(FRAMES).items():
                script = f'explorerFrames("{name}", {json.dumps(frames, separators=(",", ":"))})'
                (self.static / "frames" / f"{name}-{part}.js").write_text(script)
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(outputs), encoding="utf-8")
        draft.replace(path)


def _has_steps(page: Path, notebook: NotebookNode) -> bool:
    try:
        return bool(list(steps(notebook)))
    except ValueError as error:
        raise ChapterFailed(f"{chapter_name(page)} failed.\n{error}") from None


def _filled_in(prose: str, values: list[str]) -> str:
    """The prose with each inline value in its place, escaped so that it is not read as markup."""
    left = iter(values)
    return INLINE.sub(lambda _: re.sub(r"[*_`$<\[]", r"\\\g<0>", next(left)), prose)
