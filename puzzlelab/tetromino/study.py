"""Experiments on the pattern game, as tidy DataFrames."""

import numpy as np
import pandas as pd
from scipy import special

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Ints
from puzzlelab.lab.estimate import mean_interval
from puzzlelab.tetromino.run import Run

Games = Run | pd.DataFrame

COLUMNS = {"lines": int, "pieces": int, "finished": bool}
FIRST_POINT = 5
POINTS = 200


def steps(first: int, last: int) -> Ints:
    """Up to 200 sample sizes that grow geometrically, or none if `last` is too small."""
    sizes = np.unique(np.geomspace(first, max(first, last), POINTS).round().astype(np.int64))
    return sizes[sizes <= last]


def counted_games(run: Games) -> pd.DataFrame:
    """The games that finished and, if the mean is a lower bound, the long ones that didn't."""
    table = run.games if isinstance(run, Run) else run
    try:
        games: pd.DataFrame = table[list(COLUMNS)].astype(COLUMNS)
    except (TypeError, KeyError, ValueError, IndexError):
        raise InputError(
            "expected a run of simulate, or its table of games with lines, pieces and finished "
            f"in every row, not {checks.brief(run)}"
        ) from None
    is_bound = games.attrs.setdefault("lower_bound", not games["finished"].all())
    counts: pd.Series[bool] = games["finished"] | is_bound & (
        games["pieces"] == games["pieces"].max()
    )
    return games[counts]


def survival(games: pd.DataFrame) -> pd.DataFrame:
    """The `share` of games that last at least so many `lines`, from `low` to `high`.

    The interval is Clopper and Pearson's. Nothing is known past the shortest game that was cut
    off, so the table ends there.
    """
    lengths = np.sort(games["lines"])
    lines = np.union1d([0], lengths[~(lengths > games["lines"][~games["finished"]].min())])
    ended = lengths.searchsorted(lines)
    going = len(lengths) - ended
    low = special.betaincinv(going, ended + 1, 0.025)
    high = np.where(ended, special.betaincinv(going + 1, ended, 0.975), 1)
    return pd.DataFrame({"lines": lines, "share": going / len(lengths), "low": low, "high": high})


def steady_tail(games: pd.DataFrame) -> pd.DataFrame:
    """The `share` that lasts so many `lines` under the steady risk that best fits the longer half.

    It is a straight line on a log axis, so there are two rows, or none if no such game ended.
    """
    start = games["lines"].quantile(0.5, interpolation="lower")
    tail = games[games["lines"] >= start]
    cleared, losses = (tail["lines"] - start).sum(), tail["finished"].sum()
    lines = np.array([start, tail["lines"].max()] if losses else [])
    share = len(tail) / len(games) * (1 - losses / max(cleared + losses, 1)) ** (lines - start)
    return pd.DataFrame({"lines": lines, "share": share})


def running_mean(run: Games) -> pd.DataFrame:
    """How a run's mean settles as its games add up.

    Args:
        run: What `simulate` returned, or its table of `games`, which may have been saved.

    Returns:
        Up to 200 rows, from the fifth game on, in steps that grow geometrically: the `games` and
        `pieces` so far, their `mean`, and its 95% interval from `low` to `high`. If the run's
        mean is a lower bound, every `high` is infinite, and the games that were cut off count.

    Example:
        >>> from puzzlelab import tetromino
        >>> run = tetromino.simulate(tetromino.load("starter"), games=6, seed=1)
        >>> tetromino.running_mean(run).round(1)
           games  pieces  mean  low  high
        0      5     301   9.4  3.4  55.6
        1      6     332   7.8  2.9  46.2
    """
    table = counted_games(run)
    games = steps(FIRST_POINT, len(table))
    lines = table["lines"].to_numpy(np.float64)
    means = lines.cumsum()[games - 1] / games
    squares = np.square(lines).cumsum()[games - 1]
    variances = (squares - games * means**2).clip(0) / (games - 1)
    intervals = list(map(mean_interval, games.tolist(), means, variances))
    low, high = np.reshape(intervals, (-1, 2)).T
    if table.attrs["lower_bound"]:  # the games that ended are the short ones
        high = np.full_like(high, np.inf)
    pieces = table["pieces"].to_numpy().cumsum()[games - 1]
    curve = pd.DataFrame({"games": games, "pieces": pieces, "mean": means})
    curve.attrs = table.attrs
    return curve.assign(low=low, high=high)
