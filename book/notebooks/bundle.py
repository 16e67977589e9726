"""The first cell of a notebook that stands alone: the part of the book that its code can reach.

Imports are followed from the notebook's cells through ``lib`` and ``book``. Those inside a function
count once the function's name is used. A data file or a script goes along if the code so reached
names it, and has reached its package.
"""

import ast
import io
import re
import tarfile
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath

from packaging.utils import canonicalize_name

import book
import lib
from book import ledger
from book.packages import requirements

SETUP = """#@title Set up: unpack the book's code (run this first)
import base64, importlib.metadata, io, pathlib, subprocess, sys, tarfile, tempfile
import packaging.requirements

folder = tempfile.mkdtemp()
with tarfile.open(fileobj=io.BytesIO(base64.b64decode("{archive}"))) as archive:
    for member in archive:
        pathlib.Path(folder, member.name).parent.mkdir(parents=True, exist_ok=True)
        pathlib.Path(folder, member.name).write_bytes(archive.extractfile(member).read())
sys.path.insert(0, folder)
pip, missing = [sys.executable, "-m", "pip", "install", "--quiet"], []
for module, line in {packages}.items():
    need = packaging.requirements.Requirement(line)
    if (found := next(iter(importlib.metadata.distributions(name=need.name)), None)) is None:
        missing.append(line)
    elif not need.specifier.contains(found.version, prereleases=True):
        # A newer copy goes beside the book's code, so that yours stays as it is.
        subprocess.run([*pip, "--no-deps", "--target", folder, line], check=True)
        for name in [name for name in sys.modules if name.partition(".")[0] == module]:
            del sys.modules[name]
if missing:
    subprocess.run([*pip, *missing], check=True)
importlib.invalidate_caches()"""
# It must match the notebook program's own half of it, and Colab's is older than the project's.
OLDER_WILL_DO = {"ipywidgets": "ipywidgets>=7.7.1"}


@dataclass(frozen=True)
class Mentions:
    """The dotted names that some code imports, the names that it uses, and its strings."""

    imports: set[str]
    names: set[str]
    strings: set[str]

    def union(self, others: Iterable["Mentions"]) -> "Mentions":
        every = [self, *others]
        return Mentions(
            set().union(*(each.imports for each in every)),
            set().union(*(each.names for each in every)),
            set().union(*(each.strings for each in every)),
        )


@dataclass(frozen=True)
class Needs:
    """The book's own files that some code needs, and other packages, by the names it imports."""

    files: list[str]
    packages: dict[str, str]


def setup_cell(code: Iterable[str], chapter: str, checked: Collection[str]) -> str:
    """Code that unpacks what a notebook needs, with the ledger's rows for its chapter alone."""
    needed = needs(code)
    files = {name: _files()[name].read_bytes() for name in needed.files}
    if "book/ledger.py" in files:
        for path, rows in (ledger.LEDGER, ledger.load()), (ledger.STATEMENTS, ledger.statements()):
            own = [row for row in rows.values() if row.chapter == chapter or row.id in checked]
            files[f"book/{path.name}"] = ledger.as_csv(own).encode()
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as archive:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return SETUP.format(archive=b64encode(buffer.getvalue()).decode(), packages=needed.packages)


def needs(code: Iterable[str]) -> Needs:
    """Follow the imports and calls of some cells of code to their ends."""
    found, files = _mentions(ast.parse(cell) for cell in code), set[str]()
    while True:
        files |= _reached(found, files)
        more = found.union(
            mentions
            for file in files
            if file.endswith(".py")
            for name, mentions in _parts(file)
            if not name or not found.names.isdisjoint([name, f"{file}:{name}"])
        )
        if more == found and _reached(found, files) <= files:
            break
        found = more
    declared = {canonicalize_name(each.name): str(each) for each in requirements()} | OLDER_WILL_DO
    outside = sorted({name.partition(".")[0] for name in found.imports})
    packages = {name: declared.get(canonicalize_name(name), "") for name in outside}
    return Needs(sorted(files), {name: line for name, line in packages.items() if line})


