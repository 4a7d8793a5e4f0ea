"""`splitting_mean`: the mean of a player whose games are too long to wait for.

This module sets the levels and tallies the repeats. `splitting_kernel` explains the method.
"""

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
ORIGINAL_PIECES = 4000  # in a repeat at least, so that how it ends hardly matters
MIN_REPEATS, MIN_LOSSES = 20, 200  # before a precision is believed
FEWEST_REPEATS = 4


@dataclass(frozen=True, repr=False)
class MeanLength(SeededEstimate):
    """A mean game length in lines: an `Estimate`, and how it was made.

    Attributes:
        method: "splitting" or "plain games".
        pieces: How many were dropped, the pilot's included.
    """

    method: str
    pieces: int


def pilot(engine: Engine, watch: Watch, budget: float = math.inf) -> tuple[Levels | None, int]:
    """Levels, each reached half as often as the one below, and the pieces spent on finding them.

    There are none where plain games are cheaper, and None where splitting can't work: the player
    is a Python function, or within the budget of pieces even its copies hardly lost.
    """
    if callable(engine.player):
        return None, 0
    levels: Levels = ()
    spent = 0
    for attempt in range(PILOT_ROUNDS):
        repeat = new_repeat(-1 - attempt)
        pieces = PILOT_PIECES * (1 + len(levels) // 2)
        if spent + pieces > budget:
            break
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
    time_above = weighted[::-1].cumsum()[::-1]
    visits_above = repeat.visits[::-1].cumsum()[::-1]
    trusted = (visits_above >= TRUSTED_VISITS) & (time_above >= CLOSE_TO_LOSING * repeat.losses)
    halves = time_above[0] / 2.0 ** np.arange(1, MAX_LEVELS + 1)
    # The first danger that is reached at most half as often; any lower, and copies would multiply.
    levels = np.searchsorted(-time_above, -halves)
    return tuple(int(level) for level in levels if level < len(trusted) and trusted[level])


def _repeat_pieces(engine: Engine, levels: Levels) -> int:
    """A slow player has shorter repeats, so that a rough answer comes sooner."""
    least = ORIGINAL_PIECES * (2 + len(levels)) // 2  # each level costs half the original's pieces
    return max(min(2 * engine.short_call, REPEAT_PIECES), least)


def _play_repeat(engine: Engine, levels: Levels, repeat: Repeat) -> Repeat | Paused:
    enough = _repeat_pieces(engine, levels)
    repeat = advance(engine, levels, repeat, enough, enough + engine.cap)
    return repeat if repeat.is_over or repeat.pieces == enough + engine.cap else Paused(repeat)


class Repeats:
    """The tally of a player's repeats.

    `lost_copies` counts the losses that the estimate rests on. The tally is `cut` if a repeat ran
    over by the cap, and its estimate is then void. `outcomes` has each repeat's lines, weighted
    losses and lost copies.
    """

    def __init__(self, engine: Engine, levels: Levels, pieces: int) -> None:
        self.engine, self.levels, self.pieces = engine, levels, pieces
        self.cut = False
        self.outcomes: list[tuple[int, float, int]] = []
        self._sums = np.zeros(2)  # of lines and losses
        self._products = np.zeros((2, 2))
        self._count = self.lost_copies = 0
        self._precision, self._most = 0.0, math.inf

    def extend(
        self, runner: Runner, *, precision: float = 0.0, repeats: float = math.inf
    ) -> MeanLength:
        """Go on until the estimate is this precise, or rests on this many repeats."""
        self._precision, self._most = precision, repeats
        work = partial(_play_repeat, self.engine, self.levels)
        return runner.run("splitting", work, self._new_repeats(), self)

    def _new_repeats(self) -> Iterator[Repeat]:
        for number in count(self._count):
            if number >= self._most:
                return
            yield new_repeat(number)

    def add(self, part: Repeat) -> bool:
        self.pieces += part.pieces
        if not part.is_over:
            self.cut = True
            return True
        self._note(part.lines, part.losses, part.lost_copies)
        if not self._precision or self._count < MIN_REPEATS or self.lost_copies < MIN_LOSSES:
            return False
        needed = self.pieces * (self.relative_error * 2 / self._precision) ** 2
        if needed > MAX_PIECES:
            raise InputError(
                f"that precision would take about {needed:.3g} pieces; "
                f"the limit is {MAX_PIECES:.0e}"
            )
        return self.result().precision <= self._precision

    def _note(self, lines: int, losses: float, lost_copies: int) -> None:
        self.outcomes.append((lines, losses, lost_copies))
        pair = np.array([lines, losses])
        self._sums += pair
        self._products += np.outer(pair, pair)
        self._count += 1
        self.lost_copies += lost_copies

    def first(self, repeats: int) -> "Repeats":
        """The tally of just the first so many."""
        head = Repeats(self.engine, self.levels, self.pieces)
        for outcome in self.outcomes[:repeats]:
            head._note(*outcome)
        return head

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
        value = lines / losses if losses else math.nan
        low, high = -math.inf, math.inf
        error = self.relative_error
        if math.isfinite(error):
            # The rate of losing is what is a mean of skewed samples, so its interval is inverted.
            least, most = mean_interval(self._count, 1.0, self._count * error**2)
            if least:
                low, high = value / most, value / least
        elif value == 0:
            low, high = 0.0, 3 / self.lost_copies  # the rule of three, as for plain games
        return MeanLength(value, low, high, self._count, self.engine.seed, SPLITTING, self.pieces)


def _played_out(run: Run, spent: int) -> MeanLength:
    mean = run.mean
    return MeanLength(mean.value, mean.low, mean.high, mean.n, run.seed, PLAIN, spent + run.pieces)


def split_within(
    engine: Engine, pieces: int, runner: Runner, precision: float = 0.0
) -> MeanLength | None:
    """The mean by splitting, from about so many pieces, or fewer if they reach the precision.

    It is None if splitting doesn't pay, or can't tell.
    """
    with runner.watch("", lambda: None) as watch:
        levels, spent = pilot(engine, watch, pieces)
    if not levels:
        return None
    tally = Repeats(replace(engine, cap=min(engine.cap, pieces)), levels, spent)
    repeats = max((pieces - spent) // _repeat_pieces(engine, levels), FEWEST_REPEATS)
    mean = tally.extend(runner, precision=precision, repeats=repeats)
    return mean if mean.value > 0 and not tally.cut else None


def mean_within(engine: Engine, pieces: int, runner: Runner) -> MeanLength:
    """The mean from about so many pieces, by either method. Too few give only a lower bound."""
    mean = split_within(engine, pieces, runner)
    return mean or _played_out(play_games(engine, Goal(pieces=pieces), runner), 0)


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
    """Measure a mean game length from far fewer pieces than its games would take.

    It copies a game whenever its danger rises (RESTART splitting). Short games, and those of a
    Python function, are played out instead.

    Args:
        player: Any player, as for `simulate`.
        rules: The field, the pieces, the dealer and the ending.
        precision: The 95% interval's half-width over the mean.
        max_pieces: A player that goes so many pieces (20 million by default) without coming back
            to a low stack with no holes gets a lower bound from plain games, as in `simulate`.
        seed: Decides the pieces and the ties. By default a fresh one is drawn, and recorded.
        workers: How many threads. By default one for each core, or just one for a function.
        executor: A `concurrent.futures.Executor` to play on instead. The result is the same.
        progress: Whether to show a bar, or a function that is given the estimate so far.
        stop: A `threading.Event`. Setting it raises `lab.Interrupted`, with the estimate so far.

    Returns:
        The mean in lines, as an `Estimate` that also has its `method` ("splitting" or "plain
        games"), the `pieces` that it took, and its `seed`.

    Example:
        >>> from puzzlelab import tetromino
        >>> mean = tetromino.splitting_mean(tetromino.load("strong"), precision=0.3, seed=1)
        >>> mean, mean.method
        (41,000 ± 4,000, 'splitting')
    """
    precision = checks.number("precision", precision, 1e-6, 1)
    engine = engine_for(player, rules, seed, max_pieces)
    runner = runner_for([player], Runner(workers, executor, progress, stop))
    so_far = Repeats(engine, (), 0).result()

    def report(part: MeanLength | Run) -> None:
        nonlocal so_far
        so_far = _played_out(part, spent) if isinstance(part, Run) else part
        watch.step((precision / max(so_far.precision, precision)) ** 2)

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
