"""Calling a kernel very often with nearly the same arguments."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def bound(kernel: Any, *fixed: Any, integers: int) -> Callable[..., Any]:
    """A kernel's compiled form, given all its arguments but the last few, which are integers.

    Calling the kernel itself works out their types each time, which takes microseconds.
    """
    return partial(kernel.compile(tuple(map(numba.typeof, (*fixed, *[0] * integers)))), *fixed)
