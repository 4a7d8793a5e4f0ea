"""Learning a player's risk: how likely it is to lose soon from each board.

A lesson is a board, and the board that the player makes of it with each piece. The first one's risk
should be the mean of the others', where a lost game counts 1. A good player is hardly ever at risk,
so the dealer cheats: it deals each piece in proportion to the risk that follows. The games then
look like the last moves of honest ones.

Making a lesson costs ten times as much as studying it, so recent ones are studied many times.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.random_streams import below, child_seed, draw, stream
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, load, splat, store
from puzzlelab.lab.jit.stack import spare_words
from puzzlelab.tetromino.engine.bitboard import CompiledRules, land, landing_row
from puzzlelab.tetromino.engine.dealing import NO_PIECE, pick_bit
from puzzlelab.tetromino.engine.moves import CompiledPlayer, Scratch, choose, new_scratch
from puzzlelab.tetromino.learning.network import correct, exp, log_risk, risk_of
from puzzlelab.tetromino.rules import MIRRORED, PIECES

Lessons = NDArray[np.uint32]  # [lesson, 0 for the board or 1 + the piece's place, column]

LOST = 1 << 31  # in place of a board's columns
GAMES = 16  # played in turn. With many more, it would be long before the first loss is seen
BATCH = 512  # lessons between two looks for an interrupt
MEMORY = 512 * BATCH  # the lessons that are kept, at 512 bytes each
REVIEWS = 4  # lessons studied for each that is made. Twice as many make high fields diverge
FIRST_RATE, RATE_FALL = 0.15, -3.0  # the rate ends at e ** RATE_FALL of the first
AVERAGED, AVERAGE_EVERY = 0.3, 8  # the result is the mean over this last share of the batches
# Every game is lost in the end. So each move takes a little off the target, and the empty field's
# risk settles near the chance of losing within HORIZON moves.
HORIZON = 50
# To a weak player every board is about as fatal as any other. So the target is discounted, by
# IMPATIENCE for each unit by which the empty field's log risk is above SAFE.
SAFE, IMPATIENCE = -0.04, 0.02
LEAST_RISK = 1e-30  # or the weights of a player that cannot lose would sink until they overflow
EMPTY_EVERY = 16  # lessons between two looks at the empty field


@helper
def _risk(rules: CompiledRules, weights: Words, lesson: Words, at: int) -> float:
    if lesson[at, 0] == LOST:
        return 1.0
    return risk_of(log_risk(rules, weights, load(lesson, at * LANES)))


@kernel
def make_lessons(
    player: CompiledPlayer, weights: Words, seed: int, scratch: Scratch, games: Words, out: Lessons
) -> None:
    """Fill `out`, with a move of each of the `games` in turn."""
    rules = player.rules
    state = stream(seed, 0)
    for move in range(len(out)):
        lesson, game = out[move], games[move % len(games)]
        board = load(game, 0)
        store(lesson, 0, board)
        summed = 0.0
        for at, piece in enumerate(rules.dealt):
            state, bits = draw(state)
            _, shape, xs = choose(player, board, piece, NO_PIECE, scratch)
            x = pick_bit(xs, bits << np.uint64(32))
            after, _, lost = land(rules, board, shape, x, landing_row(scratch.heights, shape, x))
            store(lesson, (1 + at) * LANES, splat(LOST) if lost else after)
            risk = _risk(rules, weights, lesson, 1 + at)
            summed += risk
            # Each piece takes over the deal with its share of the risk so far.
            if summed * below(bits, 1 << 30) / (1 << 30) < risk:
                store(game, 0, splat(0) if lost else after)


@helper
def _mirrored(rules: CompiledRules, columns: Words) -> Lanes:
    mirrored = spare_words(LANES)
    store(mirrored, 0, splat(0))
    for x in range(rules.width):
        mirrored[x] = columns[rules.width - 1 - x]
    return load(mirrored, 0)


@kernel
def study(
    rules: CompiledRules,
    weights: Words,
    lessons: Lessons,
    count: int,
    rate: float,
    mirrors: bool,
    seed: int,
) -> None:
    """Learn from so many lessons, drawn at random. With `mirrors`, from their mirror images too."""
    state = stream(seed, 1)
    empty = 0.0
    for number in range(count):
        if number % EMPTY_EVERY == 0:
            empty = min(log_risk(rules, weights, splat(0)), 0.0)
        state, bits = draw(state)
        lesson = lessons[below(bits, len(lessons))]
        mean = 0.0
        for at in range(rules.dealt.size):
            mean += _risk(rules, weights, lesson, 1 + at) / rules.dealt.size
        discount = 1 - IMPATIENCE * max(empty - SAFE * rules.width * rules.height, 0.0)
        target = discount * max(mean - exp(empty) / HORIZON, mean / 2, LEAST_RISK)
        correct(rules, weights, load(lesson, 0), target, rate)
        if mirrors:
            correct(rules, weights, _mirrored(rules, lesson[0]), target, rate)


def new_lessons(count: int) -> Lessons:
    return np.zeros((count, 1 + len(PIECES), LANES), np.uint32)


def is_symmetric(player: CompiledPlayer) -> bool:
    """Is a board's mirror image as risky to it? Not to a program, nor with S dealt but not Z."""
    pieces = {PIECES[piece] for piece in player.rules.dealt}
    return bool(player.chooser) and pieces == {MIRRORED[piece] for piece in pieces}


def train(player: CompiledPlayer, weights: Words, batches: int, seed: int) -> Iterator[int]:
    """Fit `weights`, in place, to the player's risk. It yields how many batches are done.

    The player may be choosing by these same weights, and then gets better as it goes. Its rules
    must have independent pieces and no preview.
    """
    games = np.zeros((GAMES, LANES), np.uint32)
    lessons = new_lessons(min(batches * BATCH, MEMORY))
    scratch = new_scratch(player.rules)
    mirrors = is_symmetric(player)
    signed = weights.view(np.int32)
    summed, terms = np.zeros(weights.size, np.int64), 0
    for batch in range(batches):
        made = batch * BATCH
        own_seed = child_seed(seed, batch)
        make_lessons(player, weights, own_seed, scratch, games, lessons[made % MEMORY :][:BATCH])
        rate = FIRST_RATE * exp(RATE_FALL * batch / batches)
        known = lessons[: made + BATCH]
        study(player.rules, weights, known, REVIEWS * BATCH, rate, mirrors, own_seed)
        left = batches - 1 - batch
        if left <= AVERAGED * batches and left % AVERAGE_EVERY == 0:
            summed += signed
            terms += 1
        if not left:
            signed[:] = summed // terms
        yield batch + 1
