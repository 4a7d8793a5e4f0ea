"""Measuring one version in the background: its mean, its verdict, and a sample of its play."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from puzzlelab.errors import InputError
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.running.progress import Interrupted, WidgetStop
from puzzlelab.lab.running.runner import Runner
from puzzlelab.show.tetromino.editing.workspace import Version
from puzzlelab.tetromino.comparison import NOTHING, Comparison, compare, games_for, verdict_on
from puzzlelab.tetromino.means.plain_games import Goal, engine_for, play_games
from puzzlelab.tetromino.means.sampler import PLAIN, SHORT_CAP, Sampler, curve_of
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.run import Run

SAMPLE_PIECES = 200_000
AUTOMATIC_SECONDS, AUTOMATIC_PRECISION = 2.0, 0.005
PRECISIONS = (0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)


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
        # The cap shows a game that never ends before the deadline can hide it.
        self._sampler = Sampler(self._engine, cap=SHORT_CAP)
        self._seconds = 0.0

    def take_sample(self) -> Run:
        sample = play_games(self._engine, Goal(pieces=SAMPLE_PIECES), Runner(1, progress=False))
        sample.usage  # noqa: B018  (counted here, and not while a click waits)
        self.mean, self.curve = sample.mean, curve_of(sample)
        self._report()
        self.sample = sample
        return sample

    def measure(self, stop: threading.Event, precision: float | None = None) -> None:
        """Go on to `precision`, or else for about two seconds. The verdict is sought meanwhile."""
        method = self._sampler.choose_method(Runner(1, None, False, stop))
        deadline = Deadline(stop, math.inf if precision else AUTOMATIC_SECONDS)
        with ThreadPoolExecutor(1) as pool:
            judging = pool.submit(self._judge, method, deadline, precision)
            try:
                self._play(deadline, precision or AUTOMATIC_PRECISION)
                judging.result()
            finally:
                deadline.set()

    def verdict(self, baseline: Estimate) -> str:
        return verdict_on(self.mean, baseline, self.comparison)

    def costs(self) -> dict[float, float]:
        """The precisions not reached yet, and about how many seconds each would take."""
        return {
            wanted: self._seconds * (self._sampler.shortfall(wanted) - 1)
            for wanted in PRECISIONS
            if wanted < 0.9 * self.mean.precision and self.mean.value > 0
        }

    def _play(self, stop: threading.Event, precision: float) -> None:
        started = time.monotonic()
        try:
            self._sampler.measure(Runner(None, None, self._show, stop), precision)
        except Interrupted:
            self._show()
        except InputError:  # the precision is out of reach
            if precision != AUTOMATIC_PRECISION:
                raise
        finally:
            self._seconds += time.monotonic() - started

    def _show(self, _: object = None) -> None:
        sampler = self._sampler
        self.run, mean, curve = sampler.run, sampler.mean, sampler.curve()
        if self.run.cut or (curve and (mean.n > self.mean.n or sampler.method != self.method)):
            self.method, self.mean, self.curve = sampler.method, mean, curve
            self._report()

    def _judge(self, method: str, stop: threading.Event, precision: float | None) -> None:
        def show(comparison: Comparison) -> None:
            self.comparison = comparison if comparison.difference.n else self.comparison
            self._report()

        program, rules, baseline = self.version.program, self.version.rules, self.baseline
        if program == baseline or (self.comparison and self.comparison.verdict != "undecided"):
            return
        games = games_for(precision, method) if precision else None
        # The cap lets a program that never loses win quickly.
        cap = SAMPLE_PIECES if method == PLAIN else None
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
