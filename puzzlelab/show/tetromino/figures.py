"""Figures of the pattern game."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.show import style
from puzzlelab.show.axes import free_colour, number_text, plain_ticks
from puzzlelab.tetromino.run import Run
from puzzlelab.tetromino.study import FIRST_POINT, running_mean, survival

Runs = Run | Mapping[str, Run] | Iterable[Run]
FAR_APART = 20  # means that differ by more get a logarithmic axis


def plot_convergence(run: Runs, *, ax: Axes | None = None, label: str | None = None) -> Axes:
    """The mean game length as the pieces add up, inside its 95% band.

    Args:
        run: A result of `tetromino.simulate`, with at least five games. Or several, as a
            list or as a dict by their names in the legend.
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
    runs = _named(run, label)
    tables = [running_mean(each) for _, each in runs]
    for (name, each), table in zip(runs, tables, strict=True):
        if table.empty:
            raise InputError(
                f"a running mean needs at least {FIRST_POINT} games, "
                f"and {name or 'this run'} has {each.mean.n}"
            )
    ax = style.axes(ax)
    for (name, _), table in zip(runs, tables, strict=True):
        shade = _draw(ax, table["pieces"], table["mean"], name)
        high = table["high"].clip(upper=100 * table["mean"].max())  # a lower bound's is infinite
        ax.fill_between(table["pieces"], table["low"], high, color=shade, alpha=0.18, lw=0)
    ax.set(xscale="log", xlabel="pieces dropped", ylabel="mean lines a game, with 95% band")
    ax.margins(x=0)
    # The first few games' band is so wide that it would flatten the rest: the means set the scale.
    means = np.concatenate([line.get_ydata() for line in ax.lines])
    finals = [each.mean.value for _, each in runs]
    if max(finals) > FAR_APART * min(finals) > 0:
        ax.set_yscale("log")
    if ax.get_yscale() == "log":
        means = means[means > 0]
    ax.set_ylim(0.7 * means.min(), 1.3 * means.max() or 1)
    plain_ticks(ax.yaxis, number_text)
    plain_ticks(ax.xaxis, _pieces_text)
    return ax


def plot_survival(run: Runs, *, ax: Axes | None = None, label: str | None = None) -> Axes:
    """The share of games that reach each length, on a log axis, where a steady risk is straight.

    If games were cut off at `max_pieces`, the curve ends at the shortest of them.

    Args:
        run: A result of `tetromino.simulate`. Or several, as a list or as a dict by their names
            in the legend.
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
    runs = _named(run, label)
    ax = style.axes(ax)
    for name, each in runs:
        table = survival(each)
        _draw(ax, table["lines"], table["share"], name, drawstyle="steps-pre")
    ax.set(yscale="log", xlabel="game length (lines)", ylabel="games that last at least so long")
    ax.set_xlim(left=0, auto=None)
    plain_ticks(ax.xaxis, number_text)
    plain_ticks(ax.yaxis, lambda share: f"{number_text(100 * share)}%")
    return ax


def _named(runs: Runs, label: str | None) -> list[tuple[str | None, Run]]:
    if not isinstance(runs, Iterable):
        return [(label, checks.instance("run", runs, Run))]
    if label is not None:
        raise InputError("label names a single run: give several as a dict, by their names")
    if not isinstance(runs, Mapping):
        runs = {f"run {at}": each for at, each in enumerate(checks.collection("run", runs), 1)}
    if not runs:
        raise InputError("there is no run to plot")
    return [(name, checks.instance("each run", each, Run)) for name, each in runs.items()]


def _draw(
    ax: Axes, xs: "pd.Series[float]", ys: "pd.Series[float]", name: str | None, **look: str
) -> str:
    """Add a run's line, in its usual colour unless that is taken. Returns the colour."""
    usual = style.PALETTE[0] if name is None else style.colour(str(name))
    shade = free_colour(usual, [line.get_color() for line in ax.lines])
    (line,) = ax.plot(xs, ys, color=shade)
    line.set(**look)
    if name is not None:
        line.set_label(style.literal(name))
        ax.legend()
    return shade


def _pieces_text(pieces: float) -> str:
    return f"{number_text(pieces / 1e6)} M" if pieces >= 1e6 else number_text(pieces)
