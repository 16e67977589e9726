import os
from contextlib import ExitStack

import pytest

from book.browser import chromium, find_chromium

# No name resolves, so a request that would leave this computer fails, and is counted as a fault.
STAY_HOME = ("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
FORGET = "() => { try { localStorage.clear(); sessionStorage.clear(); } catch {} }"


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module")
def browser():
    """One for each file, since no other event loop can start while Playwright's runs."""
    if find_chromium() is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("no Chromium on PATH: install one, as with `sudo apt-get install chromium`")
    with chromium("--disable-gpu", *STAY_HOME) as launched:
        yield launched


@pytest.fixture(scope="module")
def shared_tab(browser):
    """A page loads three times as fast in a tab that is already open."""
    with browser.new_context() as context:
        yield context.new_page()


class Visits:
    """Opens addresses, and keeps the faults: outside requests and, if ``strict``, any error."""

    def __init__(self, browser, shared_tab, cleanup):
        self.browser, self.shared_tab, self.cleanup = browser, shared_tab, cleanup
        self.faults = []

    def __call__(self, url, width=1280, height=800, scheme="light", strict=True, **own):
        """Load a page afresh. With ``own`` options for its context, it gets a tab to itself."""
        page = self.shared_tab
        if own:
            page = self.cleanup.enter_context(self.browser.new_context(**own)).new_page()
        else:
            page.evaluate(FORGET)
            page.unroute_all()
            if url.partition("#")[0] == page.url.partition("#")[0]:
                page.goto("about:blank")  # or it would only scroll
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(media="null", color_scheme=scheme)
        self.listen(page, "requestfailed", self._note_request)
        if strict:
            self.listen(page, "pageerror", lambda error: self.faults.append(str(error)))
            self.listen(page, "console", self._note_line)
        page.goto(url)
        return page

    def listen(self, page, event, handler):
        """Until the test ends."""

        def listener(subject):  # one of its own, since a test may visit twice
            handler(subject)

        page.on(event, listener)
        self.cleanup.callback(page.remove_listener, event, listener)

    def _note_request(self, request):
        if "NAME_NOT_RESOLVED" in request.failure:
            self.faults.append(f"outside request: {request.url}")

    def _note_line(self, line):
        if line.type == "error" and not line.location["url"].endswith("/favicon.ico"):
            self.faults.append(line.text)


def visits(browser, shared_tab):
    with ExitStack() as cleanup:
        yield (made := Visits(browser, shared_tab, cleanup))
    assert not made.faults


visit = pytest.fixture(visits, name="visit")
visit_once = pytest.fixture(visits, name="visit_once", scope="module")  # for all of a file's tests
