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
from puzzlelab.bingo.rules import ROWS, TICKET, Floats, Shape, check_retries
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.jit.random_streams import Stream
from puzzlelab.lab.seeds import resolve_seed

MAX_TRACED = 10_000
TIMING_ROUNDS = 3


def rollbacks(
    *, retries: int | None = 5, shape: Shape = TICKET, seed: int | None = None
) -> pd.DataFrame:
    """The attempts at one card, the first that `retry_counts` makes from this seed.

    For each: its `layout` (strings, with # for a number), how many of its last rows are `new`, and
    how many columns are `empty`.
    """
    law, seed = retry_law(retries, shape), resolve_seed(seed)
    draw, trace = partial(reference.random_row, Stream(seed, 0), shape), []
    for rows, new in islice(
        reference.attempts(draw, shape.rows, check_retries(retries)), MAX_TRACED
    ):
        layout = tuple(
            "".join("#" if column in row else "." for column in range(shape.columns))
            for row in rows
        )
        trace.append((layout, new, empty := shape.columns - len(set().union(*rows))))
        if not empty:
            frame = pd.DataFrame(
                trace, pd.RangeIndex(1, len(trace) + 1, name="attempt"), ["layout", "new", "empty"]
            )
            frame.attrs["seed"] = seed
            return frame
    raise InputError(
        f"this card takes more than the {MAX_TRACED:,} attempts that can be listed ({law})"
    )


def layout_chances(method: str, retries: int | None = 5) -> Floats:
    """Exactly how likely a method is to make each valid layout, in the order of `layouts()`."""
    every = layouts()
    top, middle, bottom = every.rows
    if method == "uniform":
        weights = np.repeat(
            ticket_ways("uk").astype(np.float64) / every.per_pattern, every.per_pattern
        )
    else:
        chances, empty = (
            row_chances("cells" if method == "cells" else "hints"),
            ALL_COLUMNS & ~(top | middle),
        )
        weights = chances[0, top] * chances[0, middle] * chances[empty, bottom]
        if method == "retry" and retries:
            # This is "hints", if one of the last row's tries fits. All first rows are alike.
            weights *= 1 - (1 - 1 / (chances[empty, bottom] * len(VALID_ROWS))) ** retries
    return np.asarray(weights / weights.sum())


def compare_methods(n: int = 200_000, *, seed: int | None = None) -> pd.DataFrame:
    """The ways to make a ticket, side by side. "restart" is "retry" with `retries=1`.

    `attempts` and `rows` are exact means, and the two biases are exact total-variation distances
    from uniform layouts and from uniform tickets. The time is the best of three runs of `n` tickets.
    """
    n, seed = checks.integer("n", n, 1, 10**7), resolve_seed(seed)
    variants = {"retry": ("retry", 5), "restart": ("retry", 1)} | {
        name: (name, 1) for name in ("cells", "hints", "uniform")
    }
    fair, table = layout_chances("uniform"), {}
    for name, (method, retries) in variants.items():
        law, chances = retry_law(retries), layout_chances(method, retries)
        make = partial(
            tickets, n, method=method, retries=retries, seed=seed, workers=1, progress=False
        )
        table[name] = {
            "attempts": float(law.mean) if method == "retry" else 1.0,
            "rows": float(law.mean_draws if method == "retry" else ROWS),
            "ns per ticket": min(timeit.repeat(make, number=1, repeat=TIMING_ROUNDS)) / n * 1e9,
            "layout bias": np.abs(chances - 1 / len(chances)).sum() / 2,
            "ticket bias": np.abs(chances - fair).sum() / 2,
        }
    frame = pd.DataFrame.from_dict(table, orient="index").rename_axis("method")
    frame.attrs["seed"] = seed
    return frame
