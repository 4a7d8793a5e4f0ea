"""The search that heuristics and evaluators share: one piece deep or, with a preview, two."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.jit.simd import LANES, Lanes, Words, bit_lengths, splat, store
from puzzlelab.tetromino.engine.bitboard import (
    FIRST_SHAPES,
    SHAPE_WIDTHS,
    CompiledRules,
    landing_row,
)
from puzzlelab.tetromino.engine.dealing import NO_PIECE
from puzzlelab.tetromino.engine.features import Moves, place

NOWHERE = -1
PREVIEW_COST = 25  # about so many placements of the first piece are each searched on
HEIGHTS_WORDS = 2 * LANES  # the room starts with the heights; a scorer may use what follows


class Spot(NamedTuple):
    shape: int
    x: int
    y: int


class Best(NamedTuple):
    """The best placement so far. Its shape is `NOWHERE` until one is seen that doesn't lose."""

    score: float
    shape: int
    x: int


@helper
def note_heights(board: Lanes, room: Words) -> None:
    store(room, 0, bit_lengths(board))
    store(room, LANES, splat(0))


def looking_ahead(best_placement: Callable[..., Best]) -> Callable[..., tuple[int, int]]:
    """A helper that chooses a shape and x, made from one that scores a single piece's placements.

    That is `best_placement(rules, scorer, board, piece, first, earlier, to_beat, room)`. `first` is
    the `Spot` of the piece before, if any, and `earlier` its features. It need not find the best
    placement if that scores no more than `to_beat`.
    """

    @helper
    def choose(
        rules: CompiledRules, scorer: Any, board: Lanes, piece: int, coming: int, room: Words
    ) -> tuple[int, int]:
        none = Moves(0.0, 0, 0)
        best = Best(-np.inf, NOWHERE, 0)
        if coming != NO_PIECE:
            for shape in range(FIRST_SHAPES[piece], FIRST_SHAPES[piece + 1]):
                for x in range(rules.width - SHAPE_WIDTHS[shape] + 1):
                    note_heights(board, room)
                    first = Spot(shape, x, landing_row(room, shape, x))
                    after, moves, lost = place(rules, board, shape, x, first.y, none)
                    if lost:
                        continue
                    then = best_placement(
                        rules, scorer, after, coming, first, moves, best.score, room
                    )
                    if then.shape != NOWHERE and (best.shape == NOWHERE or then.score > best.score):
                        best = Best(then.score, shape, x)
        if best.shape == NOWHERE:  # the next piece is unknown, or loses anyway
            first = Spot(NOWHERE, 0, 0)
            best = best_placement(rules, scorer, board, piece, first, none, best.score, room)
        return max(best.shape, FIRST_SHAPES[piece]), best.x

    return choose
