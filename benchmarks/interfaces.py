"""The command and the forms, from a file to its report, beside pandas reading that file."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Row, beside, seconds, shown
from book.upload import design_upload, selection_upload

SLOPES = Path(sys.executable).with_name("slopes")
DESIGN = "--x", "a", "b", "--y", "y", "--label", "id"
# The report's own time includes loading it. Starting Python and NumPy counts as reading.
REPORT = """import sys, numpy, lib
a, b, y = numpy.load(sys.argv[1])
print(lib.design_report({"a": a, "b": b}, y))"""
ROUNDS = 7


def _frame(n: int) -> pd.DataFrame:
    rng = np.random.default_rng(n)
    frame = pd.DataFrame(rng.lognormal(size=(n, 4)).round(5), columns=["a", "b", "c", "y"])
    return frame.assign(id=[f"u{k}" for k in range(n)], site=rng.choice(["east", "west"], n))


def _process(*command: object, repeats: int = 3) -> float:
    run = partial(subprocess.run, list(map(str, command)), check=True, capture_output=True)
    return seconds(run, repeats)


def measure() -> Iterator[Row]:
    yield "`slopes --help`", shown(_process(SLOPES, "--help")), "", "(0.15 s)"
    with tempfile.TemporaryDirectory() as folder:
        csv, xlsx = Path(folder, "a.csv"), Path(folder, "a.xlsx")
        _frame(1000).to_csv(csv, index=False)
        selection = "--reading", "y", "--error-sd", "0.5", "--top", "5%"
        times = (
            _process(SLOPES, "design", csv, *DESIGN),
            _process(SLOPES, "selection", csv, *selection),
        )
        yield "`slopes design`; `selection`, 1,000 rows", "; ".join(map(shown, times)), "", "(1 s)"
        for n, path, title, reader, target in (
            (10**6, csv, "", "read_csv", "at most 1.2"),
            (10**6, csv, "A title\n", "read_csv", "at most 1.2"),
            (10**5, xlsx, "", "read_excel", "2"),
        ):
            frame = _frame(n)
            (frame.to_csv if path == csv else frame.to_excel)(path, index=False)
            path.write_bytes(title.encode() + path.read_bytes())
            np.save(arrays := Path(folder, "a.npy"), frame[["a", "b", "y"]].to_numpy().T)
            call = f"pandas.{reader}({str(path)!r}, skiprows={len(title.splitlines())})"
            peer = sys.executable, "-c", f"import pandas; {call}"
            commands = (
                (SLOPES, "design", path, *DESIGN),
                (sys.executable, "-c", REPORT, arrays),
                peer,
            )
            repeats = int(path == csv)  # a first run pays for memory that another has let go
            # In turn, so that a slow spell of the machine falls on all three alike. Noise only
            # adds time, and would swamp a difference of medians, so the quickest runs count.
            runs = [[_process(*each, repeats=repeats) for each in commands] for _ in range(ROUNDS)]
            whole, report, theirs = np.min(runs, axis=0)
            report -= _process(sys.executable, "-c", "import numpy")
            kind = path.suffix[1:] + (" under a title" if title else "")
            work = f"The command, {n:,} rows of {kind}, less {shown(report)} to report"
            yield beside(work, whole - report, f"`{reader}`", theirs, target)
    forms = selection_upload(), design_upload()
    times = tuple(seconds(form.try_example.click) for form in forms)  # type: ignore[attr-defined, assignment]
    yield (
        "The two forms, from their examples to a report and plot",
        "; ".join(map(shown, times)),
        "",
        "",
    )
