"""A user's function, compiled once for as long as it is in use."""

import math
from collections import deque
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numba
import numpy as np

from puzzlelab.lab.inspection import fingerprint
from puzzlelab.lab.jit.calls import Interface
from puzzlelab.lab.jit.user_jit import LOOP_SECONDS, user_jit
from puzzlelab.tetromino.evaluators import faults
from puzzlelab.tetromino.evaluators.snapshot import Snapshot, constant, copied
from puzzlelab.tetromino.players import After
from puzzlelab.tetromino.rules import Rules

_EXAMPLE = After(np.zeros(0, np.int64), 0, np.zeros(0), np.eye(2) > 0, np.eye(2, dtype=np.int64))
SCORES = Interface(0.0, *constant((_EXAMPLE, np.zeros(0))))


class Compiled:
    """Calling it gives the score that is played, or NaN where the function fails."""

    def __init__(self, function: Snapshot) -> None:
        self.plain = function.__wrapped__
        self.checked: set[Rules] = set()
        try:
            self._function = inner = copied(self.plain, user_jit)
            if self.plain.__code__.co_argcount > 2:  # only a call fills in the defaults
                self._function = numba.njit(lambda after, weights: inner(after, weights))
            self.address = SCORES.address(self._function)
        except Exception as error:  # numba raises many kinds
            raise faults.not_compiled(self.plain, error) from None

    def __call__(self, after: After, weights: Any) -> float:
        try:
            return float(self._function(*constant((after, np.array(weights)))))
        except TimeoutError as error:
            cause = f"this loop ran for over {LOOP_SECONDS} s {faults.given(after, weights)}"
            raise faults.fault(self.plain, cause, [error.args]) from None
        except Exception:
            return math.nan


_by_contents = WeakValueDictionary[frozenset[tuple[str, str]], Compiled]()
_by_snapshot = WeakKeyDictionary[Snapshot, Compiled]()
_latest = deque[Compiled](maxlen=2)  # a worker keeps no player from one task to the next


def compiled(function: Snapshot) -> Compiled:
    """Snapshots of the same code and the same values share one compilation."""
    if function not in _by_snapshot:
        contents = frozenset(fingerprint.uses(function).items())
        code = _by_contents.get(contents) or Compiled(function)
        _by_snapshot[function] = _by_contents[contents] = code
        if code not in _latest:
            _latest.append(code)
    return _by_snapshot[function]
