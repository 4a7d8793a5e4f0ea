"""The pattern editor, a viewer for any player's games, and figures of the pattern game."""

from puzzlelab.show.tetromino.editing.widget import editor
from puzzlelab.show.tetromino.figures import plot_convergence, plot_survival
from puzzlelab.show.tetromino.watch_widget import watch

__all__ = ["editor", "plot_convergence", "plot_survival", "watch"]
