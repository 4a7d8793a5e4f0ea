"""`splitting_mean`: the mean of a player whose games are too long to wait for. The method is in `restart`."""

import math
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.estimate import SeededEstimate, mean_interval
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.running.runner import Paused, Runner
from puzzlelab.tetromino.engine.games import Engine
from puzzlelab.tetromino.means.plain_games import (
    MAX_PIECES,
    Goal,
    engine_for,
    play_games,
    runner_for,
)
from puzzlelab.tetromino.means.splitting_kernel import (
    MAX_LEVELS,
    Repeat,
    advance,
    levels_by_danger,
    new_repeat,
)
from puzzlelab.tetromino.players import Player
from puzzlelab.tetromino.rules import STANDARD, Rules
from puzzlelab.tetromino.run import Run

Levels = tuple[int, ...]

SPLITTING, PLAIN = "splitting", "plain games"
BREAK_EVEN_PIECES = 2500  # games shorter than this are cheaper to play out
PILOT_PIECES = 50_000  # for each level so far, and one more
PILOT_ROUNDS = 12
TRUSTED_VISITS = 500  # a level is set only where the pilot has been this often
PILOT_LOSSES = 20
CLOSE_TO_LOSING = 100  # no level is set where a loss comes every so many pieces anyway
REPEAT_PIECES = 100_000
MIN_REPEATS, MIN_LOSSES = 20, 200


@dataclass(frozen=True, repr=False)
class MeanLength(SeededEstimate):
    """A mean game length, with its `method` ("splitting" or "plain games") and its cost in `pieces`."""

    method: str
    pieces: int


