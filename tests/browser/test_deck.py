"""The projector page as a deck of slides."""

from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

import pytest
from playwright.sync_api import expect

PAGES = Path(__file__).parents[2] / "_build" / "html" / "chapters"
DECK = (PAGES / "projector.html").as_uri()
STEPS = "article section > section"
REVEALED = f"{STEPS} > :is(.explorer, .bench, img, details)"
STEP = f"{STEPS}:visible"
# Goes through the deck with a clicker, and measures the view at each question and each reveal.
VIEWS = """async count => {
  await MathJax.startup.promise;
  const spills = box =>
    box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
  const visible = (within, selector) => [...within.querySelectorAll(selector)]
    .filter(each => each.checkVisibility({visibilityProperty: true}));
  const root = document.documentElement, views = [];
  const next = visible(root, ".deck-bar button").find(button => button.textContent === "Next");
  while (views.length < count) {
    const steps = visible(root, "article section > section"), [step] = steps;
    const {top, bottom} = next.getBoundingClientRect();
    views.push({
      id: steps.map(each => each.id).join(),
      paragraphs: visible(step, "p:not(.reply)").length,
      answers: visible(step, "img, .bench, details, a").length,
      pictures: visible(step, "img").map(picture => picture.getBoundingClientRect().height),
      spills: [root, step, ...step.querySelectorAll(".explorer, .bench")].some(spills),
      lettering: parseFloat(getComputedStyle(step).fontSize),
      width: root.scrollWidth,
      in_reach: bottom > 0 && top < innerHeight,
    });
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "PageDown", bubbles: true}));
  }
  return views;
}"""


def ids(steps):
    return steps.evaluate_all("steps => steps.map(step => step.id)")


def views(page):
    return page.evaluate(VIEWS, page.locator(f"{STEPS}, {REVEALED}").count())


def test_the_steps_are_those_of_the_plans_in_order_and_each_opens_on_its_question_alone(visit):
    links = visit((PAGES / "teaching.html").as_uri()).locator("tr a[href^='projector.html#']")
    planned = links.evaluate_all("links => links.map(link => link.hash.slice(1))")
    openings = [next(step) for _, step in groupby(views(visit(DECK)), itemgetter("id"))]
    assert [view["id"] for view in openings] == planned
    assert [view for view in openings if (view["paragraphs"], view["answers"]) != (1, 0)] == []


def test_next_goes_on_and_stops_at_the_last_step(visit):
    page = visit(DECK)
    names = ids(page.locator(STEPS))
    page.get_by_label("Jump to a step").select_option(index=len(names) - 2)
    for _ in range(2):
        page.get_by_role("button", name="Next").click(force=True)
        assert ids(page.locator(STEP)) == names[-1:]


def test_the_explorer_is_revealed_before_the_solution(visit):
    page = visit(f"{DECK}#twenty-studies")
    picture, solution = (page.locator(f"#twenty-studies {part}") for part in ("img", "details p"))
    page.keyboard.press("r")
    expect(picture).to_be_visible()
    expect(solution).to_be_hidden()
    page.get_by_role("button", name="Reveal").click()
    expect(solution).to_be_visible()
    page.keyboard.type("nb")
    expect(picture).to_be_hidden()
    expect(solution).to_be_hidden()


def test_a_focused_slider_keeps_the_arrow_keys(visit):
    page = visit(f"{DECK}#four-futures")
    slider = page.locator("#four-futures input")
    expect(slider).to_be_enabled()
    start = int(slider.input_value())
    page.keyboard.press("r")
    slider.focus()
    for key in "ArrowRight", "r":
        page.keyboard.press(key)
    expect(slider).to_be_focused()
    expect(page.locator("#four-futures details p")).to_be_visible()
    page.keyboard.press("PageDown")
    assert ids(page.locator(STEP)) == ["two-hills"]
    page.keyboard.press("ArrowLeft")
    assert ids(page.locator(STEP)) == ["four-futures"]
    expect(slider).to_have_value(str(start + 1))


def test_the_address_holds_the_step_and_the_settings(visit):
    page = visit(f"{DECK}#no-such-step")
    page.keyboard.press("b")
    assert ids(page.locator(STEP)) == ["two-dice"]
    page.get_by_label("Jump to a step").select_option(label="18. Schooling and murder")
    expect(page).to_have_url(f"{DECK}#schooling-and-murder")
    page.keyboard.press("r")
    expect(page.get_by_role("slider", name="Rows removed")).to_be_enabled()
    page.get_by_role("slider", name="Rows removed").press("End")
    again = visit(page.url)
    again.keyboard.press("r")
    expect(again.get_by_role("slider", name="Rows removed")).to_have_value("2")


@pytest.mark.parametrize(("width", "height"), [(1024, 768), (1280, 720), (1920, 1080)])
def test_every_view_fits_a_projector_in_large_lettering(visit, width, height):
    found = views(visit(DECK, width, height))
    assert any(view["pictures"] for view in found)
    for view in found:
        assert not view["spills"] and view["lettering"] > height / 42, view
        assert all(picture > 0.45 * height for picture in view["pictures"]), view


def test_every_view_fits_across_a_phone_with_its_buttons_in_reach(visit):
    for view in views(visit(DECK, width=375, scheme="dark")):
        assert view["width"] <= 375 and view["in_reach"], view


@pytest.mark.parametrize("medium", ["paper", "scripts off"])
def test_every_step_shows(visit, medium):
    page = visit(DECK) if medium == "paper" else visit(DECK, java_script_enabled=False)
    if medium == "paper":
        page.emulate_media(media="print")
    parts = page.locator(f"{STEPS}, {REVEALED}" + f", {STEPS} > details p" * (medium == "paper"))
    assert parts.count() == parts.locator("visible=true").count() > 0
    expect(page.get_by_role("button", name="Reveal")).to_be_hidden()


def test_page_up_undoes_page_down(visit):
    page = visit(DECK)
    shown = page.locator(f"{STEP}, {REVEALED}:visible")
    seen = []
    for key in ["PageDown"] * 7 + ["PageUp"] * 7 + ["Shift"]:
        seen.append((ids(page.locator(STEP)), shown.count()))
        page.keyboard.press(key)
    assert seen == seen[::-1] and all(a != b for a, b in pairwise(seen))


def test_the_sums_by_hand_have_a_key(visit):
    page = visit(f"{DECK}#five-plots")
    page.keyboard.press("r")
    expect(page.locator(STEP).get_by_text("1.79 effective points")).to_be_visible()
