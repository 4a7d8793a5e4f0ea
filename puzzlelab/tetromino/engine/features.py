"""The features of a placement, counted on all columns at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.jit.intrinsics import count_ones
from puzzlelab.lab.jit.simd import (
    Lanes,
    Words,
    bit_counts,
    bit_lengths,
    in_any,
    left_neighbours,
    load,
    maximum,
    nonzero,
    right_neighbours,
    splat,
    total,
)
from puzzlelab.tetromino.engine.bitboard import SHAPE_HEIGHTS, CompiledRules, land, shape_at
from puzzlelab.tetromino.players import FEATURES, NINE
from puzzlelab.tetromino.rules import SHAPES

BoardCounts = tuple[int, int, int, int, int, int, int]

# Adding across lanes is the slow step, so several counts share a word: none passes 10 bits.
COUNT_BITS = 10
COUNT_MASK = (1 << COUNT_BITS) - 1
SLOPES = 5  # the height differences -2 to 2
WELLS, DEEP_WELLS, AGGREGATE_HEIGHT = map(
    FEATURES.index, ("wells", "deep_wells", "aggregate_height")
)
NINE_WANTED = (1 << NINE) - 1
SHAPE_CELLS = np.array([sorted(shape.cells) for shape in SHAPES])


class Moves(NamedTuple):
    """The features that belong to the moves and not to the board, summed over one move or two."""

    landing_height: float
    eroded_cells: int
    lines: int


@helper
def _well_cells(rules: CompiledRules, board: Lanes) -> Lanes:
    wall = (1 << rules.height) - 1
    inside = load(rules.inside, 0)
    walled = board | (~inside & wall)
    well: Lanes = inside & ~board & left_neighbours(walled, wall) & right_neighbours(walled, wall)
    return well


@helper
def _depths(cells: Lanes, board: Lanes) -> Lanes:
    """For each column: each of these cells counts itself and the empty cells right under it."""
    depths = splat(0)
    while nonzero(cells):
        depths += bit_counts(cells)
        cells = (cells >> 1) & ~board
    return depths


@helper
def column_wells(rules: CompiledRules, board: Lanes, wanted: int) -> tuple[Lanes, Lanes]:
    """Each column's wells and deep_wells. They take loops, so they are counted only if `wanted`."""
    if not wanted & (1 << WELLS | 1 << DEEP_WELLS):
        return splat(0), splat(0)
    well = _well_cells(rules, board)
    wells = deep_wells = _depths(well, board)
    if wanted & 1 << DEEP_WELLS:
        others = ~(board | well)
        under = (well >> 1) & others
        while nonzero(under):
            deep_wells = deep_wells + _depths(under, board)
            under = (under >> 1) & others
    return wells, deep_wells


@helper
def column_steps(rules: CompiledRules, heights: Lanes) -> Lanes:
    """How far each column's height is from the next one's; 0 by the wall."""
    rises = right_neighbours(heights, 0) - heights
    has_next = right_neighbours(load(rules.inside, 0), 0) & 1
    steps: Lanes = maximum(rises, splat(0) - rises) & (splat(0) - has_next)
    return steps


@helper
def board_features(rules: CompiledRules, board: Lanes, with_wells: bool) -> BoardCounts:
    """`FEATURES` from row_transitions to diversity. Wells are 0 unless they are asked for."""
    wall = (1 << rules.height) - 1
    inside = load(rules.inside, 0)
    walled = board | (~inside & wall)
    empty = inside & ~board
    heights = bit_lengths(board)
    holes = ((splat(1) << heights) - 1) ^ board

    # Both ends of a row are filled, so each run of empty cells makes two transitions. Likewise each
    # overhang makes two in a column, and the column's top makes one.
    run_starts = empty & left_neighbours(walled, wall)
    overhangs = board & (holes << 1)
    counts = total(
        bit_counts(run_starts)
        | bit_counts(overhangs) << COUNT_BITS
        | bit_counts(holes) << 2 * COUNT_BITS
    )

    depths = _depths(_well_cells(rules, board), board) if with_wells else splat(0)
    over_holes = board & ~(board ^ (board + 1))
    sums = total(bit_counts(over_holes) | depths << COUNT_BITS)

    slopes = (splat(4) << right_neighbours(heights, 0)) >> heights  # bit 2 + difference
    slopes &= ~((right_neighbours(inside, 0) & 1) - 1) & ((1 << SLOPES) - 1)
    seen = in_any(holes << SLOPES | slopes)
    return (
        2 * (counts & COUNT_MASK),  # row_transitions
        2 * (counts >> COUNT_BITS & COUNT_MASK) + rules.width,  # column_transitions
        counts >> 2 * COUNT_BITS,  # holes
        sums >> COUNT_BITS,  # wells
        sums & COUNT_MASK,  # hole_depth
        count_ones(seen >> SLOPES),  # rows_with_holes
        count_ones(seen & ((1 << SLOPES) - 1)),  # diversity
    )


@helper
def place(
    rules: CompiledRules, board: Lanes, shape: int, x: int, y: int, earlier: Moves
) -> tuple[Lanes, Moves, bool]:
    """The board after a placement, its move added to the `earlier` ones, and whether it lost."""
    after, full, lost = land(rules, board, shape, x, y)
    lines = count_ones(full)
    eroded = lines * total(bit_counts(shape_at(shape, x, y) & full)) if full else 0
    moves = Moves(
        earlier.landing_height + y + (SHAPE_HEIGHTS[shape] - 1) / 2,
        earlier.eroded_cells + eroded,
        earlier.lines + lines,
    )
    return after, moves, lost


@helper
def note_cells(shape: int, x: int, y: int, out: NDArray[np.int64]) -> None:
    """Write down the x and y of a placement's four cells."""
    for at in range(4):
        out[at, 0] = x + SHAPE_CELLS[np.uint64(shape), at, 0]
        out[at, 1] = y + SHAPE_CELLS[np.uint64(shape), at, 1]


@helper
def note_field(words: Words, start: int, out: NDArray[np.bool_]) -> None:
    """Write down the board that is stored there as bools, top row first."""
    height, width = out.shape
    for row in range(height):
        for x in range(width):
            out[row, x] = words[np.uint64(start + x)] >> (height - 1 - row) & 1


@helper
def all_features(
    rules: CompiledRules, board: Lanes, moves: Moves, wanted: int
) -> tuple[float, ...]:
    """`FEATURES`. Those whose bits are not in `wanted` may be left at 0."""
    rows, columns, holes, _, depth, holed_rows, diversity = board_features(rules, board, False)
    wells, deep_wells = column_wells(rules, board, wanted)
    area = bumpiness = highest = 0
    if wanted >> AGGREGATE_HEIGHT:
        heights = bit_lengths(board)
        area = total(heights)
        bumpiness = total(column_steps(rules, heights))
        highest = count_ones(in_any((splat(1) << heights) - 1))
    return (
        moves.landing_height,
        float(moves.eroded_cells),
        float(rows),
        float(columns),
        float(holes),
        float(total(wells)),
        float(depth),
        float(holed_rows),
        float(diversity),
        float(total(deep_wells)) if wanted & 1 << DEEP_WELLS else 0.0,
        float(area),
        float(moves.lines),
        float(bumpiness),
        float(highest),
    )
