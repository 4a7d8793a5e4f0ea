"""One variant's calls, and what they measure."""

import gc
import math
import sys
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from puzzlelab.errors import InputError
from puzzlelab.lab.timing.agreement import Trial
from puzzlelab.lab.timing.memos import Memos
from puzzlelab.lab.timing.race_inputs import Input
from puzzlelab.lab.timing.steps import count_steps, deepest_stack
from puzzlelab.lab.timing.stopwatch import LEAST_SECONDS, calibrate, stopwatch
from puzzlelab.lab.timing.worker import allow

Variant = Callable[[Any], object]

SAMPLE_SECONDS = 0.01  # a quick call is looped for this long, so that the clock's grain is lost
CPU_TICK = 1 / 64 if sys.platform == "win32" else 0.0
FAR_QUICKER = 3  # by this factor on a used input: more than the processor's caches explain
LEAST_SAVING = 2e-5  # seconds, over a batch of calls: any less may be the clock's noise
MOST_SLOWING = 100  # of a call that is traced


class Timing(NamedTuple):
    """The seconds for one call, by each clock."""

    wall: float
    cpu: float


@dataclass
class Measures:
    """What is known of a variant at one size."""

    needs_fresh: bool  # an unused input for every call
    latest: Timing = Timing(0, 0)  # noqa: RUF009
    best: float = math.inf  # the least seconds seen, by the wall clock
    least_work: float = math.inf  # the same, less any time spent waiting
    compile_seconds: float = 0.0
    calls: int = 1
    counts: dict[str, int] = field(default_factory=dict)


@dataclass
class Calls:
    """A variant on one input. What its calls show goes into `found`."""

    name: str
    function: Variant
    memos: Memos
    source: Input
    found: Measures
    timeout: float

    def try_out(self) -> Trial:
        """A first call, which also compiles, and shows whether the input gets changed."""

        def call(given: object) -> object:
            answer = self._batch([given], 1)
            if isinstance(answer, Iterator):
                fault = "returns an iterator, which does no work until it is read"
                raise InputError(f"{self.name!r} {fault}: return a list")
            return answer

        trial = Trial(self.name, *self.source.lend(call, spoils=self.found.needs_fresh))
        self.found.needs_fresh |= trial.changed
        return trial

    def first_sample(self, clock: str) -> None:
        """Time it, and settle what it carries from one call to the next."""
        found = self.found
        if not (found.needs_fresh or isinstance(self.source.shared, int | float)):
            found.needs_fresh = self._gains_from_reuse()
        before = self.memos.states()
        self.sample(clock)
        if self.memos.discover(before, self._ready_call, found.best < SAMPLE_SECONDS):
            found.best = found.least_work = math.inf
            self.sample(clock)
        allow(math.inf)

    def sample(self, clock: str) -> None:
        """Time one call, from enough calls in a row for the clock to see."""
        most = 1 if self.memos else self.source.batch if self.found.needs_fresh else sys.maxsize
        seconds = max(SAMPLE_SECONDS, 16 * CPU_TICK * (clock == "cpu"))
        self.found.calls, _ = calibrate(
            lambda calls: self._pace(self._inputs(calls), calls), seconds, most, self.found.calls
        )

    def count(self, measure: str) -> None:
        """Take one of `COUNTS`. The first call is over, with its imports and compiling."""
        (given,) = self._inputs(1)
        self.memos.forget()
        gc.collect()  # it empties Python's free lists, and leaves no finalisers to count as steps
        allow(self.timeout + MOST_SLOWING * max(self.found.best, SAMPLE_SECONDS))
        self.found.counts[measure] = COUNTS[measure](self.function, given)

    def _gains_from_reuse(self) -> bool:
        """Whether the input remembers something between calls, as a str does its hash."""
        on_new = self.found.best
        count = max(min(self.source.batch, int(SAMPLE_SECONDS / on_new)), 1)
        used = [self.source.fresh() for _ in range(count)]
        try:
            on_new = min(on_new, self._pace(used, count))
        except Exception:  # it took the input itself, so it is copies that it can't use
            return False
        for _ in range(3):  # noise must not pass for a gain
            new = [self.source.fresh() for _ in range(count)]  # made first, so both are as cold
            on_used = self._pace(used, count)
            if on_new < FAR_QUICKER * on_used:
                return False
            on_new = min(on_new, self._pace(new, count))
            used = new
        return on_new >= FAR_QUICKER * on_used and (on_new - on_used) * count >= LEAST_SAVING

    def _ready_call(self) -> Callable[[], object]:
        (given,) = self._inputs(1)
        allow(self.timeout + 10 * MOST_SLOWING * max(self.found.best, SAMPLE_SECONDS))
        return partial(self.function, given)

    def _inputs(self, calls: int) -> Iterable[object]:
        if self.found.needs_fresh:
            return [self.source.fresh() for _ in range(calls)]
        return repeat(self.source.shared, calls)

    def _pace(self, inputs: Iterable[object], calls: int) -> float:
        """By the wall, as a call that sleeps would otherwise be looped for hours."""
        self._batch(inputs, calls)
        return self.found.latest.wall

    def _batch(self, inputs: Iterable[object], calls: int) -> object:
        """Time the calls, and give the last answer."""
        function, found, answer = self.function, self.found, None
        self.memos.forget()
        allow(self.timeout + MOST_SLOWING * SAMPLE_SECONDS * (calls > 1))
        with stopwatch() as elapsed:
            for given in inputs:
                answer = function(given)
        allow(math.inf)
        wall, cpu = (max(x / calls, LEAST_SECONDS) for x in (elapsed.seconds, elapsed.cpu_seconds))
        found.latest = Timing(wall, cpu)
        found.best = min(found.best, wall)
        found.least_work = min(found.least_work, wall, cpu + CPU_TICK / calls)
        found.compile_seconds += elapsed.compile_seconds
        return answer


def _peak_bytes(function: Variant, given: object) -> int:
    """numba and NumPy report their allocations to tracemalloc, as Python does."""
    tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        function(given)
        return tracemalloc.get_traced_memory()[1] - before
    finally:
        if not tracing:
            tracemalloc.stop()


COUNTS: dict[str, Callable[[Variant, object], int]] = {
    "peak_bytes": _peak_bytes,
    "depth": deepest_stack,
    "steps": count_steps,
}
