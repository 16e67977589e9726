"""The ways a broken book might build green, tried on a tiny book with its own copy of lib."""

import hashlib
import json
import os
import re
import shutil
import sys
from pathlib import Path

import forked
import pytest
from icons import missing_icons

from lib.build import build as build_into

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]

CHAPTER = """\
---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {display_name: Python 3, language: python, name: python3}
---

# One

```{code-cell} ipython3
from book import Checks, num
import lib.montecarlo as montecarlo
from lib.tiny import HALF
```

(target)=
## Halves

```{admonition} A half is not a third
:class: correction
It is {eval}`num(HALF)`, as [the list](../list.md) says.
A draw: {eval}`num(montecarlo.stream().random())`.
```

```{code-cell} ipython3
:tags: [remove-input]
checks = Checks("part/one")
checks.figure("tiny.half", HALF)
checks.statement("tiny.says", HALF > 1 / 3)
checks.table()
```
"""
FILES = {
    "_toc.yml": "format: jb-book\nroot: chapters/list\nchapters:\n- file: chapters/part/one\n",
    "chapters/list.md": "# List\n\nSee {ref}`target`.\n\n```{gather} corrections part\n```\n",
    "chapters/part/one.md": CHAPTER,
    "chapters/references.bib": "",
    "lib/tiny.py": "HALF = 0.5\n",
    "book/ledger.csv": (
        "id,chapter,kind,source,quantity,expected,se,within\ntiny.half,part/one,exact,essay,Half,50%,,\n"
    ),
    "book/statements.csv": (
        "id,chapter,claim,standing,finding\ntiny.says,part/one,It is a third.,wrong,It is more.\n"
    ),
}


class Book:
    def __init__(self, root):
        self.root, self.site = root, root / "_build" / "html"
        for package in ("lib", "book"):
            shutil.copytree(ROOT / package, root / package)
        shutil.copy(ROOT / "_config.yml", root)
        for name, text in FILES.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def edit(self, name, old, new):
        """Change a file but not its date, as restoring from an archive can."""
        path = self.root / name
        before, text = path.stat(), path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def run(self, script, *arguments, **settings):
        env = {key: value for key, value in os.environ.items() if not key.startswith("BOOK_")}
        env |= {"PYTHONPATH": str(self.root), "PYTHONDONTWRITEBYTECODE": "1", **settings}
        return forked.run(script, arguments, self.root, env)

    def build(self, **settings):
        return self.run(Path(sys.executable).with_name("jupyter-book"), "build", ".", **settings)

    def page(self, name):
        return (self.site / "chapters" / f"{name}.html").read_text()


@pytest.fixture(scope="module")
def passed(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("tiny"))
    status, log = book.build()
    assert status == 0, log
    return book, shutil.copytree(book.root, tmp_path_factory.mktemp("saved") / "tiny")


@pytest.fixture
def book(passed):
    """The tiny book, just after a build that passed."""
    book, saved = passed
    shutil.rmtree(book.root)
    shutil.copytree(saved, book.root)
    return book


def test_a_sound_book_writes_its_claims_and_is_reused(book):
    assert json.loads((book.site / "claims.json").read_text()) == [
        {
            "id": "tiny.half",
            "chapter": "chapters/part/one.html",
            "kind": "exact",
            "quantity": "Half",
            "quoted": "50%",
            "source": "essay",
            "value": 50,
            "se": None,
            "status": "pass",
        }
    ]
    assert "0.500" in book.page("list"), "the correction is gathered with its value"
    assert "mybinder" not in book.page("part/one")
    assert (book.site / "_sources/chapters/part/one.ipynb").exists()
    status, log = book.build()
    assert status == 0
    assert "part/one took" not in log
    assert (book.site / "claims.json").exists()


