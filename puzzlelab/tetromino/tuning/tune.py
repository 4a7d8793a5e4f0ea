"""`tune`: generations of candidate weights, each judged by a few games.

A good player on a high field hardly ever loses, so its games say nothing. Candidates therefore play
under a ceiling, which starts low and is kept where they lose often enough to be ranked.
"""

import math
import threading
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.jit.random_streams import child_seed
from puzzlelab.lab.running.progress import Progress
from puzzlelab.lab.running.runner import Paused, Runner
from puzzlelab.lab.running.tallies import Parts
from puzzlelab.lab.seeds import resolve_seed, with_seed
from puzzlelab.tetromino.engine.games import Engine, Position
from puzzlelab.tetromino.engine.moves import CompiledPlayer, compile_player
from puzzlelab.tetromino.means.plain_games import MAX_PIECES, engine_for
from puzzlelab.tetromino.means.sampler import mean_within
from puzzlelab.tetromino.players import Heuristic, Weighted
from puzzlelab.tetromino.rules import STANDARD, Rules
from puzzlelab.tetromino.tuning.cmaes import Evolution

P = TypeVar("P", bound=Weighted)

MIN_EFFORT, MAX_EFFORT = 0.0001, 1000
MAX_WEIGHTS = 1000
CANDIDATES = 48
GENERATIONS, SHORT_CALLS = 70, 2  # at an effort of 1; the work is each candidate's
AVERAGED = 1 / 3  # the last generations, whose centres' mean is the answer
ENOUGH_GAMES = 64  # a candidate stops there
FIRST_CEILING, LOWEST_CEILING = 6, 3
FEW_LOSSES, MANY_LOSSES = 4, 16  # the ceiling moves if the median candidate's are outside these
FINAL_CANDIDATES = 200  # the final mean may take the work of so many


@dataclass(frozen=True)
class _Lowered(Engine):
    """Games that are lost once the stack is higher than the `ceiling`."""

    ceiling: int = 0

    @cached_property
    def compiled(self) -> CompiledPlayer:
        player = compile_player(self.player, self.rules)
        return player._replace(rules=player.rules._replace(ceiling=self.ceiling))


class _Trial(NamedTuple):
    """A candidate's games so far."""

    engine: Engine
    budget: int
    position: Position = Position(0)
    pieces: int = 0
    lines: int = 0  # of the games that are over


class _Result(NamedTuple):
    pieces: int
    lines: int
    losses: int


def _play(trial: _Trial) -> _Result | Paused:
    engine, budget, position, pieces, lines = trial
    step = min(engine.stride, budget - pieces)
    ended, position, dropped = engine.play(position, step, ENOUGH_GAMES - position.game)
    pieces, lines = pieces + dropped, lines + int(ended["lines"].sum())
    if pieces < budget and position.game < ENOUGH_GAMES:
        return Paused(_Trial(engine, budget, position, pieces, lines))
    return _Result(pieces, lines + position.lines, position.game)


