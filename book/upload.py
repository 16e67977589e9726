"""Now yours: upload a file, pick its columns and download the report."""

from book import building
from lib.datasets import batting, designs
from lib.reports.options import DESIGN, SELECTION

_NOTE = """<div class="admonition tip"><p class="admonition-title">Run this on your own file</p>
<p>The reports need more of Python than a web page can run. In a copy of the book,
<code>make lab</code> opens JupyterLab: run this chapter there, and a form appears here. Choose a
CSV, TSV or xlsx file, pick its columns and download the report. The same report comes from a
terminal, with your own file and column names:</p>
<pre style="white-space: pre-wrap">{command}</pre></div>"""


class Note:
    """What the static site shows in place of a form."""

    def __init__(self, command: str) -> None:
        self.command = command

    def __repr__(self) -> str:
        return self.command

    def _repr_html_(self) -> str:
        words = f"{self.command} --html report.html".split()
        return _NOTE.format(command=" ".join(f'<span class="option">{w}</span>' for w in words))


def selection_upload() -> object:
    """A form that asks of a reader's file how much of a group's lead is real."""
    if building():
        return Note("slopes selection scores.csv --reading score --retest again --top 5%")
    from lib.reports.files.reports import selection_from  # the site has no use for these
    from lib.reports.forms import Form

    data = batting.seasons()[2023][["hits", "at_bats"]].to_csv().encode()
    settings = {"reading": "hits", "trials": "at_bats", "top": "5%", "label": "player"}
    return Form(selection_from, SELECTION, ("batting.csv", data, settings))


def design_upload() -> object:
    """A form that asks of a reader's file how many points each slope rests on."""
    if building():
        return Note("slopes design study.csv --x dose age --y response")
    from lib.reports.files.reports import design_from
    from lib.reports.forms import Form

    settings = {"x": ["income"], "y": "foodexp", "label": "household"}
    return Form(design_from, DESIGN, ("engel.csv", designs.engel().to_csv().encode(), settings))
