"""Opening a file for the explorer: saved results, or a table that another program wrote."""

import re
from typing import Any
from unicodedata import normalize

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io import files, numerals
from puzzlelab.lab.io.delimited import Row
from puzzlelab.lab.io.tables import Table, numeric_places, read_table
from puzzlelab.lab.io.text import COMMENT, json_value, read_text
from puzzlelab.lab.saving.csv_reader import HEADER
from puzzlelab.lab.saving.results import SHIPPED, load_results
from puzzlelab.show.lab.column_roles import SIZE_NAME

_JSON = re.compile(r"\s*(\{|\[\s*[\[\]{])")
_SIZE_IN_NAME = r"^\D.*?/(?:\w+:)?(\d+)(?![\d.])"
_AMOUNT = r"\W{0,2}\d[\d.,]*(?![-/:;\d.,])"  # perhaps with a unit, but no date
_COST_NAME = re.compile(r"(.*[ _.])?(time|seconds|mean|median|score)( ?[\[(].*)?", re.IGNORECASE)


def open_table(source: files.PathLike, encoding: str | None = None) -> pd.DataFrame:
    """Saved results, any tidy CSV, or records in JSON. `attrs["notes"]` is for the user to read."""
    path = files.locate(source, SHIPPED)
    text = read_text(path, encoding=encoding)
    if _JSON.match(COMMENT.sub("", text)):
        return _frame(_records(json_value(text, str(path)), str(path)))
    if re.search(HEADER, text, re.MULTILINE | re.IGNORECASE):
        return load_results(path, encoding=encoding)
    return _frame(read_table(text, str(path), header=True))


def _records(value: Any, name: str) -> Table:
    """The longest list of records, at the top or one level down. Lists within them are left out."""
    members = value.values() if isinstance(value, dict) else [value]
    lists = [each for each in members if type(each) is list and set(map(type, each)) == {dict}]
    if not lists:
        raise InputError(f'{name} has no list of records, such as [{{"n": 1, "time": 0.5}}, ...]')
    flat = pd.json_normalize(max(lists, key=len))
    cells = flat.map(lambda cell: str(cell) if isinstance(cell, str | bool) else "")
    rows = [Row(number, "", row) for number, row in enumerate(cells.to_numpy().tolist(), 1)]
    return Table(name, rows, headings=list(cells.columns))


def _frame(table: Table) -> pd.DataFrame:
    """A column with text among its numbers stays text, and a note says where."""
    names = [name or f"column {place}" for place, name in enumerate(table.headings, 1)]
    numeric = numeric_places(table.rows)
    if not table.rows or (
        numeric and all(numerals.marks(table.headings[at]) for at in numeric if at < len(names))
    ):
        raise InputError(f"{table.name} is not a table: it needs a header of names, above its rows")
    if len(set(names)) < len(names):
        raise InputError(f"{table.name}: the columns need different names: {checks.brief(names)}")
    frame = pd.DataFrame()
    notes = []
    for place, name in enumerate(names):
        cells = pd.Series([normalize("NFC", cell.strip()) or None for cell in table.column(place)])
        numbers = table.numbers(place)
        where = table.stray_text(place, numbers)
        frame[name] = cells if where else pd.to_numeric(pd.Series(numbers))
        if where and cells.nunique() > 1 and cells.dropna().str.match(_AMOUNT).mean() >= 0.5:
            notes.append(f"{name} is text, as {where}")
        if name.lower().endswith("unit") and cells.nunique() > 1:
            notes.append(f"the rows differ in {name}")
    frame = _with_sizes(frame.dropna(axis=1, how="all"))
    costs = (
        name for name in frame.columns if _COST_NAME.fullmatch(name) and frame[name].nunique() > 1
    )
    frame.attrs = {"notes": notes, "cost": next(costs, None)}
    return frame


def _with_sizes(frame: pd.DataFrame) -> pd.DataFrame:
    """Names such as "sort/64" give a size, if no column does. A size in a name becomes "*"."""
    for name in frame.select_dtypes(exclude="number").columns:
        found = frame[name].str.extract(_SIZE_IN_NAME, expand=False)
        if found.count() > len(frame) / 2 and not any(map(SIZE_NAME.fullmatch, frame.columns)):
            frame["size"] = pd.to_numeric(found)
        for size in filter(SIZE_NAME.fullmatch, frame.select_dtypes("number").columns):
            sized = frame[[name, size]].dropna()
            starred = [
                re.sub(rf"(?<![^\W_]){n:.15g}(?!\d)", "*", text, count=1)
                for text, n in sized.to_numpy()
            ]
            if all(sized[name].to_numpy() != starred):
                frame.loc[sized.index, name] = starred
    return frame