def left_to_the_reader(prose: str) -> list[str]:
    """What stands for the code of a set of problems: all of ``lib``, and the data that it names."""
    files = [PurePath(name) for name in _files() if name.startswith("lib/")]
    modules = [path for path in files if path.suffix == ".py"]
    imports = {".".join(path.with_suffix("").parts) for path in modules}.union(
        *(mentions.imports for path in modules for _, mentions in _parts(path.as_posix()))
    )
    named = re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", prose)))
    named += [path.name for path in files if "datasets" not in path.parts]
    return [f"import {', '.join(sorted(imports))}\n{named}"]


def _reached(found: Mentions, files: set[str]) -> set[str]:
    """The files that this code imports, and those that it names in the packages reached so far."""
    return {file for name in found.imports for file in _modules(name)} | {
        file
        for file, package, names in _loaded_by_name()
        if package in files and names & found.strings
    }


@cache
def _loaded_by_name() -> list[tuple[str, str, set[str]]]:
    """Data, scripts, and the modules of any package that calls ``import_module``.

    Each comes with its package, and with the strings by which code there could name it.
    """
    loading = {
        _package(PurePath(file))
        for file in _files()
        if file.endswith(".py") and file.count("/") > 1  # ``_homes`` has those at the top
        if re.search(r"^from importlib import .*\bimport_module\b", _text(file), re.M)
    }
    found = []
    for file in _files():
        package = _package(path := PurePath(file))
        if path.suffix != ".py" or package in loading:
            beside = path.parent == PurePath(package).parent
            found.append((file, package, {path.name, path.stem} if beside else {path.name}))
    return found


@cache
def _modules(name: str) -> list[str]:
    """The files that run when a dotted name is imported: each package on the way, and its own."""
    parts = _homes().get(name, name).split(".")
    stems = ["/".join(parts[: end + 1]) for end in range(len(parts))]
    return [f for stem in stems for f in (f"{stem}.py", f"{stem}/__init__.py") if f in _files()]


def _package(path: PurePath) -> str:
    """The opening file of the package that holds a path."""
    openings = (f"{folder.as_posix()}/__init__.py" for folder in path.parents)
    return next(file for file in openings if file in _files())


@cache
def _homes() -> dict[str, str]:
    """Where the names live that ``lib`` and ``book`` load only when they are asked for."""
    reports = {
        f"lib.{name}": f"lib.reports.{name.removesuffix('_report')}.report" for name in lib.__all__
    }
    return reports | {f"book.{name}": home for name, home in book._HOMES.items()}


@cache
def _parts(file: str) -> list[tuple[str, Mentions]]:
    """What each plain function of a module mentions, by its name, and under "" all the rest."""
    parts, rest = [], list[ast.AST]()
    for node in ast.parse(_text(file)).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("__"):
            parts.append((node.name, _mentions(node.body, file)))
            rest += [node.args, *node.decorator_list]
        else:
            rest.append(node)
    parts.append(("", _mentions(rest, file)))
    for _, mentions in parts:
        if f"{file}:__file__" in mentions.names:  # with another suffix, it names the file beside it
            mentions.strings.add(PurePath(file).stem)
    return parts


def _mentions(trees: Iterable[ast.AST], file: str = "") -> Mentions:
    found = Mentions(set(), set(), set())
    for node in _run_nodes(trees):
        if isinstance(node, ast.Import):
            found.imports.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            found.imports.update(f"{node.module}.{alias.name}" for alias in node.names)
            found.names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.Name):
            found.names.add(f"{file}:{node.id}")  # a bare name reaches only into its own file
        elif isinstance(node, ast.Attribute):
            found.names.add(node.attr)
            if getattr(node.value, "id", "") in ("lib", "book"):
                found.imports.add(ast.unparse(node))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            found.strings.add(node.value.rpartition("/")[2])
            found.names.add(node.value)  # as for ``getattr``, or in ``__all__``
    return found


def _run_nodes(trees: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Every node of some trees, but for those that only a type checker reads."""
    waiting = list(trees)
    while waiting:
        node = waiting.pop()
        if not (isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"):
            waiting += ast.iter_child_nodes(node)
            yield node


@cache
def _files() -> dict[str, Path]:
    return book.source_files()


@cache
def _text(file: str) -> str:
    return _files()[file].read_text(encoding="utf-8")