class _Tuning:
    """A tuning under way."""

    def __init__(self, start: Weighted, rules: Rules, effort: float, seed: int) -> None:
        self.start, self.rules, self.seed = start, rules, seed
        self.mean = Estimate.of([])
        compiled = compile_player(start, rules)
        self.generations = math.ceil(GENERATIONS * effort**0.25)
        self._budget = math.ceil(SHORT_CALLS * compiled.short_call * effort**0.75)
        self._top = compiled.rules.ceiling
        self._ceiling = min(FIRST_CEILING, self._top)
        weights = np.array(start.free_weights)
        step = math.sqrt(np.square(weights).mean()) / 2 or 1.0
        self._evolution = Evolution(weights, step, CANDIDATES, seed)
        self._rows: list[tuple[Any, ...]] = []
        self._centres: list[Any] = []
        self._pieces = 0

    def breed(self, runner: Runner) -> None:
        """One generation, whose candidates all get the same pieces."""
        seed = child_seed(self.seed, 1 + len(self._rows))
        players = map(self.start.with_free_weights, self._evolution.ask())
        engines = (
            _Lowered(p, self.rules, seed, MAX_PIECES, ceiling=self._ceiling) for p in players
        )
        trials = (_Trial(engine, self._budget) for engine in engines)
        results = runner.run("", _play, trials, Parts[list[_Result]](CANDIDATES, list))
        pieces, lines, losses = np.transpose(results)
        # Pieces rank the candidates that clear nothing.
        self._evolution.tell((lines + pieces / 100) / np.maximum(losses, 0.5))

        self._pieces += int(pieces.sum())
        typical = np.median(lines / np.maximum(losses, 1))
        self._rows.append((len(self._rows) + 1, self._pieces, self._ceiling, typical))
        self._centres.append(self._evolution.centre)
        if np.median(losses) > MANY_LOSSES:
            self._ceiling = min(self._ceiling + 1, self._top)
        elif np.median(losses) < FEW_LOSSES:
            self._ceiling = max(self._ceiling - 1, LOWEST_CEILING)

    def measure(self, runner: Runner) -> None:
        """Find the answer's mean under the real rules, on games of its own."""
        engine = engine_for(self.result(), self.rules, child_seed(self.seed, 0), None)
        self.mean = mean_within(engine, FINAL_CANDIDATES * self._budget, runner)

    def result(self) -> Weighted:
        player, count = self.start, len(self.start.free_weights)
        names = player.features if isinstance(player, Heuristic) else range(count)
        centres = np.reshape(self._centres, (-1, count))
        curve = pd.DataFrame(self._rows, columns=["generation", "pieces", "ceiling", "lines"])
        curve = curve.join(pd.DataFrame(centres, columns=[f"weight_{name}" for name in names]))
        if len(centres):
            player = player.with_free_weights(
                centres[-math.ceil(AVERAGED * len(centres)) :].mean(0)
            )
        return replace(player, curve=with_seed(curve, self.seed), mean=self.mean, seed=self.seed)


def tune(
    player: P,
    *,
    rules: Rules = STANDARD,
    effort: float = 1,
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> P:
    """Find better weights for a heuristic or an evaluator, by CMA-ES.

    Args:
        player: Where to start. An `evaluator` has all its weights tuned, and a `heuristic` those
            of the features that it was given, even as 0.
        rules: The rules to tune it for.
        effort: How much work to do, from 0.0001 to 1,000. At 1 it takes a CPU minute or two.
        seed: With the options above, it decides the result. By default a fresh one is drawn.
        workers: How many threads. By default one for each core.
        executor: A `concurrent.futures.Executor` to play on instead. The result is the same.
        progress: Whether to show a bar, or a function that is given the player so far.
        stop: A `threading.Event`. Setting it raises `lab.Interrupted`, with the player so far.

    Returns:
        A player of the same kind, with new `weights`, its `seed`, and its `mean` from games that
        played no part in the tuning. Its `curve` has a row for each `generation`: the `pieces`
        so far, the `ceiling` that stacks had to stay under, the median candidate's `lines` a game
        under it, and the weights then reached.

    Example:
        >>> from puzzlelab import tetromino
        >>> start = tetromino.heuristic({"holes": 0, "landing_height": 0})
        >>> tuned = tetromino.tune(start, rules=tetromino.Rules(height=8), effort=0.001, seed=1)
        >>> tuned.mean.low > 5, len(tuned.curve)
        (True, 13)
    """
    if not isinstance(player, Weighted):
        raise InputError(f"tune takes a heuristic or an evaluator, not {checks.brief(player)}")
    if not 1 <= len(player.free_weights) <= MAX_WEIGHTS:
        raise InputError(
            f"tune needs from 1 to {MAX_WEIGHTS:,} weights to start from, as in "
            f"evaluator(f, [0, 0]); this player has {len(player.free_weights):,}"
        )
    effort = checks.number("effort", effort, MIN_EFFORT, MAX_EFFORT)
    runner = Runner(workers, executor, progress, stop)
    tuning = _Tuning(player, rules, effort, resolve_seed(seed))
    with runner.watch("tuning", tuning.result) as watch:
        for done in range(1, tuning.generations + 1):
            tuning.breed(runner.quiet())
            watch.step(0.9 * done / tuning.generations)
        tuning.measure(runner.quiet())
    return cast(P, tuning.result())
