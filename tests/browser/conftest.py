import os
import re

import pytest
from playwright.sync_api import sync_playwright

from lib.book.pdf import OFFLINE, chromium


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="package")
def browser():
    path = chromium()
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("no Chromium on PATH: install one, as with `sudo apt-get install chromium`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *OFFLINE])


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails on a console error or a request that leaves ``home``."""
    contexts, troubles = [], []

    def open_page(url, home="file://", width=1280, strict=True, **options):
        def stay_home(route):
            troubles.append(f"outside request: {route.request.url}")
            route.abort()

        context = browser.new_context(viewport={"width": width, "height": 800}, **options)
        contexts.append(context)
        context.route(re.compile(f"^(?!{re.escape(home)})"), stay_home)
        page = context.new_page()
        if strict:
            page.on("pageerror", lambda error: troubles.append(str(error)))
            page.on("console", lambda line: line.type == "error" and troubles.append(line.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not troubles
