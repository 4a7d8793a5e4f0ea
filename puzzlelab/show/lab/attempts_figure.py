"""The attempts that a rejection sampler takes for each success, beside their law."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from puzzlelab.bingo import RetryLaw
from puzzlelab.errors import InputError
from puzzlelab.lab import Estimate, Retries, checks
from puzzlelab.show import style

FEWEST_BINS = 60
MAX_POINTS = 400
UNDRAWN = 0.005  # the share of a tail that may lie beyond the figure
FARTHEST = 10_000
BARS = style.colour("retry")


def attempts(law: Any, counts: Any = None, *, ax: Axes | None = None) -> Axes:
    """Draw a law of the attempts that a success takes, and its mean, over the counts of a run.

    Args:
        law: From `bingo.retry_law`; or a chance, for its geometric law; or a discrete law of
            SciPy's, such as `stats.nbinom(2, 0.5, loc=1)`. The result of `lab.retries` may come
            first instead, and its law is then by default the geometric one with the same mean.
        counts: From `lab.retries` or `bingo.retry_counts`, to draw as bars. By default, no bars.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes.

    Example:
        >>> from puzzlelab import bingo, lab, show
        >>> ax = show.lab.attempts(bingo.retry_law())
        >>> [line.get_label() for line in ax.lines]
        ['exact', 'mean, 3.26']
        >>> sixes = lab.retries(lambda rng: rng.integers(1, 7) == 6, 1000, seed=1)
        >>> [line.get_label() for line in show.lab.attempts(1 / 6, sixes).lines]
        ['geometric, chance 0.167', 'mean, 6']
    """
    if isinstance(law, Retries):
        law, counts = counts, law
    seen = _seen(counts)
    if law is None and isinstance(counts, Retries):
        law = 1 / seen.mean()
    name, tail, mean = _described(law)
    last = 10.0
    longest = np.quantile(seen, 1 - UNDRAWN) if len(seen) else 0
    # SciPy adds some tails up term by term, so it can't be asked about a distant one.
    farthest = math.inf if isinstance(law, RetryLaw | Real | Estimate) else max(FARTHEST, longest)
    while last < longest or (last < farthest and tail(last + 1) > UNDRAWN):
        last = np.ceil(last * 1.25)
    # A long tail is drawn in bins, as the mean chance of each count in a bin.
    bins = MAX_POINTS
    if len(seen) and not isinstance(law, RetryLaw):  # whose teeth wide bins would hide
        bins = min(max(2 * math.isqrt(len(seen)), FEWEST_BINS), MAX_POINTS)
    step = np.ceil(last / bins)
    edges = np.arange(1, last + 2 * step, step)
    middles = edges[:-1] + (step - 1) / 2
    ax = style.axes(ax)
    if len(seen):
        in_bins, _ = np.histogram(seen, edges - 0.5)
        shares = in_bins / len(seen) / step
        ax.bar(middles, shares, 0.8 * step, color=BARS, label=f"{len(seen):,} simulated")
    exact = -np.diff(tail(edges)) / step
    marks = "o-" if last <= 60 else "-"
    ax.plot(middles, exact, marks, color=style.colour("exact"), ms=3.5, lw=1, label=name)
    if math.isfinite(mean):
        ax.axvline(mean, color=style.GREY, ls="--", lw=1, label=f"mean, {round(mean, 2):,.7g}")
    made = "cards" if isinstance(law, RetryLaw) else "successes"
    ax.set(xlabel="attempts", ylabel=f"share of {made}", xlim=(0, edges[-1]), ylim=(0, None))
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter("{x:,.7g}")
    if exact.max() > 1e-4:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="upper right")
    return ax


def _seen(counts: Any) -> NDArray[Any]:
    if counts is None:
        return np.array([])
    if isinstance(counts, pd.DataFrame) and "attempts" in counts:
        seen = counts["attempts"].to_numpy()
    else:
        seen = checks.instance("counts, unless from bingo.retry_counts,", counts, Retries).counts
    if not len(seen):
        raise InputError(f"there are no counts to draw: {counts}")
    return seen


def _described(law: Any) -> tuple[str, Callable[[Any], Any], float]:
    """A law's name, its chance of so many attempts or more, and its mean."""
    if isinstance(law, RetryLaw):
        return "exact", law.tail, float(law.mean)
    if isinstance(law, Real | Estimate):
        chance = checks.number("a chance", float(law), 1e-15, 1)
        return f"geometric, chance {chance:.3g}", lambda k: (1 - chance) ** (k - 1), 1 / chance
    if hasattr(law, "pmf") and hasattr(law, "dist"):  # frozen, so it has its parameters
        given = [f"{value:.3g}" for value in law.args]
        given += [f"{key}={value:.3g}" for key, value in law.kwds.items()]
        return f"{law.dist.name}({', '.join(given)})", lambda k: law.sf(k - 1), float(law.mean())
    kinds = "from bingo.retry_law, a chance, or a discrete law of SciPy's with its parameters"
    raise InputError(f"law must be {kinds}, not {checks.brief(law)}")
