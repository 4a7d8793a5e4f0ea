"""Can this group make this cost? Small groups are looked up, and large ones searched backwards.

The last step of any calculation joins two parts. So take each value of the smaller part, and ask
the rest for the one value that would do. Only groups of up to half the hand ever need their sets.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.arithmetic.solving.subsets import Hand
from puzzlelab.arithmetic.solving.value_sets import USED, Table, add_node, spread
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones, leading_zeros, trailing_zeros

# An answer is the node that makes the cost, or one of these. The last three ask Python to step in.
UNKNOWN, NO, PAUSED, NEEDS_SETS, NEEDS_ROOM = 0, -1, -2, -3, -4
FUEL, _DEPTH = range(2)  # the places in Search.state
# The rest must make cost / value, |cost - value| or cost + value.
_TIMES, _NEARER, _FURTHER = range(3)
_FRAME = np.dtype([(name, np.int64) for name in ("group", "cost", "place", "operation", "node")])


class Search(NamedTuple):
    built: int  # groups of up to this size have their sets
    slots: NDArray[np.int32]  # a hash table of those sets' nodes, by group and value
    failures: Ints  # questions that were answered no; a newer one may take an older one's slot
    ceiling: Ints  # by group: none of its values is larger
    divisor: Ints  # by group: all its values are multiples of this
    stack: NDArray[Any]  # the open questions, each with the part, operation and value being tried
    state: Ints


def new_search(hand: Hand, table: Table, built: int) -> Search:
    """A search with no open question. The table has the sets of up to `built` numbers."""
    masks = hand.group_of.size
    search = Search(
        built=built,
        slots=_new_index(table),
        failures=np.zeros(4 * masks, np.int64),
        ceiling=np.empty(masks, np.int64),
        divisor=np.empty(masks, np.int64),
        stack=np.zeros(hand.numbers.size, _FRAME),
        state=np.zeros(2, np.int64),
    )
    _prepare(search, hand, table)
    return search


def deepened(search: Search, hand: Hand, table: Table) -> Search:
    """The same search, once the sets of the next size are in the table."""
    search = search._replace(built=search.built + 1, slots=_new_index(table))
    _prepare(search, hand, table)
    return search


def _new_index(table: Table) -> NDArray[np.int32]:
    return np.zeros(2 << table.state.item(USED).bit_length(), np.int32)


@kernel
def _prepare(search: Search, hand: Hand, table: Table) -> None:
    ceiling, divisor = search.ceiling, search.divisor
    ceiling[0] = 1
    divisor[0] = 0
    for group in hand.by_size[1 : hand.first_of_size[hand.numbers.size + 1]]:
        number = hand.numbers[trailing_zeros(group)]
        rest = hand.group_of[group & (group - 1)]
        # A 1 does most as a summand, where it turns a factor of 2 into 3.
        ceiling[group] = ceiling[rest] * number if number > 1 else (3 * ceiling[rest] + 1) // 2
        divisor[group] = 1 if divisor[rest] == 1 else math.gcd(divisor[rest], number)
        if table.stops[group]:
            for node in range(table.starts[group], table.stops[group]):
                search.slots[_index_slot(search, table, group, table.values[node])] = node


@helper
def _index_slot(search: Search, table: Table, group: int, value: int) -> np.uint64:
    slot = spread(value + group * 0x5851F42D4C95, leading_zeros(search.slots.size - 1))
    while True:
        node = search.slots[slot]
        if node == 0:
            return slot
        if table.starts[group] <= node < table.stops[group] and table.values[node] == value:
            return slot
        slot = (slot + np.uint64(1)) & np.uint64(search.slots.size - 1)


@helper
def _failure_slot(search: Search, group: int, cost: int) -> np.uint64:
    """A slot and a cost together fix the group, so storing the cost alone compares whole keys."""
    return spread(cost, leading_zeros(search.failures.size - 1)) ^ np.uint64(group)


@helper
def at_a_glance(search: Search, table: Table, group: int, cost: int) -> int:
    """The answer if it takes no search, and otherwise UNKNOWN."""
    if cost > search.ceiling[group]:
        return NO
    if table.stops[group]:
        node = np.int64(search.slots[_index_slot(search, table, group, cost)])
        return node if node else NO  # type: ignore[return-value]
    if search.divisor[group] > 1 and cost % search.divisor[group]:
        return NO
    return NO if search.failures[_failure_slot(search, group, cost)] == cost + 1 else UNKNOWN


@helper(inline=False)
def make(search: Search, hand: Hand, table: Table, group: int, cost: int) -> int:
    """Search for the answer. After a pause, the same question goes on where it stopped."""
    stack = search.stack
    depth = search.state[_DEPTH]
    if table.state[USED] + stack.size > table.values.size:
        return NEEDS_ROOM
    if depth == 0 or stack[0].group != group or stack[0].cost != cost:
        depth = _push(stack, 0, group, cost)
    while depth:
        frame = stack[depth - 1]
        answer, rest, wanted = _next_lead(search, hand, table, frame)
        if answer == UNKNOWN:
            depth = _push(stack, depth, rest, wanted)
        elif answer == NO:
            search.failures[_failure_slot(search, frame.group, frame.cost)] = frame.cost + 1
            depth -= 1
        elif answer < NO:
            break
        else:
            while depth:  # the stack is the calculation
                depth -= 1
                answer = add_node(table, stack[depth].cost, stack[depth].node, answer)
    search.state[_DEPTH] = depth
    return answer


@helper
def _push(stack: NDArray[Any], depth: int, group: int, cost: int) -> int:
    frame = stack[depth]
    frame.group = group
    frame.cost = cost
    frame.place = 1
    frame.operation = _TIMES
    frame.node = 0
    return depth + 1


@helper
def _next_lead(search: Search, hand: Hand, table: Table, frame: Any) -> tuple[int, int, int]:
    """Move the frame on to a question that is not plainly hopeless: its answer, group and cost."""
    group, cost = frame.group, frame.cost
    for place in range(frame.place, hand.first_of_size[count_ones(group) // 2 + 1]):
        part = hand.by_size[place]
        if part & ~group:
            continue
        frame.place = place
        if not table.stops[part]:
            return NEEDS_SETS, 0, 0
        if search.state[FUEL] < 0:
            return PAUSED, 0, 0
        rest = hand.group_of[group ^ part]
        last = _FURTHER if cost <= search.ceiling[part] + search.ceiling[rest] else _TIMES
        while frame.operation <= last:
            for node in range(max(frame.node + 1, table.starts[part]), table.stops[part]):
                wanted = _wanted(cost, table.values[node], frame.operation)
                answer = at_a_glance(search, table, rest, wanted) if wanted >= 0 else NO
                if answer != NO:
                    frame.node = node
                    return answer, rest, wanted
            frame.operation += 1
            frame.node = 0
            search.state[FUEL] -= table.stops[part] - table.starts[part] + 4
        frame.operation = _TIMES
    return NO, 0, 0


@helper
def _wanted(cost: int, value: int, operation: int) -> int:
    """What the rest must make, or -1. Zero times anything is met as anything times zero."""
    if operation == _TIMES:
        return cost // value if value and np.uint64(cost) % np.uint64(value) == 0 else -1
    return abs(cost - value) if operation == _NEARER else cost + value
