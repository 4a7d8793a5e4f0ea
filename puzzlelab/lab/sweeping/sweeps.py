"""A function over a grid of parameters, in a run that survives a crash."""

import hashlib
import inspect
import math
import pickle
import random
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing, nullcontext, suppress
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.io import files
from puzzlelab.lab.running.progress import Progress
from puzzlelab.lab.running.runner import POLL_SECONDS, Runner
from puzzlelab.lab.saving import csv_cells, results
from puzzlelab.lab.sweeping import sweep_file
from puzzlelab.lab.sweeping.sweep_file import Journal, Row

MAX_POINTS = 1_000_000
LISTED_CHARACTERS = (
    1_000  # a parameter with more values than fit in this is abridged in the description
)
EXACT_DIGITS, ROUNDED_DIGITS = 15, 4
Outcome = Row | str  # a finished row, or what went wrong


def sweep(
    function: Callable[..., object],
    grid: Mapping[str, Iterable[Any]],
    path: files.PathLike | None = None,
    *,
    repeats: int = 1,
    seed: int | None = None,
    accept_edits: bool = False,
    encoding: str | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """A row for `function(**point, seed=...)` at every combination of the grid's values, in the grid's order.

    The function returns a value, an Estimate, or a dict of them; it need not take a seed. A point's seed
    depends only on `seed`, its values and its repeat. Each row is added to the file at `path` as it finishes,
    and the same call later does only the points that are missing. It refuses the file of another
    seed or function. Without `accept_edits`, it also refuses if the function has changed, or a value
    or a helper of yours that it uses. Points that raise are left out, named in a warning and in
    `attrs["failed"]`, and tried again by the next call. Points run one at a time, unless you ask for
    more `workers` or give an `executor`. `encoding` is as in `load_results`.
    """
    runner = Runner(
        1 if workers is None and executor is None else workers, executor, progress, stop
    )
    axes = _axes(grid, checks.integer("repeats", repeats, 1, MAX_POINTS))
    call = partial(_evaluate, function, _arguments(function, list(grid)))
    parameters = {name: _abridged(axes[name]) for name in grid}
    accept_edits = checks.flag("accept_edits", accept_edits)
    seed = None if seed is None else checks.integer("seed", seed)
    target = None if path is None else files.as_path(path)
    with (
        results.locked(target) if target else nullcontext(),
        closing(Journal(target, function, parameters, seed, accept_edits, encoding)) as log,
    ):
        table = _fill(log, axes, call, runner)
    if failed := table.attrs["failed"]:
        listed = "".join(f"\n  {failure['point']}: {failure['error']}" for failure in failed[:5])
        warnings.warn(
            f"{len(failed):,} of the points failed; attrs['failed'] has them all.{listed}",
            stacklevel=2,
        )
    return table


def _fill(
    log: Journal, axes: dict[str, list[Any]], call: Callable[[Row], Outcome], runner: Runner
) -> pd.DataFrame:
    """Run the points that the journal lacks."""
    names = sorted(axes)

    def identity(row: Row, digits: int = EXACT_DIGITS) -> str:
        return _key([row.get(name) for name in ["seed", *names]], digits)

    points = {}
    for values in product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        digest = hashlib.sha256(_key([log.seed, *sorted(point.items())]).encode()).digest()
        point["seed"] = int.from_bytes(digest[:4])  # 32 bits, which every library takes
        points[identity(point)] = point
    done = {identity(row): row for row in log.rows}
    # A spreadsheet may have rounded a row's values, and its seed then tells it from its neighbours.
    if strays := {
        identity(row, ROUNDED_DIGITS): row for key, row in done.items() if key not in points
    }:
        for key, point in points.items():
            if key not in done and (row := strays.pop(identity(point, ROUNDED_DIGITS), None)):
                done[key] = row
    errors: dict[str, str] = {}
    todo = {key: point for key, point in points.items() if key not in done}
    if todo:
        log.require_writable()

    def table() -> pd.DataFrame:
        rows = [done[key] | point for key, point in points.items() if key in done]
        frame = sweep_file.frame(rows, [*axes, "seed"])
        failed = [
            {"point": point, "error": errors[key]} for key, point in points.items() if key in errors
        ]
        frame.attrs = log.attrs | {"failed": failed}
        return frame

    left = len(todo)
    with (
        runner.watch("Sweeping", table) as watch,
        closing(_as_finished(call, todo, runner)) as batches,
    ):
        watch.step(1 - left / len(points), news=False)
        for batch in batches:
            for key, outcome in batch:
                if isinstance(outcome, str):
                    errors[key] = outcome
                else:
                    log.add(done.setdefault(key, outcome))
            left -= len(batch)
            watch.step(1 - left / len(points), news=bool(batch))
    return table()


def _as_finished(
    call: Callable[[Row], Outcome], todo: dict[str, Row], runner: Runner
) -> Generator[list[tuple[str, Outcome]], None, None]:
    """Outcomes as they come. `Runner.run` keeps order, so a slow point would leave finished ones unsaved."""
    workers, waiting = runner.width(), iter(todo.items())
    if runner.executor is None and workers == 1:
        yield from ([(key, call(point))] for key, point in waiting)
        return
    pool = runner.executor or ThreadPoolExecutor(workers, "puzzlelab")
    running: dict[Future[Outcome], str] = {}
    generators = _global_generators()
    try:
        while True:
            for key, point in islice(waiting, 2 * workers - len(running)):
                running[pool.submit(partial(call, point))] = key
            if not running:
                break
            finished = wait(running, POLL_SECONDS, FIRST_COMPLETED).done
            yield [(running.pop(task), _outcome(task)) for task in finished]
    finally:
        for task in running:
            task.cancel()
        if runner.executor is None:
            pool.shutdown(wait=False)
    if runner.executor is None and generators != _global_generators():
        advice = "use np.random.default_rng(seed) or random.Random(seed), or one worker"
        warnings.warn(
            f"threads shared a global random generator, so the seed won't repeat this: {advice}",
            stacklevel=4,
        )


def _global_generators() -> bytes:
    return pickle.dumps([random.getstate(), np.random.get_state()])  # noqa: NPY002


def _outcome(task: Future[Outcome]) -> Outcome:
    try:
        return task.result()
    except Exception as error:  # the executor's own, such as a worker that this point keeps killing
        return f"{type(error).__name__}: {error}"


def _evaluate(function: Callable[..., object], arguments: list[str], point: Row) -> Outcome:
    try:
        # `plain` copies, so that a function that changes a list does not change the grid.
        found = _columns(function(**{name: csv_cells.plain(point[name]) for name in arguments}))
        for name, value in found.items():
            if (
                not isinstance(name, str)
                or name == results.ABOUT
                or point.get(name, value) != value
            ):
                raise InputError(f"a result cannot be called {checks.brief(name)}")
        sweep_file.require_storable(found)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return point | found


def _columns(result: Any) -> Row:
    result = result._asdict() if hasattr(result, "_asdict") else result
    row: Row = {}
    for name, value in (
        result.items() if isinstance(result, Mapping | pd.Series) else [("value", result)]
    ):
        if isinstance(value, Estimate):
            row |= {name: value.value, f"{name}_low": value.low, f"{name}_high": value.high}  # type: ignore[dict-item]
        else:
            row[name] = value  # type: ignore[index]
    return {name: csv_cells.plain(value) for name, value in row.items()}


def _key(value: Any, digits: int = EXACT_DIGITS) -> str:
    """The same for 2 and 2.0, and for 0.3 and 0.1 * 3."""
    if isinstance(value, list | tuple):
        return f"[{','.join(_key(item, digits) for item in value)}]"
    if isinstance(value, set):  # its order changes from one process to the next
        return f"{{{','.join(sorted(_key(item, digits) for item in value))}}}"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.{digits}g}"
    return ascii(value)


