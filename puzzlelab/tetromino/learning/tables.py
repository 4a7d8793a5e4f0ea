"""What the risk model sees of a board: a few counts, and the rows that it picks from tables.

Each column picks one row from each column table. A step is the rise from a column to the next,
from -4 to 4 or else the wall, as one decimal digit. A column's pair is the steps on its two sides.
"""

from itertools import accumulate

import numpy as np

from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.jit.intrinsics import count_ones
from puzzlelab.lab.jit.simd import (
    LANES,
    Lanes,
    Words,
    bit_counts,
    bit_lengths,
    in_all,
    in_any,
    left_neighbours,
    load,
    maximum,
    minimum,
    right_neighbours,
    splat,
    store,
    total,
)
from puzzlelab.tetromino.engine.bitboard import CompiledRules
from puzzlelab.tetromino.engine.features import board_features
from puzzlelab.tetromino.rules import MAX_HEIGHT

Counts = tuple[int, int, int, int, int, int, int, int, int]

COUNTS = 9  # the seven board features, the filled cells, and 1
STEEPEST, WALL = 4, 9
STEPS, PAIRS, TRIPLES = 10, 100, 1000
HEIGHTS, DEPTHS = MAX_HEIGHT + 1, 8
UNDER_CELLS, SIDE_CELLS = 6, 5
WHOLE_TABLES, COLUMN_TABLES = 3, 9
COARSE_TABLES = 4  # the first column tables, which are small
(
    BY_WHOLE,
    BY_TRIPLE,
    BY_PLACE_AND_PAIR,
    BY_COVER_AND_PAIR,
    BY_PLACE_AND_HEIGHT,
    BY_FOUR_STEPS,
    BY_HEIGHT_AND_PAIR,
    BY_HEADROOM_AND_TRIPLE,
    BY_CELLS_AND_PAIR,
    BY_SIDES,
    ROWS,
) = accumulate(
    [
        COUNTS,
        WHOLE_TABLES * HEIGHTS,
        TRIPLES,
        LANES * PAIRS,
        DEPTHS * PAIRS,
        LANES * HEIGHTS,
        STEPS * TRIPLES,
        HEIGHTS * PAIRS,
        DEPTHS * TRIPLES,
        PAIRS << UNDER_CELLS,
        4 << 2 * SIDE_CELLS,
    ]
)
PICK_ROOM = WHOLE_TABLES + COLUMN_TABLES * LANES
XS = np.arange(LANES, dtype=np.uint32)


@helper
def _cells(columns: Lanes, heights: Lanes, down: int, count: int) -> Lanes:
    """So many cells of each column, upwards from `down` below a height. The floor is filled."""
    cells: Lanes = (columns << down | (1 << down) - 1) >> heights & (1 << count) - 1
    return cells


@helper
def describe(rules: CompiledRules, board: Lanes, picks: Words, column_tables: int) -> Counts:
    """Return the counts, and fill `picks`: the whole board's three, and then table by table.

    `column_tables` is `COARSE_TABLES` or `COLUMN_TABLES`.
    """
    features = board_features(rules, board, True)
    row_changes, column_changes, holes, wells, hole_depth, holed_rows, diversity = features
    inside = load(rules.inside, 0)
    outside = (inside & 1) - 1
    heights = bit_lengths(board)
    stack = (splat(1) << heights) - 1
    picks[0] = BY_WHOLE + count_ones(in_all(stack | outside))  # the lowest column
    picks[1] = BY_WHOLE + HEIGHTS + count_ones(in_any(stack))  # the highest
    picks[2] = BY_WHOLE + 2 * HEIGHTS + holed_rows

    by_wall = right_neighbours(outside, -1)
    rises = right_neighbours(heights, 0) - heights + STEEPEST
    steps = minimum(maximum(rises, splat(0)), splat(2 * STEEPEST)) & ~by_wall | by_wall & WALL
    pairs = left_neighbours(steps, WALL) * STEPS + steps
    triples = pairs * STEPS + right_neighbours(steps, WALL)
    fours = left_neighbours(left_neighbours(steps, WALL), WALL) * TRIPLES + triples
    hole_tops = bit_lengths(stack ^ board)
    covers = minimum(heights - hole_tops, minimum(hole_tops, splat(1)) * (DEPTHS - 1))
    headroom = minimum(splat(rules.height) - heights, splat(DEPTHS - 1))
    under_top = _cells(board, heights, UNDER_CELLS + 1, UNDER_CELLS)
    left = _cells(left_neighbours(board, -1), heights, 3, SIDE_CELLS)
    right = _cells(right_neighbours(board | outside, -1), heights, 3, SIDE_CELLS)
    sides = (left << SIDE_CELLS | right) << 2 | under_top >> UNDER_CELLS - 2
    xs = load(XS, 0)

    first, width = WHOLE_TABLES, rules.width
    store(picks, first, triples + BY_TRIPLE)
    store(picks, first + width, xs * PAIRS + pairs + BY_PLACE_AND_PAIR)
    store(picks, first + 2 * width, covers * PAIRS + pairs + BY_COVER_AND_PAIR)
    store(picks, first + 3 * width, xs * HEIGHTS + heights + BY_PLACE_AND_HEIGHT)
    if column_tables > COARSE_TABLES:
        store(picks, first + 4 * width, fours + BY_FOUR_STEPS)
        store(picks, first + 5 * width, heights * PAIRS + pairs + BY_HEIGHT_AND_PAIR)
        store(picks, first + 6 * width, headroom * TRIPLES + triples + BY_HEADROOM_AND_TRIPLE)
        store(picks, first + 7 * width, under_top * PAIRS + pairs + BY_CELLS_AND_PAIR)
        store(picks, first + 8 * width, sides + BY_SIDES)
    row_changes -= 2 * rules.height
    filled = total(bit_counts(board))
    return row_changes, column_changes, holes, wells, hole_depth, holed_rows, diversity, filled, 1


@helper
def picks_on(rules: CompiledRules, column_tables: int) -> int:
    """How many of a board's picks come from the whole board and the first so many column tables."""
    return WHOLE_TABLES + column_tables * rules.width
