"""Exact counts of layouts, tickets and strips. The sampler and the audit both rest on them.

A ticket's *pattern* is how many numbers each column holds. A layout is 27 bits, three for each
column: bit `3 * column + row` is set where there is a number.
"""

import math
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.bingo.rules import COLUMNS, PER_ROW, PER_TICKET, ROWS, STRIP, column_sizes, subsets
from puzzlelab.lab.arrays import Ints

BigInts = NDArray[Any]  # Python's own, which cannot overflow
LayoutBits = NDArray[np.int32]

PATTERNS = np.array(
    [counts for counts in product((1, 2, 3), repeat=COLUMNS) if sum(counts) == PER_TICKET], np.int64
)
FULL_COLUMNS = (PATTERNS == ROWS).sum(axis=1)
ALL_COLUMNS = 2**COLUMNS - 1
VALID_ROWS = subsets(COLUMNS, PER_ROW)
# [row mask, column]: 1 where the row has a number.
ROW_CELLS = np.arange(ALL_COLUMNS + 1)[:, np.newaxis] >> np.arange(COLUMNS) & 1
_FACTORIALS = np.array([1, 1, 2, 6])[PATTERNS].prod(axis=1)
_SCALE = math.lcm(*_FACTORIALS.tolist())


def pack(fields: Ints, width: int) -> Ints:
    """The last axis as one integer, `width` bits for each item, the first item lowest."""
    return fields @ (1 << width * np.arange(fields.shape[-1], dtype=np.int64))


_IN_A_LAYOUT = pack(ROW_CELLS, ROWS).astype(np.int32)
_IN_A_PATTERN = pack(ROW_CELLS, 2).astype(np.int32)
_PATTERN_AT = np.full(4**COLUMNS, -1, np.int16)
_PATTERN_AT[pack(PATTERNS, 2)] = np.arange(len(PATTERNS))


def layout_of(top: Ints, middle: Ints, bottom: Ints) -> LayoutBits:
    """Layouts from their rows' masks."""
    return _IN_A_LAYOUT[top] | _IN_A_LAYOUT[middle] << 1 | _IN_A_LAYOUT[bottom] << 2


def pattern_of(top: Ints, middle: Ints, bottom: Ints) -> NDArray[np.int16]:
    """Places in PATTERNS from the rows' masks, or -1 where the layout is not valid."""
    return _PATTERN_AT[_IN_A_PATTERN[top] + _IN_A_PATTERN[middle] + _IN_A_PATTERN[bottom]]


class Layouts(NamedTuple):
    """Every valid layout, sorted by pattern."""

    bits: LayoutBits
    rows: NDArray[np.int16]  # [row, layout]
    per_pattern: Ints


@cache
def layouts() -> Layouts:
    pattern = pattern_of(*np.ix_(VALID_ROWS, VALID_ROWS, VALID_ROWS))
    valid = pattern >= 0
    rows = np.array([VALID_ROWS.astype(np.int16)[index] for index in np.nonzero(valid)])
    rows = rows.take(np.argsort(pattern[valid], kind="stable"), axis=1)
    return Layouts(layout_of(*rows), rows, np.bincount(pattern[valid]).astype(np.int64))


def ticket_ways(numbering: str, *, numbered: bool = True) -> BigInts:
    """How many tickets, or just layouts, have each pattern."""
    choices = np.array(
        [[math.comb(size, count) for count in range(ROWS + 1)] for size in column_sizes(numbering)]
    )
    fillings = choices[np.arange(COLUMNS), PATTERNS].prod(axis=1) if numbered else 1
    return np.asarray(layouts().per_pattern * fillings, object)


class Debts(NamedTuple):
    """The states of a strip that is dealt ticket by ticket.

    Each ticket takes one number from every column, and six *extra* ones. A state is the extras that
    the columns still owe, sorted, since only the amounts matter. The first state is the start, the
    last but one a finished strip, and the last a dead end.
    """

    owed: Ints  # [state, rank], without the dead end
    after: NDArray[np.int16]  # [state, pattern]: the next state. A pattern's columns are ranks


@cache
def debts(numbering: str) -> Debts:
    owed = [tuple(sorted((column_sizes(numbering) - STRIP).tolist()))]
    after = []
    for state in owed:  # which grows as new states are met
        rest = np.sort(np.array(state) - (PATTERNS - 1), axis=1)
        tickets_left = sum(state) // (PER_TICKET - COLUMNS) - 1
        payable = (rest[:, 0] >= 0) & (rest[:, -1] <= (ROWS - 1) * tickets_left)
        _, first, which = np.unique(pack(rest[payable], 4), return_index=True, return_inverse=True)
        met = [tuple(debt) for debt in rest[payable][first].tolist()]
        owed += [debt for debt in met if debt not in owed]
        after.append(np.full(len(PATTERNS), -1, np.int16))
        after[-1][payable] = np.array([owed.index(debt) for debt in met], np.int16)[which]
    table = np.array([*after, np.full(len(PATTERNS), -1)], np.int16)
    table[table < 0] = len(owed)
    return Debts(np.array(owed, np.int64), table)


def strip_ways(numbering: str, *, numbered: bool = True) -> BigInts:
    """[state, pattern]: the ways to finish an unfinished strip, starting with that pattern.

    A column of n numbers can be shared out as a, b, c... in n! / (a! b! c!...) ways. The n! is the
    same for every strip, so numbered strips are counted with each pattern divided by its factorials
    (and multiplied by _SCALE, to stay whole).
    """
    after = debts(numbering).after
    weights = (layouts().per_pattern * (_SCALE // _FACTORIALS if numbered else 1)).astype(object)
    ways = np.zeros(after[:-2].shape, object)
    totals = np.zeros(len(after), object)
    totals[-2] = 1
    for state in reversed(range(len(ways))):
        ways[state] = weights * totals[after[state]]
        totals[state] = ways[state].sum()
    return ways


def counts(*, numbering: str = "uk") -> dict[str, int]:
    """Count exactly the tickets and strips that there are.

    Args:
        numbering: "uk" has the columns 1-9, 10-19 ... 80-90; "tambola" has 1-10, 11-20 ... 81-90.

    Returns:
        The numbers of "layouts", "tickets", "strip layouts" and "strips". A layout is which cells
        hold a number. The same six tickets in another order are another strip.

    Example:
        >>> from puzzlelab import bingo
        >>> bingo.counts()["tickets"]
        3669688706217187500
    """
    shuffles = math.prod(map(math.factorial, column_sizes(numbering).tolist()))
    return {
        "layouts": len(layouts().bits),
        "tickets": ticket_ways(numbering).sum(),
        "strip layouts": strip_ways(numbering, numbered=False)[0].sum(),
        "strips": strip_ways(numbering)[0].sum() * shuffles // _SCALE**STRIP,
    }
