"""One variant in a race: its calls, what they measure, and how far it got."""

import gc
import math
import sys
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, NamedTuple, TypeVar

from puzzlelab.errors import InputError
from puzzlelab.lab.timing.agreement import Trial
from puzzlelab.lab.timing.race_inputs import Input
from puzzlelab.lab.timing.steps import count_steps
from puzzlelab.lab.timing.stopwatch import LEAST_SECONDS, calibrate, stopwatch
from puzzlelab.lab.timing.time_limit import Overdue, within
from puzzlelab.lab.units import seconds_text

T = TypeVar("T")
Variant = Callable[[Any], object]

SAMPLE_SECONDS = 0.01  # a quick call is looped for this long, so that the clock's grain is lost
CPU_SAMPLE_SECONDS = 0.25 if sys.platform == "win32" else SAMPLE_SECONDS  # it ticks every 16 ms
FAR_QUICKER = 3  # by this factor on a used input: more than the processor's caches explain
LEAST_SAVING = 2e-5  # seconds, over a batch of calls: any less may be the clock's noise
STEEPEST_POWER = 3.5  # growth beyond this power of the size is extrapolated as exponential
MOST_SLOWING = 100  # of a call whose steps or memory are traced


class Timing(NamedTuple):
    """The seconds for one call, by each clock."""

    wall: float
    cpu: float


@dataclass
class Measures:
    """What is known of a variant at one size."""

    first: Timing
    best: float  # the least seconds seen, by the wall clock
    compile_seconds: float
    calls: int = 1
    peak_bytes: int = 0
    steps: int = 0


