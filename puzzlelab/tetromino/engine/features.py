"""Heuristic players: every placement's features, counted on all columns at once."""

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
    nonzero,
    right_neighbours,
    splat,
    total,
)
from puzzlelab.tetromino.engine.bitboard import (
    FIRST_SHAPES,
    SHAPE_HEIGHTS,
    SHAPE_WIDTHS,
    CompiledRules,
    land,
    landing_row,
    shape_at,
)
from puzzlelab.tetromino.players import FEATURES

Weights = NDArray[np.float64]
BoardCounts = tuple[int, int, int, int, int, int, int]

# Adding across lanes is the slow step, so several counts share a word: none passes 10 bits.
COUNT_BITS = 10
COUNT_MASK = (1 << COUNT_BITS) - 1
SLOPES = 5  # the height differences -2 to 2
FIRST, WELLS, DEEP_WELLS = map(FEATURES.index, ("row_transitions", "wells", "deep_wells"))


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
def _under_wells(well: Lanes, board: Lanes) -> int:
    """What deep_wells adds to wells: the depths of the other empty cells that a well opens into."""
    others = ~(board | well)
    under = (well >> 1) & others
    added = 0
    while nonzero(under):
        added += total(_depths(under, board))
        under = (under >> 1) & others
    return added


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
def _weighted(value: float, weights: Weights, features: BoardCounts, wells: int) -> float:
    """Always added up in one order, so that rounding breaks no tie."""
    for at in range(len(features)):
        value += weights[FIRST + at] * (wells if FIRST + at == WELLS else features[at])
    return value


@helper
def score(
    rules: CompiledRules, weights: Weights, board: Lanes, shape: int, x: int, y: int, best: float
) -> float:
    """The weighted features of one placement; minus infinity if it loses or can't beat `best`."""
    after, full, lost = land(rules, board, shape, x, y)
    if lost:
        return -np.inf
    eroded = count_ones(full) * total(bit_counts(shape_at(shape, x, y) & full)) if full else 0
    value: float = weights[0] * (y + (SHAPE_HEIGHTS[shape] - 1) / 2) + weights[1] * eroded
    features = board_features(rules, after, False)
    # Wells take loops to count, and most placements fall short even without them.
    wells_cost = weights[WELLS] <= 0 and weights[DEEP_WELLS] <= 0
    if wells_cost and _weighted(value, weights, features, 0) <= best:
        return -np.inf
    well = _well_cells(rules, after)
    wells = total(_depths(well, after))
    value = _weighted(value, weights, features, wells)
    if weights[DEEP_WELLS]:
        value += weights[DEEP_WELLS] * (wells + _under_wells(well, after))
    return value


@helper
def best_placement(
    rules: CompiledRules, weights: Weights, board: Lanes, piece: int, heights: Words
) -> tuple[int, int]:
    """The shape and x with the best score. Ties go to the first rotation, and then to the left."""
    best, best_shape, best_x = -np.inf, FIRST_SHAPES[piece], 0
    for shape in range(FIRST_SHAPES[piece], FIRST_SHAPES[piece + 1]):
        for x in range(rules.width - SHAPE_WIDTHS[shape] + 1):
            value = score(rules, weights, board, shape, x, landing_row(heights, shape, x), best)
            if value > best:
                best, best_shape, best_x = value, shape, x
    return best_shape, best_x
