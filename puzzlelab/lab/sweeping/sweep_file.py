"""A sweep's rows, and the results file that grows with them."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab.io import files
from puzzlelab.lab.saving import csv_cells, machine, results
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.sweeping import fingerprint, function_edits

Row = dict[str, Any]


class Journal:
    """The finished rows. With a `path`, whose lock the caller holds, it starts from that file and keeps it current."""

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
        self._path, self._appending, self._title = path, False, ""
        self._version = function_edits.Version(function) if path else None
        about = {"function": fingerprint.name_of(function), "parameters": parameters}
        host = machine.describe()
        if path and self._version and path.exists() and (path.stat().st_size or not path.is_file()):
            saved = results.read(path, encoding)
            if not saved.is_sweep:
                raise InputError(
                    f"{path} holds results that are not a sweep's: choose another file"
                )
            attrs = saved.table.attrs
            _require_same_sweep(path, attrs, about, seed)
            if (changed := self._version.resume(attrs)) and not accept_edits:
                raise InputError(
                    f"{path} was made with another version of {', '.join(changed)}: choose another "
                    "file, or pass accept_edits=True if the finished points still hold"
                )
            seed, self._title = attrs["seed"], saved.title
            self.rows = [csv_cells.plain(row) for row in saved.table.to_dict("records")]
            first = {name: attrs.get(name) for name in host}
            host = first if first | {"date": host["date"]} == host else first | {"resumed_on": host}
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
        files.write_text(self._path, results.table_text(types, rows, self._title, attrs=attrs))

    def _stored_types(self) -> dict[str, str]:
        return {name: dtype or "float64" for name, dtype in self._types.items()}

    def add(self, row: Row) -> None:
        """Keep a row. The first one of a call, or one that needs wider columns, rewrites the file."""
        self.rows.append(row)
        before, self._types = self._types, _types([row], self._types)
        if self._path is None:
            return
        if not self._appending or before != self._types:
            self._rewrite()
            self._appending = True
            return
        self._appending = False  # until the line is safely written
        types = self._stored_types()
        line = results.row_text(types, map(row.get, types)).encode()
        try:
            with self._path.open("r+b") as file:
                results.require_loadable(file.seek(0, os.SEEK_END) + len(line))
                file.write(line)
        except OSError as error:
            raise InputError(f"cannot write {self._path}: {error.strerror or error}") from error
        self._appending = True


def frame(rows: list[Row], first_columns: Iterable[str]) -> pd.DataFrame:
    """Rows as a table, with the types that a file of them loads with."""
    types = _types(rows, dict.fromkeys(first_columns, ""))
    return pd.DataFrame(
        {
            name: results.series([r.get(name) for r in rows], types[name] or "float64")
            for name in types
        }
    )


def require_storable(row: Row) -> None:
    """Refuse a row that no file could hold."""
    results.row_text(_types([row], {}), row.values())


def _types(rows: list[Row], known: Mapping[str, str]) -> dict[str, str]:
    """The `known` column types, widened to hold the rows. A column with no value yet has ""."""
    types = dict(known)
    for row in rows:
        for name, value in row.items():
            own = {type(None): "", bool: "bool", float: "float64", str: "str"}.get(
                type(value), "object"
            )
            own = "int64" if type(value) is int and value.bit_length() < 64 else own
            both = {own, types.get(name, "")} - {""} or {""}
            types[name] = (
                both.pop()
                if len(both) == 1
                else "float64"
                if both == {"int64", "float64"}
                else "object"
            )
    return types


def _require_same_sweep(
    path: Path, saved: Mapping[Any, Any], about: dict[str, Any], seed: int | None
) -> None:
    if not (isinstance(saved.get("parameters"), dict) and type(saved.get("seed")) is int):
        raise InputError(
            f"{path} is damaged: its description has lost the sweep's seed or parameters"
        )
    if saved.get("function") != about["function"]:
        raise InputError(
            f"{path} is a sweep of {saved.get('function')}, not {about['function']}: choose another file"
        )
    if seed not in (None, saved["seed"]):
        raise InputError(
            f"{path} has the seed {saved['seed']}, not {seed}: leave seed out, or choose another file"
        )
    if set(saved["parameters"]) != set(about["parameters"]):
        raise InputError(
            f"{path} has the parameters {', '.join(saved['parameters'])}: choose another file"
        )
