"""The ladder from naive recursion to subset DP. Every rung is run, and its work is counted."""

import gc
import math
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from puzzlelab.arithmetic.ladder.compiled_rungs import FORGET, REMEMBER, SORT_AND_REMEMBER, explore
from puzzlelab.arithmetic.ladder.python_rungs import Listings
from puzzlelab.arithmetic.rules import CALCULORDS, COSTS_SOUGHT, checked_hand
from puzzlelab.arithmetic.solving.subsets import hand_of
from puzzlelab.arithmetic.solving.value_sets import (
    BYTES_PER_NODE,
    PAIRS,
    USED,
    fill_sizes,
    new_table,
)
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.units import bytes_text, count_text, seconds_text

Tick = Callable[[int], None]
PILOT_SIZES = (4, 6)


@dataclass(frozen=True)
class Work:
    """What a rung did. `costs` is its answer: the costs below 1,000 that the whole hand makes.

    `states` are the hands visited, or for "subsets" the values stored. Only the Python rungs have
    `allocations` (lists made) and `collections` (runs of the garbage collector).
    """

    operations: int
    states: int
    costs: frozenset[int] = field(repr=False)
    allocations: int | None = None
    collections: int | None = field(default=None, compare=False)


def _in_python(search: Callable[..., None], numbers: list[int], tick: Tick, _memory: float) -> Work:
    def collections() -> int:
        return sum(generation["collections"] for generation in gc.get_stats())

    counts, before = Listings(tick), collections()
    search(counts, numbers, [])
    return Work(
        counts.operations,
        counts.states,
        frozenset(counts.costs),
        counts.lists,
        collections() - before,
    )


def _by_recursion(mode: int, numbers: list[int], tick: Tick, memory: float) -> Work:
    operations, states, costs = explore(numbers, mode, tick, memory)
    return Work(operations, states, frozenset(costs.tolist()))


def _by_subsets(numbers: list[int], tick: Tick, memory: float) -> Work:
    hand = hand_of(numbers)
    table, sizes = new_table(hand.group_of.size, 64), range(1, len(numbers) + 1)
    state = table.state
    table = fill_sizes(
        table, hand, sizes, CALCULORDS, lambda: tick(3 * state[PAIRS]), int(memory / BYTES_PER_NODE)
    )
    made = table.values[table.starts[-1] : table.stops[-1]]
    return Work(
        3 * int(state[PAIRS]), int(state[USED]) - 1, frozenset(made[made < COSTS_SOUGHT].tolist())
    )


@dataclass(frozen=True)
class _Rung:
    """A rung, and round figures for predicting its cost."""

    run: Callable[[list[int], Tick, float], Work]
    seconds_per_operation: float
    bytes_per_state: int = 0  # none if it forgets, and then the closed form gives its count
    quickening: float = 1.0  # by how much its growth factor itself grows with each number


_RUNGS = {
    "naive-lists": _Rung(partial(_in_python, Listings.fresh_lists), 1.5e-6),
    "naive-fewer-copies": _Rung(partial(_in_python, Listings.fewer_copies), 1.2e-6),
    "naive": _Rung(partial(_by_recursion, FORGET), 4e-9),
    "memo": _Rung(partial(_by_recursion, REMEMBER), 1e-7, 90, 1.08),
    "sorted-memo": _Rung(partial(_by_recursion, SORT_AND_REMEMBER), 1e-7, 90, 1.02),
    "subsets": _Rung(_by_subsets, 1e-8, 60, 0.97),
}
RUNGS = tuple(_RUNGS)


def naive_operations(count: int) -> int:
    """The naive search's operations on `count` numbers, in closed form.

    A hand of k numbers has 2k(k − 1) operations, so the level with k numbers left has
    2ⁿ⁻ᵏ · n!/k! · (n − 1)!/(k − 1)! of them, and the last has n! (n − 1)! 2ⁿ⁻¹.
    """
    count = checks.integer("count", count, 1, 1000)
    return sum(
        2**done * math.perm(count, done) * math.perm(count - 1, done) for done in range(1, count)
    )


def count_work(
    numbers: Iterable[int],
    rung: str,
    *,
    budget: float = 60,
    memory: float = 1e9,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> Work:
    """Run one of the `RUNGS` on a hand, and count what it does.

    It is refused if it is predicted to take over `budget` seconds or `memory` bytes.
    """
    hand, rung = checked_hand(numbers, CALCULORDS), checks.choice("rung", rung, RUNGS)
    operations = admit(hand, rung, budget, memory)
    with Watch(rung, progress=progress, stop=stop) as watch:
        return run_rung(rung, hand, lambda done: watch.step(done / max(operations, 1)), memory)


def run_rung(rung: str, hand: list[int], tick: Tick = lambda _: None, memory: float = 1e9) -> Work:
    return _RUNGS[rung].run(hand, tick, memory)


def admit(hand: list[int], rung: str, budget: float, memory: float) -> float:
    """The predicted operations, if the rung fits the limits."""
    budget = math.inf if budget == math.inf else checks.number("budget", budget, 0)
    memory = checks.number("memory", memory, 1e7)
    operations, states = predict(hand, rung)
    seconds, size = (
        operations * _RUNGS[rung].seconds_per_operation,
        states * _RUNGS[rung].bytes_per_state,
    )
    if seconds > budget or size > memory:
        cost = seconds_text(seconds) + (f" and {bytes_text(size)}" if size else "")
        limits = [f"`budget` (now {budget:g} seconds)"] * (seconds > budget)
        limits += [f"`memory` (now {bytes_text(memory)})"] * (size > memory)
        raise InputError(
            f"{rung!r} would take about {cost} for {operations:.3g} operations "
            f"on {count_text(len(hand), 'number')}: raise {' and '.join(limits)} to run it"
        )
    checks.require_memory(repr(rung), size)
    return operations


def predict(hand: list[int], rung: str) -> tuple[float, float]:
    """Rough operations and stored states. A rung that remembers is tried on two even samples of the hand."""
    count, (small, large) = len(hand), PILOT_SIZES
    if not _RUNGS[rung].bytes_per_state or count <= large:
        return min(naive_operations(count), 1e5 if _RUNGS[rung].bytes_per_state else math.inf), 0
    ordered, extra = sorted(hand), count - large
    samples = (
        [ordered[(2 * i + 1) * count // (2 * size)] for i in range(size)] for size in PILOT_SIZES
    )
    first, second = (run_rung(rung, sample) for sample in samples)

    def extended(before: int, after: int) -> float:
        growth = (after / before) ** (1 / (large - small)) * _RUNGS[rung].quickening ** (
            1 + extra / 2
        )
        return float(after * growth**extra)

    return extended(first.operations, second.operations), extended(first.states, second.states)
