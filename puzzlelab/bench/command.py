"""`puzzlelab bench`."""

import argparse
import sys
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pandas as pd

from puzzlelab.bench import report
from puzzlelab.bench.running import PUZZLES, REPEATS, SEED, SUITES, run
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io import files
from puzzlelab.lab.running.progress import Interrupted
from puzzlelab.lab.saving import results

FOLDER = Path("results")


def main(argv: list[str]) -> int:
    """Run the benchmarks that the arguments name, print their ratios and save them. Returns the exit status."""
    options = _parser().parse_args(argv)
    puzzles = [checks.choice("a puzzle", name, SUITES) for name in options.puzzles or PUZZLES]
    checks.integer("--repeats", options.repeats, 1, 10_000)
    checks.integer("--seed", options.seed)
    path = _new_path() if options.output is None else files.as_path(options.output)
    _require_writable(path)
    print(f"Timing {', '.join(puzzles)}. A first run also compiles the solvers.", file=sys.stderr)
    try:
        table, status = run(puzzles, repeats=options.repeats, seed=options.seed), 0
    except Interrupted as stopped:
        table, status = stopped.partial, 130
        print(f"Stopped. Tasks finished: {table['task'].nunique()}.", file=sys.stderr)
    if len(table):
        results.save_results(table, path)
        encoding = sys.stdout.encoding or "utf-8"  # redirected output on Windows may have no × or µ
        print(f"{_report(table)}\nSaved in {path}".encode(encoding, "replace").decode(encoding))
    return status


def _parser() -> argparse.ArgumentParser:
    about = "Time each puzzle's fast path beside its reference and the installed peers, and save the results."
    parser = argparse.ArgumentParser(prog="puzzlelab bench", description=about)
    names = (
        f"any of {', '.join(PUZZLES)} (default: all), or cluster, which times Dask against threads"
    )
    parser.add_argument("puzzles", nargs="*", metavar="PUZZLE", help=names)
    parser.add_argument(
        "-o", "--output", metavar="FILE", help=f"the CSV to write (default: a new one in {FOLDER}/)"
    )
    parser.add_argument(
        "--repeats",
        type=int,
        default=REPEATS,
        metavar="N",
        help="of each timing (default: %(default)s)",
    )
    parser.add_argument(
        "--seed",
        type=int,
        default=SEED,
        metavar="N",
        help="chooses the inputs (default: %(default)s)",
    )
    return parser


def _new_path() -> Path:
    with suppress(OSError):
        FOLDER.mkdir(exist_ok=True)
        return FOLDER / f"bench-{datetime.now():%Y-%m-%d-%H%M%S}.csv"
    raise InputError(f"cannot make the folder {FOLDER} here: name a file with --output")


def _require_writable(path: Path) -> None:
    """Better to hear of it now than after the run."""
    try:
        results.require_replaceable(path)
    except InputError as error:  # its remedy is for Python
        raise InputError(f"{str(error).rpartition(';')[0]}; choose another --output") from None
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def _report(table: pd.DataFrame) -> str:
    known = table.attrs
    parts = [
        f"{puzzle}\n{report.text(rows)}\n" for puzzle, rows in table.groupby("puzzle", sort=False)
    ]
    parts += [report.LEGEND, *(f"Skipped {name}: {why}." for name, why in known["skipped"].items())]
    if known["seconds"]:
        took, compiling = (sum(known[name].values()) for name in ("seconds", "compile_seconds"))
        parts.append(
            f"It took {took:.0f} s, of which {compiling:.0f} s went on compiling or loading solvers."
        )
    return "\n".join(parts)
