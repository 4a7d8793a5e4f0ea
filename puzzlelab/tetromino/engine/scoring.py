"""The chooser of players that score placements, one piece deep or, with a preview, two."""

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab.jit.calls import Bytes
from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.lab.jit.simd import Words, load
from puzzlelab.tetromino.engine.bitboard import CompiledRules, measure
from puzzlelab.tetromino.engine.features import best_placement
from puzzlelab.tetromino.players import Chooser, Heuristic
from puzzlelab.tetromino.rules import Rules

SHORT_CALL = 50_000


@kernel
def _by_scores(
    rules: CompiledRules,
    data: Bytes,
    _setting: int,
    columns: Words,
    piece: int,
    coming: int,
    room: Words,
) -> tuple[int, int]:
    board = load(columns, 0)
    measure(board, room)
    return best_placement(rules, data.view(np.float64), board, piece, room)


def heuristic_chooser(player: Heuristic, rules: Rules) -> Chooser:
    if rules.preview:
        raise InputError("a heuristic can't use the preview")
    return Chooser(_by_scores, np.array(player.weights), SHORT_CALL)
