"""The search's teacher: how likely a program is to lose soon from a board, learned from its own play.

A board's danger is the mean danger of the boards that the next piece can lead to, slightly discounted,
and 1 once the game is lost. Its logarithm is modelled as a sum of weights, which temporal-difference
learning fits. A good program hardly ever meets danger, so the dealer cheats: it deals each piece in
proportion to the danger that follows. The games then look like the last moves of honest ones.

Weights are integers and `exp` is our own, so that every machine learns the same.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones, trailing_zeros
from puzzlelab.lab.jit.random_streams import below, child_seed, draw, stream
from puzzlelab.lab.jit.simd import (
    LANES,
    Lanes,
    Words,
    bit_counts,
    bit_lengths,
    in_all,
    in_any,
    left_neighbours,
    load,
    right_neighbours,
    splat,
    store,
    total,
)
from puzzlelab.tetromino.engine.bitboard import Frame, frame_of, land, landing_row
from puzzlelab.tetromino.engine.features import board_features
from puzzlelab.tetromino.engine.moves import Scratch, Tables, choose, new_scratch, tables_of
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import PIECES, Rules

Weights = NDArray[np.int64]

ONE = 1 << 28  # a weight of 1
GAMES = 256  # played in turn, so that successive lessons are unrelated
MOVES_A_BOARD = 8
DISCOUNT_MOVES = 16
BATCH = 512  # boards between two looks for an interrupt
RATE, RATE_BOARDS = 0.05, 16_384  # in a longer round it learns more slowly, and so more exactly
# To a weak program every board is about as fatal as any other. So the discount deepens, by this much for
# each unit by which the empty field's log danger is above SAFE, and the sooner loss still counts as the worse.
SAFE, IMPATIENCE, DEEPEST_DISCOUNT = -8, 0.02, 0.5

# The first weights multiply counts: the seven board features, the filled cells, and 1.
FIRST_GUESS = (0.05, 0.12, 0.0, 0.05, 0.01, 0.25, -0.03, 0.03)
# How fast each of them learns: the larger the count, the slower.
PACES = np.array([1 / 200, 1 / 50, 1 / 100, 1 / 200, 1 / 1000, 1 / 20, 1 / 4, 1 / 3000, 1])
COUNTS = len(PACES)
# The rest are tables, in which each column picks an entry. A step is the rise to the next column.
STEEPEST, WALL, STEP_BITS = 4, 9, 4
DEPTHS, HEIGHT_BITS = 8, 5
BY_THREE_STEPS = COUNTS
BY_PLACE = BY_THREE_STEPS + (1 << 3 * STEP_BITS)
BY_COVER = BY_PLACE + (LANES << 2 * STEP_BITS)
BY_HEIGHT = BY_COVER + (DEPTHS << 2 * STEP_BITS)
COLUMN_TABLES = 4
# In these the whole board picks one, by its lowest column, its highest, and its rows with holes.
BY_WHOLE = BY_HEIGHT + (LANES << HEIGHT_BITS)
WHOLE_TABLES = 3
WEIGHTS = BY_WHOLE + (WHOLE_TABLES << HEIGHT_BITS)
XS = np.arange(LANES, dtype=np.uint32)


class Sight(NamedTuple):
    """What `log_danger` saw of the latest board."""

    counts: NDArray[np.int64]
    entries: Words  # the weights that were picked
    room: Words  # the same, and a spare vector


def new_sight(frame: Frame) -> Sight:
    room = np.zeros(COLUMN_TABLES * frame.width + LANES, np.uint32)
    return Sight(
        np.ones(COUNTS, np.int64), room[: COLUMN_TABLES * frame.width + WHOLE_TABLES], room
    )


def first_weights(rules: Rules) -> Weights:
    weights = np.zeros(WEIGHTS, np.int64)
    weights[: COUNTS - 1] = [round(weight * ONE) for weight in FIRST_GUESS]
    weights[COUNTS - 1] = -ONE * rules.width * rules.height // 14
    return weights


@helper
def exp(power: int) -> float:
    """About e ** (power / ONE), from multiplications alone."""
    value = 1 + max(power / ONE, -500.0) / 1024
    for _ in range(10):
        value *= value
    return value


@helper
def _clipped(values: Lanes, most: int) -> Lanes:
    """Signed values, brought into the range from 0 to `most`."""
    values &= (values >> 31) - 1
    excess = values - most
    clipped: Lanes = values - (excess & ((excess >> 31) - 1))
    return clipped


@helper(inline=False)
def log_danger(frame: Frame, weights: Weights, board: Lanes, sight: Sight) -> int:
    """The model's value for a board, in units of ONE."""
    features = board_features(frame, board, True)
    for at in range(len(features)):
        sight.counts[at] = features[at]
    sight.counts[0] -= 2 * frame.height
    sight.counts[COUNTS - 2] = total(bit_counts(board))

    heights, inside, xs = bit_lengths(board), load(frame.inside, 0), load(XS, 0)
    stack = (splat(1) << heights) - 1
    hole_tops = bit_lengths(stack ^ board)
    covers = _clipped(heights - hole_tops, DEPTHS - 1) & (
        splat(0) - _clipped(hole_tops, 1)
    )  # over the top hole
    by_wall = (right_neighbours(inside, 0) & 1) - 1
    steps = (
        _clipped(right_neighbours(heights, 0) - heights + STEEPEST, 2 * STEEPEST) & ~by_wall
        | by_wall & WALL
    )
    pairs = left_neighbours(steps, WALL) << STEP_BITS | steps
    store(sight.room, 0, (pairs << STEP_BITS | right_neighbours(steps, WALL)) + BY_THREE_STEPS)
    store(sight.room, frame.width, (xs << 2 * STEP_BITS | pairs) + BY_PLACE)
    store(sight.room, 2 * frame.width, (covers << 2 * STEP_BITS | pairs) + BY_COVER)
    store(sight.room, 3 * frame.width, (xs << HEIGHT_BITS | heights) + BY_HEIGHT)
    lowest, highest = (
        count_ones(in_all(stack | ~inside) & frame.inside[0]),
        count_ones(in_any(stack)),
    )
    for at, level in enumerate((lowest, highest, features[5])):
        sight.room[COLUMN_TABLES * frame.width + at] = BY_WHOLE + (at << HEIGHT_BITS) + level

    value = 0
    for at in range(COUNTS):
        value += weights[at] * sight.counts[at]
    for entry in sight.entries:
        value += weights[entry]
    return value


