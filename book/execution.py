"""Run chapters in Jupyter kernels: their cells, their inline values and their exercises."""

import asyncio
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, v4

import book
import lib
from book import BUILDING
from book.cells import with_exercises
from book.pages import chapter_name

INLINE = re.compile(r"\{eval\}`([^`]+)`")
MOST_KERNELS = 4  # a chapter may take 1 GB
CELL_TIME_LIMIT = 600  # seconds, so that a loop with no end fails the build
# The cores go to chapters, not to small matrices.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# A figure is thousands of small objects. With Python's own threshold, the search for garbage among
# them takes a quarter of the time to draw it.
FRESH_START = "%reset -f\n__import__('gc').set_threshold(100_000)"

Outputs = list[list[Any]]  # for each step of a chapter, what it displayed


class ChapterFailed(Exception):
    """A cell raised or warned, or an inline value could not be computed."""


def steps(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, str]]:
    """Each cell that needs the kernel, and the code that is run for it."""
    for cell, exercise in with_exercises(notebook):
        if exercise:
            yield cell, f"__import__('book.marking').marking.verify{tuple(exercise)!r}"
        elif cell.cell_type == "code":
            yield cell, cell.source
        elif asked := INLINE.findall(cell.source):
            values = ", ".join(f"str(({expression}))" for expression in asked)
            yield cell, f"display({{'application/json': [{values}]}}, raw=True)"


def run(
    notebooks: Mapping[Path, NotebookNode],
    keep: Callable[[NotebookNode, Outputs], None],
    log: Callable[[str], None] = print,
    **environment: str,
) -> None:
    """Run notebooks side by side, and hand each with its outputs to ``keep``.

    A kernel serves one chapter after another, with its names cleared between them. So the
    packages load once, and a simulation that two chapters share runs once.
    """
    waiting = sorted(notebooks)  # taken from the end, where the long chapters are

    async def work(folder: Path) -> None:
        folder.mkdir()
        manager = await _kernel(str(folder), environment)
        client = manager.client()
        client.start_channels()
        try:
            await client.wait_for_ready()
            while waiting:
                page, start = waiting.pop(), time.perf_counter()
                name, notebook = chapter_name(page), notebooks[page]
                keep(notebook, await _outputs(name, notebook, manager, client))
                log(f"{name} took {time.perf_counter() - start:.1f} s")
        finally:
            waiting.clear()  # after a failure, the other kernels finish their chapters and stop
            client.stop_channels()
            await manager.shutdown_kernel(now=True)

    async def work_together(scratch: str) -> None:
        kernels = min(os.cpu_count() or 1, MOST_KERNELS, len(waiting))
        workers = (work(Path(scratch, str(number))) for number in range(kernels))
        for failure in filter(None, await asyncio.gather(*workers, return_exceptions=True)):
            raise failure

    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(work_together(scratch))


async def _kernel(folder: str, environment: dict[str, str]) -> Any:
    """A kernel on the Python and the code that were hashed, whatever else the user has set up."""
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager

    # Kernels that start together can race for a port, but never for a file of their own.
    address = {"transport": "ipc", "ip": f"{folder}/kernel"} if os.name == "posix" else {}
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **address)
    homes = [str(Path(package.__path__[0]).parent) for package in (book, lib)]
    path = os.pathsep.join([*homes, os.environ.get("PYTHONPATH", "")])
    settings = {BUILDING: "1", "PYTHONPATH": path, "IPYTHONDIR": folder}
    await manager.start_kernel(
        env=ONE_THREAD | os.environ | environment | settings,
        cwd=folder,
        extra_arguments=["--HistoryManager.enabled=False"],
    )
    return manager


async def _outputs(name: str, notebook: NotebookNode, manager: Any, client: Any) -> Outputs:
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError

    runner = NotebookClient(
        v4.new_notebook(), km=manager, timeout=CELL_TIME_LIMIT, coalesce_streams=True
    )
    runner.kc = client

    async def outputs(code: str) -> list[NotebookNode]:
        runner.nb.cells.append(cell := v4.new_code_cell(code))
        try:
            await runner.async_execute_cell(cell, len(runner.nb.cells) - 1)
        except CellExecutionError as error:
            cause = re.sub(r"\x1b\[[\d;]*m", "", str(error))
            raise ChapterFailed(f"{name} failed.\n{cause}") from None
        for output in cell.outputs:
            if output.get("name") == "stderr" or output.output_type == "error":
                cause = output.get("text") or output.evalue
                raise ChapterFailed(f"{name} failed. This cell:\n{code}\nwrote to stderr: {cause}")
        return list(cell.outputs)

    await outputs(FRESH_START)
    return [await outputs(code) for _, code in steps(notebook)]
