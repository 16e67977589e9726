"""The benches in Chromium, by mouse, finger and keyboard, with read-outs held against native lib.

Starting Python takes seconds, so most tests share one page that holds every bench.
"""

import json
import re
from base64 import b64encode
from pathlib import Path

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from bench_driver import TIMEOUT, Driver
from playwright.sync_api import expect

from benchmarks.server import Quiet, served
from book.benches import NAMES, OnSite, bench_class, population, slopes
from book.benches.model import generator
from lib import datasets, leverage, selection
from lib.reports.design.search import flip_slope
from lib.selection.populations import Normal

SITE = Path(__file__).parents[2] / "_build" / "html"
PLAYGROUND = "chapters/leverage/16-playground.html"


class WithEveryBench(Quiet):
    """Serves the site, and adds one more of each bench to the playground."""

    def do_GET(self):
        if not self.path.endswith(PLAYGROUND):
            return super().do_GET()
        more = "".join(OnSite(name, bench_class(name).prepare())._repr_html_() for name in NAMES)
        page = (SITE / PLAYGROUND).read_text("utf-8").replace("</article>", f"{more}</article>")
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(page.encode())


def near(value, within=0.0051):
    return pytest.approx(value, abs=within)


@pytest.fixture(scope="module")
def home():
    with served(SITE, WithEveryBench) as address:
        yield address


@pytest.fixture(scope="module")
def shared_page(browser, home):
    options = {"has_touch": True, "reduced_motion": "reduce"}
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options) as tabs:
        page, errors = tabs.new_page(), []
        page.on("pageerror", errors.append)
        page.goto(home + PLAYGROUND)
        yield page
        assert not errors


@pytest.fixture
def take(shared_page):
    """A bench in its opening state, on a desktop or a phone."""

    def reset(name, phone=False):
        shared_page.set_viewport_size({"width": 375 if phone else 1280, "height": 800})
        shared_page.evaluate("hash => location.hash = hash", f"{name}={b64encode(b'{}').decode()}")
        shared_page.wait_for_function("() => !location.hash.includes('=')")
        bench = Driver(shared_page, shared_page.locator(f"[data-bench={name}]").first)
        bench.wait()
        bench.element.scroll_into_view_if_needed()
        return bench

    return reset


def assert_slopes_agree(bench, x, y, chosen):
    assert bench.read("Effective points") == near(leverage.effective_points(x), 0.051)
    assert bench.read("Point’s share") == near(100 * leverage.shares(x)[chosen], 0.051)
    assert bench.read("Least squares") == near(leverage.least_squares(x, y).slope)
    others = np.delete(x, chosen), np.delete(y, chosen)
    assert bench.read("Point left out") == near(leverage.least_squares(*others).slope)
    assert bench.read("Huber’s line") == near(leverage.huber(x, y).slope)
    assert bench.read("Threshold") == near(leverage.threshold(len(x)), 0.00051)


@pytest.mark.parametrize("name", NAMES)
def test_python_in_the_page_draws_the_scene_that_the_build_drew(take, name):
    bench = take(name)
    given = json.loads(bench.element.get_attribute("data-start"))["given"]
    built = re.findall("<dd>(.*?)</dd>", OnSite(name, given)._repr_html_())
    assert bench.element.locator("dd").all_inner_texts() == built


@pytest.mark.parametrize("finger", [False, True], ids=["mouse", "finger"])
def test_slopes_points_are_dragged_added_and_removed(take, finger):
    bench = take("slopes", phone=finger)
    bench.slide("Covariate", list(leverage.FAMILIES).index("uniform"))
    end = bench.place("points", 1.2, -1)
    off_centre = np.array([0, 6])  # the point must not jump to the pointer
    bench.drag(bench.centre(".selected") + off_centre, end + off_centre, finger)
    state = bench.state()
    chosen = state["selected"]
    assert (state["x"][chosen], state["y"][chosen]) == (near(1.2, 0.02), near(-1, 0.05))
    assert_slopes_agree(bench, state["x"], state["y"], chosen)
    spot = bench.place("points", 1.2, 2)
    bench.tap(spot) if finger else bench.drag(spot, spot)
    more = bench.state()
    assert (more["x"][30], more["y"][30]) == (near(1.2, 0.02), near(2, 0.1))
    assert_slopes_agree(bench, more["x"], more["y"], 30)
    bench.click("Remove it")
    assert bench.state()["x"] == state["x"]


