"""The upload forms, driven as the browser drives them."""

import base64
import datetime
import html
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import ipywidgets as widgets
import pytest

from book import BUILDING
from book.upload import design_upload, selection_upload
from lib.cli import main

ROOT = Path(__file__).parents[2]
FILE = (
    "Trial, 2024\n\nName;Dose;Gain\n<b>Ann</b>;20,5;9\nBob;2;3\nCy;;7\nDi;4;1\nEd;6,5;5\nFay;1;2\n"
)


@pytest.fixture(autouse=True)
def under_a_kernel(monkeypatch, tmp_path):
    monkeypatch.delenv(BUILDING, raising=False)
    monkeypatch.chdir(tmp_path)


def send(form, content, name="my trial.csv"):
    content = content.encode() if isinstance(content, str) else content
    file = {"name": name, "type": "", "size": len(content)}
    if widgets.__version__.startswith("7"):
        form.upload.metadata, form.upload.data = [file], [content]
        form.upload._counter += 1
    else:
        sent = {"content": memoryview(content), "last_modified": datetime.datetime(2024, 1, 1)}
        form.upload.value = [file | sent]
    return form


def press(form, **choices):
    for name, value in choices.items():
        if isinstance(value, list):
            for each in value:
                form.controls[name].picker.value = each
        else:
            form.controls[name].value = value
    form.button.click()
    return form.result.value


def downloaded(shown, name):
    return base64.b64decode(re.search(rf'"{name}" href="[^,]*,([^"]*)"', shown)[1])


@pytest.mark.parametrize(
    ("upload", "choices"),
    [
        (design_upload, {"x": ["Dose"], "y": "Gain"}),
        (design_upload, {"x": ["Dose"], "missing": "-999 n/k", "keep_rows": "4, 5"}),
        (design_upload, {"formula": "Gain ~ np.log(Dose)", "independent": True}),
        (selection_upload, {"reading": "Dose", "error_sd": "1,5", "top": "20%"}),
        (selection_upload, {"reading": "Dose", "error_sd": "Gain", "above": "-1,5"}),
    ],
)
def test_the_command_and_the_python_that_are_shown_repeat_the_report(upload, choices):
    shown = press(send(upload(), FILE), label="Name", **choices)
    Path("my trial.csv").write_text(FILE)
    command, python = map(html.unescape, re.findall("<pre>(.*?)</pre>", shown, re.S))
    download = downloaded(shown, "report.html").split(b"<img")[0]
    assert main([*shlex.split(command)[1:], "--html", "page.html"]) == 0
    assert Path("page.html").read_bytes().startswith(download)
    imports, call = python.splitlines()
    exec(imports, names := {})
    assert eval(call, names).to_html().encode().startswith(download)
    assert "Left out: row 6" in shown and "<img" in shown and "<b>Ann" not in shown


@pytest.mark.parametrize("upload", [selection_upload, design_upload])
def test_the_example_gives_a_report_and_can_be_downloaded(upload):
    form = upload()
    form.try_example.click()
    assert "For a paper" in form.result.value and "download=" in form.filename.value


def test_the_choice_of_header_reaches_the_report():
    form = send(design_upload(), "a,b\n1,5\n2,3\na,b\n4,1\n6,2\n9,7\n")
    assert "3 rows, with" in press(form, header=4, x=["a"])


def test_a_corrected_file_keeps_the_choices_and_a_choice_can_be_undone():
    form = send(design_upload(), FILE.replace("Di;4", "Di;four"))
    assert "four" in press(form, x=["Dose"], y="Gain")
    press(form, categories=["Dose"])
    (button,) = form.controls["categories"].chosen.children
    button.click()
    assert "coefficient of Dose (" in press(send(form, FILE))
    form.controls["y"].value = ""
    assert form.result.value == "", "a report goes when its settings change"


def test_an_unreadable_file_gets_a_sentence_and_no_pickers():
    form = send(send(design_upload(), FILE), b"not a workbook", "<i>.xlsx")
    assert "not an .xlsx" in form.result.value and "&lt;i&gt;.xlsx" in form.filename.value
    assert form.settings.layout.display == form.controls["encoding"].layout.display == "none"


@pytest.mark.parametrize(
    ("upload", "choices", "cause"),
    [
        (selection_upload, {}, "give “First readings”"),
        (selection_upload, {"reading": "Dose"}, "give “Error s.d.” or “Counts out of”"),
        (
            selection_upload,
            {"reading": "Dose", "error_sd": "six", "top": "5%"},
            "in “Error s.d.”, no column is named",
        ),
        (selection_upload, {"reading": "Dose", "error_sd": "0", "top": "5%"}, "“Error s.d.” must"),
        (selection_upload, {"reading": "Name", "error_sd": "1", "top": "5%"}, "&lt;b&gt;Ann"),
        (selection_upload, {"reading": "Dose", "error_sd": "1", "top": "5"}, "“Select the top”"),
        (design_upload, {}, "give “Covariates” or “Formula”"),
        (
            design_upload,
            {"x": ["Dose"], "cluster": ["Name"], "independent": True},
            "give “Cluster by” or “Rows are independent”, not both",
        ),
    ],
)
def test_a_setting_that_cannot_work_gets_a_sentence_in_the_forms_words(upload, choices, cause):
    shown = press(send(upload(), FILE), **choices)
    assert cause in shown and not re.search("Download|error_sd|--", shown)


