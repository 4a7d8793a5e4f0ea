"""A sweep's rows, and the results file that grows with them."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab.io import files
from puzzlelab.lab.saving import csv_cells, csv_reader, csv_writer, machine
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.sweeping import fingerprint, function_edits

Row = dict[str, Any]

_TYPES = {type(None): "", bool: "bool", float: "float64", str: "str"}


class SweepFile:
    """The finished rows. With a `path`, it starts from that file and keeps it current.

    The caller holds the file's lock.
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
        self._title = ""
        self._version = function_edits.Version(function) if path else None
        about = {"function": fingerprint.name_of(function), "parameters": parameters}
        host = machine.describe()
        if path and self._version and path.exists() and not _is_empty_file(path):
            saved = csv_reader.read(path, encoding)
            attrs = saved.table.attrs
            _require_same_sweep(path, saved, about, seed)
            changed = self._version.resume(attrs)
            if changed and not accept_edits:
                raise InputError(
                    f"{path} was made with another version of {', '.join(changed)}: choose another "
                    "file, or pass accept_edits=True if the finished points still hold"
                )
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
        if self._appending and self._version and self._version.finish():
            self._rewrite()

    def _rewrite(self) -> None:
        assert self._path and self._version
        types = self._stored_types()
        rows = (map(each.get, types) for each in self.rows)
        attrs = self.attrs | {"uses": self._version.record}
        files.write_text(self._path, csv_writer.table_text(types, rows, self._title, attrs=attrs))

    def _stored_types(self) -> dict[str, str]:
        return {name: dtype or "float64" for name, dtype in self._types.items()}

    def add(self, row: Row) -> None:
        """Keep a row. A call's first, or one that needs wider columns, rewrites the file."""
        self.rows.append(row)
        before = self._types
        self._types = _types([row], before)
        if self._path is None:
            return
        if not self._appending or before != self._types:
            self._rewrite()
            self._appending = True
            return
        self._appending = False  # until the line is safely written
        types = self._stored_types()
        line = csv_writer.row_text(types, map(row.get, types)).encode()
        with files.explained("write", self._path), self._path.open("r+b") as file:
            size = file.seek(0, os.SEEK_END)
            csv_writer.require_loadable(size + len(line))
            file.write(line)
        self._appending = True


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
