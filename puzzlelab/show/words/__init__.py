"""Drawings of the lexicons, the frontier of memory against time, and a panel for each."""

from puzzlelab.show.words.figures import frontier
from puzzlelab.show.words.frontier_widget import frontier_explorer
from puzzlelab.show.words.structure_widget import structure_explorer
from puzzlelab.show.words.structures import structure

__all__ = ["frontier", "frontier_explorer", "structure", "structure_explorer"]