ONE = "chapters/part/one.md"
WRITE_NOTEBOOKS = "book/notebooks/__main__.py"
FAULTS = {
    "a cell raises": (ONE, "import HALF", "import HALF\n1 / 0", ["part/one", "ZeroDivisionError"]),
    "a cell warns": (ONE, "import HALF", "import HALF\nimport numpy\nnumpy.log(0)", ["stderr"]),
    "lib changes": (
        "lib/tiny.py",
        "0.5",
        "0.6",
        ["part/one", "tiny.half: expected 50%, rebuilt 60, tolerance ±0.5"],
    ),
    "a row goes unchecked": (ONE, "checks.figure", "# ", ["part/one", "ledger row tiny.half"]),
    "a statement goes unchecked": (ONE, "checks.statement", "# ", ["statement tiny.says"]),
    "an inline value is mistyped": (ONE, "num(HALF)", "num(HALVE)", ["part/one", "HALVE"]),
    "a link is broken": (ONE, "../list.md", "../lost.md", ["part/one", "lost"]),
    "another page's link loses its target": (ONE, "(target)=", "", ["chapters/list", "target"]),
    "the checks never run": (ONE, "checks.table()", "", ["part/one", "never checks"]),
    "nothing to gather": ("chapters/list.md", "corrections part", "vote part/one", ["has no vote"]),
    "a row is blank": ("book/ledger.csv", "50%", "", ["tiny.half has no value yet"]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_the_build_and_leaves_no_claims(book, fault):
    name, old, new, messages = FAULTS[fault]
    book.edit(name, old, new)
    for _ in range(2 if "link" in fault or fault == "lib changes" else 1):
        status, log = book.build()
        assert status != 0
        assert all(message in log for message in messages), log
        assert not (book.site / "claims.json").exists()


def test_a_new_seed_reruns_the_chapters(book):
    before = book.page("list")
    assert book.build(BOOK_SEED="5")[0] == 0
    assert book.page("list") != before


def test_a_partial_rebuild_gives_the_same_site_as_a_cold_one(book):
    def site():
        files = filter(Path.is_file, book.site.rglob("*"))
        return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}

    book.edit(ONE, "# One", "# The first")
    book.edit(ONE, "It is {eval}", "It is $x^2$, or {eval}")
    status, log = book.build()
    assert status == 0 and " took " not in log, "prose alone runs nothing"
    partial = site()
    shutil.rmtree(book.root / "_build")
    assert book.build()[0] == 0
    assert partial == site()


def test_an_edited_style_sheet_gets_a_new_address_in_every_page(book):
    before = book.page("part/one")
    with (book.root / "book/static/print.css").open("a") as styles:
        styles.write("p { color: red; }")
    status, log = book.build()
    assert status == 0 and " took " not in log
    assert book.page("part/one") != before


def test_a_word_is_a_term_from_its_definition_to_the_end_of_its_part(book):
    uses = "# Page\n\nA lead, a true score and some power."
    pages = {
        "part/a": uses,
        "part/b": "# Page\n\nThe **lead**, the **true score** and the **power**.",
        "part/c": uses,
        "second/d": uses,
        "glossary": "# Glossary\n\n```{glossary}\nLead\n  A.\n\nPower : everyday\n  B.\n\n"
        "True score\n  C.\n```",
    }
    (book.root / "chapters/second").mkdir()
    for name, text in pages.items():
        (book.root / f"chapters/{name}.md").write_text(text)
        book.edit("_toc.yml", "chapters:\n", f"chapters:\n- file: chapters/{name}\n")
    status, log = book.build()
    assert status == 0, log
    assert [re.findall(r"glossary.html#term-([\w-]+)", book.page(name)) for name in pages][:4] == [
        ["True-score"],
        ["Lead", "True-score", "Power"],
        ["Lead", "True-score"],
        ["True-score"],
    ]
    assert "everyday" not in book.page("glossary")


def test_an_edited_note_reaches_the_page_that_gathers_it(book):
    book.edit(ONE, "It is {eval}", "It comes to {eval}")
    assert book.build()[0] == 0
    assert "It comes to 0.500" in book.page("list")
    assert "part/one.html#a-half-is-not-a-third" in book.page("list")
    book.edit(ONE, "num(HALF)", "num(HALF / 2)")
    assert book.build()[0] == 0 and "It comes to 0.250" in book.page("list")


def test_a_repository_url_turns_on_the_launch_links(book):
    assert book.build(BOOK_REPO_URL="https://github.com/owner/name.git")[0] == 0
    launch = "https://mybinder.org/v2/gh/owner/name/main?urlpath=lab/tree/notebooks/part/one.ipynb"
    assert launch in book.page("part/one")
    assert "google.com/github/owner/name/blob/notebooks/part/one.ipynb" in book.page("part/one")
    assert "#@title Code" in (book.site / "_sources/chapters/part/one.ipynb").read_text()
    assert "mybinder" not in book.page("list")
    assert "fa-github" in book.page("part/one") and not missing_icons(book.page("part/one"))
    status, log = book.build(BOOK_REPO_URL="owner/name")
    assert status != 0
    assert "BOOK_REPO_URL must look like" in log


def test_recording_fills_a_blank_row(book):
    book.edit("book/ledger.csv", "essay,Half,50%", "book,Half,")
    status, log = book.run("book/record.py", ONE)
    assert status == 0, log
    assert (book.root / "book/ledger.csv").read_text().endswith("book,Half,0.500000,,\n")


def test_the_site_is_never_written_among_other_files(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(ValueError, match="holds other files"):
        build_into(tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_readers_changes_to_the_notebooks_are_never_written_over(book):
    assert book.run(WRITE_NOTEBOOKS)[0] == 0
    book.edit(ONE, "It is {eval}", "It comes to {eval}")
    assert book.run(WRITE_NOTEBOOKS)[0] == 0
    book.edit("notebooks/part/one.ipynb", "It comes to 0.500", "My own words")
    book.edit(ONE, "It comes to {eval}", "It is {eval}")
    assert book.run(WRITE_NOTEBOOKS)[0] == 0
    assert "My own words" in (book.root / "notebooks/part/one.ipynb").read_text()
    assert "[One](part/one.ipynb)" in (book.root / "notebooks/start.ipynb").read_text()