@dataclass
class Entrant:
    """A variant. It runs at the sizes in `measures`, which it has qualified for."""

    name: str
    function: Variant
    needs_fresh: bool  # an unused input for every call; once found, it holds for every size
    timeout: float | None = None
    dropped: str = ""
    failure: dict[str, Any] = field(default_factory=dict)
    measures: dict[float, Measures] = field(default_factory=dict)

    def stays_for(self, size: float, budget: float) -> bool:
        """Whether it goes on to a larger size."""
        if self.dropped or self.failure:
            return False
        seconds = _predicted({n: found.best for n, found in self.measures.items()}, size)
        if seconds > budget:
            self.dropped = f"size {size:,} would take about {seconds_text(seconds)} or more"
        return not self.dropped

    def fail(self, size: float, reason: str) -> None:
        """Take it out of this size and the larger ones."""
        self.failure = {"size": size, "reason": reason}
        self.dropped = ""
        self.measures = {n: found for n, found in self.measures.items() if n < size}

    def try_out(self, size: float, source: Input) -> Trial:
        """A first call, which also compiles, and shows whether the input gets changed."""

        def call(given: object) -> object:
            timing, compile_seconds, answer = self._batch([given], 1)
            if isinstance(answer, Iterator):
                fault = "returns an iterator, which does no work until it is read"
                raise InputError(f"{self.name!r} {fault}: return a list")
            self.measures[size] = Measures(timing, timing.wall, compile_seconds)
            return answer

        trial = Trial(self.name, *source.lend(call, spoils=self.needs_fresh))
        self.needs_fresh |= trial.changed
        return trial

    def prepare(self, size: float, source: Input, budget: float) -> None:
        """Settle whether calls may share an input."""
        if self.needs_fresh or isinstance(source.shared, int | float):
            return
        if self.measures[size].best <= budget or len(self.measures) == 1:
            try:
                self.needs_fresh = self._gains_from_reuse(size, source)
            except Overdue:
                raise
            except Exception:  # it took the input itself, so it is copies that it can't use
                return

    def _gains_from_reuse(self, size: float, source: Input) -> bool:
        """Whether the input remembers something between calls, as a str does its hash."""
        on_new = self.measures[size].best
        count = max(min(source.batch, int(SAMPLE_SECONDS / on_new)), 1)
        used = [source.fresh() for _ in range(count)]
        on_new = min(on_new, self._timed(size, used, count).wall)
        for _ in range(3):  # noise must not pass for a gain
            new = [source.fresh() for _ in range(count)]  # made first, so that both are as cold
            on_used = self._timed(size, used, count).wall
            if on_new < FAR_QUICKER * on_used:
                return False
            on_new = min(on_new, self._timed(size, new, count).wall)
            used = new
        return on_new >= FAR_QUICKER * on_used and (on_new - on_used) * count >= LEAST_SAVING

    def sample(self, size: float, source: Input, clock: str) -> Timing:
        """One call's time, from enough calls in a row for the clock to see."""
        found = self.measures[size]
        most = source.batch if self.needs_fresh else sys.maxsize
        most = 1 if hasattr(self.function, "cache_clear") else most
        timings = []

        def pace_of(calls: int) -> float:
            """By the wall, as a call that sleeps would otherwise be looped for hours."""
            timings.append(self._timed(size, self._inputs(source, calls), calls))
            found.best = min(found.best, timings[-1].wall)
            return timings[-1].wall

        seconds = CPU_SAMPLE_SECONDS if clock == "cpu" else SAMPLE_SECONDS
        found.calls, _ = calibrate(pace_of, seconds, most, found.calls)
        return timings[-1]

    def weigh(self, size: float, source: Input) -> None:
        """numba and NumPy report their allocations to tracemalloc, as Python does."""
        found = self.measures[size]
        (own,) = self._inputs(source, 1)

        def peak() -> int:
            tracemalloc.reset_peak()
            before = tracemalloc.get_traced_memory()[0]
            self.function(own)
            return tracemalloc.get_traced_memory()[1] - before

        tracing = tracemalloc.is_tracing()
        self._forget()
        gc.collect()  # also empties Python's free lists, whose objects would go uncounted
        tracemalloc.start()
        try:
            found.peak_bytes = self._limited(peak, MOST_SLOWING * found.best)
        finally:
            if not tracing:
                tracemalloc.stop()

    def count(self, size: float, source: Input) -> None:
        """Count the steps of one call. The first is over, with its imports and compiling."""
        found = self.measures[size]
        (own,) = self._inputs(source, 1)
        self._forget()
        with _no_collection():
            extra = MOST_SLOWING * found.best
            found.steps = self._limited(lambda: count_steps(self.function, own), extra)

    def _inputs(self, source: Input, calls: int) -> Iterable[object]:
        if self.needs_fresh:
            return [source.fresh() for _ in range(calls)]
        return repeat(source.shared, calls)

    def _forget(self) -> None:
        """Empty a `functools.cache`, or only its look-up would be measured."""
        if hasattr(self.function, "cache_clear"):
            self.function.cache_clear()

    def _timed(self, size: float, inputs: Iterable[object], calls: int) -> Timing:
        timing, compile_seconds, _ = self._batch(inputs, calls)
        self.measures[size].compile_seconds += compile_seconds
        return timing

    def _batch(self, inputs: Iterable[object], calls: int) -> tuple[Timing, float, object]:
        """One call's time, the seconds of compiling, and the last answer."""

        def run(function: Variant) -> tuple[Timing, float, object]:
            answer = None
            with stopwatch() as elapsed:
                for given in inputs:
                    answer = function(given)
            wall = max(elapsed.seconds / calls, LEAST_SECONDS)
            cpu = max(elapsed.cpu_seconds / calls, LEAST_SECONDS)
            return Timing(wall, cpu), elapsed.compile_seconds, answer

        self._forget()
        extra = MOST_SLOWING * SAMPLE_SECONDS if calls > 1 else 0.0
        return self._limited(lambda: run(self.function), extra)

    def _limited(self, call: Callable[[], T], extra: float) -> T:
        """Under the timeout, with `extra` seconds for what the race itself adds to a call."""
        if self.timeout is None:
            return call()
        try:
            return within(self.timeout + extra, call)
        except Overdue:
            raise Overdue(f"no answer within the timeout of {self.timeout:g} s") from None


@contextmanager
def _no_collection() -> Iterator[None]:
    """Or the finalisers of other code's garbage would count as steps."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _predicted(best: dict[float, float], size: float) -> float:
    """Seconds at `size`, if the growth between the last two sizes goes on."""
    points = [(n, seconds) for n, seconds in best.items() if n > 0][-2:]
    if len(points) < 2:
        return max(best.values(), default=0.0)
    (small, quick), (large, slow) = points
    rise = max(math.log(slow / quick), 0.0)
    power = rise / math.log(large / small)
    if power > STEEPEST_POWER:
        steps = (size - large) / (large - small)
    else:
        steps = math.log(size / large) / math.log(large / small)
    return slow * math.exp(min(rise * steps, 600))
