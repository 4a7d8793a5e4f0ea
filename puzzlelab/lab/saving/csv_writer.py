"""The text of a results file: one plain CSV table, which describes itself in its last column.

That column is headed `puzzlelab`. Its first cell is JSON: the format's version, the columns' types
and the table's `attrs`. Its other cells are a full stop, which shows that the row is whole. A
description too long for one cell is in pieces, in columns after that one: that is format 2.
"""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io import text
from puzzlelab.lab.saving import csv_cells
from puzzlelab.lab.units import bytes_text

ABOUT = "puzzlelab"
ROW_END = "."


def frame_text(table: pd.DataFrame, attrs: dict[str, Any]) -> str:
    """A whole file, from which the table comes back with its index and its types."""
    levels = {}  # for each column that the index becomes, the name of its level
    if table.index.names != [None] or not table.index.equals(pd.RangeIndex(len(table))):
        for place, level in enumerate(table.index.names):
            levels[f"index {place}" if level is None or level in table else level] = level
        table = table.reset_index(names=list(levels), allow_duplicates=True)
    names = csv_cells.plain(list(table.columns))
    if len(set(names)) < len(names) or not all(isinstance(name, str | int) for name in names):
        wanted = "different names, each a text or a whole number"
        raise InputError(f"the columns need {wanted}, not {checks.brief(names)}")
    columns = {name: column for name, (_, column) in zip(names, table.items(), strict=True)}
    values = [csv_cells.plain(column.tolist()) for column in columns.values()]
    categories = [
        [name, column.cat.categories.tolist(), column.cat.ordered]
        for name, column in columns.items()
        if isinstance(column.dtype, pd.CategoricalDtype)
    ]
    return table_text(
        {name: _stored_type(name, column) for name, column in columns.items()},
        zip(*values, strict=True) if values else [()] * len(table),
        rows=len(table),
        index=list(levels.items()),
        categories=categories,
        attrs=attrs,
    )


def _stored_type(name: object, column: "pd.Series[Any]") -> str:
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    dtype = str(column.cat.categories.dtype if is_categorical else column.dtype)
    if dtype == "object":
        kinds = {type(csv_cells.plain(value)) for value in column}
        if kinds - {type(None)} == {str}:
            return "str"
    if not csv_cells.kind_of(dtype) or (is_categorical and dtype == "object"):
        fault = f"column {checks.brief(name)} has the type {column.dtype}"
        raise InputError(f"{fault}: turn it into numbers or text")
    return dtype


def table_text(
    types: Mapping[Any, str], rows: Iterable[Iterable[Any]], title: str = "", /, **about: Any
) -> str:
    """A whole file, from `plain` values. The byte order mark tells Excel that it is UTF-8."""
    described = _description_cells({"columns": list(types.items()), **about})
    names = [*map(str, types), *described]
    if len(set(names)) < len(names):
        raise InputError(f"the columns need different names, and none may be called {ABOUT!r}")
    first, *rest = list(rows) or [[None] * len(types)]
    header = _line([csv_cells.write_text(name) for name in names])
    lines = ["\ufeff", title, header, row_text(types, first, described.values())]
    lines += (row_text(types, row) for row in rest)
    require_loadable(sum(len(line.encode()) for line in lines))
    return "".join(lines)


def row_text(types: Mapping[Any, str], row: Iterable[Any], end: Iterable[str] = (ROW_END,)) -> str:
    """One line of a file, from `plain` values."""
    written = []
    for (name, dtype), value in zip(types.items(), row, strict=True):
        try:
            written.append(csv_cells.write(value, dtype))
        except InputError as error:
            raise InputError(f"column {checks.brief(name)}: {error}") from None
    return _line([*written, *end])


def require_loadable(size: int) -> None:
    """Refuse to write a file of more bytes than the reader accepts."""
    if size > text.MAX_BYTES:
        limit = bytes_text(text.MAX_BYTES)
        raise InputError(f"the results would be over a file's limit of {limit}")


def _description_cells(about: dict[str, Any]) -> dict[str, str]:
    """The description under its heading, and in format 2 its pieces under theirs."""
    try:
        whole = json.dumps(csv_cells.plain({"format": 1, **about}), default=str)
    except TypeError as error:
        raise InputError(f"the table's attrs cannot be saved: {error}") from None
    whole = whole.replace(";", r"\u003b")  # some spreadsheets would start a cell there
    if len(whole) <= csv_cells.MAX_CHARACTERS:
        return {ABOUT: whole}
    step = csv_cells.MAX_CHARACTERS // 2 - 1  # quoting may double a piece
    starts = enumerate(range(0, len(whole), step), 1)
    pieces = {f"{ABOUT} {number}": json.dumps(whole[at : at + step]) for number, at in starts}
    return {ABOUT: json.dumps({"format": 2, "pieces": len(pieces)}), **pieces}


def _line(cells: list[str]) -> str:
    return ",".join(map(_quoted, cells)) + "\n"


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if re.search('[",;]', cell) else cell
