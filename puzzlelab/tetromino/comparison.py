"""`compare`: is one player better than another?

Both play the same pieces. The sample doubles until the difference stands out, and the looks share
a 5% chance of a false verdict equally. Strong players are measured by splitting instead.
With a precision to reach, the verdict has no say in when to stop, so the last look has all 5%.
"""

import math
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

from scipy import special

from puzzlelab.lab import checks
from puzzlelab.lab.display import ShownAsText
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.running.runner import Runner
from puzzlelab.lab.units import count_text
from puzzlelab.tetromino.engine.games import Engine
from puzzlelab.tetromino.means.plain_games import (
    MAX_GAMES,
    Goal,
    engine_for,
    play_games,
    runner_for,
)
from puzzlelab.tetromino.means.ratios import (
    FINEST,
    Sample,
    is_settled,
    most_games,
    ratio_of,
    shortfall,
)
from puzzlelab.tetromino.means.splitting import MIN_REPEATS, PLAIN, SPLITTING, Repeats, pilot
from puzzlelab.tetromino.players import Player
from puzzlelab.tetromino.rules import STANDARD, Rules
from puzzlelab.tetromino.run import Run

FALSE_VERDICTS = 0.05
POWER = 0.9
FIRST_GAMES = 32
DEFAULT_GAMES = 32_768
DEFAULT_SHORT_CALLS = 40  # by default the last look is the one that passes this work: a second's
DEFAULT_REPEATS = 80
FINE_GROWTH = 1.25  # between looks at the precision
CUT_GAMES = 3  # enough to show that a player outlasts the cap
NOTHING = Estimate(math.nan, -math.inf, math.inf, 0)


@dataclass(frozen=True, repr=False)
class Comparison(ShownAsText):
    """What `compare` found.

    Attributes:
        verdict: The first player is "better" or "worse" than the second, or that is "undecided".
        difference: The `Estimate` of a − b, in lines. Its interval allows for the repeated looks.
        a: The first player's mean.
        b: The second player's mean.
        games_needed: When undecided, about how many more games each would settle a difference of
            the size seen. It is None if no number of games would.
        method: "plain games" or "splitting".
        seed: The seed that reproduces it.
        ratio: The `Estimate` of a's mean over b's, which allows for the looks too. Its value is NaN
            if both means are 0, or both are lower bounds.

    Example:
        >>> from puzzlelab import tetromino
        >>> result = tetromino.compare(tetromino.load("starter"), tetromino.load("medium"), seed=1)
        >>> result.verdict, result.a, result.b
        ('worse', 12.3 (9.5 to 16.6), 190 (150 to 250))
    """

    verdict: str
    difference: Estimate
    a: Estimate
    b: Estimate
    games_needed: int | None
    method: str
    seed: int
    ratio: Estimate

    def __repr__(self) -> str:
        means = f"{self.a} against {self.b}"
        if self.method == SPLITTING:
            means += " by splitting"
        is_bounded = self.ratio.low > 0 and math.isfinite(self.ratio.high)
        ratio = f" a ratio of {self.ratio} and" if is_bounded else ""
        evidence = f"{means},{ratio} a difference of {self.difference}"
        if self.verdict != "undecided":
            return f"{self.verdict}: {evidence}"
        if self.games_needed is not None:
            more = count_text(self.games_needed, "more game")
            return f"undecided, about {more} needed: {evidence}"
        if self.difference.high == 0:
            return "undecided: every game came out the same"
        return f"undecided: {means}"


class _Look(NamedTuple):
    """The evidence so far, and whether the effort allowed is spent."""

    a: Estimate
    b: Estimate
    error: float  # the standard error of a − b
    games: float  # the plain games, for each player, that it is worth
    spent: float  # the share of the effort allowed
    samples: tuple[Sample, Sample]


def _judge(look: _Look, looks: int, method: str, seed: int) -> Comparison:
    a, b, error = look.a, look.b, look.error
    count = min(a.n, b.n)
    sigmas = float(special.stdtrit(count - 1, 1 - FALSE_VERDICTS / looks / 2))
    gap = a.value - b.value
    # A mean that is a lower bound leaves the difference open on one side.
    low = -math.inf if math.isinf(b.high) else gap - sigmas * error
    high = math.inf if math.isinf(a.high) else gap + sigmas * error
    verdict = "better" if low > 0 else "worse" if high < 0 else "undecided"
    needed = None
    if verdict == "undecided" and error > 0 and math.isfinite(high - low):
        # A gap that happens to be near 0 would promise an endless wait.
        likely_gap = max(abs(gap), error / 2)
        growth = ((sigmas + special.ndtri(POWER)) * error / likely_gap) ** 2
        needed = int(float(f"{look.games * (growth - 1):.2g}"))
    ratio = ratio_of(*look.samples, FALSE_VERDICTS / looks)
    return Comparison(verdict, Estimate(gap, low, high, count), a, b, needed, method, seed, ratio)


