"""What every timer shares: a clock that leaves out compiling, calibration, and taking turns."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter, process_time
from typing import TypeVar

from puzzlelab.lab.jit.compile_events import compile_times

T = TypeVar("T")

LEAST_SECONDS = 1e-9  # for a reading, so that it can be divided by


@dataclass
class Elapsed:
    """The time that a block took. The others leave out `compile_seconds`."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0  # of all this process's threads
    compile_seconds: float = 0.0


@contextmanager
def stopwatch() -> Iterator[Elapsed]:
    """Time a block. The reading is filled in when the block ends."""
    elapsed = Elapsed()
    with compile_times() as compiling:
        cpu_started = process_time()
        started = perf_counter()
        yield elapsed
        whole = perf_counter() - started
        cpu = process_time() - cpu_started
    elapsed.compile_seconds = sum(compiling)
    elapsed.seconds = max(whole - elapsed.compile_seconds, LEAST_SECONDS)
    elapsed.cpu_seconds = max(cpu - elapsed.compile_seconds, LEAST_SECONDS)


def calibrate(
    pace_of: Callable[[int], float], seconds: float, most: int, start: int = 1
) -> tuple[int, float]:
    """Grow a batch until it takes about `seconds`, so that the clock's grain is lost in it.

    Args:
        pace_of: Runs a batch of so many calls or items, and returns the seconds for one of them.
        seconds: How long a batch should take. Half of it is enough.
        most: The largest batch.
        start: The first batch to try.

    Returns:
        The batch's size, and the pace that it showed.
    """
    batch = min(start, most)
    while True:
        pace = max(pace_of(batch), LEAST_SECONDS)
        if batch == most or pace * batch >= seconds / 2:
            return batch, pace
        batch = min(10 * batch, math.ceil(seconds / pace), most)


def in_turn(entrants: Sequence[T], lap: int) -> Sequence[T]:
    """The order for lap 0, 1, ...: odd laps run backwards, so that none always follows the same."""
    return entrants[::-1] if lap % 2 else entrants
