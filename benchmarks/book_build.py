"""A cold build of a copy of the book, a rebuild after a prose edit, and the sliders."""

import gzip
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.server import Quiet, served
from benchmarks.timing import Row, seconds, shown
from book.browser import chromium

ROOT = Path(__file__).parents[1]
# Lighthouse's slow 4G: 1.6 megabits a second, and 150 ms for a round trip.
SLOW = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 90_000}
MOVE = """async () => {
  const slider = document.querySelector(".explorer input");
  const image = document.querySelector(".explorer img");
  const start = performance.now();
  slider.value = slider.value > 0 ? 0 : 1;
  slider.dispatchEvent(new Event("input", {bubbles: true}));
  await image.decode();
  await new Promise(requestAnimationFrame);
  return [performance.now() / 1000, (performance.now() - start) / 1000];
}"""
WEIGHT = "performance.getEntries().reduce((sum, entry) => sum + (entry.encodedBodySize ?? 0), 0)"


class _Compressing(Quiet):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        body = gzip.compress(path.read_bytes(), 6) if path.is_file() else gzip.compress(b"")
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(str(path)))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def on_a_slow_phone(site: Path) -> Iterator[Row]:
    firsts, moves, sizes = [], [], []
    with served(site, _Compressing) as home, chromium() as browser:
        for path in sorted(site.glob("chapters/*/*.html")):
            has_explorer = "data-frames" in path.read_text(encoding="utf-8")
            page = browser.new_page(viewport={"width": 375, "height": 800})
            network = page.context.new_cdp_session(page)
            network.send("Network.enable")
            network.send("Network.emulateNetworkConditions", SLOW)
            page.goto(home + path.relative_to(site).as_posix(), wait_until="commit")
            if has_explorer:
                page.wait_for_function("document.querySelector('.explorer input:enabled')")
                firsts.append(page.evaluate(MOVE)[0])
            network.send("Network.emulateNetworkConditions", SLOW | {"downloadThroughput": -1})
            page.wait_for_load_state("networkidle")
            sizes.append(page.evaluate(WEIGHT) / 1000)
            if has_explorer:
                moves.append(page.evaluate(MOVE)[1])
            page.close()
    work = "A chapter on slow 4G to its first slider move: median; slowest"
    yield work, f"{shown(median(firsts))}; {shown(max(firsts))}", "", "(1.6 s)"
    yield (
        "A move on the site: median; slowest",
        f"{shown(median(moves))}; {shown(max(moves))}",
        "",
        "(100 ms)",
    )
    yield (
        "The heaviest chapter, compressed, with all that it loads before Python",
        f"{max(sizes):,.0f} kB",
        "",
        "(727 kB)",
    )


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        book = Path(scratch)
        shutil.copytree(ROOT / "chapters", book / "chapters")
        for name in ("_config.yml", "_toc.yml"):
            shutil.copy(ROOT / name, book)
        command = [str(Path(sys.executable).with_name("jupyter-book")), "build", scratch]
        start = time.perf_counter()
        took = re.findall(r"(\S+) took ([\d.]+) s", subprocess.check_output(command, text=True))
        yield "Cold build", shown(time.perf_counter() - start), "", "(75 s)"
        slowest, taken = max(took, key=lambda pair: float(pair[1]))
        yield f"Slowest chapter, {slowest}", f"{taken} s", "", "(4 s)"

        def edit_and_rebuild() -> None:
            with (book / "chapters" / f"{slowest}.md").open("a", encoding="utf-8") as file:
                file.write("\nOne more sentence.\n")
            subprocess.check_output(command)

        yield "Rebuild after an edit to its prose", shown(seconds(edit_and_rebuild)), "", "(4 s)"
        yield from on_a_slow_phone(book / "_build" / "html")
