"""Matching a pattern at every position of the field at once.

The board is spread into planes: the cells that are filled (with and without the walls), the empty
ones, and those under open sky. In a plane, bit 0 is the floor and bit y + 1 is row y. Each cell of
a picture is then one test: load its plane from its own column on, and shift by its own row. ANDing
a pattern's tests leaves a bit for each position where it matches. Only the patterns that pass
the sieve are tested.
"""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.jit.intrinsics import trailing_zeros
from puzzlelab.lab.jit.simd import (
    LANES,
    Lanes,
    Words,
    bit_lengths,
    load,
    nonzero,
    pooled,
    splat,
    store,
)
from puzzlelab.tetromino.engine.bitboard import FIRST_SHAPES, CompiledRules
from puzzlelab.tetromino.engine.sieve import SIEVE_BITS, note_slopes, sieves_of, sift
from puzzlelab.tetromino.programs.pattern import (
    EMPTY,
    FILLED,
    PIECE,
    Pattern,
    piece_cells,
    shape_of,
)
from puzzlelab.tetromino.programs.program import MAX_PATTERNS, Program, numbers_in_use
from puzzlelab.tetromino.rules import FALLBACK_X, PIECES

# Where each plane starts. The empty lanes between them fail any test that reaches past a wall.
# The first LANES words are the sieve's room for the slopes.
WALLED, SOLID, VACANT, SKY = (2 * LANES + 2 * LANES * plane for plane in range(4))
ABOVE_FLOOR = SKY + 2 * LANES  # a plane that never changes
EDGES = ABOVE_FLOOR + LANES  # nor does this: the floor and the right wall
PLANE_WORDS = EDGES + LANES
NO_PATTERN = -1
FALLBACK_COLUMNS = np.array([1 << FALLBACK_X[piece] for piece in PIECES])

GROUP = 8  # tests between two looks at whether any position is left: a look costs more than a test
# A step is a group of one pattern's tests, in 64 bytes.
STEP = np.dtype(
    [
        ("starts", np.uint16, GROUP),
        ("shifts", np.uint32, GROUP),
        ("is_last", np.int64),
        ("pattern", np.int32),
        ("shape", np.int32),
    ]
)


class Matcher(NamedTuple):
    """`Program` for kernels."""

    first_steps: NDArray[np.int64]  # piece p's steps are first_steps[p] to first_steps[p + 1]
    steps: NDArray[np.void]
    first_sieves: NDArray[np.int64]  # likewise
    sieves: Words  # a pattern's bit in its piece's sieves is its first step's place in the piece's


def matcher_of(program: Program) -> Matcher:
    first_steps, first_sieves = [0], [0]
    steps: list[bytes] = []
    numbers: list[int] = []
    by_bit: dict[int, Pattern] = {}
    for piece in PIECES:
        for number in numbers_in_use(program, piece):
            pattern = program.patterns[number]
            by_bit[first_sieves[-1] * SIEVE_BITS + len(steps) - first_steps[-1]] = pattern
            steps += _steps_of(pattern)
            numbers += [number] * (len(steps) - len(numbers))
        first_sieves.append(first_sieves[-1] + ceil((len(steps) - first_steps[-1]) / SIEVE_BITS))
        first_steps.append(len(steps))
    records = np.frombuffer(bytearray().join(steps), STEP)
    records["pattern"] = numbers
    return Matcher(
        first_steps=np.array(first_steps, np.int64),
        steps=records,
        first_sieves=np.array(first_sieves, np.int64),
        sieves=sieves_of(by_bit, first_sieves[-1]),
    )


@lru_cache(2 * MAX_PATTERNS)  # working these out takes longer than a short run
def _steps_of(pattern: Pattern) -> tuple[bytes, ...]:
    tests = tests_of(pattern)
    tests += (tests[-1],) * (-len(tests) % GROUP)  # to fill the last group
    steps = []
    for at in range(0, len(tests), GROUP):
        starts, shifts = zip(*tests[at : at + GROUP], strict=True)
        step = (starts, shifts, at + GROUP == len(tests), NO_PATTERN, shape_of(pattern))
        steps.append(np.array(step, STEP).tobytes())
    return tuple(steps)


