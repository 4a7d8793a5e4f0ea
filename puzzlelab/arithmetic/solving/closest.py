"""The value closest to a target, as in Countdown and the 24 game."""

import threading
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from puzzlelab.arithmetic.answers import Reach
from puzzlelab.arithmetic.expressions import Value, text_of
from puzzlelab.arithmetic.rules import MAX_FRACTION_PART, MAX_VALUE, Rules, as_rules, checked_hand
from puzzlelab.arithmetic.solving.subsets import Ints, hand_of
from puzzlelab.arithmetic.solving.value_sets import (
    NODES_IN_A_GIGABYTE,
    USED,
    fill_sizes,
    new_table,
    term_of,
    unpacked,
)
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Watch

MAX_NUMBERS, MAX_NUMBERS_WITH_FRACTIONS = 8, 7
VALUES_PER_STEP = 2**20


def reach(
    numbers: Iterable[int],
    target: int,
    *,
    rules: Rules | str = "countdown",
    stop: threading.Event | None = None,
) -> Reach:
    """The value closest to `target`. Ties go to the fewest numbers, and then to the lower value.

    It takes up to 8 numbers, or 7 where the rules allow fractions.
    """
    rules = as_rules(rules)
    fractions = rules.division == "fractions"
    hand = hand_of(
        checked_hand(numbers, rules, MAX_NUMBERS_WITH_FRACTIONS if fractions else MAX_NUMBERS)
    )
    target = checks.integer("target", target, 0, MAX_FRACTION_PART if fractions else MAX_VALUE)
    table, candidates = new_table(hand.group_of.size, 2**15), []
    with Watch("reaching", stop=stop) as watch:
        for size in range(1, hand.numbers.size + 1):
            start = table.state.item(USED)
            table = fill_sizes(
                table,
                hand,
                range(size, size + 1),
                rules,
                lambda: watch.step(0),
                NODES_IN_A_GIGABYTE,
            )
            if size == hand.numbers.size or not rules.use_all:
                made = table.values[: table.state[USED]]
                for first in range(start, made.size, VALUES_PER_STEP):
                    miss, value, place = _closest(
                        made[first : first + VALUES_PER_STEP], target, fractions
                    )
                    candidates.append((miss, size, value, first + place))
                    watch.step(0)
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
