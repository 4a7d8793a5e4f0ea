"""The groups of a hand: its sub-multisets, as bit masks over the sorted numbers.

Where numbers repeat, several masks mean one group. The lowest, which takes each run of equal
numbers from its start, stands for them all:

    numbers  3 3 5 7
    mask     0 1 1 0   is {3, 5}
    group    1 0 1 0
"""

from typing import NamedTuple

import numpy as np

from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones


class Hand(NamedTuple):
    numbers: Ints  # sorted
    group_of: Ints  # by mask
    by_size: Ints  # the groups, smallest first
    first_of_size: Ints  # where each size starts in by_size


def hand_of(numbers: list[int]) -> Hand:
    """The numbers, with all their groups listed."""
    masks = 1 << len(numbers)
    hand = Hand(
        numbers=np.array(sorted(numbers), np.int64),
        group_of=np.empty(masks, np.int64),
        by_size=np.empty(masks, np.int64),
        first_of_size=np.zeros(len(numbers) + 3, np.int64),
    )
    _list_groups(*hand)
    return hand


def groups_of_sizes(hand: Hand, smallest: int, largest: int) -> Ints:
    return hand.by_size[hand.first_of_size[smallest] : hand.first_of_size[largest + 1]]


@kernel
def _list_groups(numbers: Ints, group_of: Ints, by_size: Ints, first_of_size: Ints) -> None:
    repeats = repeats_in(numbers)
    for mask in range(group_of.size):
        gaps = skipped_repeats(mask, repeats)
        group_of[mask] = group_of[mask - (gaps & -gaps)] if gaps else mask
        first_of_size[count_ones(mask) + 2] += gaps == 0
    for size in range(1, first_of_size.size):
        first_of_size[size] += first_of_size[size - 1]
    # A counting sort: each size's cursor ends where the next size starts.
    for mask in range(group_of.size):
        if group_of[mask] == mask:
            by_size[first_of_size[count_ones(mask) + 1]] = mask
            first_of_size[count_ones(mask) + 1] += 1


@helper
def repeats_in(numbers: Ints) -> int:
    """A mask of the sorted numbers that equal the next one."""
    repeats = 0
    for place in range(numbers.size - 1):
        repeats |= int(numbers[place] == numbers[place + 1]) << place
    return repeats


@helper
def skipped_repeats(mask: int, repeats: int) -> int:
    """The numbers that `mask` passes over for an equal one. A group has none."""
    return mask >> 1 & repeats & ~mask


@helper
def next_part(group: int, part: int, names: Ints, repeats: int) -> int:
    """Going down from `part = group`, one side of each distinct split of `group`, and then 0.

    `names[mask]` is any numbering in which masks of the same numbers are equal.
    """
    while True:
        part = (part - 1) & group
        if part == 0:
            return part
        if skipped_repeats(part, repeats) == 0 and names[part] <= names[group ^ part]:
            return part
