"""The first item at which two answers differ by more than rounding."""

import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from numbers import Number
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from puzzlelab.lab.inspection import fingerprint

TOLERANCES = {2: 1e-2, 4: 1e-4}  # by the bytes in a float
TOLERANCE = 1e-9
LEAST_RESIDUE = 1e-19  # smaller answers are not what rounding left of ordinary numbers
_EXACT = {type(None), bool, int, str, bytes, np.bool_, np.int32, np.int64, np.str_}
_SEQUENCE = (list, tuple, np.ndarray, pd.Series, pd.Index)


class Note(str):
    """Words that stand in a message in place of a value."""


class Pair(NamedTuple):
    """What two answers have at one place, such as `[3].count`."""

    place: str
    a: Any
    b: Any


NOTHING = Note("nothing")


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
            if parts is None:
                return pair._replace(place="".join(place for place, _ in stack) + pair.place)
            if parts != ():
                seen[id(pair.a), id(pair.b)] = pair
                stack.append((pair.place, iter(parts)))
    return None


def equals_only_itself(value: object) -> bool:
    """Whether its class leaves `==` as `object` has it."""
    return cast(object, type(value).__eq__) is object.__eq__


def _parts(a: Any, b: Any) -> Iterable[Pair] | None:
    """The pairs that remain to be compared, or None if the two differ as wholes."""
    if isinstance(a, Note) or isinstance(b, Note):
        return None
    if type(a) in _EXACT and type(b) in _EXACT:
        return () if a == b else None
    if isinstance(a, float) and isinstance(b, float) and math.isclose(a, b, rel_tol=TOLERANCE):
        return ()  # only for speed
    if sparse.issparse(a) or sparse.issparse(b):
        return _sparse_parts(a, b)
    if isinstance(a, pd.DataFrame) or isinstance(b, pd.DataFrame):
        are_tables = isinstance(a, pd.DataFrame) and isinstance(b, pd.DataFrame)
        return _table_parts(a, b) if are_tables else None
    if isinstance(a, pd.Series) and isinstance(b, pd.Series):
        return [Pair(".index", a.index, b.index), Pair(".iloc", a.to_numpy(), b.to_numpy())]
    a, b = (x[()] if isinstance(x, np.ndarray) and x.ndim == 0 else x for x in (a, b))
    if isinstance(a, _SEQUENCE) or isinstance(b, _SEQUENCE):
        return _items(a, b) if isinstance(a, _SEQUENCE) and isinstance(b, _SEQUENCE) else None
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        if a.keys() != b.keys() and _are_copies(a, b):
            return ()
        keys = [*a, *(key for key in b if key not in a)]
        return (Pair(f"[{key!r}]", a.get(key, NOTHING), b.get(key, NOTHING)) for key in keys)
    if isinstance(a, set | frozenset) and isinstance(b, set | frozenset):
        if a == b or _are_copies(a, b):
            return ()
        odd = min(a ^ b, key=repr)
        return [Pair("{…}", *(odd if odd in members else NOTHING for members in (a, b)))]
    if type(a) is type(b) and (names := _attributes(a, b)):
        return (Pair(f".{n}", getattr(a, n, NOTHING), getattr(b, n, NOTHING)) for n in names)
    return () if _are_equal(a, b) else None


def _attributes(a: Any, b: Any) -> list[str]:
    """Those that make up an object of the user's, unless it has an `==` of its own."""
    kind: Any = type(a)
    if dataclasses.is_dataclass(kind):
        return [part.name for part in dataclasses.fields(kind) if part.compare]
    is_plain = kind.__new__ is object.__new__ and kind.__getstate__ is object.__getstate__
    if not is_plain or not equals_only_itself(a) or not isinstance(a.__getstate__(), dict):
        return []
    names = vars(a) | vars(b)
    return [name for name in names if not isinstance(getattr(kind, name, None), cached_property)]


def _are_equal(a: Any, b: Any) -> bool:
    if type(a) is type(b) and equals_only_itself(a):  # `==` would tell a copy from its original
        return _are_copies(a, b)
    if a is pd.NA or b is pd.NA:
        return False
    if isinstance(a, Number) and isinstance(b, Number) and any(map(_is_float, (a, b))):
        try:
            arrays = (np.array([x], None if _is_float(x) else float) for x in (a, b))
            return bool(a == b) or not _apart(*arrays)[0]
        except OverflowError:  # an int beyond any float
            return False
    try:
        return bool(np.all(a == b)) or bool(np.all(a != a) and np.all(b != b))  # such as NaT
    except RecursionError:  # its `==` goes round a cycle
        return _are_copies(a, b)


