"""The rules of the games, and the limits on a hand."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from puzzlelab.errors import InputError
from puzzlelab.lab import checks

GOALS = ("bonus", "cards")
DIVISIONS = ("none", "whole", "fractions")
MAX_NUMBERS = 14
MAX_CARDS = 12
MAX_VALUE = 10**15  # a float holds every whole number up to here, so it can divide them exactly
MAX_FRACTION_PART = 2**31 - 1  # a numerator and a denominator share 64 bits
MAX_TILES = 1000
MAX_DEALT = 6
MAX_CENSUS_TARGET = 50_000
COSTS_SOUGHT = 1000  # every rung of the ladder answers: which lower costs does the hand make?


@dataclass(frozen=True, kw_only=True)
class Rules:
    """How numbers combine, and what a census covers. The defaults are Countdown's.

    Args:
        division: What ÷ may give: "none", "whole" (no remainder) or "fractions". +, − and × are
            always allowed.
        use_all: Whether every number must be used.
        zero: Whether a number or a step may be 0.
        tiles: The pool that a census deals from: up to 1,000 numbers.
        dealt: How many numbers a census's hands have, up to 6.
        targets: What a census tries to make: a rising range, from 1 to 50,000.

    Example:
        >>> from puzzlelab import arithmetic
        >>> rules = arithmetic.Rules(use_all=True)
        >>> arithmetic.reach([2, 3, 4], 6, rules=rules).expression
        '3 * (4 - 2)'
    """

    division: str = "whole"
    use_all: bool = False
    zero: bool = False
    tiles: tuple[int, ...] = (*range(1, 11), *range(1, 11), 25, 50, 75, 100)
    dealt: int = 6
    targets: range = range(100, 1000)

    def __post_init__(self) -> None:
        zero = checks.flag("zero", self.zero)
        tiles = whole_numbers("tiles", self.tiles, MAX_TILES, low=0 if zero else 1)
        checked = {
            "division": checks.choice("division", self.division, DIVISIONS),
            "use_all": checks.flag("use_all", self.use_all),
            "zero": zero,
            "tiles": tuple(sorted(tiles)),
            "dealt": checks.integer("dealt", self.dealt, 1, MAX_DEALT),
        }
        targets = checks.instance("targets", self.targets, range)
        if not targets or targets.step < 0 or targets[0] < 1 or targets[-1] > MAX_CENSUS_TARGET:
            raise InputError(
                f"targets must be a rising range from 1 to {MAX_CENSUS_TARGET:,}, not {targets}"
            )
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @staticmethod
    def named(name: str, **changes: Any) -> "Rules":
        """The rules of a known game, with any fields changed.

        Args:
            name: "countdown", "24" or "calculords".
            **changes: New values for the fields of `Rules`.

        Returns:
            The rules.

        Example:
            >>> rules = arithmetic.Rules.named("24", division="whole")
            >>> rules.dealt, rules.division
            (4, 'whole')
        """
        for field in changes:
            checks.choice("a field of the rules", field, vars(CALCULORDS))
        return replace(as_rules(name), **changes)


def as_rules(rules: Rules | str) -> Rules:
    """The rules themselves, or those of a game's name."""
    return rules if isinstance(rules, Rules) else _NAMED[checks.choice("rules", rules, _NAMED)]


def whole_numbers(name: str, given: Iterable[int], most: int, *, low: int = 0) -> list[int]:
    """At most `most` Python ints, each from `low` to MAX_VALUE."""
    if type(given) is not list and (isinstance(given, Mapping) or getattr(given, "ndim", 1) > 1):
        # Their keys or column labels could pass for numbers.
        raise InputError(f"{name} must be a flat list, not a table or a mapping")
    items = checks.collection(name, given)
    if len(items) > most:
        raise InputError(f"too many {name}: the limit is {most:,}")
    if all(type(item) is int and low <= item <= MAX_VALUE for item in items):
        return items  # the usual case, without the cost of naming each place
    return [
        checks.integer(f"item {place} of the {name}", item, low, MAX_VALUE)
        for place, item in enumerate(items, 1)
    ]


def checked_hand(given: Iterable[int], rules: Rules, most: int = MAX_NUMBERS) -> list[int]:
    """One to `most` numbers, from which no step can overflow."""
    numbers = whole_numbers("numbers", given, most, low=0 if rules.zero else 1)
    if not numbers:
        raise InputError("a hand needs at least one number")
    if rules.division == "fractions":
        bound = math.prod([number + 1 for number in numbers])
        limit = MAX_FRACTION_PART
    else:
        bound = math.prod([number if number > 2 else 2 for number in numbers])
        limit = MAX_VALUE
    if bound > limit:
        raise InputError(
            f"the numbers could overflow: steps might reach {bound:.3g}, "
            f"and the limit is {limit:.3g}"
        )
    return numbers


CALCULORDS = Rules(
    division="none", use_all=True, zero=True, tiles=(*range(1, 10),) * 6, targets=range(1, 116)
)
_NAMED = {
    "countdown": Rules(),
    "24": Rules(
        division="fractions",
        use_all=True,
        zero=True,
        tiles=(*range(1, 14),) * 4,
        dealt=4,
        targets=range(24, 25),
    ),
    "calculords": CALCULORDS,
}
