"""Figures and widgets for races, benchmarks and sweeps."""

from puzzlelab.show.lab.explorer_widget import explorer
from puzzlelab.show.lab.figures import plot_race

__all__ = ["explorer", "plot_race"]
