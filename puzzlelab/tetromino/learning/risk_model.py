"""The search's teacher: how likely a program is to lose soon from a board, learned from its play.

A board's risk is the mean risk of the boards that the next piece can lead to, slightly discounted,
and 1 once the game is lost. Its logarithm is modelled as a sum of weights, which
temporal-difference learning fits. A good program is hardly ever at risk, so the dealer cheats: it
deals each piece in proportion to the risk that follows. The games then look like the last moves of
honest ones.

Weights are integers and `exp` is our own, so that every machine learns the same.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones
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
from puzzlelab.tetromino.engine.bitboard import CompiledRules, compile_rules, land, landing_row
from puzzlelab.tetromino.engine.dealing import NO_PIECE, pick_bit
from puzzlelab.tetromino.engine.features import board_features
from puzzlelab.tetromino.engine.moves import (
    CompiledPlayer,
    Scratch,
    choose,
    compile_player,
    new_scratch,
)
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import PIECES, Rules

Weights = NDArray[np.int64]

ONE = 1 << 28  # a weight of 1
GAMES = 256  # played in turn, so that successive boards are unrelated
MOVES_A_BOARD = 8
DISCOUNT_MOVES = 16
BATCH = 512  # boards between two looks for an interrupt
RATE, RATE_BOARDS = 0.05, 16_384  # in a longer round it learns more slowly, and so more exactly
# To a weak program every board is about as fatal as any other. So the discount deepens, by
# IMPATIENCE for each unit by which the empty field's log risk is above SAFE, and the sooner loss
# still counts as the worse.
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


class Features(NamedTuple):
    """The features of the latest board that `log_risk` was given."""

    counts: NDArray[np.int64]
    entries: Words  # the weights that were picked
    room: Words  # the same, and a spare vector


def new_features(rules: CompiledRules) -> Features:
    room = np.zeros(COLUMN_TABLES * rules.width + LANES, np.uint32)
    entries = room[: COLUMN_TABLES * rules.width + WHOLE_TABLES]
    return Features(np.ones(COUNTS, np.int64), entries, room)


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
def log_risk(rules: CompiledRules, weights: Weights, board: Lanes, features: Features) -> int:
    """The model's value for a board, in units of ONE."""
    counts = board_features(rules, board, True)
    for at in range(len(counts)):
        features.counts[at] = counts[at]
    features.counts[0] -= 2 * rules.height
    features.counts[COUNTS - 2] = total(bit_counts(board))

    heights = bit_lengths(board)
    inside = load(rules.inside, 0)
    xs = load(XS, 0)
    stack = (splat(1) << heights) - 1
    hole_tops = bit_lengths(stack ^ board)
    has_hole = splat(0) - _clipped(hole_tops, 1)
    covers = _clipped(heights - hole_tops, DEPTHS - 1) & has_hole  # the cells over the top hole
    by_wall = (right_neighbours(inside, 0) & 1) - 1
    rises = _clipped(right_neighbours(heights, 0) - heights + STEEPEST, 2 * STEEPEST)
    steps = rises & ~by_wall | by_wall & WALL
    pairs = left_neighbours(steps, WALL) << STEP_BITS | steps
    triples = pairs << STEP_BITS | right_neighbours(steps, WALL)
    store(features.room, 0, triples + BY_THREE_STEPS)
    store(features.room, rules.width, (xs << 2 * STEP_BITS | pairs) + BY_PLACE)
    store(features.room, 2 * rules.width, (covers << 2 * STEP_BITS | pairs) + BY_COVER)
    store(features.room, 3 * rules.width, (xs << HEIGHT_BITS | heights) + BY_HEIGHT)
    lowest = count_ones(in_all(stack | ~inside) & rules.inside[0])
    highest = count_ones(in_any(stack))
    for at, level in enumerate((lowest, highest, counts[5])):
        features.room[COLUMN_TABLES * rules.width + at] = BY_WHOLE + (at << HEIGHT_BITS) + level

    value = 0
    for at in range(COUNTS):
        value += weights[at] * features.counts[at]
    for entry in features.entries:
        value += weights[entry]
    return value


