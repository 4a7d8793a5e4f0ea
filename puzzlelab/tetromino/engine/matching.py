"""Matching a pattern at every position of the field at once.

The board is spread into planes: the cells that are filled (with and without the walls), the empty
ones, and those under open sky. In a plane, bit 0 is the floor and bit y + 1 is row y. Each cell of
a picture is then one test: load its plane from its own column on, and shift by its own row. ANDing
a pattern's tests leaves a bit for each position where it matches.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.jit.simd import (
    LANES,
    Lanes,
    Words,
    bit_lengths,
    in_any,
    load,
    nonzero,
    splat,
    store,
)
from puzzlelab.tetromino.engine.bitboard import FIRST_SHAPES, CompiledRules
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
WALLED, SOLID, VACANT, SKY = (LANES + 2 * LANES * plane for plane in range(4))
ABOVE_FLOOR = SKY + 2 * LANES  # a plane that never changes
PLANE_WORDS = ABOVE_FLOOR + LANES
NO_PATTERN = -1
FALLBACK_COLUMNS = np.array([1 << FALLBACK_X[piece] for piece in PIECES])
RIGHT_WALLS = np.array([0] * LANES + [2**32 - 1] + [0] * LANES, np.uint32)  # load from 16 - width

GROUP = 8  # tests between two looks at whether any position is left: a look costs more than a test
# A step is a group of one pattern's tests. `skip` is the next pattern's first step.
STEP = np.dtype(
    [("starts", np.uint32, GROUP), ("shifts", np.uint32, GROUP)]
    + [(name, np.int32) for name in ("skip", "pattern", "shape")]
)


class Matcher(NamedTuple):
    """`Program` for kernels."""

    first_steps: NDArray[np.int64]  # piece p's steps are first_steps[p] to first_steps[p + 1]
    steps: NDArray[np.void]


def matcher_of(program: Program) -> Matcher:
    first_steps: list[int] = []
    steps: list[tuple[tuple[int, ...], tuple[int, ...], int, int, int]] = []
    for piece in PIECES:
        first_steps.append(len(steps))
        for number in numbers_in_use(program, piece):
            pattern = program.patterns[number]
            tests = tests_of(pattern)
            tests += (tests[-1],) * (-len(tests) % GROUP)  # to fill the last group
            skip = len(steps) + len(tests) // GROUP
            for at in range(0, len(tests), GROUP):
                starts, shifts = zip(*tests[at : at + GROUP], strict=True)
                steps.append((starts, shifts, skip, number, shape_of(pattern)))
    return Matcher(np.array([*first_steps, len(steps)], np.int64), np.array(steps, STEP))


@lru_cache(2 * MAX_PATTERNS)  # working these out takes longer than a short run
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
    planes[ABOVE_FLOOR:] = ~np.uint32(1)
    return planes


@helper
def spread(rules: CompiledRules, board: Lanes, planes: Words) -> None:
    inside = load(rules.inside, 0)
    floor = inside & 1
    right_wall = load(RIGHT_WALLS, LANES - rules.width) & ((2 << rules.height) - 1)
    store(planes, WALLED, (board << 1) | floor | right_wall)
    store(planes, SOLID, (board << 1) | floor)
    store(planes, VACANT, (inside & ~board) << 1)
    store(planes, SKY, (inside & (~splat(0) << bit_lengths(board))) << 1)


@helper
def match(
    rules: CompiledRules, matcher: Matcher, board: Lanes, piece: int, planes: Words
) -> tuple[int, int, int]:
    """The first pattern that matches, its shape, and as bits the x of each lowest match."""
    spread(rules, board, planes)
    at, end = matcher.first_steps[piece], matcher.first_steps[piece + 1]
    positions = ~splat(0)
    while at < end:
        step = matcher.steps[np.uint64(at)]
        for test in range(GROUP):
            positions &= load(planes, step["starts"][test]) >> step["shifts"][test]
        at += 1
        if not nonzero(positions):
            at, positions = step["skip"], ~splat(0)
        elif at == step["skip"]:
            rows = in_any(positions)
            return step["pattern"], step["shape"], nonzero(positions & (rows & -rows))
    return NO_PATTERN, FIRST_SHAPES[piece], FALLBACK_COLUMNS[piece]
