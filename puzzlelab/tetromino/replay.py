"""Any game of a run, move by move, with the reasons for each move."""

import html
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast, overload

import numpy as np

from puzzlelab.lab.units import count_text
from puzzlelab.tetromino import reference
from puzzlelab.tetromino.engine.bitboard import cells_in
from puzzlelab.tetromino.engine.dealing import NO_PIECE
from puzzlelab.tetromino.engine.games import MOVE, Engine, Position, Records
from puzzlelab.tetromino.engine.matching import NO_PATTERN
from puzzlelab.tetromino.evaluators.compiled import compiled
from puzzlelab.tetromino.players import Evaluator, Strategy, Weighted
from puzzlelab.tetromino.programs import svg
from puzzlelab.tetromino.programs.pattern import Pattern
from puzzlelab.tetromino.programs.program import Program, numbers_in_use
from puzzlelab.tetromino.rules import (
    PIECES,
    SHAPES,
    Cells,
    Field,
    Rules,
    cells_of,
    corner,
    field_of,
    moved,
)

BLOCK = 4096  # moves between two saved positions
STATUSES = ("chosen", "matched", "too high", "obscured")


class Region(NamedTuple):
    """A place where a pattern's picture fits.

    Attributes:
        cells: The piece's cells there.
        status: "obscured" (something lies above), "too high" (a lower one exists, or it sticks
            out of the top), "matched" (as low as any, but not drawn), or "chosen".
    """

    cells: Cells
    status: str