class TrainingGames(NamedTuple):
    """The games that the teacher learns from."""

    boards: Words  # a row for each game
    outcomes: Words  # the board after each piece; empty if the game is lost
    risks: NDArray[np.float64]  # and its risk
    scratch: Scratch
    features: Features


def new_training_games(rules: CompiledRules) -> TrainingGames:
    return TrainingGames(
        boards=np.zeros((GAMES, LANES), np.uint32),
        outcomes=np.zeros((len(PIECES), LANES), np.uint32),
        risks=np.zeros(len(PIECES)),
        scratch=new_scratch(rules),
        features=new_features(rules),
    )


@helper
def _try_each_piece(
    player: CompiledPlayer, weights: Weights, board: Lanes, bits: np.uint64, training: TrainingGames
) -> float:
    """Fill `training.outcomes` and `training.risks`, and return the sum of the risks."""
    rules = player.rules
    summed = 0.0
    for at, piece in enumerate(rules.dealt):
        _, shape, xs = choose(player, board, piece, NO_PIECE, training.scratch)
        x = pick_bit(xs, bits)
        y = landing_row(training.scratch.heights, shape, x)
        after, _, lost = land(rules, board, shape, x, y)
        store(training.outcomes, at * LANES, splat(0) if lost else after)
        risk = 1.0 if lost else exp(min(log_risk(rules, weights, after, training.features), 0))
        training.risks[at] = risk
        summed += risk
    return summed


@kernel
def train(
    player: CompiledPlayer,
    weights: Weights,
    rate: float,
    seed: int,
    training: TrainingGames,
    seen: Words,
) -> None:
    """Make a move for each row of `seen`, put the board before it there, and learn from it."""
    rules, features = player.rules, training.features
    state = stream(seed, 0)
    discount = 1.0
    for move in range(len(seen)):
        if move % DISCOUNT_MOVES == 0:
            alarm = max(log_risk(rules, weights, splat(0), features) / ONE - SAFE, 0.0)
            usual = 1 - 2 / (rules.width * rules.height)
            discount = max(usual - IMPATIENCE * alarm, DEEPEST_DISCOUNT)
        state, bits = draw(state)
        board = load(training.boards, move % GAMES * LANES)
        store(seen, move * LANES, board)
        summed = _try_each_piece(player, weights, board, bits << np.uint64(32), training)

        target = discount * summed / rules.dealt.size
        ratio = target / exp(log_risk(rules, weights, board, features))
        reach = float(features.entries.size)
        for at in range(COUNTS):
            reach += PACES[at] * features.counts[at] ** 2
        change = rate * ONE * min(ratio - 1, 2.0) / reach
        for at in range(COUNTS):
            weights[at] += int(change * PACES[at] * features.counts[at])
        for entry in features.entries:
            weights[entry] += int(change)

        dealt = 0
        rest = summed * below(bits, 1 << 30) / (1 << 30)
        while dealt + 1 < rules.dealt.size and rest >= training.risks[dealt]:
            rest -= training.risks[dealt]
            dealt += 1
        store(training.boards, move % GAMES * LANES, load(training.outcomes, dealt * LANES))


class Teacher:
    """What has been learned, and the games under way. Both carry over from program to program.

    `weights` is the mean over the latest `watch`, which is far less noisy than any one moment's.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.weights = first_weights(rules)
        self._latest = self.weights.copy()
        self._training = new_training_games(compile_rules(rules))

    def watch(
        self, program: Program, count: int, seed: int, step: Callable[[], None], *, learns: bool
    ) -> Words:
        """`count` boards from the program's play. It calls `step` often."""
        player = compile_player(program, self.rules)
        boards = np.empty((count // BATCH, BATCH, LANES), np.uint32)
        seen = np.empty((BATCH // GAMES, MOVES_A_BOARD, GAMES, LANES), np.uint32)
        rows = seen.reshape(-1, LANES)
        rate = RATE * math.sqrt(min(RATE_BOARDS / count, 1)) if learns else 0.0
        summed = np.zeros_like(self.weights)
        for number, batch in enumerate(boards):
            train(player, self._latest, rate, child_seed(seed, number), self._training, rows)
            batch[:] = seen[:, -1].reshape(-1, LANES)
            summed += self._latest
            step()
        self.weights = summed // len(boards)
        return boards.reshape(-1, LANES)
