"""Gathering the results of a run's chunks, in order, so that there is a result at any moment."""

from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

Result = TypeVar("Result")
Part_contra = TypeVar("Part_contra", contravariant=True)
Result_co = TypeVar("Result_co", covariant=True)


class Tally(Protocol[Part_contra, Result_co]):
    """What a run needs of a tally. Only work that decides when it has enough needs its own."""

    def add(self, part: Part_contra) -> bool:
        """Take the next chunk's result. True ends the run."""

    def fraction(self) -> float:
        """How much of the work is done, from 0 to 1."""

    def result(self) -> Result_co:
        """The result so far. It must work before the first `add` too."""


def _append(parts: list[Any], part: Any) -> list[Any]:
    parts.append(part)
    return parts


class Parts(Generic[Result]):
    """The tally of `count` chunks. `finish` turns the list of their results into the run's.

    Where that list would grow too long, give a running total instead: it begins as `start`, and
    `merge(total, part)` returns the next. `finish` is then given the total.
    """

    def __init__(
        self,
        count: int,
        finish: Callable[[Any], Result],
        start: Any = None,
        merge: Callable[[Any, Any], Any] = _append,
    ) -> None:
        self._count = count
        self._finish = finish
        self._total = [] if start is None else start
        self._merge = merge
        self._done = 0

    def add(self, part: Any) -> bool:
        self._total = self._merge(self._total, part)
        self._done += 1
        return False

    def fraction(self) -> float:
        return self._done / max(self._count, 1)

    def result(self) -> Result:
        return self._finish(self._total)
