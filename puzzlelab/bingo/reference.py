"""The same things done slowly and plainly: what the kernels are tested against.

A row is the set of its columns that hold a number, and a layout is a list of rows.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations, count
from random import Random

from puzzlelab.bingo.rules import NUMBERINGS, TICKET, Shape
from puzzlelab.lab.jit.random_streams import Stream

Row = frozenset[int]
Layout = list[Row]
Ticket = list[list[int]]
COLUMNS = frozenset(range(9))
ROWS = [frozenset(row) for row in combinations(range(9), 5)]
MAX_LISTED_ROWS = 2**15


def retry(rng: Stream) -> Layout:
    def add(rows: Layout) -> Layout:
        if len(rows) == 3:
            a, b, c = rows
            valid = a | b | c == COLUMNS
            return rows if valid else []
        for _ in range(5):
            row = ROWS[rng.below(126)]
            if card := add([*rows, row]):
                return card
        return []

    while not (card := add([])):
        pass
    return card


def cells(rng: Stream) -> Layout:
    def row(needed: Row) -> Row:
        chosen = set(needed)
        coins = rng.below(2**9)
        free = sorted(COLUMNS - needed)
        for i, column in enumerate(free):
            spare = 5 - len(chosen)
            must = spare == len(free) - i
            heads = coins >> column & 1
            if must or (spare and heads):
                chosen.add(column)
        return frozenset(chosen)

    a, b = row(Row()), row(Row())
    return [a, b, row(COLUMNS - a - b)]


def hints(rng: Stream) -> Layout:
    def row(needed: Row) -> Row:
        fit = [r for r in ROWS if needed <= r]
        return fit[rng.below(len(fit))]

    a, b = row(Row()), row(Row())
    return [a, b, row(COLUMNS - a - b)]


@lru_cache(maxsize=16)
def _every_row(shape: Shape) -> list[Row]:
    return [frozenset(row) for row in combinations(range(shape.columns), shape.per_row)]


def random_row(rng: Stream, shape: Shape = TICKET) -> Row:
    """Any row, evenly: from a list of them all, or by Floyd's sampling when they are too many."""
    if (choices := math.comb(shape.columns, shape.per_row)) <= MAX_LISTED_ROWS:
        return _every_row(shape)[rng.below(choices)]
    row: set[int] = set()
    for last in range(shape.columns - shape.per_row, shape.columns):
        column = rng.below(last + 1)
        row.add(last if column in row else column)
    return frozenset(row)


def attempts(
    draw: Callable[[], Row], rows: int, retries: int | None
) -> Iterator[tuple[Layout, int]]:
    """The layouts that rolling back tries while none is valid, each with its count of new rows."""

    def complete(above: Layout, new: int) -> Iterator[tuple[Layout, int]]:
        if len(above) == rows:
            yield above, new
            return
        for tried in range(retries) if above and retries else count():
            yield from complete([*above, draw()], 1 if tried else new + 1)

    return complete([], 0)


def is_valid(layout: Layout, shape: Shape = TICKET) -> bool:
    """Whether no column is empty."""
    return len(Row().union(*layout)) == shape.columns


def uniform_ticket(rng: Random, numbering: str = "uk") -> Ticket:
    """Draw 15 balls and three rows until they fit. Every ticket arises in exactly one way."""
    edges = NUMBERINGS[numbering]
    while True:
        balls = sorted(rng.sample(range(1, 91), 15))
        columns = [[ball for ball in balls if edges[c] <= ball < edges[c + 1]] for c in range(9)]
        if not all(1 <= len(column) <= 3 for column in columns):
            continue
        # One of 3⁹ equal outcomes. A full column can be placed in one way, so it rejects two.
        places = [
            rng.choice([*combinations(range(3), len(column)), (), ()][:3]) for column in columns
        ]
        if all(places) and all(sum(row in place for place in places) == 5 for row in range(3)):
            cells = [
                dict(zip(place, column, strict=True))
                for place, column in zip(places, columns, strict=True)
            ]
            return [[cell.get(row, 0) for cell in cells] for row in range(3)]


def calls_to_win(ticket: Ticket, calls: list[int]) -> list[int]:
    """The calls after which the ticket has one line, two lines and a full house."""
    return sorted(max(calls.index(number) + 1 for number in row if number) for row in ticket)
