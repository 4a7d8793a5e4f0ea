"""Subset DP: the values of a group come from the values of the two sides of each of its splits.

Only magnitudes are kept, since a sign can always be moved to the last step. A fraction is stored
as (denominator - 1) << 32 | numerator, so a whole number stands for itself.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.arithmetic.expressions import Term, Value, joined, lone
from puzzlelab.arithmetic.rules import DIVISIONS, Rules
from puzzlelab.arithmetic.solving.subsets import Hand, groups_of_sizes, next_part, repeats_in
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import leading_zeros, trailing_zeros
from puzzlelab.lab.units import bytes_text

NO_DIVISION, WHOLE, FRACTIONS = range(len(DIVISIONS))
NOTHING = 2**63 - 1  # the result of an operation that the rules forbid
BYTES_PER_NODE = 24
NODES_IN_A_GIGABYTE = 2**25  # with room for the copy that growing makes
PAIRS_PER_CALL = 200_000
_FINISHED, _PAUSED, _FULL = range(3)
USED, PAIRS, _JOB, _PART, _ROW, _PAIRS_BEFORE = range(6)  # the places in Table.state


class Table(NamedTuple):
    """Sets of values. Each value is a node, which knows the two that made it. Node 0 is none."""

    values: Ints
    parents: NDArray[np.int32]
    starts: Ints  # a set's nodes are range(starts[name], stops[name])
    stops: Ints  # 0 until the set is complete
    slots: NDArray[np.int32]  # a hash table of the set being built; older nodes count as empty
    state: Ints


def new_table(sets: int, room: int) -> Table:
    """An empty table, with `room` for a power of two of nodes."""
    return Table(
        values=np.empty(room, np.int64),
        parents=np.empty((room, 2), np.int32),
        starts=np.empty(sets, np.int64),
        stops=np.zeros(sets, np.int64),
        slots=np.zeros(2 * room, np.int32),
        state=np.array((1, 0, 0, 0, 0, 0), np.int64),
    )


def grown(table: Table, limit: int) -> Table:
    """The same table with twice the room, which may not pass `limit` nodes."""
    room = 2 * table.values.size
    used = table.state[USED]
    if room > min(limit, 2**30):
        raise InputError(
            f"these numbers make too many different values for the limit of "
            f"{bytes_text(table.values.size * BYTES_PER_NODE)}: use fewer or smaller ones"
        )
    checks.require_memory("the values of these numbers", room * BYTES_PER_NODE)
    larger = new_table(0, room)._replace(starts=table.starts, stops=table.stops, state=table.state)
    larger.values[:used] = table.values[:used]
    larger.parents[:used] = table.parents[:used]
    return larger


def fill(
    table: Table,
    hands: Ints,
    names: Ints,
    masks: Ints,
    rules: Rules,
    tick: Callable[[], None],
    limit: int,
) -> Table:
    """Build the set `names[hand, mask]` for each sorted hand and each mask, parts before wholes."""
    while outcome := _fill(table, hands, names, masks, DIVISIONS.index(rules.division), rules.zero):
        if outcome == _FULL:
            table = grown(table, limit)
        tick()
    return table


def fill_sizes(
    table: Table, hand: Hand, sizes: range, rules: Rules, tick: Callable[[], None], limit: int
) -> Table:
    """`fill` for one hand, whose sets are named by their groups."""
    groups = groups_of_sizes(hand, sizes[0], sizes[-1])
    return fill(table, hand.numbers[None], hand.group_of[None], groups, rules, tick, limit)


def unpacked(value: int) -> Value:
    """The number that a stored value stands for, where the rules allow fractions."""
    return Fraction(value & 0xFFFFFFFF, (value >> 32) + 1) if value >> 32 else value


def term_of(table: Table, node: int, used: list[int], fractions: bool = False) -> Term:
    """The calculation behind a node. The hand's numbers in it are added to `used`."""
    value = table.values.item(node)
    left = table.parents.item(node, 0)
    if not left:
        used.append(value)
        return lone(value)
    first = term_of(table, left, used, fractions)
    second = term_of(table, table.parents.item(node, 1), used, fractions)
    return joined(unpacked(value) if fractions else value, first, second)


