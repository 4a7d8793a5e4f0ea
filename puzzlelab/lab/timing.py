"""Timing named variants over a grid of sizes, once they have been seen to agree."""

import copy
import dataclasses
import gc
import math
import threading
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from numba.core import event

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.units import seconds_text
from puzzlelab.lab.watch import Progress, Watch

Variant = Callable[[Any], object]

SAMPLE_SECONDS = 0.01  # a quick call is looped for this long, so that the clock's grain is lost
TOLERANCE = 1e-9
STEEPEST_POWER = 3.5  # growth beyond this power of the size is extrapolated as exponential
_MUTABLE = (list, dict, set, deque, bytearray, np.ndarray)
_COLUMNS = ["variant", "size", "repeat", "seconds", "calls", "compile_seconds"]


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
    """Time each `variant(setup(size))`; without `setup`, a variant is given the size itself.

    At each size the answers must be equal before anything is timed; `agree(a, b)` replaces that test,
    and False skips it. A variant drops out when one call takes, or is predicted to take, over `budget`
    seconds, or when it refuses a larger size with an InputError. `attrs["dropped"]` gives the reasons.
    With `fresh`, `setup` is called anew before every call, off the clock: for inputs that cache things.

    There is a row for each repeat: variant, size, repeat, seconds (for one call), calls (looped in that
    repeat), compile_seconds (numba's, left out of seconds) and, with `memory`, peak_bytes.
    """
    entrants = _entrants(variants)
    grid = _grid(sizes)
    repeats = checks.integer("repeats", repeats, 1, 10_000)
    budget = math.inf if isinstance(budget, float) and budget == math.inf else checks.number("budget", budget, 0)
    equal = agree if callable(agree) else same if checks.flag("agree", agree) else None
    columns = _COLUMNS + ["peak_bytes"] * checks.flag("memory", memory)
    fresh = checks.flag("fresh", fresh)
    if setup is not None and not callable(setup):
        raise InputError(f"setup must be a function of the size, not {checks.brief(setup)}")
    rows: list[tuple[Any, ...]] = []

    def table() -> pd.DataFrame:
        frame = pd.DataFrame(rows, columns=[*_COLUMNS, "peak_bytes"])[columns]
        frame.attrs["dropped"] = {entrant.name: entrant.dropped for entrant in entrants if entrant.dropped}
        return frame

    with Watch("Racing", table, progress, stop) as watch:
        for index, size in enumerate(grid):
            running = [entrant for entrant in entrants if entrant.stays_for(size, budget)]
            if not running:
                break
            data = size if setup is None else setup(size)
            if isinstance(data, Iterator):
                raise InputError("setup returns an iterator, which the first variant would use up: return a list")
            for entrant in running:
                entrant.remake = partial(setup, size) if fresh and setup else None
            for done in _heat(running, size, data, repeats, budget, equal, memory, rows):
                watch.step((index + done) / len(grid))
    return table()


@dataclass
class _Entrant:
    name: str
    function: Variant
    dropped: str = ""
    best: dict[float, float] = field(default_factory=dict)  # the least seconds seen at each size
    changes_input: bool = False
    remake: Callable[[], object] | None = None
    compile_seconds: float = 0.0
    calls: int = 1
    peak_bytes: int = 0

    def stays_for(self, size: float, budget: float) -> bool:
        if not self.dropped and (seconds := _predicted(self.best, size)) > budget:
            self.dropped = f"size {size:,} would take about {seconds_text(seconds)} or more"
        return not self.dropped

    def try_out(self, size: float, data: object) -> object:
        """The answer, from a first call that also compiles, and shows whether the input gets changed."""
        own = self.remake() if self.remake else _copied(data)
        self.compile_seconds = 0.0
        self.best[size], answer = self._timed(own, 1)
        if isinstance(answer, Iterator):
            raise InputError(f"{self.name!r} returns an iterator, which does no work until it is read: return a list")
        self.changes_input = self.changes_input or bool(self.remake) or not same(own, data, tolerance=0)
        return answer

    def calibrate(self, size: float, data: object) -> None:
        self.calls = 1
        while not self.changes_input and self.best[size] * self.calls < SAMPLE_SECONDS / 2:
            self.calls = min(10 * self.calls, math.ceil(SAMPLE_SECONDS / self.best[size]))
            self.sample(size, data)

    def sample(self, size: float, data: object) -> float:
        seconds = self._timed(self._input(data), self.calls)[0]
        self.best[size] = min(self.best[size], seconds)
        return seconds

    def weigh(self, data: object) -> None:
        """numba and NumPy report their allocations to tracemalloc, as Python does."""
        own, tracing = self._input(data), tracemalloc.is_tracing()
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

    def _input(self, data: object) -> object:
        if self.remake:
            return self.remake()
        return _copied(data) if self.changes_input else data

    def _timed(self, data: object, calls: int) -> tuple[float, object]:
        function, answer, compiling = self.function, None, list[float]()
        with event.install_timer("numba:compiler_lock", compiling.append):  # held for cache loads too
            started = perf_counter()
            for _ in repeat(None, calls):
                answer = function(data)
            seconds = perf_counter() - started
        self.compile_seconds += sum(compiling)
        return max((seconds - sum(compiling)) / calls, 1e-9), answer


