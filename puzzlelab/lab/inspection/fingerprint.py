"""Digests of values, and of all that a function uses, which are the same in every process.

`joblib.hash` does the hashing. Given an object whole, it would know a function only by its name,
and would be swayed by a frozenset's order, a DataFrame's layout and a `cached_property`. So a
value is first taken apart into a flat list of plain pieces.

A library's function or class, ours too, counts by its own name alone: not by its module, its code
or its docstring.
"""

import inspect
import marshal
import random
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from types import CodeType, ModuleType
from typing import Any

import joblib
import numpy as np
import pandas as pd

from puzzlelab.lab.inspection import user_code

DIGITS = 12
SORTING_PIECES = 100  # a set's members are put in order by this many of their pieces
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_ATOMS = {type(None), bool, int, float, complex, str, bytes}


def digest(value: object) -> str:
    """A digest of a value's contents. Functions and classes in it count by their names."""
    return _Walk().digest(value)


def uses(function: Callable[..., Any]) -> dict[str, str]:
    """A digest, by name, of each function and class of the user's own that `function` can reach,
    and of each global, captured variable and default that those read."""
    found = _Walk().named(function)
    return {name: each[0] if len(set(each)) == 1 else digest(each) for name, each in found.items()}


def objects(function: Callable[..., Any]) -> list[Any]:
    """The objects in all that `function` uses, in an order that is the same in every process."""
    walk = _Walk()
    walk.named(function)
    return list(walk.met.values())


def name_of(function: Callable[..., Any]) -> str:
    """What a function is called, or the class of an object that can be called."""
    while isinstance(function, partial):
        function = function.func
    inner = inspect.unwrap(function)
    return str(getattr(inner, "__name__", type(inner).__name__))


class _Walk:
    """Takes values apart. What the user's code in them refers to is left, named, in `waiting`."""

    def __init__(self, *, sorting: bool = False) -> None:
        self.waiting = deque[tuple[str, Any]]()
        self.met: dict[int, object] = {}
        self._sorting = sorting
        self._namesakes = defaultdict[str, list[Any]](list)

    def named(self, function: Callable[..., Any]) -> dict[str, list[str]]:
        """A digest for each time that a name is referred to, as two helpers may share a name."""
        found = defaultdict[str, list[str]](list)
        while isinstance(function, partial):
            self.waiting += [("a bound argument", function.args), *function.keywords.items()]
            function = function.func
        self.waiting.append((name_of(function), function))
        done: dict[int, tuple[object, str]] = {}  # kept, so that no id is used again
        while self.waiting:
            name, value = self.waiting.popleft()
            if id(value) not in done:
                done[id(value)] = value, self.digest(value)
            found[name].append(done[id(value)][1])
        return found

    def digest(self, value: object) -> str:
        return str(joblib.hash(list(self.pieces(value))))[:DIGITS]

    def pieces(self, whole: object) -> Iterator[Any]:
        """With a stack, as a linked list may be far deeper than Python's recursion."""
        stack: list[Any] = [whole]
        seen: dict[int, tuple[int, object]] = {}
        while stack:
            value = stack.pop()
            kind = type(value)
            if kind in _ATOMS:
                yield value
            elif kind in (list, tuple) and _ATOMS.issuperset(map(type, value)):
                yield marshal.dumps(value, 2)  # later versions mark which objects are shared
            elif kind is np.ndarray and not value.dtype.hasobject:
                yield joblib.hash(np.require(value, requirements="C"))
            elif id(value) in seen:
                yield f"as {seen[id(value)][0]}"
            else:
                if kind not in (tuple, frozenset):  # Python shares equal constants as it likes
                    seen[id(value)] = len(seen), value
                self.met[id(value)] = value
                parts = self._parts(value)
                yield f"{kind.__name__} of {len(parts)}"
                stack += reversed(parts)

    def _parts(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple):
            return list(value)
        if type(value) is dict:
            return [list(value), list(value.values())]
        if isinstance(value, set | frozenset):
            return [self._in_order(value)]
        if type(value) is np.ndarray or isinstance(value, np.generic):
            return [str(value.dtype), value.tolist()]
        if isinstance(value, pd.DataFrame):
            return [value.columns, value.index, *(_cells(column) for _, column in value.items())]
        if isinstance(value, pd.Series):
            return [value.name, value.index, _cells(value)]
        if isinstance(value, pd.Index):
            return [list(value.names), _cells(value)]
        if isinstance(value, GENERATORS):  # a sweep seeds it, so its state is no input
            return []
        if isinstance(value, CodeType):
            return user_code.instructions(value)
        if isinstance(value, ModuleType):
            return [value.__name__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        return self._callable_parts(value) if callable(value) else _state(value)

    def _callable_parts(self, value: Any) -> list[Any]:
        if inspect.ismethod(value) or inspect.isbuiltin(value):
            name = value.__name__
            owner = value.__self__
            library = sys.modules.get(type(owner).__module__)
            if getattr(library, name, None) is value and not user_code.is_own(type(owner)):
                return [name]  # such as random.shuffle, whose hidden generator is never the same
            return [getattr(value, "__func__", name), owner]
        if user_code.is_own(value):
            namesakes = self._namesakes[value.__name__]
            if value not in namesakes:
                namesakes.append(value)
                self.waiting += user_code.references(value)
            return [value.__name__, namesakes.index(value)]
        if hasattr(value, "__wrapped__") and not user_code.is_own(type(value)):  # cache, njit
            return [value.__wrapped__]
        if inspect.isfunction(value):
            return [value.__qualname__, user_code.captured(value)]
        return [value.__qualname__] if inspect.isclass(value) else _state(value)

    def _in_order(self, members: set[Any] | frozenset[Any]) -> list[Any]:
        if _ATOMS.issuperset(map(type, members)):
            return sorted(members, key=lambda member: marshal.dumps(member, 2))
        if self._sorting:  # the members may lead back to the set that is being sorted
            return [len(members)]

        def start(member: object) -> str:
            return repr(list(islice(_Walk(sorting=True).pieces(member), SORTING_PIECES)))

        return sorted(members, key=start)


def _cells(column: Any) -> list[Any]:
    return [repr(column.dtype), column.to_numpy()]


def _state(value: Any) -> list[Any]:
    """What pickle would keep of an object, less its cached properties."""
    kind = type(value)
    with suppress(Exception):  # pickle refuses a lock or an open file, each in its own way
        reduced = value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return [reduced]
        _, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        if isinstance(state, dict):
            state = {
                name: state[name]
                for name in sorted(state, key=str)
                if not isinstance(getattr(kind, str(name), None), cached_property)
            } or None
        return [kind, arguments, state, list(items or ()), list(pairs or ())]
    return [kind]
