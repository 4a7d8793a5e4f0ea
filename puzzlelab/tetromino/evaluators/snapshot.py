"""A user's function as it is now, with the helpers that it calls and the values that it reads.

numba fixes a function's globals when it compiles it, which may be much later, or in another
process. A snapshot fixes them at once. It pickles by value, so it needs no file and no name.
"""

import builtins
import dis
import importlib
import inspect
import marshal
import numbers
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab.inspection import user_code

Wrap = Callable[[Any], Any]


class _Module(NamedTuple):
    """A library is known by its name. One of the user's own has its `members` copied."""

    name: str
    members: dict[str, Any] | None


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """Calling it runs the copy in plain Python."""

    name: str
    code: bytes
    values: dict[str, Any]  # its globals
    captured: tuple[Any, ...]
    defaults: tuple[Any, ...]

    def rebuilt(self, wrap: Wrap) -> Any:
        """A new function, with `wrap` applied to it and to each of its helpers."""
        function = FunctionType(
            marshal.loads(self.code),
            {name: _thawed(value, wrap) for name, value in self.values.items()}
            | {"__name__": "__main__", "__builtins__": builtins},
            argdefs=tuple(_thawed(value, wrap) for value in self.defaults) or None,
            closure=tuple(CellType(_thawed(value, wrap)) for value in self.captured),
        )
        return wrap(function)

    @cached_property
    def __wrapped__(self) -> Any:
        """Under this name, a sweep's fingerprint follows it as it does any decorated function."""
        return self.rebuilt(lambda function: function)

    def __call__(self, *arguments: Any) -> Any:
        return self.__wrapped__(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot, (self.name, self.code, self.values, self.captured, self.defaults)


def plain_function(value: object) -> FunctionType | None:
    """The Python function that this is, or that numba has wrapped in it."""
    inner = getattr(value, "py_func", value) if callable(value) else None
    return inner if isinstance(inner, FunctionType) else None


def snapshot(function: FunctionType, callers: tuple[FunctionType, ...] = ()) -> Snapshot:
    code = function.__code__
    where = f"{function.__name__}, line {code.co_firstlineno}"
    if function in callers:
        raise InputError(f"{where}: it calls itself, which could crash compiled code; use a loop")
    captured = user_code.captured(function)
    if unset := set(code.co_freevars) - set(captured):
        raise InputError(f"{where}: {min(unset)} has no value yet")
    names = [name for each in nested_code(code) for name in each.co_names]
    read = {
        step.argval
        for each in nested_code(code)
        for step in dis.get_instructions(each)
        if step.opname == "LOAD_GLOBAL" and step.argval in function.__globals__
    }

    def frozen(value: Any, modules: tuple[ModuleType, ...] = ()) -> Any:
        helper = plain_function(value)
        if helper and user_code.is_own(helper):
            return snapshot(helper, (*callers, function))
        if isinstance(value, ModuleType):
            if not user_code.is_own(value) or value in modules:
                return _Module(value.__name__, None)
            used = [name for name in names if name in vars(value)]
            members = {name: frozen(vars(value)[name], (*modules, value)) for name in used}
            return _Module(value.__name__, members)
        return _constant(value)

    return Snapshot(
        name=function.__name__,
        code=marshal.dumps(code),
        values={name: frozen(function.__globals__[name]) for name in sorted(read)},
        captured=tuple(map(frozen, captured.values())),
        defaults=tuple(map(frozen, function.__defaults__ or ())),
    )


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """This code, and that of the functions and comprehensions in it."""
    yield code
    for constant in filter(inspect.iscode, code.co_consts):
        yield from nested_code(constant)


def _constant(value: Any) -> Any:
    """A copy. numba takes no global list, and can't index a tuple of mixed types."""
    if type(value) in (list, tuple) and all(isinstance(item, numbers.Real) for item in value):
        is_mixed = any(isinstance(item, float) for item in value) and type(value) is list
        return tuple(map(float, value) if is_mixed else value)
    if type(value) in (list, tuple):
        return tuple(map(_constant, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(_constant, value))
    return value.copy() if isinstance(value, np.ndarray) else value


def _thawed(value: Any, wrap: Wrap) -> Any:
    if isinstance(value, Snapshot):
        return value.rebuilt(wrap)
    if not isinstance(value, _Module):
        return value
    if value.members is None:
        return importlib.import_module(value.name)
    module = ModuleType(value.name)
    vars(module).update({name: _thawed(member, wrap) for name, member in value.members.items()})
    return module
