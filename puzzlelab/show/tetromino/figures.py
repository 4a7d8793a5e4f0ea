"""Figures of the pattern game."""

import numpy as np
from matplotlib.axes import Axes

from puzzlelab.errors import InputError
from puzzlelab.show import style
from puzzlelab.show.axes import number_text, plain_ticks
from puzzlelab.tetromino.run import Run
from puzzlelab.tetromino.study import FIRST_POINT, running_mean


def plot_convergence(run: Run, *, ax: Axes | None = None, label: str | None = None) -> Axes:
    """The mean game length as the pieces add up, inside its 95% band.

    Args:
        run: A result of `tetromino.simulate`, with at least five games.
        ax: The axes to draw on, which several runs can share. By default, new ones.
        label: The run's name in a legend.

    Returns:
        The axes.

    Example:
        >>> from puzzlelab import show, tetromino
        >>> run = tetromino.simulate(tetromino.load("starter"), games=200, seed=1)
        >>> show.tetromino.plot_convergence(run, label="starter").get_xlabel()
        'pieces dropped'
    """
    table = running_mean(run)
    if table.empty:
        raise InputError(
            f"a running mean needs at least {FIRST_POINT} games, and this run has {run.mean.n}"
        )
    ax = style.axes(ax)
    taken = [line.get_color() for line in ax.lines]
    usual = style.PALETTE[0] if label is None else style.colour(str(label))
    shade = next((shade for shade in (usual, *style.PALETTE) if shade not in taken), usual)
    legend = None if label is None else style.literal(label)
    ax.plot(table["pieces"], table["mean"], color=shade, label=legend)
    high = table["high"].clip(upper=100 * table["mean"].max())  # a lower bound's is infinite
    ax.fill_between(table["pieces"], table["low"], high, color=shade, alpha=0.18, lw=0)
    ax.set(xscale="log", xlabel="pieces dropped", ylabel="mean lines a game, with 95% band")
    ax.margins(x=0)
    # The first few games' band is so wide that it would flatten the rest: the means set the scale.
    means = np.concatenate([line.get_ydata() for line in ax.lines])
    ax.set_ylim(0.7 * means.min(), 1.3 * means.max() or 1)
    plain_ticks(ax.xaxis, _pieces_text)
    if label is not None:
        ax.legend()
    return ax


def _pieces_text(pieces: float) -> str:
    return f"{number_text(pieces / 1e6)} M" if pieces >= 1e6 else number_text(pieces)
