"""Whether two variants of a race gave the same answer."""

from collections.abc import Callable
from os.path import commonprefix
from typing import Any, NamedTuple

from puzzlelab.lab import checks
from puzzlelab.lab.timing.differences import Note, Pair, first_difference

Equal = Callable[[Any, Any], object]

LONGEST_PLACE = 60
CONTEXT = 12  # characters to either side of where two texts part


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
    place, a, b = first_difference(result, other_result) or Pair("", result, other_result)
    if len(place) > LONGEST_PLACE:
        place = f"{place[: LONGEST_PLACE // 2]}...{place[-LONGEST_PLACE // 2 :]}"
    shown, other_shown = _told_apart(a, b)
    told = f"{first.name!r} {verb} {shown}, and {other.name!r} {other_verb} {other_shown}"
    return f"at {place}, {told}" if place else told


def same(a: Any, b: Any) -> bool:
    """Equal as answers: floats to within rounding, and lists, tuples and arrays by their items."""
    return first_difference(a, b) is None


def _told_apart(a: Any, b: Any) -> list[str]:
    """Brief texts for two values. If those look alike, the place where the whole ones part."""
    briefs = [x if isinstance(x, Note) else checks.brief(x) for x in (a, b)]
    if briefs[0] != briefs[1]:
        return briefs
    if isinstance(a, int) and isinstance(b, int):  # Python refuses to print a long one
        return [briefs[0], f"one that differs by {checks.brief(b - a)}"]
    wholes = [repr(a), repr(b)]
    if wholes[0] == wholes[1]:
        return [f"{briefs[0]} ({type(x).__module__}.{type(x).__qualname__})" for x in (a, b)]
    parting = len(commonprefix(wholes))  # noqa: RUF071
    excerpts = (whole[max(parting - CONTEXT, 0) : parting + CONTEXT] for whole in wholes)
    return [f"...{excerpt}... (around character {parting:,})" for excerpt in excerpts]
