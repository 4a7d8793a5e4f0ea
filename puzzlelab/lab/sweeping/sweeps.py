"""A function over a grid of parameters, in a run that survives a crash."""

import hashlib
import inspect
import math
import pickle
import random
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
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
from puzzlelab.lab.running.runner import Failed, Runner
from puzzlelab.lab.saving import csv_cells, results
from puzzlelab.lab.saving.csv_writer import ABOUT
from puzzlelab.lab.sweeping import sweep_file
from puzzlelab.lab.sweeping.sweep_file import Row, SweepFile

MAX_POINTS = 1_000_000
LISTED_CHARACTERS = 1_000  # a longer list of a parameter's values is abridged in the description
EXACT_DIGITS = 15
ROUNDED_DIGITS = 4  # what is left of a value that a spreadsheet has rounded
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
    """Call a function at every combination of the grid's values, in a run that can be resumed.

    Points that raise are left out, named in a warning, and tried again by the next call.

    Args:
        function: Called with a point's values by name, and with `seed` if it takes one. It returns
            a value, an `Estimate`, or a dict of them.
        grid: Each parameter's values, for up to a million points.
        path: A CSV file that gets each row as it finishes. The same call then does only what is
            missing. The file of another function or seed is refused.
        repeats: How often to run each point, each time with another seed.
        seed: With a point's values and repeat, it decides that point's seed. None takes the
            file's, or draws a fresh one.
        accept_edits: Resume even if the function, or a value or helper that it uses, has changed.
        encoding: The file's encoding. By default it is detected.
        workers: How many points to run at once. By default one, or all that `executor` can take.
        executor: Processes or a cluster, in place of threads.
        progress: True shows a bar after a second. A function is given the table so far.
        stop: An event that ends the call as an interrupt does.

    Returns:
        A row for each point, in the grid's order: the parameters, repeat, seed and the results.
        A lone result is `value`, and an estimate `x` brings `x_low` and `x_high`. `attrs` has the
        sweep's `seed`, and the points that `failed`.

    Example:
        >>> from puzzlelab import lab
        >>> def throws(dice, sides):
        ...     return sides**dice
        >>> table = lab.sweep(throws, {"dice": [1, 2], "sides": [6, 20]}, "dice.csv")
        >>> table["value"].tolist()
        [6, 20, 36, 400]
    """
    if workers is None and executor is None:
        workers = 1  # the function may keep state, or seed a global generator
    runner = Runner(workers, executor, progress, stop)
    axes = _axes(grid, checks.integer("repeats", repeats, 1, MAX_POINTS))
    call = partial(_evaluate, function, _arguments(function, list(grid)))
    parameters = {name: _abridged(axes[name]) for name in grid}
    accept_edits = checks.flag("accept_edits", accept_edits)
    seed = None if seed is None else checks.integer("seed", seed)
    target = None if path is None else files.as_path(path)
    generators = _global_generators()
    with (
        results.locked(target) if target else nullcontext(),
        closing(SweepFile(target, function, parameters, seed, accept_edits, encoding)) as file,
    ):
        table = _fill(file, axes, call, runner)
    if executor is None and runner.width() > 1 and generators != _global_generators():
        fault = "threads shared a global random generator, so the seed won't repeat this"
        advice = "use np.random.default_rng(seed) or random.Random(seed), or one worker"
        warnings.warn(f"{fault}: {advice}", stacklevel=2)
    if failed := table.attrs["failed"]:
        fault = f"{len(failed):,} of the points failed; attrs['failed'] has them all."
        listed = [f"  {failure['point']}: {failure['error']}" for failure in failed[:5]]
        warnings.warn("\n".join([fault, *listed]), stacklevel=2)
    return table


