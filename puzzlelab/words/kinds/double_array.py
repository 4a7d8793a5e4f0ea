"""A double array over the minimal automaton: the sparse trie's rows, slid into each other's gaps.

The edge with a given code lies `code` slots past its state's base. No two states have the same
base, so if the letter in that slot is the one wanted, the edge is this state's. Slots have no bit
to spare:

    high  [ base of the next state | a word ends here | code ]  low

An empty slot needs no mark either. One base in every 2 ** letter_bits is kept from the states, and
an empty slot has the code that makes it an edge of such a base, so that no look-up accepts it.
"""

from typing import NamedTuple

import numpy as np

from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import trailing_zeros
from puzzlelab.words.coding.alphabet import FOREIGN, Codes, Encoded
from puzzlelab.words.coding.bitfields import PADDING, Bytes, eight_bytes, field, pack
from puzzlelab.words.kinds.dawg import build_dawg
from puzzlelab.words.kinds.interface import NOWHERE, Kind, Numbers, automaton_kernels, edge
from puzzlelab.words.kinds.trie import Trie

LOOK_BACK = 2048  # how far behind the highest base a state still looks for a gap
FEWEST_LETTER_BITS = 3  # with fewer, too many bases would be kept from the states
CANDIDATES = 56  # bases tried at once, as the bits of one number


class DoubleArray(NamedTuple):
    """A state is a slot less its letter: twice a base, plus 1 if a word ends. The start is 0."""

    slots: Bytes
    slot_bits: int
    letter_bits: int
    letters: int
    leaf: int  # the base that has no edges


def _build(words: Encoded, letters: int) -> DoubleArray:
    dawg = build_dawg(words)
    lengths = np.zeros(dawg.first.size, np.uint8)  # of the list that starts at each edge
    lengths[dawg.first] = dawg.children
    firsts = np.flatnonzero(lengths)
    bases = np.zeros(lengths.size, np.int64)
    letter_bits = max((letters - 1).bit_length(), FEWEST_LETTER_BITS)
    period = 2**letter_bits
    bitset_bytes = (firsts.size + 2) * (letters + 2) // 8 + 2 * PADDING
    used_bases, used_slots = np.zeros((2, bitset_bytes), np.uint8)
    used_bases[period // 8 - 1 :: period // 8] = 0x80
    _place(dawg, lengths, bases, used_bases, used_slots)
    # The base for the edges that lead to nothing more. It is even, so not a kept one.
    bases[0] = leaf = (bases.max() | 1) + 1
    slot_bits = int(leaf).bit_length() + 1 + letter_bits
    codes = dawg.letter[1:].astype(np.int64)
    states = 2 * bases[dawg.first[1:]] + dawg.final[1:]
    slots = np.arange(1, leaf + FOREIGN + 2) % period
    slots[np.repeat(bases[firsts], lengths[firsts]) + codes] = states << letter_bits | codes
    return DoubleArray(pack(slots, slot_bits), slot_bits, letter_bits, letters, int(leaf))


@helper
def _bits_from(bitset: Bytes, bit: int) -> int:
    return eight_bytes(bitset, bit >> 3) >> (bit & 7)


@kernel
def _place(
    dawg: Trie, lengths: Codes, bases: Numbers, used_bases: Bytes, used_slots: Bytes
) -> None:
    """Give each list of edges the lowest recent base that is unused, and has its slots free."""
    highest = 0
    for first in range(1, lengths.size):
        if lengths[first] == 0:
            continue
        base = max(0, highest - LOOK_BACK)
        gap = CANDIDATES
        while gap == CANDIDATES:
            blocked = _bits_from(used_bases, base)
            for child in range(first, first + lengths[first]):
                blocked |= _bits_from(used_slots, base + dawg.letter[child])
            gap = min(trailing_zeros(~blocked), CANDIDATES)
            base += gap
        bases[first] = base
        highest = max(highest, base)
        used_bases[base >> 3] |= 1 << (base & 7)
        for child in range(first, first + lengths[first]):
            slot = base + dawg.letter[child]
            used_slots[slot >> 3] |= 1 << (slot & 7)


@helper
def _step(array: DoubleArray, state: int, code: int) -> int:
    slot = field(array.slots, (state >> 1) + code, array.slot_bits)
    return slot >> array.letter_bits if slot & ((1 << array.letter_bits) - 1) == code else NOWHERE


@helper
def _push_edges(array: DoubleArray, state: int, depth: int, stack: Numbers, top: int) -> int:
    """Every letter is tried, with no branch to mispredict."""
    if state >> 1 != array.leaf:
        for code in range(array.letters - 1, -1, -1):
            slot = field(array.slots, (state >> 1) + code, array.slot_bits)
            stack[np.uint64(top)] = edge(slot >> array.letter_bits, depth, code)
            top += slot & ((1 << array.letter_bits) - 1) == code
    return top


@helper
def _is_final(_array: DoubleArray, state: int) -> bool:
    return state & 1 == 1


DOUBLE_ARRAY = Kind(_build, *automaton_kernels(_step, _is_final, _push_edges))
