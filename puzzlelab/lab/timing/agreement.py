"""Whether two variants of a race gave the same answer."""

import re
import reprlib
import textwrap
from collections.abc import Callable
from os.path import commonprefix
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.inspection import user_code
from puzzlelab.lab.timing.differences import NOTHING, Pair, first_difference

Equal = Callable[[Any, Any], object]

LONGEST_PLACE = 60
CONTEXT = 5  # characters that are shown before two texts part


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
    try:
        found = first_difference(result, other_result)
    except InputError:  # only the user's `agree` can compare these
        found = None
    place, a, b = found or Pair("", result, other_result)
    place = without_folders(place)
    if len(place) > LONGEST_PLACE:
        place = f"{place[: LONGEST_PLACE // 2]}...{place[-LONGEST_PLACE // 2 :]}"
    shown, other_shown = _told_apart(a, b)
    told = f"{first.name!r} {verb} {shown}, and {other.name!r} {other_verb} {other_shown}"
    return f"at {place}, {told}" if place else told


def same(a: Any, b: Any) -> bool:
    """Equal as answers: floats to within rounding, and collections by their items."""
    return first_difference(a, b) is None


def without_folders(text: str) -> str:
    """A race's table may be saved and passed on, so of a path it keeps only the file's name."""
    text = re.sub(r"[/\\].*[/\\]", "/.../", text)
    return re.sub(rf"[/\\]{re.escape(Path.home().name or '~')}\b", "/~", text)


class _Brief(reprlib.Repr):
    """Runs none of the user's code, which may never end."""

    def repr_str(self, x: str, level: int) -> str:
        return super().repr_str(without_folders(x), level)

    def repr_int(self, x: int, level: int) -> str:
        return checks.brief(x)

    def repr_instance(self, x: Any, level: int) -> str:
        if user_code.is_own(type(x)):
            return f"<{type(x).__name__}>"
        text = "nothing" if x is NOTHING else str(x) if isinstance(x, np.generic) else repr(x)
        return textwrap.shorten(without_folders(text), LONGEST_PLACE, placeholder=" ...")


def _told_apart(a: Any, b: Any) -> list[str]:
    """Brief texts for two values, which show where long numbers or texts part."""
    if isinstance(a, str) and isinstance(b, str):
        a, b = without_folders(a), without_folders(b)
        start = max(len(commonprefix([a, b])) - CONTEXT, 0)  # noqa: RUF071
        a, b = ("..." * (start > 0) + x[start:] for x in (a, b))
    ours, theirs = map(_Brief().repr, (a, b))
    if ours == theirs and isinstance(a, int) and isinstance(b, int):
        theirs = f"one that differs by {checks.brief(b - a)}"
    return [ours, theirs]
