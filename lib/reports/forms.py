"""The two upload forms under a kernel: ipywidgets 7 or 8 over the reader that the command uses."""

import os
import re
import shlex
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.display import Javascript

from lib.reports.files.reports import FileReport
from lib.reports.files.sheets import MAX_BYTES, SAMPLE, WORKBOOKS, Sheet, read_sheets
from lib.reports.files.table import find_header, names_in
from lib.reports.layout import as_csv
from lib.reports.options import FILE, MARKS, Options, flag, reworded

JUPYTER_LIMIT = 10_000_000  # bytes: a larger message drops the connection, unless postBuild has run
LOOK = {"style": {"description_width": "13em"}, "layout": {"width": "95%", "max_width": "40em"}}
STATIC = Path(__file__).with_name("static")
PREVIEW = 60  # characters of a row, in the list from which the row of names is picked
FIRST = "encoding", "sheet", "header"  # the options that the names of the columns depend on
Example = tuple[str, bytes, dict[str, Any]]  # a file's name, its bytes and its settings


class Form(widgets.VBox):
    """A file, then a control for each option, then the report or a sentence on what is wrong."""

    def __init__(self, make: Callable[..., FileReport], options: Options, example: Example) -> None:
        self.make, self.example, self.name, self.data, self.busy = make, example, "", b"", False
        self.options = {name: FILE[name] for name in FIRST} | options | FILE
        self.controls = {name: _control(*option) for name, option in self.options.items()}
        self.upload = widgets.FileUpload(accept=".csv,.tsv,.txt,.xlsx,.xlsm", description="File")
        self.try_example = widgets.Button(description="Try an example")
        self.button = widgets.Button(description="Make the report", button_style="primary")
        self.filename, self.result, guard = widgets.HTML(), widgets.HTML(), widgets.Output()
        limit = min(MAX_BYTES, int(os.environ.get("SLOPES_UPLOAD_LIMIT", JUPYTER_LIMIT)))
        guard.append_display_data(Javascript(f"({(STATIC / 'form.js').read_text()})({limit})"))
        encoding, *others = self.controls.values()
        encoding.layout.display, encoding.continuous_update = "none", False
        self.settings = widgets.VBox([*others, self.button], layout={"display": "none"})
        invitation = f"Choose a CSV, TSV or xlsx file of up to {limit // 10**6} MB."
        top = widgets.HTML(f"<style>{(STATIC / 'form.css').read_text()}</style>{invitation}")
        bar = widgets.HBox([self.upload, self.try_example, self.filename])
        super().__init__([top, guard, bar, encoding, self.settings, self.result])
        self.add_class("own-file")
        for name, control in self.controls.items():
            control.observe(lambda _, name=name: self._changed(name), names="value")
        self.upload.observe(self._uploaded, names="value")
        self.try_example.on_click(self._show_example)
        self.button.on_click(self._show_report)

    def _given(self) -> dict[str, Any]:
        """The settings as the command would take them."""
        given = {}
        for name, control in self.controls.items():
            value = control.value.strip() if isinstance(control.value, str) else control.value
            is_list = isinstance(value, str) and self.options[name][0].endswith("...")
            if value or (name == "header" and value == 0):
                given[name] = _words(value) if is_list else value
        return given

    def _changed(self, name: str) -> None:
        if not self.busy:
            self.result.value = ""
            if name in FIRST:
                self._offer(find_names=name != "header")

    def _uploaded(self, change: Any) -> None:
        files = change["new"]
        if isinstance(files, dict):  # as ipywidgets 7 has them
            files = [{"name": name, **file} for name, file in files.items()]
        for file in files:
            self._open(file["name"], bytes(file["content"]))

    def _open(self, name: str, data: bytes) -> None:
        """Chosen columns stay, and so does what was typed if the file's name is the same."""
        with self._working(f"Reading {name}"):
            for option, (kind, *_) in self.options.items():
                stays = kind.startswith("COL") or (name == self.name and kind != "ROW...")
                if option not in FIRST[1:] and (self.example[1] in (self.data, data) or not stays):
                    self.controls[option].value = type(self.controls[option].value)()
            self.name, self.data, self.filename.value = name, data, f"<b>{escape(name)}</b>"
        is_workbook = name.lower().endswith(WORKBOOKS)
        self.controls["encoding"].layout.display = "none" if is_workbook else None
        self._offer(find_names=True)

    def _sheets(self) -> dict[str, Sheet]:
        given = self._given()
        given["decimal"] = MARKS[given.get("decimal", "point")]
        return read_sheets(self.data, self.name, given)

    def _offer(self, find_names: bool) -> None:
        """Fill the pickers with the file's sheets, its first rows and its columns."""
        self.settings.layout.display = "none"
        sheet, header = self.controls["sheet"], self.controls["header"]
        with self._working(f"Reading {self.name}"):
            sheets = self._sheets()
            _fill(sheet, {name: name for name in sheets}, sheet.value)
            sheet.layout.display, page = None if len(sheets) > 1 else "none", sheets[sheet.value]
            first = page.filled[:SAMPLE].tolist()
            rows = {f"row {r + 1}: {', '.join(page.texts(r))[:PREVIEW]}": r + 1 for r in first}
            chosen = find_header(page, self._given())[1] + 1 if find_names else header.value
            _fill(header, rows | {"no row: call the columns A, B, …": 0}, chosen)
            names = list(filter(None, dict.fromkeys(names_in(page, header.value - 1))))
            for name, (kind, *_) in self.options.items():
                if kind in ("COL", "COL...", "TERM...", "N"):
                    _offer_columns(self.controls[name], names)
            self.settings.layout.display, self.result.value = None, ""

    def _show_example(self, button: Any) -> None:
        name, data, settings = self.example
        self.upload.set_trait("value", type(self.upload.value)())  # so that it can be sent again
        self._open(name, data)
        for option, value in settings.items():
            self.controls[option].value = value
        self.filename.value = _download(name, data, name)
        self._show_report(button)

    def _show_report(self, button: Any) -> None:
        with self._working("Making the report"):
            made = self.make(self._sheets(), **(given := self._given()))
            links = [_download("report.html", made.to_html().encode(), "Download the report")]
            if hasattr(made.report, "league_table"):
                table = as_csv(made.report.league_table()).encode()
                links.append(_download("league.csv", table, "Download the league table"))
            code = "".join(f"<pre>{escape(each)}</pre>" for each in self._code(given))
            self.result.value = (
                f"<p>{' · '.join(links)}</p>{made._repr_html_()}{made.plot_html}"
                f"<p>To repeat it, in a terminal or in Python:</p>{code}"
            )

    def _code(self, given: dict[str, Any]) -> tuple[str, str]:
        function, words = self.make.__name__, list[str]()
        for name, value in given.items():
            values = value if isinstance(value, list) else [] if value is True else [str(value)]
            joined = [f"{flag(name)}={each}" for each in values]  # or -1,5 would be an option
            words += joined if any(v.startswith("-") for v in values) else [flag(name), *values]
        arguments = "".join(f", {name}={value!r}" for name, value in given.items())
        return (
            shlex.join(["slopes", function.removesuffix("_from"), self.name, *words]),
            f"from {self.make.__module__} import {function}\n{function}({self.name!r}{arguments})",
        )

    @contextmanager
    def _working(self, task: str) -> Iterator[None]:
        self.busy, self.result.value = True, f'<p role="status">{escape(task)}…</p>'
        try:
            yield
        except Exception as error:  # in a callback, anything not shown here would be lost
            labels = {n: f"“{option[1].removeprefix('or ')}”" for n, option in self.options.items()}
            text = reworded(str(error), lambda name: labels.get(name, name)).rstrip(".")
            fields = [labels[n] for n, v in self._given().items() if f"named {v!r}" in text]
            text = "".join(f"in {field}, " for field in fields) + text or "memory ran out"
            self.result.value = f'<p role="alert">No report yet: {escape(text)}.</p>'
        finally:
            self.busy = False