def _fill(
    file: SweepFile, axes: dict[str, list[Any]], call: Callable[[Row], Outcome], runner: Runner
) -> pd.DataFrame:
    """Run the points that the file lacks."""
    names = [*axes, "seed"]
    points = {_identity(point, names): point for point in _points(axes, file.seed)}
    done = _finished(points, file.rows, names)
    todo = [key for key in points if key not in done]
    errors: dict[str, str] = {}
    if todo:
        file.require_writable()

    def table() -> pd.DataFrame:
        rows = [done[key] | point for key, point in points.items() if key in done]
        frame = sweep_file.frame(rows, names)
        failed = [{"point": points[key], "error": errors[key]} for key in todo if key in errors]
        frame.attrs = file.attrs | {"failed": failed}
        return frame

    left = len(todo)
    with (
        runner.watch("Sweeping", table) as watch,
        closing(runner.as_finished(call, map(points.get, todo))) as arrivals,
    ):
        watch.step(1 - left / len(points), news=False)
        for arrived in arrivals:
            for number, outcome in arrived:
                key = todo[number]
                if isinstance(outcome, Failed):  # the executor's own, such as a worker that died
                    errors[key] = _error_text(outcome.error)
                elif isinstance(outcome, str):
                    errors[key] = outcome
                else:
                    done[key] = outcome
                    file.add(outcome)
            left -= len(arrived)
            watch.step(1 - left / len(points), news=bool(arrived))
    return table()


def _points(axes: dict[str, list[Any]], seed: int) -> Iterator[Row]:
    """Every combination, with a seed that depends on no other point."""
    for values in product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        digest = hashlib.sha256(_key([seed, *sorted(point.items())]).encode()).digest()
        yield point | {"seed": int.from_bytes(digest[:4])}  # 32 bits, which every library takes


def _identity(row: Row, names: list[str], digits: int = EXACT_DIGITS) -> str:
    return _key([row.get(name) for name in names], digits)


def _finished(points: dict[str, Row], rows: list[Row], names: list[str]) -> dict[str, Row]:
    """The saved rows, by their points' keys. If one was rounded, its seed still tells it apart."""
    done = {_identity(row, names): row for row in rows}
    strays = [row for key, row in done.items() if key not in points]
    rounded = {_identity(row, names, ROUNDED_DIGITS): row for row in strays}
    for key, point in points.items():
        if rounded and key not in done:
            row = rounded.pop(_identity(point, names, ROUNDED_DIGITS), None)
            if row:
                done[key] = row
    return done


def _global_generators() -> bytes:
    return pickle.dumps([random.getstate(), np.random.get_state()])  # noqa: NPY002


def _error_text(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _evaluate(function: Callable[..., object], arguments: list[str], point: Row) -> Outcome:
    """An error comes back as text, since it may not survive pickling."""
    try:
        # `plain` copies, so that a function that changes a list does not change the grid.
        given = {name: csv_cells.plain(point[name]) for name in arguments}
        found = _columns(function(**given))
        for name, value in found.items():
            if not isinstance(name, str) or name == ABOUT or point.get(name, value) != value:
                raise InputError(f"a result cannot be called {checks.brief(name)}")
        sweep_file.require_storable(found)
    except Exception as error:
        return _error_text(error)
    return point | found


def _columns(result: Any) -> Row:
    if hasattr(result, "_asdict"):
        result = result._asdict()
    elif not isinstance(result, Mapping | pd.Series):
        result = {"value": result}
    row: Row = {}
    for name, value in result.items():
        if isinstance(value, Estimate):
            row |= {name: value.value, f"{name}_low": value.low, f"{name}_high": value.high}
        else:
            row[name] = value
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
        wanted = "a dict from names to lists of values"
        raise InputError(f"the grid must be {wanted}, not {checks.brief(grid)}")
    axes = {}
    for name, values in grid.items():
        if checks.instance("a parameter's name", name, str) in ("seed", "repeat", ABOUT):
            reason = "the sweep has seed= and repeats= of its own"
            raise InputError(f"a parameter cannot be called {name!r}: {reason}")
        if isinstance(values, range | Iterator):  # either may be all but endless
            values = islice(values, MAX_POINTS + 1)
        axes[name] = csv_cells.plain(checks.collection(f"the values of {name}", values))
    axes["repeat"] = list(range(repeats))
    count = math.prod(map(len, axes.values()))
    if not 0 < count <= MAX_POINTS:
        has = "more" if count else "none"
        raise InputError(f"a sweep has from 1 to {MAX_POINTS:,} points, and this grid has {has}")
    for name, values in axes.items():
        for value in values:
            sweep_file.require_storable({name: value})
        if len(set(map(_key, values))) < len(values):
            fault = f"a value of {name} comes twice in {checks.brief(values)}"
            raise InputError(f"{fault}: use repeats= for that")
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
    if len(ascii(values)) <= LISTED_CHARACTERS:
        return values
    return f"{len(values):,} values: {checks.brief(values)}"
