"""The shape of the project: which way imports run, and two lists of packages that must agree."""

import ast
import graphlib
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import jupytext
import pytest
import yaml

from lib import leverage, montecarlo, selection

ROOT = Path(__file__).parents[1]
LIB = ROOT / "lib"
LAYERS = ["montecarlo", "selection leverage", "datasets reports", "further build cli", "book"]
LAYER = {part: depth for depth, parts in enumerate(LAYERS) for part in parts.split()}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted([*LIB.rglob("*.py"), *ROOT.glob("book/**/*.py")])
}
PART = {name: name.removeprefix("lib.").split(".")[0] for name in MODULES}
CORE = {name: path for name, path in MODULES.items() if LAYER.get(PART[name], 9) < 2}
CHAPTERS = [
    p for p in sorted(ROOT.glob("chapters/*/*.md")) if not re.search("playgr|probl", p.stem)
]
each_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_run_one_way_with_no_circle():
    graph = {name: set(imported(path)) & MODULES.keys() for name, path in MODULES.items()}
    graphlib.TopologicalSorter(graph).prepare()
    for name in graph.keys() - {"lib"}:
        own, parts = PART[name], {PART[other] for other in graph[name] - {"lib"}}
        assert all(LAYER[part] <= LAYER[own] for part in parts), f"{name} imports {parts}"
        assert LAYER[own] != 1 or parts <= {own, "montecarlo"}, f"{name} imports the other topic"
        assert own != "further" or not parts & {"book", "cli"}


def test_the_core_is_small_and_needs_only_numpy_and_scipy():
    assert len(CORE) <= 12
    assert sum(len(path.read_text(encoding="utf-8").splitlines()) for path in CORE.values()) <= 1700
    used = {name.split(".")[0] for path in CORE.values() for name in imported(path)}
    assert used - sys.stdlib_module_names == {"lib", "numpy", "scipy"}


@pytest.mark.parametrize("module", [montecarlo, selection, leverage])
def test_every_public_function_of_the_core_has_an_example(module):
    functions = (getattr(module, name) for name in module.__all__)
    for function in (each for each in functions if callable(each) and not isinstance(each, type)):
        assert "Examples\n" in function.__doc__ and ">>>" in function.__doc__, function


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import lib.cli", "numpy"),
        ("import lib; lib.design_report([1, 2, 4]).to_dict()", "pandas matplotlib IPython sphinx"),
        ("import lib; lib.selection_report([1, 2, 4], error_sd=1, top=.3)", "pandas scipy.stats"),
        ("from book import Checks, explore", "jupytext nbformat sphinx"),
    ],
)
def test_nothing_loads_before_it_is_needed(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not set(unwanted.split()) & set(subprocess.check_output(command, text=True).split())


def test_the_conda_environment_matches_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    environment = yaml.safe_load((ROOT / "environment.yml").read_text())
    python, *conda, pip = environment["dependencies"]
    listed = {name.replace("-base", "") for name in conda + pip["pip"]}
    wanted = {*project["dependencies"], *project["optional-dependencies"]["lab"]}
    assert listed == wanted | {"-e ."}
    assert python.startswith("python=3.")
    assert environment["channels"] == ["conda-forge"]


@each_chapter
def test_a_chapter_is_listed_and_has_exercises_and_checks(path):
    text = path.read_text(encoding="utf-8")
    name = f"{path.parent.name}/{path.stem}"
    assert f"file: chapters/{name}\n" in (ROOT / "_toc.yml").read_text()
    parts = "{.subtitle}", "## In short", "## Exercises", "## Further reading", f'Checks("{name}")'
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert ":class: predict" in text and "[solution]" in text
    assert (
        ROOT / "book/figures" / path.parent.name / f"{path.stem[3:].replace('-', '_')}.py"
    ).exists()


@each_chapter
def test_code_that_a_reader_can_see_is_short_enough_to_print_and_figures_have_captions(path):
    for cell in (cell for cell in jupytext.read(path).cells if cell.cell_type == "code"):
        hidden = {"remove-input", "marking", "mistake"} & set(cell.metadata.get("tags", []))
        assert max(map(len, cell.source.splitlines())) <= (100 if hidden else 72), cell.source
        if re.search(r"^(explore|figures\.(?!compare)\w+)\(", cell.source, re.M):
            assert cell.metadata.get("caption"), cell.source


def test_every_data_set_is_credited_and_has_a_note():
    credits = (ROOT / "chapters" / "references.md").read_text(encoding="utf-8")
    notes = "".join(
        path.name + path.read_text(encoding="utf-8") for path in LIB.glob("datasets/*.md")
    )
    for path in LIB.glob("datasets/*.csv"):
        assert f"(`{path.stem}`)" in credits
        assert path.name in notes or f"{path.stem}.md" in notes


def test_no_prose_is_swallowed_by_a_class_option():
    """Wrapping a note's text can join its first line to the option, and it then vanishes."""
    pages = [*ROOT.glob("chapters/**/*.md"), *ROOT.glob("key/*.md")]
    classes = re.findall(r"(?m)^\s*:class: (.*)", "\n".join(p.read_text("utf-8") for p in pages))
    assert classes and [each for each in classes if " " in each] == []
