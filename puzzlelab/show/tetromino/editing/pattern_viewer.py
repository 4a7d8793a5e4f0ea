"""The editor's replay: jumps to telling moves, and patterns made from their boards."""

from dataclasses import replace
from typing import Any

from puzzlelab.errors import InputError
from puzzlelab.show.tetromino.editing.board_patterns import pattern_placing
from puzzlelab.show.tetromino.editing.workspace import Place, places
from puzzlelab.show.tetromino.replay_viewer import Viewer
from puzzlelab.tetromino import reference
from puzzlelab.tetromino.programs.pattern import FILLED, Pattern
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.replay import Move
from puzzlelab.tetromino.rules import SHAPE_NUMBERS, Cells, at_origin, cells_of
from puzzlelab.tetromino.run import Run

OPENING_MOVE = 20  # far enough into a game for the board to be worth a look
MAX_SKIPPED = 50  # unmatched moves of other pieces, passed over in search of the selected piece's


class PatternViewer(Viewer):
    """One move of a program's `sample`, or of a longer run that starts with the same games.

    It starts on the board that the `earlier` viewer showed, so that an edit can be seen at work.
    """

    def __init__(self, program: Program, sample: Run, earlier: Viewer | None) -> None:
        super().__init__(sample)
        self._program, self._places, self.sample = program, places(program), sample
        if earlier and earlier.rules == self.rules:
            self._hold(earlier.move)
        else:
            self.seek(0, OPENING_MOVE)

    def _hold(self, earlier: Move) -> None:
        """Show what this program does on a board, even if its own games never meet it."""
        self.seek(earlier.game, earlier.number)
        if (self.move.field, self.move.piece) == (earlier.field, earlier.piece):
            return
        filled = cells_of(earlier.field, FILLED)
        pattern, (cells, *_) = reference.decide(self._program, filled, earlier.piece, self.rules)
        _, lines, lost = reference.settle(cells, filled, self.rules)
        self.move = replace(
            self.move,
            field=earlier.field,
            piece=earlier.piece,
            cells=cells,
            pattern=pattern,
            lines=lines,
            hole=reference.makes_hole(cells, filled),
            lost=lost,
        )
        self._is_held, self.goal = True, None

    def extend(self, run: Run) -> None:
        if run.pieces > self._run.pieces:
            self._take(run)

    def seek(self, game: int | None, number: int) -> None:
        super().seek(game, number)
        self._is_held = False

    def unmatched(self, place: Place) -> None:
        """The next move at which nothing matched: one of that piece, if it has any nearby."""
        piece, find = place.piece, self.sample.find_unmatched
        first = found = find(after=self._resume) or find()
        for _ in range(MAX_SKIPPED if self.sample.unmatched.get(piece) else 0):
            if found and found.piece != piece:
                found = find(after=found)
        move = found if found and found.piece == piece else first
        self._show(move, "Some pattern matched every one of")

    def hole(self, place: Place) -> None:
        if place not in self._places:
            raise InputError(f"{place.piece} has no pattern to make a hole.")
        number = self._places.index(place)
        found = self.sample.find_hole(number, after=self._resume) or self.sample.find_hole(number)
        self._show(found, f"{place} made no hole in")

    def pattern_for(self, option: int, field: list[str], piece: str) -> tuple[Pattern, int]:
        """A pattern for one of the piece's resting places, and a rank at which it will be tried."""
        if (tuple(field), piece) != (self.move.field, self.move.piece):
            raise InputError("The replay had moved on from that board, so no pattern was made.")
        filled = cells_of(field, FILLED)
        pattern = pattern_placing(piece, self._options()[option], filled, self.rules)
        if self.move.pattern is None:
            return pattern, len(self._places)
        return pattern, self._places[self.move.pattern].rank

    def frame(self) -> dict[str, Any]:
        options = [
            {"cells": sorted(cells), "turn": SHAPE_NUMBERS[at_origin(cells)]}
            for cells in self._options()
        ]
        # A held board belongs to none of this program's games.
        held = {"held": True, "next": None, "bag": None, "cut": False} if self._is_held else {}
        return super().frame() | held | {"options": options}

    def _options(self) -> list[Cells]:
        options = reference.options(self.move.piece, cells_of(self.move.field, FILLED), self.rules)
        return [cells for cells in options if not reference.sticks_out(cells, self.rules)]

    @property
    def _resume(self) -> Move | None:
        return self.move if self.move.game < len(self.sample.games) else None

    def _show(self, move: Move | None, otherwise: str) -> None:
        if move is None:
            raise InputError(f"{otherwise} the first {self.sample.pieces:,} pieces.")
        self.seek(move.game, move.number)
