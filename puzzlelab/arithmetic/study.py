"""The ladder as an experiment: counts, time and memory against the size of the hand."""

import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from numbers import Real

import pandas as pd

from puzzlelab.arithmetic.ladder.rungs import RUNGS, Work, admit, naive_operations, run_rung
from puzzlelab.arithmetic.rules import CALCULORDS, COSTS_SOUGHT, checked_hand
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.timing.racing import race

Solver = Callable[[list[int]], Iterable[int]]

_COUNTS = ("operations", "states", "allocations", "collections")


def climb(
    numbers: Iterable[int],
    *,
    sizes: Iterable[int] | None = None,
    rungs: Iterable[str] = RUNGS,
    solvers: Mapping[str, Solver] | None = None,
    repeats: int = 5,
    budget: float = 1.0,
    memory: float = 1e9,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Race the rungs on the first `size` of the numbers, for each of the `sizes` (by default, from 2 up).

    Your own `solvers` may join: each takes a list of numbers and returns the values that use them all.
    All must agree on the magnitudes below 1,000. A rung drops out at `budget` seconds or `memory` bytes.
    The table is `lab.race`'s, with the fields of `Work` and the naive search's `closed_form`.
    """
    hand = checked_hand(numbers, CALCULORDS)
    grid = (
        range(min(2, len(hand)), len(hand) + 1)
        if sizes is None
        else checks.collection("sizes", sizes)
    )
    grid = [checks.integer("a size", size, 1, len(hand)) for size in grid]
    works: dict[tuple[str, int], Work] = {}
    watch = Watch("climbing", stop=stop)  # so that a long call stops too

    def counted(rung: str, taken: list[int]) -> frozenset[int]:
        if (rung, len(taken)) not in works:  # only the first call, which is not timed
            admit(taken, rung, budget, memory)
        works[rung, len(taken)] = work = run_rung(rung, taken, watch.step, memory)
        return work.costs

    variants: dict[str, Solver] = {
        checks.choice("a rung", rung, RUNGS): partial(counted, rung)
        for rung in checks.collection("rungs", rungs)
    }
    if solvers is not None and (not isinstance(solvers, Mapping) or set(solvers) & set(RUNGS)):
        raise InputError(
            f"solvers must be a dict from new names to functions, not {checks.brief(solvers)}"
        )
    if not variants and not solvers:
        raise InputError("there is nothing to race: name at least one of the rungs or solvers")
    times = race(
        variants | dict(solvers or {}),
        grid,
        lambda size: hand[:size],
        repeats=repeats,
        budget=budget,
        agree=lambda first, second: _costs(first) == _costs(second),
        memory=True,
        progress=progress,
        stop=stop,
    )
    rows = [works.get(key) for key in zip(times["variant"], times["size"], strict=True)]
    for column in _COUNTS:
        times[column] = pd.array([getattr(work, column, None) for work in rows], "Int64")
    times["closed_form"] = [float(naive_operations(size)) for size in times["size"]]
    return times


def _costs(values: Iterable[int]) -> set[int]:
    made = checks.collection("a solver's answer", values)
    if not all(isinstance(value, Real) for value in made):
        raise InputError(f"a solver's answer must hold numbers, not {checks.brief(made)}")
    return {abs(value) for value in made if abs(value) < COSTS_SOUGHT}
