"""Which columns of a table of results suit which part of a figure. The likeliest come first."""

import pandas as pd
from pandas.api import types

from puzzlelab.lab.timing.summary import CONTEXT, is_estimate, parameters

MOST_LINES = 12


def measures(table: pd.DataFrame) -> list[str]:
    """The columns that can go up: results, and then parameters."""
    numbers = [name for name in _plottable(table) if types.is_numeric_dtype(table[name])]
    given = _given(table)
    return sorted(numbers, key=lambda name: name in given)


def keys(table: pd.DataFrame) -> list[str]:
    """The columns that can go across: a parameter that is an amount suits best."""
    given = _given(table)

    def suitability(name: str) -> tuple[bool, bool, bool, int]:
        spread = table[name].nunique() if name in given else 0
        is_amount = name == "size" or (types.is_any_real_numeric_dtype(table[name]) and spread > 1)
        return name in given, is_amount, name == "variant", spread

    hashable = [name for name in _plottable(table) if table[name].map(types.is_hashable).all()]
    return sorted(hashable, key=suitability, reverse=True)


def line_makers(table: pd.DataFrame, unused_keys: list[str]) -> list[str | None]:
    """What may split the rows into lines: a parameter of names suits best. None makes one line."""
    given = {"variant", *(parameters(table) or table.select_dtypes(exclude="number"))}

    def rank(name: str) -> tuple[bool, bool, bool]:
        return name != "variant", table[name].nunique() < 2, types.is_numeric_dtype(table[name])

    few = [name for name in unused_keys if table[name].nunique() <= MOST_LINES]
    likely = sorted((name for name in few if name in given), key=rank)
    unlikely = [name for name in few if name not in given]
    return [*likely, None, *unlikely]


def _given(table: pd.DataFrame) -> set[str]:
    return {"size", "variant", *parameters(table)}


def _plottable(table: pd.DataFrame) -> list[str]:
    if table.empty:
        return []
    estimates = [name for name in table.columns if is_estimate(table, name)]
    ends = [f"{name}_{end}" for name in estimates for end in ("low", "high")]
    return [name for name in table.columns if name not in {*CONTEXT, *ends, "repeat", "seed"}]
