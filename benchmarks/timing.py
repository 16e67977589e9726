"""Timers, and a way to run R, for the benchmarks."""

import shutil
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

Row = tuple[str, str, str, str]


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median of several runs by the clock, after one to warm up."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times[1:] or times)


def shown(time: float) -> str:
    return f"{1000 * time:.3g} ms" if time < 1 else f"{time:.3g} s"


def beside(work: str, ours: float, peer: str, theirs: float | None, target: str) -> Row:
    if theirs is None:
        return work, shown(ours), f"{peer}: not installed", target
    ratio = (
        f"{theirs / ours:,.1f} times faster"
        if ours < theirs
        else f"{ours / theirs:.1f} times as long"
    )
    return work, shown(ours), f"{peer}: {shown(theirs)}", f"{ratio} ({target})"


def at_ten_times(work: str, prepare: Callable[[int], Callable[[], object]], n: int) -> Row:
    """``prepare(n)`` makes the input, and returns the work to be timed on it."""
    costs = []
    for task in map(prepare, (n, 10 * n)):
        taken = seconds(task, repeats=5)
        tracemalloc.start()
        task()
        costs.append((taken, tracemalloc.get_traced_memory()[1] / 1e6))
        tracemalloc.stop()
    small, large = (f"{shown(taken)}, {memory:,.0f} MB" for taken, memory in costs)
    slower, larger = (after / before for before, after in zip(*costs, strict=True))
    growth = f"{slower:.1f} times the time, {larger:.1f} the memory (12)"
    return f"{work}, {10 * n:,}", large, f"{n:,}: {small}", growth


def in_r(package: str, call: str, data: Mapping[str, Any], repeats: int = 1) -> float | None:
    """The seconds that a call takes in R on the data frame ``d``; None if R lacks the package."""
    loading = ["Rscript", "-e", f"library({package})"]
    if not shutil.which("Rscript") or subprocess.run(loading, capture_output=True).returncode:
        return None
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(data).to_csv(Path(folder, "d.csv"), index=False)
        script = (
            f'all <- read.csv("d.csv"); d <- all[seq(1, nrow(all), 20), ]; w <- {call}; d <- all;'
            f"cat(system.time(for (k in 1:{repeats}) {call})[[3]] / {repeats})"
        )
        return float(subprocess.check_output([*loading, "-e", script], cwd=folder))
