"""Counting the lines of Python that a call runs."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

# Python 3.11 runs these as functions, and so begins their line once more than later versions do.
_COMPREHENSIONS = {"<listcomp>", "<setcomp>", "<dictcomp>"}


def count_steps(function: Callable[[Any], object], given: object) -> int:
    """How many times `function(given)` begins a line of Python on this thread, and at least 1."""
    steps = 0

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal steps
        steps -= frame.f_code.co_name in _COMPREHENSIONS
        return on_event

    def on_event(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal steps
        if event == "line":
            steps += 1
        return on_event

    tracer = sys.gettrace()  # a debugger's, or coverage's
    sys.settrace(on_call)
    try:
        function(given)
    finally:
        sys.settrace(tracer)
    return max(steps, 1)