def _axes(grid: Mapping[str, Iterable[Any]], repeats: int) -> dict[str, list[Any]]:
    if not isinstance(grid, Mapping):
        raise InputError(
            f"the grid must be a dict from names to lists of values, not {checks.brief(grid)}"
        )
    axes = {}
    for name, values in grid.items():
        if checks.instance("a parameter's name", name, str) in ("seed", "repeat", results.ABOUT):
            raise InputError(
                f"a parameter cannot be called {name!r}: the sweep has seed= and repeats= of its own"
            )
        if isinstance(values, range | Iterator):  # either may be all but endless
            values = islice(values, MAX_POINTS + 1)
        axes[name] = csv_cells.plain(checks.collection(f"the values of {name}", values))
    axes["repeat"] = list(range(repeats))
    if not 0 < (count := math.prod(map(len, axes.values()))) <= MAX_POINTS:
        raise InputError(
            f"a sweep has from 1 to {MAX_POINTS:,} points, and this grid has {'more' if count else 'none'}"
        )
    for name, values in axes.items():
        for value in values:
            sweep_file.require_storable({name: value})
        if len(set(map(_key, values))) < len(values):
            raise InputError(
                f"a value of {name} comes twice in {checks.brief(values)}: use repeats= for that"
            )
    return axes


def _arguments(function: Callable[..., object], names: list[str]) -> list[str]:
    """The names to pass: the grid's, and `seed` if the function takes it."""
    if not callable(function):
        raise InputError(f"a sweep needs a function, not {checks.brief(function)}")
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return names
    with suppress(TypeError):
        signature.bind(**dict.fromkeys(names), seed=0)
        return [*names, "seed"]
    try:
        signature.bind(**dict.fromkeys(names))
    except TypeError as error:
        raise InputError(f"the function does not fit the grid: {error}") from None
    return names


def _abridged(values: list[Any]) -> list[Any] | str:
    return (
        values
        if len(ascii(values)) <= LISTED_CHARACTERS
        else f"{len(values):,} values: {checks.brief(values)}"
    )
