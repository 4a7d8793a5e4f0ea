"""RESTART splitting: playing the risky part of a game many times over.

When a board's danger rises through a level, the game is copied. The copy lives until it falls back
below that level, so above k levels there are 2ᵏ times as many games, and a loss there counts 2⁻ᵏ.
Any measure of danger gives the same mean; a good one gives it sooner.

A loss starts a new game, so the mean game is the original's lines over the weighted losses. These
are counted in independent repeats, each from one calm field to another: under the first level,
with no holes, and with a full bag. Such fields have no buried past, and are worth the same to
within a few lines. The empty field may not be, so a repeat's opening is played but not counted.
A repeat ends only after a copy has lost, so one that has found a safe cycle never does.
"""

import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.random_streams import draw, skip, stream
from puzzlelab.lab.jit.simd import (
    LANES,
    Lanes,
    bit_counts,
    bit_lengths,
    left_neighbours,
    load,
    nonzero,
    splat,
    store,
    total,
)
from puzzlelab.tetromino.engine.choosers import MOST_DANGER, call_gauge
from puzzlelab.tetromino.engine.dealing import NEW_DEAL, has_full_bag
from puzzlelab.tetromino.engine.games import Engine
from puzzlelab.tetromino.engine.moves import CompiledPlayer, Scratch, make_move, new_scratch

MAX_LEVELS = 60
NEVER = 2**62
# A game in play: the level at which it was copied, the level that it is on, and how it stands.
COPY = np.dtype(
    [(name, np.int64) for name in ("birth", "level", "danger", "deal")]
    + [("columns", np.uint32, LANES)]
)


class Repeat(NamedTuple):
    """One independent repeat, which can be suspended.

    `copies[depth]` is in play, and those before it wait.
    """

    number: int
    copies: NDArray[np.void]
    visits: NDArray[np.int64]  # how often each danger was met, by all the copies
    due: int = NEVER  # from so many pieces on, a calm field ends it
    depth: int = 0
    pieces: int = 0
    lines: int = 0  # of the original alone
    losses: float = 0.0  # weighted
    lost_copies: int = 0
    is_over: bool = False


def new_repeat(number: int) -> Repeat:
    return Repeat(number, np.zeros(MAX_LEVELS + 1, COPY), np.zeros(MOST_DANGER + 1, np.int64))


@helper
def _danger(player: CompiledPlayer, board: Lanes, scratch: Scratch) -> int:
    """The player's own gauge, or else the stack's roughness.

    That is the area under its surface, and twice its overhangs and the gaps that follow a cell.
    """
    if player.gauge:
        store(scratch.columns, 0, board)
        danger: int = call_gauge(player.gauge, (player.rules, player.data, scratch.columns))
    else:
        gaps = left_neighbours(board, 0) & load(player.rules.inside, 0) & ~board
        overhangs = board & ~(board << 1 | 1)
        danger = total(bit_lengths(board) + (bit_counts(gaps) + bit_counts(overhangs) << 1))
    return min(max(danger, 1), MOST_DANGER)


@kernel
def _advance(
    player: CompiledPlayer,
    seed: int,
    level_of: NDArray[np.int64],
    repeat: Repeat,
    enough: int,
    limit: int,
    scratch: Scratch,
) -> tuple[int, int, int, int, float, int, bool]:
    """Play until the repeat is over, or has `limit` pieces. A loss after `enough` makes it due."""
    _, copies, visits, due, depth, pieces, lines, losses, lost_copies, is_over = repeat
    state = skip(stream(seed, repeat.number), pieces)
    while pieces < limit and not is_over:
        game = copies[depth]
        if level_of[game["danger"]] > game["level"]:
            game["level"] += 1
            depth += 1
            copies[depth] = game
            copies[depth]["birth"] = game["level"]
            continue
        board, level, deal = load(game["columns"], 0), game["level"], game["deal"]
        pause = min(due, limit)
        while True:  # in registers, for as long as the game keeps its level
            state, bits = draw(state)
            step = make_move(player, board, deal, bits, scratch)
            pieces += 1
            lines += 0 if depth else step.lines
            if step.lost:
                losses += 1 / (1 << level)
                lost_copies += 1
                due = pieces if pieces >= enough else due
                board, deal, danger = splat(0), NEW_DEAL, 0
                break
            board, deal, danger = step.board, step.deal, _danger(player, step.board, scratch)
            if level_of[np.uint64(danger)] != level or pieces >= pause:
                break
            visits[np.uint64(danger)] += 1
        game["level"], game["danger"], game["deal"] = min(level, level_of[danger]), danger, deal
        store(game["columns"], 0, board)
        if game["level"] < game["birth"]:
            depth -= 1
        else:
            visits[danger] += 1
            is_calm = not level_of[danger] and not nonzero(board & board + 1) and has_full_bag(deal)
            is_over = is_calm and pieces >= due
    return due, depth, pieces, lines, losses, lost_copies, is_over


def levels_by_danger(levels: tuple[int, ...]) -> NDArray[np.int64]:
    """For each danger, how many of the rising `levels` it has reached."""
    return np.searchsorted(levels, np.arange(MOST_DANGER + 1), "right").astype(np.int64)


def advance(
    engine: Engine, levels: tuple[int, ...], repeat: Repeat, enough: int, limit: int
) -> Repeat:
    """The repeat a short while later: at most at `limit` pieces, or over after `enough` of them."""
    repeat = repeat._replace(copies=repeat.copies.copy(), visits=repeat.visits.copy())
    limit = min(repeat.pieces + engine.stride, limit)
    scratch = new_scratch(engine.compiled.rules)
    level_of = levels_by_danger(levels)
    started = time.perf_counter()
    counts = _advance(engine.compiled, engine.seed, level_of, repeat, enough, limit, scratch)
    later = Repeat(repeat.number, repeat.copies, repeat.visits, *counts)
    engine.pace(later.pieces - repeat.pieces, time.perf_counter() - started)
    return later
