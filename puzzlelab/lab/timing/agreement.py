"""Whether two variants of a race gave the same answer."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from puzzlelab.lab import checks
from puzzlelab.lab.sweeping import fingerprint

Equal = Callable[[Any, Any], object]

TOLERANCE = 1e-9


class Trial(NamedTuple):
    """A variant's first call: what it returned, what it left of its input, and if that changed."""

    name: str
    answer: Any
    left: Any
    changed: bool

    def outcome(self, other: "Trial") -> tuple[str, Any]:
        """What to hold against the other's, after the verb for it."""
        return ("leaves", self.left) if self._is_in_place(other) else ("gives", self.answer)

    def _is_in_place(self, other: "Trial") -> bool:
        """Whether its result is what it left. None can also be an answer, such as "not found"."""
        if self.answer is not None:
            return False
        if other.answer is None:
            return self.changed or other.changed
        return self.changed or same(self.left, other.answer)  # a sort of what was already sorted


def disagreement(first: Trial, other: Trial, equal: Equal) -> str:
    """How two trials differ, or "" if they agree."""
    verb, result = first.outcome(other)
    other_verb, other_result = other.outcome(first)
    if equal(result, other_result):
        return ""
    return (
        f"{first.name!r} {verb} {checks.brief(result)}, "
        f"and {other.name!r} {other_verb} {checks.brief(other_result)}"
    )


def equals_only_itself(value: object) -> bool:
    """Whether its class leaves `==` as `object` has it."""
    return cast(object, type(value).__eq__) is object.__eq__


def same(a: Any, b: Any) -> bool:
    """Equal as answers: floats to within rounding, and lists, tuples and arrays by their items."""
    if a is b:
        return True
    if type(a) is type(b) and equals_only_itself(a):  # `==` would tell a copy from its original
        return fingerprint.digest(a) == fingerprint.digest(b)
    if isinstance(a, pd.DataFrame | pd.Series) and isinstance(b, pd.DataFrame | pd.Series):
        return same([*map(list, a.axes), a.to_numpy()], [*map(list, b.axes), b.to_numpy()])
    if dataclasses.is_dataclass(a) and type(a) is type(b):
        names = [part.name for part in dataclasses.fields(a) if part.compare]
        return all(same(getattr(a, name), getattr(b, name)) for name in names)
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if all(isinstance(x, np.ndarray) and x.dtype.kind in "biufc" for x in (a, b)):
        if a.dtype.kind in "biu" and b.dtype.kind in "biu":
            return np.array_equal(a, b)
        return a.shape == b.shape and np.allclose(a, b, rtol=TOLERANCE, atol=0, equal_nan=True)
    a, b = (x.tolist() if isinstance(x, np.ndarray | np.generic | pd.Series) else x for x in (a, b))
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(x is y or same(x, y) for x, y in zip(a, b, strict=True))
    if float in (type(a), type(b)):
        with suppress(TypeError, OverflowError):
            return math.isclose(a, b, rel_tol=TOLERANCE) or (math.isnan(a) and math.isnan(b))
    return isinstance(a, pd.DataFrame) == isinstance(b, pd.DataFrame) and bool(np.all(a == b))
