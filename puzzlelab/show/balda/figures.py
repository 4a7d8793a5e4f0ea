"""A position as a figure."""

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from puzzlelab.balda.game import Game
from puzzlelab.balda.rules import BLANK
from puzzlelab.lab import checks
from puzzlelab.show import style
from puzzlelab.show.axes import size_in_points, write

PATH_TINT = "#a6cfe7"
NEW_TINT = "#f9cfb8"


def plot_board(game: Game, *, ax: Axes | None = None) -> Axes:
    """Draw the board after its latest move, whose letter is orange and whose word starts at a dot.

    Args:
        game: The game to draw. `game.undo(turns)` gives an earlier position.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes, whose title gives the latest word and the score.

    Example:
        >>> from puzzlelab import balda, show
        >>> game = balda.Solver(["cat", "cats"]).start("cat").play("cats")
        >>> sorted(text.get_text() for text in show.balda.plot_board(game).texts)
        ['a', 'c', 's', 't']
    """
    size = len(checks.instance("game", game, Game).board)
    ax = style.axes(ax, (2.8, 3.0))
    cell_points = min(size_in_points(ax)) / size
    font = {"size": 0.6 * cell_points, "color": style.INK}
    move = game.last
    new_cell = (move.row, move.column) if move else None
    for row, letters in enumerate(game.board):
        for column, letter in enumerate(letters):
            fill = NEW_TINT if (row, column) == new_cell else "white"
            corner = (column - 0.5, row - 0.5)
            ax.add_patch(Rectangle(corner, 1, 1, fc=fill, ec="#bbbbbb", clip_on=False))
            if letter != BLANK:
                write(ax.text(column, row, "", font, ha="center", va="center"), letter)
    if move:
        rows, columns = zip(*move.path, strict=True)
        (trail,) = ax.plot(columns, rows, "o-", color=PATH_TINT, solid_capstyle="round")
        trail.set(linewidth=0.35 * cell_points, markersize=0.8 * cell_points, markevery=[0])
        write(ax.set_title("", size=9), f"{move.word}  {game.scores[0]} : {game.scores[1]}")
    ax.set(xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5), aspect="equal")
    ax.set_axis_off()
    return ax
