"""A simulation's result: its games and their mean, and, by playing them again, all the rest."""

import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy import special

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.display import ShownAsText
from puzzlelab.lab.estimate import Estimate, mean_interval
from puzzlelab.lab.seeds import with_seed
from puzzlelab.lab.units import count_text
from puzzlelab.tetromino.engine.bitboard import SHAPE_PIECES
from puzzlelab.tetromino.engine.games import CHOICE_BYTES, MOVE, Engine, Position, Records
from puzzlelab.tetromino.engine.matching import NO_PATTERN
from puzzlelab.tetromino.players import PUBLISHED_WEIGHTS, Player, heuristic
from puzzlelab.tetromino.programs.pattern import Pattern
from puzzlelab.tetromino.programs.program import SHIPPED, Program, read_program
from puzzlelab.tetromino.replay import Move, Replay, move_of
from puzzlelab.tetromino.rules import PIECES

MIN_FINISHED = 30  # under a budget of pieces, fewer games than this favour the short ones
OUTLASTING = 2  # under a steady risk, an unfinished game is hardly ever this many times the longest
LOG_MOVES = 20_000


class Run(ShownAsText):
    """The games that `simulate` played. It makes runs, so you need not.

    Args:
        engine: What played the games, and plays them again on demand.
        records: The columns of `games`, as a NumPy structured array.
        choices: If the player is a function, the shape and x of each of its moves, as bytes.
        budgeted: Whether a budget of pieces could end the run.

    Attributes:
        mean: The mean game length in lines, as an `Estimate`. It is a lower bound if a game was
            cut, or if a budget finished fewer than 30 games, or left one unfinished that is over
            twice as long as any other.
        pieces: How many were dropped.
        cut: How many games reached `max_pieces`.
        player, rules, seed, max_pieces: What reproduces the run.
        records, choices: As above.

    Example:
        >>> from puzzlelab import tetromino
        >>> run = tetromino.simulate(tetromino.load("starter"), games=100, seed=1)
        >>> run.replay(0)
        <Replay of game 0: 38 moves, 2 lines>
        >>> run.unmatched
        {'I': 0, 'T': 0, 'S': 610, 'Z': 27, 'O': 0, 'J': 0, 'L': 0}
        >>> run.find_unmatched().explain().summary
        'No pattern matched, so Z fell unturned near the left wall.'
    """

    def __init__(
        self, engine: Engine, records: Records, choices: bytearray, *, budgeted: bool
    ) -> None:
        self._engine = engine
        self.records, self.choices = records, choices
        self.player, self.rules = engine.player, engine.rules
        self.seed, self.max_pieces = engine.seed, engine.cap
        self.pieces = int(records["pieces"].sum())
        capped = ~records["finished"] & (records["pieces"] == engine.cap)
        self.cut = int(capped.sum())
        lines = records["lines"][records["finished"] | capped]
        self.mean = _mean(lines)
        lengths = records["pieces"]
        self._is_bound = len(records) > 0 and bool(
            self.cut
            or (budgeted and len(lines) < MIN_FINISHED)
            or (len(lines) < len(records) and lengths[-1] > OUTLASTING * lengths[:-1].max())
        )
        if self._is_bound:
            # With no game over yet, the one under way is all there is to go on.
            value = self.mean.value if self.mean.n else float(records["lines"][0])
            low = _lower_bound(records["lines"])
            self.mean = Estimate(max(value, low), low, math.inf, self.mean.n)

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game, in order: its `lines`, its `pieces`, and whether it `finished`.

        Its `attrs`, which `lab.save_results` keeps, have the `seed`, the `rules` as a dict, the
        `player`'s name, `max_pieces`, and whether the mean is a `lower_bound`.
        """
        table = pd.DataFrame(self.records).rename_axis("game")
        table.attrs = {
            "seed": self.seed,
            "rules": asdict(self.rules),
            "player": _name_of(self.player),
            "max_pieces": self.max_pieces,
            "lower_bound": self._is_bound,
        }
        return table

    @property
    def usage(self) -> pd.DataFrame:
        """A row for each pattern: its `piece` and `picture`, and how it played.

        That is how often it was `used`, its `share` of its piece's moves, and the `holes` it made.
        """
        used, holes = self._counts[:, len(PIECES) :]
        names = [pattern.piece for pattern in self._program]
        dealt = pd.Series(self._counts[0], [*PIECES, *names]).groupby(level=0).sum()
        columns = {
            "piece": names,
            "picture": [pattern.picture for pattern in self._program],
            "used": used,
            "share": used / dealt[names].to_numpy().clip(1),
            "holes": holes,
        }
        return with_seed(pd.DataFrame(columns).rename_axis("pattern"), self.seed)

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
        """Play one game again.

        Args:
            game: Its number in `games`, from 0.

        Returns:
            Its moves, as a sequence. Each shows as a picture, and can `explain()` itself.
        """
        game = checks.integer("game", game, 0, len(self.records) - 1)
        lines, moves, _ = self.records[game].item()
        first = CHOICE_BYTES * int(self.records["pieces"][:game].sum())
        script = bytes(self.choices[first : first + CHOICE_BYTES * moves])
        return Replay(replace(self._engine, script=script), game, moves, lines)

    def find_unmatched(self, *, after: Move | None = None) -> Move | None:
        """Find a move at which no pattern matched.

        Args:
            after: A move to go on from. By default the search starts with the run.

        Returns:
            The first such move, or None.
        """
        return self._find(NO_PATTERN, after, holes_only=False)

    def find_hole(self, pattern: int, *, after: Move | None = None) -> Move | None:
        """Find a move at which a pattern made a hole.

        Args:
            pattern: Its number in `usage`, from 0.
            after: A move to go on from. By default the search starts with the run.

        Returns:
            The first such move, or None.
        """
        pattern = checks.integer("pattern", pattern, 0, len(self._program) - 1)
        return self._find(pattern, after, holes_only=True)

    def __repr__(self) -> str:
        counts = f"{count_text(len(self.records), 'game')}, {count_text(self.pieces, 'piece')}"
        return f"{self.mean} lines a game ({counts}, seed {self.seed})"

    @property
    def _program(self) -> Program:
        if not isinstance(self.player, Program):
            raise InputError("only a program has patterns to count or find")
        return self.player

    @cached_property
    def _counts(self) -> Ints:
        """Uses and holes: first of each piece's fallback, then of each pattern."""
        size = len(PIECES) + len(self._program)
        counts = np.zeros((2, size), np.int64)
        for log in self._logs(0):
            unmatched = log["pattern"] == NO_PATTERN
            slots = np.where(unmatched, SHAPE_PIECES[log["shape"]], log["pattern"] + len(PIECES))
            counts[0] += np.bincount(slots, minlength=size)
            counts[1] += np.bincount(slots[log["hole"]], minlength=size)
        return counts

    def _find(self, pattern: int, after: Move | None, *, holes_only: bool) -> Move | None:
        self._program  # noqa: B018  (refuses other players, whose every move would be unmatched)
        game, number = 0, -1
        if after is not None:
            checks.instance("after", after, Move)
            game, number = after.game, after.number
        for log in self._logs(game):
            later = (log["game"] > game) | (log["number"] > number)
            found = later & (log["pattern"] == pattern)
            if holes_only:
                found &= log["hole"]
            if found.any():
                return move_of(self._engine, log[found.argmax()])
        return None

    def _logs(self, first_game: int) -> Iterator[Records]:
        """The run's moves from a game on, a buffer at a time."""
        log = np.empty(min(LOG_MOVES, self._engine.short_call), MOVE)
        position = Position(first_game)
        left = int(self.records["pieces"][first_game:].sum())
        while left:
            _, position, dropped = self._engine.play(position, min(left, len(log)), len(log), log)
            left -= dropped
            yield log[:dropped]


@cache
def _known_players() -> dict[str, Player]:
    programs = {name: read_program(name) for name in SHIPPED}
    return programs | {name: heuristic(name) for name in PUBLISHED_WEIGHTS}


def _name_of(player: Player) -> str:
    """A shipped player's name, a function's, or else how the player describes itself."""
    names = (name for name, known in _known_players().items() if known == player)
    return next(names, getattr(player, "__name__", repr(player).splitlines()[0]))


def _mean(lines: Ints) -> Estimate:
    if len(lines) < 2:
        return Estimate.of(lines)
    mean = float(lines.mean())
    return Estimate(mean, *mean_interval(len(lines), mean, float(lines.var(ddof=1))), len(lines))


def _lower_bound(lines: Ints) -> float:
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
