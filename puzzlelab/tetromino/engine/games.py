"""Playing games in order, so many pieces at a time, so that any game can be suspended."""

import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.lab.jit.random_streams import draw, skip, stream
from puzzlelab.lab.jit.simd import LANES, Words, load, splat, store
from puzzlelab.tetromino.engine.bitboard import leaves_gap
from puzzlelab.tetromino.engine.dealing import NEW_DEAL
from puzzlelab.tetromino.engine.moves import (
    CompiledPlayer,
    Scratch,
    compile_player,
    make_move,
    new_scratch,
)
from puzzlelab.tetromino.engine.python_player import Script
from puzzlelab.tetromino.players import Player
from puzzlelab.tetromino.rules import Rules

Records = NDArray[np.void]

GAME = np.dtype([("lines", np.int64), ("pieces", np.int64), ("finished", np.bool_)])
# A move as it is logged. `score` and `columns` are the lines and the board before it.
MOVE = np.dtype(
    [(name, np.int64) for name in ("game", "number", "score")]
    + [("columns", np.uint32, LANES), ("pattern", np.int16)]
    + [(name, np.int8) for name in ("shape", "x", "y", "lines", "coming")]
    + [(name, np.bool_) for name in ("hole", "lost")]
)
NO_LOG = np.zeros(0, MOVE)
CHOICE_BYTES = 2  # a function's move is kept as its shape and x
HALF = np.uint64(32)
STRIDE_SECONDS = 0.02
FIRST_STRIDES = 256  # in a short call, until a chooser's speed is known


class Position(NamedTuple):
    """A place in a run: which game, and how it stands."""

    game: int
    pieces: int = 0
    lines: int = 0
    columns: Words = np.zeros(LANES, np.uint32)
    deal: int = NEW_DEAL


@kernel
def _play(
    player: CompiledPlayer,
    seed: int,
    cap: int,
    start: Position,
    budget: int,
    scratch: Scratch,
    games: Records,
    log: Records,
) -> tuple[int, int, int, int, int]:
    """Play until `games` is full or the budget of pieces is spent, and update `start.columns`.

    Returns the games ended, the pieces dropped, and the current game's pieces, lines and deal.
    """
    board = load(start.columns, 0)
    pieces, lines, deal = start.pieces, start.lines, start.deal
    state = skip(stream(seed, start.game), pieces)
    ended = dropped = 0
    while dropped < budget and ended < games.size:
        state, bits = draw(state)
        if player.rules.preview:  # one draw ahead, so that a seed deals the same pieces either way
            bits = draw(state)[1] >> HALF << HALF | bits >> HALF
        step = make_move(player, board, deal, bits, scratch)
        if log.size:
            move = log[dropped]
            move["game"], move["number"] = start.game + ended, pieces
            move["pattern"], move["shape"] = step.pattern, step.shape
            move["x"], move["y"] = step.x, step.y
            move["lines"], move["lost"] = step.lines, step.lost
            move["hole"] = leaves_gap(scratch.heights, step.shape, step.x, step.y)
            move["score"], move["coming"] = lines, step.coming
            store(move["columns"], 0, board)
        board, deal = step.board, step.deal
        lines += step.lines
        pieces += 1
        dropped += 1
        if step.lost or pieces == cap:
            game = games[ended]
            game["lines"], game["pieces"], game["finished"] = lines, pieces, step.lost
            board, deal = splat(0), NEW_DEAL
            pieces = lines = 0
            ended += 1
            state = stream(seed, start.game + ended)
    store(start.columns, 0, board)
    return ended, dropped, pieces, lines, deal


def choices_in(log: Records) -> bytes:
    return np.column_stack([log["shape"], log["x"]]).tobytes()


@dataclass(frozen=True)
class Engine:
    """The endless series of games that a player plays under a seed, each cut off at `cap` pieces.

    A function may not choose the same way twice, so it is replayed from a `script` of its choices.
    """

    player: Player
    rules: Rules
    seed: int
    cap: int
    script: bytes = b""

    @cached_property
    def compiled(self) -> CompiledPlayer:
        return compile_player(self.player, self.rules)

    @property
    def short_call(self) -> int:
        """The pieces that such a player drops in about 20 ms: a unit of work on any machine."""
        return self.compiled.short_call

    @cached_property
    def stride(self) -> int:
        """How many pieces to drop before looking for an interrupt.

        A user's code may be far slower than `short_call` supposes, so `pace` adjusts this by the
        clock. No result may depend on it.
        """
        return self.short_call // FIRST_STRIDES + 1 if self.compiled.chooser else self.short_call

    def pace(self, pieces: int, seconds: float) -> None:
        """Fit the stride to how long the latest call took."""
        if self.compiled.chooser:
            fitting = pieces * STRIDE_SECONDS / max(seconds, 1e-6)
            vars(self)["stride"] = min(int(fitting) + 1, self.short_call)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        if "compiled" in state and self.compiled.chooser:  # an address
            del state["compiled"]
        return state

    def play(
        self, start: Position, pieces: int, games: int, log: Records = NO_LOG
    ) -> tuple[Records, Position, int]:
        """Go on for at most so many pieces and games. A `log` needs room for `pieces` moves.

        Returns the games ended, the position reached, and the pieces dropped.
        """
        ended = np.empty(min(games, pieces), GAME)
        if self.script:
            player = compile_player(Script(self.script[CHOICE_BYTES * start.pieces :]), self.rules)
        else:
            player = self.compiled
        at = start._replace(columns=np.array(start.columns))
        started = time.perf_counter()
        count, dropped, game_pieces, game_lines, deal = _play(
            player, self.seed, self.cap, at, pieces, new_scratch(player.rules), ended, log
        )
        self.pace(dropped, time.perf_counter() - started)
        reached = Position(at.game + count, game_pieces, game_lines, at.columns, deal)
        return ended[:count].copy(), reached, dropped
