"""Timing named variants over a grid of sizes, once they have been seen to agree."""

import gc
import math
import sys
import threading
import tracemalloc
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.timing.agreement import Equal, Trial, disagreement, same
from puzzlelab.lab.timing.race_inputs import Input
from puzzlelab.lab.timing.stopwatch import LEAST_SECONDS, calibrate, in_turn, stopwatch
from puzzlelab.lab.units import seconds_text

Variant = Callable[[Any], object]

SAMPLE_SECONDS = 0.01  # a quick call is looped for this long, so that the clock's grain is lost
FAR_QUICKER = 3  # by this factor on a used input: more than the processor's caches explain
LEAST_SAVING = 2e-5  # seconds, over a batch of calls: any less may be the clock's noise
STEEPEST_POWER = 3.5  # growth beyond this power of the size is extrapolated as exponential
_COLUMNS = ["variant", "size", "repeat", "seconds", "calls", "compile_seconds", "peak_bytes"]


def race(
    variants: Mapping[str, Variant],
    sizes: Iterable[float],
    setup: Callable[[Any], object] | None = None,
    *,
    repeats: int = 7,
    budget: float = 1.0,
    agree: bool | Callable[[Any, Any], object] = True,
    memory: bool = False,
    fresh: bool = False,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Time each `variant(setup(size))`, once their answers at that size have been seen to agree.

    A variant that works in place, and returns None, is judged by what it leaves. One that changes
    its input, or is far quicker on an input that it has seen, gets a copy for every call, off the
    clock.

    Args:
        variants: Functions of one argument, by name.
        sizes: Raced from the smallest up. Begin with small ones: no call is cut short.
        setup: Makes the input for a size. By default a variant is given the size itself.
        repeats: Timings at each size, up to 10,000.
        budget: A variant drops out when a call takes, or is predicted to take, more seconds than
            this. So does one that refuses a larger size with an InputError.
        agree: True wants equal answers, and False skips the test. `agree(a, b)` replaces it.
        memory: Also measure each call's peak of allocated bytes.
        fresh: Call `setup` anew before every call, off the clock.
        progress: True shows a bar after a second. A function is given the table so far.
        stop: An event that ends the race as an interrupt does.

    Returns:
        A row for each repeat: variant, size, repeat, seconds (for one call), calls (looped in that
        repeat), compile_seconds (numba's, left out of seconds) and, with `memory`, peak_bytes.
        `attrs["dropped"]` says why variants dropped out.

    Example:
        >>> from puzzlelab import lab
        >>> variants = {"loop": lambda n: sum(range(n)), "formula": lambda n: n * (n - 1) // 2}
        >>> times = lab.race(variants, sizes=[100_000], repeats=3)
        >>> times.groupby("variant")["seconds"].median().idxmin()
        'formula'
    """
    fresh = checks.flag("fresh", fresh)
    entrants = _entrants(variants, fresh)
    grid = _grid(sizes)
    if not (isinstance(budget, float) and budget == math.inf):
        budget = checks.number("budget", budget, 0)
    equal = agree if callable(agree) else None
    if equal is None and checks.flag("agree", agree):
        equal = same
    rules = _Rules(
        repeats=checks.integer("repeats", repeats, 1, 10_000),
        budget=budget,
        equal=equal,
        memory=checks.flag("memory", memory),
    )
    if setup is not None and not callable(setup):
        raise InputError(f"setup must be a function of the size, not {checks.brief(setup)}")
    rows: list[tuple[Any, ...]] = []

    def table() -> pd.DataFrame:
        frame = pd.DataFrame(rows, columns=_COLUMNS)
        if not memory:
            del frame["peak_bytes"]
        frame.attrs["dropped"] = {each.name: each.dropped for each in entrants if each.dropped}
        return frame

    with Watch("Racing", table, progress, stop) as watch:
        for index, size in enumerate(grid):
            running = [entrant for entrant in entrants if entrant.stays_for(size, budget)]
            if not running:
                break
            source = Input(partial(setup or _itself, size), remake=fresh)
            for done in _heat(running, size, source, rules, rows):
                watch.step((index + done) / len(grid))
    return table()


def _itself(size: float) -> float:
    return size


@dataclass(frozen=True)
class _Rules:
    """The options that every size is raced under."""

    repeats: int
    budget: float
    equal: Equal | None
    memory: bool


@dataclass
class _Entrant:
    name: str
    function: Variant
    needs_fresh: bool  # an unused input for every call; once found, it holds for the larger sizes
    dropped: str = ""
    best: dict[float, float] = field(default_factory=dict)  # the least seconds seen at each size
    compile_seconds: float = 0.0
    calls: int = 1
    peak_bytes: int = 0

    def stays_for(self, size: float, budget: float) -> bool:
        seconds = _predicted(self.best, size)
        if not self.dropped and seconds > budget:
            self.dropped = f"size {size:,} would take about {seconds_text(seconds)} or more"
        return not self.dropped

    def try_out(self, size: float, source: Input) -> Trial:
        """A first call, which also compiles, and shows whether the input gets changed."""

        def call(given: object) -> object:
            self.best[size], answer = self._timed([given], 1)
            return answer

        self.compile_seconds = 0.0
        trial = Trial(self.name, *source.lend(call, spoils=self.needs_fresh))
        if isinstance(trial.answer, Iterator):
            fault = "returns an iterator, which does no work until it is read"
            raise InputError(f"{self.name!r} {fault}: return a list")
        self.needs_fresh |= trial.changed
        return trial

    def prepare(self, size: float, source: Input, budget: float) -> None:
        """Settle whether calls may share an input."""
        self.calls = 1
        if self.needs_fresh or isinstance(source.shared, int | float):
            return
        if self.best[size] <= budget or len(self.best) == 1:
            with suppress(Exception):  # it took the input itself, so it is copies that it can't use
                self.needs_fresh = self._gains_from_reuse(size, source)

    def _gains_from_reuse(self, size: float, source: Input) -> bool:
        """Whether the input remembers something between calls, as a str does its hash."""
        on_new = self.best[size]
        count = max(min(source.batch, int(SAMPLE_SECONDS / on_new)), 1)
        used = [source.fresh() for _ in range(count)]
        on_new = min(on_new, self._timed(used, count)[0])
        for _ in range(3):  # noise must not pass for a gain
            new = [source.fresh() for _ in range(count)]  # made first, so that both are as cold
            on_used = self._timed(used, count)[0]
            if on_new < FAR_QUICKER * on_used:
                return False
            on_new = min(on_new, self._timed(new, count)[0])
            used = new
        return on_new >= FAR_QUICKER * on_used and (on_new - on_used) * count >= LEAST_SAVING

    def sample(self, size: float, source: Input) -> float:
        """Seconds for one call, from enough `calls` in a row for the clock to see."""
        most = source.batch if self.needs_fresh else sys.maxsize
        most = 1 if hasattr(self.function, "cache_clear") else most

        def pace_of(calls: int) -> float:
            seconds, _ = self._timed(self._inputs(source, calls), calls)
            self.best[size] = min(self.best[size], seconds)
            return seconds

        self.calls, seconds = calibrate(pace_of, SAMPLE_SECONDS, most, self.calls)
        return seconds

    def weigh(self, source: Input) -> None:
        """numba and NumPy report their allocations to tracemalloc, as Python does."""
        (own,) = self._inputs(source, 1)
        tracing = tracemalloc.is_tracing()
        self._forget()
        gc.collect()  # also empties Python's free lists, whose objects would go uncounted
        tracemalloc.start()
        try:
            tracemalloc.reset_peak()
            before = tracemalloc.get_traced_memory()[0]
            self.function(own)
            self.peak_bytes = tracemalloc.get_traced_memory()[1] - before
        finally:
            if not tracing:
                tracemalloc.stop()

    def _inputs(self, source: Input, calls: int) -> Iterable[object]:
        if self.needs_fresh:
            return [source.fresh() for _ in range(calls)]
        return repeat(source.shared, calls)

    def _forget(self) -> None:
        """Empty a `functools.cache`, or only its look-up would be measured."""
        if hasattr(self.function, "cache_clear"):
            self.function.cache_clear()

    def _timed(self, inputs: Iterable[object], calls: int) -> tuple[float, object]:
        function = self.function
        answer = None
        self._forget()
        with stopwatch() as elapsed:
            for given in inputs:
                answer = function(given)
        self.compile_seconds += elapsed.compile_seconds
        return max(elapsed.seconds / calls, LEAST_SECONDS), answer


def _heat(
    running: list[_Entrant], size: float, source: Input, rules: _Rules, rows: list[tuple[Any, ...]]
) -> Iterator[float]:
    """Race one size into `rows`, and yield the share that is done between calls."""
    yield from _qualify(running, size, source, rules.equal)
    running = [entrant for entrant in running if not entrant.dropped]
    for entrant in running:
        entrant.prepare(size, source, rules.budget)
        if rules.memory:
            entrant.weigh(source)
        yield 0.0
    for lap in range(rules.repeats):
        for entrant in in_turn(running, lap):
            is_slow = entrant.best[size] > rules.budget
            if is_slow and lap > 0:
                continue
            # A slow call is made again only if it was the very first, which may have built tables.
            if is_slow and len(entrant.best) > 1:
                seconds = entrant.best[size]
            else:
                seconds = entrant.sample(size, source)
            costs = entrant.calls, entrant.compile_seconds, entrant.peak_bytes
            rows.append((entrant.name, size, lap, seconds, *costs))
            yield lap / rules.repeats


def _qualify(
    running: list[_Entrant], size: float, source: Input, equal: Equal | None
) -> Iterator[float]:
    """Call each variant once, and hold its answer to the first one's."""
    first: Trial | None = None
    for entrant in running:
        yield 0.0
        try:
            trial = entrant.try_out(size, source)
        except InputError as error:
            if not set(entrant.best) - {size}:
                raise
            entrant.dropped = f"size {size:,} was refused: {error}"
            continue
        except Exception as error:
            error.add_note(f"in the variant {entrant.name!r}, at size {size:,}")
            raise
        if first is None:
            first = trial
        elif equal and (difference := disagreement(first, trial, equal)):
            raise InputError(f"the variants disagree at size {size:,}: {difference}")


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


def _entrants(variants: Mapping[str, Variant], fresh: bool) -> list[_Entrant]:
    if not isinstance(variants, Mapping) or not variants:
        wanted = "a dict from names to functions"
        raise InputError(f"variants must be {wanted}, not {checks.brief(variants)}")
    for name, function in variants.items():
        if not callable(function):
            fault = f"must be a function, not {checks.brief(function)}"
            raise InputError(f"the variant {checks.brief(name)} {fault}")
        checks.instance("a variant's name", name, str)
    return [_Entrant(name, function, fresh) for name, function in variants.items()]


def _grid(sizes: Iterable[float]) -> list[float]:
    given = checks.collection("sizes", sizes)
    if not given:
        raise InputError("sizes must hold at least one size")
    for size in given:
        checks.number("a size", size, 0)
    return sorted({size.item() if isinstance(size, np.generic) else size for size in given})
