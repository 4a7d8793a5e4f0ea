"""Reading a results file, as `csv_writer` wrote it or as a spreadsheet saved it again."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io import text
from puzzlelab.lab.io.delimited import DELIMITERS, Row, read_rows
from puzzlelab.lab.saving import csv_cells
from puzzlelab.lab.saving.csv_writer import ABOUT, ROW_END
from puzzlelab.lab.units import count_text

NEWEST_FORMAT = 2
_HEADER = rf'^.*([{DELIMITERS}]) *"?{ABOUT}"? *(?=\1|$)|^ *"?{ABOUT}"? *([{DELIMITERS}]|$)'
_MAYBE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
# What pandas raises for a description that doesn't fit. The OSError is an unknown time zone's.
_MISFITS = (LookupError, TypeError, ValueError, ArithmeticError, AttributeError, OSError)


class Saved(NamedTuple):
    """What a file holds. `title` and `added` are the lines and the columns that someone put in."""

    table: pd.DataFrame
    is_sweep: bool
    title: str
    added: list[str]


def read(path: Path, encoding: str | None = None) -> Saved:
    """What a file holds. A sweep's last line is dropped if a crash tore it."""
    content = text.read_bytes(path)
    try:
        return parse(content, str(path), encoding)
    except InputError:
        whole_lines, _, tail = content.rpartition(b"\n")
        if tail and not tail.endswith((b",.", b";.")):
            with suppress(InputError):
                saved = parse(whole_lines, str(path), encoding)
                if saved.is_sweep:
                    return saved
        raise


def parse(content: bytes, name: str, encoding: str | None = None) -> Saved:
    """What the bytes of the file `name` hold."""
    cells = _Cells(text.decode(content, name, encoding=encoding), name)
    about = cells.take_description()
    try:
        with np.errstate(over="raise"):
            types = dict(about["columns"])
            added = cells.match_headings(map(str, types))
            table = _restored(cells, types | dict.fromkeys(added, "str"), about)
    except InputError:
        raise
    except _MISFITS as error:
        raise cells.damaged(f"its cells do not fit its description ({error!r})") from None
    return Saved(table, about.get("rows") is None, cells.title, added)


