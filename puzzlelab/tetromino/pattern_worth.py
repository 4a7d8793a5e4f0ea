"""`worth`: what each pattern of a program adds, by playing without it."""

import math
import threading
from concurrent.futures import Executor
from dataclasses import replace

import pandas as pd

from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.running.progress import Progress
from puzzlelab.lab.running.runner import Runner
from puzzlelab.lab.seeds import with_seed
from puzzlelab.tetromino.engine.games import Engine
from puzzlelab.tetromino.means.plain_games import engine_for
from puzzlelab.tetromino.means.ratios import FINEST, is_settled, most_games, ratio_of, shortfall
from puzzlelab.tetromino.means.sampler import (
    FEWEST_GAMES,
    SHORT_CAP,
    SPLITTING,
    Sampler,
)
from puzzlelab.tetromino.means.splitting import MIN_REPEATS
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.programs.reach import never_fires
from puzzlelab.tetromino.rules import STANDARD, Rules

NEVER_FIRES = "never fires"
UNKNOWN = Estimate(math.nan, 0.0, math.inf, 0)
ROUGH = 0.15  # every pattern is measured to this first, so that a partial result has them all
LEAST_GROWTH, MOST_GROWTH = 1.1, 16


class Appraisal:
    """The `ratios` of a program's patterns so far, and their `methods`. Any can be refined."""

    def __init__(self, engine: Engine, *, may_split: bool = True) -> None:
        assert isinstance(engine.player, Program)
        self._engine, self._program, self._may_split = engine, engine.player, may_split
        idle = never_fires(self._program, engine.rules)
        self.ratios = [Estimate(1.0, 1.0, 1.0, 0) if never else UNKNOWN for never in idle]
        self.methods = [NEVER_FIRES if never else "" for never in idle]
        self._samplers: dict[int | None, Sampler] = {}  # by the pattern that is left out

    def refine(self, number: int, precision: float, runner: Runner) -> None:
        """Go on with one pattern until its ratio is this precise, or can't become so."""
        if self.methods[number] == NEVER_FIRES:
            return
        players = without, whole = self._without(number), self._without(None)
        method = whole.choose_method(runner, without)
        count = max(self.ratios[number].n, MIN_REPEATS if method == SPLITTING else FEWEST_GAMES)
        while True:
            a, b = (player.first(count, method, runner) for player in players)
            ratio = self.ratios[number] = ratio_of(a, b)
            self.methods[number] = method
            if is_settled(a, b, precision):
                return
            growth = min(max(shortfall(ratio, precision), LEAST_GROWTH), MOST_GROWTH)
            count = min(math.ceil(count * growth), most_games(precision))

    def forget(self, number: int) -> None:
        """Free the games of a pattern that is done."""
        self._samplers.pop(number, None)

    def table(self) -> pd.DataFrame:
        rows = [
            (pattern.piece, pattern.picture, ratio.value, ratio.low, ratio.high, ratio.n, method)
            for pattern, ratio, method in zip(self._program, self.ratios, self.methods, strict=True)
        ]
        columns = ["piece", "picture", "value", "low", "high", "n", "method"]
        table = pd.DataFrame(rows, columns=columns).rename_axis("pattern")
        return with_seed(table, self._engine.seed)

    def _without(self, number: int | None) -> Sampler:
        if number not in self._samplers:
            rest = Program(pattern for at, pattern in enumerate(self._program) if at != number)
            engine = replace(self._engine, player=rest)
            cap = SHORT_CAP if self._may_split else None
            self._samplers[number] = Sampler(engine, may_split=self._may_split, cap=cap)
        return self._samplers[number]


def worth(
    program: Program,
    *,
    rules: Rules = STANDARD,
    precision: float = 0.03,
    max_pieces: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Measure each pattern by the mean without it, over the mean with it.

    So 0.6 is a pattern whose loss would cost 40%, 1 is a useless one, and 1.12 does harm:
    switching it off gains 12%. Each is left out alone, so of two that can stand in for each other
    both look useless. Strong programs are measured by splitting, at some seconds a pattern.

    Args:
        program: The `Program`.
        rules: The field, the pieces, the dealer and the ending.
        precision: Each 95% interval's half-width over its value, from 0.001. A mean far below one
            line, or a lower bound, leaves the interval wider.
        max_pieces: Where a game is cut off, a million by default. Giving it keeps to plain games.
        seed: Decides the pieces and the ties. By default a fresh one is drawn, and recorded.
        workers: How many threads. By default one for each core.
        executor: A `concurrent.futures.Executor` to play on instead. The result is the same.
        progress: Whether to show a bar, or a function that is given the table so far.
        stop: A `threading.Event`. Setting it raises `lab.Interrupted`, with the table so far.

    Returns:
        A row for each pattern, in the program's order: its `piece` and `picture`, the ratio's
        `value`, `low` and `high`, the `n` games or repeats behind it, and the `method`: "plain
        games", "splitting", or "never fires", which is exactly 1 and takes no games. The value is
        NaN if both means are 0, or both are lower bounds.

    Example:
        >>> from puzzlelab import tetromino
        >>> table = tetromino.worth(tetromino.load("starter"), precision=0.1, seed=1)
        >>> table.loc[10:12, ["piece", "value", "low", "high", "method"]].round(2)
                piece  value   low  high       method
        pattern
        10          S   0.61  0.56  0.66  plain games
        11          S   1.00  1.00  1.00  never fires
        12          Z   0.88  0.80  0.96  plain games
    """
    checks.instance("program", program, Program)
    precision = checks.number("precision", precision, FINEST, 1)
    engine = engine_for(program, rules, seed, max_pieces)
    appraisal = Appraisal(engine, may_split=max_pieces is None)
    runner = Runner(workers, executor, progress, stop)
    with runner.watch("appraising", appraisal.table) as watch:
        for number in range(len(program)):
            appraisal.refine(number, max(ROUGH, precision), runner.quiet())
            watch.step(0.1 * (number + 1) / len(program))
        for number in range(len(program)):
            appraisal.refine(number, precision, runner.quiet())
            appraisal.forget(number)
            watch.step(0.1 + 0.9 * (number + 1) / len(program))
    return appraisal.table()
