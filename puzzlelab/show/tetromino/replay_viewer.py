"""Which move of a run is on show, and what the front end is told of it."""

from functools import lru_cache
from typing import Any

from puzzlelab.errors import InputError
from puzzlelab.lab.units import count_text
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.replay import Attempt, Move
from puzzlelab.tetromino.rules import corner
from puzzlelab.tetromino.run import Run

WINDING_SECONDS = 0.2
KEPT_GAMES = 8  # going back to one of these needs no winding


class Viewer:
    """One `move` of a run.

    A far move is reached by playing up to it, which may take minutes. So each call goes only part
    of the way to its `goal`, and the front end asks to `advance` by nothing until that is None or
    the user wants something else.
    """

    move: Move
    goal: int | None

    def __init__(self, run: Run) -> None:
        self.rules = run.rules
        self._take(run)

    def seek(self, game: int | None, number: int) -> None:
        """No `game` means the one on show, and numbers out of range the nearest that there is."""
        if game is not None:
            self._replay = self._replay_of(max(0, min(game, len(self._run.records) - 1)))
        number = max(0, min(number, len(self._replay) - 1))
        self.move = self._replay[self._replay.approach(number, WINDING_SECONDS)]
        self.goal = None if self.move.number == number else number

    def advance(self, moves: int) -> None:
        """From the move that was asked for, so that keys add up however far winding has got."""
        self.seek(None, (self.goal or self.move.number) + moves)

    def next_game(self, games: int) -> None:
        self.seek(self.move.game + games, 0)

    def shortest(self) -> None:
        """The last move of the finished game with the fewest lines."""
        finished = self._run.games.query("finished")
        if finished.empty:
            raise InputError(f"No game ended in the first {count_text(self._run.pieces, 'piece')}.")
        self.seek(int(finished.nsmallest(1, ["lines", "pieces"]).index[0]), self._run.pieces)

    def longest(self) -> None:
        """The last move of the game with the most lines."""
        self.seek(int(self._run.records["lines"].argmax()), self._run.pieces)

    def frame(self) -> dict[str, Any]:
        """The move on show, for the front end."""
        move, explanation = self.move, self.move.explain()
        plain = ("game", "number", "score", "piece", "lines", "hole", "lost", "field")
        return {
            **{name: getattr(move, name) for name in plain},
            "cells": sorted(move.cells),
            "goal": self.goal,
            "moves": len(self._replay),
            "cut": move.number + 1 == len(self._replay) and not move.lost,
            "games": len(self._run.records),
            "final_score": self._replay.lines,
            "next": self._next_piece(),
            "bag": self._bag(),
            "by_patterns": isinstance(self._run.player, Program),
            "attempts": [self._attempt(attempt) for attempt in explanation.attempts],
            "matched": move.pattern is not None,
            "summary": explanation.summary,
        }

    def _take(self, run: Run) -> None:
        self._run = run
        self._replay_of = lru_cache(KEPT_GAMES)(run.replay)

    def _next_piece(self) -> str | None:
        """A program's moves don't record the preview, which it never sees."""
        following = self.move.number + 1
        if self.rules.preview and not self.move.next_piece and following < len(self._replay):
            return self._replay[following].piece
        return self.move.next_piece

    def _bag(self) -> list[str] | None:
        """The pieces that the bag of the piece in hand has yet to give."""
        if self.rules.dealer != "bag":
            return None
        number, pieces = self.move.number, self.rules.pieces
        gone = {move.piece for move in self._replay[number - number % len(pieces) : number + 1]}
        return [piece for piece in pieces if piece not in gone]

    def _attempt(self, attempt: Attempt) -> dict[str, Any]:
        assert isinstance(self._run.player, Program)
        earlier = self._run.player.patterns[: attempt.number]
        # A loose pattern fits all the way up: the lowest of each kind in a column tells the story.
        lowest = {
            (corner(region.cells)[0], region.status): region for region in reversed(attempt.regions)
        }
        return {
            "rank": sum(pattern.piece == attempt.pattern.piece for pattern in earlier),
            "picture": attempt.pattern.picture,
            "outcome": str(attempt).split(maxsplit=2)[2],
            "regions": [
                {"cells": sorted(cells), "status": status} for cells, status in lowest.values()
            ],
        }
