"""`compare`: is one player better than another?

Both play the same pieces. The sample doubles until the difference stands out, and the looks share a
5% chance of a false verdict equally between them. Strong players are measured by splitting instead.
"""

import html
import math
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

from scipy import special

from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.running.runner import Runner
from puzzlelab.tetromino.engine.games import Engine
from puzzlelab.tetromino.means.plain_games import (
    MAX_GAMES,
    Goal,
    engine_for,
    play_games,
    runner_for,
)
from puzzlelab.tetromino.means.splitting import MIN_REPEATS, PLAIN, SPLITTING, Repeats, pilot
from puzzlelab.tetromino.players import Player
from puzzlelab.tetromino.rules import STANDARD, Rules
from puzzlelab.tetromino.run import Run

FALSE_VERDICTS = 0.05
POWER = 0.9
FIRST_GAMES = 32
DEFAULT_GAMES = 32_768
DEFAULT_SHORT_CALLS = (
    40  # by default no look follows the one that passes this much work, about a second's
)
DEFAULT_REPEATS = 80
CUT_GAMES = 3  # enough to show that a player outlasts the cap
NOTHING = Estimate(math.nan, -math.inf, math.inf, 0)


@dataclass(frozen=True, repr=False)
class Comparison:
    """Whether the first player is "better" or "worse" than the second, or that is "undecided".

    `a` and `b` are their means. The interval of `difference`, a − b, allows for the repeated looks.
    When undecided, `games_needed` is about how many more games each would settle a difference of the
    size seen; it is None if no number of games would. `method` is "plain games" or "splitting".
    """

    verdict: str
    difference: Estimate
    a: Estimate
    b: Estimate
    games_needed: int | None
    method: str
    seed: int

    def __repr__(self) -> str:
        means = f"{self.a} against {self.b}{' by splitting' if self.method == SPLITTING else ''}"
        if self.verdict != "undecided":
            return f"{self.verdict}: {means}, a difference of {self.difference}"
        if self.games_needed is not None:
            return f"undecided, about {self.games_needed:,} more games needed: {means}, a difference of {self.difference}"
        return (
            f"undecided: {'every game came out the same' if self.difference.high == 0 else means}"
        )

    def _repr_html_(self) -> str:
        return f"<span>{html.escape(repr(self))}</span>"


class _Look(NamedTuple):
    """The evidence so far, and whether the effort allowed is spent."""

    a: Estimate
    b: Estimate
    error: float  # the standard error of a − b
    games: float  # the plain games, for each player, that it is worth
    spent: float  # the share of the effort allowed


def _judge(look: _Look, looks: int, method: str, seed: int) -> Comparison:
    a, b, error = look.a, look.b, look.error
    sigmas = float(special.stdtrit(min(a.n, b.n) - 1, 1 - FALSE_VERDICTS / looks / 2))
    gap = a.value - b.value
    # A mean that is a lower bound leaves the difference open on one side.
    low = -math.inf if math.isinf(b.high) else gap - sigmas * error
    high = math.inf if math.isinf(a.high) else gap + sigmas * error
    verdict = "better" if low > 0 else "worse" if high < 0 else "undecided"
    needed = None
    if verdict == "undecided" and error > 0 and math.isfinite(high - low):
        # A gap that happens to be near 0 would promise an endless wait, so take at least half its error.
        growth = ((sigmas + special.ndtri(POWER)) * error / max(abs(gap), error / 2)) ** 2
        needed = int(float(f"{look.games * (growth - 1):.2g}"))
    return Comparison(verdict, Estimate(gap, low, high, min(a.n, b.n)), a, b, needed, method, seed)


def _plain_looks(
    engines: list[Engine], sizes: list[int], runner: Runner, *, thrifty: bool
) -> Iterator[_Look]:
    runs: Sequence[Run | None] = [None, None]
    for size in sizes:
        goal = Goal(games=size, cut_games=CUT_GAMES)
        runs = a, b = [
            play_games(engine, goal, runner, run) for engine, run in zip(engines, runs, strict=True)
        ]
        first, second = a._records["lines"], b._records["lines"]
        if len(first) == len(second):
            variance = (first - second).var(ddof=1) / len(first)
        else:  # the cap ended one run early
            variance = first.var(ddof=1) / len(first) + second.var(ddof=1) / len(second)
        calls = sum(run.pieces / run._engine.short_call for run in (a, b)) if thrifty else 0
        spent = max(size / sizes[-1], calls / DEFAULT_SHORT_CALLS, max(a.cut, b.cut) // CUT_GAMES)
        yield _Look(a.mean, b.mean, math.sqrt(variance), size, spent)


def _split_looks(
    tallies: list[Repeats], sizes: list[int], games: float, runner: Runner
) -> Iterator[_Look]:
    for size in sizes:
        a, b = (tally.extend(runner, repeats=size) for tally in tallies)
        if any(tally.cut for tally in tallies):
            return
        # A player that never scores has no relative error, and adds nothing to the difference's.
        first, second = (tally.relative_error if tally.result().value else 0.0 for tally in tallies)
        worth = max(first, second, 1e-9) ** -2  # long games vary by as much as their mean
        error = (
            0.0 if a == b else math.hypot(first * a.value, second * b.value)
        )  # equal: they played alike
        yield _Look(a, b, error, worth, max(size / sizes[-1], worth / games))


def _doublings(first: int, last: int) -> list[int]:
    return [min(first << look, last) for look in range(math.ceil(math.log2(last / first)) + 1)]


def _splitting_tallies(engines: list[Engine], watch: Watch) -> list[Repeats]:
    """A tally for each player if either gains by splitting and both can be split; otherwise none."""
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
    games: int | None = None,
    max_pieces: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> Comparison:
    """Say whether `a` is better or worse than `b`, wrongly at most 5% of the time when they are equal.

    Each plays at most `games` games, or splits until it has as much evidence; by default, as many as
    take a few seconds. Giving `max_pieces` keeps to plain games. A mean that is a lower bound, because a
    game reached the cap, can win but never lose, and two such are never ranked.
    """
    games = None if games is None else checks.integer("games", games, FIRST_GAMES, MAX_GAMES)
    first = engine_for(a, rules, seed, max_pieces)
    engines = [first, engine_for(b, rules, first.seed, max_pieces)]
    runner = runner_for([a, b], Runner(workers, executor, progress, stop))
    result = Comparison("undecided", NOTHING, NOTHING, NOTHING, None, PLAIN, first.seed)

    def settle(looks: Iterator[_Look], count: int, method: str) -> bool:
        nonlocal result
        for look in looks:
            result = _judge(look, count, method, first.seed)
            if result.verdict != "undecided" or look.spent >= 1:
                return True
            watch.step(look.spent)
        return False

    with runner.watch("comparing", lambda: result) as watch:
        if max_pieces is None and (tallies := _splitting_tallies(engines, watch)):
            sizes = _doublings(
                MIN_REPEATS, DEFAULT_REPEATS if games is None else games + MIN_REPEATS
            )
            if settle(
                _split_looks(tallies, sizes, games or math.inf, runner.quiet()),
                len(sizes),
                SPLITTING,
            ):
                return result
        sizes = _doublings(FIRST_GAMES, games or DEFAULT_GAMES)
        settle(
            _plain_looks(engines, sizes, runner.quiet(), thrifty=games is None), len(sizes), PLAIN
        )
    return result
