"""Upper bounds on a heuristic's score, for every x of a shape at once: lane x has the shape at x.

A placement that clears no line changes the board's features only around the piece. Most of the
changes are counted exactly. The wells and steps of the piece's own columns are taken to vanish, and
no new ones to appear. A bound is the gain over the board's own score, in whole units, plus `BIAS`.
"""

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.jit.intrinsics import count_ones
from puzzlelab.lab.jit.simd import (
    LANES,
    Lanes,
    Words,
    bit_counts,
    bit_lengths,
    in_any,
    left_neighbours,
    load,
    maximum,
    minimum,
    nonzero,
    splat,
    store,
)
from puzzlelab.tetromino.engine.bitboard import (
    SHAPE_BOTTOMS,
    SHAPE_COLUMNS,
    SHAPE_HEIGHTS,
    SHAPE_WIDTHS,
    CompiledRules,
    landing_rows,
)
from puzzlelab.tetromino.engine.features import column_steps
from puzzlelab.tetromino.engine.lookahead import HEIGHTS_WORDS
from puzzlelab.tetromino.players import FEATURES

Units = NDArray[np.int64]

UNITS = 1 << 18  # in the largest weight. All the features together change by less than 4,096
SLACK = 2048  # so rounding the weights to units costs less than this
BIAS = 1 << 30  # makes every bound positive, and leaves 0 for an x past the wall
ONLY_COSTS = ("wells", "deep_wells", "bumpiness", "max_height")  # no bound holds if these are gains

# Rows of the room. Each has a word for each column, and spare ones on both sides.
WALLED, INSIDE, HOLED, RELIEF, FULL_BEFORE, FULL_FROM, END = (
    HEIGHTS_WORDS + LANES + 2 * LANES * row for row in range(7)
)
LANDING, _, ROWS, COLUMNS, HOLES, WELLS, DEPTH, HOLED_ROWS, _, DEEP, AREA, _, STEPS, _ = range(
    len(FEATURES)
)


@helper
def survey(
    rules: CompiledRules, units: Units, board: Lanes, wells: Lanes, deep_wells: Lanes, room: Words
) -> int:
    """Write down what `bounds` needs to know of a board, and return its rows with holes as bits."""
    inside = load(rules.inside, 0)
    heights = bit_lengths(board)
    holes = ((splat(1) << heights) - 1) ^ board
    steps = column_steps(rules, heights)
    steps += left_neighbours(steps, 0)
    store(room, WALLED, board)
    room[WALLED - 1] = room[WALLED + rules.width] = rules.inside[0]
    store(room, INSIDE, inside & 1)
    store(room, INSIDE + LANES, splat(0))
    store(room, HOLED, minimum(holes, splat(1)))
    costs = wells * units[WELLS] + deep_wells * units[DEEP] + steps * units[STEPS]
    store(room, RELIEF, splat(0) - costs)
    before = beyond = room[FULL_FROM + rules.width] = rules.inside[0]
    for x in range(rules.width):  # the rows that are full to the left of x, and from x on
        room[np.uint64(FULL_BEFORE + x)] = before
        before &= room[np.uint64(WALLED + x)]
        beyond &= room[np.uint64(WALLED + rules.width - 1 - x)]
        room[np.uint64(FULL_FROM + rules.width - 1 - x)] = beyond
    return in_any(holes)


@helper
def bounds(units: Units, holed_rows: int, shape: int, room: Words) -> tuple[Lanes, int]:
    """The bound at each x, and as bits each x that clears a line, for which it means nothing."""
    width, height = SHAPE_WIDTHS[shape], SHAPE_HEIGHTS[shape]
    y = landing_rows(room, shape)
    full: Lanes = load(room, FULL_BEFORE) & load(room, FULL_FROM + width)
    rows = splat(holed_rows)
    gain = y * units[LANDING]
    holes = overhangs = buried = on_left = on_right = splat(0)
    for column in range(width):
        drawn = SHAPE_COLUMNS[(2 * shape + 1) * LANES + column]
        cells = splat(drawn) << y
        top, bottom = load(room, column), y + SHAPE_BOTTOMS[shape, column]
        overhang = minimum(bottom - top, splat(1))
        holes = holes + (bottom - top)
        overhangs = overhangs + overhang
        buried = buried + maximum(overhang, load(room, HOLED + column)) * count_ones(drawn)
        rows |= (splat(1) << bottom) - (splat(1) << top)
        on_left = on_left | cells & load(room, WALLED + column - 1)
        on_right = on_right | cells & load(room, WALLED + column + 1)
        full &= cells | load(room, WALLED + column)
        gain += load(room, RELIEF + column)
    # Each row of the piece splits a run of empty cells, but for each side on which it touches.
    runs = splat(height) - bit_counts(on_left >> y | on_right >> y << height)
    gain += runs * (2 * units[ROWS]) + overhangs * (2 * units[COLUMNS])
    gain += holes * (units[HOLES] + units[AREA]) + buried * units[DEPTH]
    gain += (bit_counts(rows) - count_ones(holed_rows)) * units[HOLED_ROWS]
    gain += BIAS + 4 * units[AREA] + (height - 1) * units[LANDING] // 2
    fits = splat(0) - load(room, INSIDE + width - 1)
    return gain & fits, nonzero(full & fits)
