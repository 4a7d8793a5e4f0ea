"""What a ticket is: its shape, its numbering, and the rules that it can break."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Bytes, Flags, Ints
from puzzlelab.lab.units import count_text

Cards = Bytes

ROWS, COLUMNS, PER_ROW = 3, 9, 5
CELLS, PER_TICKET = ROWS * COLUMNS, ROWS * PER_ROW
STRIP, BALLS = 6, 90
MAX_ROWS, MAX_COLUMNS, MAX_RETRIES = 16, 60, 10**9
READABLE_DENOMINATOR = 10**6
NOT_A_BALL = 255  # stands for any number outside 0 to 90

# Each column's first number, and then the end.
NUMBERINGS = {"uk": (1, *range(10, 90, 10), 91), "tambola": tuple(range(1, 92, 10))}
RULES = (
    "a row does not hold 5 numbers",
    "a column is empty",
    "a number is outside its column's range",
    "a column does not ascend",
    "a number appears twice",
)
STRIP_RULE = "a strip does not hold 1 to 90 once each"


@dataclass(frozen=True)
class Shape:
    """The size of a card whose rows each hold as many numbers, with no column left empty.

    Args:
        rows: From 1 to 16.
        columns: From 1 to 60.
        per_row: The numbers in each row. There must be enough of them to cover the columns.

    Example:
        >>> from puzzlelab import bingo
        >>> bingo.retry_law(shape=bingo.Shape(rows=4, columns=10, per_row=4))
        4×10×4 with retries=5: 8.896772 attempts on average
    """

    rows: int = ROWS
    columns: int = COLUMNS
    per_row: int = PER_ROW

    def __post_init__(self) -> None:
        for name, most in [("rows", MAX_ROWS), ("columns", MAX_COLUMNS), ("per_row", MAX_COLUMNS)]:
            object.__setattr__(self, name, checks.integer(name, getattr(self, name), 1, most))
        hopeless = f"{self} has no valid layout"
        if self.per_row > self.columns:
            raise InputError(f"{hopeless}: {self.per_row} numbers do not fit in a row")
        if self.rows * self.per_row < self.columns:
            numbers = count_text(self.rows * self.per_row, "number")
            raise InputError(f"{hopeless}: {numbers} cannot cover {self.columns} columns")

    def __str__(self) -> str:
        return f"{self.rows}×{self.columns}×{self.per_row}"


TICKET = Shape()


class Exact(Fraction):
    """A Fraction that prints as a decimal if it is too long to read. `Fraction(x)` prints it whole.

    It also takes formats such as ".2f", which a plain one does only from Python 3.12.
    """

    __slots__ = ()

    def __str__(self) -> str:
        return str(Fraction(self) if self.denominator < READABLE_DENOMINATOR else float(self))

    def __repr__(self) -> str:
        return repr(Fraction(self) if self.denominator < READABLE_DENOMINATOR else float(self))

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        return format(Fraction(self) if sys.version_info >= (3, 12) else float(self), spec)


def check_retries(retries: object) -> int | None:
    """A retry limit, or None for no limit."""
    return None if retries is None else checks.integer("retries", retries, 1, MAX_RETRIES)


def column_edges(numbering: str) -> Ints:
    """Column `c` holds the numbers from `edges[c]` up to, but not including, `edges[c + 1]`."""
    return np.array(NUMBERINGS[checks.choice("numbering", numbering, NUMBERINGS)], np.int64)


def column_sizes(numbering: str) -> Ints:
    """How many numbers each column has to choose from."""
    return np.diff(column_edges(numbering))


def subsets(size: int, members: int) -> Ints:
    """Every way to choose `members` of `size` things, as bit masks."""
    masks = [sum(1 << bit for bit in chosen) for chosen in combinations(range(size), members)]
    return np.array(masks, np.int64)


def as_cards(cards: Any) -> Cards:
    """Anybody's array as tickets (n, 3, 9) or strips (n, 6, 3, 9).

    None, NaN, "" and -1 are blanks too.
    """
    if isinstance(cards, Iterator | pd.Series):
        cards = list(cards)
    try:
        values = np.ma.filled(cards, 0) if np.ma.isMaskedArray(cards) else np.asarray(cards)
        if values.dtype.kind in "OU":
            values = np.where(pd.isna(values), 0, values.astype(object))
            values = np.where(values == "", 0, values).astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        given = checks.brief(cards)
        raise InputError(f"cards must be a regular array of numbers, not {given}") from None
    if values.ndim == 2 and values.shape[1] in (COLUMNS, CELLS) and values.size % CELLS == 0:
        values = values.reshape(-1, ROWS, COLUMNS)  # a table, with a row or a ticket on each line
    elif values.shape[1:] == (STRIP * CELLS,):
        values = values.reshape(-1, STRIP, ROWS, COLUMNS)
    if values.shape[1:] not in ((ROWS, COLUMNS), (STRIP, ROWS, COLUMNS)):
        raise InputError(f"cards must have the shape (n, 3, 9) or (n, 6, 3, 9), not {values.shape}")
    if values.dtype.kind not in "iuf":
        raise InputError(f"cards must hold numbers, not {values.dtype.name}")
    if values.dtype.kind == "f":
        values = np.nan_to_num(values)
        broken = values != np.floor(values)
        if broken.any():
            card = np.argwhere(broken)[0, 0] + 1
            raise InputError(f"card {card} holds {values[broken][0]}, not a whole number")
    if values.dtype != np.uint8:
        values = np.where((values < -1) | (values > BALLS), np.uint8(NOT_A_BALL), values.clip(0))
    return np.ascontiguousarray(values, np.uint8)


def flat(cards: Cards) -> Cards:
    """Tickets or strips, as tickets."""
    return cards.reshape(-1, ROWS, COLUMNS)


def misplaced(tickets: Cards, numbering: str) -> Flags:
    """Which cells hold a number from outside their column's range."""
    edges = column_edges(numbering).astype(np.uint8)
    return (tickets > 0) & ((tickets < edges[:-1]) | (tickets >= edges[1:]))


