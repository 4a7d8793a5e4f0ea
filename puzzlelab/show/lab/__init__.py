"""Figures and widgets for races, benchmarks and sweeps."""

from puzzlelab.show.lab.explorer_widget import explorer
from puzzlelab.show.lab.figures import plot_race
from puzzlelab.show.lab.growth_figure import plot_growth

__all__ = ["explorer", "plot_growth", "plot_race"]