class Attempt(NamedTuple):
    """A pattern that was tried.

    Attributes:
        number: Its place in the program, from 0.
        pattern: The pattern itself.
        regions: Every place where its picture fits.
    """

    number: int
    pattern: Pattern
    regions: tuple[Region, ...]

    def __str__(self) -> str:
        statuses = [region.status for region in self.regions]
        counts = ", ".join(
            f"{statuses.count(status)} {status}" for status in STATUSES if status in statuses
        )
        verdict = "is used" if "chosen" in statuses else "fails"
        return f"{self.pattern.piece} {self.pattern.picture} {verdict}: {counts or 'fits nowhere'}"


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a move was made.

    Attributes:
        attempts: The patterns that were tried, in order.
        summary: The reason, in words.
    """

    attempts: tuple[Attempt, ...]
    summary: str

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.attempts), self.summary])

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><td>{attempt.pattern._repr_html_()}</td>"
            f'<td style="text-align:left">{html.escape(str(attempt))}</td></tr>'
            for attempt in self.attempts
        )
        return f"<table>{rows}</table><p>{html.escape(self.summary)}</p>"


@dataclass(frozen=True, repr=False)
class Move:
    """One move of a replay. In a notebook it shows as a picture.

    Attributes:
        game: Its game's number, from 0.
        number: Its place in that game, from 0.
        score: The lines cleared before it.
        piece: The piece's letter.
        next_piece: The one that the player saw in the preview, or None.
        cells: Where the piece came to rest, as a set of (x, y).
        pattern: The number of the pattern that was used, or None.
        lines: The rows that it removed.
        hole: Whether it left an empty cell right under the piece.
        lost: Whether it ended the game.
        field: The rows before it, top first, of "#" and ".".
    """

    game: int
    number: int
    score: int
    piece: str
    next_piece: str | None
    cells: Cells
    pattern: int | None
    lines: int
    hole: bool
    lost: bool
    _engine: Engine = field(compare=False)
    field: Field

    def explain(self) -> Explanation:
        """Say why the piece went where it did.

        Returns:
            The patterns that were tried, and what became of each region that they fit.
        """
        player, rules = self._engine.player, self._engine.rules
        filled = cells_of(self.field, "#")
        if isinstance(player, Evaluator):  # the scores that were played
            player = replace(player, function=cast(Any, compiled(player.function)))
        if isinstance(player, Weighted):
            if self.lost:
                return Explanation((), "Every placement loses.")
            pieces, best = reference.merit(player, self.cells, filled, rules, self.next_piece)
            ahead = f" once {self.next_piece} has followed it" if pieces == 2 else ""
            return Explanation((), f"No placement scores above {best:.4g}{ahead}.")
        if isinstance(player, Strategy):
            return Explanation((), "The player rates this placement best.")
        if not isinstance(player, Program):
            return Explanation((), "The player's function chose this placement.")
        chosen_x, _ = corner(self.cells)
        attempts = []
        summary = f"No pattern matched, so {self.piece} fell unturned near the left wall."
        for number in numbers_in_use(player, self.piece):
            pattern = player.patterns[number]
            attempts.append(Attempt(number, pattern, _regions(pattern, filled, chosen_x, rules)))
            if number == self.pattern:
                summary = "The first pattern that matches anywhere is used, at its lowest match."
                break
        return Explanation(tuple(attempts), summary)

    def __repr__(self) -> str:
        filled = cells_of(self.field, "#")
        signs = dict.fromkeys(filled, "#") | dict.fromkeys(self.cells, "o")
        xs = range(self._engine.rules.width)
        top = max(y for _, y in signs)
        rows = ["".join(signs.get((x, y), ".") for x in xs) for y in range(top, -1, -1)]
        return "\n".join([self._caption, *rows])

    def _repr_html_(self) -> str:
        picture = svg.field_svg(self.field, self.piece, self.cells, title=self._caption)
        return f"<div>{self._caption}</div>{picture}"

    @property
    def _caption(self) -> str:
        events = {f"clears {self.lines}": self.lines, "makes a hole": self.hole, "loses": self.lost}
        what = " and ".join(event for event, happened in events.items() if happened)
        return f"Game {self.game:,}, move {self.number:,}: {self.piece} {what}".rstrip()


def _regions(pattern: Pattern, filled: Cells, chosen_x: int, rules: Rules) -> tuple[Region, ...]:
    lowest = reference.lowest_matches(pattern, filled, rules)

    def status(cells: Cells) -> str:
        if cells in lowest:
            return "chosen" if corner(cells)[0] == chosen_x else "matched"
        return "obscured" if reference.obscured(cells, filled, rules) else "too high"

    return tuple(
        Region(cells, status(cells)) for cells in reference.regions(pattern, filled, rules)
    )


def move_of(engine: Engine, record: Any) -> Move:
    shape = SHAPES[record["shape"]]
    plain_fields = ("game", "number", "score", "lines", "hole", "lost")
    return Move(
        **{name: record[name].item() for name in plain_fields},
        piece=shape.piece,
        next_piece=None if record["coming"] == NO_PIECE else PIECES[record["coming"]],
        cells=moved(shape.cells, int(record["x"]), int(record["y"])),
        pattern=None if record["pattern"] == NO_PATTERN else int(record["pattern"]),
        field=field_of(cells_in(record["columns"]), engine.rules),
        _engine=engine,
    )


class Replay(Sequence[Move]):
    """The moves of one game, as a sequence. They are played again as they are asked for.

    Attributes:
        game: Its number in the run.
        lines: Its score.
    """

    def __init__(self, engine: Engine, game: int, moves: int, lines: int) -> None:
        self.game, self.lines = game, lines
        self._engine, self._moves = engine, moves
        self._starts = [Position(game)]
        self._shown: tuple[int, Records] = (-1, np.zeros(0, MOVE))

    def __len__(self) -> int:
        return self._moves

    @overload
    def __getitem__(self, index: int) -> Move: ...
    @overload
    def __getitem__(self, index: slice) -> list[Move]: ...
    def __getitem__(self, index: int | slice) -> Move | list[Move]:
        numbers = range(self._moves)
        if isinstance(index, slice):
            return [self[number] for number in numbers[index]]
        block, at = divmod(numbers[index], BLOCK)
        return move_of(self._engine, self._log(block)[at])

    def __repr__(self) -> str:
        counts = f"{count_text(self._moves, 'move')}, {count_text(self.lines, 'line')}"
        return f"<Replay of game {self.game:,}: {counts}>"

    def approach(self, number: int, seconds: float = math.inf) -> int:
        """Play on towards a move for about so long. Returns the nearest that is then at hand."""
        end = time.monotonic() + seconds
        while len(self._starts) * BLOCK <= number and time.monotonic() <= end:
            _, start, _ = self._engine.play(self._starts[-1], BLOCK, 1)
            self._starts.append(start)
        return min(number, len(self._starts) * BLOCK - 1)

    def _log(self, block: int) -> Records:
        shown, log = self._shown
        if shown != block:
            self.approach(block * BLOCK)
            log = np.zeros(min(BLOCK, self._moves - block * BLOCK), MOVE)
            self._engine.play(self._starts[block], len(log), 1, log)
            self._shown = block, log
        return log
