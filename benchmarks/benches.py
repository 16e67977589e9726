"""How soon a bench comes alive, and how soon it answers a drag. It needs ``make book`` first."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Browser, Page

from benchmarks.server import served
from benchmarks.timing import Row, shown
from book.benches.slopes import SIZES
from book.browser import chromium

SITE = Path(__file__).parents[1] / "_build" / "html"
IDLE = "[data-live]:not([aria-busy])"
# Both clocks run in the page, since Playwright's own waits poll as seldom as twice a second.
TIME_TO_LIVE = """bench => new Promise(resolve => {
  const start = performance.now(), stop = () => resolve((performance.now() - start) / 1000);
  new MutationObserver(stop).observe(bench, {attributeFilter: ["data-live"]});
  bench.querySelector('[tabindex="0"]').focus();
})"""
# From the pointer's event to the end of the frame that shows Python's answer.
STOPWATCH = """bench => {
  let moved;
  window.answers = [];
  bench.addEventListener("pointermove", event => moved = event.timeStamp, true);
  new MutationObserver(() => bench.ariaBusy || requestAnimationFrame(() => setTimeout(
    () => answers.push((performance.now() - moved) / 1000)
  ))).observe(bench, {attributeFilter: ["aria-busy"]});
}"""


def _alive(browser: Browser, home: str, name: str) -> tuple[Page, float]:
    """A tab with an empty cache, and the seconds from the first touch to Python's answer."""
    pages = sorted(SITE.glob("chapters/*/*.html"))
    path = next(each for each in pages if f'data-bench="{name}"' in each.read_text("utf-8"))
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.goto(home + path.relative_to(SITE).as_posix(), wait_until="networkidle")
    bench = page.locator(f"[data-bench={name}]")
    bench.evaluate("bench => bench.scrollIntoView({behavior: 'instant'})")
    return page, bench.evaluate(TIME_TO_LIVE)


def _drag(page: Page, name: str) -> list[float]:
    bench = page.locator(f"[data-bench={name}]")
    handle = bench.locator(".handle[tabindex='0']").first
    handle.hover()
    page.mouse.down()
    page.wait_for_timeout(500)
    box = handle.bounding_box()
    assert box
    bench.evaluate(STOPWATCH)
    for step in range(1, 41):
        page.mouse.move(box["x"] - 3 * step, box["y"] + 2 * step)
        page.wait_for_function(f"answers.length >= {step}")
    return page.evaluate("answers")


def measure() -> Iterator[Row]:
    with served(SITE) as home, chromium("--disable-gpu") as browser:
        starts = []
        for name, size in (
            ("slopes", "1,000 points"),
            ("tails", "1,000 readings"),
            ("population", "15 handles"),
        ):
            page, taken = _alive(browser, home, name)
            starts.append(taken)
            if name == "slopes":
                page.get_by_role("slider", name="Points", exact=True).fill(str(SIZES.index(1000)))
                page.wait_for_selector(IDLE)
            times = _drag(page, name)
            typical, slow = shown(median(times)), shown(quantiles(times, n=10)[-1])
            work = f"A drag in the {name} bench, {size}, until painted: median; 90th percentile"
            yield work, f"{typical}; {slow}", "", "(50 ms)"
            page.close()
        work = "From the first touch to a live bench, with an empty cache: median; slowest"
        yield work, f"{shown(median(starts))}; {shown(max(starts))}", "", "(5 s)"
