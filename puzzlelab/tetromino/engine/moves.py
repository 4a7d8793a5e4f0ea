"""One move of any player, on bits: where it puts a piece, and what comes of that.

A game in play is a board and a deal. `dealing` describes the deal, and `choosers` how a new kind of
player gets in. A kernel plays like this:

    board, deal = splat(0), NEW_DEAL
    ...
    state, bits = draw(state)
    step = make_move(player, board, deal, bits, scratch)
    board, deal = (splat(0), NEW_DEAL) if step.lost else (step.board, step.deal)
"""

from typing import NamedTuple

import numpy as np

from puzzlelab.lab import checks
from puzzlelab.lab.jit.calls import Bytes
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import count_ones
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, load, store
from puzzlelab.tetromino.engine.bitboard import (
    CompiledRules,
    compile_rules,
    land,
    landing_rows,
    measure,
    new_heights,
)
from puzzlelab.tetromino.engine.choosers import CHOOSERS, GAUGES, ROOM_WORDS, call_chooser
from puzzlelab.tetromino.engine.dealing import deal_piece, pick_bit
from puzzlelab.tetromino.engine.matching import NO_PATTERN, Matcher, match, matcher_of, new_planes
from puzzlelab.tetromino.engine.python_player import Asked
from puzzlelab.tetromino.engine.scoring import heuristic_chooser
from puzzlelab.tetromino.evaluators.chooser import evaluator_chooser
from puzzlelab.tetromino.players import (
    Chooser,
    Evaluator,
    Heuristic,
    Player,
    Strategy,
    check_player,
)
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import (
    Rules,
)

SHORT_CALL_PIECES = 400_000  # a program places so many in about 20 ms
SHORT_CALL_STEPS = 10_000_000  # the same for a long program, if every step is tried


class CompiledPlayer(NamedTuple):
    """A player and its rules, for kernels. All kinds of player share it, so one kernel serves."""

    rules: CompiledRules
    matcher: Matcher
    chooser: int  # its address, which holds in this process only; 0 for a program
    gauge: int  # likewise, or 0
    data: Bytes
    setting: int
    short_call: int  # how many pieces to drop before looking for an interrupt


class Scratch(NamedTuple):
    """A kernel call's working space. Threads can share `CompiledPlayer`, but not this."""

    planes: Words
    heights: Words
    landings: Words
    columns: Words
    room: Words


class Step(NamedTuple):
    """A move that was made."""

    board: Lanes
    deal: int
    lines: int
    lost: bool
    pattern: int
    shape: int
    x: int
    y: int
    coming: int


def compile_player(player: Player, rules: Rules) -> CompiledPlayer:
    player = check_player(player)
    compiled = compile_rules(checks.instance("rules", rules, Rules))
    if isinstance(player, Program):
        matcher = matcher_of(player)
        most_steps = int(np.diff(matcher.first_steps).max())
        return CompiledPlayer(
            rules=compiled._replace(preview=0),
            matcher=matcher,
            chooser=0,
            gauge=0,
            data=np.zeros(0, np.uint8),
            setting=0,
            short_call=min(SHORT_CALL_PIECES, SHORT_CALL_STEPS // (most_steps + 1)),
        )
    chooser = _chooser_of(player, rules)
    return CompiledPlayer(
        rules=compiled,
        matcher=matcher_of(Program()),
        chooser=CHOOSERS.address(chooser.kernel),
        gauge=GAUGES.address(chooser.gauge) if chooser.gauge else 0,
        data=np.require(chooser.data, requirements=["C", "W"]).reshape(-1).view(np.uint8),
        setting=int(chooser.setting),
        short_call=int(chooser.short_call),
    )


def _chooser_of(player: Player, rules: Rules) -> Chooser:
    if isinstance(player, Heuristic):
        return heuristic_chooser(player, rules)
    if isinstance(player, Evaluator):
        return evaluator_chooser(player, rules)
    if isinstance(player, Strategy):
        return player.chooser(rules)
    assert callable(player)
    return Asked(player).chooser(rules)


def new_scratch(rules: CompiledRules) -> Scratch:
    return Scratch(
        planes=new_planes(rules),
        heights=new_heights(),
        landings=np.zeros(LANES, np.uint32),
        columns=np.zeros(LANES, np.uint32),
        room=np.zeros(ROOM_WORDS, np.uint32),
    )


@helper
def choose(
    player: CompiledPlayer, board: Lanes, piece: int, coming: int, scratch: Scratch
) -> tuple[int, int, int]:
    """The pattern used, the shape, and as bits each equally likely x. Fills `scratch.heights`."""
    measure(board, scratch.heights)
    if not player.chooser:
        return match(player.rules, player.matcher, board, piece, scratch.planes)
    store(scratch.columns, 0, board)
    shape, x = call_chooser(
        player.chooser,
        (player.rules, player.data, player.setting, scratch.columns, piece, coming, scratch.room),
    )
    return NO_PATTERN, shape, 1 << x


@helper
def make_move(
    player: CompiledPlayer, board: Lanes, deal: int, bits: np.uint64, scratch: Scratch
) -> Step:
    """Deal a piece by the high half of the random bits, and break its ties by the low half."""
    piece, coming, deal = deal_piece(player.rules, deal, bits)
    pattern, shape, xs = choose(player, board, piece, coming, scratch)
    # For every x, so that the processor need not wait to learn which.
    store(scratch.landings, 0, landing_rows(scratch.heights, shape))
    x = pick_bit(xs, bits << np.uint64(32))
    y = int(np.int64(scratch.landings[np.uint64(x)]))
    after, full, lost = land(player.rules, board, shape, x, y)
    return Step(after, deal, count_ones(full), lost, pattern, shape, x, y, coming)


@kernel
def choose_on_columns(
    player: CompiledPlayer, columns: Words, piece: int, coming: int, scratch: Scratch
) -> tuple[int, int, int]:
    return choose(player, load(columns, 0), piece, coming, scratch)
