"""The ladder as an experiment: counts, time and memory against the size of the hand."""

import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import product
from numbers import Real

import pandas as pd

from puzzlelab.arithmetic.ladder.rungs import (
    RUNGS,
    Work,
    admit,
    check_limits,
    count_work,
    naive_operations,
    run_rung,
)
from puzzlelab.arithmetic.rules import CALCULORDS, COSTS_SOUGHT, checked_hand
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.timing.racing import race

Solver = Callable[[list[int]], Iterable[int]]
Works = dict[tuple[str, int], Work]  # by rung and size

_COUNTS = ("operations", "states", "allocations", "collections")


def climb(
    numbers: Iterable[int],
    *,
    sizes: Iterable[int] | None = None,
    rungs: Iterable[str] = RUNGS,
    solvers: Mapping[str, Solver] | None = None,
    timed: bool = True,
    repeats: int = 5,
    budget: float = 1.0,
    memory: float = 1e9,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Race the rungs of the ladder, and any solvers of your own, on larger and larger hands.

    All must agree on the magnitudes below 1,000 that a hand makes with +, − and ×.

    Args:
        numbers: Up to 14 whole numbers. The hand of each size is the first so many.
        sizes: The sizes of hand; by default from 2 to all the numbers.
        rungs: Which of RUNGS take part; by default all.
        solvers: Names for functions that take a list of numbers, and return the values that use
            them all.
        timed: With False, each rung is run once at each size and only counted, so every machine
            reaches the same sizes. There can be no `solvers` then, as they have no counts.
        repeats: How many timings to take of each, at each size.
        budget: The seconds for one call, at which a rung or a solver drops out.
        memory: The bytes at which a rung drops out; at least 10⁷.
        progress: Whether to show a bar, or a function to call with the rows so far.
        stop: An event that ends the race with `lab.Interrupted`, which keeps the rows so far.

    Returns:
        The table of `lab.race` (`variant`, `size`, `seconds`, `peak_bytes` and so on), with each
        rung's `operations`, `states`, `allocations` and `collections`, as in `Work`, and the naive
        search's `closed_form`. `attrs["dropped"]` says why any dropped out. Untimed, it has only
        `variant`, `size`, the counts and `closed_form`.

    Example:
        >>> from puzzlelab import arithmetic
        >>> table = arithmetic.climb([3, 4, 6, 7], rungs=["naive"], timed=False)
        >>> table.operations.tolist()
        [4, 60, 1464]
    """
    hand = checked_hand(numbers, CALCULORDS)
    if sizes is None:
        sizes = range(min(2, len(hand)), len(hand) + 1)
    sizes = checks.collection("sizes", sizes)
    grid = [checks.integer("a size", size, 1, len(hand)) for size in sizes]
    names = [checks.choice("a rung", rung, RUNGS) for rung in checks.collection("rungs", rungs)]
    if solvers is not None and (not isinstance(solvers, Mapping) or set(solvers) & set(RUNGS)):
        raise InputError(
            f"solvers must be a dict from new names to functions, not {checks.brief(solvers)}"
        )
    if not names and not solvers:
        raise InputError("there is nothing to race: name at least one of the rungs or solvers")
    if not checks.flag("timed", timed):
        if solvers:
            raise InputError("solvers have no counts, so they need timed=True")
        return _count(hand, grid, names, budget, memory, progress, stop)
    works: Works = {}
    watch = Watch("climbing", stop=stop)  # so that a long call stops too

    def counted(rung: str, taken: list[int]) -> frozenset[int]:
        if (rung, len(taken)) not in works:  # only the first call, which is not timed
            admit(taken, rung, budget, memory)
        works[rung, len(taken)] = work = run_rung(rung, taken, watch.step, memory)
        return work.costs

    variants: dict[str, Solver] = {rung: partial(counted, rung) for rung in names}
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
    return _with_counts(times, works)


def _count(
    hand: list[int],
    sizes: list[int],
    rungs: list[str],
    budget: float,
    memory: float,
    progress: Progress,
    stop: threading.Event | None,
) -> pd.DataFrame:
    """An untimed climb. A rung drops out by its predicted cost, never by the clock."""
    check_limits(budget, memory)  # here, or a bad one would pass for a refusal
    works: Works = {}
    dropped: dict[str, str] = {}

    def table() -> pd.DataFrame:
        counted = _with_counts(pd.DataFrame(list(works), columns=["variant", "size"]), works)
        counted.attrs["dropped"] = dict(dropped)
        return counted

    runs = list(product(sorted(set(sizes)), dict.fromkeys(rungs)))
    with Watch("counting", table, progress, stop) as watch:
        for done, (size, rung) in enumerate(runs):
            if rung in dropped:
                continue
            watch.step(done / len(runs))
            try:
                works[rung, size] = count_work(
                    hand[:size], rung, budget=budget, memory=memory, progress=False, stop=stop
                )
            except InputError as refusal:
                dropped[rung] = str(refusal)
    return table()


def _with_counts(table: pd.DataFrame, works: Works) -> pd.DataFrame:
    rows = [works.get(key) for key in zip(table["variant"], table["size"], strict=True)]
    for column in _COUNTS:
        table[column] = pd.array([getattr(work, column, None) for work in rows], "Int64")
    table["closed_form"] = [float(naive_operations(size)) for size in table["size"]]
    return table


def _costs(values: Iterable[int]) -> set[int]:
    made = checks.collection("a solver's answer", values)
    if not all(isinstance(value, Real) for value in made):
        raise InputError(f"a solver's answer must hold numbers, not {checks.brief(made)}")
    return {abs(value) for value in made if abs(value) < COSTS_SOUGHT}
