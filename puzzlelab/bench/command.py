"""What `puzzlelab bench` does: run, print and save."""

import argparse
import sys
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pandas as pd

from puzzlelab.bench import report
from puzzlelab.bench.contest import MOST_REPEATS
from puzzlelab.bench.running import PUZZLES, REPEATS, SEED, SUITES, run
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io import files
from puzzlelab.lab.running.progress import Interrupted
from puzzlelab.lab.saving import results

FOLDER = Path("results")


def run_and_save(arguments: list[str]) -> None:
    """Run some benchmarks, print their ratios and save them. An interrupt saves what finished."""
    options = _parser().parse_args(arguments)
    puzzles = [checks.choice("a puzzle", name, SUITES) for name in options.puzzles]
    repeats = checks.integer("--repeats", options.repeats, 1, MOST_REPEATS)
    seed = checks.integer("--seed", options.seed)
    path = _new_path() if options.output is None else files.as_path(options.output)
    _require_writable(path)
    print(f"Timing {', '.join(puzzles)}. A first run also compiles the solvers.", file=sys.stderr)
    try:
        table = run(puzzles, repeats=repeats, seed=seed)
    except Interrupted as stopped:
        print(f"Stopped. Tasks finished: {stopped.partial['task'].nunique()}.", file=sys.stderr)
        if len(stopped.partial):
            _save(stopped.partial, path)
        raise
    _save(table, path)


def _parser() -> argparse.ArgumentParser:
    about = "Time the puzzles beside their references and peers, and save the results."
    parser = argparse.ArgumentParser("puzzlelab bench", description=about)
    parser.add_argument(
        "puzzles",
        nargs="*",
        default=PUZZLES,
        metavar="PUZZLE",
        help=f"any of {', '.join(PUZZLES)} (default: all), "
        "or cluster, which times Dask against threads",
    )
    output = f"the CSV to write (default: a new one in {FOLDER}/)"
    parser.add_argument("-o", "--output", metavar="FILE", help=output)
    repeats = "of each timing (default: %(default)s)"
    parser.add_argument("--repeats", type=int, default=REPEATS, metavar="N", help=repeats)
    seed = "chooses the inputs (default: %(default)s)"
    parser.add_argument("--seed", type=int, default=SEED, metavar="N", help=seed)
    return parser


def _save(table: pd.DataFrame, path: Path) -> None:
    results.save_results(table, path)
    message = f"{_report(table)}\nSaved in {path}"
    encoding = sys.stdout.encoding or "utf-8"  # redirected output on Windows may have no × or µ
    print(message.encode(encoding, "replace").decode(encoding))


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
    with files.explained("write", path):
        tempfile.TemporaryFile(dir=path.parent).close()
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")


def _report(table: pd.DataFrame) -> str:
    known = table.attrs
    by_puzzle = table.groupby("puzzle", sort=False)
    parts = [f"{puzzle}\n{report.text(rows)}\n" for puzzle, rows in by_puzzle]
    parts.append(report.LEGEND)
    parts += (f"Skipped {name}: {why}." for name, why in known["skipped"].items())
    if known["seconds"]:
        took = sum(known["seconds"].values())
        compiling = sum(known["compile_seconds"].values())
        share = f"{compiling:.0f} s went on compiling or loading solvers"
        parts.append(f"It took {took:.0f} s, of which {share}.")
    return "\n".join(parts)
