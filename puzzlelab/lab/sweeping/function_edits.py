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

from puzzlelab.lab.inspection import fingerprint, user_code
from puzzlelab.lab.saving import csv_cells

# For each name, the digests that it may have. None is for a log, a counter or a memo: any will do.
Record = dict[str, list[str] | None]
_EMPTY: tuple[object, ...] = (None, 0, [], {}, set())  # what such a value starts as
# Release 0.1 digested a player's repr, which then had nine weights.
_UNUSED_TENTH_WEIGHT = re.compile(r"(Heuristic\(weights=\((?:[^,()]+, ){8}[^,()]+), 0\.0\)\)")
_NEW_IN_WORD_LISTS = re.compile(r"; with \.frequencies|; read as [\w-]+")  # in their repr


class Version:
    """A function, and all that it uses, as they are when a sweep starts."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._start = fingerprint.uses(function)
        self._start["Python's version"] = "{}.{}".format(*sys.version_info)  # bytecode changes
        self.record: Record = {name: [digest] for name, digest in self._start.items()}

    def resume(self, saved: Mapping[Any, Any]) -> list[str]:
        """Take over the record in a file's `attrs`, and name what has changed since."""
        earlier = saved.get("uses")
        if not isinstance(earlier, dict):
            unchanged = _is_only_ours(self._function) or saved.get("code") == _code(self._function)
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
            known = self.record.get(name)
            if known and digest != self._start[name]:
                self.record[name] = None if known[0] in empty else [known[0], digest]
        return self.record != before


def _is_only_ours(function: Callable[..., Any]) -> bool:
    """Whether this is a call of ours with nothing bound, which leaves the user nothing to edit."""
    owner = getattr(function, "__self__", None)
    is_bound = owner is not None and not inspect.isclass(owner)
    is_ours = inspect.isroutine(function) and str(function.__module__).startswith("puzzlelab.")
    return is_ours and not is_bound


def _code(function: Callable[..., Any]) -> str:
    """All that release 0.1 recorded of a function, as `code`: its source and its simple values."""
    bound: list[Any] = []
    inner: Any = function
    while isinstance(inner, partial):
        bound += [inner.args, sorted(inner.keywords.items())]
        inner = inner.func
    inner = inspect.unwrap(inner)
    if not inspect.isfunction(inner):  # a method, or an object that can be called
        bound.append(getattr(inner, "__self__", inner))
    inner = getattr(inner, "__func__", inner) if inspect.isroutine(inner) else type(inner).__call__
    if inspect.isfunction(inner):
        settings = [
            *(inner.__defaults__ or ()),
            *(inner.__kwdefaults__ or {}).values(),
            *user_code.captured(inner).values(),
        ]
        bound.append(_source(inner))
        bound += (value for value in settings if isinstance(value, int | float | str | tuple))
    return hashlib.sha256(_steady(bound).encode()).hexdigest()[:16]


def _source(function: Any) -> object:
    """The source less comments and layout. A lambda shares its line, so it gives its bytecode."""
    with suppress(OSError, SyntaxError):
        if function.__name__ != "<lambda>":
            return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(function))))
    return function.__code__


def _steady(value: Any) -> str:
    """A text for `value` that is the same in every process."""
    if isinstance(value, CodeType):
        return _steady([value.co_code, value.co_names, value.co_consts])
    if isinstance(value, list | tuple):
        return str([_steady(item) for item in value])
    if isinstance(value, set | frozenset):
        return str(sorted(map(_steady, value)))
    text = re.sub(r" at 0x\w+", "", ascii(csv_cells.plain(value)))
    return _UNUSED_TENTH_WEIGHT.sub(r"\1))", _NEW_IN_WORD_LISTS.sub("", text))
