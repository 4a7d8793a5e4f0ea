"""Figures of the retrying generator."""

import html
import inspect
import math

import numpy as np
import pandas as pd
from IPython.display import HTML
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from puzzlelab.bingo import reference
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.show import style

MAX_DRAWN = 60
KEPT = "#b5b5b5"
NEW = style.colour("retry")
EMPTY = "#cfe6f5"
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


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
    if not {"layout", "new", "empty"} <= set(checks.instance("trace", trace, pd.DataFrame)):
        raise InputError("trace must be a table from bingo.rollbacks")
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
    ax.legend(
        handles=handles,
        ncols=3,
        frameon=False,
        loc="upper left",
        bbox_to_anchor=(0, 0),
        borderaxespad=0,
    )
    ax.set(xlim=(-0.2, width), ylim=(height, 0), aspect="equal")
    ax.set_axis_off()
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
