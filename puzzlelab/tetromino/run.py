"""The result of a simulation: its games and their mean, and, by playing them again, everything else."""

import html
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate, mean_interval
from puzzlelab.tetromino.engine.games import CHOICE_BYTES, MOVE, Engine, Position, Records
from puzzlelab.tetromino.engine.matching import NO_PATTERN
from puzzlelab.tetromino.programs.pattern import Pattern
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.replay import Move, Replay, move_of
from puzzlelab.tetromino.rules import PIECES, SHAPES

MIN_FINISHED = 30  # under a budget of pieces, fewer games than this favour the short ones
LOG_MOVES = 20_000
_PIECE_OF_SHAPE = np.array([PIECES.index(shape.piece) for shape in SHAPES])


class Run:
    """What `simulate` returns.

    `mean` is the mean game length in lines, `pieces` how many were dropped, and `cut` how many games
    reached `max_pieces`. `player`, `rules` and `seed` reproduce the run.
    """

    def __init__(
        self, engine: Engine, records: Records, choices: bytearray, *, budgeted: bool
    ) -> None:
        self._engine, self._records, self._choices = engine, records, choices
        self.player, self.rules, self.seed, self.max_pieces = (
            engine.player,
            engine.rules,
            engine.seed,
            engine.cap,
        )
        self.pieces = int(records["pieces"].sum())
        capped = ~records["finished"] & (records["pieces"] == engine.cap)
        self.cut = int(capped.sum())
        self.mean = _mean(records["lines"][records["finished"] | capped])
        if len(records) and (self.cut or (budgeted and records["finished"].sum() < MIN_FINISHED)):
            # With no game over yet, the one under way is all there is to go on.
            value = self.mean.value if self.mean.n else float(records["lines"][0])
            low = _lower_bound(records["lines"])
            self.mean = Estimate(max(value, low), low, math.inf, self.mean.n)

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game, in order: lines, pieces, finished."""
        games = pd.DataFrame(self._records).rename_axis("game")
        games.attrs["seed"] = self.seed
        return games

    @property
    def usage(self) -> pd.DataFrame:
        """A row a pattern: how often it was `used`, its `share` of its piece's moves, and the `holes` it made."""
        used, holes = self._counts[:, len(PIECES) :]
        names = [pattern.piece for pattern in self._program]
        dealt = (
            pd.Series(self._counts[0], [*PIECES, *names]).groupby(level=0).sum()[names].to_numpy()
        )
        pictures = [pattern.picture for pattern in self._program]
        columns = {
            "piece": names,
            "picture": pictures,
            "used": used,
            "share": used / dealt.clip(1),
            "holes": holes,
        }
        usage = pd.DataFrame(columns).rename_axis("pattern")
        usage.attrs["seed"] = self.seed
        return usage

    @property
    def unused(self) -> list[Pattern]:
        """The patterns that are on, for pieces that are dealt, and still never fired."""
        counted = zip(self._program, self._counts[0, len(PIECES) :], strict=True)
        return [p for p, used in counted if not used and not p.off and p.piece in self.rules.pieces]

    @property
    def unmatched(self) -> dict[str, int]:
        """For each piece that is dealt, how often no pattern matched."""
        return {piece: int(self._counts[0, PIECES.index(piece)]) for piece in self.rules.pieces}

    def replay(self, game: int) -> Replay:
        """The moves of a game, which is numbered as in `games`."""
        game = checks.integer("game", game, 0, len(self._records) - 1)
        first = CHOICE_BYTES * int(self._records["pieces"][:game].sum())
        moves, lines = int(self._records["pieces"][game]), int(self._records["lines"][game])
        script = bytes(self._choices[first : first + CHOICE_BYTES * moves])
        return Replay(replace(self._engine, script=script), game, moves, lines)

    def find_unmatched(self, *, after: Move | None = None) -> Move | None:
        """The first move at which no pattern matched, or the next one `after` a move."""
        return self._find(NO_PATTERN, after, holes_only=False)

    def find_hole(self, pattern: int, *, after: Move | None = None) -> Move | None:
        """The first move at which a pattern, numbered as in `usage`, made a hole; or the next one."""
        return self._find(
            checks.integer("pattern", pattern, 0, len(self._program) - 1), after, holes_only=True
        )

    def __repr__(self) -> str:
        games = "1 game" if len(self._records) == 1 else f"{len(self._records):,} games"
        return f"{self.mean} lines a game ({games}, {self.pieces:,} pieces, seed {self.seed})"

    def _repr_html_(self) -> str:
        return f"<span>{html.escape(repr(self))}</span>"

    @property
    def _program(self) -> Program:
        if not isinstance(self.player, Program):
            raise InputError("only a program has patterns to count or find")
        return self.player

    @cached_property
    def _counts(self) -> NDArray[np.int64]:
        """Uses and holes: first of each piece's fallback, then of each pattern."""
        counts = np.zeros((2, len(PIECES) + len(self._program)), np.int64)
        for log in self._logs(0):
            slots = np.where(
                log["pattern"] == NO_PATTERN,
                _PIECE_OF_SHAPE[log["shape"]],
                log["pattern"] + len(PIECES),
            )
            counts += [
                np.bincount(chosen, minlength=counts.shape[1])
                for chosen in (slots, slots[log["hole"]])
            ]
        return counts

    def _find(self, pattern: int, after: Move | None, *, holes_only: bool) -> Move | None:
        self._program  # noqa: B018  (refuses other players, whose every move would count as unmatched)
        game, number = (
            (0, -1) if after is None else (checks.instance("after", after, Move).game, after.number)
        )
        for log in self._logs(game):
            later = (log["game"] > game) | (log["number"] > number)
            found = np.flatnonzero(
                later & (log["pattern"] == pattern) & (log["hole"] | (not holes_only))
            )
            if found.size:
                return move_of(self._engine, log[found[0]])
        return None

    def _logs(self, first_game: int) -> Iterator[Records]:
        """The run's moves from a game on, a buffer at a time."""
        log = np.empty(min(LOG_MOVES, self._engine.short_call), MOVE)
        position, left = Position(first_game), int(self._records["pieces"][first_game:].sum())
        while left:
            _, position, dropped = self._engine.play(position, min(left, len(log)), len(log), log)
            left -= dropped
            yield log[:dropped]


def _mean(lines: NDArray[np.int64]) -> Estimate:
    if len(lines) > 1 and not lines.any():
        return Estimate(
            0.0, 0.0, 3 / len(lines), len(lines)
        )  # the rule of three: a line may still be that likely
    if len(lines) < 2:
        return Estimate.of(lines)
    mean = float(lines.mean())
    return Estimate(mean, *mean_interval(len(lines), mean, float(lines.var(ddof=1))), len(lines))


def _lower_bound(lines: NDArray[np.int64]) -> float:
    """The low end of a 95% interval for the mean, from games of at least these lengths.

    Every game that was begun counts as ended, which can only lower it. A line or a loss is then
    taken as the toss of a coin, whose odds are the mean, and bounded as by Clopper and Pearson.
    Where the lengths vary more than a coin's would, they count as so many fewer tosses.
    """
    mean = float(lines.mean())
    if not mean:
        return 0.0
    excess = max(1.0, float(lines.var()) / (mean * (1 + mean)))
    losing = float(special.betaincinv(len(lines) / excess, lines.sum() / excess, 0.975))
    clearing = float(special.betaincinv(lines.sum() / excess, len(lines) / excess, 0.025))
    return clearing / losing
