"""Measuring one version in the background: its mean, its verdict, and a sample of its play."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from puzzlelab.errors import InputError
from puzzlelab.lab.estimate import Z95, Estimate
from puzzlelab.lab.running.progress import Interrupted, Watch, WidgetStop
from puzzlelab.lab.running.runner import Runner
from puzzlelab.show.tetromino.editing.workspace import Version
from puzzlelab.tetromino.comparison import DEFAULT_GAMES, NOTHING, Comparison, compare
from puzzlelab.tetromino.means.plain_games import MAX_GAMES, Goal, engine_for, play_games
from puzzlelab.tetromino.means.splitting import (
    BREAK_EVEN_PIECES,
    MIN_LOSSES,
    MIN_REPEATS,
    PLAIN,
    SPLITTING,
    Repeats,
    pilot,
)
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.run import Run
from puzzlelab.tetromino.study import POINTS, running_mean

SAMPLE_PIECES = 200_000
AUTOMATIC_SECONDS, AUTOMATIC_PRECISION = 2.0, 0.005
PRECISIONS = (0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
FIRST_REPEATS = 4  # with fewer, the interval can't be trusted


class Deadline(WidgetStop):
    """An event that is also set once `stop` is, or after so many seconds."""

    def __init__(self, stop: threading.Event, seconds: float) -> None:
        super().__init__()
        self._stop, self._end = stop, time.monotonic() + seconds

    def is_set(self) -> bool:
        return super().is_set() or self._stop.is_set() or time.monotonic() > self._end


class Measurement:
    """What is known about a version. `report` is called, from any thread, whenever that grows.

    The `sample` is the start of `run`, and is small enough to replay for its patterns' usage.
    `curve` has a row (games or repeats, mean, low, high) for each step of the estimate.
    """

    def __init__(
        self, version: Version, baseline: Program, seed: int, report: Callable[[], None]
    ) -> None:
        self.version, self.baseline, self._report = version, baseline, report
        self._engine = engine_for(version.program, version.rules, seed, None)
        self.sample: Run | None = None
        self.run: Run | None = None
        self.comparison: Comparison | None = None
        self.method, self.mean = PLAIN, NOTHING
        self.curve: list[list[float]] = []
        self._repeats: Repeats | None = None
        self._piloted, self._seconds = False, 0.0

    def take_sample(self) -> Run:
        sample = play_games(self._engine, Goal(pieces=SAMPLE_PIECES), Runner(1, progress=False))
        sample.usage  # noqa: B018  (counted here, and not while a click waits)
        # Games as short as this need no pilot.
        self._piloted = sample.mean.n * BREAK_EVEN_PIECES > SAMPLE_PIECES
        self._show_run(sample)
        self.sample, self.run = sample, None
        return sample

    def measure(self, stop: threading.Event, precision: float | None = None) -> None:
        """Go on to `precision`, or else for about two seconds. The verdict is sought meanwhile."""
        self._choose_method(stop)
        deadline = Deadline(stop, math.inf if precision else AUTOMATIC_SECONDS)
        with ThreadPoolExecutor(1) as pool:
            judging = pool.submit(self._judge, deadline, precision)
            try:
                self._play(deadline, precision or AUTOMATIC_PRECISION)
                judging.result()
            finally:
                deadline.set()

    def verdict(self, baseline: Estimate) -> str:
        """If time ran out before `compare` had looked, intervals a factor of two apart decide."""
        if self.comparison and self.comparison.verdict != "undecided":
            return self.comparison.verdict
        if self.mean.low > 2 * baseline.high:
            return "better"
        return "worse" if 2 * self.mean.high < baseline.low else "undecided"

    def costs(self) -> dict[float, float]:
        """The precisions not reached yet, and about how many seconds each would take."""
        reached = self.mean.precision
        finer = [wanted for wanted in PRECISIONS if wanted < 0.9 * reached and self.mean.value > 0]
        least, growths = 1.0, {wanted: (reached / wanted) ** 2 for wanted in finer}
        if self._repeats and self.method == SPLITTING:  # it never stops on a small sample
            least = max(
                MIN_REPEATS / max(self.mean.n, 1), MIN_LOSSES / max(self._repeats.lost_copies, 1)
            )
        return {
            wanted: self._seconds * (max(growth, least) - 1) for wanted, growth in growths.items()
        }

    def _choose_method(self, stop: threading.Event) -> None:
        if not self._piloted:
            with Watch("", stop=stop) as watch:
                levels, pieces = pilot(self._engine, watch)
            self._piloted = True
            if levels:
                self._repeats = Repeats(self._engine, levels, pieces)
                self.method = SPLITTING
                self.curve = []

    def _play(self, stop: threading.Event, precision: float) -> None:
        started = time.monotonic()
        try:
            if self._repeats and not self._repeats.cut:
                self._repeats.extend(
                    Runner(None, None, self._show_split, stop), precision=precision
                )
            if not self._repeats or self._repeats.cut:
                goal = Goal(precision=precision, cut_games=1)
                play_games(self._engine, goal, Runner(None, None, self._show_run, stop), self.run)
        except Interrupted as stopped:
            show = self._show_run if isinstance(stopped.partial, Run) else self._show_split
            show(stopped.partial)
        except InputError:  # the precision is out of reach
            if precision != AUTOMATIC_PRECISION:
                raise
        finally:
            self._seconds += time.monotonic() - started

    def _show_run(self, run: Run) -> None:
        self.run = run
        if run.mean.n > self.mean.n or run.cut or self.sample is None or self.method == SPLITTING:
            self.method, self.mean = PLAIN, run.mean
            self.curve = running_mean(run)[["games", "mean", "low", "high"]].to_numpy().tolist()
            self._report()

    def _show_split(self, mean: Estimate) -> None:
        if mean.n >= FIRST_REPEATS and math.isfinite(mean.high):
            earlier = [point for point in self.curve if point[0] < mean.n]
            earlier = earlier[::2] if len(earlier) > POINTS else earlier
            self.curve = [*earlier, [mean.n, mean.value, mean.low, mean.high]]
            self.mean = mean
            self._report()

    def _games_for(self, precision: float) -> int | None:
        if self._repeats:  # long games vary by as much as their mean
            return max(100, round((Z95 / precision) ** 2))
        if not math.isfinite(self.mean.precision):
            return None
        needed = round(self.mean.n * (self.mean.precision / precision) ** 2)
        return min(MAX_GAMES, max(DEFAULT_GAMES, needed))

    def _judge(self, stop: threading.Event, precision: float | None) -> None:
        def show(comparison: Comparison) -> None:
            self.comparison = comparison if comparison.difference.n else self.comparison
            self._report()

        program, rules, baseline = self.version.program, self.version.rules, self.baseline
        if program == baseline or (self.comparison and self.comparison.verdict != "undecided"):
            return
        games = self._games_for(precision) if precision else None
        # The cap lets a program that never loses win quickly.
        cap = None if self._repeats else SAMPLE_PIECES
        seed = self._engine.seed
        try:
            compare(
                program,
                baseline,
                rules=rules,
                games=games,
                max_pieces=cap,
                seed=seed,
                progress=show,
                stop=stop,
            )
        except Interrupted as stopped:
            show(stopped.partial)
