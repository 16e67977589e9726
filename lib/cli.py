"""The ``slopes`` command: a file in and a report out, or the book itself."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from lib.reports.layout import as_csv
from lib.reports.options import DESIGN, FILE, SELECTION, flag, reworded
from lib.reports.spelling import printable

PURPOSES = {
    "selection": "how much of a top or bottom group's lead is real",
    "design": "how many points each slope rests on",
    "build": "run every chapter and write the book as a website",
}
ASCII = {"−": "-", "–": "-", "“": '"', "”": '"', "±": "+/-", "…": "..."}  # for a Windows console


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, printable(f"{self.prog}: {message} (see {self.prog} --help)") + "\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="slopes", description="Ask the book's questions of your own data.")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    selection, design, build = (
        commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        for name, purpose in PURPOSES.items()
    )
    selection.epilog = "COL names a column, X is a number, and N is either."
    for command, options in (selection, SELECTION), (design, DESIGN):
        command.usage = "%(prog)s FILE [options]"  # after a list of columns, it would be one more
        add = command.add_argument
        add("path", type=Path, metavar="FILE", help="a CSV, TSV or xlsx file")
        for name, (kind, _, meaning) in (options | FILE).items():
            takes: Any = {"metavar": kind.rstrip(".")} if kind else {"action": "store_true"}
            takes |= {"nargs": "+", "action": "extend"} if kind.endswith("...") else {}
            add(flag(name), help=meaning.replace("%", "%%"), **takes)
        add("--json", action="store_true", help="print JSON in place of words")
        add("--html", type=Path, metavar="FILE", help="also write the report and plot as one page")
    selection.add_argument("--csv", type=Path, metavar="FILE", help="also write the league table")
    build.add_argument(
        "--out", type=Path, default="_build/html", metavar="DIR", help="default: %(default)s"
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = vars(_parser().parse_args(arguments))
    try:
        if options["command"] == "build":
            from lib.build import build

            return build(options["out"])
        _print(_report(options))
    except BrokenPipeError:  # the reader of the pipe has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError, MemoryError) as error:
        print(printable(f"slopes: {_cause(error)}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _report(options: dict[str, Any]) -> str:
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own is slow to start
    from lib.reports.files import reports  # here, so that --help does not wait for NumPy

    command, file, as_json = map(options.pop, ("command", "path", "json"))
    paths = {kind: path for kind in ("html", "csv") if (path := options.pop(kind, None))}
    for kind, path in paths.items():
        if path.exists() and path.samefile(file):
            raise ValueError(f"--{kind} {path} would overwrite the data: choose another name")
        if path.exists() and not path.is_file():
            raise ValueError(f"--{kind} needs the name of an ordinary file, and {path} is not one")
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise ValueError("--html and --csv name the same file")
    make = reports.selection_from if command == "selection" else reports.design_from
    made = make(file, **options)
    text = json.dumps(made.to_dict(), indent=2, allow_nan=False) if as_json else repr(made)
    for kind, path in paths.items():
        _write_whole(path, made.to_html() if kind == "html" else as_csv(made.report.league_table()))
    return text


def _write_whole(path: Path, text: str) -> None:
    """Write all of the file, or leave whatever was there."""
    target = path.resolve()
    try:
        with TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.write_text(text, encoding="utf-8", newline="")
            draft.replace(target)
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None


def _print(text: str) -> None:
    """Print, even where the terminal lacks a character in a label."""
    encoding = sys.stdout.encoding or "utf-8"  # a StringIO has none
    text = text.translate({ord(c): s for c, s in ASCII.items() if not c.encode(encoding, "ignore")})
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "there is not enough memory for this file: keep only the rows and columns you need"
    return reworded(str(error), flag)
