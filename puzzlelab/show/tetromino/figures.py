"""Figures of the pattern game."""

import numpy as np
from matplotlib.axes import Axes

from puzzlelab.errors import InputError
from puzzlelab.show import style
from puzzlelab.show.lab.figures import number_text, plain_ticks
from puzzlelab.tetromino.run import Run
from puzzlelab.tetromino.study import FIRST_POINT, running_mean


def plot_convergence(run: Run, *, ax: Axes | None = None, label: str | None = None) -> Axes:
    """The mean game length as the pieces add up, inside its 95% band. Several runs can share one `ax`."""
    table = running_mean(run)
    if table.empty:
        raise InputError(
            f"a running mean needs at least {FIRST_POINT} games, and this run has {run.mean.n}"
        )
    ax = style.axes(ax)
    taken = [line.get_color() for line in ax.lines]
    usual = style.PALETTE[0] if label is None else style.colour(str(label))
    shade = next((shade for shade in (usual, *style.PALETTE) if shade not in taken), usual)
    ax.plot(
        table["pieces"],
        table["mean"],
        color=shade,
        label=None if label is None else style.literal(label),
    )
    no_ceiling = (
        100 * table["mean"].max()
    )  # stands in for the infinite end of a lower bound's interval
    ax.fill_between(
        table["pieces"],
        table["low"],
        table["high"].clip(upper=no_ceiling),
        color=shade,
        alpha=0.18,
        lw=0,
    )
    ax.set(xscale="log", xlabel="pieces dropped", ylabel="mean lines a game, with 95% band")
    ax.margins(x=0)
    # The band of the first few games is so wide that it would flatten the rest, so the means set the scale.
    means = np.concatenate([line.get_ydata() for line in ax.lines])
    ax.set_ylim(0.7 * means.min(), 1.3 * means.max() or 1)
    plain_ticks(
        ax.xaxis,
        lambda pieces: f"{number_text(pieces / 1e6)} M" if pieces >= 1e6 else number_text(pieces),
    )
    if label is not None:
        ax.legend()
    return ax
