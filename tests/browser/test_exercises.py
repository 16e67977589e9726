"""Predict questions, exercises that mark themselves, and explorers whose frames fail to load."""

import re
from functools import cache
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from bench_driver import TIMEOUT
from playwright.sync_api import expect

from benchmarks.server import served
from book import cells

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
TEXTS = {
    f"{path.parent.name}/{path.stem}": path.read_text(encoding="utf-8")
    for path in sorted(ROOT.glob("chapters/*/*.md"))
}
CHAPTER = next(name for name, text in TEXTS.items() if "[try-it]" in text and "- [x]" in text)
LOOKS = """buttons => buttons.map(button => [null, "::after"].map(part => {
  const style = getComputedStyle(button, part);
  return [style.color, style.background, style.borderColor, style.boxShadow, style.content];
}).join())"""


@cache
def exercises(name):
    return [each for _, each in cells.with_exercises(cells.read(TEXTS[name])) if each]


def right_choice():
    return re.findall(r"^- \[(.)\] ", TEXTS[CHAPTER], re.M).index("x")


def on_disk(name):
    return (SITE / "chapters" / f"{name}.html").as_uri()


def built(name):
    path = SITE / "chapters" / f"{name}.html"
    return path.read_text(encoding="utf-8") if path.exists() else ""


def all_alike(choices):
    return len(set(choices.evaluate_all(LOOKS))) == 1


def violations(page, within):
    found = Axe().run(page, within, {"preload": False, "resultTypes": ["violations"]})
    return [(each["id"], each["nodes"][0]["html"]) for each in found.response["violations"]]


@pytest.fixture(scope="module")
def home():
    with served(SITE) as address:
        yield address


def test_a_question_gives_nothing_away_then_takes_a_key_or_a_click_and_explains(visit):
    page, right = visit(on_disk(CHAPTER), scheme="dark", width=375), right_choice()
    box, solution = page.locator(".predict").first, page.locator("details.explanation p").first
    choices = box.get_by_role("button")
    assert choices.count() > 1 and all_alike(choices) and not box.locator("input").count()
    expect(solution).to_be_hidden()
    choices.nth(right - 1).press("Enter")
    expect(box.get_by_role("status")).to_contain_text(f"the answer is {'ABCDE'[right]}")
    expect(solution).to_be_visible()
    assert not all_alike(choices)
    assert violations(page, ".predict") == []
    choices.nth(right).click()
    expect(box.get_by_role("status")).to_contain_text("Right.")
    page.emulate_media(media="print")
    assert all_alike(choices) and "Right." not in box.inner_text()


def test_with_no_scripts_the_choices_the_solution_and_the_starter_can_be_read(visit):
    page = visit(on_disk(CHAPTER), java_script_enabled=False)
    expect(page.locator(".predict ul").first).to_have_css("list-style-type", "upper-alpha")
    assert not page.locator(".predict :is(input, button), .try-it button").count()
    page.locator("details.explanation summary").first.click()
    expect(page.locator("details.explanation p").first).to_be_visible()
    exercise = exercises(CHAPTER)[0]
    assert page.locator(".try-it pre").first.inner_text().strip() == exercise.starter
    assert "assert " not in page.locator(".try-it").first.inner_text()


def test_a_slide_takes_a_vote_and_marks_it_when_the_solution_is_revealed(visit):
    page = visit(on_disk("projector"))
    step = page.locator(".deck > section:has(.choices)").first
    page.goto(f"{on_disk('projector')}#{step.get_attribute('id')}")
    vote, verdict = step.locator(".choices button").first, step.locator(".reply")
    vote.click()
    expect(vote).to_have_attribute("aria-pressed", "true")
    expect(verdict).to_be_hidden()
    while step.locator(".unrevealed").count():
        page.keyboard.press("r")
    expect(step.locator(".explanation p").first).to_be_visible()
    expect(verdict).to_be_visible()


