"""The files that the build wrote. `make test` builds them first."""

import gzip
import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from icons import missing_icons

from book import ledger
from book.pages import page_names

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
PAGES = page_names(ROOT)
CHAPTERS = [name for name in PAGES if "/" in name and "problems" not in name]


def path_of(name):
    return SITE / "chapters" / f"{name}.html"


@cache
def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@cache
def anchors(path):
    return {tag["id"] for tag in parsed(path).select("[id]")}


def test_the_claims_cover_the_ledger():
    claims = json.loads((SITE / "claims.json").read_text())
    assert [claim["id"] for claim in claims] == list(ledger.load())
    assert sum(claim["quoted"] is not None for claim in claims) == 132
    for claim in claims:
        assert claim["status"] == ("illustrated" if claim["kind"] == "borrowed" else "pass")
        assert (SITE / claim["chapter"]).exists()


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_light_and_its_links_and_pictures_are_whole(name):
    path = path_of(name)
    assert len(gzip.compress(path.read_bytes())) < 1_000_000
    assert all(image.get("alt") for image in parsed(path).select("img"))
    assert_links_are_whole(path)


def test_every_icon_is_in_the_small_fonts():
    assert missing_icons('<i class="fas fa-hippo fa-sun">') == {"fa-hippo"}
    for path in [*SITE.rglob("*.html"), ROOT / "book" / "extension" / "buttons.py"]:
        assert not missing_icons(path.read_text(encoding="utf-8")), path


def test_a_page_waits_for_one_script_and_loads_only_what_it_uses():
    for name in PAGES:
        page = parsed(path_of(name))
        assert len(page.select("script[src]:not([defer], [async])")) == 1, name
        for part, script in (".bench", "bench.js"), (".explorer", "explorer.js"):
            assert bool(page.select(part)) == bool(page.select(f"[src*='{script}']")), name


def test_the_source_pages_lead_back_to_their_entries():
    for path in SITE.glob("_modules/lib/**/*.html"):
        assert_links_are_whole(path, "a.viewcode-back")


def assert_links_are_whole(path, links="a[href]"):
    for link in parsed(path).select(links):
        address = urlsplit(link["href"])
        if not address.scheme:
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            assert target.exists(), link["href"]
            assert not address.fragment or address.fragment in anchors(target), link["href"]


@pytest.mark.parametrize("name", PAGES)
def test_no_plumbing_shows_in_the_prose(name):
    article = parsed(path_of(name)).select_one("article")
    assert not re.search(r"np\.float64|\{eval\}|/tmp/|<Figure| at 0x", article.get_text())
    for words in article.select("p, td") if name in CHAPTERS else ():
        assert not re.search(r"\.\d{10}|\bnan\b", words.get_text())


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_a_figure_an_explorer_its_checks_and_a_notebook(name):
    page = parsed(path_of(name))
    assert page.select("figure :is(img.picture, .bench)") and page.select(".caption-number")
    assert page.select(":is(.explorer input[type=range], .bench)")
    assert page.select(".checks details") or "playground" in name
    assert page.select(f"a[href$='{name}.ipynb']")
    notebook = nbformat.read(SITE / "_sources" / "chapters" / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            assert not re.search(r"\{[a-z:]+\}`|```\{|\{\.\w+\}|\.md\)", cell.source), cell.source
        elif cell.source.startswith("#@title Solution"):
            assert cell.metadata.jupyter.source_hidden


def test_every_quoted_figure_is_in_the_open_in_its_chapter_with_an_anchor():
    for row in (row for row in ledger.load().values() if row.source == "essay"):
        line = parsed(path_of(row.chapter)).find("tr", id=row.id)
        assert line.find_parent("details") is None
        assert line.td.get_text().startswith(row.expected.replace("-", "−"))


def test_chapters_link_to_the_glossary_and_to_their_functions_and_entries_lead_back():
    for name in CHAPTERS:
        assert len(parsed(path_of(name)).select("a.term")) >= 3, name
    assert parsed(path_of(CHAPTERS[1])).select(".functions a[href*='.html#lib.']")
    assert parsed(path_of(CHAPTERS[0])).select("a.term[href*='glossary.html#term-'] > strong")
    entries = parsed(path_of("glossary")).select("dl.glossary dd")
    assert entries and all(entry.select("a.defined-in") for entry in entries)
    assert parsed(path_of("core")).select("a[href*='_modules/lib/selection/estimators.html']")


def test_all_lettering_in_pictures_is_11_points_or_more():
    for path in [*map(path_of, PAGES), *SITE.glob("_static/frames/*-near.js")]:
        sizes = re.findall(r"font(?:-size)?:[^;%]*?([\d.]+)px", path.read_text(encoding="utf-8"))
        assert min(map(float, sizes), default=11) >= 11, path
