"""Filling one array from chunks of work, so that a result takes little more than its own memory."""

import math
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from puzzlelab.lab import checks
from puzzlelab.lab.running.runner import Runner

Result = TypeVar("Result")


class Batches(Generic[Result]):
    """The tally of `shape[0]` items, made a span at a time. `finish` turns those made into the result."""

    def __init__(
        self, what: str, shape: tuple[int, ...], dtype: DTypeLike, finish: Callable[[Any], Result]
    ) -> None:
        checks.require_memory(f"{shape[0]:,} {what}", math.prod(shape) * np.dtype(dtype).itemsize)
        self._what, self._items, self._finish, self._done = what, np.empty(shape, dtype), finish, 0

    def fill(self, runner: Runner, work: Callable[[Any], Any], chunk: float) -> Result:
        """Run `work` on ranges of about `chunk` items."""
        every, size = range(len(self._items)), max(1, int(chunk))
        return runner.run(
            self._what, work, (every[start : start + size] for start in every[::size]), self
        )

    def add(self, part: NDArray[Any]) -> bool:
        self._items[self._done : self._done + len(part)] = part
        self._done += len(part)
        return False

    def fraction(self) -> float:
        return self._done / max(len(self._items), 1)

    def result(self) -> Result:
        return self._finish(self._items[: self._done])