def test_slopes_takes_pasted_columns_and_the_keyboard(take):
    bench = take("slopes")
    bench.click("Paste your own")
    bench.element.locator("textarea").fill("dose\tfall\n1\t2\n2\t3\n4\t3\n5\t7\n12\t9")
    bench.click("Plot these points")
    assert_slopes_agree(bench, [1, 2, 4, 5, 12], [2, 3, 3, 7, 9], 4)
    bench.element.locator("[data-target='1']").focus()
    bench.type("Space", "Shift+ArrowUp", "ArrowLeft", "Shift+Space", "Delete")
    state = bench.state()
    assert state["x"] == [1, near(4 - 0.02 * 11 * 1.55), 5, 12]
    assert state["y"] == [2, near(3 + 0.1 * 7 * 1.55), 7, 9]
    assert_slopes_agree(bench, state["x"], state["y"], 3)
    assert bench.element.locator("textarea").input_value().startswith("dose")


def test_any_of_a_thousand_points_can_be_dragged(take):
    bench = take("slopes")
    bench.slide("Points", slopes.SIZES.index(1000))
    bench.drag(bench.place("points", 1, 1), bench.place("points", 9, 0))
    expect(bench.element.locator(".selected")).to_be_focused()
    state = bench.state()
    assert len(state["x"]) == 1000 and state["x"][state["selected"]] == near(9, 0.3)
    assert_slopes_agree(bench, state["x"], state["y"], state["selected"])


def test_a_swipe_over_a_plot_scrolls_the_page_and_changes_nothing(take):
    bench = take("slopes", phone=True)
    before = bench.state()
    x, y = bench.place("points")
    top = bench.page.evaluate("scrollY")
    bench.drag((x + 120, y + 100), (x + 120, y - 100), finger=True)
    assert bench.page.evaluate("scrollY") > top
    assert bench.state() == before


@pytest.mark.parametrize("finger", [False, True], ids=["mouse", "finger"])
def test_the_cut_in_tails_is_dragged_tapped_and_typed(take, finger):
    bench = take("tails", phone=finger)
    rng = generator(bench_class("tails").prepare()["seed"], 1)
    scores, first = selection.POPULATIONS["t"].draw(1000, rng)
    second = selection.POPULATIONS["t"].read(scores, rng)

    def depth_agrees():
        depth = bench.state()["depth"]
        chosen = first >= selection.top(first, depth)[0]
        assert bench.read("Real") == near((first - second)[chosen].mean())
        for name, estimator in selection.ESTIMATORS.items():
            fall = first[chosen].mean() * (1 - selection.share_kept(estimator, first, depth))
            assert bench.read(name.capitalize()) == near(fall, 0.007)
        return depth

    end = bench.place("readings", 1, -2)
    bench.drag(bench.centre(".handle"), end, finger)
    assert depth_agrees() == near((first > 1).mean(), 0.02)
    bench.tap(bench.place("readings", -3, 3))
    bench.type("ArrowRight")
    assert depth_agrees() == 0.48
    expect(bench.element.get_by_label("Depth")).to_have_value(
        str(len(bench_class("tails").sliders["depth"].values) - 2)
    )


def test_a_hundred_studies_pile_up(take):
    bench = take("tails")
    bench.slide("Readings", 1)
    bench.click("Run 100 studies")
    expect(bench.element).to_contain_text("RMSE in 100 studies", timeout=TIMEOUT)
    people, seed = selection.POPULATIONS["t"], bench_class("tails").prepare()["seed"]
    readings = [people.draw(100, generator(seed, sample))[1] for sample in range(2, 102)]
    misses = selection.share_kept(selection.Kernel(), readings) - selection.exact_share("t", 0.01)
    shown = bench.element.locator("dd").all_inner_texts()[-2]
    assert float(shown) == near(np.sqrt(np.mean(misses**2)), 0.001)


