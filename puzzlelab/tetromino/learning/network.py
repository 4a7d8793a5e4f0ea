"""A board's risk, as a small neural network whose first layer is the tables.

Each row of the tables is 16 weights. A board's rows are added up, with the first nine rows times
its counts. Its log risk is the first of the 16 sums, plus and minus in turn half of each other sum
that is positive.

Weights are integers and `exp` is our own, so that every machine learns the same.
"""

import numpy as np

from puzzlelab.lab.arrays import Floats, Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, load, maximum, nonzero, splat, store, total
from puzzlelab.lab.jit.stack import spare_words
from puzzlelab.tetromino.engine.bitboard import CompiledRules
from puzzlelab.tetromino.learning.tables import (
    BY_FOUR_STEPS,
    BY_WHOLE,
    COLUMN_TABLES,
    COUNTS,
    PICK_ROOM,
    ROWS,
    WHOLE_TABLES,
    Counts,
    describe,
    picks_on,
)
from puzzlelab.tetromino.rules import Rules

ONE = 1 << 24  # a weight of 1
CACHE_LINE = 64  # bytes, and so one row
FIRST_GUESS = (0.05, 0.12, 0.0, 0.05, 0.01, 0.25, -0.03, 0.03)
FIRST_NOISE = 0.03
# How fast each count's weights learn: the larger the count, the slower.
PACES = np.array([1 / 200, 1 / 50, 1 / 100, 1 / 200, 1 / 1000, 1 / 20, 1 / 4, 1 / 3000, 1])
LARGEST_ERROR = 2.0
LINEAR = np.array([-1] + [0] * (LANES - 1)).astype(np.uint32)
SIGNS = np.array([0] + [1, -1] * (LANES // 2))[:LANES].astype(np.uint32)


def aligned(weights: Words) -> Words:
    """The weights with each row in a cache line of its own: the same array, or else a copy."""
    if weights.ctypes.data % CACHE_LINE == 0:
        return weights
    room = np.empty(weights.size + LANES, np.uint32)
    start = -room.ctypes.data % CACHE_LINE // room.itemsize
    room[start : start + weights.size] = weights
    return room[start : start + weights.size]


def first_guess(rules: Rules, one: int) -> Ints:
    """Weights for the counts that already play fairly well, where `one` is a weight of 1."""
    rounded = [round(weight * one) for weight in FIRST_GUESS]
    return np.array([*rounded, -one * rules.width * rules.height // 14], np.int64)


def first_weights(rules: Rules, seed: int) -> Words:
    """The first guess, and noise in the coarse tables to set the 15 hidden sums apart."""
    rows = np.zeros((ROWS, LANES), np.int32)
    rows[:COUNTS, 0] = first_guess(rules, ONE)
    noisy = rows[BY_WHOLE:BY_FOUR_STEPS, 1:]
    noisy[:] = np.random.default_rng(seed).choice([-1, 1], noisy.shape) * round(FIRST_NOISE * ONE)
    return aligned(rows.reshape(-1).view(np.uint32))  # kernels load words


@helper
def exp(power: float, squarings: int = 20) -> float:
    """About e ** power, from multiplications alone."""
    value = 1 + max(power, -500.0) / (1 << squarings)
    for _ in range(squarings):
        value *= value
    return value


@helper
def _sums(rules: CompiledRules, weights: Words, counts: Counts, picks: Words) -> Lanes:
    sums = splat(0)
    for row in range(COUNTS):
        sums += load(weights, row * LANES) * counts[row]
    for at in range(picks_on(rules, COLUMN_TABLES)):
        sums += load(weights, picks[np.uint64(at)] * LANES)
    return sums


@helper
def _output(sums: Lanes) -> float:
    hidden = (maximum(sums, splat(0)) >> 1) * load(SIGNS, 0)
    return float(np.int32(total(sums & load(LINEAR, 0) | hidden)) / ONE)


@helper(inline=False)
def log_risk(rules: CompiledRules, weights: Words, board: Lanes) -> float:
    """The model's value for a board. It can pass 0, where a risk cannot pass 1."""
    picks = spare_words(PICK_ROOM)
    return _output(_sums(rules, weights, describe(rules, board, picks, COLUMN_TABLES), picks))


@kernel
def inspect(
    rules: CompiledRules, weights: Words, columns: Words, picks: Words, counts: Floats
) -> float:
    """`log_risk`, with the board's picks and counts."""
    seen = describe(rules, load(columns, 0), picks, COLUMN_TABLES)
    for row in range(COUNTS):
        counts[row] = seen[row]
    return _output(_sums(rules, weights, seen, picks))


@helper
def risk_of(log: float) -> float:
    return exp(min(log, 0.0))


@helper
def _squared_picks(rules: CompiledRules, picks: Words) -> int:
    """The sum, over the rows, of the square of how often each was picked."""
    squares = WHOLE_TABLES
    for table in range(COLUMN_TABLES):
        first = picks_on(rules, table)
        for at in range(first, first + rules.width):
            same = ~nonzero(load(picks, first) ^ picks[at])
            squares += count_ones(same & (1 << rules.width) - 1)
    return squares


@helper
def _nudge(weights: Words, row: int, slopes: Lanes, change: float) -> None:
    half = np.int64(np.rint(change * (ONE // 2)))
    store(weights, row * LANES, load(weights, row * LANES) + slopes * half)


@helper(inline=False)
def correct(rules: CompiledRules, weights: Words, board: Lanes, target: float, rate: float) -> None:
    """Move the board's risk towards the target, by a step scaled to the size of its inputs."""
    picks = spare_words(PICK_ROOM)
    counts = describe(rules, board, picks, COLUMN_TABLES)
    sums = _sums(rules, weights, counts, picks)
    error = min(target / exp(_output(sums)) - 1, LARGEST_ERROR)
    reach = float(_squared_picks(rules, picks))
    for row in range(COUNTS):
        reach += PACES[row] * counts[row] ** 2
    change = rate * error / reach
    is_positive = (splat(0) - maximum(sums, splat(0))) >> 31
    slopes = load(LINEAR, 0) & 2 | is_positive * load(SIGNS, 0)  # in halves
    for row in range(COUNTS):
        _nudge(weights, row, slopes, change * PACES[row] * counts[row])
    for at in range(picks_on(rules, COLUMN_TABLES)):
        _nudge(weights, picks[np.uint64(at)], slopes, change)