def tests_of(pattern: Pattern) -> tuple[tuple[int, int], ...]:
    """(where to load, how far to shift) for each cell that matters, the likeliest to fail first."""
    piece = piece_cells(pattern)
    # Open sky over the piece's underside frees the cells above; its top need only be in the field.
    underside = sorted((x, y) for x, y in piece if (x, y - 1) not in piece)
    top = max(piece, key=lambda cell: (cell[1], cell in underside))
    planes = {FILLED: SOLID if pattern.nowalls else WALLED, EMPTY: VACANT, PIECE: SKY}
    cells = [
        cell
        for cell, kind in pattern.cells.items()
        if kind != PIECE or cell in underside or cell == top
    ]
    bottom = min(y for _, y in cells)
    # A high filled cell and a low open one seldom go together, so the two kinds alternate.
    filled = [cell for cell in cells if pattern.cells[cell] == FILLED]
    filled.sort(key=lambda cell: -cell[1])
    others = sorted((cell for cell in cells if cell not in filled), key=lambda cell: cell[1])
    cells.sort(key=lambda cell: filled.index(cell) if cell in filled else others.index(cell))
    tests = tuple((planes[pattern.cells[x, y]] + x, y - bottom) for x, y in cells)
    return (*tests, (ABOVE_FLOOR, 0)) if pattern.nofloor else tests


def new_planes(rules: CompiledRules) -> Words:
    """Room for `spread`, with what is the same for every board already drawn."""
    planes = np.zeros(PLANE_WORDS, np.uint32)
    planes[[WALLED - 1, WALLED + rules.width]] = (2 << rules.height) - 1
    planes[ABOVE_FLOOR:EDGES] = ~np.uint32(1)
    planes[EDGES:] = planes[WALLED : WALLED + LANES] | rules.inside & 1
    return planes


@helper
def spread(rules: CompiledRules, board: Lanes, planes: Words) -> None:
    inside = load(rules.inside, 0)
    store(planes, WALLED, (board << 1) | load(planes, EDGES))
    store(planes, SOLID, (board << 1) | (inside & 1))
    store(planes, VACANT, (inside & ~board) << 1)
    store(planes, SKY, (inside & (~splat(0) << bit_lengths(board))) << 1)


@helper
def _positions(steps: NDArray[np.void], at: int, planes: Words) -> Lanes:
    """Where the pattern whose first step this is matches."""
    positions = ~splat(0)
    while True:
        step = steps[np.uint64(at)]
        for test in range(GROUP):
            positions &= load(planes, step["starts"][test]) >> step["shifts"][test]
        at += 1
        if step["is_last"] or not nonzero(positions):
            return positions


@helper
def match(
    rules: CompiledRules, matcher: Matcher, board: Lanes, piece: int, planes: Words
) -> tuple[int, int, int]:
    """The first pattern that matches, its shape, and as bits the x of each lowest match."""
    note_slopes(bit_lengths(board), planes)
    spread(rules, board, planes)
    first = matcher.first_steps[np.uint64(piece)]
    sieves = matcher.first_sieves
    for sieve in range(sieves[np.uint64(piece)], sieves[np.uint64(piece + 1)]):
        candidates = sift(matcher.sieves, sieve, rules.width, planes)
        while candidates:
            at = first + trailing_zeros(candidates)
            positions = _positions(matcher.steps, at, planes)
            if nonzero(positions):
                step = matcher.steps[np.uint64(at)]
                rows = pooled(positions)
                return step["pattern"], step["shape"], nonzero(positions & (rows ^ (rows - 1)))
            candidates &= candidates - 1
        first += SIEVE_BITS
    return NO_PATTERN, FIRST_SHAPES[piece], FALLBACK_COLUMNS[piece]
