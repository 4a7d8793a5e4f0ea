"""A sweep's rows, and the results file that grows with them."""

import os
import stat
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab.inspection import fingerprint
from puzzlelab.lab.io import files
from puzzlelab.lab.saving import csv_cells, csv_reader, csv_writer, machine
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.sweeping.record import Record

Row = dict[str, Any]

_TYPES = {type(None): "", bool: "bool", float: "float64", str: "str"}


class SweepFile:
    """The finished rows. With a `path`, it starts from that file and keeps it current.

    The caller holds the file's lock. On Windows, a spreadsheet that has the file open bars writing:
    the rows then wait here, and the file catches up once it is free.
    """

    def __init__(
        self,
        path: Path | None,
        function: Callable[..., Any],
        parameters: dict[str, Any],
        seed: int | None,
        accept_edits: bool,
        encoding: str | None,
    ) -> None:
        self.rows: list[Row] = []
        self._path = path
        self._appending = False
        self._is_barred = False
        self._title = ""
        self._is_accepted = False
        self._record = Record(function, path) if path else None
        about = {"function": fingerprint.name_of(function), "parameters": parameters}
        host = machine.describe()
        if path and self._record and path.exists() and not _is_empty_file(path):
            saved = csv_reader.read(path, encoding)
            attrs = saved.table.attrs
            _require_same_sweep(path, saved, about, seed)
            change = self._record.resume(attrs.get("uses"))
            if change and not accept_edits:
                advice = "pass accept_edits=True if the finished points still hold"
                raise InputError(f"{path} {change}: choose another file, or {advice}")
            self._is_accepted = bool(change and path.stat().st_mode & stat.S_IWUSR)
            seed = attrs["seed"]
            self._title = saved.title
            self.rows = csv_cells.plain(saved.table.to_dict("records"))
            first = {name: attrs.get(name) for name in host}
            is_same_machine = first | {"date": host["date"]} == host
            host = first if is_same_machine else first | {"resumed_on": host}
        self.seed = resolve_seed(seed)
        self.attrs = {"seed": self.seed, **about, **host}
        self._types = _types(self.rows, {})

    def require_writable(self) -> None:
        """Refuse a read-only file, before any work is done for it."""
        try:
            if self._path:
                files.require_replaceable(self._path, "a sweep", bool, overwrite=False)
        except InputError:
            raise InputError(f"{self._path} is read-only: sweep on in a copy of it") from None

    def close(self) -> None:
        """Record what the function changed as it ran, so that it isn't later taken for an edit."""
        if not (self._path and self._record):
            return
        has_changed = (self._appending or self._is_barred) and self._record.finish()
        if has_changed or self._is_barred or self._is_accepted:
            with self._unless_barred():
                self._rewrite(self._path)
        if self._is_barred:
            copy = self._path.with_stem(f"{self._path.stem}-{time.strftime('%Y%m%d-%H%M%S')}")
            self._rewrite(copy)
            fault = f"{self._path} is open in another program, and lacks the newest rows"
            warnings.warn(f"{fault}: the whole sweep is in {copy.name}, beside it", stacklevel=4)

    @contextmanager
    def _unless_barred(self) -> Iterator[None]:
        try:
            yield
            self._is_barred = False
        except InputError as error:
            if not isinstance(error.__cause__, PermissionError):
                raise
            self._is_barred = True

    def _rewrite(self, path: Path) -> None:
        assert self._record
        types = self._stored_types()
        rows = (map(each.get, types) for each in self.rows)
        attrs = self.attrs | {"uses": self._record.digests}
        files.write_text(path, csv_writer.table_text(types, rows, self._title, attrs=attrs))

    def _stored_types(self) -> dict[str, str]:
        return {name: dtype or "float64" for name, dtype in self._types.items()}

    def add(self, row: Row, read: Mapping[Path, str]) -> None:
        """Keep a row. A call's first rewrites the file, as do wider columns and new files."""
        self.rows.append(row)
        before = self._types
        self._types = _types([row], before)
        if not (self._path and self._record):
            return
        can_append = not self._record.add_files(read) and self._appending and before == self._types
        self._appending = False  # until the row is safely written
        with self._unless_barred():
            if can_append:
                types = self._stored_types()
                _append(self._path, csv_writer.row_text(types, map(row.get, types)).encode())
            else:
                if self._is_barred and self._path.exists():
                    _append(self._path, b"")  # fails sooner than making the whole text would
                self._rewrite(self._path)
            self._appending = True


def _append(path: Path, line: bytes) -> None:
    with files.explained("write", path), path.open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        csv_writer.require_loadable(size + len(line))
        file.write(line)


def frame(rows: list[Row], first_columns: Iterable[str]) -> pd.DataFrame:
    """Rows as a table, with the types that a file of them loads with."""
    types = _types(rows, dict.fromkeys(first_columns, ""))
    columns = {
        name: csv_cells.series([row.get(name) for row in rows], dtype or "float64")
        for name, dtype in types.items()
    }
    return pd.DataFrame(columns)


def require_storable(row: Row) -> None:
    """Refuse a row that no file could hold."""
    csv_writer.row_text(_types([row], {}), row.values())


def _types(rows: list[Row], known: Mapping[str, str]) -> dict[str, str]:
    """The `known` column types, widened to hold the rows. A column with no value yet has ""."""
    types = dict(known)
    for row in rows:
        for name, value in row.items():
            types[name] = _wider(types.get(name, ""), _type_of(value))
    return types


def _type_of(value: object) -> str:
    if type(value) is int and value.bit_length() < 64:
        return "int64"
    return _TYPES.get(type(value), "object")


def _wider(one: str, other: str) -> str:
    if one == other or not (one and other):
        return one or other
    return "float64" if {one, other} == {"int64", "float64"} else "object"


def _is_empty_file(path: Path) -> bool:
    return path.is_file() and not path.stat().st_size


def _require_same_sweep(
    path: Path, saved: csv_reader.Saved, about: dict[str, Any], seed: int | None
) -> None:
    attrs = saved.table.attrs
    if not saved.is_sweep:
        fault = "holds results that are not a sweep's:"
    elif not (isinstance(attrs.get("parameters"), dict) and type(attrs.get("seed")) is int):
        fault = "is damaged, and has lost the sweep's seed or parameters:"
    elif attrs.get("function") != about["function"]:
        fault = f"is a sweep of {attrs.get('function')}, not {about['function']}:"
    elif seed not in (None, attrs["seed"]):
        fault = f"has the seed {attrs['seed']}, not {seed}: leave seed out, or"
    elif set(attrs["parameters"]) != set(about["parameters"]):
        fault = f"has the parameters {', '.join(attrs['parameters'])}:"
    else:
        return
    raise InputError(f"{path} {fault} choose another file")
