"""The Python that runs in the page: Pyodide, NumPy's wheel for it, and this book's own code.

The two downloads are pinned by version and checksum. They are kept in the user's cache folder, so
every checkout and every cold build shares one copy.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from book import source_files

PYODIDE, NUMPY = "314.0.8", "2.6.0"
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"  # those of this Pyodide
TARBALL = f"pyodide-{PYODIDE}.tgz"
WHEEL = f"numpy-{NUMPY}-cp314-cp314-{PLATFORM}.whl"
SHA256 = {
    TARBALL: "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    WHEEL: "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
}
PYODIDE_FILES = (
    "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json",
)  # fmt: skip
# Tests, type stubs and files for compilers are two fifths of the wheel, and no page runs them.
UNUSED_IN_NUMPY = re.compile(r"/(tests|f2py|include)/|\.(pyi|pxd|a)$")
VERSION = f"pyodide-{PYODIDE}-numpy-{NUMPY}"  # names the folder, so no browser mixes two versions
NPM_REGISTRY = "https://registry.npmjs.org"
TIMEOUT = 60  # seconds of silence from a registry


class DownloadFailed(Exception):
    """A registry could not be reached, or sent something other than the pinned file."""


def cache_folder() -> Path:
    """Where the downloads are kept: ``BOOK_CACHE``, or else the user's cache folder."""
    return Path(os.environ.get("BOOK_CACHE") or user_cache_path("slopes-and-tails"))


def install(folder: Path) -> None:
    """Write into ``folder`` all that a page's worker loads."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / VERSION).exists():
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            (draft := Path(scratch) / VERSION).mkdir()
            _unpack_pyodide(cached(TARBALL, _from_npm), draft)
            _trim_numpy(cached(WHEEL, _from_pypi), draft / "numpy.zip")
            draft.rename(folder / VERSION)
    for older in set(folder.glob("pyodide-*")) - {folder / VERSION}:
        shutil.rmtree(older)
    with zipfile.ZipFile(folder / "book.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in source_files().items():
            if path.suffix == ".py":
                archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)


def cached(name: str, download: Callable[[Path], None]) -> Path:
    """A pinned file in the cache. ``download(folder)`` is called if it is missing or damaged."""
    path = cache_folder() / name
    if path.exists() and _checksum(path) == SHA256[name]:
        return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            download(Path(scratch))
            if _checksum(Path(scratch) / name) != SHA256[name]:
                raise OSError("its checksum is not the pinned one")
            return (Path(scratch) / name).replace(path)
    except OSError as error:
        cause = re.sub(r"//[^/\s]*@", "//", str(error))  # a registry's address may hold a password
        raise DownloadFailed(
            f"Could not download {name}, which runs Python in the book's pages: {cause}\n"
            f"Build again, or put a copy in {path.parent}. BOOK_CACHE chooses another folder."
        ) from None


def npm_registry() -> str:
    """The registry that npm itself would ask: from the environment, ``~/.npmrc`` or the default."""
    settings = Path.home() / ".npmrc"
    text = settings.read_text(encoding="utf-8") if settings.exists() else ""
    in_file = re.findall(r"""^\s*registry\s*=\s*["']?([^\s"']+)""", text, re.MULTILINE)
    chosen = os.environ.get("npm_config_registry") or os.environ.get("NPM_CONFIG_REGISTRY")  # noqa: SIM112
    return (chosen or [NPM_REGISTRY, *in_file][-1]).rstrip("/")


def _from_npm(folder: Path) -> None:
    import requests  # which follows the usual settings for proxies and certificates

    response = requests.get(f"{npm_registry()}/pyodide/-/{TARBALL}", timeout=TIMEOUT)
    response.raise_for_status()
    (folder / TARBALL).write_bytes(response.content)


def _from_pypi(folder: Path) -> None:
    """Ask pip, so that the user's own index and proxy are used."""
    command = [sys.executable, "-m", "pip", "download", f"numpy=={NUMPY}", "--dest", str(folder)]
    wheel = ["--only-binary=:all:", f"--python-version={PYTHON}", f"--platform={PLATFORM}"]
    done = subprocess.run([*command, "--no-deps", *wheel], capture_output=True, text=True)
    if done.returncode:
        raise OSError(done.stderr.strip())


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _unpack_pyodide(tarball: Path, folder: Path) -> None:
    with tarfile.open(tarball) as archive:
        for member in archive:
            name = member.name.removeprefix("package/")
            if name in PYODIDE_FILES and (file := archive.extractfile(member)):
                (folder / name).write_bytes(file.read())


def _trim_numpy(wheel: Path, target: Path) -> None:
    with zipfile.ZipFile(wheel) as whole, zipfile.ZipFile(target, "w") as trimmed:
        for member in whole.infolist():
            if not UNUSED_IN_NUMPY.search(member.filename):
                trimmed.writestr(member, whole.read(member))
