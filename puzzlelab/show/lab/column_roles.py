"""Which columns of a table of results suit which part of a figure. The likeliest come first."""

import re

import pandas as pd
from pandas.api import types

from puzzlelab.errors import InputError
from puzzlelab.lab.timing.summary import CONTEXT, is_estimate, parameters

MOST_LINES = 12
NOTHING_TO_PLOT = (
    "this table has nothing to plot: it needs rows, and two columns, one of them numbers"
)
_SIZE_NAME = re.compile(r"n|(.*[ _])?size|param(eter)?([ _].*)?", re.IGNORECASE)
_COUNTER_NAME = re.compile(r"rep(eat)?|run|trial|seed|id|index|column 1", re.IGNORECASE)


def chosen(
    table: pd.DataFrame, y: str | None, x: str | None, by: str | None
) -> tuple[str, str, str | None]:
    """The columns that go up, go across and make the lines, with the likeliest for the defaults."""
    table = with_parameters(table)
    if x is None:
        unused = (name for name in keys(table) if name not in (y, by))
        x = "size" if "size" in table else next(unused, None)
    if y is None:
        y = next((name for name in measures(table) if name not in (x, by)), None)
    if x is None or y is None:
        raise InputError(NOTHING_TO_PLOT)
    if by == "variant" and by not in table:
        by = line_makers(table, [name for name in keys(table) if name not in (x, y)])[0]
    return y, x, by


def with_parameters(table: pd.DataFrame) -> pd.DataFrame:
    """The table, with a guess at its parameters in `attrs` if it does not say which they are.

    They are its sizes (by their names, or else the first column of numbers), names that recur, and
    other numbers that form a grid with the sizes.
    """
    if parameters(table):
        return table
    columns = [name for name in _hashable(table) if not _COUNTER_NAME.fullmatch(name)]
    numbers = [name for name in columns if types.is_any_real_numeric_dtype(table[name])]
    sizes = [name for name in numbers if _SIZE_NAME.fullmatch(name)]
    if not sizes and len(numbers) > 1:
        sizes = [min(numbers, key=lambda name: not types.is_integer_dtype(table[name]))]

    def is_varied(name: str) -> bool:
        kinds = table[name].nunique()
        if table[name].hasnans or not 1 < kinds <= len(table) / 2:
            return False
        if not types.is_numeric_dtype(table[name]):
            return True
        return bool(sizes) and bool(table.groupby(sizes)[name].nunique().eq(kinds).all())

    table = table.dropna(subset=sizes)  # a gap, where a sweep would have meant None
    table.attrs["parameters"] = dict.fromkeys([*sizes, *filter(is_varied, columns)])
    return table


def measures(table: pd.DataFrame) -> list[str]:
    """The columns that can go up: results, and then parameters."""
    numbers = [name for name in _plottable(table) if types.is_numeric_dtype(table[name])]
    given = _given(table)

    def rank(name: str) -> tuple[bool, bool]:
        return name != "seconds", name in given or bool(_COUNTER_NAME.fullmatch(name))

    return sorted(numbers, key=rank)


def keys(table: pd.DataFrame) -> list[str]:
    """The columns that can go across: a parameter that is an amount suits best."""
    given = _given(table)

    def suitability(name: str) -> tuple[bool, bool, bool, int]:
        spread = table[name].nunique() if name in given else 0
        is_amount = name == "size" or (types.is_any_real_numeric_dtype(table[name]) and spread > 1)
        return name in given, is_amount, name == "variant", spread

    return sorted(_hashable(table), key=suitability, reverse=True)


def line_makers(table: pd.DataFrame, unused_keys: list[str]) -> list[str | None]:
    """What may split the rows into lines: a parameter of names suits best. None makes one line."""
    given = {"variant", *parameters(table)}

    def rank(name: str) -> tuple[bool, bool, bool]:
        return name != "variant", table[name].nunique() < 2, types.is_numeric_dtype(table[name])

    few = [name for name in unused_keys if table[name].nunique() <= MOST_LINES]
    likely = sorted((name for name in few if name in given), key=rank)
    unlikely = [name for name in few if name not in given]
    return [*likely, None, *unlikely]


def _given(table: pd.DataFrame) -> set[str]:
    return {"size", "variant", *parameters(table)}


def _hashable(table: pd.DataFrame) -> list[str]:
    return [name for name in _plottable(table) if table[name].map(types.is_hashable).all()]


def _plottable(table: pd.DataFrame) -> list[str]:
    if table.empty:
        return []
    estimates = [name for name in table.columns if is_estimate(table, name)]
    ends = [f"{name}_{end}" for name in estimates for end in ("low", "high")]
    hidden = {*CONTEXT, *ends, "repeat", "seed"}
    return [name for name in table.columns if isinstance(name, str) and name not in hidden]
