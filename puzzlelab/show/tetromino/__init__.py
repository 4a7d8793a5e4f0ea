"""The pattern editor, and figures of the pattern game."""

from puzzlelab.show.tetromino.editing.widget import editor
from puzzlelab.show.tetromino.figures import plot_convergence, plot_survival

__all__ = ["editor", "plot_convergence", "plot_survival"]