@kernel
def _fill(table: Table, hands: Ints, names: Ints, masks: Ints, division: int, zero: bool) -> int:
    state = table.state
    pause_at = state[PAIRS] + PAIRS_PER_CALL
    first_hand, first_mask = divmod(state[_JOB], masks.size)
    for hand in range(first_hand, len(hands)):
        repeats = repeats_in(hands[hand])
        for place in range(first_mask if hand == first_hand else 0, masks.size):
            group = masks[place]
            name = names[hand, group]
            if table.stops[name]:
                continue
            state[_JOB] = hand * masks.size + place
            if state[_PART] == 0:
                if state[USED] == table.values.size:
                    return _FULL
                table.starts[name] = state[USED]
                state[_PART] = group
                state[_PAIRS_BEFORE] = state[PAIRS]
                if group & (group - 1) == 0:
                    add_node(table, hands[hand, trailing_zeros(group)], 0, 0)
            outcome = _add_splits(table, group, names[hand], repeats, division, zero, pause_at)
            if outcome == _FULL:  # the larger table has new slots, so this set starts again
                state[USED] = table.starts[name]
                state[PAIRS] = state[_PAIRS_BEFORE]
                state[_PART] = state[_ROW] = 0
            if outcome != _FINISHED:
                return outcome
            table.stops[name] = state[USED]
            state[_PART] = 0
    state[_JOB] = 0
    return _FINISHED


@helper
def _add_splits(
    table: Table, group: int, names: Ints, repeats: int, division: int, zero: bool, pause_at: int
) -> int:
    """Go on with the split after state[_PART], from value number state[_ROW] of its larger set."""
    state = table.state
    start = table.starts[names[group]]
    results = 3 + division  # the most that one pair can give
    most = 1
    part = next_part(group, group, names, repeats)
    while part:
        most += results * _size(table, names[part]) * _size(table, names[group ^ part])
        part = next_part(group, part, names, repeats)
    # Small sets keep to a corner of the slots.
    shift = leading_zeros(min(2 * most, table.slots.size - 1))
    part = next_part(group, state[_PART], names, repeats)
    while part:
        few, many = names[part], names[group ^ part]
        if _size(table, few) > _size(table, many):
            few, many = many, few
        for first in range(table.starts[many] + state[_ROW], table.stops[many]):
            if state[USED] + results * _size(table, few) > table.values.size:
                return _FULL
            if state[PAIRS] > pause_at:
                state[_ROW] = first - table.starts[many]
                return _PAUSED
            for second in range(table.starts[few], table.stops[few]):
                for value in combine(table.values[first], table.values[second], division):
                    if value != NOTHING and (zero or value != 0):
                        _add_if_new(table, shift, start, value, first, second)
            state[PAIRS] += _size(table, few)
        state[_PART] = part
        state[_ROW] = 0
        part = next_part(group, part, names, repeats)
    return _FINISHED


@helper
def _size(table: Table, name: int) -> int:
    return int(table.stops[name] - table.starts[name])


@helper
def _add_if_new(table: Table, shift: int, start: int, value: int, left: int, right: int) -> None:
    slots = table.slots
    slot = spread(value, shift)
    while slots[slot] >= start:
        if table.values[np.uint32(slots[slot])] == value:
            return
        slot = (slot + np.uint64(1)) & (~np.uint64(0) >> np.uint64(shift))
    slots[slot] = add_node(table, value, left, right)


@helper
def add_node(table: Table, value: int, left: int, right: int) -> int:
    node: int = table.state[USED]
    table.values[node] = value
    table.parents[node, 0] = left
    table.parents[node, 1] = right
    table.state[USED] = node + 1
    return node


@helper
def spread(value: int, shift: int) -> np.uint64:
    """A hash of 64 - `shift` bits."""
    return np.uint64(value) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(shift)


@helper
def combine(a: int, b: int, division: int) -> tuple[int, int, int, int, int]:
    """The sum, difference, product and two quotients, with NOTHING for those not allowed."""
    if division == FRACTIONS:
        return _combine_fractions(a, b)
    large, small = max(a, b), min(a, b)
    quotient = int(large / max(small, 1)) if division == WHOLE else 0  # quicker than //
    divides = division == WHOLE and quotient * small == large
    return a + b, large - small, a * b, quotient if divides else NOTHING, NOTHING


@helper(inline=False)
def _combine_fractions(a: int, b: int) -> tuple[int, int, int, int, int]:
    a_top, a_bottom = a & 0xFFFFFFFF, (a >> 32) + 1
    b_top, b_bottom = b & 0xFFFFFFFF, (b >> 32) + 1
    left, right = a_top * b_bottom, b_top * a_bottom
    bottom = a_bottom * b_bottom
    return (
        _packed(left + right, bottom),
        _packed(abs(left - right), bottom),
        _packed(a_top * b_top, bottom),
        _packed(left, right),
        _packed(right, left),
    )


@helper(inline=False)
def _packed(top: int, bottom: int) -> int:
    if bottom == 0:
        return NOTHING
    common = math.gcd(top, bottom)
    return (bottom // common - 1) << 32 | top // common
