"""A chapter as a plain notebook: its prose, its exercises, and what a download carries."""

from types import SimpleNamespace

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from book import notebooks
from book.cells import code_cells, read
from book.notebooks.bundle import left_to_the_reader, needs
from book.notebooks.markdown import Converter

BIBLIOGRAPHY = "@book{kish1965, author={Kish, Leslie}, title={Survey Sampling}, year={1965}}"
OTHER = "# The other\n\n(far)=\n## Far off\n\n$$\nx\n$$ (eq-far)\n"
NUMBERED = """# One

```{code-cell}
:label: fig-a
:caption: "A"
```

```{code-cell}
:caption: "B"
:label: fig-b
```

$$ a $$ (eq-a)

$$
b
$$ (eq-b)
"""


@pytest.fixture
def page(tmp_path):
    for name, text in ("part/one.md", NUMBERED), ("closing/other.md", OTHER):
        (tmp_path / "chapters" / name).parent.mkdir(parents=True)
        (tmp_path / "chapters" / name).write_text(text)
    (tmp_path / "chapters" / "references.bib").write_text(BIBLIOGRAPHY)
    return tmp_path / "chapters" / "part" / "one.md"


@pytest.mark.parametrize(
    ("myst", "markdown"),
    [
        ("$$\nb\n- c\n$$ (eq-b)", r"$$b - c \tag{2}$$"),
        ("```{math}\n:label: eq-a\na\n```", r"$$a \tag{1}$$"),
        ("{eq}`eq-b`, {numref}`fig-b`", "(2), Figure 2"),
        ("{eq}`eq-far`, {ref}`far`", "(1) of “The other”, “Far off”"),
        ("{cite:t}`kish1965` {cite:p}`kish1965`", "Kish (1965) (Kish, 1965)"),
        ("[](../closing/other.md#far)", "[The other](../closing/other.ipynb)"),
        ("[see\nabove](#far) {term}`lead <leads>`", "see\nabove lead"),
        ("{py:func}`~lib.leverage.shares` and `[a](b.md)`", "`shares` and `[a](b.md)`"),
        ("(here)=\n## Here\n\n{.goals}\nLearn.", "## Here\n\nLearn."),
        (r"\$5, $[\$a](b.md)$", r"<span>\$</span>5, $[\$a](b.md)$"),
        ("{.subtitle}\nWords", "*Words*"),
        (":::{note}\nMind.\n:::", "> **Note**\n> \n> Mind."),
        ("```{admonition} Small\n:class: quibble\nNo.\n```", ""),
        (
            "````{dropdown} Why\n```{math}\na\n```\n````",
            "<details><summary>Why</summary>\n\n$$a$$\n\n</details><br>",
        ),
        (
            "```{admonition} Predict\n:class: predict\nWhich?\n\n- [ ] This\n- [x] That\n```",
            "> **Predict**\n> \n> Which?\n> \n> - **A.** This\n> - **B.** That",
        ),
        ("```{list-table}\n* - a\n  - b\n* - 1\n  - 2\n```", "| a | b |\n|---|---|\n| 1 | 2 |"),
        ("```python\n{eq}`left alone`\n```", "```python\n{eq}`left alone`\n```"),
    ],
)
def test_myst_becomes_plain_markdown(page, myst, markdown):
    assert Converter(page, lambda other: True).blocks(myst) == markdown


CHAPTER = r'''---
kernelspec: {display_name: Python 3, language: python, name: python3}
---

```{code-cell}
report, doses = "the book's", [1, 2]
form = __import__("ipywidgets").Label()  # which cannot be copied
def total(): return sum(doses)
```

```{code-cell}
:tags: [try-it]
def double(x): return ...
```

```{code-cell}
:tags: [mistake]
def double(x): return x + 2
```

```{code-cell}
:tags: [solution]
def double(x): return 2 * x
print("Twice", end="\n")
double(total())
```

```{code-cell}
:tags: [marking]
assert double(3) == 6, """Multiply."""
```

```{code-cell}
:tags: [solution]
answer = total() + 100
```

```{code-cell}
:tags: [remove-input]
assert (report, total(), answer, double(1)) == ("the book's", 3, 103, 2)
"checked"
```
'''


@pytest.fixture
def run_all(page):
    """Runs the notebook with some cells rewritten. Gives each cell's first line and output."""
    page.write_text(CHAPTER)
    notebook = notebooks.plain(page, SimpleNamespace(executed=read), alone=False)
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))

    def run(answers):
        for cell in code_cells(notebook):
            with capture_output() as shown:
                shell.run_cell(answers.get(cell.source, cell.source)).raise_error()
            data = [out.data.get("text/html") or out.data["text/plain"] for out in shown.outputs]
            yield cell.source.partition("\n")[0], shown.stdout + "".join(data)

    yield lambda answers: list(run(answers))
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def test_run_all_folds_each_solution_with_its_result_and_marks_the_starter(run_all):
    shown = [(name, output) for name, output in run_all({}) if output]
    (_, hint), (_, first), (_, second), (_, checked) = shown
    assert "Not yet.</b> Multiply." in hint and "checked" in checked
    for fold, result in (
        (first, '>Twice</pre><pre style="margin: .6em 0">6<'),
        (second, ">answer = 103<"),
    ):
        assert fold.startswith("<details><summary") and fold.endswith("</details>")
        assert result in fold
    assert "Multiply." in dict(run_all({}))["#@title Check your answer"], "the solution stays apart"


def test_a_students_work_is_marked_and_cannot_break_the_solutions_or_the_checks(run_all):
    meddling = "report = 1\ndoses.append(50)\ndoses, sum, _homework = None, 0, 0\ndel total, double"
    shown = dict(
        run_all({"def double(x): return ...": "double = lambda x: x + x", "# Your turn": meddling})
    )
    assert "Right." in shown["#@title Check your answer"]
    assert ">answer = 103<" in shown["#@title Solution"] and "checked" in shown["#@title Code"]


def test_a_download_carries_what_its_imports_reach_and_no_more():
    small = needs(["from lib.leverage import shares\nprint('y ~ x, datasets, _upload')"])
    assert "lib/leverage/geometry.py" in small.files and "lib/__init__.py" in small.files
    assert all(name.startswith(("lib/leverage/", "lib/mont", "lib/__")) for name in small.files)
    assert {"numpy"} <= small.packages.keys() <= {"numpy", "scipy"}
    for code in ("from lib import design_report as f", "import lib\nlib.design_report"):
        assert "formulaic" in needs([code]).packages
    form = needs(["from book.upload import design_upload\ndesign_upload()"])
    assert {"formulaic", "python_calamine", "ipywidgets"} <= form.packages.keys()
    assert "lib/reports/static/form.css" in form.files
    assert "lib/datasets/engel.csv" in form.files and "lib/datasets/batting.csv" not in form.files
    data = needs(["from lib.datasets import load\nload('engel')"]).files
    assert "lib/datasets/engel.csv" in data and "lib/datasets/batting.csv" not in data
    bench = needs(["from book import bench\nbench('overturn')"])
    assert {"book/benches/overturn.py", "book/benches/widget.js"} <= set(bench.files)
    assert "anywidget" in bench.packages
    problems = needs(left_to_the_reader("Use `engel()`, and no batting."))
    assert {"lib/datasets/engel.csv", "lib/reports/selection/report.py"} <= set(problems.files)
    assert "lib/datasets/batting.csv" not in problems.files and "formulaic" in problems.packages