def _heat(
    running: list[_Entrant],
    size: float,
    data: object,
    repeats: int,
    budget: float,
    equal: Callable[[Any, Any], object] | None,
    memory: bool,
    rows: list[tuple[Any, ...]],
) -> Iterator[float]:
    """Race one size into `rows`, and yield the share that is done between calls."""
    yield from _qualify(running, size, data, equal)
    running = [entrant for entrant in running if not entrant.dropped]
    for entrant in running:
        entrant.calibrate(size, data)
        if memory:
            entrant.weigh(data)
        yield 0.0
    for lap in range(repeats):
        # Every other lap runs backwards, so that no variant always follows the same one.
        for entrant in running[:: -1 if lap % 2 else 1]:
            # A slow call is not made again, unless it was the very first, which may have built tables.
            again = entrant.best[size] <= budget or (lap == 0 and len(entrant.best) == 1)
            if lap == 0 or again:
                seconds = entrant.sample(size, data) if again else entrant.best[size]
                rows.append(
                    (entrant.name, size, lap, seconds, entrant.calls, entrant.compile_seconds, entrant.peak_bytes)
                )
                yield lap / repeats


def _qualify(
    running: list[_Entrant], size: float, data: object, equal: Callable[[Any, Any], object] | None
) -> Iterator[float]:
    """Call each variant once, and hold its answer to the first one's."""
    first: tuple[str, object] | None = None
    for entrant in running:
        yield 0.0
        try:
            answer = entrant.try_out(size, data)
        except InputError as error:
            if not set(entrant.best) - {size}:
                raise
            entrant.dropped = f"size {size:,} was refused: {error}"
            continue
        except Exception as error:
            error.add_note(f"in the variant {entrant.name!r}, at size {size:,}")
            raise
        if first is None:
            first = entrant.name, answer
        elif equal and not equal(first[1], answer):
            raise InputError(
                f"the variants disagree at size {size:,}: {first[0]!r} gives {checks.brief(first[1])}, "
                f"and {entrant.name!r} gives {checks.brief(answer)}"
            )


def _predicted(best: dict[float, float], size: float) -> float:
    """Seconds at `size`, if the growth between the last two sizes goes on."""
    points = [(n, seconds) for n, seconds in best.items() if n > 0][-2:]
    if len(points) < 2:
        return max(best.values(), default=0.0)
    (small, quick), (large, slow) = points
    rise = max(math.log(slow / quick), 0.0)
    power = rise / math.log(large / small)
    steep = power > STEEPEST_POWER
    steps = (size - large) / (large - small) if steep else math.log(size / large) / math.log(large / small)
    return slow * math.exp(min(rise * steps, 600))


def _entrants(variants: Mapping[str, Variant]) -> list[_Entrant]:
    if not isinstance(variants, Mapping) or not variants:
        raise InputError(f"variants must be a dict from names to functions, not {checks.brief(variants)}")
    for name, function in variants.items():
        if not callable(function):
            raise InputError(f"the variant {checks.brief(name)} must be a function, not {checks.brief(function)}")
    return [_Entrant(checks.instance("a variant's name", name, str), function) for name, function in variants.items()]


def _grid(sizes: Iterable[float]) -> list[float]:
    grid = [size.item() if isinstance(size, np.generic) else size for size in checks.collection("sizes", sizes)]
    if not [checks.number("a size", size, 0) for size in grid]:
        raise InputError("sizes must hold at least one size")
    return sorted(set(grid))


def _copied(data: Any) -> Any:
    """A copy of plain containers, nested ones too. Other objects are shared, as they may be huge."""
    if type(data) in (list, tuple):
        return type(data)([_copied(item) if isinstance(item, (tuple, *_MUTABLE)) else item for item in data])
    if type(data) is dict:
        return {key: _copied(value) for key, value in data.items()}
    if isinstance(data, np.ndarray) and not data.flags.writeable:
        return data
    return copy.copy(data) if isinstance(data, _MUTABLE) else data


def same(a: Any, b: Any, *, tolerance: float = TOLERANCE) -> bool:
    """Equal as answers: floats to within rounding, and lists, tuples and arrays by their items."""
    if a is b:
        return True
    if isinstance(a, pd.DataFrame | pd.Series) and isinstance(b, pd.DataFrame | pd.Series):
        return same([*map(list, a.axes), a.to_numpy()], [*map(list, b.axes), b.to_numpy()], tolerance=tolerance)
    if dataclasses.is_dataclass(a) and type(a) is type(b):
        a, b = ([getattr(x, part.name) for part in dataclasses.fields(x) if part.compare] for x in (a, b))
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same(a[key], b[key], tolerance=tolerance) for key in a)
    if all(isinstance(x, np.ndarray) and x.dtype.kind in "biufc" for x in (a, b)):
        exact = a.dtype.kind in "biu" and b.dtype.kind in "biu"
        return a.shape == b.shape and bool((a == b if exact else np.isclose(a, b, tolerance, 0, True)).all())
    a, b = (x.tolist() if isinstance(x, np.ndarray | np.generic | pd.Series) else x for x in (a, b))
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(x is y or same(x, y, tolerance=tolerance) for x, y in zip(a, b, strict=True))
    if float in (type(a), type(b)):
        with suppress(TypeError, OverflowError):
            return math.isclose(a, b, rel_tol=tolerance) or (math.isnan(a) and math.isnan(b))
    return isinstance(a, pd.DataFrame) == isinstance(b, pd.DataFrame) and bool(np.all(a == b))