def _are_copies(a: object, b: object) -> bool:
    return fingerprint.digest(a) == fingerprint.digest(b)


def _items(a: Any, b: Any) -> Iterator[Pair]:
    a, b = (x if isinstance(x, list | tuple) else np.asarray(x) for x in (a, b))
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.shape[1:] != b.shape[1:]:
        yield Pair(".shape", Note(a.shape), Note(b.shape))
    count = min(len(a), len(b))
    arrays = _as_numbers(a, b)
    if arrays is not None:
        for index in np.argwhere(_apart(*arrays))[:1].tolist():
            yield Pair(str(index), *(Note(x[tuple(index)]) for x in arrays))
        return
    are_exact = _EXACT.issuperset(map(type, a)) and _EXACT.issuperset(map(type, b))
    if not are_exact or list(a) != list(b):
        yield from (Pair(f"[{index}]", a[index], b[index]) for index in range(count))
    if len(a) != len(b):
        ends = (x[count] if len(x) > count else NOTHING for x in (a, b))
        yield Pair(f"[{count}]", *ends)


def _as_numbers(a: Any, b: Any) -> list[NDArray[Any]] | None:
    """Both as arrays of one shape, if no whole number would then be compared as a float."""
    sides = [x for x in (a, b) if isinstance(x, np.ndarray) and x.dtype.kind in "biufc"]
    lists = [x for x in (a, b) if not isinstance(x, np.ndarray)]
    if len(sides) + len(lists) < 2 or not all(_is_float(y) for x in lists for y in x):
        return None
    arrays = [np.asarray(a), np.asarray(b)]
    return arrays if arrays[0].shape == arrays[1].shape else None


def _is_float(value: object) -> bool:
    return isinstance(value, float | complex | np.inexact)


def _apart(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.bool_]:
    """Where two arrays of one shape differ by more than the coarser one's rounding explains."""
    floats = [_precision(x) for x in (a, b) if x.dtype.kind in "fc"]
    if not floats:
        return np.asarray(a != b)
    coarser = min(floats, key=lambda kind: kind.bits)
    tolerance = TOLERANCES.get(coarser.bits // 8, TOLERANCE)
    grain = float(coarser.eps)
    a, b = (x.astype(np.result_type(x, float), copy=False) for x in (a, b))
    least, largest = sorted(np.abs(x[np.isfinite(x)]).max(initial=0.0) for x in (a, b))
    if least > 0 and largest < LEAST_RESIDUE:
        floor = 0.0
    elif largest <= tolerance:  # all is around zero, so there is nothing to go by
        floor = 2 * tolerance
    else:  # large items leave more behind, but a 1e18 that stands for infinity must hide nothing
        left_over = min(100 * grain * largest, tolerance * min(largest, 1000))
        floor = max(tolerance * min(largest, 1), left_over)
    near = np.isclose(a, b, rtol=tolerance, atol=floor, equal_nan=True)
    return np.asarray(~near)


def _precision(values: NDArray[Any]) -> "np.finfo[Any]":
    """That of float32, if they have only been widened from it, as by `float` or `tolist`."""
    if values.dtype == float:
        with np.errstate(over="ignore", invalid="ignore"):
            fits = np.array_equal(values.astype(np.float32), values, equal_nan=True)
            # Whole numbers, their halves and short fractions such as 3/1024 fit by nature.
            if fits and ((values % 0.25 > 0) & (np.frexp(values)[0] % 2**-12 > 0)).any():
                return np.finfo(np.float32)
    return np.finfo(values.dtype)


def _table_parts(a: pd.DataFrame, b: pd.DataFrame) -> Iterator[Pair]:
    yield Pair(".columns", a.columns, b.columns)
    yield Pair(".index", a.index, b.index)
    for (name, ours), (_, theirs) in zip(a.items(), b.items(), strict=True):
        yield Pair(f"[{name!r}].iloc", ours.to_numpy(), theirs.to_numpy())


def _sparse_parts(a: Any, b: Any) -> Iterable[Pair] | None:
    """Only the places that either one fills are compared: the rest may not fit in memory."""
    try:
        matrices: list[Any] = [x if sparse.issparse(x) else np.asarray(x) for x in (a, b)]
        a, b = map(sparse.csr_array, matrices)
    except (TypeError, ValueError):  # the other is no matrix
        return None
    if a.shape != b.shape:
        return [Pair(".shape", Note(a.shape), Note(b.shape))]
    places = ((a != 0) + (b != 0)).nonzero()
    if not places[0].size:
        return ()
    values = a[places], b[places]
    return [
        Pair(str([int(axis[index]) for axis in places]), *(Note(x[index]) for x in values))
        for index in np.flatnonzero(_apart(*values))[:1]
    ]
