"""One player's mean against another's, when both have played the same games or the same repeats.

The intervals are Student's, from the pairs (the delta method). Players that seldom part show too
little variance, or none, so a few pairs are added that differ by a typical game. Where a mean is 0
or a lower bound, the ends of the two means' own intervals are used instead.
"""

import math

import numpy as np
from scipy import special

from puzzlelab.lab.arrays import Floats
from puzzlelab.lab.estimate import Z95, Estimate
from puzzlelab.tetromino.means.plain_games import MAX_GAMES, SCORELESS_SAMPLE
from puzzlelab.tetromino.means.sampler import Sample

FINEST = 0.001  # a precision that takes some 4 million games
UNSEEN_DIFFERENCES = 3  # as in the rule of three
MOST_VARIANCE = 16  # of a game, over its mean squared: only a mean far below one line has more


def ratio_of(a: Sample, b: Sample, miss: float = 0.05) -> Estimate:
    """a's mean over b's, in an interval that has this chance to `miss`."""
    over, under = a.mean, b.mean
    if _are_paired(a, b):
        factor = math.exp(_arm(a.influences, b.influences, miss))
        value = over.value / under.value
        return Estimate(value, value / factor, value * factor, over.n)
    low = max(over.low, 0.0) / under.high
    high = over.high / under.low if under.low > 0 else math.inf
    value = over.value / under.value if under.value else low
    if not low and math.isinf(high):  # both are 0, or both are lower bounds
        value = math.nan
    return Estimate(value, low, high, min(over.n, under.n))


def difference_of(a: Sample, b: Sample, miss: float) -> Estimate:
    """a's mean less b's, likewise."""
    first, second = a.mean, b.mean
    gap, count = first.value - second.value, min(first.n, second.n)
    if not _are_paired(a, b):
        return Estimate(gap, first.low - second.high, first.high - second.low, count)
    arm = _arm(first.value * a.influences, second.value * b.influences, miss)
    return Estimate(gap, gap - arm, gap + arm, count)


def has_bound(a: Sample, b: Sample) -> bool:
    """Is either mean a lower bound, which more play would not mend?"""
    return math.isinf(a.mean.high + b.mean.high)


def is_settled(a: Sample, b: Sample, precision: float) -> bool:
    """Is the ratio this precise, or would more play not make it so?"""
    if has_bound(a, b):
        return True
    ratio = ratio_of(a, b)
    is_done = not _are_paired(a, b) or ratio.precision <= precision
    return (is_done and a.is_large and b.is_large) or ratio.n >= most_games(precision)


def shortfall(ratio: Estimate, precision: float) -> float:
    """How many times its sample this precision would take."""
    return math.inf if math.isnan(ratio.value) else (ratio.precision / precision) ** 2


def most_games(precision: float) -> int:
    """Where a run for this precision gives up."""
    needed = math.ceil(MOST_VARIANCE * (Z95 / precision) ** 2)
    return min(max(needed, SCORELESS_SAMPLE), MAX_GAMES)


def _are_paired(a: Sample, b: Sample) -> bool:
    return a.mean.value * b.mean.value > 0 and not has_bound(a, b)


def _arm(first: Floats, second: Floats, miss: float) -> float:
    """Half the width of the interval for the sum of the pairs' differences."""
    both = np.concatenate([first, second])
    typical = both @ both / max(np.count_nonzero(both), 1)
    variance = len(first) * (first - second).var(ddof=1) + UNSEEN_DIFFERENCES * typical
    return float(special.stdtrit(len(first) - 1, 1 - miss / 2) * math.sqrt(variance))
