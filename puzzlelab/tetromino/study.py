"""Experiments on the pattern game, as tidy DataFrames."""

import numpy as np
import pandas as pd

from puzzlelab.lab import checks
from puzzlelab.lab.estimate import mean_interval
from puzzlelab.tetromino.run import Run

FIRST_POINT = 5
POINTS = 200


def running_mean(run: Run) -> pd.DataFrame:
    """The `mean` and its interval, `low` to `high`, as `games` and `pieces` add up.

    The steps grow geometrically. If the run's mean is a lower bound, every `high` is infinite.
    """
    records = checks.instance("run", run, Run)._records[: run.mean.n]
    sizes = (
        np.geomspace(FIRST_POINT, len(records), POINTS)
        if len(records) >= FIRST_POINT
        else np.zeros(0)
    )
    games = np.unique(sizes.round().astype(np.int64))
    lines = records["lines"].astype(np.float64)
    means = lines.cumsum()[games - 1] / games
    variances = (np.square(lines).cumsum()[games - 1] - games * means**2).clip(0) / (games - 1)
    low, high = np.reshape(list(map(mean_interval, games, means, variances)), (-1, 2)).T
    pieces = records["pieces"].cumsum()[games - 1]
    if np.isinf(run.mean.high):  # the games that ended are the short ones
        high = np.full_like(high, np.inf)
    table = pd.DataFrame(
        {"games": games, "pieces": pieces, "mean": means, "low": low, "high": high}
    )
    table.attrs["seed"] = run.seed
    return table