def _control(kind: str, label: str, meaning: str) -> Any:
    look = {"description": label, **LOOK}
    if kind == "COL...":
        return _Several(widgets.Dropdown(options=[("", "")], **look))
    if kind == "TERM...":
        return _Several(widgets.Combobox(placeholder=meaning, continuous_update=False, **look))
    if kind in ("COL", "NAME", "ROW", "MARK"):
        marks = zip(MARKS, MARKS, strict=True) if kind == "MARK" else ()
        return widgets.Dropdown(options=[("as the file shows", ""), *marks], **look)
    if kind == "N":
        return widgets.Combobox(placeholder="a column, or one number", **look)
    return widgets.Text(placeholder=meaning, **look) if kind else widgets.Checkbox(**look)


def _words(text: str) -> list[str]:
    """Values with spaces between them. One that has a space in it stands in quotation marks."""
    return [a or b for a, b in re.findall(r'["“](.+?)["”]|(\S+?),?(?=\s|$)', text) if b != ","]


def _fill(picker: Any, options: dict[str, Any], chosen: Any) -> None:
    picker.options = list(options.items())
    picker.value = chosen if chosen in options.values() else picker.options[0][1]


def _offer_columns(control: Any, names: list[str], blank: str = "(none)") -> None:
    if isinstance(control, _Several):
        control.value = [v for v in control.value if v in names or {*v.split(":")} <= {*names}]
        _offer_columns(control.picker, names, "add a column…")
    elif isinstance(control, widgets.Combobox):
        control.options = names
    else:
        _fill(control, {blank: ""} | {name: name for name in names}, control.value)


class _Several(widgets.VBox, widgets.ValueWidget):
    """A picker that adds a column, and a button that takes each one away again."""

    def __init__(self, picker: Any) -> None:
        self.picker, self.chosen = picker, widgets.HBox().add_class("chosen")
        super().__init__([self.picker, self.chosen])
        self.value = list[str]()
        self.picker.observe(self._add, names="value")
        self.observe(self._show, names="value")

    def _add(self, change: Any) -> None:
        if change["new"]:
            self.value, self.picker.value = list(dict.fromkeys([*self.value, change["new"]])), ""

    def _show(self, change: Any) -> None:
        self.chosen.children = [widgets.Button(description=f"{name} ✕") for name in self.value]
        for name, button in zip(self.value, self.chosen.children, strict=True):
            rest = [other for other in self.value if other != name]
            button.on_click(lambda _, rest=rest: self.set_trait("value", rest))


def _download(name: str, data: bytes, text: str) -> str:
    address = f"data:application/octet-stream;base64,{b64encode(data).decode()}"
    return f'<a download="{name}" href="{address}">{text}</a>'