class Practice(NamedTuple):
    """The games that the teacher learns from."""

    boards: Words  # a row for each game
    outcomes: Words  # the board after each piece; empty if the game is lost
    dangers: NDArray[np.float64]  # and its danger
    scratch: Scratch
    sight: Sight


def new_practice(frame: Frame) -> Practice:
    boards, outcomes = (
        np.zeros((GAMES, LANES), np.uint32),
        np.zeros((len(PIECES), LANES), np.uint32),
    )
    return Practice(boards, outcomes, np.zeros(len(PIECES)), new_scratch(frame), new_sight(frame))


@helper
def _try_each_piece(
    tables: Tables, weights: Weights, board: Lanes, bits: np.uint64, practice: Practice
) -> float:
    """Fill `practice.outcomes` and `practice.dangers`, and return the sum of the dangers."""
    frame, summed = tables.frame, 0.0
    for at, piece in enumerate(frame.dealt):
        _, shape, xs = choose(tables, board, piece, practice.scratch)
        for _ in range(below(bits, count_ones(xs))):
            xs &= xs - 1
        x = trailing_zeros(xs)
        after, _, lost = land(
            frame, board, shape, x, landing_row(practice.scratch.heights, shape, x)
        )
        store(practice.outcomes, at * LANES, splat(0) if lost else after)
        practice.dangers[at] = (
            1.0 if lost else exp(min(log_danger(frame, weights, after, practice.sight), 0))
        )
        summed += practice.dangers[at]
    return summed


@kernel
def practise(
    tables: Tables, weights: Weights, rate: float, seed: int, practice: Practice, seen: Words
) -> None:
    """Make a move for each row of `seen`, put the board before it there, and learn from it."""
    frame, sight, state, discount = tables.frame, practice.sight, stream(seed, 0), 1.0
    for move in range(len(seen)):
        if move % DISCOUNT_MOVES == 0:
            alarm = max(log_danger(frame, weights, splat(0), sight) / ONE - SAFE, 0.0)
            discount = max(
                1 - 2 / (frame.width * frame.height) - IMPATIENCE * alarm, DEEPEST_DISCOUNT
            )
        state, bits = draw(state)
        board = load(practice.boards, move % GAMES * LANES)
        store(seen, move * LANES, board)
        summed = _try_each_piece(tables, weights, board, bits << np.uint64(32), practice)

        ratio = discount * summed / frame.dealt.size / exp(log_danger(frame, weights, board, sight))
        reach = float(sight.entries.size)
        for at in range(COUNTS):
            reach += PACES[at] * sight.counts[at] ** 2
        change = rate * ONE * min(ratio - 1, 2.0) / reach
        for at in range(COUNTS):
            weights[at] += int(change * PACES[at] * sight.counts[at])
        for entry in sight.entries:
            weights[entry] += int(change)

        dealt, rest = 0, summed * below(bits, 1 << 30) / (1 << 30)
        while dealt + 1 < frame.dealt.size and rest >= practice.dangers[dealt]:
            dealt, rest = dealt + 1, rest - practice.dangers[dealt]
        store(practice.boards, move % GAMES * LANES, load(practice.outcomes, dealt * LANES))


class Teacher:
    """What has been learned, and the games under way. Both carry over from one program to the next.

    `weights` is the mean over the latest `watch`, which is far less noisy than any one moment's.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules, self.frame, self.weights = rules, frame_of(rules), first_weights(rules)
        self._latest, self._practice = self.weights.copy(), new_practice(self.frame)

    def watch(
        self, program: Program, count: int, seed: int, step: Callable[[], None], *, learns: bool
    ) -> Words:
        """`count` boards from the program's play. It calls `step` often."""
        tables, boards = (
            tables_of(program, self.rules),
            np.empty((count // BATCH, BATCH, LANES), np.uint32),
        )
        seen = np.empty((BATCH // GAMES, MOVES_A_BOARD, GAMES, LANES), np.uint32)
        rate, summed = (
            RATE * math.sqrt(min(RATE_BOARDS / count, 1)) if learns else 0.0,
            np.zeros_like(self.weights),
        )
        for number, batch in enumerate(boards):
            practise(
                tables,
                self._latest,
                rate,
                child_seed(seed, number),
                self._practice,
                seen.reshape(-1, LANES),
            )
            batch[:] = seen[:, -1].reshape(-1, LANES)
            summed += self._latest
            step()
        self.weights = summed // len(boards)
        return boards.reshape(-1, LANES)
