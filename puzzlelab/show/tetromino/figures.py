"""Figures of the pattern game."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.units import count_text
from puzzlelab.show import style
from puzzlelab.show.axes import free_colour, number_text, plain_ticks
from puzzlelab.tetromino.study import (
    FIRST_POINT,
    Games,
    counted_games,
    running_mean,
    steady_tail,
    survival,
)

Runs = Games | Mapping[str, Games] | Iterable[Games]
ACROSS = {"pieces": "pieces dropped", "games": "games played"}
STEADY = "a steady risk"
FAR_APART = 20  # means that differ by more get a logarithmic axis


def plot_convergence(
    run: Runs, *, x: str = "pieces", ax: Axes | None = None, label: str | None = None
) -> Axes:
    """The mean game length as play goes on, inside its 95% band.

    Args:
        run: A result of `tetromino.simulate` or its table of `games`, with at least five games.
            Or several, as a list or as a dict by their names in the legend.
        x: What goes across: "pieces" or "games".
        ax: The axes to draw on, which several runs can share. By default, new ones.
        label: A single run's name in a legend.

    Returns:
        The axes.

    Example:
        >>> from puzzlelab import show, tetromino
        >>> run = tetromino.simulate(tetromino.load("starter"), games=200, seed=1)
        >>> show.tetromino.plot_convergence(run, label="starter").get_xlabel()
        'pieces dropped'
    """
    xlabel = ACROSS[checks.choice("x", x, ACROSS)]
    tables = {name: running_mean(games) for name, games in _named(run, label, FIRST_POINT).items()}
    ax = style.axes(ax)
    for name, table in tables.items():
        high = table["high"].clip(upper=100 * table["mean"].max())  # a lower bound's is infinite
        _draw(ax, table.assign(high=high), x, "mean", name)
    ax.set(xscale="log", xlabel=xlabel, ylabel="mean lines a game")
    ax.margins(x=0)
    # The first few games' band is so wide that it would flatten the rest: the means set the scale.
    means = np.concatenate([line.get_ydata() for line in ax.lines])
    finals = [table["mean"].iloc[-1] for table in tables.values()]
    if max(finals) > FAR_APART * min(finals) > 0:
        ax.set_yscale("log")
    if ax.get_yscale() == "log":
        means = means[means > 0]
    ax.set_ylim(0.7 * means.min(), 1.3 * means.max() or 1)
    plain_ticks(ax.yaxis, number_text)
    plain_ticks(ax.xaxis, _pieces_text)
    return ax


def plot_survival(
    run: Runs, *, steady_risk: bool = False, ax: Axes | None = None, label: str | None = None
) -> Axes:
    """The share of games that reach each length, inside its 95% band, on a log axis.

    If games were cut off at `max_pieces`, the curve ends at the shortest of them.

    Args:
        run: A result of `tetromino.simulate`, or its table of `games`. Or several, as a list or as
            a dict by their names in the legend.
        steady_risk: Also draw, dashed, the straight line of the constant risk that best fits the
            games from the median length on.
        ax: The axes to draw on. By default, new ones.
        label: A single run's name in a legend.

    Returns:
        The axes.

    Example:
        >>> from puzzlelab import show, tetromino
        >>> names = ["starter", "medium"]
        >>> runs = {name: tetromino.simulate(tetromino.load(name), games=200) for name in names}
        >>> len(show.tetromino.plot_survival(runs).lines)
        2
    """
    runs = _named(run, label, 1)
    ax = style.axes(ax)
    for name, games in runs.items():
        _draw(ax, survival(games), "lines", "share", name, step="pre")
        if checks.flag("steady_risk", steady_risk):
            is_named = STEADY in ax.get_legend_handles_labels()[1]
            tail = steady_tail(games).to_numpy().T
            ax.plot(*tail, "--", color=style.INK, lw=1, label=None if is_named else STEADY)
            ax.legend()
    ax.set(yscale="log", xlabel="game length (lines)", ylabel="games that last so long")
    # The band of the last few games reaches far down: the shares set the scale.
    ax.set_ylim(0.5 * min(np.min(line.get_ydata(), initial=1) for line in ax.lines), 1.3)
    ax.set_xlim(left=0, auto=None)
    plain_ticks(ax.xaxis, number_text)
    plain_ticks(ax.yaxis, lambda share: f"{number_text(100 * share)}%")
    return ax


def _named(runs: Runs, label: str | None, fewest: int) -> dict[str | None, pd.DataFrame]:
    """Each run's games, of which it needs so many, by its name in the legend."""
    named: Mapping[Any, Games]
    if isinstance(runs, Games):
        named = {label: runs}
    elif label is not None:
        raise InputError("label names a single run: give several as a dict, by their names")
    elif isinstance(runs, Mapping):
        named = runs
    else:
        named = {f"run {at}": each for at, each in enumerate(checks.collection("run", runs), 1)}
    tables = {name: counted_games(each) for name, each in named.items()}
    if (least := min(map(len, tables.values()), default=0)) < fewest:
        raise InputError(
            f"this figure needs runs of at least {count_text(fewest, 'game')}, not {least}"
        )
    return tables


def _draw(
    ax: Axes, table: pd.DataFrame, x: str, y: str, name: str | None, step: Any = None
) -> None:
    """Add a run's line and band, in its usual colour unless that is taken."""
    usual = style.PALETTE[0] if name is None else style.colour(str(name))
    shade = free_colour(usual, [line.get_color() for line in ax.lines])
    (line,) = ax.plot(table[x], table[y], color=shade, drawstyle=step and "steps")
    ax.fill_between(table[x], table["low"], table["high"], step=step, color=shade, alpha=0.18, lw=0)
    if name is not None:
        line.set_label(style.literal(name))
        ax.legend()


def _pieces_text(pieces: float) -> str:
    return f"{number_text(pieces / 1e6)} M" if pieces >= 1e6 else number_text(pieces)
