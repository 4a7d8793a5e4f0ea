"""The naive search as a tree, and a census as a heat map."""

from collections.abc import Iterable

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
_NEW, _SEEN, _WANTED = "#cfe6f5", "#f0f0f0", "#ffc9a3"
_OPERATIONS = ("{0}+{1}", "{0}−{1}", "{1}−{0}", "{0}×{1}")


def search_tree(numbers: Iterable[int], cost: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Every hand that the naive search visits from three numbers. Repeats are grey, and `cost` is marked."""
    root = tuple(whole_numbers("numbers", numbers, 3))
    if len(root) < 3 or max(root) > LARGEST_DRAWN:
        raise InputError(
            f"a tree is drawn for three numbers up to {LARGEST_DRAWN}, not {list(root)}"
        )
    wanted = None if cost is None else (checks.integer("cost", cost),)
    ax, seen = style.axes(ax, (8.4, 3.6)), set[tuple[int, ...]]()

    def box(hand: tuple[int, ...], x: float, y: float) -> None:
        shade = _WANTED if hand == wanted else _SEEN if tuple(sorted(hand)) in seen else _NEW
        seen.add(tuple(sorted(hand)))
        text, look = (
            ", ".join(map(str, hand)).replace("-", "−"),
            {"boxstyle": "round", "fc": shade, "ec": "none"},
        )
        ax.text(
            x,
            y,
            text,
            ha="center",
            va="center",
            size=9,
            bbox=look,
            color="#666" if shade == _SEEN else style.INK,
        )

    box(root, 5.5, 0)
    pairs = (root[:2], root[::2], root[1:])
    for x, hand in enumerate(following_hands(root)):
        ax.plot([5.5, x, x], [0.2, 1.3, 6.2], color="#c4c4c4", linewidth=0.8)
        operation = _OPERATIONS[x % 4].format(*pairs[x // 4])
        ax.text(
            x,
            1.7,
            operation,
            ha="center",
            va="center",
            size=8,
            bbox={"fc": "white", "ec": "none", "pad": 1},
        )
        box(hand, x, 2.5)
        for row, leaf in enumerate(following_hands(hand)):
            box(leaf, x, 3.8 + 0.8 * row)
    for row, operation in enumerate(_OPERATIONS):
        ax.text(-0.7, 3.8 + 0.8 * row, operation.format("a", "b"), ha="right", va="center", size=8)
    ax.text(-0.7, 2.5, "a, b", ha="right", va="center", size=8)
    key = {"a new hand": _NEW, "seen before": _SEEN} | (
        {f"makes {cost}": _WANTED} if wanted else {}
    )
    patches = [Patch(color=shade, label=label) for label, shade in key.items()]
    ax.legend(handles=patches, loc="lower center", ncols=3, borderpad=0)
    ax.set(
        xlim=(-1.2, 11.6),
        ylim=(7.5, -0.5),
        title=f"The naive search visits 61 hands, and {len(seen)} differ",
    )
    ax.set_axis_off()
    return ax


def census_map(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A cell for each target of a `census` table, coloured by the share of its hands that make it."""
    checks.instance("table", table, pd.DataFrame)
    if table.empty or table.columns.dtype.kind != "i" or set(table.dtypes) != {np.dtype(bool)}:
        raise InputError("table must be a census, or some of its rows and columns")
    targets, shares = table.columns.to_numpy(), table.to_numpy().mean(axis=0)
    width = 100 if np.ptp(targets) > 200 else 10
    first, last = targets.min() // width, targets.max() // width
    grid = np.full((last - first + 1, width), np.nan)
    grid[targets // width - first, targets % width] = shares
    ax = style.axes(ax, (8.4, 3.2))
    image = ax.imshow(
        grid,
        aspect="auto",
        interpolation="nearest",
        extent=(-0.5, width - 0.5, last + 0.5, first - 0.5),
    )
    ax.figure.colorbar(
        image, ax=ax, label="hands that make it", format=ticker.PercentFormatter(1, 0), pad=0.02
    )
    hardest = targets[shares.argmin()]
    ax.plot(hardest % width, hardest // width, "o", color="white", markersize=3.5)
    share = f"{shares.min():.0%} of {count_text(len(table), 'hand')}"
    ax.set_title(f"The hardest target is {hardest} (white dot): {share} can make it")
    ax.set(xlabel="… plus this", ylabel="the target is this …", xticks=range(0, width, width // 10))
    ax.yaxis.set_major_locator(ticker.MaxNLocator(12, integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(lambda row, _: f"{row * width:.0f}")
    ax.grid(False)
    return ax
