"""How likely a program is to lose soon from a board, learned from its play.

The model learns as the learned player does (see `learning.temporal_difference`), but it must keep
up with a program that changes every round. So it is lighter: one integer weight for each count and
for each row of the coarse tables, simply added up.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.random_streams import below, child_seed, draw, stream
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, load, splat, store
from puzzlelab.lab.jit.stack import spare_words
from puzzlelab.tetromino.engine.bitboard import CompiledRules, land, landing_row
from puzzlelab.tetromino.engine.dealing import NO_PIECE, pick_bit
from puzzlelab.tetromino.engine.moves import (
    CompiledPlayer,
    Scratch,
    choose,
    compile_player,
    new_scratch,
)
from puzzlelab.tetromino.learning import network
from puzzlelab.tetromino.learning.network import PACES
from puzzlelab.tetromino.learning.tables import (
    BY_FOUR_STEPS,
    COARSE_TABLES,
    COUNTS,
    PICK_ROOM,
    Counts,
    describe,
    picks_on,
)
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import PIECES, Rules

Weights = NDArray[np.int64]

ONE = 1 << 28  # a weight of 1
GAMES = 256  # played in turn, so that successive boards are unrelated
OUTCOME_WORDS, RISK_WORDS = len(PIECES) * LANES, len(PIECES) * 2
MOVES_A_BOARD = 8
DISCOUNT_MOVES = 16
BATCH = 512  # boards between two looks for an interrupt
RATE, RATE_BOARDS = 0.05, 16_384  # in a longer round it learns more slowly, and so more exactly
# To a weak program every board is about as fatal as any other. So the discount deepens, by
# IMPATIENCE for each unit by which the empty field's log risk is above SAFE, and the sooner loss
# still counts as the worse.
SAFE, IMPATIENCE, DEEPEST_DISCOUNT = -8, 0.02, 0.5


def first_weights(rules: Rules) -> Weights:
    return np.pad(network.first_guess(rules, ONE), (0, BY_FOUR_STEPS - COUNTS))


@helper
def exp(power: int) -> float:
    """About e ** (power / ONE)."""
    return network.exp(power / ONE, 10)


@helper
def _weighed(rules: CompiledRules, weights: Weights, counts: Counts, picks: Words) -> int:
    value = 0
    for at in range(COUNTS):
        value += weights[at] * counts[at]
    for at in range(picks_on(rules, COARSE_TABLES)):
        value += weights[picks[np.uint64(at)]]
    return value


@helper(inline=False)
def log_risk(rules: CompiledRules, weights: Weights, board: Lanes) -> int:
    """The model's value for a board, in units of ONE."""
    picks = spare_words(PICK_ROOM)
    return _weighed(rules, weights, describe(rules, board, picks, COARSE_TABLES), picks)


@kernel
def train(
    player: CompiledPlayer,
    weights: Weights,
    rate: float,
    seed: int,
    games: Words,
    scratch: Scratch,
    seen: Words,
) -> None:
    """Move the `games` in turn, once for each row of `seen`, which gets the board before that."""
    rules, picks = player.rules, spare_words(PICK_ROOM)
    outcomes = spare_words(OUTCOME_WORDS)  # the board after each piece; empty if the game is lost
    risks = spare_words(RISK_WORDS).view(np.float64)
    state = stream(seed, 0)
    discount = 1.0
    for move in range(len(seen)):
        if move % DISCOUNT_MOVES == 0:
            alarm = max(log_risk(rules, weights, splat(0)) / ONE - SAFE, 0.0)
            usual = 1 - 2 / (rules.width * rules.height)
            discount = max(usual - IMPATIENCE * alarm, DEEPEST_DISCOUNT)
        state, bits = draw(state)
        board = load(games, move % GAMES * LANES)
        store(seen, move * LANES, board)
        summed = 0.0
        for at, piece in enumerate(rules.dealt):
            _, shape, xs = choose(player, board, piece, NO_PIECE, scratch)
            x = pick_bit(xs, bits << np.uint64(32))
            after, _, lost = land(rules, board, shape, x, landing_row(scratch.heights, shape, x))
            store(outcomes, at * LANES, splat(0) if lost else after)
            risks[at] = 1.0 if lost else exp(min(log_risk(rules, weights, after), 0))
            summed += risks[at]

        target = discount * summed / rules.dealt.size
        counts = describe(rules, board, picks, COARSE_TABLES)
        ratio = target / exp(_weighed(rules, weights, counts, picks))
        entries = picks[: picks_on(rules, COARSE_TABLES)]
        reach = float(entries.size)
        for at in range(COUNTS):
            reach += PACES[at] * counts[at] ** 2
        change = rate * ONE * min(ratio - 1, 2.0) / reach
        for at in range(COUNTS):
            weights[at] += int(change * PACES[at] * counts[at])
        for entry in entries:
            weights[entry] += int(change)

        dealt = 0
        rest = summed * below(bits, 1 << 30) / (1 << 30)
        while dealt + 1 < rules.dealt.size and rest >= risks[dealt]:
            rest -= risks[dealt]
            dealt += 1
        store(games, move % GAMES * LANES, load(outcomes, dealt * LANES))


class RiskModel:
    """What has been learned, and the games under way. Both carry over from program to program.

    `weights` is the mean over the latest `watch`, which is far less noisy than any one moment's.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.weights = first_weights(rules)
        self._latest = self.weights.copy()
        self._games = np.zeros((GAMES, LANES), np.uint32)

    def watch(
        self, program: Program, count: int, seed: int, step: Callable[[], None], *, learns: bool
    ) -> Words:
        """`count` boards from the program's play. It calls `step` often."""
        player = compile_player(program, self.rules)
        scratch = new_scratch(player.rules)
        boards = np.empty((count // BATCH, BATCH, LANES), np.uint32)
        seen = np.empty((BATCH // GAMES, MOVES_A_BOARD, GAMES, LANES), np.uint32)
        rows = seen.reshape(-1, LANES)
        rate = RATE * math.sqrt(min(RATE_BOARDS / count, 1)) if learns else 0.0
        summed = np.zeros_like(self.weights)
        for number, batch in enumerate(boards):
            train(player, self._latest, rate, child_seed(seed, number), self._games, scratch, rows)
            batch[:] = seen[:, -1].reshape(-1, LANES)
            summed += self._latest
            step()
        self.weights = summed // len(boards)
        return boards.reshape(-1, LANES)
