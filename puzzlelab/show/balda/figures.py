"""A position as a figure."""

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from puzzlelab.balda.game import Game
from puzzlelab.balda.rules import BLANK
from puzzlelab.lab import checks
from puzzlelab.show import style

PATH_TINT, NEW_TINT = "#a6cfe7", "#f9cfb8"


def plot_board(game: Game, *, ax: Axes | None = None) -> Axes:
    """The board after its latest move: the new letter is orange, and the word starts at the dot."""
    size = len(checks.instance("game", game, Game).board)
    ax = style.axes(ax, (2.8, 3.0))
    cell_points = 72 * min(ax.bbox.width, ax.bbox.height) / ax.figure.dpi / size
    move = game.history[-1] if game.history else None
    for row, letters in enumerate(game.board):
        for column, letter in enumerate(letters):
            fill = NEW_TINT if move and (move.row, move.column) == (row, column) else "white"
            ax.add_patch(
                Rectangle(
                    (column - 0.5, row - 0.5),
                    1,
                    1,
                    facecolor=fill,
                    edgecolor="#bbbbbb",
                    clip_on=False,
                )
            )
            if letter != BLANK:
                text = style.literal(letter)
                ax.text(
                    column,
                    row,
                    text,
                    ha="center",
                    va="center",
                    size=0.6 * cell_points,
                    color=style.INK,
                )
    if move:
        rows, columns = zip(*move.path, strict=True)
        line = {
            "color": PATH_TINT,
            "solid_capstyle": "round",
            "markevery": [0],
            "markersize": 0.8 * cell_points,
        }
        ax.plot(columns, rows, "o-", linewidth=0.35 * cell_points, **line)  # type: ignore[arg-type]
        ax.set_title(style.literal(f"{move.word}  {game.scores[0]} : {game.scores[1]}"), size=9)
    ax.set(xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5), aspect="equal")
    ax.set_axis_off()
    return ax
