"""The frontier of memory against time."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.units import bytes_text, count_text, seconds_text
from puzzlelab.show import style
from puzzlelab.show.axes import colours, entitle, plain_ticks, write
from puzzlelab.words import study
from puzzlelab.words.lexicon import BY_NAME

# Where a label may go, in points from its point. The best come first.
_SIDES = [(7, 0), (-7, 0), (0, 7), (0, -7), (5, 5), (5, -5), (-5, 5), (-5, -5)]
_ALIGN_ACROSS = {-1: "right", 0: "center", 1: "left"}
_ALIGN_UP = {-1: "top", 0: "center", 1: "bottom"}


def frontier(table: pd.DataFrame, *, budget: float | None = None, ax: Axes | None = None) -> Axes:
    """Draw memory against time for each kind. A line joins the kinds that none beats on both.

    The package's kinds are circles, and others are squares.

    Args:
        table: The rows of `words.compare`'s table for one list, workload and form of input.
        budget: Sizes over this many bytes are shaded. By default none is.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes.

    Example:
        >>> import pandas as pd
        >>> from puzzlelab import show
        >>> costs = {"kind": ["dawg", "trie", "set"], "bytes": [6e5, 9e5, 8e6], "ns": [90, 95, 40]}
        >>> table = pd.DataFrame(costs).assign(input="str", workload="words", size=50_000)
        >>> ax = show.words.frontier(table)
        >>> [text.get_text() for text in ax.texts if text.get_weight() == "bold"]
        ['dawg', 'set']
    """
    best = study.frontier(table)
    mixed = [name for name in study.SETTING if name in table and table[name].nunique() != 1]
    if mixed:
        raise InputError(
            f"only like can be compared with like: take the rows of one {' and one '.join(mixed)}"
        )
    budget = None if budget is None else checks.number("budget", budget, 0)
    ax = style.axes(ax, (7.2, 4.4))
    left = table.bytes.min() / 2.5
    right = table.bytes.max() * 2.5
    top = table.ns.max() * 2
    ax.set(xscale="log", xlim=(left, right), xlabel="memory")
    ax.set(yscale="log", ylim=(table.ns.min() / 2, top), ylabel="time for a query")
    sizes = [best.bytes.iloc[0], *best.bytes, right]
    times = [top, *best.ns, best.ns.iloc[-1]]
    (line,) = ax.step(sizes, times, where="post", color="#bbbbbb", zorder=1)
    if budget is not None and budget < right:
        ax.axvspan(max(budget, left), right, color="#000000", alpha=0.06, lw=0)
        note = ax.text(0.99, 0.98, "over budget", transform=ax.transAxes, ha="right", va="top")
        note.set(color="#666666", style="italic")
    shades = colours(table.kind)
    for kind, size, ns in zip(table.kind, table.bytes, table.ns, strict=True):
        ax.plot(size, ns, "o" if kind in BY_NAME else "s", color=shades[kind], ms=7)
    plain_ticks(ax.xaxis, bytes_text)
    plain_ticks(ax.yaxis, lambda ns: seconds_text(ns / 1e9))
    row = table.iloc[0]
    form = "encoded" if row.input == "encoded" else "from a list of str"
    size = count_text(row.get("size", 0), "word")
    entitle(ax, f"{size}; workload “{row.get('workload')}”, {form}")
    _label_points(ax, table, shades, set(best.kind), line)
    return ax


def _label_points(
    ax: Axes, table: pd.DataFrame, shades: dict[Any, str], bold: set[str], line: Line2D
) -> None:
    """Put each name on the side of its point where it covers the least."""
    ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    points = list(zip(table.bytes, table.ns, strict=True))
    radius = ax.figure.dpi / 18
    taken = [Bbox([centre, centre]).padded(radius) for centre in ax.transData.transform(points)]
    corners = ax.transData.transform(line.get_path().vertices)
    taken += [Bbox(np.sort(ends, axis=0)).padded(1) for ends in pairwise(corners)]

    def covered(label: Text, side: tuple[int, int]) -> float:
        box = _move(label, side)
        outside = box.width * box.height - _overlap(box, ax.bbox)
        return round(outside + sum(_overlap(box, other) for other in taken))

    for kind, point in zip(table.kind, points, strict=True):
        label = ax.annotate("", point, (0, 0), textcoords="offset points", in_layout=False)
        label.set(color=shades[kind], size=9, weight="bold" if kind in bold else "normal")
        write(label, kind[:32])
        freest = min(_SIDES, key=partial(covered, label))
        taken.append(_move(label, freest).padded(2))


def _move(label: Text, side: tuple[int, int]) -> Bbox:
    """Put a label on one side of its point. Returns the room that it takes there."""
    across, up = np.sign(side)
    label.set(position=side, ha=_ALIGN_ACROSS[across], va=_ALIGN_UP[up])
    return label.get_window_extent()


def _overlap(box: Bbox, other: Bbox) -> float:
    common = Bbox.intersection(box, other)
    return float(common.width * common.height) if common else 0.0