def test_a_message_names_the_control_that_settles_it():
    form = send(design_upload(), "a;b\n1,234;1\n2,345;2\n5,678;3\n")
    assert "give “Decimal mark”" in press(form, x=["a"])
    assert "Download" in press(form, decimal="comma")


def test_an_encoding_can_be_given_for_a_file_that_was_misread_or_not_read():
    form = send(design_upload(), "доза\n1\n2\n4\n9\n".encode("koi8-r"))
    form.controls["encoding"].value = "utf-8"
    assert "give its “Encoding”" in form.result.value and form.settings.layout.display == "none"
    assert "4 rows, with" in press(form, encoding="koi8-r", x=["доза"])


@pytest.mark.parametrize("upload", [selection_upload, design_upload])
def test_nothing_of_the_example_is_left_for_the_users_own_file(upload):
    form, fresh = send(upload(), FILE), send(upload(), FILE)
    form.try_example.click()
    send(form, FILE)
    assert [c.value for c in form.controls.values()] == [c.value for c in fresh.controls.values()]


def test_rows_and_codes_typed_for_one_file_do_not_change_another():
    form = send(design_upload(), FILE)
    assert "3 rows, with" in press(form, x=["Dose"], skip_rows="5", missing="4")
    assert "4 rows, with" in press(send(form, FILE + "\n")), "rows may have moved"
    assert "5 rows, with" in press(send(form, FILE, "another.csv"))


def test_a_missing_value_of_two_words_is_typed_in_quotation_marks():
    form = send(design_upload(), FILE.replace("Di;4", "Di;no data"))
    shown = press(form, x=["Dose"], missing='"no data", 6,5')
    assert "3 rows, with" in shown and "--missing &#x27;no data&#x27; 6,5<" in shown


def descendants(widget):
    return [widget, *(w for child in getattr(widget, "children", ()) for w in descendants(child))]


def test_a_wide_file_shows_work_at_once_and_needs_no_more_widgets():
    form, seen = design_upload(), []
    before = len(descendants(form))
    form.result.observe(lambda change: seen.append(change["new"]), names="value")
    send(form, ",".join(f"c{k}" for k in range(400)) + "\n" + "1," * 399 + "1\n")
    assert "Reading my trial.csv" in seen[0] and seen[-1] == ""
    assert len(descendants(form)) == before and len(form.controls["y"].options) == 401


def test_a_name_is_shown_only_where_neither_markup_nor_mathematics_is_set():
    name = "<i>$5 to $9"
    form = send(design_upload(), f"{name}\n1\n2\n4\n")
    assert html.escape(name) in press(form, x=[name])
    described = [w for w in descendants(form) if name in getattr(w, "description", "")]
    assert [type(w) for w in described] == [widgets.Button]


@pytest.mark.parametrize("upload", [selection_upload, design_upload])
def test_no_hint_can_be_taken_for_a_default(upload):
    hints = [w.placeholder for w in descendants(upload()) if isinstance(w, widgets.Text)]
    assert hints and all(re.match("[a-z]+ ", hint) for hint in hints)


@pytest.mark.slow
@pytest.mark.skipif(widgets.__version__.startswith("7"), reason="this is that run")
def test_all_of_this_holds_with_colabs_ipywidgets(tmp_path):
    uv = shutil.which("uv", path=f"{ROOT / '.tools' / 'bin'}{os.pathsep}{os.environ['PATH']}")
    install = [uv, "pip", "install", "--python", sys.executable, "--no-deps", "--target", tmp_path]
    subprocess.run([*install, "ipywidgets==7.7.1", "ipython-genutils"], check=True)
    env = os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}
    tests = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", __file__]
    run = subprocess.run(tests, env=env, capture_output=True, text=True)
    assert run.returncode == 0 and "this is that run" in run.stdout, run.stdout


@pytest.mark.parametrize("upload", [selection_upload, design_upload])
def test_the_site_gets_a_note_and_no_dead_widget(monkeypatch, upload):
    monkeypatch.setenv(BUILDING, "1")
    note = upload()
    shown = re.sub("<[^>]*>", "", note._repr_html_())
    assert f"slopes {upload.__name__.removesuffix('_upload')} " in shown
    assert not hasattr(note, "_repr_mimebundle_")
