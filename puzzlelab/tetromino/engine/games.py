"""Playing games in order, so many pieces at a time, so that any game can be suspended."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.lab.jit.random_streams import Stream, draw, skip, stream
from puzzlelab.lab.jit.simd import LANES, Words, load, splat, store
from puzzlelab.tetromino.engine.bitboard import cells_in, leaves_gap
from puzzlelab.tetromino.engine.moves import (
    AS_TOLD,
    BY_PATTERNS,
    BY_SCORES,
    CompiledPlayer,
    Scratch,
    ask,
    compile_player,
    make_move,
    new_scratch,
)
from puzzlelab.tetromino.players import Player
from puzzlelab.tetromino.rules import Rules

Records = NDArray[np.void]

GAME = np.dtype([("lines", np.int64), ("pieces", np.int64), ("finished", np.bool_)])
# A move as it is logged. `score` and `columns` are the lines and the board before it.
MOVE = np.dtype(
    [(name, np.int64) for name in ("game", "number", "score")]
    + [("columns", np.uint32, LANES), ("pattern", np.int16)]
    + [(name, np.int8) for name in ("shape", "x", "y", "lines")]
    + [(name, np.bool_) for name in ("hole", "lost")]
)
NO_LOG = np.zeros(0, MOVE)
CHOICE_BYTES = 2  # a function's move is kept as its shape and x
SHORT_CALL_PIECES = {BY_PATTERNS: 400_000, BY_SCORES: 50_000, AS_TOLD: 10}  # each about 20 ms
SHORT_CALL_STEPS = 10_000_000  # the same for a long program, if every step is tried


class Position(NamedTuple):
    """A place in a run: which game, and how it stands."""

    game: int
    pieces: int = 0
    lines: int = 0
    columns: Words = np.zeros(LANES, np.uint32)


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
) -> tuple[int, int, int, int]:
    """Play until `games` is full or the budget of pieces is spent, and update `start.columns`.

    Returns the games ended, the pieces dropped, and the current game's pieces and lines.
    """
    board = load(start.columns, 0)
    pieces, lines = start.pieces, start.lines
    state = skip(stream(seed, start.game), pieces)
    ended = dropped = 0
    while dropped < budget and ended < games.size:
        state, bits = draw(state)
        step = make_move(player, board, bits, scratch)
        if log.size:
            move = log[dropped]
            move["game"], move["number"] = start.game + ended, pieces
            move["pattern"], move["shape"] = step.pattern, step.shape
            move["x"], move["y"] = step.x, step.y
            move["lines"], move["lost"] = step.lines, step.lost
            move["hole"] = leaves_gap(scratch.heights, step.shape, step.x, step.y)
            move["score"] = lines
            store(move["columns"], 0, board)
        board = step.board
        lines += step.lines
        pieces += 1
        dropped += 1
        if step.lost or pieces == cap:
            game = games[ended]
            game["lines"], game["pieces"], game["finished"] = lines, pieces, step.lost
            board = splat(0)
            pieces = lines = 0
            ended += 1
            state = stream(seed, start.game + ended)
    store(start.columns, 0, board)
    return ended, dropped, pieces, lines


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

    @cached_property
    def short_call(self) -> int:
        """How many pieces to drop before looking for an interrupt."""
        most_steps = int(np.diff(self.compiled.matcher.first_steps).max())
        return min(SHORT_CALL_PIECES[self.compiled.method], SHORT_CALL_STEPS // (most_steps + 1))

    def play(
        self, start: Position, pieces: int, games: int, log: Records = NO_LOG
    ) -> tuple[Records, Position, int]:
        """Go on for at most so many pieces and games. A `log` needs room for `pieces` moves.

        Returns the games ended, the position reached, and the pieces dropped.
        """
        ended = np.empty(min(games, pieces), GAME)
        scratch = new_scratch(self.compiled.rules)
        at = start._replace(columns=np.array(start.columns))
        is_told = self.compiled.method == AS_TOLD
        budget = 1 if is_told else pieces
        count = dropped = 0
        while dropped < pieces and count < games:
            player = self.compiled._replace(told=self._choice(at)) if is_told else self.compiled
            more, spent, game_pieces, game_lines = _play(
                player, self.seed, self.cap, at, budget, scratch, ended[count:], log[dropped:]
            )
            at = Position(at.game + more, game_pieces, game_lines, at.columns)
            count += more
            dropped += spent
        return ended[:count].copy(), at, dropped

    def _choice(self, at: Position) -> tuple[int, int]:
        """The shape and x of a function's next move."""
        assert callable(self.player)
        if self.script:
            first = CHOICE_BYTES * at.pieces
            return self.script[first], self.script[first + 1]
        dealt = Stream(self.seed, at.game).skip(at.pieces).below(len(self.rules.pieces))
        return ask(self.player, cells_in(at.columns), self.rules.pieces[dealt], self.rules)
