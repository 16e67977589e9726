"""The notebooks in a real JupyterLab on loopback, set up as Binder sets it up.

To try Binder's own environment, make it as docs/contributing.md says and set LAB_PREFIX to it.
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from bench_driver import TIMEOUT, Driver
from playwright.sync_api import expect

from book.benches.model import generator
from book.benches.tails import Tails
from book.notebooks import KERNEL
from lib import selection
from lib.reports.files.sheets import MAX_BYTES

ROOT = Path(__file__).parents[2]
KERNEL_READY = """() => {
  const session = window.jupyterapp?.shell.currentWidget?.sessionContext;
  return session?.isReady && session.kernelDisplayStatus === "idle"
    && !document.querySelector("#jupyterlab-splash");
}"""
OPEN_ALONE = """async path => {
  const others = [...jupyterapp.shell.widgets("main")];
  await jupyterapp.commands.execute("docmanager:open", {path});
  others.forEach(notebook => notebook.dispose());
}"""
CELLS = "() => jupyterapp.shell.currentWidget.model.toJSON().cells"
ALL_RUN = f"() => ({CELLS})().at(-1).execution_count"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The address of a server over a copy of the book, and its token."""
    home = tmp_path_factory.mktemp("lab")
    shutil.copytree(ROOT / "chapters", home / "chapters")
    shutil.copytree(ROOT / "_build" / "outputs", home / "_build" / "outputs")
    shutil.copy(ROOT / "_toc.yml", home)
    env = os.environ | {
        "PATH": f"{os.environ.get('LAB_PREFIX', sys.prefix)}/bin{os.pathsep}{os.environ['PATH']}",
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTER_TOKEN": secrets.token_hex(),
    }
    subprocess.run(["bash", ROOT / "postBuild"], cwd=home, env=env, check=True)
    cells = [nbformat.v4.new_code_cell('from book import bench\nbench("tails")')]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=KERNEL)
    nbformat.write(notebook, home / "notebooks" / "bench.ipynb")
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"]
    options.append("--LabApp.extension_manager=readonly")  # the default one calls PyPI
    with subprocess.Popen(["jupyter", "lab", *options], cwd=home, env=env) as server:
        try:
            while not list(home.glob("runtime/jpserver-*.html")):
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.2)
            info = json.loads(next(home.glob("runtime/jpserver-*.json")).read_text())
            yield info["url"], info["token"]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def page(lab, visit_once):
    """JupyterLab, once it shows the start page, with its links to the chapters."""
    home, token = lab
    page = visit_once(f"{home}?token={token}", strict=False)
    page.set_default_timeout(TIMEOUT)
    expect(page.locator(".jp-Notebook a[href*='.ipynb']").first).to_be_visible(timeout=TIMEOUT)
    return page


@pytest.fixture
def run_all(page):
    def run(name):
        page.evaluate(OPEN_ALONE, f"notebooks/{name}.ipynb")
        page.wait_for_function(KERNEL_READY)
        page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")
        page.wait_for_function(ALL_RUN)
        return page

    return run


def scroll_to(page, sign):
    cell = next(k for k, cell in enumerate(page.evaluate(CELLS)) if sign in cell["source"])
    page.evaluate("k => jupyterapp.shell.currentWidget.content.scrollToItem(k, 'start')", cell)


def test_a_chapter_runs_its_sliders_go_on_redrawing_and_a_solution_opens(run_all):
    page = run_all("leverage/11-many-covariates")
    outputs = [out for cell in page.evaluate(CELLS) for out in cell.get("outputs", [])]
    assert all("data" in out or out.get("name") == "stdout" for out in outputs)
    scroll_to(page, "explore(")
    picture, handle = page.locator(".explorer img").first, page.locator(".explorer .noUi-handle")
    new_sample = page.get_by_role("button", name="New sample").first
    for move in ["ArrowRight", None, "ArrowRight", None, "ArrowLeft"]:
        before = picture.get_attribute("src")
        handle.first.press(move) if move else new_sample.click()
        expect(picture).not_to_have_attribute("src", before, timeout=30_000)
    scroll_to(page, "_homework.solution(")
    fold = page.locator(".jp-OutputArea details", has_text="Show the solution").first
    expect(fold.locator("pre").first).to_be_hidden()
    fold.locator("summary").click()
    expect(fold.locator("pre").first).to_be_visible()


def test_the_form_takes_a_large_file_refuses_a_huge_one_and_stays_usable(run_all, tmp_path):
    page = run_all("leverage/13-real-designs")
    scroll_to(page, "design_upload()")
    form = page.locator(".own-file")

    def send(name, content, size=None):
        (tmp_path / name).write_bytes(content)
        os.truncate(tmp_path / name, size or len(content))  # a hole in a file takes no writing
        with page.expect_file_chooser() as chooser:
            form.locator(".widget-upload").click()
        chooser.value.set_files(tmp_path / name)
        expect(form).to_contain_text(name, timeout=TIMEOUT)

    def report_has(words):
        form.get_by_role("button", name="Make the report").click()
        expect(form).to_contain_text(words, timeout=TIMEOUT)

    rows = b"".join(b"%d,%s\n" % (k % 977, b"a" * 60) for k in range(1000))
    send("large.csv", b"dose,note\n" + rows * 210)
    form.get_by_label("Covariates").select_option("dose")
    report_has("210,000 rows")
    send("huge.csv", b"", size=MAX_BYTES + 2_000_000)
    expect(form).to_contain_text("over the limit of 150 MB")
    send("small.csv", b"dose\n1\n2\n4\n9\n")
    report_has("4 rows, with")
    expect(form).not_to_contain_text("over the limit")


def test_a_bench_is_dragged_typed_and_slid(run_all):
    page = run_all("bench")
    bench = Driver(page, page.locator(".bench"))
    bench.wait()
    end = bench.place("readings", -2, -2)
    bench.drag(bench.centre(".handle"), end)
    bench.type("ArrowRight")
    expect(page.locator(".widget-readout").nth(1)).to_have_text("top 48%", timeout=TIMEOUT)
    page.locator(".noUi-handle").first.press("ArrowLeft")
    expect(bench.element).to_contain_text("The top 240 of 500", timeout=TIMEOUT)
    _, first = selection.POPULATIONS["t"].draw(500, generator(Tails.prepare()["seed"], 1))
    assert bench.read("Mean lead") == pytest.approx(selection.top(first, 0.48).mean(), abs=0.0051)
    bench.click("Run 100 studies")
    expect(bench.element).to_contain_text(re.compile(r"RMSE in \d\d+ studies"), timeout=TIMEOUT)
