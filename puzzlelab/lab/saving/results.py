"""Saved results: one plain CSV table, which describes itself in its last column.

That column is headed `puzzlelab`. Its first cell is JSON: the format's version, the columns' types and
the table's `attrs`. Its other cells are a full stop, which shows that the row was written to its end.
A description too long for one cell is in pieces, in columns after that one: that is format 2.
"""

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io import files, text
from puzzlelab.lab.saving import csv_cells, machine
from puzzlelab.lab.units import bytes_text, count_text

FORMAT = 2
ABOUT, ROW_END = "puzzlelab", "."
LOADING_FACTOR, BYTES_A_CELL = (
    7,
    150,
)  # loading takes this many times the file's size, and this much for each cell
SHIPPED = {"bench": files.shipped("data") / "benchmarks" / "bench.csv"}

Rows = list[tuple[int, list[str]]]  # each with the number of its line


class Saved(NamedTuple):
    """What a file holds. `title` and `added` are the lines and the columns that someone put in."""

    table: pd.DataFrame
    is_sweep: bool
    title: str
    added: list[str]


def save_results(
    table: pd.DataFrame,
    path: files.PathLike,
    *,
    parameters: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> None:
    """Write a table as CSV, with its types, its `attrs`, the `parameters`, and the processor and versions.

    It replaces earlier results. A sweep's file, a read-only one, one to which someone has added
    a column or a title, and any other file, it replaces only with `overwrite`.
    """
    checks.instance("the table", table, pd.DataFrame)
    attrs: dict[Any, Any] = {"seed": None, "parameters": {}, **machine.describe(), **table.attrs}
    if parameters is not None:
        attrs["parameters"] = dict(checks.instance("parameters", parameters, Mapping))  # type: ignore[type-abstract]
    if isinstance(attrs.get("failed"), list):
        attrs["failed"] = [_without_places(failure) for failure in attrs["failed"]]
    content = _table_text(table, attrs)
    target = files.as_path(path)
    if os.path.lexists(_lock_path(target)):
        with locked(target):
            pass
    require_replaceable(target, overwrite=overwrite)
    files.write_text(path, content)


def _without_places(failure: Any) -> Any:
    """A message with a slash may name a folder or a host, so only the kind of error is kept."""
    if isinstance(failure, dict) and re.search(r"[/\\]", error := str(failure.get("error"))):
        return failure | {"error": re.split(r"\W", error)[0]}
    return failure


def require_replaceable(path: Path, *, overwrite: bool = False) -> None:
    """Refuse a file that holds anything but results as `save_results` wrote them."""

    def is_own(file: Path) -> bool:
        saved = read(file)
        return not (saved.is_sweep or saved.title or saved.added)

    files.require_replaceable(path, "a table as save_results left it", is_own, overwrite=overwrite)


def load_results(path: files.PathLike = "bench", *, encoding: str | None = None) -> pd.DataFrame:
    """A table from `save_results`, `sweep` or `puzzlelab bench`, also after a spreadsheet re-saved it.

    `attrs` has its seed, parameters, processor, versions and date. "bench" is the shipped run.
    The file's `encoding` is detected unless you name it.
    """
    return read(files.locate(path, SHIPPED), encoding).table


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Be the only writer of `path`. The system frees the lock when its process dies."""
    try:
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: its folder does not exist")
        held = filelock.FileLock(_lock_path(path)).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(
            f"another sweep is writing {path}: wait for it to end, or choose another file"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    with held:
        yield


def _lock_path(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    return real.parent / f".{real.name}.lock"


def table_text(
    types: Mapping[Any, str], rows: Iterable[Iterable[Any]], title: str = "", /, **about: Any
) -> str:
    """A whole file. The byte order mark tells Excel that it is UTF-8."""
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


def _description_cells(about: dict[str, Any]) -> dict[str, str]:
    """The description under its heading, and in format 2 its pieces under theirs."""
    try:
        whole = json.dumps(csv_cells.plain({"format": 1, **about}), default=str).replace(
            ";", r"\u003b"
        )
    except TypeError as error:
        raise InputError(f"the table's attrs cannot be saved: {error}") from None
    if len(whole) <= csv_cells.MAX_CHARACTERS:
        return {ABOUT: whole}
    step = csv_cells.MAX_CHARACTERS // 2 - 1  # quoting may double a piece
    starts = enumerate(range(0, len(whole), step), 1)
    pieces = {f"{ABOUT} {number}": json.dumps(whole[at : at + step]) for number, at in starts}
    return {ABOUT: json.dumps({"format": 2, "pieces": len(pieces)}), **pieces}


def require_loadable(size: int) -> None:
    """Refuse to write a file of more bytes than `read` accepts."""
    if size > text.MAX_BYTES:
        raise InputError(
            f"the results would be over a file's limit of {bytes_text(text.MAX_BYTES)}"
        )


def row_text(types: Mapping[Any, str], row: Iterable[Any], end: Iterable[str] = (ROW_END,)) -> str:
    """One line of a file, from `plain` values."""
    written = []
    for (name, dtype), value in zip(types.items(), row, strict=True):
        try:
            written.append(csv_cells.write(value, dtype))
        except InputError as error:
            raise InputError(f"column {checks.brief(name)}: {error}") from None
    return _line([*written, *end])


def _line(fields: list[str]) -> str:
    quoted = (
        '"' + field.replace('"', '""') + '"' if re.search('[",;]', field) else field
        for field in fields
    )
    return ",".join(quoted) + "\n"


def _table_text(table: pd.DataFrame, attrs: dict[str, Any]) -> str:
    levels: dict[Any, Any] = {}
    if table.index.names != [None] or not table.index.equals(pd.RangeIndex(len(table))):
        for place, name in enumerate(table.index.names):
            levels[f"index {place}" if name is None or name in table else name] = name
        table = table.reset_index(names=list(levels), allow_duplicates=True)
    names = [csv_cells.plain(name) for name in table.columns]
    if len(set(names)) < len(names) or not all(isinstance(name, str | int) for name in names):
        raise InputError(
            f"the columns need different names, each a text or a whole number, not {checks.brief(names)}"
        )
    types, columns, categories = {}, [], []
    for name, (_, column) in zip(names, table.items(), strict=True):
        columns.append([csv_cells.plain(value) for value in column.tolist()])
        dtype: Any = column.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            categories.append([name, dtype.categories.tolist(), dtype.ordered])
            dtype = dtype.categories.dtype
        all_text = str(dtype) == "object" and {type(value) for value in columns[-1]} - {
            type(None)
        } == {str}
        types[name] = "str" if all_text else str(dtype)
        if not csv_cells.kind_of(types[name]) or (
            categories and categories[-1][0] == name and types[name] == "object"
        ):
            raise InputError(
                f"column {checks.brief(name)} has the type {column.dtype}: turn it into numbers or text"
            )
    rows = zip(*columns, strict=True) if columns else [()] * len(table)
    return table_text(
        types, rows, rows=len(table), index=list(levels.items()), categories=categories, attrs=attrs
    )


def read(path: Path, encoding: str | None = None) -> Saved:
    """What a file holds. A sweep's last line is dropped if a crash tore it."""
    try:
        if path.exists() and not (path.is_file() and path.stat().st_size <= text.MAX_BYTES):
            raise InputError(f"{path} must be a file of at most {bytes_text(text.MAX_BYTES)}")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    try:
        return parse(content, str(path), encoding)
    except InputError:
        whole_lines, _, tail = content.rpartition(b"\n")
        if tail and not tail.endswith((b",.", b";.")):
            with suppress(InputError):
                if (found := parse(whole_lines, str(path), encoding)).is_sweep:
                    return found
        raise


def parse(content: bytes, name: str, encoding: str | None = None) -> Saved:
    """What a file's bytes hold."""
    cell_count = max(map(content.count, b",;\t|")) + content.count(b"\n")
    checks.require_memory(
        f"loading {name}", LOADING_FACTOR * len(content) + BYTES_A_CELL * cell_count
    )
    title, places, rows, separator = _split(text.decode(content, name, encoding=encoding), name)
    about = _description(places, rows, name)
    rows = [] if about.get("rows") == 0 else rows
    if about.get("rows") not in (None, len(rows)):
        has = count_text(len(rows), "row")
        raise InputError(f"{name} is damaged: it has {has}, and was saved with {about['rows']}")
    try:
        with np.errstate(over="raise"):
            types = dict(about["columns"])
            own = set(map(str, types))
            places = dict(zip(_spelled_as(list(places), own), places.values(), strict=True))
            added = [label for label in places if label not in own]
            types |= dict.fromkeys(added, "str")
            table = _frame(places, rows, types, about, separator, name)
            return Saved(table, about.get("rows") is None, title, added)
    except InputError:
        raise
    except (
        LookupError,
        TypeError,
        ValueError,
        ArithmeticError,
        AttributeError,
        OSError,
    ) as error:  # OS: a time zone
        raise InputError(
            f"{name} is damaged: its cells do not fit its description ({error!r})"
        ) from None


def _split(content: str, name: str) -> tuple[str, dict[str, int], Rows, str]:
    """The text above the header, each column's place, the rows that aren't blank, and the separator."""
    heading = rf'^.*([,;\t|]) *"?{ABOUT}"? *(?=\1|$)|^ *"?{ABOUT}"? *([,;\t|]|$)'
    found = re.search(heading, content, re.M) or re.search(heading, content, re.M | re.I)
    if found is None:
        raise InputError(f"{name} is not a results file: it has no column headed {ABOUT!r}")
    start, separator = found.start(), found[1] or found[2] or ","
    above = content.count("\n", 0, start)
    reader = csv.reader(
        io.StringIO(content[start:]), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        (_, header), *rows = [
            (above + reader.line_num, [cell.strip() for cell in row]) for row in reader
        ]
    except csv.Error as error:
        raise InputError(f"{name}, line {above + reader.line_num}: damaged CSV ({error})") from None
    header = _spelled_as(header, [ABOUT])
    named = [cell for cell in header if cell]
    if ABOUT not in header or len(set(named)) < len(named):
        raise InputError(
            f"{name}, line {above + 1}: the header is damaged, or names a column twice"
        )
    rows = [(line, row) for line, row in rows if any(row)]
    end = header.index(ABOUT)
    for line, row in rows:
        if len(row) <= end or any(row[len(header) :]):
            has = count_text(len(row), "cell")
            raise InputError(
                f"{name}, line {line}: damaged, with {has} under a header of {len(header)}"
            )
        row += [""] * (len(header) - len(row))
    places = {
        csv_cells.read_text(cell) or f"column {place + 1}": place
        for place, cell in enumerate(header)
        if cell or any(row[place] for _, row in rows)
    }
    title = re.findall(r"^(?!\W*sep=).*\w.*\n", content[:start], re.MULTILINE)
    return "".join(title), places, rows, separator


def _spelled_as(headings: list[str], names: Iterable[str]) -> list[str]:
    """The headings, with the case put back in any of these names that someone has recased."""
    wanted = set(names)
    missing = {name.casefold(): name for name in wanted.difference(headings)}
    return [cell if cell in wanted else missing.pop(cell.casefold(), cell) for cell in headings]


def _description(places: dict[str, int], rows: Rows, name: str) -> dict[str, Any]:
    """The description, whose columns are taken out of `places`."""
    end = places.pop(ABOUT)
    try:
        line, first = next(row for row in rows if row[1][end].startswith("{"))  # sorting moves it
        about: dict[str, Any] = json.loads(first[end])
        version = checks.integer("format", about["format"], 1)
        if version == 2:
            pieces = (first[places.pop(f"{ABOUT} {n + 1}")] for n in range(about["pieces"]))
            about = dict(json.loads("".join(map(json.loads, pieces))))
    except (ValueError, KeyError, TypeError, RecursionError, StopIteration):
        raise InputError(
            f"{name} is damaged: the description in its {ABOUT!r} column is lost or cut short"
        ) from None
    if version > FORMAT:
        raise InputError(
            f"{name} is in format {version}, and this release reads up to {FORMAT}: upgrade puzzlelab"
        )
    for other, row in rows:
        if other != line and row[end] != ROW_END:
            raise InputError(
                f"{name}, line {other}: damaged or added by hand, as its {ABOUT!r} cell is not '.'"
            )
    return about


def _frame(
    places: dict[str, int],
    rows: Rows,
    types: dict[Any, str],
    about: dict[str, Any],
    separator: str,
    name: str,
) -> pd.DataFrame:
    for label, dtype in types.items():
        if str(label) not in places or not csv_cells.kind_of(dtype):
            raise InputError(
                f"{name} is damaged: the column {checks.brief(label)} is missing, or its type is unknown"
            )
    decimals = [
        places[str(label)] for label, dtype in types.items() if csv_cells.kind_of(dtype) == "float"
    ]
    _require_one_decimal_mark(
        [(line, row[place]) for line, row in rows for place in decimals], separator, name
    )
    columns = {}
    for label, dtype in types.items():
        values = []
        for line, row in rows:
            try:
                values.append(csv_cells.read(cell := row[places[str(label)]], dtype))
            except ValueError as wanted:
                raise InputError(
                    f"{name}, line {line}: {label} should be {wanted}, not {checks.brief(cell)}"
                ) from None
        columns[label] = series(values, dtype)
    table = pd.DataFrame(columns, index=pd.RangeIndex(len(rows)))
    for label, categories, ordered in about.get("categories", []):
        known = dict.fromkeys([*series(categories, types[label]), *table[label].dropna()])
        table[label] = pd.Categorical(table[label], list(known), ordered)
    if levels := dict(about.get("index", [])):
        table = table.set_index(list(levels)).rename_axis(index=list(levels.values()))
    table.attrs = about["attrs"]
    return table


def _require_one_decimal_mark(numbers: list[tuple[int, str]], separator: str, name: str) -> None:
    """Refuse 1,234 or 1.234 where the other numbers, or the separator, suggest that it means thousands."""
    marked = [(line, cell, mark) for line, cell in numbers for mark in ".," if mark in cell]
    sure = (
        mark for _, cell, mark in marked if not re.fullmatch(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}", cell)
    )
    decimal = next(sure, {",": ".", ";": ","}.get(separator, "."))
    for line, cell, mark in marked:
        if mark != decimal:
            raise InputError(
                f"{name}, line {line}: {checks.brief(cell)} is ambiguous, as the decimal mark seems to be "
                f"{decimal!r}: save numbers without separators between thousands"
            )


def series(values: list[Any], dtype: str) -> "pd.Series[Any]":
    """A column of `plain` values. Whole numbers and truths with gaps get pandas' nullable types."""
    if dtype == "str":  # pandas 2 would turn None into "None"
        return pd.Series(values, dtype=pd.Series(["text"]).dtype)
    if None in values and csv_cells.kind_of(dtype) in ("int", "bool"):
        dtype = str(pd.array(np.zeros(1, dtype.lower().removesuffix("ean"))).dtype)
    return pd.Series(values, dtype=dtype)
