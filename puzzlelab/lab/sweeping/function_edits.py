"""Whether a sweep's function is still the one that made the rows in its file."""

import ast
import hashlib
import inspect
import re
import sys
import textwrap
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from types import CodeType
from typing import Any

from puzzlelab.lab.saving import csv_cells
from puzzlelab.lab.sweeping import fingerprint

# For each name, the digests that it may have. None is for a log, a counter or a memo: any will do.
Record = dict[str, list[str] | None]
_EMPTY: tuple[object, ...] = (None, 0, [], {}, set())  # what such a value starts as


class Version:
    """A function, and all that it uses, as they are when a sweep starts."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._start = fingerprint.uses(function)
        self._start["Python's version"] = "{}.{}".format(*sys.version_info)  # bytecode changes
        self.record: Record = {name: [digest] for name, digest in self._start.items()}

    def resume(self, saved: Mapping[Any, Any]) -> list[str]:
        """Take over the record in a file's `attrs`, and name what has changed since."""
        if not isinstance(earlier := saved.get("uses"), dict):
            unchanged = saved.get("code") == first_digest(self._function)
            return [] if unchanged else [fingerprint.name_of(self._function)]
        changed = []
        for name in filter(earlier.__contains__, self._start):
            if earlier[name] is None or self._start[name] in earlier[name]:
                self.record[name] = earlier[name]
            else:
                changed.append(name)
        return changed

    def finish(self) -> bool:
        """Allow for what the function itself changed as it ran. True if that adds to the record."""
        empty = list(map(fingerprint.digest, _EMPTY))
        before = dict(self.record)
        for name, digest in fingerprint.uses(self._function).items():
            if (known := self.record.get(name)) and digest != self._start[name]:
                self.record[name] = None if known[0] in empty else [known[0], digest]
        return self.record != before


def first_digest(function: Callable[..., Any]) -> str:
    """All that release 0.1 recorded of a function, as `code`: its source and its simple values."""
    bound: list[Any] = []
    inner: Any = function
    while isinstance(inner, partial):
        bound += [inner.args, sorted(inner.keywords.items())]
        inner = inner.func
    if not inspect.isfunction(
        inner := inspect.unwrap(inner)
    ):  # a method, or an object that can be called
        bound.append(getattr(inner, "__self__", inner))
    inner = getattr(inner, "__func__", inner) if inspect.isroutine(inner) else type(inner).__call__
    if inspect.isfunction(inner):
        captured = []
        for cell in inner.__closure__ or ():
            with suppress(ValueError):  # not yet assigned
                captured.append(cell.cell_contents)
        settings = [*(inner.__defaults__ or ()), *(inner.__kwdefaults__ or {}).values(), *captured]
        bound += [
            _source(inner),
            *(value for value in settings if isinstance(value, int | float | str | tuple)),
        ]
    return hashlib.sha256(_steady(bound).encode()).hexdigest()[:16]


def _source(function: Any) -> object:
    """The source less comments and layout. A lambda shares its line with other code, so it gives its bytecode."""
    with suppress(OSError, SyntaxError):
        if function.__name__ != "<lambda>":
            return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(function))))
    return function.__code__


def _steady(value: Any) -> str:
    """A text for `value` that is the same in every process."""
    if isinstance(value, CodeType):
        return _steady([value.co_code, value.co_names, value.co_consts])
    if isinstance(value, list | tuple | set | frozenset):
        return str((list if isinstance(value, list | tuple) else sorted)(map(_steady, value)))
    return re.sub(r" at 0x\w+", "", ascii(csv_cells.plain(value)))
