"""`learn`: a course of lessons, with the player measured along the way and at the end."""

import math
import threading
from concurrent.futures import Executor
from dataclasses import replace

from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.jit.random_streams import child_seed
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.running.runner import Runner
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.tetromino.learning.network import first_weights
from puzzlelab.tetromino.learning.player import Learned, Stage
from puzzlelab.tetromino.learning.temporal_difference import BATCH, train
from puzzlelab.tetromino.means.plain_games import engine_for
from puzzlelab.tetromino.means.sampler import mean_within
from puzzlelab.tetromino.rules import STANDARD, Rules

MIN_EFFORT, MAX_EFFORT = 0.0001, 1000
MOVES = 5_000_000  # at an effort of 1
STAGES = 6  # each has twice the moves of the one before
STAGE_PIECES, FINAL_PIECES = 2_000_000, 12_000_000  # to measure with, times the effort's root
LEARNING_SHARE = 0.8  # of the time


class _Course:
    """Learning under way. `pupil.words` change in place."""

    def __init__(self, rules: Rules, seed: int, runner: Runner) -> None:
        self.seed, self.runner = seed, runner
        self.pupil = Learned(rules, first_weights(rules, child_seed(seed, 0)), seed=seed)

    def result(self) -> Learned:
        return replace(self.pupil, words=self.pupil.words.copy())

    def run(self, effort: float, watch: Watch) -> None:
        batches = math.ceil(effort * MOVES / BATCH)
        early_stages = {batches >> halvings for halvings in range(1, STAGES)}
        watch.step(0.0, news=False)
        for done in train(self.pupil.rules, self.pupil.words, batches, child_seed(self.seed, 1)):
            if done in early_stages:
                self._measure(done, STAGE_PIECES * effort**0.5)
            watch.step(LEARNING_SHARE * done / batches)
        mean = self._measure(batches, FINAL_PIECES * effort**0.5)
        self.pupil = replace(self.pupil, mean=mean)

    def _measure(self, done: int, pieces: float) -> Estimate:
        """Add a stage to the curve, from games with a seed of their own."""
        player, rules = self.result(), self.pupil.rules
        engine = engine_for(player, rules, child_seed(self.seed, 1 + done), None)
        mean = mean_within(engine, int(pieces / player.slowness(rules)) + 1, self.runner)
        stage = Stage(done * BATCH, mean.value, mean.low, mean.high)
        self.pupil = replace(self.pupil, stages=(*self.pupil.stages, stage))
        return mean


def learn(
    *,
    rules: Rules = STANDARD,
    effort: float = 1,
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> Learned:
    """Learn a strong player from its own play.

    It learns how likely each board is to lead to a loss soon, and puts each piece where that risk
    is least.

    Args:
        rules: The field, the pieces and the ending. It practises on independent pieces with no
            preview, and then plays and is measured with the dealer and the preview given here.
        effort: How much work to do, from 0.0001 to 1,000. At 1 it takes about two minutes.
        seed: With the options above, it decides the result. By default a fresh one is drawn.
        workers: How many threads measure the player, by default one for each core. One learns.
        executor: A `concurrent.futures.Executor` to measure on instead. The result is the same.
        progress: Whether to show a bar, or a function that is given the player so far.
        stop: A `threading.Event`. Setting it raises `lab.Interrupted`, with the player so far.

    Returns:
        A player for these rules. It has its `seed`, its learning `curve`, and a `mean` from games
        that played no part in the learning.

    Example:
        >>> from puzzlelab import tetromino
        >>> small = tetromino.Rules(width=6, height=7, ending="overflow")
        >>> player = tetromino.learn(rules=small, effort=0.005, seed=1)
        >>> dt10 = tetromino.simulate(tetromino.heuristic("dt10"), rules=small, games=2000, seed=1)
        >>> player.mean.low > dt10.mean.high
        True
    """
    rules = checks.instance("rules", rules, Rules)
    effort = checks.number("effort", effort, MIN_EFFORT, MAX_EFFORT)
    runner = Runner(workers, executor, progress, stop)
    course = _Course(rules, resolve_seed(seed), runner.quiet())
    with runner.watch("learning", course.result) as watch:
        course.run(effort, watch)
    return course.result()
