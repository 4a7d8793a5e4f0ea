"""The first item at which two answers differ.

Whole numbers and text must be equal. Floats may differ by their type's tolerance, times the largest
item of their array. Collections, and the user's own objects, are compared item by item.
"""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from numbers import Number
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from puzzlelab.errors import InputError
from puzzlelab.lab.inspection import fingerprint, user_code

TOLERANCES = {16: 1e-2, 32: 1e-4}  # by the bits in a float
TOLERANCE = 1e-9
_EXACT = {type(None), bool, int, str, bytes, np.bool_, np.int32, np.int64, np.str_}
_FLOATS = (float, complex, np.inexact)


class Pair(NamedTuple):
    """What two answers have at one place, such as `[3].count`."""

    place: str
    a: Any
    b: Any


NOTHING = object()  # where only the other answer has an item


def first_difference(a: Any, b: Any) -> Pair | None:
    """None if they are equal as answers. With a stack, as they may be deep, or hold themselves."""
    stack = [("", iter([Pair("", a, b)]))]
    seen: dict[tuple[int, int], Pair] = {}  # the pairs are kept, so that no id is used again
    while stack:
        pair = next(stack[-1][1], None)
        if pair is None:
            stack.pop()
        elif pair.a is not pair.b and (id(pair.a), id(pair.b)) not in seen:
            parts = _parts(pair.a, pair.b)
            if parts is False:
                return pair._replace(place="".join(place for place, _ in stack) + pair.place)
            if parts is not True:
                seen[id(pair.a), id(pair.b)] = pair
                stack.append((pair.place, iter(parts)))
    return None


def equals_only_itself(value: object) -> bool:
    """Whether its class leaves `==` as `object` has it."""
    return cast(object, type(value).__eq__) is object.__eq__


def _parts(a: Any, b: Any) -> Iterable[Pair] | bool:
    """Whether the two are equal, or else the pairs of items that decide it."""
    if type(a) in _EXACT and type(b) in _EXACT:
        return bool(a == b)
    a, b = (x[()] if isinstance(x, np.ndarray) and x.ndim == 0 else x for x in (a, b))
    if isinstance(a, Number) and isinstance(b, Number):
        arrays = _as_arrays([a], [b])
        return bool(a == b) or (arrays is not None and not _apart(*arrays)[0])
    if isinstance(a, pd.DataFrame) and isinstance(b, pd.DataFrame):
        columns = zip(a.items(), b.items(), strict=False)
        cells = (Pair(f"[{name!r}].iloc", x.array, y.array) for (name, x), (_, y) in columns)
        return [Pair(".axes", a.axes, b.axes), *cells]
    if isinstance(a, pd.Series) and isinstance(b, pd.Series):
        return [Pair(".index", a.index, b.index), Pair(".iloc", a.array, b.array)]
    if _is_sequence(a) or _is_sequence(b):
        return _is_sequence(a) and _is_sequence(b) and _items(a, b)
    if isinstance(a, Set | Mapping) and isinstance(b, Set | Mapping):
        return _members(a, b)
    if user_code.is_own(type(a)) or user_code.is_own(type(b)):
        if type(a) is not type(b):
            return False
        if names := _attributes(a, b):
            return (Pair(f".{n}", getattr(a, n, NOTHING), getattr(b, n, NOTHING)) for n in names)
    if equals_only_itself(a) and equals_only_itself(b):
        return fingerprint.digest(a) == fingerprint.digest(b)
    differs = a != b
    if not isinstance(differs, bool | np.bool_) and differs is not pd.NA:
        raise InputError(f"a {type(a).__name__} can't be compared by the usual rule: pass agree=")
    return differs is not pd.NA and not differs


def _is_sequence(value: object) -> bool:
    is_single = isinstance(value, str | bytes | np.generic)
    return not is_single and (isinstance(value, Sequence) or hasattr(value, "__array__"))


def _attributes(a: Any, b: Any) -> list[str]:
    """Those that make up an object of the user's, unless it has an `==` of its own."""
    if dataclasses.is_dataclass(a):
        return [part.name for part in dataclasses.fields(a) if part.compare]
    return list(vars(a) | vars(b)) if equals_only_itself(a) and hasattr(a, "__dict__") else []


def _members(a: Any, b: Any) -> Iterable[Pair] | bool:
    if isinstance(a, Set) != isinstance(b, Set):
        return False
    odd = set(a) ^ set(b)
    if odd and fingerprint.digest(a) == fingerprint.digest(b):  # the keys are copies of objects
        return True
    for member in odd:
        return [Pair("{…}", *(member if member in x else NOTHING for x in (a, b)))]
    return isinstance(a, Set) or (Pair(f"[{key!r}]", a[key], b[key]) for key in a)


def _items(a: Any, b: Any) -> Iterator[Pair]:
    a, b = (list(x) if isinstance(x, Sequence) else np.asarray(x) for x in (a, b))
    arrays = _as_arrays(a, b)
    if arrays is not None:
        for index in np.argwhere(_apart(*arrays))[:1].tolist():
            ours, theirs = (x[tuple(index)] for x in arrays)
            yield Pair(str(index), ours, theirs)
    elif not (_EXACT.issuperset(map(type, [*a, *b])) and list(a) == list(b)):
        for index in range(max(len(a), len(b))):
            yield Pair(f"[{index}]", *(x[index] if index < len(x) else NOTHING for x in (a, b)))


def _as_arrays(a: Any, b: Any) -> list[NDArray[Any]] | None:
    """Both as arrays of one shape, unless two whole numbers would then be compared as floats."""
    lists = [x for x in (a, b) if isinstance(x, list) or x.dtype.hasobject]
    if not all(isinstance(item, Number) for x in lists for item in x) or len(a) != len(b):
        return None
    if lists and not any(all(isinstance(item, _FLOATS) for item in x) for x in (a, b)):
        return None
    try:
        arrays = [x.astype(complex) if x.dtype.hasobject else x for x in map(np.asarray, (a, b))]
    except OverflowError:  # an int beyond any float
        return None
    are_alike = len({x.dtype.kind in "biufc" for x in arrays}) == 1
    return arrays if are_alike and arrays[0].shape == arrays[1].shape else None


def _apart(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.bool_]:
    """Where two arrays of one shape differ. NaN equals NaN."""
    differ = (a != b) & ((a == a) | (b == b))
    bits = [np.finfo(x.dtype).bits for x in (a, b) if x.dtype.kind in "fc"]
    if bits:
        a, b = (x.astype(np.result_type(x, float), copy=False) for x in (a, b))
        largest = max(np.abs(x[np.isfinite(x)]).max(initial=0) for x in (a, b))
        differ &= ~np.isclose(a, b, rtol=0, atol=TOLERANCES.get(min(bits), TOLERANCE) * largest)
    return np.asarray(differ)
