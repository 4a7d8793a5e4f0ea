"""One player's mean over another's, when both have played the same games or the same repeats."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from puzzlelab.lab.estimate import Z95, Estimate
from puzzlelab.tetromino.means.plain_games import MAX_GAMES, SCORELESS_SAMPLE
from puzzlelab.tetromino.means.splitting import MIN_LOSSES, Repeats
from puzzlelab.tetromino.run import Run

Sample = Run | Repeats

FINEST = 0.001  # a precision that takes some 4 million games
FEWEST_GAMES = 128
UNSEEN_DIFFERENCES = 3  # as in the rule of three
MOST_VARIANCE = 16  # of a game, over its mean squared: only a mean far below one line has more


def ratio_of(a: Sample, b: Sample, miss: float = 0.05) -> Estimate:
    """a's mean over b's, in an interval that has this chance to `miss`.

    It is Student's interval for the logarithm, from the pairs (the delta method). Players that
    seldom part show too little variance, or none, so a few pairs are added that differ by a game.
    """
    over, under = _mean(a), _mean(b)
    if not all(mean.value > 0 and math.isfinite(mean.high) for mean in (over, under)):
        return _from_bounds(over, under)
    first, second = _influences(a), _influences(b)
    both = np.concatenate([first, second])
    typical = np.square(both).sum() / max(np.count_nonzero(both), 1)
    variance = np.square(first - second).sum() + UNSEEN_DIFFERENCES * typical
    factor = math.exp(special.stdtrit(over.n - 1, 1 - miss / 2) * math.sqrt(variance))
    value = over.value / under.value
    return Estimate(value, value / factor, value * factor, over.n)


def is_settled(a: Sample, b: Sample, precision: float) -> bool:
    """Is the ratio this precise, or would more play not make it so?"""
    if a.cut or b.cut:
        return True
    if not all(map(_is_large, (a, b))):
        return False
    ratio = ratio_of(a, b)
    is_scoreless = not (_mean(a).value and _mean(b).value)
    return is_scoreless or ratio.precision <= precision or ratio.n >= most_games(precision)


def shortfall(ratio: Estimate, precision: float) -> float:
    """How many times its sample this precision would take."""
    return math.inf if math.isnan(ratio.value) else (ratio.precision / precision) ** 2


def most_games(precision: float) -> int:
    """Where a run for this precision gives up."""
    needed = math.ceil(MOST_VARIANCE * (Z95 / precision) ** 2)
    return min(max(needed, SCORELESS_SAMPLE), MAX_GAMES)


def _is_large(sample: Sample) -> bool:
    if isinstance(sample, Repeats):
        return sample.lost_copies >= MIN_LOSSES
    return sample.mean.n >= (FEWEST_GAMES if sample.mean.value else SCORELESS_SAMPLE)


def _mean(sample: Sample) -> Estimate:
    return sample.result() if isinstance(sample, Repeats) else sample.mean


def _influences(sample: Sample) -> NDArray[np.float64]:
    """What each game or repeat adds to the logarithm of the mean, but for a constant."""
    if isinstance(sample, Repeats):
        lines, losses, _ = np.transpose(sample.outcomes)
        return np.asarray(lines / lines.sum() - losses / losses.sum())
    return np.asarray(sample.records["lines"] / sample.records["lines"].sum())


def _from_bounds(over: Estimate, under: Estimate) -> Estimate:
    """For means that are 0 or lower bounds. Where both are alike, there is no telling."""
    low = max(over.low, 0.0) / under.high
    high = over.high / under.low if under.low > 0 else math.inf
    value = over.value / under.value if under.value else low
    if not low and math.isinf(high):
        value = math.nan
    return Estimate(value, low, high, min(over.n, under.n))
