"""The figures and the widget of Calculords, Countdown and the 24 game."""

from puzzlelab.show.arithmetic.figures import census_map, search_tree
from puzzlelab.show.arithmetic.solver_widget import solver

__all__ = ["census_map", "search_tree", "solver"]
