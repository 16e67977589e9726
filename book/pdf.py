"""``python -m book.pdf`` joins the built pages, and prints them with Chromium."""

import io
import re
import shutil
import sys
from pathlib import Path

from bs4 import BeautifulSoup
from playwright.sync_api import TimeoutError as TimedOut
from pypdf import PdfReader

from book.browser import chromium, find_chromium
from book.pages import PDF, page_names

SCREEN_ONLY = ("projector", "checks")
FOOTER = (
    '<div style="width: 100%; font: 9px sans-serif; text-align: center" class="pageNumber"></div>'
)
TIME_LIMIT = 300  # seconds for the joined page to load, and again for its formulas
TYPESET = "() => !document.querySelector('.math:not(:has(mjx-container))')"
NUMBER_CONTENTS = "(all, starts) => all.forEach(tag => tag.append(starts[tag.dataset.page] + 1))"


def joined(site: Path, names: list[str]) -> str:
    """One page that holds every article, with ids and links made to match, after the contents."""
    pages = {
        (site / "chapters" / f"{name}.html").resolve(): name.replace("/", "-") for name in names
    }
    articles, contents, head = [], [], dict[str, None]()
    for path, prefix in pages.items():
        page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        (article,) = page.select("article")
        for clutter in article.select(".headerlink, .viewcode-link, .functions, .checks details"):
            clutter.decompose()
        for fold in article.select("details.sd-dropdown, .tag_solution details"):
            fold["open"] = ""
        for tag in article.select("[id]"):
            tag["id"] = f"{prefix}--{tag['id']}"
        for link in article.select("a[href]:not([href*='://'])"):
            file, _, anchor = str(link["href"]).partition("#")
            if target := pages.get((path.parent / file).resolve() if file else path):
                link["href"] = f"#{target}--{anchor}" if anchor else f"#{target}"
            else:
                link.unwrap()
        heading, subtitle = (article.select(tag) for tag in ("h1", ".subtitle"))
        words = heading[0].get_text() + "".join(f"<small>{s.get_text()}</small>" for s in subtitle)
        contents.append(f'<a href="#{prefix}"><span>{words}</span><b data-page="{prefix}"></b></a>')
        articles.append(
            f'<article class="bd-article" id="{prefix}">{article.decode_contents()}</article>'
        )
        for tag in page.select("head link[rel=stylesheet], head script"):
            if tag.name == "link" or "mathjax" in str(tag).lower():
                head[re.sub(r'(?<==")(\.\./)+|\?v=\w+', "", str(tag))] = None
    opening = f'<h1 class="cover">Slopes and Tails</h1><nav>{"".join(contents[1:])}</nav>'
    return (
        f'<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8">{"".join(head)}'
        f'<title>Slopes and Tails</title><body class="pdf bd-content">{opening}{"".join(articles)}'
    )


def write(book: Path) -> None:
    """Print the built site to one file, and put a copy in the site."""
    site = book / "_build" / "html"
    names = [name for name in page_names(book) if name not in SCREEN_ONLY]
    draft = site / "print.html"  # in the site, where its styles and scripts are
    draft.write_text(joined(site, names), encoding="utf-8")
    try:
        _print(draft, book / "_build" / PDF)
    finally:
        draft.unlink()
    shutil.copy(book / "_build" / PDF, site)


def _print(source: Path, target: Path) -> None:
    """Print twice: the first printing finds the page on which each chapter starts."""
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(TIME_LIMIT * 1000)
        page.goto(source.resolve().as_uri())
        page.wait_for_function(TYPESET)
        first = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True)))
        places = first.named_destinations.items()
        starts = {name.lstrip("/"): first.get_destination_page_number(at) for name, at in places}
        page.locator("[data-page]").evaluate_all(NUMBER_CONTENTS, starts)
        page.pdf(
            path=target,
            prefer_css_page_size=True,
            outline=True,
            tagged=True,
            print_background=True,
            display_header_footer=True,
            header_template="<p></p>",
            footer_template=FOOTER,
        )


if __name__ == "__main__":
    if find_chromium() is None:
        sys.exit("The PDF is printed by Chromium, and there is none on the PATH.")
    try:
        write(Path.cwd())
    except TimedOut:
        sys.exit(f"Chromium did not lay the book out within {TIME_LIMIT} s, so there is no PDF.")