class _Cells:
    """A file cut into cells: the `rows` that aren't blank, and the `places` of the headings."""

    def __init__(self, content: str, name: str) -> None:
        self.name = name
        found = re.search(_HEADER, content, re.M) or re.search(_HEADER, content, re.M | re.I)
        if found is None:
            raise InputError(f"{name} is not a results file: it has no column headed {ABOUT!r}")
        above = content[: found.start()]
        self.title = "".join(re.findall(r"^(?!\W*sep=).*\w.*\n", above, re.MULTILINE))
        self.delimiter = found[1] or found[2] or ","
        lines = enumerate(content[found.start() :].split("\n"), above.count("\n") + 1)
        header, *rows = read_rows(lines, self.delimiter, name)
        self.rows = [row for row in rows if any(row.cells)]
        self.places = self._places(header)

    def damaged(self, how: str, row: Row | None = None) -> InputError:
        where = f"{self.name} is" if row is None else f"{self.name}, line {row.line}:"
        return InputError(f"{where} damaged: {how}")

    def _places(self, header: Row) -> dict[str, int]:
        """Each column's place, once the rows have been checked and filled to the header's width."""
        headings = _spelled_as(header.cells, [ABOUT])
        named = [heading for heading in headings if heading]
        if ABOUT not in named or len(set(named)) < len(named):
            raise self.damaged("the header is cut, or names a column twice", header)
        end = headings.index(ABOUT)
        for row in self.rows:
            if len(row.cells) <= end or any(row.cells[len(headings) :]):
                has = count_text(len(row.cells), "cell")
                raise self.damaged(f"{has} under a header of {len(headings)}", row)
            row.cells.extend([""] * (len(headings) - len(row.cells)))
        return {
            csv_cells.read_text(heading) or f"column {place + 1}": place
            for place, heading in enumerate(headings)
            if heading or any(row.cells[place] for row in self.rows)
        }

    def take_description(self) -> dict[str, Any]:
        """The description, whose columns leave `places`. The rows are checked against it."""
        end = self.places.pop(ABOUT)
        try:
            first = next(row for row in self.rows if row.cells[end].startswith("{"))  # once sorted
            about: dict[str, Any] = json.loads(first.cells[end])
            version = checks.integer("format", about["format"], 1)
            if version == 2:
                places = (self.places.pop(f"{ABOUT} {n + 1}") for n in range(about["pieces"]))
                pieces = [json.loads(first.cells[place]) for place in places]
                about = dict(json.loads("".join(pieces)))
        except (ValueError, KeyError, TypeError, RecursionError, StopIteration):
            raise self.damaged(f"the description in its {ABOUT!r} column is lost or cut") from None
        if version > NEWEST_FORMAT:
            newer = f"is in format {version}, and this release reads up to {NEWEST_FORMAT}"
            raise InputError(f"{self.name} {newer}: upgrade puzzlelab")
        for row in self.rows:
            if row is not first and row.cells[end] != ROW_END:
                raise self.damaged(f"its {ABOUT!r} cell is not '.', as if added by hand", row)
        if about.get("rows") == 0:
            self.rows = []  # the only row was there to hold the description
        if about.get("rows") not in (None, len(self.rows)):
            has = count_text(len(self.rows), "row")
            raise self.damaged(f"it has {has}, and was saved with {about['rows']}")
        return about

    def match_headings(self, names: Iterable[str]) -> list[str]:
        """Spell the headings as the description does, and return those that it lacks."""
        own = set(names)
        headings = _spelled_as(list(self.places), own)
        self.places = dict(zip(headings, self.places.values(), strict=True))
        return [heading for heading in headings if heading not in own]

    def column(self, label: object, dtype: str) -> "pd.Series[Any]":
        place = self.places[str(label)]
        values = []
        for line, cells in self.rows:
            try:
                values.append(csv_cells.read(cells[place], dtype))
            except ValueError as wanted:
                fault = f"{label} should be {wanted}, not {checks.brief(cells[place])}"
                raise InputError(f"{self.name}, line {line}: {fault}") from None
        return csv_cells.series(values, dtype)

    def require_one_decimal_mark(self, labels: list[object]) -> None:
        """Refuse 1,234 or 1.234 where the other numbers, or the delimiter, suggest thousands."""
        places = [self.places[str(label)] for label in labels]
        numbers = ((line, cells[place]) for line, cells in self.rows for place in places)
        marked = [(line, cell, mark) for line, cell in numbers for mark in ".," if mark in cell]
        sure = (mark for _, cell, mark in marked if not _MAYBE_THOUSANDS.fullmatch(cell))
        decimal = next(sure, "," if self.delimiter == ";" else ".")
        for line, cell, mark in marked:
            if mark != decimal:
                raise InputError(
                    f"{self.name}, line {line}: {checks.brief(cell)} is ambiguous, as the decimal "
                    f"mark seems to be {decimal!r}: save numbers without thousands separators"
                )


def _spelled_as(headings: list[str], names: Iterable[str]) -> list[str]:
    """The headings, with the case put back in any of these names that someone has recased."""
    wanted = set(names)
    missing = {name.casefold(): name for name in wanted.difference(headings)}
    return [cell if cell in wanted else missing.pop(cell.casefold(), cell) for cell in headings]


def _restored(cells: _Cells, types: dict[Any, str], about: dict[str, Any]) -> pd.DataFrame:
    """The table, with its types, categories, index and `attrs`."""
    for label, dtype in types.items():
        if str(label) not in cells.places or not csv_cells.kind_of(dtype):
            raise cells.damaged(f"the column {checks.brief(label)} is missing, or of no known type")
    floats = [label for label, dtype in types.items() if csv_cells.kind_of(dtype) == "float"]
    cells.require_one_decimal_mark(floats)
    columns = {label: cells.column(label, dtype) for label, dtype in types.items()}
    table = pd.DataFrame(columns, index=pd.RangeIndex(len(cells.rows)))
    for label, categories, ordered in about.get("categories", []):
        known = [*csv_cells.series(categories, types[label]), *table[label].dropna()]
        table[label] = pd.Categorical(table[label], list(dict.fromkeys(known)), ordered)
    if levels := dict(about.get("index", [])):
        table = table.set_index(list(levels)).rename_axis(index=list(levels.values()))
    table.attrs = about["attrs"]
    return table
