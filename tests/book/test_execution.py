"""When a chapter runs again, and what its kernel sees."""

import json

import pytest

from book import outputs, packages
from book.execution import ChapterFailed
from book.outputs import Store

HEADER = "---\nkernelspec: {display_name: Python 3, language: python, name: python3}\n---\n\n"


def cell(code, tag=""):
    return f"```{{code-cell}} ipython3\n:tags: [{tag}]\n{code}\n```\n\n"


def exercise(mistake):
    parts = {"try-it": "x = 0", "mistake": mistake, "solution": "y = x = 2"}
    return "".join(cell(code, tag) for tag, code in parts.items()) + cell(
        "assert x == 2, 'Two.'\nx = 9", "marking"
    )


@pytest.fixture
def build(tmp_path):
    """Updates one page. Returns its prose, and whether it ran."""

    def update(text):
        page, store, log = tmp_path / "one.md", Store(tmp_path / "outputs"), []
        page.write_text(HEADER + text)
        store.update([page], log.append)
        return store.executed(HEADER + text).cells[-1].source, bool(log)

    return update


@pytest.mark.slow
def test_words_run_nothing_but_an_inline_value_that_others_depend_on_does(build, tmp_path):
    counter = cell("counter = iter(range(9))")
    assert build(counter + "{eval}`next(counter)`, {eval}`next(counter)`") == ("0, 1", True)
    assert build(counter + "{eval}`next(counter)` or {eval}`next(counter)`") == ("0 or 1", False)
    assert build(counter + "{eval}`next(counter)`") == ("0", True)
    assert len(list(tmp_path.glob("outputs/*.json"))) == 1


@pytest.mark.slow
def test_only_an_exercises_solution_runs_among_the_chapters_names(build, tmp_path, monkeypatch):
    foreign = tmp_path / "kernels" / "python3"  # a user's own kernel, on some other Python
    foreign.mkdir(parents=True)
    spec = {"argv": ["false"], "display_name": "Other", "language": "python"}
    (foreign / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    assert build(exercise("x = z = 1") + "{eval}`x` {eval}`'z' in dir()`")[0] == "2 False"
    with pytest.raises(ChapterFailed, match="the mistake passes"):
        build(exercise("x = 2"))


def test_an_exercise_with_a_part_missing_is_refused(build):
    with pytest.raises(ChapterFailed, match=r"one failed\.\nan exercise is four cells"):
        build(cell("x = 0", "try-it") + cell("x = 2", "solution"))


def test_the_fingerprint_follows_every_file_that_runs_every_package_and_the_seed(
    tmp_path, monkeypatch
):
    files, versions, seen = {}, dict(packages.installed_versions()), []
    monkeypatch.setattr(outputs, "source_files", lambda: files)
    monkeypatch.setattr(outputs, "installed_versions", lambda: versions)

    def changed():
        seen.append(outputs._present_fingerprint())
        return seen[-1] not in seen[:-1]

    def write(name, text):
        files[name] = tmp_path / name.replace("/", "-")
        files[name].write_text(text)

    assert changed() and not changed()
    for name, text in ("lib/a.py", "1"), ("lib/a.py", "2"), ("lib/table.json", "[]"):
        write(name, text)
        assert changed()
    files["lib/moved/a.py"] = files.pop("lib/a.py")
    assert changed()
    write("book/static/book.css", "p {}")
    assert not changed()
    for name in ("numpy", "formulaic", "contourpy"):  # the last comes with matplotlib
        assert versions[name]
        versions[name] = "0"
        assert changed()
    monkeypatch.setenv("BOOK_SEED", "987654")
    assert changed()


def test_results_are_not_filed_if_the_code_changed_while_they_were_made(tmp_path, monkeypatch):
    outputs.fingerprint()
    monkeypatch.setattr(outputs, "source_files", dict)
    with pytest.raises(ChapterFailed, match="changed while"):
        Store(tmp_path)._save(outputs.read(HEADER + cell("1")), [[]])
    assert not list(tmp_path.glob("*.json"))
