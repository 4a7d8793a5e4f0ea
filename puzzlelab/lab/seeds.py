"""Drawing a seed when the user gives none, and recording it."""

import secrets

import pandas as pd

from puzzlelab.lab import checks

FRESH_SEEDS = 10**15  # a spreadsheet keeps 15 digits


def resolve_seed(seed: object) -> int:
    """The user's seed, checked, or a fresh one for None."""
    return secrets.randbelow(FRESH_SEEDS) if seed is None else checks.integer("seed", seed)


def with_seed(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """`table`, with the seed that reproduces it in `attrs["seed"]`."""
    table.attrs["seed"] = seed
    return table