def test_the_editor_hints_explains_stops_marks_and_remembers(visit, home):
    page = visit(f"{home}chapters/{CHAPTER}.html")
    exercise, box = exercises(CHAPTER)[0], page.locator(".try-it").first
    editor, verdict = box.get_by_role("textbox"), box.get_by_role("status")

    def answer(code, words):
        editor.fill(code)
        editor.press("Control+Enter")
        expect(verdict).to_contain_text(words, timeout=TIMEOUT)

    expect(editor).to_have_value(exercise.starter)
    assert page.workers == [], "Python waits until it is asked for"
    answer(exercise.mistake, "Not yet.")
    answer("print('<b>')\nnope", re.compile("NameError: name 'nope'.*Line 2: nope", re.S))
    expect(box.locator(".printed")).to_have_text("<b>")
    assert violations(page, ".try-it") == []
    answer("while True: print('on')", "Running")
    box.get_by_role("button", name="Stop").click()
    expect(verdict).to_contain_text("Stopped")
    answer(exercise.solution, "Right.")
    page.reload()
    expect(editor).to_have_value(exercise.solution)
    box.get_by_role("button", name="Start again").click()
    expect(editor).to_have_value(exercise.starter)
    box.get_by_role("button", name="Undo").click()
    expect(editor).to_have_value(exercise.solution)


def test_the_editor_indents_lets_the_keyboard_out_and_says_that_a_file_cannot_run(visit):
    page = visit(on_disk(CHAPTER))
    box = page.locator(".try-it").first
    editor = box.get_by_role("textbox")
    editor.fill("")
    editor.press_sequentially("if a:\nb\nc")
    editor.press("Shift+Tab")
    expect(editor).to_have_value("if a:\n    b\nc")
    for key in ("Escape", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(box.get_by_role("status")).to_contain_text("make serve")


def test_every_exercise_is_marked_in_the_browser_as_in_the_build(visit, home):
    """The page's Python is newer, has 32-bit indices and no SciPy."""
    found = {name: exercises(name) for name, text in TEXTS.items() if "[try-it]" in text}
    page = visit(f"{home}chapters/{CHAPTER}.html")
    verify = "parts => (window.python ??= new BookPython()).call('book.marking.verify', ...parts)"
    for name, listed in found.items():
        for exercise in listed:
            assert page.evaluate(verify, list(exercise)) is None, name
    assert sum(map(len, found.values())) >= 12
    assert {"selection", "leverage"} <= {name.partition("/")[0] for name in found}


@pytest.mark.parametrize("part", ["near", "far"])
def test_frames_that_fail_to_load_leave_nothing_stale_and_can_be_tried_again(visit, home, part):
    name = next(name for name in TEXTS if "Stored sample" in built(name))
    page = visit("about:blank", strict=False)
    page.route(f"**/*-{part}.js", lambda route: route.abort())
    page.goto(f"{home}chapters/{name}.html")
    explorer = page.locator(".explorer:has(.sample)").first
    slider, picture = explorer.locator("input").first, explorer.locator("img")
    expect(explorer.get_by_role("status")).to_contain_text("could not be loaded")
    opening = picture.get_attribute("src")
    if part == "far":
        explorer.get_by_role("button", name="New sample").click()
        expect(explorer).to_contain_text(re.compile(r"Stored sample 2 of \d"))
        opening = picture.get_attribute("src")
        slider.press("End" if slider.input_value() == "0" else "Home")
        expect(picture).to_be_hidden()
        expect(explorer.locator(".numbers")).to_be_hidden()
    else:
        expect(slider).to_be_disabled()
    explorer.get_by_role("button", name="Try again").click()
    expect(picture).not_to_have_attribute("src", opening)
    expect(explorer.locator(".numbers")).to_be_visible()
    expect(explorer.get_by_role("status")).to_be_empty()
    expect(slider).to_be_enabled()