def pilot(engine: Engine, watch: Watch) -> tuple[Levels | None, int]:
    """Levels, each reached half as often as the one below, and the pieces spent on finding them.

    There are none where plain games are cheaper, and None where splitting can't work: the player is
    a Python function, or even its copies never lost.
    """
    levels: Levels = ()
    spent = 0
    for attempt in range(0 if callable(engine.player) else PILOT_ROUNDS):
        repeat, pieces = new_repeat(-1 - attempt), PILOT_PIECES * (1 + len(levels) // 2)
        while repeat.pieces < pieces:
            repeat = advance(engine, levels, repeat, MAX_PIECES, pieces)
            watch.step(0.0, news=False)
        spent += pieces
        if not levels and repeat.lost_copies * BREAK_EVEN_PIECES >= pieces:
            return (), spent
        levels = _levels_from(repeat, levels)
        if repeat.lost_copies >= PILOT_LOSSES:
            return levels, spent
    return None, spent


def _levels_from(repeat: Repeat, used: Levels) -> Levels:
    weighted = repeat.visits / 2.0 ** levels_by_danger(used)
    time_above, visits_above = weighted[::-1].cumsum()[::-1], repeat.visits[::-1].cumsum()[::-1]
    trusted = (visits_above >= TRUSTED_VISITS) & (time_above >= CLOSE_TO_LOSING * repeat.losses)
    halves = time_above[0] / 2.0 ** np.arange(1, MAX_LEVELS + 1)
    # The first danger that is reached at most half as often; any lower, and the copies would multiply.
    levels = np.searchsorted(-time_above, -halves)
    return tuple(int(level) for level in levels if level < len(trusted) and trusted[level])


def _play_repeat(engine: Engine, levels: Levels, repeat: Repeat) -> Repeat | Paused:
    repeat = advance(engine, levels, repeat, REPEAT_PIECES, MAX_PIECES)
    is_over = (repeat.is_fresh and repeat.pieces >= REPEAT_PIECES) or repeat.age >= engine.cap
    return repeat if is_over else Paused(repeat)


class Repeats:
    """The tally of a player's repeats. It is `cut` if a game reached the cap, and its estimate is then void."""

    def __init__(self, engine: Engine, levels: Levels, pieces: int) -> None:
        self.engine, self.levels, self.pieces = engine, levels, pieces
        self.cut = False
        self._sums, self._products = np.zeros(2), np.zeros((2, 2))  # of lines and losses
        self._count = self.lost_copies = 0
        self._precision, self._most = 0.0, math.inf

    def extend(
        self, runner: Runner, *, precision: float = 0.0, repeats: float = math.inf
    ) -> MeanLength:
        """Go on until the estimate is this precise, or rests on this many repeats."""
        self._precision, self._most = precision, repeats
        return runner.run(
            "splitting", partial(_play_repeat, self.engine, self.levels), self._new_repeats(), self
        )

    def _new_repeats(self) -> Iterator[Repeat]:
        for number in count(self._count):
            if number >= self._most:
                return
            yield new_repeat(number)

    def add(self, part: Repeat) -> bool:
        self.pieces += part.pieces
        if not part.is_fresh:
            self.cut = True
            return True
        pair = np.array([part.lines, part.losses])
        self._sums, self._products = self._sums + pair, self._products + np.outer(pair, pair)
        self._count, self.lost_copies = self._count + 1, self.lost_copies + part.lost_copies
        if not self._precision or self._count < MIN_REPEATS or self.lost_copies < MIN_LOSSES:
            return False
        if (needed := self.pieces * (self.relative_error * 2 / self._precision) ** 2) > MAX_PIECES:
            raise InputError(
                f"that precision would take about {needed:.3g} pieces; the limit is {MAX_PIECES:.0e}"
            )
        return self.result().precision <= self._precision

    @property
    def relative_error(self) -> float:
        """The standard error of the mean game length, over it."""
        if self._count < 2 or not self._sums.all():
            return math.inf
        scaled = self._products / np.outer(self._sums, self._sums)
        variance = scaled[0, 0] - 2 * scaled[0, 1] + scaled[1, 1]
        return math.sqrt(max(variance, 0.0) * self._count / (self._count - 1))

    def fraction(self) -> float:
        by_precision = (self._precision / max(2 * self.relative_error, 1e-9)) ** 2
        return max(self._count / self._most, min(by_precision, self._count / MIN_REPEATS))

    def result(self) -> MeanLength:
        lines, losses = self._sums.tolist()
        value, low, high = lines / losses if losses else math.nan, -math.inf, math.inf
        if math.isfinite(error := self.relative_error):
            # It is the rate of losing that is a mean of skewed samples, so its interval is turned over.
            least, most = mean_interval(self._count, 1.0, self._count * error**2)
            low, high = (value / most, value / least) if least else (low, high)
        elif value == 0:
            low, high = 0.0, 3 / self.lost_copies  # the rule of three, as for plain games
        return MeanLength(value, low, high, self._count, self.engine.seed, SPLITTING, self.pieces)


def splitting_mean(
    player: Player,
    *,
    rules: Rules = STANDARD,
    precision: float = 0.05,
    max_pieces: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> MeanLength:
    """The mean game length to a relative `precision`, by multilevel splitting or, where cheaper, plain games.

    The result's `method` says which. A player that goes `max_pieces` pieces (20 million by default)
    without losing or emptying the field gets a lower bound from plain games, as in `simulate`.
    """
    precision = checks.number("precision", precision, 1e-6, 1)
    engine = engine_for(player, rules, seed, max_pieces)
    runner = runner_for([player], Runner(workers, executor, progress, stop))
    so_far = Repeats(engine, (), 0).result()

    def report(part: MeanLength | Run) -> None:
        nonlocal so_far
        if isinstance(part, Run):
            mean = part.mean
            part = MeanLength(
                mean.value, mean.low, mean.high, mean.n, engine.seed, PLAIN, spent + part.pieces
            )
        so_far = part
        watch.step((precision / max(part.precision, precision)) ** 2)

    with runner.watch("estimating", lambda: so_far) as watch:
        levels, spent = pilot(engine, watch)
        reporting = replace(runner, progress=report)
        if levels:
            repeats = Repeats(engine, levels, spent)
            repeats.extend(reporting, precision=precision)
            if not repeats.cut:
                return so_far
            spent = repeats.pieces
        play_games(engine, Goal(precision=precision, cut_games=1), reporting)
    return so_far
