"""A race's input at one size, and fresh copies of it.

Copies are made by pickling, which unlike `copy.deepcopy` also renews a str, with its cached hash.
"""

import hashlib
import io
import pickle
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab.inspection import fingerprint
from puzzlelab.lab.timing.differences import equals_only_itself

BATCH_BYTES = 2**18  # of copies held at once: they should stay in the cache
LARGEST_BATCH = 100
_PLAIN = {type(None), bool, int, float, str, bytes, list, tuple, dict, set, frozenset}
_CONSTANT = (type, FunctionType, BuiltinFunctionType, ModuleType)


class Input:
    """What `make()` returns. With `remake`, a fresh one comes from `make` again, and is no copy.

    `shared` is for variants that leave it alone. `batch` is how many fresh ones to hold at once.
    """

    def __init__(self, make: Callable[[], object], *, remake: bool) -> None:
        self.shared = make()
        if isinstance(self.shared, Iterator):
            fault = "setup returns an iterator, which the first variant would use up"
            raise InputError(f"{fault}: return a list")
        self.fresh = self._for_trial = make
        self.batch = 1
        if remake:
            return
        try:
            whole = Snapshot(self.shared)
            whole.copy()
        except Exception:  # such as a long linked list, or a cycle through a set of hashed nodes
            self._for_trial = lambda: self.shared
        else:
            self.fresh = self._for_trial = whole.copy
            self.batch = min(max(BATCH_BYTES // len(whole.content), 1), LARGEST_BATCH)
            if whole.has_individuals:  # a variant may look them up, and wouldn't find a copy
                self._for_trial = Snapshot(self.shared, keep_individuals=True).copy

    def lend(self, call: Callable[[Any], object], *, spoils: bool) -> tuple[object, object, bool]:
        """`call`'s answer on an unused input, what it left of it, and whether it changed it."""
        given = self.fresh() if spoils else self._for_trial()
        before = state(given)
        changed = True  # if the call raises
        try:
            answer = call(given)
            changed = state(given) != before
        finally:
            if changed and not spoils and self._for_trial != self.fresh:  # it reached `shared`
                self._for_trial = self.fresh
                self.shared = self.fresh()
        if not changed and (answer is None or answer is given) and self._for_trial != self.fresh:
            given = self.fresh()  # or a later variant's change would show in this one's result
            answer = None if answer is None else given
        return answer, given, changed


class Snapshot(pickle.Pickler):
    """A value as it is now. Its copies share its code, and whatever can't be pickled.

    An individual is an object that equals only itself.
    """

    def __init__(self, value: object, *, keep_individuals: bool = False) -> None:
        stream = io.BytesIO()
        super().__init__(stream, protocol=4)
        self._kept: dict[int, object] = {}
        self._keep_individuals = keep_individuals
        self.has_individuals = False
        self.dump(value)
        self.clear_memo()
        self.content = stream.getvalue()

    def persistent_id(self, value: Any) -> int | None:
        if type(value) in _PLAIN or not self._keeps(value):
            return None
        self._kept[id(value)] = value
        return id(value)

    def _keeps(self, value: Any) -> bool:
        if isinstance(value, np.ndarray):
            return not value.flags.writeable
        if isinstance(value, _CONSTANT) or type(value) is object:
            return True
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:  # pickle refuses a lock or an open file, each in its own way
            return True
        if isinstance(reduced, str):  # known by its name, as a cached function is
            return True
        is_individual = equals_only_itself(value)
        self.has_individuals |= is_individual
        return is_individual and self._keep_individuals

    def copy(self) -> object:
        return _Loader(self.content, self._kept).load()


class _Loader(pickle.Unpickler):
    def __init__(self, content: bytes, kept: dict[int, object]) -> None:
        super().__init__(io.BytesIO(content))
        self._kept = kept

    def persistent_load(self, key: int) -> object:
        return self._kept[key]


def state(value: object) -> object:
    """Something that changes when `value` does."""
    try:
        return hashlib.sha256(pickle.dumps(value)).digest()
    except Exception:  # slower, but it takes anything
        return fingerprint.digest(value)
