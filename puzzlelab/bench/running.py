"""Running the puzzles' contests into one table."""

import importlib
import threading
from collections.abc import Iterable
from contextlib import closing
from typing import Any

import pandas as pd

from puzzlelab.bench.contest import MOST_REPEATS, Contest
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.saving import machine
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.timing.stopwatch import stopwatch

PUZZLES = ("tetromino", "bingo", "arithmetic", "words", "balda")
SUITES = (*PUZZLES, "cluster")
PEERS = ("housie", "marisa-trie", "DAWG2", "distributed")
REPEATS = 5  # the fewest with which `compare_runs` can tell a change from noise
SEED = 1  # fixed, so that two runs time the same work
_COLUMNS = [
    "puzzle",
    "task",
    "variant",
    "size",
    "unit",
    "repeat",
    "seconds",
    "share",
    "note",
    "compile_seconds",
]


def run(
    puzzles: Iterable[str] = PUZZLES,
    *,
    repeats: int = REPEATS,
    seed: int | None = SEED,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Time some puzzles' fast paths beside their references and the installed peers.

    Args:
        puzzles: Any of tetromino, bingo, arithmetic, words and balda, or "cluster", which times
            Dask against threads. Each takes from several seconds to a few minutes.
        repeats: Of each timing.
        seed: Chooses the inputs. The default is fixed, so that two runs time the same work.
        progress: True shows a bar after a second. A function is given the table so far.
        stop: An event that ends the run as an interrupt does, between two timed calls.

    Returns:
        A row for each repeat: puzzle, task, variant, size, unit, repeat, seconds (for the whole
        size), share (of the work that a slow variant did, its time being scaled up), note and
        compile_seconds. `attrs` has the machine, what was `skipped` and why, and each puzzle's
        `seconds` and `compile_seconds`.

    Example:
        >>> from puzzlelab import bench, lab
        >>> mine = bench.run(["bingo"])  # it takes a while  # doctest: +SKIP
        >>> shipped = lab.load_results("bench")  # what `run` gave on our machine
        >>> shipped.query("puzzle == 'bingo'")["task"].unique().tolist()
        ['tickets', 'strips', 'retries']
    """
    names = checks.collection("puzzles", puzzles)
    chosen = list(dict.fromkeys(checks.choice("a puzzle", name, SUITES) for name in names))
    if not chosen:
        raise InputError(f"name at least one of {', '.join(SUITES)}")
    repeats = checks.integer("repeats", repeats, 1, MOST_REPEATS)
    seed = resolve_seed(seed)
    attrs = {
        "seed": seed,
        "parameters": {"puzzles": chosen, "repeats": repeats},
        **machine.describe(*PEERS),
        "skipped": {},
        "seconds": {},
        "compile_seconds": {},
    }
    rows: list[Any] = []

    def table() -> pd.DataFrame:
        frame = pd.DataFrame(rows, columns=_COLUMNS)
        frame.attrs.update(attrs)
        return frame

    with Watch("Benchmarks", table, progress, stop) as watch:
        for done, puzzle in enumerate(chosen):
            module = importlib.import_module(f"puzzlelab.bench.{puzzle}")
            # Unlike a race's own clock, this one also sees what is compiled to make the inputs.
            with stopwatch() as elapsed, closing(module.contests(seed)) as contests:
                for number, contest in enumerate(contests, 1):
                    found = contest.run(repeats, stop)
                    rows += found.assign(puzzle=puzzle).to_dict("records")
                    attrs["skipped"] |= _skipped(contest, found)
                    share = number / (number + 1)  # how many remain is not known
                    watch.step((done + share) / len(chosen))
            attrs["seconds"][puzzle] = round(elapsed.seconds + elapsed.compile_seconds, 1)
            attrs["compile_seconds"][puzzle] = round(elapsed.compile_seconds, 1)
    return table()


def _skipped(contest: Contest, found: pd.DataFrame) -> dict[str, str]:
    absent = {name: "not installed" for name, variant in contest.variants.items() if not variant}
    dropped = {f"{name} in {contest.task}": why for name, why in found.attrs["dropped"].items()}
    return absent | dropped
