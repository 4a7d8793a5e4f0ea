"""Layouts for uniform tickets and strips: a pattern by its exact weight, then any of its layouts.

The one rounding is in the alias tables, where each pattern's chance is within 2⁻⁶² of the truth.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.bingo.counting import (
    BigInts,
    LayoutBits,
    debts,
    layouts,
    pack,
    strip_ways,
    ticket_ways,
)
from puzzlelab.bingo.dealing.numbers import draw_fraction, is_even, next_digit
from puzzlelab.bingo.rules import COLUMNS, ROWS, STRIP, column_sizes
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.lab.jit.random_streams import child_seed, draw, stream

SLOT_BITS, COIN_BITS = 11, 51
SLOTS, CAPACITY = 2**SLOT_BITS, 2**COIN_BITS
TOP_ROW = 0o111_111_111
States = NDArray[np.int16]


class Menu(NamedTuple):
    """What to draw from in each state. Pattern `p` has `bits[first[p] : first[p + 1]]`."""

    slots: Ints  # [state, slot]: alias tables of patterns
    after: States  # [state, pattern]
    first: Ints
    bits: LayoutBits


def alias_table(weights: BigInts) -> Ints:
    """Walker's table. Slot `i` is `threshold << SLOT_BITS | alias`: a lower coin gives `i`."""
    possible = np.flatnonzero(weights)
    edges = np.cumsum(weights[possible]) * (SLOTS * CAPACITY) // weights.sum()
    shares = np.zeros(SLOTS, np.int64)
    shares[possible] = np.diff(edges.astype(np.int64), prepend=0)
    # Lay the light slots' gaps end to end, and the heavy slots' surpluses beside them. A gap is
    # filled by the surplus in which it starts. That may overdraw a heavy slot: the next tops it up.
    light = np.flatnonzero(shares < CAPACITY)
    heavy = np.flatnonzero(shares >= CAPACITY)
    gaps = np.append(0, np.cumsum(CAPACITY - shares[light]))
    surpluses = np.cumsum(shares[heavy] - CAPACITY)
    alias = np.zeros(SLOTS, np.int64)
    alias[light] = heavy[np.searchsorted(surpluses, gaps[:-1], "right")]
    alias[heavy] = np.roll(heavy, -1)
    shares[heavy] = CAPACITY - (gaps[np.searchsorted(gaps, surpluses)] - surpluses)
    return np.asarray(shares << SLOT_BITS | alias)


def _menu(ways: BigInts, after: States) -> Menu:
    first = np.append(0, np.cumsum(layouts().per_pattern))
    return Menu(np.array([alias_table(weights) for weights in ways]), after, first, layouts().bits)


@cache
def _ticket_menu(numbering: str) -> Menu:
    ways = ticket_ways(numbering)[np.newaxis]
    return _menu(ways, np.zeros(ways.shape, np.int16))


@cache
def _strip_tables(numbering: str) -> tuple[Menu, LayoutBits]:
    """The menu, and for each state the first rank that owes each amount, in four bits."""
    owed, after = debts(numbering)
    first_ranks = (owed[:, np.newaxis, :] < np.arange(owed.max() + 1)[:, np.newaxis]).sum(axis=2)
    return _menu(strip_ways(numbering), after), pack(first_ranks, 4).astype(np.int32)


@kernel
def _draw_layouts(menu: Menu, states: States, seed: int, first: int, out: LayoutBits) -> None:
    """One layout for each card, which then moves on to its next state.

    `out` holds a pattern, then a layout's place, then the layout: short loops overlap cache misses.
    """
    for card in range(out.size):
        bits = draw(stream(seed, 2 * (first + card)))[1]
        own = np.int64(bits) & (SLOTS - 1)
        coin = np.int64(bits >> np.uint64(64 - COIN_BITS))
        slot = menu.slots[np.uint16(states[card]), own]
        alias = slot & (SLOTS - 1)
        keep = (coin - (slot >> SLOT_BITS)) >> 63  # all ones or none: a branch would mispredict
        out[card] = alias ^ ((alias ^ own) & keep)
    for card in range(out.size):
        rng = stream(seed, 2 * (first + card) + 1)
        pattern = out[card] & (SLOTS - 1)
        choices = menu.first[pattern + 1] - menu.first[pattern]
        while True:
            rng, fraction = draw_fraction(rng)
            choice, fraction = next_digit(fraction, choices)
            if is_even(fraction, choices):
                break
        out[card] = menu.first[pattern] + choice
        states[card] = menu.after[np.uint16(states[card]), pattern]
    for card in range(out.size):
        out[card] = menu.bits[np.uint32(out[card])]


@kernel
def _unrank(first_ranks: LayoutBits, owed: LayoutBits, drawn: LayoutBits) -> None:
    """Layouts are drawn for columns ranked by debt. A counting sort finds the real columns.

    `owed` has three bits for each real column, as a layout has, and is paid down here.
    """
    for card in range(drawn.size):
        ranks = first_ranks[card]
        layout = 0
        for column in range(COLUMNS):
            field = 4 * (owed[card] >> ROWS * column & 7)
            layout |= (drawn[card] >> ROWS * (ranks >> field & 15) & 7) << ROWS * column
            ranks += 1 << field
        drawn[card] = layout
        taken = (layout & TOP_ROW) + (layout >> 1 & TOP_ROW) + (layout >> 2 & TOP_ROW)
        owed[card] -= taken - TOP_ROW


def ticket_layouts(numbering: str, seed: int, span: range) -> LayoutBits:
    """Layouts, each as likely as its share of all numbered tickets."""
    out = np.empty(len(span), np.int32)
    _draw_layouts(_ticket_menu(numbering), np.zeros(len(span), np.int16), seed, span.start, out)
    return out


def strip_layouts(numbering: str, seed: int, span: range) -> LayoutBits:
    """Sixes of layouts, each as likely as its share of all numbered strips.

    Every strip gets its first ticket before any gets its second, so their cache misses overlap.
    """
    menu, first_ranks = _strip_tables(numbering)
    states = np.zeros(len(span), np.int16)
    out = np.empty((STRIP, len(span)), np.int32)
    owed = np.full(len(span), pack(column_sizes(numbering) - STRIP, ROWS), np.int32)
    for ticket, drawn in enumerate(out, 1):
        ranks = first_ranks.take(states)
        _draw_layouts(menu, states, child_seed(seed, ticket), span.start, drawn)
        _unrank(ranks, owed, drawn)
    return np.ascontiguousarray(out.T)
