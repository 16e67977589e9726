"""The built site in Chromium, opened from disk."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pypdf import PdfReader

from book.pages import page_names

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
PAGES = page_names(ROOT)
CHAPTER = "selection/02-twenty-studies"

# Steps each slider along its length, and returns the steps that left the picture as it was.
IDLE_STEPS = """async explorer => {
  const idle = [], picture = explorer.querySelector("img");
  for (const slider of explorer.querySelectorAll("input[type=range]")) {
    const start = slider.value;
    const move = async value => {
      slider.value = value;
      slider.dispatchEvent(new Event("input", {bubbles: true}));
      await picture.decode();
      return picture.src;
    };
    let before = await move(0);
    for (let step = 1; step <= Number(slider.max); step++) {
      const after = await move(step);
      if (after === before) idle.push(`${slider.ariaLabel}: ${slider.ariaValueText}`);
      before = after;
    }
    await move(start);
  }
  return idle;
}"""


def url(name):
    return (SITE / "chapters" / f"{name}.html").as_uri()


# What a reader at 375 px could not read: anything cut off, or lettering under 11 px.
TOO_SMALL = """() => [
  ...[...document.querySelectorAll("article :is(div.math, pre, details .scroll)")]
    .filter(block => !block.matches(".tag_columns .cell_output pre"))
    .filter(block => block.scrollWidth > block.clientWidth + 1).map(block => block.textContent),
  ...[...document.querySelectorAll("img.picture")]
    .filter(image => image.width && 11 * image.width / (image.naturalWidth * 0.75) < 11)
    .map(image => image.alt),
]"""
# A family is listed twice if the browser fell back on the theme's whole font.
ICON_FONTS = """() => [...document.fonts].filter(font => font.status !== "unloaded")
  .map(font => font.family).filter(family => family.includes("Awesome"))"""
FRAMES_LOADED = (
    """() => [...document.querySelectorAll(".explorer input")].every(s => !s.disabled)"""
)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_works_on_a_phone_in_the_dark(visit, name):
    page = visit(url(name), width=375, scheme="dark")
    page.evaluate("() => window.MathJax?.startup?.promise")
    assert page.locator("article .math:not(:has(mjx-container)), mjx-merror").count() == 0
    page.wait_for_function(FRAMES_LOADED)
    for explorer in page.locator(".explorer:visible").all():
        assert explorer.evaluate(IDLE_STEPS) == []
    page.evaluate("() => document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 375
    assert page.evaluate(TOO_SMALL) == []
    fonts = page.evaluate(ICON_FONTS)
    assert len(fonts) == len(set(fonts)) > 0, "add the icon to scripts/subset_icons.py"


@pytest.mark.parametrize(
    ("name", "width", "scheme"),
    [
        ("index", 1280, "light"),
        (CHAPTER, 1280, "dark"),
        ("leverage/14-clusters", 375, "light"),
        ("reference", 375, "dark"),
        ("glossary", 1280, "light"),
        ("core", 1280, "light"),
        ("projector", 1280, "dark"),
    ],
)
def test_axe_reports_nothing(visit, name, width, scheme):
    page = visit(url(name), width=width, scheme=scheme, strict=False)
    page.evaluate("() => window.MathJax?.startup?.promise")
    page.wait_for_function("() => !document.getAnimations().length")  # the theme fades in
    rules = {"label-content-name-mismatch": {"enabled": True}}
    options = {"rules": rules, "resultTypes": ["violations"]}
    found = Axe().run(page, options=options).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"][:200]) for each in found] == []


def test_the_address_keeps_an_explorers_settings_and_its_sample(visit):
    page = visit(url(CHAPTER))
    page.wait_for_function(FRAMES_LOADED)
    picture, seen = page.locator(".explorer img").first, set()
    page.locator(".explorer input").first.press("End")
    for _ in range(2):
        expect(page.locator(".explorer").first).to_have_attribute("aria-busy", "false")
        seen.add(picture.get_attribute("src"))
        page.get_by_role("button", name="New sample").first.click()
    assert len(seen | {picture.get_attribute("src")}) == 3
    last = picture.get_attribute("src")
    expect(visit(page.url).locator(".explorer img").first).to_have_attribute("src", last)


def test_printing_from_the_dark_theme_is_black_on_white_and_cuts_nothing(visit):
    page = visit(url(CHAPTER), width=650, scheme="dark")
    page.emulate_media(media="print")
    page.evaluate("() => dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("img.picture").first).to_have_css("filter", "none")
    assert page.evaluate(TOO_SMALL) == []
    expect(page.locator("details.sd-dropdown p").last).to_be_visible()


def test_the_pdf_has_contents_bookmarks_and_page_numbers(browser, tmp_path):
    unused = shutil.ignore_patterns("python", "_sources", "_modules", "*.map")
    shutil.copytree(SITE, tmp_path / "_build" / "html", ignore=unused)
    (tmp_path / "_toc.yml").write_text(f"chapters/index chapters/{CHAPTER} chapters/glossary")
    subprocess.run([sys.executable, "-m", "book.pdf"], cwd=tmp_path, check=True)
    book = PdfReader(tmp_path / "_build" / "slopes-and-tails.pdf")
    (glossary,) = (mark for mark in book.outline if getattr(mark, "title", "") == "Glossary")
    number = book.get_destination_page_number(glossary) + 1
    assert re.search(rf"Glossary\s+{number}\b", book.pages[0].extract_text())
    assert not any("\\(" in page.extract_text() for page in book.pages), "formulas are typeset"
    assert book.pages[number - 1].extract_text().split()[-1] == str(number)


def test_a_slider_has_a_name_and_answers_the_keyboard(visit):
    explorer = visit(url(CHAPTER)).locator(".explorer").first
    expect(explorer.locator("input").first).to_be_enabled()
    slider = explorer.get_by_role("slider", name="Readings")
    slider.press("Home")
    text, picture = slider.get_attribute("aria-valuetext"), explorer.locator("img").screenshot()
    numbers = explorer.locator(".numbers").inner_text()
    slider.press("ArrowRight")
    expect(slider).not_to_have_attribute("aria-valuetext", text)
    assert explorer.locator("img").screenshot() != picture
    assert explorer.locator(".numbers").inner_text() != numbers


def test_a_formula_keeps_the_stop_that_follows_it(visit):
    after = "all => all.map(each => each.nextSibling?.data?.[0] ?? '').join('')"
    formulas = visit(url("selection/00-four-populations")).locator("article span.math")
    assert formulas.count() > 10 and not {",", "."} & set(formulas.evaluate_all(after))


def test_the_default_frame_shows_with_scripts_off(visit):
    explorer = visit(url(CHAPTER), java_script_enabled=False).locator(".explorer").first
    expect(explorer.locator("img")).to_be_visible()
    expect(explorer.locator("dd").first).to_be_visible()
    expect(explorer.locator("input").first).to_be_disabled()


def test_the_phone_menu_leads_to_a_chapter(visit):
    page = visit(url("index"), width=375)
    page.locator(".primary-toggle:visible").click()
    page.locator(f"dialog a[href='{CHAPTER}.html']").click()
    expect(page).to_have_url(url(CHAPTER))


@pytest.mark.parametrize("width", [375, 1280])
def test_search_finds_a_chapter(visit, width):
    page = visit(url("index"), width=width)
    page.locator(".search-button__button:visible").first.click()
    box = page.locator("input[type=search]:visible")
    box.fill("Huber")
    box.press("Enter")
    expect(page.locator("#search-results a[href*='07-robust-lines']").first).to_be_visible()


def test_search_finds_a_quoted_number_and_shows_it_in_a_snippet(visit):
    page = visit(f"{(SITE / 'search.html').as_uri()}?q=0.5478")
    expect(page.locator("#search-results mark").first).to_have_text("0.5478")
    page.locator("#search-results a[href*='07-selection-depth']").click()
    expect(page.locator("tr:target")).to_contain_text("0.5478")


def search(visit, query):
    page = visit(f"{(SITE / 'search.html').as_uri()}?q={quote(query)}")
    expect(page.locator(".search-summary")).to_be_visible()
    return page.locator("#search-results")


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("what is kurtosis?", "glossary.html#term-Kurtosis"),
        ('"deleted residual"', "glossary.html#term-Deleted-residual"),
        ("effective_points", "core.html#lib.leverage.effective_points"),
    ],
)
def test_search_leads_with_the_entry_of_that_name(visit, query, first):
    assert search(visit, query).locator("a").first.get_attribute("href").endswith(first)


def test_search_marks_every_word_and_leaves_out_the_lists_of_functions(visit):
    marks = search(visit, "winner's curse").locator("mark").all_inner_texts()
    assert {mark.lower().replace("’", "'") for mark in marks} == {"winner's", "curse"}
    assert "From lib" not in search(visit, "effective_points").inner_text()


def test_search_spells_formulas_out_and_says_when_nothing_matches(visit):
    snippets = search(visit, "error variance").inner_text()
    assert "σ" in snippets and "\\" not in snippets
    expect(search(visit, '"residual deleted"')).to_contain_text("Nothing in the book matches")


def test_the_search_icon_stands_clear_of_the_text(visit):
    form = visit((SITE / "search.html").as_uri()).locator(".bd-search-container form")
    icon, box = (form.locator(part).bounding_box() for part in ("i", "input"))
    assert icon["x"] + icon["width"] <= box["x"]


def test_an_icon_that_the_small_font_lacks_comes_from_the_whole_one(visit):
    page = visit(url("glossary"))
    add = """title => title.insertAdjacentHTML("beforeend", '<i class="fas fa-hippo"></i>')"""
    page.locator("article h1").evaluate(add)
    page.wait_for_function(f"() => ({ICON_FONTS})().filter(name => /Free/.test(name)).length == 2")


def test_a_fingertip_can_hit_each_header_icon(visit):
    icons = visit(url(CHAPTER), width=375).locator(".bd-header-article .btn:visible").all()
    boxes = [icon.bounding_box() for icon in icons]
    assert boxes and all(min(box["width"], box["height"]) >= 44 for box in boxes)


@pytest.mark.parametrize("width", [375, 1280])
def test_the_contents_show_the_current_chapter(visit, width):
    page = visit(url("index"), width=width)
    page.goto(url("leverage/14-clusters"))  # the theme restores the last page's place in the list
    if width == 375:
        page.locator(".primary-toggle:visible").click()
    expect(page.locator(".bd-docs-nav a.current")).to_be_in_viewport()
