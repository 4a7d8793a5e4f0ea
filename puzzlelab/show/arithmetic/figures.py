"""The naive search as a tree, and a census as a heat map."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from puzzlelab.arithmetic.reference import following_hands
from puzzlelab.arithmetic.rules import whole_numbers
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.units import count_text
from puzzlelab.show import style

LARGEST_DRAWN = 99  # a product of three still fits its box
_NEW = "#cfe6f5"
_SEEN = "#f0f0f0"
_WANTED = "#ffc9a3"
_OPERATIONS = ("{0}+{1}", "{0}−{1}", "{1}−{0}", "{0}×{1}")


def search_tree(numbers: Iterable[int], cost: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw every hand that the naive search visits from three numbers. Repeats are grey.

    Args:
        numbers: Three whole numbers, up to 99.
        cost: A result to mark wherever it is made. By default none is marked.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes.

    Example:
        >>> from puzzlelab import show
        >>> ax = show.arithmetic.search_tree([3, 4, 6], cost=42)
        >>> [text.get_text() for text in ax.get_legend().texts]
        ['a new hand', 'seen before', 'makes 42']
    """
    root = tuple(whole_numbers("numbers", numbers, 3))
    if len(root) < 3 or max(root) > LARGEST_DRAWN:
        raise InputError(
            f"a tree is drawn for three numbers up to {LARGEST_DRAWN}, not {list(root)}"
        )
    wanted = None if cost is None else (checks.integer("cost", cost),)
    ax = style.axes(ax, (8.4, 3.6))
    write = partial(ax.text, ha="center", va="center", size=8)
    seen: set[tuple[int, ...]] = set()

    def box(hand: tuple[int, ...], x: float, y: float) -> None:
        ordered = tuple(sorted(hand))
        shade = _SEEN if ordered in seen else _NEW
        if hand == wanted:
            shade = _WANTED
        seen.add(ordered)
        text = ", ".join(map(str, hand)).replace("-", "−")
        frame = {"boxstyle": "round", "fc": shade, "ec": "none"}
        ink = "#666" if shade == _SEEN else style.INK
        write(x, y, text, size=9, bbox=frame, color=ink)

    box(root, 5.5, 0)
    pairs = (root[:2], root[::2], root[1:])
    steps = [operation.format(*pair) for pair in pairs for operation in _OPERATIONS]
    backing = {"fc": "white", "ec": "none", "pad": 1}
    for x, hand in enumerate(following_hands(root)):
        ax.plot([5.5, x, x], [0.2, 1.3, 6.2], color="#c4c4c4", linewidth=0.8)
        write(x, 1.7, steps[x], bbox=backing)
        box(hand, x, 2.5)
        for row, leaf in enumerate(following_hands(hand)):
            box(leaf, x, 3.8 + 0.8 * row)
    for row, operation in enumerate(_OPERATIONS):
        write(-0.7, 3.8 + 0.8 * row, operation.format("a", "b"), ha="right")
    write(-0.7, 2.5, "a, b", ha="right")
    key = {"a new hand": _NEW, "seen before": _SEEN}
    if wanted:
        key[f"makes {cost}"] = _WANTED
    patches = [Patch(color=shade, label=label) for label, shade in key.items()]
    ax.legend(handles=patches, loc="lower center", ncols=3, borderpad=0)
    ax.set_title(f"The naive search visits 61 hands, but only {len(seen)} different ones")
    ax.set(xlim=(-1.2, 11.6), ylim=(7.5, -0.5))
    ax.set_axis_off()
    return ax


def census_map(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw a cell for each target, coloured by the share of the hands that make it.

    Args:
        table: From `arithmetic.census`, or some of its rows and columns.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes, whose title names the hardest target.

    Example:
        >>> from puzzlelab import arithmetic, show
        >>> table = arithmetic.census(arithmetic.Rules(dealt=3, targets=range(1, 50)))
        >>> show.arithmetic.census_map(table).images[0].get_array().shape
        (5, 10)
    """
    checks.instance("table", table, pd.DataFrame)
    if table.empty or table.columns.dtype.kind != "i" or set(table.dtypes) != {np.dtype(bool)}:
        raise InputError("table must be a census, or some of its rows and columns")
    targets = table.columns.to_numpy()
    shares = table.to_numpy().mean(axis=0)
    width = 100 if np.ptp(targets) > 200 else 10
    rows, columns = np.divmod(targets, width)
    grid = np.full((np.ptp(rows) + 1, width), np.nan)
    grid[rows - rows.min(), columns] = shares

    ax = style.axes(ax, (8.4, 3.2))
    extent = (-0.5, width - 0.5, rows.max() + 0.5, rows.min() - 0.5)
    image = ax.imshow(grid, aspect="auto", interpolation="nearest", extent=extent)
    percent = ticker.PercentFormatter(1, 0)
    ax.figure.colorbar(image, ax=ax, label="hands that make it", format=percent, pad=0.02)
    hardest = shares.argmin()
    ax.plot(columns[hardest], rows[hardest], "o", color="white", markersize=3.5)
    share = f"{shares[hardest]:.0%} of {count_text(len(table), 'hand')}"
    ax.set_title(f"The hardest target is {targets[hardest]} (white dot): {share} can make it")
    digits = "last two digits" if width == 100 else "last digit"
    ax.set(xlabel=f"the target's {digits}", ylabel=f"the target, rounded down to {width}s")
    ax.set_xticks(range(0, width, width // 10))
    ax.yaxis.set_major_locator(ticker.MaxNLocator(12, integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(lambda row, _: f"{row * width:.0f}")
    ax.grid(False)
    return ax
