"""The value closest to a target, as in Countdown and the 24 game."""

import threading
from collections.abc import Iterable
from fractions import Fraction
from functools import partial

import numpy as np

from puzzlelab.arithmetic.answers import Reach
from puzzlelab.arithmetic.expressions import Value, text_of
from puzzlelab.arithmetic.rules import MAX_FRACTION_PART, MAX_VALUE, Rules, as_rules, checked_hand
from puzzlelab.arithmetic.solving.subsets import hand_of
from puzzlelab.arithmetic.solving.value_sets import (
    NODES_IN_A_GIGABYTE,
    USED,
    fill_sizes,
    new_table,
    term_of,
    unpacked,
)
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.running.progress import Watch

MAX_NUMBERS = 8
MAX_NUMBERS_WITH_FRACTIONS = 7
VALUES_PER_STEP = 2**20


def reach(
    numbers: Iterable[int],
    target: int,
    *,
    rules: Rules | str = "countdown",
    stop: threading.Event | None = None,
) -> Reach:
    """Come as close to a target as a hand can, as in Countdown and the 24 game.

    Ties go to the fewest numbers, and then to the lower value.

    Args:
        numbers: Up to 8 whole numbers, or 7 where the rules allow fractions.
        target: A whole number up to 10¹⁵, or 2³¹ − 1 with fractions.
        rules: "countdown", "24", "calculords" or a `Rules`.
        stop: An event that ends the search with `lab.Interrupted`.

    Returns:
        A `Reach`: the value, its expression and steps, and the numbers used.

    Example:
        >>> from puzzlelab import arithmetic
        >>> print(arithmetic.reach([3, 3, 8, 8], 24, rules="24"))
        Exactly 24, with 4 numbers.
        24 = 8 / (3 - 8 / 3)
    """
    rules = as_rules(rules)
    fractions = rules.division == "fractions"
    most = MAX_NUMBERS_WITH_FRACTIONS if fractions else MAX_NUMBERS
    hand = hand_of(checked_hand(numbers, rules, most))
    target = checks.integer("target", target, 0, MAX_FRACTION_PART if fractions else MAX_VALUE)
    table = new_table(hand.group_of.size, 2**15)
    candidates = []
    with Watch("reaching", stop=stop) as watch:
        tick = partial(watch.step, 0)
        for size in range(1, hand.numbers.size + 1):
            start = table.state.item(USED)
            table = fill_sizes(table, hand, range(size, size + 1), rules, tick, NODES_IN_A_GIGABYTE)
            if size == hand.numbers.size or not rules.use_all:
                made = table.values[: table.state[USED]]
                for first in range(start, made.size, VALUES_PER_STEP):
                    block = made[first : first + VALUES_PER_STEP]
                    miss, value, place = _closest(block, target, fractions)
                    candidates.append((miss, size, value, first + place))
                    tick()
                if min(candidates)[0] == 0:
                    break
    *_, value, node = min(candidates)
    used: list[int] = []
    expression = text_of(term_of(table, node, used, fractions))
    return Reach(target, value, expression, tuple(sorted(used)))


def _closest(values: Ints, target: int, fractions: bool) -> tuple[Value, Value, int]:
    """The least miss, the lower value that has it, and that value's place."""
    if fractions:  # floats only draw up a shortlist
        bottoms = (values >> 32) + 1
        misses = np.abs((values & 0xFFFFFFFF) - target * bottoms) / bottoms
        places = np.flatnonzero(misses <= misses.min() * (1 + 1e-12))
    else:
        misses = np.abs(values - target)
        places = np.flatnonzero(misses == misses.min())
    shortlist = {
        place: unpacked(values.item(place)) if fractions else values.item(place)
        for place in places.tolist()
    }
    return min((abs(Fraction(value - target)), value, place) for place, value in shortlist.items())
