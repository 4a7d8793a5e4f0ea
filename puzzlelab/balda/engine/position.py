"""Positions and moves as the kernels see them.

A cell's number is `row * MAX_SIZE + column`, and a set of cells is a pair of 64-bit words. A move
is one number, and the smaller number comes first in a listing:

    | 127 - length: 7 bits | word: 32 bits | cell: 8 bits | letter: 8 bits |
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from puzzlelab.balda.rules import MAX_SIZE, Cell, neighbours
from puzzlelab.lab.arrays import Flags, Ints
from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.jit.intrinsics import trailing_zeros
from puzzlelab.words.coding.alphabet import Codes

CELLS = MAX_SIZE**2
UNKNOWN, EMPTY = 254, 255  # what a cell may hold, besides a letter of the alphabet
NO_MOVE = 127 << 48  # has no letters, and so comes after every move


class Position(NamedTuple):
    """What each cell holds, the set of filled cells, each cell's neighbours, and the used words."""

    cells: Codes
    filled: Ints
    near: Ints
    used: Flags


def cell_number(cell: Cell) -> int:
    return cell[0] * MAX_SIZE + cell[1]


def cell_set(cells: Iterable[int]) -> Ints:
    high, low = divmod(sum(1 << cell for cell in cells), 2**64)
    return np.array([low, high], np.uint64).view(np.int64)


@cache
def neighbour_sets(size: int, diagonal: bool) -> Ints:
    near = np.zeros((CELLS, 2), np.int64)
    for cell, others in neighbours(size, diagonal).items():
        near[cell_number(cell)] = cell_set(map(cell_number, others))
    return near


@helper
def only(cell: int) -> tuple[int, int]:
    """The set of one cell."""
    return (cell < 64) << (cell & 63), (cell >= 64) << (cell & 63)


@helper
def take_cell(low: int, high: int) -> tuple[int, int, int]:
    """A set's first cell, and the rest of the set."""
    if low:
        return trailing_zeros(low), low & (low - 1), high
    return 64 + trailing_zeros(high), low, high & (high - 1)


@helper
def flip(position: Position, cell: int, letter: int) -> None:
    """Write in an empty cell, or write EMPTY in a filled one."""
    low, high = only(cell)
    position.cells[cell] = letter
    position.filled[0] ^= low
    position.filled[1] ^= high


@helper
def make(position: Position, move: int) -> None:
    flip(position, cell_of(move), letter_of(move))
    position.used[word_of(move)] = True


@helper
def take_back(position: Position, move: int) -> None:
    flip(position, cell_of(move), EMPTY)
    position.used[word_of(move)] = False


@helper
def move_of(length: int, word: int, cell: int, letter: int) -> int:
    return (127 - length) << 48 | word << 16 | cell << 8 | letter


@helper
def length_of(move: int) -> int:
    return 127 - (move >> 48)


@helper
def word_of(move: int) -> int:
    return (move >> 16) & 0xFFFFFFFF


@helper
def cell_of(move: int) -> int:
    return (move >> 8) & 0xFF


@helper
def letter_of(move: int) -> int:
    return move & 0xFF