def likeliest_numbering(cards: Cards) -> str:
    """The numbering under which the fewest numbers are in a wrong column; "uk" in a tie."""
    return min(NUMBERINGS, key=lambda numbering: int(misplaced(cards, numbering).sum()))


def distinct_balls(tickets: Cards, group: int) -> Ints:
    """How many different numbers from 1 to 90 each whole `group` of consecutive tickets holds."""
    groups = tickets[: len(tickets) // group * group].reshape(-1, group * CELLS)
    numbers = np.sort(groups, kind="stable")  # which for bytes is a radix sort
    is_new = np.diff(numbers, prepend=np.uint8(0)) > 0
    return np.asarray((is_new & (numbers <= BALLS)).sum(axis=1))


def are_strips(cards: Cards) -> bool:
    """Whether consecutive sixes are meant as strips, even faulty ones."""
    if cards.ndim == 4:
        return True
    balls = distinct_balls(cards, STRIP)
    return len(balls) > 0 and bool(np.median(balls) >= 80)  # six unrelated tickets hold about 60


def faults(cards: Cards, numbering: str) -> dict[str, Flags]:
    """For each rule, which tickets break it. All six of a faulty strip break the strip's rule."""
    found = dict(zip(RULES, ticket_faults(flat(cards), numbering), strict=True))
    if are_strips(cards):
        found[STRIP_RULE] = _strip_faults(flat(cards))
    return found


def ticket_faults(tickets: Cards, numbering: str) -> Flags:
    """[rule, ticket]: whether it is broken, for each of RULES."""
    filled = tickets > 0
    above, below = tickets[:, [0, 0, 1]], tickets[:, [1, 2, 2]]
    balls = np.count_nonzero(filled & (tickets <= BALLS), axis=(1, 2))
    return np.array(
        [
            (filled.sum(axis=2) != PER_ROW).any(axis=1),
            ~np.all(filled.any(axis=1), axis=1),
            misplaced(tickets, numbering).any(axis=(1, 2)),
            ((above > below) & (below > 0)).any(axis=(1, 2)),
            distinct_balls(tickets, 1) < balls,
        ]
    )


def _strip_faults(tickets: Cards) -> Flags:
    """Tickets left over after the last whole strip break no strip's rule."""
    whole, extra = divmod(len(tickets), STRIP)
    numbers = np.count_nonzero(tickets[: whole * STRIP].reshape(whole, STRIP * CELLS), axis=1)
    faulty = (distinct_balls(tickets, STRIP) != BALLS) | (numbers != BALLS)
    return np.pad(np.repeat(faulty, STRIP), (0, extra))
