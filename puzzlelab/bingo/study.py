"""Experiments on the ways to make a card, as tidy tables."""

import timeit
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from puzzlelab.bingo import reference
from puzzlelab.bingo.counting import ALL_COLUMNS, VALID_ROWS, layouts, ticket_ways
from puzzlelab.bingo.dealing.cards import tickets
from puzzlelab.bingo.dealing.constructive import row_chances
from puzzlelab.bingo.retrying.law import retry_law
from puzzlelab.bingo.rules import ROWS, TICKET, Shape, check_retries
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Floats
from puzzlelab.lab.jit.random_streams import Stream
from puzzlelab.lab.seeds import resolve_seed, with_seed

MAX_TRACED = 10_000
TIMING_ROUNDS = 3


def rollbacks(
    *, retries: int | None = 5, shape: Shape = TICKET, seed: int | None = None
) -> pd.DataFrame:
    """List the attempts at one card: the first that `retry_counts` makes from this seed.

    Args:
        retries: The tries that a row gets for each choice of the row above. None is no limit.
        shape: The size of a card; by default a ticket's, 3×9×5.
        seed: Repeats a run. By default a fresh one is drawn, and kept in `attrs["seed"]`.

    Returns:
        For each attempt, of at most 10,000: its `layout` (strings, with # for a number), how many
        of its last rows are `new`, and how many columns are `empty`.

    Example:
        >>> from puzzlelab import bingo
        >>> bingo.rollbacks(seed=1)
                                            layout  new  empty
        attempt
        1        (#.#...###, #.#..#.##, #...##.##)    3      2
        2        (#.#...###, #.#..#.##, .#..##.##)    1      1
        3        (#.#...###, #.#..#.##, ##.#.#..#)    1      1
        4        (#.#...###, #.#..#.##, ##.##...#)    1      0
    """
    law = retry_law(retries, shape)
    seed = resolve_seed(seed)
    draw = partial(reference.random_row, Stream(seed, 0), shape)
    attempts = reference.attempts(draw, shape.rows, check_retries(retries))
    columns = range(shape.columns)
    trace = []
    for rows, new in islice(attempts, MAX_TRACED):
        layout = tuple("".join("#" if column in row else "." for column in columns) for row in rows)
        empty = shape.columns - len(set().union(*rows))
        trace.append((layout, new, empty))
        if not empty:
            index = pd.RangeIndex(1, len(trace) + 1, name="attempt")
            return with_seed(pd.DataFrame(trace, index, ["layout", "new", "empty"]), seed)
    raise InputError(f"this card takes more than the limit of {MAX_TRACED:,} attempts ({law})")


def layout_chances(method: str, retries: int | None = 5) -> Floats:
    """Exactly how likely a method is to make each valid layout, in the order of `layouts()`."""
    every = layouts()
    top, middle, bottom = every.rows
    if method == "uniform":
        fillings = ticket_ways("uk").astype(np.float64) / every.per_pattern
        weights = np.repeat(fillings, every.per_pattern)
    else:
        chances = row_chances("cells" if method == "cells" else "hints")
        empty = ALL_COLUMNS & ~(top | middle)
        weights = chances[0, top] * chances[0, middle] * chances[empty, bottom]
        if method == "retry" and retries:
            # This is "hints", if one of the last row's tries fits. All first rows are alike.
            weights *= 1 - (1 - 1 / (chances[empty, bottom] * len(VALID_ROWS))) ** retries
    return np.asarray(weights / weights.sum())


def compare_methods(n: int = 200_000, *, seed: int | None = None) -> pd.DataFrame:
    """Set the ways to make a ticket side by side. "restart" is "retry" with `retries=1`.

    Args:
        n: How many tickets to time each method on, up to 10⁷. The best of three runs counts.
        seed: Repeats a run. By default a fresh one is drawn, and kept in `attrs["seed"]`.

    Returns:
        For each method, the exact mean `attempts` and `rows`, the `ns per ticket`, and its exact
        total-variation distances from uniform: the `layout bias` and the `ticket bias`.

    Example:
        >>> from puzzlelab import bingo
        >>> bingo.compare_methods(100)["ticket bias"].round(3).to_dict()
        {'retry': 0.235, 'restart': 0.144, 'cells': 0.529, 'hints': 0.297, 'uniform': 0.0}
    """
    n = checks.integer("n", n, 1, 10**7)
    seed = resolve_seed(seed)
    deal = partial(tickets, n, seed=seed, workers=1, progress=False)
    fair = layout_chances("uniform")
    table = {}
    for name in ("retry", "restart", "cells", "hints", "uniform"):
        method = "retry" if name == "restart" else name
        retries = 5 if name == "retry" else 1
        law = retry_law(retries)
        chances = layout_chances(method, retries)
        make = partial(deal, method=method, retries=retries)
        table[name] = {
            "attempts": float(law.mean) if method == "retry" else 1.0,
            "rows": float(law.mean_draws if method == "retry" else ROWS),
            "ns per ticket": min(timeit.repeat(make, number=1, repeat=TIMING_ROUNDS)) / n * 1e9,
            "layout bias": np.abs(chances - 1 / len(chances)).sum() / 2,
            "ticket bias": np.abs(chances - fair).sum() / 2,
        }
    return with_seed(pd.DataFrame.from_dict(table, orient="index").rename_axis("method"), seed)
