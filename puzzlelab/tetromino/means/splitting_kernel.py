"""RESTART splitting: playing the risky part of a game many times over.

When the stack's area rises through a level, the game is copied. The copy lives until it falls back
below that level, so above k levels there are 2ᵏ times as many games, and a loss there counts 2⁻ᵏ.
An empty field starts the story afresh, whether a loss or a clean sweep led to it. The stretches
between empty fields are therefore independent, and the mean game is their lines over their losses.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.random_streams import draw, skip, stream
from puzzlelab.lab.jit.simd import LANES, Lanes, bit_counts, bit_lengths, load, splat, store, total
from puzzlelab.tetromino.engine.dealing import NEW_DEAL
from puzzlelab.tetromino.engine.games import Engine
from puzzlelab.tetromino.engine.moves import CompiledPlayer, Scratch, make_move, new_scratch
from puzzlelab.tetromino.rules import MAX_HEIGHT, MAX_WIDTH

MAX_AREA = 2 * MAX_WIDTH * MAX_HEIGHT
MAX_LEVELS = 60
# A game in play: the level at which it was copied, the level that it is on, and its pieces so far.
COPY = np.dtype(
    [("birth", np.int64), ("level", np.int64), ("age", np.int64), ("columns", np.uint32, LANES)]
)


class Repeat(NamedTuple):
    """One independent repeat, which can be suspended.

    `copies[depth]` is in play, and those before it wait.
    """

    number: int
    copies: NDArray[np.void]
    visits: NDArray[np.int64]  # how often each stack area was met, by all the copies
    depth: int = 0
    pieces: int = 0
    lines: int = 0  # of the original alone
    losses: float = 0.0  # weighted
    lost_copies: int = 0

    @property
    def is_fresh(self) -> bool:
        """Is the original alone, on an empty field?"""
        return self.depth == 0 and self.age == 0

    @property
    def age(self) -> int:
        return int(self.copies["age"][self.depth])


def new_repeat(number: int) -> Repeat:
    return Repeat(number, np.zeros(MAX_LEVELS + 1, COPY), np.zeros(MAX_AREA + 1, np.int64))


@helper
def stack_area(board: Lanes) -> int:
    """The area under the stack's surface, with the holes counted twice."""
    return total((bit_lengths(board) << 1) - bit_counts(board))


@kernel
def _advance(
    player: CompiledPlayer,
    seed: int,
    level_of: NDArray[np.int64],
    repeat: Repeat,
    enough: int,
    limit: int,
    scratch: Scratch,
) -> tuple[int, int, int, float, int]:
    """Play until the first fresh start after `enough` pieces, or until `limit` pieces."""
    _, copies, visits, depth, pieces, lines, losses, lost_copies = repeat
    state = skip(stream(seed, repeat.number), pieces)
    while pieces < limit and not (pieces >= enough and depth == 0 and copies[0]["age"] == 0):
        game = copies[depth]
        board = load(game["columns"], 0)
        if level_of[stack_area(board)] > game["level"]:
            game["level"] += 1
            depth += 1
            copy = copies[depth]
            copy["birth"] = copy["level"] = game["level"]
            copy["age"] = 0
            store(copy["columns"], 0, board)
            continue
        state, bits = draw(state)
        step = make_move(player, board, NEW_DEAL, bits, scratch)
        pieces += 1
        if depth == 0:
            lines += step.lines
        if step.lost:
            losses += 1 / (1 << game["level"])
            lost_copies += 1
        board = splat(0) if step.lost else step.board
        area = stack_area(board)
        game["level"] = min(game["level"], level_of[area])
        game["age"] = game["age"] + 1 if area else 0
        store(game["columns"], 0, board)
        if game["level"] < game["birth"]:
            depth -= 1
        else:
            visits[area] += 1
    return depth, pieces, lines, losses, lost_copies


def levels_by_area(levels: tuple[int, ...]) -> NDArray[np.int64]:
    """For each stack area, how many of the rising `levels` it has reached."""
    return np.searchsorted(levels, np.arange(MAX_AREA + 1), "right").astype(np.int64)


def advance(
    engine: Engine, levels: tuple[int, ...], repeat: Repeat, enough: int, limit: int
) -> Repeat:
    """The repeat a short while later: at most at `limit` pieces, or fresh after `enough`."""
    repeat = repeat._replace(copies=repeat.copies.copy(), visits=repeat.visits.copy())
    limit = min(repeat.pieces + engine.short_call, limit)
    scratch = new_scratch(engine.compiled.rules)
    level_of = levels_by_area(levels)
    counts = _advance(engine.compiled, engine.seed, level_of, repeat, enough, limit, scratch)
    return Repeat(repeat.number, repeat.copies, repeat.visits, *counts)
