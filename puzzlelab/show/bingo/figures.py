"""Figures of the retrying generator."""

import html
import inspect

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

MAX_DRAWN, MAX_POINTS = 60, 400
KEPT, NEW, EMPTY = "#b5b5b5", style.colour("retry"), "#cfe6f5"


def _require_columns(name: str, table: pd.DataFrame, columns: set[str], source: str) -> None:
    if not columns <= set(checks.instance(name, table, pd.DataFrame).columns) or table.empty:
        raise InputError(f"{name} must be a table from bingo.{source}, with at least one row")


def rollbacks(trace: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw up to 60 attempts from `bingo.rollbacks`, marking the new rows and the empty columns."""
    _require_columns("trace", trace, {"layout", "new", "empty"}, "rollbacks")
    count = checks.integer("the number of attempts to draw", len(trace), 1, MAX_DRAWN)
    rows, columns = len(trace["layout"].iloc[0]), len(trace["layout"].iloc[0][0])
    across = max(1, 50 // (columns + 1))
    width, height = across * (columns + 1), -(-count // across) * (rows + 2.4)
    ax = style.axes(ax, (7.2, 7.2 * height / width + 0.7))
    squares, shades = [], []
    for index, (attempt, layout, new, empty) in enumerate(
        trace[["layout", "new", "empty"]].itertuples(name=None)
    ):
        left, top = index % across * (columns + 1), index // across * (rows + 2.4) + 1.6
        filled = np.array([list(row) for row in layout]) == "#"
        for (row, column), number in np.ndenumerate(filled):
            squares.append(np.add([(0, 0), (1, 0), (1, 1), (0, 1)], (left + column, top + row)))
            blank = "white" if filled[:, column].any() else EMPTY
            shades.append((NEW if row >= rows - new else KEPT) if number else blank)
        ax.text(left, top - 0.4, f"{attempt}: {f'{empty} empty' if empty else 'valid'}", size=9)
    ax.add_collection(
        PolyCollection(squares, facecolors=shades, edgecolors=style.GREY, linewidths=0.4)
    )
    keys = {"newly drawn row": NEW, "row kept from before": KEPT, "empty column": EMPTY}
    handles = [Patch(color=shade, label=label) for label, shade in keys.items()]
    ax.legend(
        handles=handles,
        ncols=3,
        loc="upper left",
        bbox_to_anchor=(0, 0),
        borderaxespad=0,
        frameon=False,
    )
    ax.set(xlim=(-0.2, width), ylim=(height, 0), aspect="equal")
    ax.set_axis_off()
    return ax


def attempts(law: RetryLaw, counts: pd.DataFrame | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the exact distribution of attempts, over bars for the table from `bingo.retry_counts` if given."""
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
        shares = np.histogram(counts["attempts"], edges - 0.5)[0] / len(counts) / step
        ax.bar(
            middles,
            shares,
            0.8 * step,
            color=style.colour("retry"),
            label=f"{len(counts):,} simulated",
        )
    exact = -np.diff(law.tail(edges)) / step
    ax.plot(
        middles,
        exact,
        "o-" if last <= 60 else "-",
        color=style.colour("exact"),
        ms=3.5,
        lw=1,
        label="exact",
    )
    mean = float(law.mean)
    ax.axvline(
        mean, color=style.GREY, linestyle="--", linewidth=1, label=f"mean, {round(mean, 2):,.7g}"
    )
    ax.set(xlabel="attempts", ylabel="share of cards", xlim=(0, edges[-1]), ylim=(0, None))
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter("{x:,.7g}")
    if exact.max() > 1e-4:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="upper right")
    return ax


def methods_code() -> HTML:
    """The article's three methods side by side, in the plain Python that the kernels are tested against."""
    look = "flex:1;margin:0;padding:8px;font-size:12px;white-space:pre;background:var(--jp-layout-color2,#eee)"
    sources = (
        inspect.getsource(method) for method in (reference.retry, reference.cells, reference.hints)
    )
    panes = "".join(f'<pre style="{look}">{html.escape(source)}</pre>' for source in sources)
    return HTML(f'<div class="pl-code" style="display:flex;flex-wrap:wrap;gap:8px">{panes}</div>')