def _plain_looks(
    engines: list[Engine], sizes: list[int], runner: Runner, *, thrifty: bool
) -> Iterator[_Look]:
    runs: Sequence[Run | None] = [None, None]
    for size in sizes:
        goal = Goal(games=size, cut_games=CUT_GAMES)
        runs = a, b = [
            play_games(engine, goal, runner, run) for engine, run in zip(engines, runs, strict=True)
        ]
        first, second = a.records["lines"], b.records["lines"]
        if len(first) == len(second):
            variance = (first - second).var(ddof=1) / len(first)
        else:  # the cap ended one run early
            variance = first.var(ddof=1) / len(first) + second.var(ddof=1) / len(second)
        spent = max(size / sizes[-1], max(a.cut, b.cut) // CUT_GAMES)
        if thrifty:
            calls = a.pieces / engines[0].short_call + b.pieces / engines[1].short_call
            spent = max(spent, calls / DEFAULT_SHORT_CALLS)
        yield _Look(a.mean, b.mean, math.sqrt(variance), size, spent, (a, b))


def _split_looks(
    tallies: list[Repeats], sizes: list[int], games: float, runner: Runner
) -> Iterator[_Look]:
    for size in sizes:
        a, b = (tally.extend(runner, repeats=size) for tally in tallies)
        if any(tally.cut for tally in tallies):
            return
        # A player that never scores has no relative error, and adds none to the difference's.
        first, second = (tally.relative_error if tally.result().value else 0.0 for tally in tallies)
        worth = max(first, second, 1e-9) ** -2  # long games vary by as much as their mean
        played_alike = a == b
        error = 0.0 if played_alike else math.hypot(first * a.value, second * b.value)
        spent = max(size / sizes[-1], worth / games)
        yield _Look(a, b, error, worth, spent, (tallies[0], tallies[1]))


def _sizes(first: int, last: int, growth: float) -> list[int]:
    sizes = [first]
    while sizes[-1] < last:
        sizes.append(min(math.ceil(sizes[-1] * growth), last))
    return sizes


def _splitting_tallies(engines: list[Engine], watch: Watch) -> list[Repeats]:
    """A tally for each player, if either gains by splitting and both can be split."""
    tallies = []
    for engine in engines:
        levels, pieces = pilot(engine, watch)
        if levels is None:
            return []
        tallies.append(Repeats(engine, levels, pieces))
    return tallies if any(tally.levels for tally in tallies) else []


def compare(
    a: Player,
    b: Player,
    *,
    rules: Rules = STANDARD,
    precision: float | None = None,
    games: int | None = None,
    max_pieces: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> Comparison:
    """Say whether one player is better or worse than another.

    Equal players get a false verdict at most 5% of the time. Strong ones are compared by
    splitting. A mean that is a lower bound can win but never lose, and two such are never ranked.

    Args:
        a: The player that the verdict is about: any that `simulate` takes.
        b: The player to measure it against.
        rules: The field, the pieces, the dealer and the ending.
        precision: Go on, whatever the verdict, until the half-width of the ratio's interval over
            its value is this small, from 0.001. By default it stops at the first verdict.
        games: The most that each may play, from 32; splitting gathers as much evidence. By
            default, as many as the precision needs, or else as take a few seconds.
        max_pieces: Where a game is cut off, 20 million by default. Giving it keeps to plain games.
        seed: Decides the pieces, which both get. By default a fresh one is drawn, and recorded.
        workers: How many threads. By default one for each core, or just one for a function.
        executor: A `concurrent.futures.Executor` to play on instead. The result is the same.
        progress: Whether to show a bar, or a function that is given the comparison so far.
        stop: A `threading.Event`. Setting it raises `lab.Interrupted`, with the result so far.

    Returns:
        A `Comparison`, with the `verdict`, both means, their `difference` and their `ratio`.

    Example:
        >>> from puzzlelab import tetromino
        >>> tetromino.compare(tetromino.load("medium"), tetromino.load("starter"), seed=1)
        better: 190 (150 to 250) against 12.3 (9.5 to 16.6),
        a ratio of 16 (9 to 28) and a difference of 180 ± 80
    """
    games = None if games is None else checks.integer("games", games, FIRST_GAMES, MAX_GAMES)
    if precision is not None:
        precision = checks.number("precision", precision, FINEST, 1)
        games = games or most_games(precision)
    growth = FINE_GROWTH if precision else 2
    first = engine_for(a, rules, seed, max_pieces)
    engines = [first, engine_for(b, rules, first.seed, max_pieces)]
    runner = runner_for([a, b], Runner(workers, executor, progress, stop))
    result = Comparison("undecided", NOTHING, NOTHING, NOTHING, None, PLAIN, first.seed, NOTHING)

    def settle(looks: Iterator[_Look], count: int, method: str) -> bool:
        """Judge each of `count` looks in turn. False if they broke off before the end."""
        nonlocal result
        for look in looks:
            result = _judge(look, count, method, first.seed)
            if precision is None:
                if result.verdict != "undecided" or look.spent >= 1:
                    return True
                watch.step(look.spent)
            elif look.spent >= 1 or is_settled(*look.samples, precision):
                result = _judge(look, 1, method, first.seed)
                return True
            else:
                watch.step(1 / shortfall(ratio_of(*look.samples), precision))
        return False

    with runner.watch("comparing", lambda: result) as watch:
        tallies = _splitting_tallies(engines, watch) if max_pieces is None else []
        if tallies:
            most_repeats = DEFAULT_REPEATS if games is None else games + MIN_REPEATS
            sizes = _sizes(MIN_REPEATS, most_repeats, growth)
            looks = _split_looks(tallies, sizes, games or math.inf, runner.quiet())
            if settle(looks, len(sizes), SPLITTING):
                return result
        sizes = _sizes(FIRST_GAMES, games or DEFAULT_GAMES, growth)
        looks = _plain_looks(engines, sizes, runner.quiet(), thrifty=games is None)
        settle(looks, len(sizes), PLAIN)
    return result
