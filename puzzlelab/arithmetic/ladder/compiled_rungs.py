"""The article's recursion, compiled: plain, with its memo, or with a memo of sorted hands.

Row `size` of `hands` is the hand of that many numbers on the current path, so the plain search
allocates nothing. The memo holds each hand as its length followed by its numbers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from puzzlelab.arithmetic.rules import COSTS_SOUGHT, MAX_NUMBERS
from puzzlelab.errors import InputError
from puzzlelab.lab.arrays import Flags, Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import leading_zeros
from puzzlelab.lab.jit.random_streams import mix
from puzzlelab.lab.units import bytes_text

FORGET, REMEMBER, SORT_AND_REMEMBER = range(3)
STEPS_PER_CALL = 500_000
_OPERATIONS, _STATES, _SIZE, _USED, _INDEXED = range(5)  # the places in Walk.state
# In this order, the pairs of a shorter hand come first.
_PAIRS = np.array([(i, j) for j in range(MAX_NUMBERS) for i in range(j)], np.int64)


class Walk(NamedTuple):
    hands: Ints
    tried: Ints  # by size: how many of that hand's operations have been done
    memo: Ints
    slots: Ints  # a hash table of places in the memo
    reached: Flags  # by cost; the last takes every larger one
    state: Ints


def explore(
    numbers: list[int], mode: int, tick: Callable[[int], None], memory: float
) -> tuple[int, int, Ints]:
    """The operations, the states and the costs made. `tick` hears the operations so far."""
    count = len(numbers)
    room = 0 if mode == FORGET else 256
    walk = Walk(
        hands=np.zeros((count + 1, count), np.int64),
        tried=np.zeros(count + 1, np.int64),
        memo=np.zeros(room, np.int64),
        slots=np.zeros(room // 2, np.int64),
        reached=np.zeros(COSTS_SOUGHT + 1, np.bool_),
        state=np.array([0, 1, count, 1, 1], np.int64),
    )
    walk.hands[count] = sorted(numbers) if mode == SORT_AND_REMEMBER else numbers
    walk.reached[min(numbers[0], COSTS_SOUGHT)] = count == 1
    while walk.state[_SIZE] <= count:
        if _walk(walk, mode):
            walk = _grown(walk, memory)
        tick(int(walk.state[_OPERATIONS]))
    return int(walk.state[_OPERATIONS]), int(walk.state[_STATES]), np.flatnonzero(walk.reached[:-1])


def _grown(walk: Walk, memory: float) -> Walk:
    if 2 * (walk.memo.nbytes + walk.slots.nbytes) > memory:
        raise InputError(
            f"the memo has outgrown the limit of {bytes_text(memory)}: raise `memory` to go on"
        )
    larger = walk._replace(
        memo=np.empty(2 * walk.memo.size, np.int64), slots=np.zeros(2 * walk.slots.size, np.int64)
    )
    larger.memo[: walk.memo.size] = walk.memo
    walk.state[_INDEXED] = 1
    return larger


@kernel
def _walk(walk: Walk, mode: int) -> bool:
    """Take some steps. True means that the memo is full."""
    hands, tried, state = walk.hands, walk.tried, walk.state
    size, operations, states = state[_SIZE], state[_OPERATIONS], state[_STATES]
    full = False
    for _ in range(STEPS_PER_CALL):
        if size == tried.size:
            break
        if mode != FORGET:
            place = state[_INDEXED]
            if place < state[_USED]:  # new slots are still being filled
                remembered = walk.memo[place + 1 : place + 1 + walk.memo[place]]
                walk.slots[_slot_of(walk, remembered)] = place
                state[_INDEXED] += 1 + walk.memo[place]
                continue
            full = state[_USED] + size > walk.memo.size or 3 * states > 2 * walk.slots.size
            if full:
                break
        if tried[size] == 2 * size * (size - 1):
            size += 1
            continue
        # Four operations in five are here, and they need no new hand.
        if size == 2 and mode == FORGET:
            for result in _results(hands[2, 0], hands[2, 1]):
                walk.reached[min(abs(result), COSTS_SOUGHT)] = True
                operations += 1
                states += 1
            size += 1
            continue
        following = hands[size - 1, : size - 1]
        _operate(hands[size], tried[size], following, mode == SORT_AND_REMEMBER)
        tried[size] += 1
        operations += 1
        if mode == FORGET or _is_new(walk, following):
            states += 1
            if size == 2:
                walk.reached[min(abs(following[0]), COSTS_SOUGHT)] = True
            else:
                size -= 1
                tried[size] = 0
    state[_SIZE], state[_OPERATIONS], state[_STATES] = size, operations, states
    return full


@helper
def _results(a: int, b: int) -> tuple[int, int, int, int]:
    return a + b, a - b, b - a, a * b


@helper
def _operate(hand: Ints, move: int, out: Ints, keep_sorted: bool) -> None:
    """`out` = the hand after operation number `move`, with the result last or in sorted place."""
    i, j = _PAIRS[move >> 2, 0], _PAIRS[move >> 2, 1]
    operation = move & 3
    result = _results(hand[i], hand[j])[operation]
    place = out.size - 1
    for kept in range(place):
        out[kept] = hand[kept + (kept >= i) + (kept + 1 >= j)]
    while keep_sorted and place and out[place - 1] > result:
        out[place] = out[place - 1]
        place -= 1
    out[place] = result


@helper
def _is_new(walk: Walk, hand: Ints) -> bool:
    """Remember the hand, and say whether this is its first visit."""
    slot = _slot_of(walk, hand)
    place = walk.state[_USED]
    if walk.slots[slot]:
        return False
    walk.slots[slot] = place
    walk.memo[place] = hand.size
    for offset in range(hand.size):
        walk.memo[place + 1 + offset] = hand[offset]
    walk.state[_USED] = walk.state[_INDEXED] = place + 1 + hand.size
    return True


@helper
def _slot_of(walk: Walk, hand: Ints) -> np.uint64:
    """The hand's slot, or the free one where it belongs. Whole hands are compared, not hashes."""
    code = np.uint64(hand.size)
    for number in hand:
        code = mix(code) + np.uint64(number)
    slot = mix(code) >> np.uint64(leading_zeros(walk.slots.size - 1))
    while walk.slots[slot]:
        place = walk.slots[slot]
        same = walk.memo[place] == hand.size
        for offset in range(hand.size):
            same = same and walk.memo[place + 1 + offset] == hand[offset]
        if same:
            break
        slot = (slot + np.uint64(1)) & np.uint64(walk.slots.size - 1)
    return slot
