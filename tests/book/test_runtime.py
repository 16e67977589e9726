"""The downloads behind Python in the page, and the part of ``lib`` that runs there."""

import hashlib
import subprocess
import sys
import zipfile

import pytest

from benchmarks.server import served
from book import runtime
from book.benches import NAMES, bench_class

ONLY_NUMPY = """
import sys

class OnlyNumPy:
    def find_spec(self, name, *_):
        if name.split(".")[0] not in {*sys.stdlib_module_names, "numpy", "lib", "book"}:
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, OnlyNumPy())
"""


def run_with_numpy_alone(code):
    done = subprocess.run([sys.executable], input=ONLY_NUMPY + code, capture_output=True, text=True)
    return done.stderr


def test_the_core_imports_and_does_its_everyday_work_with_numpy_alone():
    assert "ModuleNotFoundError" in run_with_numpy_alone("import scipy")
    assert not run_with_numpy_alone("""
from lib import leverage, montecarlo, selection
x, y = leverage.draw_studies("t3", 30, 1)
leverage.huber(x, y), leverage.least_trimmed_squares(x, y), leverage.cooks_distance(x, y)
montecarlo.median(leverage.simulate("lognormal", 30, 50).effective_points)
for name in selection.POPULATIONS:
    ((_, readings),) = selection.draw_studies(name, 100, 2)
    [selection.share_kept(each, readings) for each in selection.ESTIMATORS.values()]
    selection.regression(name, 1), selection.log_slope(name, 1), selection.follow_up(name, n=100)
""")


def test_every_bench_answers_its_buttons_and_sliders_with_numpy_alone():
    given = {name: bench_class(name).prepare() for name in NAMES}
    assert not run_with_numpy_alone(f"""
import re
from book.benches import answer, bench_class
for name, given in {given}.items():
    sent = re.findall('data-send="([a-z]+):?(.*?)"', answer(name, given, {{}})["scene"])
    events = [dict(type=type, target=target, value="1,2") for type, target in sent]
    for field, slider in bench_class(name).sliders.items():
        events += [dict(type="slide", target=field, value=k) for k in range(len(slider.values))[:6]]
    for event in events:
        answer(name, given, answer(name, given, {{}}, event)["state"], dict(type="tick"))
""")


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """The one file of a local npm registry, whose checksum is pinned to that of ``b"pinned"``."""
    file = tmp_path / "registry" / "pyodide" / "-" / runtime.TARBALL
    file.parent.mkdir(parents=True)
    with served(tmp_path / "registry") as address:
        monkeypatch.setenv("npm_config_registry", address.replace("//", "//me:word@"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("BOOK_CACHE", str(tmp_path / "cache"))
        monkeypatch.setitem(runtime.SHA256, runtime.TARBALL, hashlib.sha256(b"pinned").hexdigest())
        yield file


def fetch():
    return runtime.cached(runtime.TARBALL, runtime._from_npm)


def test_a_file_is_downloaded_once_and_again_only_if_the_copy_is_damaged(registry):
    registry.write_bytes(b"pinned")
    fetch().write_bytes(b"damaged")
    assert fetch().read_bytes() == b"pinned"
    registry.unlink()
    assert fetch().read_bytes() == b"pinned"


@pytest.mark.parametrize(("content", "cause"), [(b"other", "checksum"), (None, "404")])
def test_a_wrong_or_missing_file_is_refused_and_not_kept(registry, content, cause):
    if content:
        registry.write_bytes(content)
    with pytest.raises(runtime.DownloadFailed, match=f"(?s){cause}.*put a copy in") as failure:
        fetch()
    assert "me:word" not in str(failure.value)
    assert not list(runtime.cache_folder().iterdir())


def test_the_registry_is_the_one_that_npm_would_use(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime.Path, "home", lambda: tmp_path)
    monkeypatch.delenv("npm_config_registry", raising=False)
    monkeypatch.delenv("NPM_CONFIG_REGISTRY", raising=False)
    assert runtime.npm_registry() == runtime.NPM_REGISTRY
    (tmp_path / ".npmrc").write_text("@a:registry=https://a.test\nregistry = https://b.test/npm/\n")
    assert runtime.npm_registry() == "https://b.test/npm"
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", "https://c.test")
    assert runtime.npm_registry() == "https://c.test"


@pytest.mark.slow
def test_the_site_gets_one_runtime_and_the_current_code(tmp_path):
    (tmp_path / "pyodide-older").mkdir()
    runtime.install(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {runtime.VERSION, "book.zip"}
    found = {path.name for path in (tmp_path / runtime.VERSION).iterdir()}
    assert found == {*runtime.PYODIDE_FILES, "numpy.zip"}
    with zipfile.ZipFile(tmp_path / "book.zip") as code:
        assert code.read("book/runtime.py") == runtime.Path(runtime.__file__).read_bytes()
