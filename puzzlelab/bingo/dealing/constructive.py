"""The article's two ways to build a valid layout at the first attempt. It only sketches them.

Any two rows leave at most four columns empty, so only the last row is ever constrained.
"""

from functools import cache
from typing import Any

import numpy as np

from puzzlelab.bingo.counting import ALL_COLUMNS, ROW_CELLS, VALID_ROWS, LayoutBits, layout_of
from puzzlelab.bingo.rules import COLUMNS, PER_ROW, ROWS
from puzzlelab.lab.arrays import Floats, Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones
from puzzlelab.lab.jit.random_streams import below, draw, stream


@helper
def _row_by_cells(needed: Any, open_cells: Any, coins: Any) -> Any:
    """A row that covers the `needed` columns. An open cell tosses its coin, if it has a choice."""
    row = needed
    spare = PER_ROW - (COLUMNS - open_cells)
    for column in range(COLUMNS):
        is_open = ~needed >> column & 1
        number = is_open & (spare > 0) & ((spare == open_cells) | coins >> column)
        # Not in place: `row_chances` passes arrays, which grow by broadcasting.
        row = row | number << column
        spare = spare - number
        open_cells = open_cells - is_open
    return row


@kernel
def _construct(hinted: bool, fitting: Ints, fits: Ints, seed: int, first: int, out: Ints) -> None:
    for card in range(out.shape[1]):
        state = stream(seed, first + card)
        empty = ALL_COLUMNS
        for row in range(ROWS):
            state, bits = draw(state)
            needed = empty if row == ROWS - 1 else 0
            if hinted:
                out[row, card] = fitting[needed, below(bits, fits[needed])]
            else:
                coins = below(bits, 2**COLUMNS)
                out[row, card] = _row_by_cells(needed, COLUMNS - count_ones(needed), coins)
            empty &= ~out[row, card]


@cache
def _fitting_rows() -> tuple[Ints, Ints]:
    """For each set of needed columns: the rows, those that cover it first, and how many do."""
    misses = np.arange(ALL_COLUMNS + 1)[:, np.newaxis] & ~VALID_ROWS != 0
    return VALID_ROWS[np.argsort(misses, axis=1, kind="stable")], (~misses).sum(axis=1)


def constructed_layouts(method: str, seed: int, span: range) -> LayoutBits:
    """Layouts made by "cells" or by "hints"."""
    rows = np.empty((ROWS, len(span)), np.int64)
    _construct(method == "hints", *_fitting_rows(), seed, span.start, rows)
    return layout_of(*rows)


def row_chances(method: str) -> Floats:
    """[needed columns, row]: exactly how likely "cells" or "hints" is to make that row."""
    masks = np.arange(ALL_COLUMNS + 1)
    if method == "hints":
        made = [rows[:count] for rows, count in zip(*_fitting_rows(), strict=True)]
    else:
        open_cells = COLUMNS - ROW_CELLS.sum(axis=1, keepdims=True)
        made = _row_by_cells(masks[:, np.newaxis], open_cells, masks)
    return np.array([np.bincount(rows, minlength=len(masks)) / max(len(rows), 1) for rows in made])
