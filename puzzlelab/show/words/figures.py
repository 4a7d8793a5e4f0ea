"""The frontier of memory against time."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.units import bytes_text, count_text, seconds_text
from puzzlelab.show import style
from puzzlelab.show.lab.figures import colours, plain_ticks
from puzzlelab.show.lettering import entitle, lettering
from puzzlelab.words import study
from puzzlelab.words.lexicon import BY_NAME

_SIDES = [
    (7, 0),
    (-7, 0),
    (0, 7),
    (0, -7),
    (5, 5),
    (5, -5),
    (-5, 5),
    (-5, -5),
]  # where a label may go, in points


def frontier(table: pd.DataFrame, *, budget: float | None = None, ax: Axes | None = None) -> Axes:
    """Bytes against time, for one setting of `words.compare`'s table. A line joins the kinds that none beats on both.

    Our kinds are circles and others are squares. Sizes over `budget` bytes are shaded.
    """
    best = study.frontier(table)
    if mixed := [
        name for name in study.SETTING if name in table.columns and table[name].nunique() != 1
    ]:
        raise InputError(
            f"only like can be compared with like: take the rows of one {' and one '.join(mixed)}"
        )
    budget = None if budget is None else checks.number("budget", budget, 0)
    ax, shades = style.axes(ax, (7.2, 4.4)), colours(table.kind)
    (left, right), (low, high) = (
        (table.bytes.min() / 2.5, table.bytes.max() * 2.5),
        (table.ns.min() / 2, table.ns.max() * 2),
    )
    ax.set(
        xscale="log",
        yscale="log",
        xlim=(left, right),
        ylim=(low, high),
        xlabel="memory",
        ylabel="time for a query",
    )
    steps = [best.bytes.iloc[0], *best.bytes, right], [high, *best.ns, best.ns.iloc[-1]]
    (line,) = ax.step(*steps, where="post", color="#bbbbbb", zorder=1)
    if budget is not None and budget < right:
        ax.axvspan(max(budget, left), right, color="#000000", alpha=0.06, lw=0)
        ax.text(
            0.99,
            0.98,
            "over budget",
            transform=ax.transAxes,
            ha="right",
            va="top",
            color="#666666",
            style="italic",
        )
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
    taken = [
        Bbox([centre, centre]).padded(ax.figure.dpi / 18)
        for centre in ax.transData.transform(points)
    ]
    corners = ax.transData.transform(line.get_path().vertices)
    taken += [Bbox(np.sort(ends, axis=0)).padded(1) for ends in pairwise(corners)]
    for kind, point in zip(table.kind, points, strict=True):
        look: dict[str, Any] = {
            "color": shades[kind],
            "size": 9,
            "weight": "bold" if kind in bold else "normal",
        }
        name, look["family"] = lettering(kind[:32])
        label = ax.annotate(name, point, (0, 0), textcoords="offset points", **look)
        label.set_in_layout(False)

        def covered(side: tuple[int, int], label: Any = label) -> float:
            x, y = ((value > 0) - (value < 0) for value in side)
            label.set(
                position=side, ha=("center", "left", "right")[x], va=("center", "bottom", "top")[y]
            )
            box = label.get_window_extent()
            outside = _overlap(box, box) - _overlap(box, ax.bbox)
            return round(outside + sum(_overlap(box, other) for other in taken))

        covered(min(_SIDES, key=covered))
        taken.append(label.get_window_extent().padded(2))


def _overlap(box: Bbox, other: Bbox) -> float:
    common = Bbox.intersection(box, other)
    return float(common.width * common.height) if common else 0.0
