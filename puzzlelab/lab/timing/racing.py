"""Timing named variants over a grid of sizes, once they have been seen to agree."""

import math
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.timing.agreement import same
from puzzlelab.lab.timing.entrant import Entrant
from puzzlelab.lab.timing.heats import Race

Variant = Callable[[Any], object]

LEAST_TIMEOUT = 0.001


def race(
    variants: Mapping[str, Variant],
    sizes: Iterable[float],
    setup: Callable[[Any], object] | None = None,
    *,
    repeats: int = 7,
    budget: float = 1.0,
    agree: bool | Callable[[Any, Any], object] = True,
    reference: Variant | None = None,
    errors: str = "raise",
    timeout: float | None = None,
    clock: str = "wall",
    steps: bool = False,
    memory: bool = False,
    fresh: bool = False,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Time each `variant(setup(size))`, once their answers at that size have been seen to agree.

    A variant that works in place, and returns None, is judged by what it leaves. One that changes
    its input, or is far quicker on an input that it has seen, gets a copy for every call, off the
    clock. Each repeat goes through all the sizes, so that drift is not taken for growth.

    Args:
        variants: Functions of one argument, by name.
        sizes: Raced from the smallest up. Begin with small ones: only `timeout` ends a call.
        setup: Makes the input for a size, anew for each repeat unless that is slow. By default a
            variant is given the size itself.
        repeats: Timings at each size, up to 10,000.
        budget: A variant drops out when a call takes, or is predicted to take, more seconds than
            this. So does one that refuses a larger size with an InputError.
        agree: True wants equal answers, and False skips the test. `agree(a, b)` replaces it.
        reference: A function whose answers are right. It is not timed, and has no timeout.
        errors: With "record", a variant that raises, exits, times out or disagrees with the
            reference (or else the majority) keeps its smaller sizes, and the rest go on.
        timeout: Seconds after which a call is given up. Calls then run on a thread of their own.
            It can't stop one long operation inside C, such as `10**10**10`.
        clock: "wall", or "cpu" for the processor's time, which leaves out waiting.
        steps: Also count the lines of Python that one call runs. Work inside C, such as a
            `sorted`, is part of its line's one step.
        memory: Also measure each call's peak of allocated bytes.
        fresh: Call `setup` anew before every call, off the clock.
        progress: True shows a bar after a second. A function is given the table so far.
        stop: An event that ends the race as an interrupt does.

    Returns:
        A row for each repeat: variant, size, repeat, seconds (for one call), calls (looped in that
        repeat), compile_seconds (numba's, left out of seconds) and, if asked for, peak_bytes and
        steps. `attrs["dropped"]` says why variants dropped out, and `attrs["failed"]` maps the
        name of each that failed to its "size" and "reason".

    Example:
        >>> from puzzlelab import lab
        >>> variants = {"loop": lambda n: sum(range(n)), "formula": lambda n: n * (n - 1) // 2}
        >>> times = lab.race(variants, sizes=[100_000], repeats=3)
        >>> times.groupby("variant")["seconds"].median().idxmin()
        'formula'
    """
    fresh = checks.flag("fresh", fresh)
    if timeout is not None:
        timeout = checks.number("timeout", timeout, LEAST_TIMEOUT)
    entrants = _entrants(variants, fresh, timeout)
    grid = _grid(sizes)
    if not (isinstance(budget, float) and budget == math.inf):
        budget = checks.number("budget", budget, 0)
    equal = agree if callable(agree) else None
    if equal is None and checks.flag("agree", agree):
        equal = same
    if setup is not None and not callable(setup):
        raise InputError(f"setup must be a function of the size, not {checks.brief(setup)}")
    if reference is not None and not callable(reference):
        raise InputError(f"reference must be a function, not {checks.brief(reference)}")
    if reference is not None and equal is None:
        raise InputError("agree=False compares no answers, so it can't go with a reference")
    contest = Race(
        entrants,
        setup=setup or _itself,
        reference=None if reference is None else Entrant("reference", reference, fresh),
        equal=equal,
        repeats=checks.integer("repeats", repeats, 1, 10_000),
        budget=budget,
        clock=checks.choice("clock", clock, ("wall", "cpu")),
        fresh=fresh,
        memory=checks.flag("memory", memory),
        steps=checks.flag("steps", steps),
        records_errors=checks.choice("errors", errors, ("raise", "record")) == "record",
    )
    with Watch("Racing", contest.table, progress, stop) as watch:
        for done in contest.run(grid):
            watch.step(done)
    return contest.table()


def _itself(size: float) -> float:
    return size


def _entrants(variants: Mapping[str, Variant], fresh: bool, timeout: float | None) -> list[Entrant]:
    if not isinstance(variants, Mapping) or not variants:
        wanted = "a dict from names to functions"
        raise InputError(f"variants must be {wanted}, not {checks.brief(variants)}")
    for name, function in variants.items():
        if not callable(function):
            fault = f"must be a function, not {checks.brief(function)}"
            raise InputError(f"the variant {checks.brief(name)} {fault}")
        checks.instance("a variant's name", name, str)
    return [Entrant(name, function, fresh, timeout) for name, function in variants.items()]


def _grid(sizes: Iterable[float]) -> list[float]:
    given = checks.collection("sizes", sizes)
    if not given:
        raise InputError("sizes must hold at least one size")
    for size in given:
        checks.number("a size", size, 0)
    return sorted({size.item() if isinstance(size, np.generic) else size for size in given})
