"""Writing numbers into layouts, with every way to do so exactly as likely.

One random fraction gives many choices: multiply it by the number of options, take the whole part,
and go on with the rest. Lemire's test on what is finally left makes the choices exactly even.
"""

from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.bingo.counting import ROW_CELLS, LayoutBits, pack
from puzzlelab.bingo.rules import CELLS, COLUMNS, ROWS, STRIP, Cards, column_edges, subsets
from puzzlelab.lab.arrays import Bytes, Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.random_streams import draw, stream

FRACTION_BITS = 52  # leaves room to multiply by 2,047; a ticket has under 2⁴⁴ fillings
ONE = 2**FRACTION_BITS
WIDEST = 11  # numbers in a column
POOL_SHIFT = 8 * ROWS
Pools = NDArray[np.uint16]


class Fillings(NamedTuple):
    """Every way to fill a column's cells from a pool, the mask of its numbers that are unused.

    A *pick* is one of at most 165 sets of one, two or three numbers, so the tables stay in cache.
    """

    menus: NDArray[np.uint32]  # [pool << 3 | cells]: where its picks start << 8 | how many
    picks: Bytes
    placed: Ints  # [cells << 8 | pick]: a byte for each row's number, from 0; then the pick's mask


@cache
def _fillings() -> Fillings:
    pools = np.arange(2**WIDEST)[:, np.newaxis]
    picks = np.zeros(0, np.uint8)
    menus = np.zeros((2**WIDEST, 2**ROWS), np.uint32)
    placed = np.zeros((2**ROWS, 256), np.int64)
    for count in range(1, ROWS + 1):
        masks = subsets(WIDEST, count)
        numbers = np.array(list(combinations(range(WIDEST), count)))
        pool, pick = np.nonzero(pools & masks == masks)
        how_many = np.bincount(pool)
        for cells, rows in zip(subsets(ROWS, count), combinations(range(ROWS), count), strict=True):
            menus[:, cells] = (len(picks) + np.cumsum(how_many) - how_many) << 8 | how_many
            placed[cells, : len(masks)] = masks << POOL_SHIFT | numbers @ 256 ** np.array(rows)
        picks = np.append(picks, pick.astype(np.uint8))
    return Fillings(menus.ravel(), picks, placed.ravel())


@helper
def draw_fraction(state: np.uint64) -> tuple[np.uint64, int]:
    """The stream's next state, and a fraction in units of 1 / ONE."""
    state, bits = draw(state)
    return state, int(np.int64(bits >> np.uint64(64 - FRACTION_BITS)))


@helper
def next_digit(fraction: int, options: int) -> tuple[int, int]:
    """A choice in range(options), and the fraction that is left."""
    return fraction * options >> FRACTION_BITS, fraction * options & (ONE - 1)


@helper
def is_even(fraction: int, outcomes: int) -> bool:
    """False for the few leftovers that would favour some outcomes: draw again."""
    return fraction >= outcomes or fraction >= ONE % outcomes


@kernel
def _fill(
    layouts: LayoutBits,
    tables: Fillings,
    lowest: Ints,
    pools: Pools,
    seed: int,
    first: int,
    out: Cards,
) -> None:
    """Each ticket of a card leaves its pools to the next, so a strip uses each number once.

    `lowest[column << 3 | cells]` has the column's first number in the byte of each filled row.
    """
    at = 0
    for card in range(len(layouts)):
        state = stream(seed, first + card)
        for ticket in range(layouts.shape[1]):
            layout = layouts[card, ticket]
            own_pools = np.uint64(ticket * COLUMNS)
            while True:
                state, fraction = draw_fraction(state)
                outcomes = 1
                for column in range(COLUMNS):
                    pool = pools[own_pools + np.uint64(column)]
                    cells = layout >> ROWS * column & 7
                    menu = tables.menus[pool << ROWS | cells]
                    options: Any = np.int64(menu & 255)
                    choice, fraction = next_digit(fraction, options)
                    outcomes *= options
                    pick = tables.picks[np.uint64(np.int64(menu >> 8) + choice)]
                    numbers = tables.placed[cells << 8 | pick] + lowest[column << ROWS | cells]
                    pools[own_pools + np.uint64(COLUMNS + column)] = pool ^ numbers >> POOL_SHIFT
                    for row in range(ROWS):
                        out[np.uint64(at + COLUMNS * row + column)] = numbers >> 8 * row & 255
                if is_even(fraction, outcomes):
                    break
            at += CELLS


def fill(layouts: LayoutBits, numbering: str, seed: int, first: int) -> Cards:
    """Tickets from layouts of shape (n,), or strips from (n, 6): a run's cards from `first` on."""
    edges = column_edges(numbering)
    lowest = np.outer(edges[:-1], pack(ROW_CELLS[: 2**ROWS, :ROWS], 8)).ravel()
    pools = np.tile(2 ** np.diff(edges) - 1, STRIP + 1).astype(np.uint16)
    out = np.empty((*layouts.shape, ROWS, COLUMNS), np.uint8)
    _fill(layouts.reshape(len(layouts), -1), _fillings(), lowest, pools, seed, first, out.ravel())
    return out
