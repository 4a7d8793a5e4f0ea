"""Which columns of a table of results suit which part of a figure. The likeliest come first."""

import re

import pandas as pd
from pandas.api import types

from puzzlelab.errors import InputError
from puzzlelab.lab.timing.summary import CONTEXT, is_estimate, parameters

MOST_LINES = 12
NOTHING_TO_PLOT = "this table has nothing to plot: it needs two columns, one of numbers that vary"
SIZE_NAME = re.compile(r"n|(.*[ _.])?size|param(eter)?s?([ _.:].*)?", re.IGNORECASE)
_COUNTER_NAME = re.compile(r"rep(eat)?|run|trial|seed|id|(.*_)?index|column 1", re.IGNORECASE)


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

    They are its sizes, names that recur, and other numbers that form a grid with the sizes. If no
    column is called a size, one that names each row stands in, or else the first of numbers.
    """
    if parameters(table):
        return table
    columns = [name for name in _hashable(table) if not _COUNTER_NAME.fullmatch(name)]
    columns = [name for name in columns if table[name].nunique() > 1 and name != _cost(table)]
    numbers = [name for name in columns if types.is_any_real_numeric_dtype(table[name])]
    labels = [name for name in columns[:1] if name not in numbers and table[name].is_unique]
    firsts = sorted(numbers, key=lambda name: not types.is_integer_dtype(table[name]))
    can_spare = len(numbers) > 1 or _cost(table) in table
    sizes = [*filter(SIZE_NAME.fullmatch, numbers)] or labels or firsts[:can_spare]

    def is_varied(name: str) -> bool:
        kinds = table[name].nunique()
        if 2 * kinds > table[name].count():
            return False
        if name not in numbers:
            return 2 * table[name].count() > len(table)
        return bool(table.groupby(sizes or name)[name].nunique().eq(kinds).all())

    table = table.copy()
    table.attrs |= {
        "parameters": dict.fromkeys([*sizes, *filter(is_varied, columns)]),
        "guessed": True,
    }
    return table


def measures(table: pd.DataFrame) -> list[str]:
    """The columns that can go up: results, and then parameters. No guess falls on a constant."""
    given = _given(table)
    ranks = {}
    for name in [name for name in _plottable(table) if types.is_numeric_dtype(table[name])]:
        is_constant = table[name].nunique() < min(len(table), 2) and name != _cost(table)
        is_input = name in given or bool(_COUNTER_NAME.fullmatch(name))
        if not (is_constant and "guessed" in table.attrs):
            ranks[name] = name != _cost(table), is_input, is_constant
    return sorted(ranks, key=ranks.__getitem__)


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


def _cost(table: pd.DataFrame) -> str:
    return table.attrs.get("cost") or "seconds"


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