@pytest.mark.parametrize("finger", [False, True], ids=["mouse", "finger"])
def test_a_population_is_drawn_and_a_reading_is_followed(take, finger):
    bench = take("population", phone=finger)
    bench.click("Flat")
    bench.drag(bench.place("scores", 2), bench.place("scores", 3), finger)
    bench.type("ArrowRight", "Shift+ArrowUp")
    bench.tap(bench.place("expected", 1, -3))
    bench.type("ArrowRight")
    state = bench.state()
    assert state["heights"][10:] == near([0, 0.56, 0.56, 0.56, 0.1], 0.02)
    assert state["reading"] == 1.1
    people = selection.Population("", "", population.Drawn(state["heights"]), Normal(0.4))
    assert bench.read("Tweedie") == near(selection.regression(people, 1.1))
    assert bench.read("As drawn") == near(selection.log_slope(people, 1.1))


def test_countries_are_struck_out_by_finger_mouse_and_keyboard(take):
    bench, table = take("overturn", phone=True), datasets.load("growth", index="country")

    def agrees(struck):
        rest = table.drop(struck)
        assert bench.read("As it stands") == near(np.polyfit(rest.tradeshare, rest.growth, 1)[0])
        checked = bench.element.get_by_role("checkbox", checked=True)
        assert {*checked.evaluate_all("all => all.map(each => each.ariaLabel)")} == {*struck}

    def place(country):
        return bench.place("countries", table.tradeshare[country], table.growth[country])

    bench.tap(place("Malta"))
    bench.type("ArrowLeft", "Enter")
    runner_up = table.tradeshare.nlargest(2).index[1]
    agrees(["Malta", runner_up])
    bench.drag(place("Malta"), place("Malta"))
    bench.tap(place("India"))  # whose target overlaps its neighbours'
    agrees([runner_up, "India"])
    bench.click("Show the search’s answer")
    expect(bench.element).to_contain_text("The search found", timeout=TIMEOUT)
    agrees(table.index[flip_slope(table.tradeshare, table.growth)[0]])


def test_every_bench_fits_a_phone_and_passes_axe_in_the_dark(take):
    page = take("slopes", phone=True).page
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    sizes = "all => all.map(each => parseFloat(getComputedStyle(each).fontSize))"
    assert (
        min(page.locator(".bench :is(.tick, .words, dt, .bench-title)").evaluate_all(sizes)) >= 11
    )
    found = Axe().run(page, context=".bench")
    assert not found.violations_count, found.generate_report()


def test_a_damaged_link_says_so(take):
    bench = take("tails")
    bench.page.evaluate("location.hash = 'tails=eyJuIjo3fQ=='")  # a size that no slider offers
    expect(bench.element).to_contain_text("This link is damaged", timeout=TIMEOUT)
    bench.click("New sample")
    expect(bench.element).not_to_contain_text("This link is damaged")


def test_python_waits_for_the_reader_and_a_link_survives_a_failed_download(take, visit, home):
    twin = take("slopes").page.locator("[data-bench=slopes]").last
    first = Driver(twin.page, twin)
    first.click("New sample")
    first.click("Add a point")
    page, requests = visit("about:blank", strict=False), []
    visit.listen(page.context, "request", lambda request: requests.append(request.url))
    page.goto(home + PLAYGROUND, wait_until="networkidle")
    bench = Driver(page, page.locator("[data-bench=slopes]").last)
    bench.element.scroll_into_view_if_needed()
    assert not [url for url in requests if re.search("python[-/]", url)]
    page.context.route("**/*.wasm", lambda route: route.fulfill(status=503), times=1)
    page.goto(first.link())
    expect(bench.element).to_contain_text("could not be loaded", timeout=TIMEOUT)
    bench.element.get_by_text("Try again").click()
    expect(bench.element).to_contain_text("Starting Python", timeout=TIMEOUT)
    bench.wait()
    assert bench.element.locator("dd").all_inner_texts() == twin.locator("dd").all_inner_texts()
    assert page.locator("[data-live]").count() == 1


@pytest.mark.parametrize(("scripts", "words"), [(True, "make serve"), (False, "scripts turned on")])
def test_from_disk_a_bench_shows_its_picture_and_says_what_it_lacks(visit, scripts, words):
    options = {} if scripts else {"java_script_enabled": False}
    bench = visit((SITE / PLAYGROUND).as_uri(), **options).locator(".bench")
    assert words in bench.locator(".bench-status").text_content()
    assert bench.locator(".handle:visible").count() == 30
    expect(bench.get_by_text("New sample")).to_be_hidden()
