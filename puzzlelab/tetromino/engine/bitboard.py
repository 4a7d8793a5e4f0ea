"""The field as bits: lane x is column x, and its bit y is the cell (x, y).

    bit 2    . # . .
    bit 1    # # . #        is  [0b011, 0b111, 0b000, 0b011, 0, 0, ...]
    bit 0    # # . #

Lanes past the field's width are 0. A shape is a number in `rules.SHAPES`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.jit.intrinsics import leading_zeros
from puzzlelab.lab.jit.simd import (
    LANES,
    Lanes,
    Words,
    bit_lengths,
    in_all,
    load,
    maximum,
    nonzero,
    splat,
    store,
)
from puzzlelab.tetromino.rules import PIECES, SHAPES, Cells, Rules

SPAN = 4  # the widest shape
ABSENT = 99  # the bottom of a column that a shape does not have: too high to touch anything


def columns_of(cells: Cells) -> Words:
    columns = np.zeros(LANES, np.uint32)
    for x, y in cells:
        columns[x] |= 1 << y
    return columns


def cells_in(columns: Words) -> Cells:
    words = columns.tolist()
    return frozenset(
        (x, y) for x, word in enumerate(words) for y in range(word.bit_length()) if word >> y & 1
    )


SHAPE_WIDTHS = np.array([shape.width for shape in SHAPES])
SHAPE_HEIGHTS = np.array([shape.height for shape in SHAPES])
SHAPE_BOTTOMS = np.array(
    [
        [min((y for x, y in shape.cells if x == column), default=ABSENT) for column in range(SPAN)]
        for shape in SHAPES
    ]
)
# Each shape's columns follow 16 empty ones, so loading from further back moves it to the right.
SHAPE_COLUMNS = np.concatenate([np.pad(columns_of(shape.cells), (LANES, 0)) for shape in SHAPES])
SHAPE_PIECES = np.array([PIECES.index(shape.piece) for shape in SHAPES])
# Piece p's shapes are FIRST_SHAPES[p] to FIRST_SHAPES[p + 1].
FIRST_SHAPES = np.searchsorted(SHAPE_PIECES, range(len(PIECES) + 1))


class CompiledRules(NamedTuple):
    """`Rules` for kernels."""

    width: int
    height: int
    ceiling: int  # a stack higher than this, after clearing, loses
    dealt: NDArray[np.int64]  # the numbers of the pieces
    inside: Words  # the cells of the field
    bag: int  # as bits, the pieces of a full bag; 0 if they are dealt independently
    preview: int


def compile_rules(rules: Rules) -> CompiledRules:
    cells = frozenset((x, y) for x in range(rules.width) for y in range(rules.height))
    dealt = [PIECES.index(piece) for piece in rules.pieces]
    return CompiledRules(
        width=rules.width,
        height=rules.height,
        ceiling=rules.height - 1 if rules.ending == "top-row" else rules.height,
        dealt=np.array(dealt, np.int64),
        inside=columns_of(cells),
        bag=sum(1 << piece for piece in dealt) if rules.dealer == "bag" else 0,
        preview=rules.preview,
    )


def new_heights() -> Words:
    """Room for `measure`, with spare columns for shapes near the right wall to look at."""
    return np.zeros(LANES + SPAN, np.uint32)


@helper
def measure(board: Lanes, heights: Words) -> None:
    store(heights, 0, bit_lengths(board))


@helper
def landing_row(heights: Words, shape: int, x: int) -> int:
    """The y at which a shape, dropped with its left edge at x, comes to rest."""
    y = 0
    for column in range(SPAN):
        y = max(y, heights[np.uint64(x + column)] - SHAPE_BOTTOMS[np.uint64(shape), column])
    return y


@helper
def landing_rows(heights: Words, shape: int) -> Lanes:
    """`landing_row` for every x."""
    rows = splat(0)
    for column in range(SPAN):
        rows = maximum(rows, load(heights, column) - SHAPE_BOTTOMS[np.uint64(shape), column])
    return rows


@helper
def leaves_gap(heights: Words, shape: int, x: int, y: int) -> bool:
    """Is there an empty cell right under the landed shape?"""
    gap = False
    for column in range(SHAPE_WIDTHS[shape]):
        gap |= heights[x + column] < y + SHAPE_BOTTOMS[shape, column]
    return gap


@helper
def shape_at(shape: int, x: int, y: int) -> Lanes:
    return load(SHAPE_COLUMNS, (2 * shape + 1) * LANES - x) << y


@helper
def land(rules: CompiledRules, board: Lanes, shape: int, x: int, y: int) -> tuple[Lanes, int, bool]:
    """The board after the shape lands and full rows go, those rows as bits, and whether it lost."""
    board = board | shape_at(shape, x, y)
    if y + SHAPE_HEIGHTS[np.uint64(shape)] > rules.height:
        return board, 0, True
    full = rest = in_all(board | ~load(rules.inside, 0)) & ((1 << rules.height) - 1)
    while rest:  # from the highest row down, so that the others stay where they are
        below = (1 << (63 - leading_zeros(rest))) - 1
        board = (board & below) | ((board >> 1) & ~below)
        rest &= below
    return board, full, nonzero(board >> rules.ceiling) != 0
