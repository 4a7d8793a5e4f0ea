"""Figures of the retrying generator."""

import html
import inspect
import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import HTML
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from puzzlelab.bingo import RetryLaw, reference
from puzzlelab.errors import InputError
from puzzlelab.lab import Estimate, Retries, checks
from puzzlelab.show import style

MAX_DRAWN = 60
FEWEST_BINS = 60
MAX_POINTS = 400
UNDRAWN = 0.005  # the share of a tail that may lie beyond the figure
FARTHEST = 10_000
KEPT = "#b5b5b5"
NEW = style.colour("retry")
EMPTY = "#cfe6f5"
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def _require_columns(name: str, table: pd.DataFrame, columns: set[str], source: str) -> None:
    checks.instance(name, table, pd.DataFrame)
    if table.empty or not columns <= set(table.columns):
        raise InputError(f"{name} must be a table from bingo.{source}, with at least one row")


def rollbacks(trace: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw each attempt at one card, marking its new rows and its empty columns.

    Args:
        trace: From `bingo.rollbacks`, or up to 60 of its rows.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes.

    Example:
        >>> from puzzlelab import bingo, show
        >>> ax = show.bingo.rollbacks(bingo.rollbacks(seed=3))
        >>> ax.texts[-1].get_text().endswith("valid")
        True
    """
    _require_columns("trace", trace, {"layout", "new", "empty"}, "rollbacks")
    count = checks.integer("the number of attempts to draw", len(trace), 1, MAX_DRAWN)
    layouts = np.array([[list(row) for row in layout] for layout in trace["layout"]]) == "#"
    _, rows, columns = layouts.shape
    slot_width = columns + 1
    slot_height = rows + 2.4  # with room for a caption
    across = max(1, 50 // slot_width)
    width = across * slot_width
    height = math.ceil(count / across) * slot_height
    ax = style.axes(ax, (7.2, 7.2 * height / width + 0.7))
    squares = []
    shades = []
    for index, (attempt, new, empty) in enumerate(trace[["new", "empty"]].itertuples(name=None)):
        left = index % across * slot_width
        top = index // across * slot_height + 1.6
        for (row, column), is_filled in np.ndenumerate(layouts[index]):
            squares.append(np.add(_SQUARE, (left + column, top + row)))
            if is_filled:
                shades.append(NEW if row >= rows - new else KEPT)
            else:
                shades.append("white" if layouts[index, :, column].any() else EMPTY)
        verdict = f"{empty} empty" if empty else "valid"
        ax.text(left, top - 0.4, f"{attempt}: {verdict}", size=9)
    ax.add_collection(PolyCollection(squares, fc=shades, ec=style.GREY, lw=0.4))
    key = {"newly drawn row": NEW, "row kept from before": KEPT, "empty column": EMPTY}
    handles = [Patch(color=shade, label=label) for label, shade in key.items()]
    below: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (0, 0), "borderaxespad": 0}
    ax.legend(handles=handles, ncols=3, frameon=False, **below)
    ax.set(xlim=(-0.2, width), ylim=(height, 0), aspect="equal")
    ax.set_axis_off()
    return ax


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
        >>> ax = show.bingo.attempts(bingo.retry_law())
        >>> [line.get_label() for line in ax.lines]
        ['exact', 'mean, 3.26']
        >>> sixes = lab.retries(lambda rng: rng.integers(1, 7) == 6, 1000, seed=1)
        >>> [line.get_label() for line in show.bingo.attempts(1 / 6, sixes).lines]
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
        ax.bar(middles, shares, 0.8 * step, color=NEW, label=f"{len(seen):,} simulated")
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
    if isinstance(counts, Retries):
        if not len(counts.counts):
            raise InputError(f"there are no counts to draw: {counts}")
        return counts.counts
    _require_columns("counts", counts, {"attempts"}, "retry_counts")
    return np.asarray(counts["attempts"])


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


def methods_code() -> HTML:
    """The article's three methods side by side, in the Python that the kernels are tested against.

    Returns:
        HTML. End a notebook's cell with it to show it.

    Example:
        >>> from puzzlelab import show
        >>> "def retry(" in show.bingo.methods_code().data
        True
    """
    look = "flex:1;margin:0;padding:8px;font-size:12px;white-space:pre"
    look += ";background:var(--jp-layout-color2,#eee)"
    methods = (reference.retry, reference.cells, reference.hints)
    sources = [html.escape(inspect.getsource(method)) for method in methods]
    panes = "".join(f'<pre style="{look}">{source}</pre>' for source in sources)
    return HTML(f'<div class="pl-code" style="display:flex;flex-wrap:wrap;gap:8px">{panes}</div>')
