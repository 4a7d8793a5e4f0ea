"""Ruling out 32 patterns at once, at every position, by the slopes of the stack's surface.

A column is higher than a picture's "#" in it, and no higher than its "o". So a picture allows only
some slopes from each column to the next, and the walls only so near. A sieve has a row for each
slope and each wall, a word in the row for each place that it may have in a picture, and a bit in
the word for each pattern that allows it there. A pattern that passes may still not match.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.jit.simd import (
    LANES,
    Lanes,
    Words,
    in_any,
    load,
    maximum,
    minimum,
    right_neighbours,
    splat,
    store,
)
from puzzlelab.tetromino.programs.pattern import FILLED, PIECE, Pattern
from puzzlelab.tetromino.programs.program import MAX_PATTERNS

SIEVE_BITS = 32
STEEP = 3  # steeper slopes count as this: telling them apart rules out hardly any more
LEFT_WALL, RIGHT_WALL = 2 * STEEP + 1, 2 * STEEP + 2  # the rows after those of the slopes
ROWS = RIGHT_WALL + 1
ROW_BITS = 5
ROW = 1 << ROW_BITS  # word LANES - c is about the left side of column c, counted from the piece


@lru_cache(2 * MAX_PATTERNS)
def _allowed_by(pattern: Pattern) -> NDArray[np.bool_]:
    """A sieve for one pattern."""
    least: dict[int, int] = {}  # the bounds on the columns' heights
    most: dict[int, int] = {}
    for (x, y), kind in pattern.cells.items():
        if kind == FILLED:
            least[x] = max(least.get(x, y + 1), y + 1)
        elif kind == PIECE:
            most[x] = min(most.get(x, y), y)
    allowed = np.ones((ROWS, ROW), np.bool_)
    for x, height in most.items():
        if x + 1 in least:
            allowed[: STEEP + _clipped(least[x + 1] - height), LANES - x - 1] = False
        if x - 1 in least:
            allowed[STEEP + _clipped(height - least[x - 1]) + 1 : LEFT_WALL, LANES - x] = False
    # Only a "#" can be in a wall.
    reach = [(x, kind == FILLED and not pattern.nowalls) for (x, _), kind in pattern.cells.items()]
    left = min(x + in_wall for x, in_wall in reach)
    right = max(x - in_wall for x, in_wall in reach)
    allowed[LEFT_WALL, : LANES - left] = False
    allowed[RIGHT_WALL, LANES - right :] = False
    return allowed


def _clipped(slope: int) -> int:
    return max(-STEEP, min(slope, STEEP))


def sieves_of(by_bit: Mapping[int, Pattern], count: int) -> Words:
    """So many sieves in a row, whose bits are numbered on from one to the next."""
    allowed = np.zeros((count, ROWS, ROW, SIEVE_BITS), np.bool_)
    for bit, pattern in by_bit.items():
        allowed[bit // SIEVE_BITS, :, :, bit % SIEVE_BITS] = _allowed_by(pattern)
    return np.packbits(allowed, bitorder="little").view("<u4").astype(np.uint32)


@helper
def note_slopes(heights: Lanes, room: Words) -> None:
    """Write down where in a sieve the row starts for the slope from each column to the next."""
    rows = right_neighbours(heights, 0) - (heights - STEEP)
    store(room, 0, minimum(maximum(rows, splat(0)), splat(2 * STEEP)) << ROW_BITS)


@helper
def sift(sieves: Words, number: int, width: int, room: Words) -> int:
    """As bits, the patterns of one sieve that the surface allows at some x."""
    start = number * ROWS * ROW + LANES  # each row is loaded so that lane x has the piece at x
    passing = load(sieves, start + LEFT_WALL * ROW)
    passing &= load(sieves, start + RIGHT_WALL * ROW - width)
    for x in range(1, width):
        passing &= load(sieves, start + room[np.uint64(x - 1)] - x)
    return in_any(passing)
