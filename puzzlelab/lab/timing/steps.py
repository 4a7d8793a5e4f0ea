"""Counting the lines of Python that a call runs, and how deep its calls go."""

import math
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

# Python 3.11 runs these as functions, and later versions don't. They count as in the later ones.
_COMPREHENSIONS = {"<listcomp>", "<setcomp>", "<dictcomp>"}


class TooManySteps(BaseException):
    """Ends a counted call. It passes the call's own `except Exception`."""


def count_steps(function: Callable[[Any], object], given: object, most: float = math.inf) -> int:
    """How many times `function(given)` begins a line of Python on this thread, and at least 1."""
    steps = 0

    def on_event(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal steps
        if event == "line":
            steps += 1
            if steps > most:
                raise TooManySteps
        elif event == "call":
            steps -= frame.f_code.co_name in _COMPREHENSIONS
        return on_event

    _trace(function, given, on_event)
    return max(steps, 1)


def deepest_stack(function: Callable[[Any], object], given: object) -> int:
    """The most calls of Python functions that are open at once, and at least 1."""
    depth = deepest = 0

    def on_event(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal depth, deepest
        if frame.f_code.co_name in _COMPREHENSIONS:
            return None
        frame.f_trace_lines = False
        depth += (event == "call") - (event == "return")
        deepest = max(depth, deepest)
        return on_event

    _trace(function, given, on_event)
    return max(deepest, 1)


def _trace(function: Callable[[Any], object], given: object, on_event: Any) -> None:
    tracer = sys.gettrace()  # a debugger's, or coverage's
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 10)  # the tracer needs frames too
    sys.settrace(on_event)
    try:
        function(given)
    finally:
        sys.settrace(tracer)
        sys.setrecursionlimit(limit)
