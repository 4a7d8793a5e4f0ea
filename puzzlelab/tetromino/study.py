"""Experiments on the pattern game, as tidy DataFrames."""

import numpy as np
import pandas as pd

from puzzlelab.lab import checks
from puzzlelab.lab.estimate import mean_interval
from puzzlelab.lab.seeds import with_seed
from puzzlelab.tetromino.run import Run

FIRST_POINT = 5
POINTS = 200


def survival(run: Run) -> pd.DataFrame:
    """The `share` of games that last at least so many `lines`, for the games in the run's mean.

    Nothing is known past the shortest game that was cut off, so the table ends there.
    """
    records = checks.instance("run", run, Run).records[: max(run.mean.n, 1)]
    lengths = np.sort(records["lines"])
    cut = records["lines"][~records["finished"]]
    lines = np.union1d([0], lengths[lengths <= cut.min()] if cut.size else lengths)
    share = 1 - lengths.searchsorted(lines) / max(len(lengths), 1)
    return with_seed(pd.DataFrame({"lines": lines, "share": share}), run.seed)


def running_mean(run: Run) -> pd.DataFrame:
    """How a run's mean settles as its games add up.

    Args:
        run: What `simulate` returned.

    Returns:
        Up to 200 rows, from the fifth game on, in steps that grow geometrically: the `games` and
        `pieces` so far, their `mean`, and its 95% interval from `low` to `high`. If the run's
        mean is a lower bound, every `high` is infinite.

    Example:
        >>> from puzzlelab import tetromino
        >>> run = tetromino.simulate(tetromino.load("starter"), games=6, seed=1)
        >>> tetromino.running_mean(run).round(1)
           games  pieces  mean  low  high
        0      5     301   9.4  3.4  55.6
        1      6     332   7.8  2.9  46.2
    """
    records = checks.instance("run", run, Run).records[: run.mean.n]
    games = np.zeros(0, np.int64)
    if len(records) >= FIRST_POINT:
        sizes = np.geomspace(FIRST_POINT, len(records), POINTS)
        games = np.unique(sizes.round().astype(np.int64))
    lines = records["lines"].astype(np.float64)
    means = lines.cumsum()[games - 1] / games
    squares = np.square(lines).cumsum()[games - 1]
    variances = (squares - games * means**2).clip(0) / (games - 1)
    intervals = list(map(mean_interval, games.tolist(), means, variances))
    low, high = np.reshape(intervals, (-1, 2)).T
    if np.isinf(run.mean.high):  # the games that ended are the short ones
        high = np.full_like(high, np.inf)
    pieces = records["pieces"].cumsum()[games - 1]
    columns = {"games": games, "pieces": pieces, "mean": means, "low": low, "high": high}
    return with_seed(pd.DataFrame(columns), run.seed)
