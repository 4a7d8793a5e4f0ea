"""Balda's board, as a widget and as a figure."""

from puzzlelab.show.balda.board_widget import Board
from puzzlelab.show.balda.figures import plot_board

__all__ = ["Board", "plot_board"]
