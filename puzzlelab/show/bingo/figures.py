"""Figures of the retrying generator."""

import html
import inspect
import math
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import HTML
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from puzzlelab.bingo import RetryLaw, reference
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.show import style

MAX_DRAWN = 60
MAX_POINTS = 400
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


def attempts(law: RetryLaw, counts: pd.DataFrame | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the exact distribution of the attempts that a card takes, and its mean.

    Args:
        law: From `bingo.retry_law`.
        counts: From `bingo.retry_counts`, to draw as bars under the curve. By default, no bars.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes.

    Example:
        >>> from puzzlelab import bingo, show
        >>> ax = show.bingo.attempts(bingo.retry_law())
        >>> [line.get_label() for line in ax.lines]
        ['exact', 'mean, 3.26']
    """
    law = checks.instance("law", law, RetryLaw)
    last = 10.0
    while law.tail(last + 1) > 0.005:
        last = np.ceil(last * 1.25)
    # A long tail is drawn in bins, as the mean chance of each count in a bin.
    step = np.ceil(last / MAX_POINTS)
    edges = np.arange(1, last + 2 * step, step)
    middles = edges[:-1] + (step - 1) / 2
    ax = style.axes(ax)
    if counts is not None:
        _require_columns("counts", counts, {"attempts"}, "retry_counts")
        in_bins, _ = np.histogram(counts["attempts"], edges - 0.5)
        shares = in_bins / len(counts) / step
        ax.bar(middles, shares, 0.8 * step, color=NEW, label=f"{len(counts):,} simulated")
    exact = -np.diff(law.tail(edges)) / step
    marks = "o-" if last <= 60 else "-"
    ax.plot(middles, exact, marks, color=style.colour("exact"), ms=3.5, lw=1, label="exact")
    mean = float(law.mean)
    ax.axvline(mean, color=style.GREY, ls="--", lw=1, label=f"mean, {round(mean, 2):,.7g}")
    ax.set(xlabel="attempts", ylabel="share of cards", xlim=(0, edges[-1]), ylim=(0, None))
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter("{x:,.7g}")
    if exact.max() > 1e-4:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="upper right")
    return ax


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
