"""Running the puzzles' contests into one table."""

import importlib
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import pandas as pd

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
    """Run the benchmarks of some puzzles, or of "cluster": a row for each task, variant, size and repeat.

    `seconds` is for the whole `size`. A slow variant does only a `share` of the work, and its time is scaled.
    `attrs` has the machine, what was `skipped` and why, and each puzzle's `seconds` and `compile_seconds`.
    """
    chosen = list(
        dict.fromkeys(
            checks.choice("a puzzle", p, SUITES) for p in checks.collection("puzzles", puzzles)
        )
    )
    if not chosen:
        raise InputError(f"name at least one of {', '.join(SUITES)}")
    repeats, seed = checks.integer("repeats", repeats, 1, 10_000), resolve_seed(seed)
    attrs = {
        "seed": seed,
        "parameters": {"puzzles": chosen, "repeats": repeats},
        **machine.describe(*PEERS),
    }
    attrs |= {"skipped": {}, "seconds": {}, "compile_seconds": {}}
    rows: list[Any] = []

    def table() -> pd.DataFrame:
        frame = pd.DataFrame(rows, columns=_COLUMNS)
        frame.attrs.update(attrs)
        return frame

    with Watch("Benchmarks", table, progress, stop) as watch:
        for done, puzzle in enumerate(chosen):
            module = importlib.import_module(f"puzzlelab.bench.{puzzle}")
            with _clocked(attrs, puzzle), closing(module.contests(seed)) as contests:
                for number, contest in enumerate(contests, 1):
                    found = contest.run(repeats, stop)
                    rows += found.assign(puzzle=puzzle).to_dict("records")
                    attrs["skipped"] |= {
                        name: "not installed" for name, f in contest.variants.items() if not f
                    }
                    attrs["skipped"] |= {
                        f"{v} in {contest.task}": why for v, why in found.attrs["dropped"].items()
                    }
                    watch.step(
                        (done + number / (number + 1)) / len(chosen)
                    )  # how many remain is not known
    return table()


@contextmanager
def _clocked(attrs: dict[str, Any], puzzle: str) -> Iterator[None]:
    """Unlike a race's own timer, this one also sees what is compiled to prepare the inputs."""
    with stopwatch() as elapsed:
        yield
    attrs["seconds"][puzzle] = round(elapsed.seconds + elapsed.compile_seconds, 1)
    attrs["compile_seconds"][puzzle] = round(elapsed.compile_seconds, 1)
