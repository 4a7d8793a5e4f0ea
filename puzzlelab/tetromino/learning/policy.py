"""The learned player's chooser: each piece goes where the risk is least.

An option is a placement's number: 16 times its rotation, plus its x. Ties go to the lowest.
"""

from typing import NamedTuple

import numpy as np

from puzzlelab.lab.arrays import Floats
from puzzlelab.lab.jit.calls import Bytes
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, load, splat, store
from puzzlelab.lab.jit.stack import spare_words
from puzzlelab.tetromino.engine.bitboard import (
    FIRST_SHAPES,
    SHAPE_WIDTHS,
    SPAN,
    CompiledRules,
    land,
    landing_row,
    measure,
)
from puzzlelab.tetromino.engine.choosers import MOST_DANGER
from puzzlelab.tetromino.engine.dealing import NO_PIECE
from puzzlelab.tetromino.learning.network import log_risk, risk_of

OPTIONS = 4 * LANES
OPTION_WORDS = OPTIONS * (2 + LANES)
HEIGHT_WORDS = LANES + SPAN
DOOMED = 1e9  # the log risk of surviving this piece but not the one in preview
FINALISTS, MARGIN = 3, 0.5  # looking ahead weighs so many options, within this of the least
DANGER_STEPS = 16  # in a unit of log risk


class _Options(NamedTuple):
    logs: Floats  # each one's log risk; infinite if it loses or doesn't exist
    boards: Words


@helper
def options_in(room: Words) -> _Options:
    return _Options(room[: 2 * OPTIONS].view(np.float64), room[2 * OPTIONS :])


@helper
def _least(logs: Floats) -> int:
    best, least = 0, np.inf
    for option in range(OPTIONS):
        if logs[option] < least:
            best, least = option, logs[option]
    return best


@helper(inline=False)
def safest(rules: CompiledRules, weights: Words, board: Lanes, piece: int, out: _Options) -> int:
    """Rate every option, and return the best."""
    heights = spare_words(HEIGHT_WORDS)
    store(heights, SPAN, splat(0))
    measure(board, heights)
    for option in range(OPTIONS):
        out.logs[option] = np.inf
    for shape in range(FIRST_SHAPES[piece], FIRST_SHAPES[piece + 1]):
        for x in range(rules.width - SHAPE_WIDTHS[shape] + 1):
            after, _, lost = land(rules, board, shape, x, landing_row(heights, shape, x))
            if not lost:
                option = (shape - FIRST_SHAPES[piece]) * LANES + x
                out.logs[option] = log_risk(rules, weights, after)
                store(out.boards, option * LANES, after)
    return _least(out.logs)


@helper
def _look_ahead(rules: CompiledRules, weights: Words, options: _Options, replies: _Options) -> int:
    """The finalist whose best next risk is least, summed over every piece that may come."""
    best = option = _least(options.logs)
    bar = options.logs[best] + MARGIN
    least = np.inf
    for rank in range(FINALISTS):
        options.logs[option] = np.inf
        runner_up = _least(options.logs)
        is_last = options.logs[runner_up] > bar
        if is_last and rank == 0:
            break
        summed = 0.0
        for piece in rules.dealt:
            reply = safest(rules, weights, load(options.boards, option * LANES), piece, replies)
            summed += risk_of(replies.logs[reply])
            if summed >= least:
                break
        if summed < least:
            best, least = option, summed
        if is_last:
            break
        option = runner_up
    return best


@kernel
def choose_safest(
    rules: CompiledRules,
    data: Bytes,
    looks_ahead: int,
    columns: Words,
    piece: int,
    coming: int,
    room: Words,
) -> tuple[int, int]:
    """With a preview, an option stands for the safest board that the two pieces then leave."""
    weights = data.view(np.uint32)
    options, replies = options_in(room), options_in(room[OPTION_WORDS:])
    best = safest(rules, weights, load(columns, 0), piece, options)
    if coming != NO_PIECE:
        for option in range(OPTIONS):
            if options.logs[option] < np.inf:
                board = load(options.boards, option * LANES)
                reply = safest(rules, weights, board, coming, replies)
                options.logs[option] = min(replies.logs[reply], DOOMED)
                store(options.boards, option * LANES, load(replies.boards, reply * LANES))
        best = _least(options.logs)
    if looks_ahead and options.logs[best] < DOOMED:
        best = _look_ahead(rules, weights, options, replies)
    return FIRST_SHAPES[piece] + best // LANES, best % LANES


@kernel
def gauge_risk(rules: CompiledRules, data: Bytes, columns: Words) -> int:
    log = log_risk(rules, data.view(np.uint32), load(columns, 0))
    return MOST_DANGER + int(DANGER_STEPS * log)
